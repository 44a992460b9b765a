"""The report as data, for programs."""

import json

from bookgist.export.layout import reading_minutes
from bookgist.report.content import Report


def render(report: Report) -> bytes:
    found, total = _count_quoted(report)
    fields = report.model_dump()
    # What the other formats have on their first page comes first.
    data = {name: fields[name] for name in ("title", "author", "coverage", "gaps", "overview")}
    data["reading_minutes"] = reading_minutes(report)
    data |= fields
    data["quotes"] = {"found": found, "statements": total, "share": found / total if total else None}
    data["labels"] = data.pop("labels")  # last, out of the way of a person reading the file
    # A lone surrogate cannot be UTF-8, and its backslash form is also its JSON escape.
    return (json.dumps(data, ensure_ascii=False, indent=2) + "\n").encode("utf-8", "backslashreplace")


def _count_quoted(report: Report) -> tuple[int, int]:
    """Returns how many key points, concepts, study notes and terms have evidence, and how many there are."""
    evidence = [point.evidence for chapter in report.chapters for point in chapter.key_points]
    for claims in (report.concepts, report.study_notes, report.glossary):
        evidence += [claim.evidence for claim in claims]
    return sum(map(bool, evidence)), len(evidence)
