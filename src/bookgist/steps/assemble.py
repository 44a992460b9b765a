"""Put the steps' outputs together as a report, and hand it over to be rendered."""

from bookgist.books import Book
from bookgist.report.content import Coverage, Gap, Report, Source
from bookgist.report.labels import Labels, built_in_labels
from bookgist.steps.chapters import CHAPTERS
from bookgist.steps.chunk import CHUNK
from bookgist.steps.classify import CLASSIFY
from bookgist.steps.common.asking import public_name
from bookgist.steps.concepts import CONCEPTS
from bookgist.steps.corrections import corrected_report
from bookgist.steps.custom import CUSTOM
from bookgist.steps.extract import EXTRACT
from bookgist.steps.glossary import GLOSSARY
from bookgist.steps.index import INDEX
from bookgist.steps.labels import LABELS
from bookgist.steps.names import NAMES
from bookgist.steps.overview import OVERVIEW
from bookgist.steps.parts import PARTS
from bookgist.steps.people import PEOPLE
from bookgist.steps.read import READ
from bookgist.steps.results import Result
from bookgist.steps.step import CodeStep, Inputs
from bookgist.steps.study_notes import STUDY_NOTES
from bookgist.steps.summary import FINAL_SUMMARY


def _export(inputs: Inputs) -> Report:
    if kept := inputs.resources.kept_report:
        report, inputs.context.partial = corrected_report(kept, inputs.resources.corrections), bool(kept.gaps)
    else:
        report = _assemble(inputs)
    inputs.resources.export(inputs.context, report)
    return report


def _assemble(inputs: Inputs) -> Report:
    book, chunks, about, headings = inputs[EXTRACT], inputs[CHUNK], inputs[CLASSIFY], inputs[LABELS]
    summary, chapters = inputs.optional(FINAL_SUMMARY), inputs.optional(CHAPTERS)
    concepts, glossary = inputs.optional(CONCEPTS), inputs.optional(GLOSSARY)
    study_notes, people = inputs.optional(STUDY_NOTES), inputs.optional(PEOPLE)
    page, parts, custom = inputs.optional(OVERVIEW), inputs.optional(PARTS), inputs.optional(CUSTOM)
    options, outputs, writer = inputs.settings.writing, inputs.settings.outputs, inputs.settings.writer
    model = public_name(writer.model) if writer else None
    written = {chapter.chapter: chapter for chapter in chapters.chapters} if chapters else {}
    named = {index: written.get(index) or book.units[index] for index in (c.chapter for c in chunks.chunks)}
    results = [output for output in inputs.outputs.values() if isinstance(output, Result)]
    whole = {index for index, unit in enumerate(book.units) if unit.included and unit.text.strip()}
    unread = [Gap(missing="pages", reason="unreadable", pages=book.unread_pages)] if book.unread_pages else []
    return Report(
        title=book.title,
        author=book.author,
        language=options.language_for(book),
        book_language=book.language,
        style=options.style,
        kind=about.kind,
        subjects=about.subjects,
        model=model,
        other_models=sorted({name for result in results for name in result.other_models if name != model}),
        coverage=Coverage(chapters=len(named.keys() & whole), of=len(whole)),
        labels=built_in_labels(options.language_for(book)) or Labels(**headings.translated),
        sources=[Source(chapter=index, title=unit.title, part=unit.part) for index, unit in named.items()],
        overview=page.overview if page else None,
        parts=parts.parts if parts else [],
        people=people.people if people else [],
        custom=custom.outputs if custom else [],
        summary=summary.summary if summary and summary.summary.paragraphs else None,
        chapters=list(written.values()) if "chapters" in outputs else [],
        concepts=concepts.concepts if concepts else [],
        study_notes=study_notes.notes if study_notes else [],
        glossary=glossary.terms if glossary else [],
        gaps=unread + _joined(book, [gap for result in results for gap in result.gaps]),
    )


def _joined(book: Book, gaps: list[Gap]) -> list[Gap]:
    """One gap for each unbroken passage that was not read, and one for each output and reason."""
    joined: list[Gap] = []
    for gap in gaps:
        last = joined[-1] if joined else None
        if last is None or (last.missing, last.reason) != (gap.missing, gap.reason):
            joined.append(gap.model_copy())
        elif gap.passage is None:
            last.chapters = sorted({*last.chapters, *gap.chapters})
        elif (
            last.chapters == gap.chapters
            and not book.units[gap.passage.chapter].text[last.passage_end : gap.passage.start].strip()
        ):
            last.passage_end = gap.passage_end
        else:
            joined.append(gap.model_copy())
    return joined


EXPORT = CodeStep(
    id="export",
    output=Report,
    needs=(
        EXTRACT,
        CHUNK,
        READ,
        CLASSIFY,
        LABELS,
        INDEX,
        NAMES,
        CHAPTERS,
        PARTS,
        FINAL_SUMMARY,
        OVERVIEW,
        PEOPLE,
        CONCEPTS,
        STUDY_NOTES,
        GLOSSARY,
        CUSTOM,
    ),
    weight=3,
    kind="unguarded",
    compute=_export,
)
