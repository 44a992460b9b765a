"""A reviewer's own text for a chapter or the final summary, and how it replaces the written one."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from bookgist.engine import digest
from bookgist.report.content import Chapter, Paragraph, Report, Section, Statement, Summary
from bookgist.steps.results import FinalSummary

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


def of_chapters(digests: Mapping[str, str]) -> dict[str, str]:
    return {part: each for part, each in digests.items() if part != SUMMARY}


def correct_chapters(chapters: list[Chapter], corrections: Mapping[str, Correction]) -> None:
    for chapter in chapters:
        if correction := corrections.get(str(chapter.chapter)):
            sections: list[Section] = []
            for paragraph in correction.paragraphs:
                if sections and not paragraph.heading:
                    sections[-1].summary += f"\n\n{paragraph.text}"
                    sections[-1].sentences += paragraph.sentences
                else:
                    sections.append(
                        Section(
                            title=paragraph.heading, summary=paragraph.text, sentences=paragraph.sentences
                        )
                    )
            chapter.summary, chapter.sentences, chapter.sections = (
                sections[0].summary,
                sections[0].sentences,
                sections[1:],
            )
            chapter.key_points, chapter.corrected = correction.key_points, True


def corrected_summary(correction: Correction) -> FinalSummary:
    return FinalSummary(summary=Summary(paragraphs=correction.paragraphs, corrected=True))


def corrected_report(report: Report, corrections: Mapping[str, Correction]) -> Report:
    """Put the corrections into a finished report, and write nothing else again."""
    report = report.model_copy(deep=True)
    correct_chapters(report.chapters, corrections)
    if report.summary and SUMMARY in corrections:
        report.summary = corrected_summary(corrections[SUMMARY]).summary
    return report
