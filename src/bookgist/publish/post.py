"""A report as a post on one target."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal, NamedTuple, Protocol, Self

from pydantic import BaseModel, Field

from bookgist.engine import Intent, digest, fingerprint
from bookgist.report.content import Report

_LONGEST_SLUG = 60  # bytes; WordPress keeps 200 characters, and spends three on each byte beyond ASCII

# What a target can show. "unfinished" is a draft that Bookgist has made and not yet published.
Shown = Literal[
    "public", "private", "protected", "draft", "pending", "scheduled", "trash", "unfinished",  # WordPress
    "saved", "edited",  # a folder
    "delivered",  # a webhook
    "missing", "unknown",
]  # fmt: skip


class Sighting(BaseModel):
    """What a target showed of a post at one time."""

    state: Shown
    link: str | None = None
    text: str | None = None  # the digest of the report that it holds, if it says
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))


class SendRequest(BaseModel):
    """The `request` of an intent to publish. Release 0.1.0 wrote only the first four fields."""

    job: str
    revision: str
    text: str
    approved: str  # when, to the second
    ticket: str | None = None
    book: str | None = None  # its name, for when the job has been deleted
    from_trash: bool = False  # The ticket said that the post would be taken out of the trash.
    creates: bool = False  # The ticket said that the target had no such post.

    @classmethod
    def of(cls, intent: Intent) -> Self:
        return cls.model_validate(intent.request)


class DraftClaim(BaseModel):
    """Names the one draft on the target that may be made visible."""

    id: int


class PostRef(NamedTuple):
    """All that is needed to find a post on its target and in the store."""

    target: str
    id: str
    slug: str

    @classmethod
    def with_slug(cls, target: str, slug: str) -> Self:
        return cls(target, fingerprint([target, slug])[:16], slug)

    @classmethod
    def for_book(cls, target: str, report: Report, job: str | None = None) -> Self:
        """Names a post by title, author and language, so that a corrected edition updates it.

        A title that is only a file's name says too little, so such a post is named by its `job` too.
        """
        book = [report.title, report.author, report.language, *filter(None, [job])]
        id = fingerprint([target, book])[:16]
        slug = slugified(f"{report.title} {report.author or ''} {report.language}")
        if job or len(slug.encode()) > _LONGEST_SLUG:  # Two volumes may differ only past the cut.
            slug = f"{slugified(slug.encode()[: _LONGEST_SLUG - 7].decode(errors='ignore'))}-{id[:6]}"
        return cls(target, id, slug)

    @property
    def folder(self) -> str:
        return f"posts/{self.id}"


@dataclass(frozen=True)
class Post:
    report: Report
    ref: PostRef

    @cached_property
    def text(self) -> str:
        return text_digest(self.report)

    @property
    def title(self) -> str:
        report = self.report
        labels = report.labels.completed(report.language)
        return f"{report.title} – {labels.summary if report.model else labels.highlights}"


class Publisher(Protocol):
    """One post's place on a target."""

    @property
    def settling_seconds(self) -> float:
        """How long after it is sent a request may still take effect."""

    def look(self) -> Sighting:
        """Asks the target what it holds. Raises Unknown if it does not say."""

    def send(self, post: Post, intent: Intent) -> Sighting:
        """Creates or updates the post. Raises NotDone or Unknown."""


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
