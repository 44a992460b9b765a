"""A reviewer's own text for a chapter or the final summary. It outlives every run."""

from collections.abc import Sequence
from typing import TypeVar

from rapidfuzz import fuzz, process

from bookgist.engine import fingerprint
from bookgist.engine.facts import Damaged, last_number, need_fact, record_fact
from bookgist.errors import BadInput
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.records import JobRecord
from bookgist.jobs.storage import Storage
from bookgist.report.content import Paragraph, Report, Statement
from bookgist.steps.common.citing import sentences_of
from bookgist.steps.corrections import SUMMARY, Correction, correction_digest
from bookgist.text import same_language

LONGEST = 200_000  # characters

Written = TypeVar("Written", Paragraph, Statement)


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
    correction, heading = Correction(part=part, scope=_scope(job, part), paragraphs=[], by=by), ""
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
    """Return the latest correction of each part that holds for the job's options."""
    folder, settings = JobPaths(job.id).corrections, (storage.record(job.id) or job).settings
    numbers = range(1, last_number(storage.store, folder) + 1)
    every = [need_fact(storage.store, f"{folder}/{number}.json", Correction) for number in numbers]
    if not set(settings.corrections.values()) <= set(map(correction_digest, every)):
        raise Damaged(folder)
    return {
        correction.part: correction
        for correction in every
        if correction.scope == _scope(job, correction.part)
    }


def with_corrections(storage: Storage, record: JobRecord) -> JobRecord:
    """Return the record with the corrections that are in force, which may make a new revision."""
    digests = {part: correction_digest(each) for part, each in current_corrections(storage, record).items()}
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
