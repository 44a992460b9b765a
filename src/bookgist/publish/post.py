"""A report as a post on one target."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from pydantic import BaseModel

from bookgist.engine import Target, digest, fingerprint
from bookgist.report.content import Report

_LONGEST_SLUG = 60  # bytes; WordPress keeps 200 characters, and spends three on each byte beyond ASCII


class Publisher(Target, Protocol):
    def existing(self) -> str | None:
        """Returns the link of the post that publishing would replace. May raise Unknown."""


class DraftClaim(BaseModel):
    """Names the one draft on the target that may be made visible."""

    id: int


@dataclass(frozen=True)
class Post:
    """A post is known by its title, author, language and target, or by its slug, and not by its job.

    So a corrected edition updates the post, and a translation is another post.
    """

    report: Report
    target: str
    chosen_slug: str | None = None

    @cached_property
    def id(self) -> str:
        report = self.report
        return fingerprint([self.target, self.chosen_slug or [report.title, report.author, report.language]])[
            :16
        ]

    @property
    def folder(self) -> str:
        return f"posts/{self.id}"

    @cached_property
    def text(self) -> str:
        return text_digest(self.report)

    @property
    def title(self) -> str:
        report = self.report
        labels = report.labels.completed(report.language)
        return f"{report.title} – {labels.summary if report.model else labels.highlights}"

    @property
    def slug(self) -> str:
        if self.chosen_slug:
            return self.chosen_slug
        report = self.report
        slug = slugified(f"{report.title} {report.author or ''} {report.language}")
        if len(slug.encode()) > _LONGEST_SLUG:  # two volumes may differ only past the cut
            return f"{slugified(slug.encode()[: _LONGEST_SLUG - 7].decode(errors='ignore'))}-{self.id[:6]}"
        return slug


def text_digest(report: Report) -> str:
    """Identifies a report's text, for its ticket and its post.

    The notices of coverage, unread pages, other models and a corrected summary are left out. They only
    describe the text, and a report that was approved or published before they existed keeps its digest.
    """
    gaps = [gap for gap in report.gaps if gap.missing != "pages"]
    text = report.model_copy(update={"coverage": None, "other_models": [], "gaps": gaps})
    return digest(text.model_dump_json(exclude_defaults=True, exclude={"summary": {"corrected"}}).encode())


def slugified(text: str) -> str:
    plain = re.sub(r"(?<=[a-z])[\u0300-\u036f]+|['’]", "", unicodedata.normalize("NFKD", text.casefold()))
    letters = (
        each if unicodedata.category(each)[0] in "LMN" else " "
        for each in unicodedata.normalize("NFC", plain)
    )
    return "-".join("".join(letters).split())


def checked_slug(slug: str) -> str:
    if not slug or slug != slugified(slug) or len(slug.encode()) > _LONGEST_SLUG:
        raise ValueError(f"use lower-case letters, digits and single hyphens, {_LONGEST_SLUG} bytes at most")
    return slug
