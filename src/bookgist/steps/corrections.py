"""A reviewer's own text for a chapter or the final summary, and how it replaces the written one."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from bookgist.engine import digest
from bookgist.report.content import Paragraph, Section, Statement, Summary
from bookgist.steps.results import Chapters, FinalSummary

SUMMARY = "summary"


class Correction(BaseModel):
    """Replacement text. Its `scope` is a chapter's language, or all the options that shape the summary."""

    part: str  # "summary", or the chapter's index
    scope: str
    paragraphs: list[Paragraph]  # in a chapter, a heading begins a section
    key_points: list[Statement] = []
    by: str | None = None


def correction_digest(correction: Correction) -> str:
    text: Any = {"paragraphs": {"__all__": {"text", "heading", "chapters"}}, "key_points": True}
    return digest(correction.model_dump_json(include=text).encode())


def corrected_chapters(written: Chapters, corrections: Mapping[str, Correction]) -> Chapters:
    for chapter in written.chapters:
        if correction := corrections.get(str(chapter.chapter)):
            first, *rest = correction.paragraphs
            sections = [Section(title="", summary=first.text)]
            for paragraph in rest:
                if paragraph.heading:
                    sections.append(Section(title=paragraph.heading, summary=paragraph.text))
                else:
                    sections[-1].summary += f"\n\n{paragraph.text}"
            chapter.summary, chapter.sections = sections[0].summary, sections[1:]
            chapter.key_points, chapter.corrected = correction.key_points, True
    return written


def corrected_summary(correction: Correction) -> FinalSummary:
    return FinalSummary(summary=Summary(paragraphs=correction.paragraphs))
