"""A reviewer's own text for a chapter or the final summary. It outlives every run."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import Field
from rapidfuzz import fuzz, process

from bookgist.books import Book
from bookgist.books.edits import ChapterEdit, Edits
from bookgist.engine import fingerprint
from bookgist.engine.facts import Damaged, last_number, need_fact, record_fact
from bookgist.errors import BadInput
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.records import JobRecord
from bookgist.jobs.storage import Storage
from bookgist.jobs.text import found_text, with_edits
from bookgist.report.content import Evidence, Paragraph, Report, Statement
from bookgist.steps.common.citing import sentences_of
from bookgist.steps.corrections import SUMMARY, Correction, correction_digest
from bookgist.text import same_language

LONGEST = 200_000  # characters

Written = TypeVar("Written", Paragraph, Statement)


class SavedCorrection(Correction):
    """Its indexes and offsets count in the chapters as they were when it was written."""

    chapter_edits: list[ChapterEdit] = Field(default=[])


def editable_text(report: Report, part: str) -> str:
    paragraphs, points = _content(report, part)
    blocks = [f"## {p.heading}\n\n{p.text}" if p.heading else p.text for p in paragraphs]
    if points:
        blocks.insert(1, "\n".join(f"- {' '.join(point.text.split())}" for point in points))
    return "\n\n".join(blocks)


def correct(
    storage: Storage, job: JobRecord, report: Report, part: str, text: str, by: str | None = None
) -> None:
    """Save a correction for the next run. Each paragraph or point keeps the references of a like old one."""
    if text.strip() == editable_text(report, part).strip():
        raise BadInput("The text is unchanged.")
    old_paragraphs, old_points = _content(report, part)
    correction = SavedCorrection(
        part=part, scope=_scope(job, part), paragraphs=[], by=by, chapter_edits=_chapter_edits(job)
    )
    heading = ""
    cited = [sentence for paragraph in old_paragraphs for sentence in paragraph.sentences]
    lines = [line.rstrip() for line in text.splitlines()] if len(text) <= LONGEST else []
    for block in filter(None, map(str.strip, "\n".join(lines).split("\n\n"))):
        if block.startswith("## "):
            heading, _, block = block.removeprefix("## ").partition("\n")
        if part != SUMMARY and block.startswith("- "):
            for point in (" ".join(item.split()) for item in block.removeprefix("- ").split("\n- ")):
                was = _most_like(point, old_points)
                correction.key_points.append(Statement(text=point, evidence=was.evidence if was else []))
        elif block:
            like = _most_like(block, old_paragraphs)
            correction.paragraphs.append(
                Paragraph(
                    text=block,
                    heading=heading,
                    chapters=like.chapters if like else [],
                    sentences=sentences_of(block, cited),
                    corrected=True,
                )
            )
            heading = ""
    if not correction.paragraphs:
        raise BadInput(f"A correction needs a paragraph of text, and at most {LONGEST:,} characters.")
    store, folder = storage.store, JobPaths(job.id).corrections
    while not record_fact(store, f"{folder}/{last_number(store, folder) + 1}.json", correction):
        pass


def current_corrections(storage: Storage, job: JobRecord) -> dict[str, Correction]:
    """Return the latest correction of each part that holds for the job's options and chapters."""
    return {moved.part: moved for _, moved in _in_force(storage, job)}


def _in_force(storage: Storage, job: JobRecord) -> list[tuple[Correction, Correction]]:
    """Return each correction that holds, oldest first: as it was saved, and as it applies now."""
    folder, settings = JobPaths(job.id).corrections, (storage.record(job.id) or job).settings
    numbers = range(1, last_number(storage.store, folder) + 1)
    every = [need_fact(storage.store, f"{folder}/{number}.json", SavedCorrection) for number in numbers]
    if not set(settings.corrections.values()) <= set(map(correction_digest, every)):
        raise Damaged(folder)
    fitting = (each for each in every if each.scope == _scope(job, each.part))
    return [(each, moved) for each in fitting if (moved := _moved(storage, job, each))]


def _chapter_edits(job: JobRecord) -> list[ChapterEdit]:
    return job.settings.edits.chapters if job.settings.edits else []


def _moved(storage: Storage, job: JobRecord, saved: SavedCorrection) -> Correction | None:
    """Follow the text into the job's chapters. A chapter that was split or joined loses its correction."""
    if saved.chapter_edits == _chapter_edits(job):
        return saved
    found = found_text(storage, job)
    old, new = (
        with_edits(found, Edits(chapters=each)) for each in (saved.chapter_edits, _chapter_edits(job))
    )
    homes = {index: new.edited_place(*old.found_place(index, 0))[0] for index in range(len(old.units))}
    moved = saved.model_copy(deep=True)
    if saved.part != SUMMARY:
        index = int(saved.part)
        if index not in homes or new.units[homes[index]].text != old.units[index].text:
            return None
        moved.part = str(homes[index])
    for paragraph in moved.paragraphs:
        paragraph.chapters = sorted({homes[index] for index in paragraph.chapters if index in homes})
    for statement in [*moved.key_points, *(each for p in moved.paragraphs for each in p.sentences)]:
        spans = (_moved_evidence(old, new, span) for span in statement.evidence if span.chapter in homes)
        statement.evidence = [span for span in spans if span]
    return moved


def _moved_evidence(old: Book, new: Book, span: Evidence) -> Evidence | None:
    chapter, start = new.edited_place(*old.found_place(span.chapter, span.start))
    if not new.units[chapter].text.startswith(span.quote, start):
        return None
    return span.model_copy(update={"chapter": chapter, "start": start, "end": start + len(span.quote)})


def with_corrections(storage: Storage, record: JobRecord) -> JobRecord:
    """Return the record with the corrections that are in force, which may make a new revision."""
    digests = {moved.part: correction_digest(saved) for saved, moved in _in_force(storage, record)}
    return record.with_settings(record.settings.changed(corrections=digests))


def _content(report: Report, part: str) -> tuple[list[Paragraph], list[Statement]]:
    if part == SUMMARY and report.summary:
        return report.summary.paragraphs, []
    for chapter in report.chapters:
        if str(chapter.chapter) == part:
            sections = (
                Paragraph(heading=each.title, text=each.summary, sentences=each.sentences)
                for each in chapter.sections
            )
            return [
                Paragraph(text=chapter.summary, sentences=chapter.sentences),
                *sections,
            ], chapter.key_points
    raise BadInput("The report has no such part to correct.")


def _most_like(text: str, old: Sequence[Written]) -> Written | None:
    match = process.extractOne(
        text, [each.text for each in old], scorer=fuzz.token_set_ratio, score_cutoff=60
    )
    return old[match[2]] if match else None


def _scope(job: JobRecord, part: str) -> str:
    options = job.settings.options
    translated = options.language and not same_language(options.language, job.language)
    language = options.language if options.language and translated else job.language
    if part != SUMMARY:
        return language
    return fingerprint([language, options.style, options.words, options.focus, options.chapters])
