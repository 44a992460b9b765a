"""A reviewer's own text for a chapter or the final summary. It outlives every run."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import Field
from rapidfuzz import fuzz, process

from bookgist.books import Book
from bookgist.books.edits import ChapterEdit, Edits
from bookgist.engine import fingerprint
from bookgist.engine.facts import Damaged, last_number, need_fact, record_fact
from bookgist.errors import BadInput, Cause, Stopped
from bookgist.jobs.editable_text import BULLET, paragraphs_of, read_text, write_text
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.records import JobRecord
from bookgist.jobs.storage import Storage
from bookgist.jobs.text import found_text, with_edits
from bookgist.report.content import Evidence, Paragraph, Report, Section, Statement
from bookgist.steps.common.citing import sentences_of
from bookgist.steps.corrections import SUMMARY, Correction, correction_digest

LONGEST = 200_000  # characters

Written = TypeVar("Written", Paragraph, Statement)


class SavedCorrection(Correction):
    """Its indexes and offsets count in the chapters as they were when it was written."""

    chapter_edits: list[ChapterEdit] = Field(default=[])


def editable_text(report: Report, part: str) -> str:
    return write_text(*_content(report, part))


def parsed(job: JobRecord, report: Report, part: str, text: str, by: str | None) -> SavedCorrection:
    """Read a reviewer's text, or refuse it. A paragraph or point keeps the references of a like old one."""
    if text.strip() == editable_text(report, part).strip():
        raise BadInput("The text is unchanged.")
    if len(text) > LONGEST:
        raise BadInput(f"A correction can have at most {LONGEST:,} characters.")
    old_paragraphs, old_points = _content(report, part)
    cited = [sentence for paragraph in old_paragraphs for sentence in paragraph.sentences]
    prose = {each for old in old_paragraphs for each in paragraphs_of(old.text)}
    paragraphs: list[Paragraph] = []
    points: list[Statement] = []
    before = ""  # This is the kind of the block before.
    for block in read_text(text, prose):
        if part != SUMMARY and block.marker == BULLET:
            was = _most_like(block.text, old_points)
            points.append(Statement(text=block.text, evidence=was.evidence if was else []))
            continue
        if block.kind == "heading":
            paragraphs.append(Paragraph(text="", heading=block.text, corrected=True))
        else:
            if before != "heading" and (before, block.kind) != ("item", "item"):
                paragraphs.append(Paragraph(text="", corrected=True))
            last = paragraphs[-1]  # The items of one list share a paragraph.
            last.text = f"{last.text}\n\n{block.marker}{block.text}".lstrip()
            last.sentences += sentences_of(block.text, cited)
        before = block.kind
    for paragraph in paragraphs:
        if like := _most_like(paragraph.text, old_paragraphs):
            paragraph.chapters = like.chapters
    _check_shape(part, paragraphs)
    return SavedCorrection(
        part=part,
        scope=_scope(job, part),
        paragraphs=paragraphs,
        key_points=points,
        by=by,
        chapter_edits=_chapter_edits(job),
    )


def _check_shape(part: str, paragraphs: list[Paragraph]) -> None:
    """Refuse what a report has no place for. A chapter is its summary, its key points and its sections."""
    if not any(paragraph.text for paragraph in paragraphs):
        raise BadInput("A correction needs a paragraph of text.")
    if part == SUMMARY:
        return
    if heading := paragraphs[0].heading:
        raise BadInput(f"A chapter begins with its summary. Put a paragraph before the heading “{heading}”.")
    if heading := next((paragraph.heading for paragraph in paragraphs if not paragraph.text), ""):
        raise BadInput(f"In a chapter, a heading begins a section. Put a paragraph under “{heading}”.")


def check_still_current(storage: Storage, edited: JobRecord, job: JobRecord, part: str) -> None:
    """Refuse a text that began from an earlier revision if it would replace something that is newer."""
    if (_scope(edited, part), _chapter_edits(edited)) != (_scope(job, part), _chapter_edits(job)):
        raise Stopped("Another version has taken the place of the one that you edited.", Cause.DECIDED)
    now = with_corrections(storage, job).settings.corrections
    if edited.settings.corrections.get(part) != now.get(part):
        raise Stopped("Someone has corrected this text since you began to edit it.", Cause.DECIDED)


def save(storage: Storage, job: JobRecord, correction: SavedCorrection) -> None:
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
            whole = Section(title="", summary=chapter.summary, sentences=chapter.sentences)
            paragraphs = [
                Paragraph(
                    heading=each.title,
                    text=each.summary,
                    sentences=each.sentences,
                    corrected=chapter.corrected,
                )
                for each in (whole, *chapter.sections)
            ]
            return paragraphs, chapter.key_points
    raise BadInput("The report has no such part to correct.")


def _most_like(text: str, old: Sequence[Written]) -> Written | None:
    match = process.extractOne(
        text, [each.text for each in old], scorer=fuzz.token_set_ratio, score_cutoff=60
    )
    return old[match[2]] if match else None


def _scope(job: JobRecord, part: str) -> str:
    options, language = job.settings.options, job.report_language
    if part != SUMMARY:
        return language
    return fingerprint([language, options.style, options.words, options.focus, options.chapters])
