"""What each style shows, in what order and with what weight."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter

from bookgist.export.citations import Citations, chapter_anchor, repeats
from bookgist.export.document import (
    Block,
    Claim,
    Claims,
    Code,
    Division,
    Document,
    Fold,
    Formula,
    Heading,
    Label,
    Prose,
    Questions,
    QuizQuestion,
)
from bookgist.export.text import direction, language_tag, line, lines, paragraphs, plain, rich
from bookgist.report.content import Chapter, Listing, Output, Report, StudyNote, Style


@dataclass(frozen=True)
class Plan:
    order: tuple[Output, ...]
    compact: bool = False  # a chapter is its summary; the rest is folded away or set tight
    sections_first: bool = False  # sections and listings stand open, ahead of the key points
    quiz: bool = False  # the questions stand apart from the ideas, and answers are held back


PLANS: dict[Style, Plan] = {
    "executive": Plan(("summary", "concepts", "chapters", "study_notes", "glossary"), compact=True),
    "technical": Plan(("summary", "concepts", "glossary", "chapters", "study_notes"), sections_first=True),
    "study": Plan(("study_notes", "concepts", "glossary", "summary", "chapters"), quiz=True),
    "chapters": Plan(("chapters", "summary", "concepts", "study_notes", "glossary")),
}


def lay_out(report: Report, *, interactive: bool = False) -> Document:
    """`interactive` is for a medium that can hide something until the reader opens it."""
    labels, plan, citations = report.labels, PLANS[report.style], Citations(report)
    writer = _BlockBuilder(report, plan, citations, interactive)
    divisions = [
        Division(Heading(1, rich(getattr(labels, output)), output.replace("_", "-")), blocks)
        for output in plan.order
        if (blocks := list(getattr(writer, output)()))
    ]
    subtitle = plain(getattr(labels, f"{report.style}_style"))
    return Document(
        title=plain(report.title) or subtitle,
        author=plain(report.author or ""),
        subtitle=subtitle,
        subjects=[subject for subject in map(plain, report.subjects) if subject],
        notices=citations.notices(),
        gaps_title=plain(labels.gaps),
        gaps=citations.gaps(),
        contents_title=plain(labels.contents),
        quote_title=plain(labels.quote),
        language=language_tag(report.language),
        book_language=language_tag(report.book_language),
        direction=direction(report.language),
        compact=plan.compact,
        divisions=divisions,
    )


@dataclass
class _BlockBuilder:
    """Builds the blocks of each output, in a method that has the output's name."""

    report: Report
    plan: Plan
    cite: Citations
    interactive: bool

    def summary(self) -> Iterator[Block]:
        for paragraph in self.report.summary.paragraphs if self.report.summary else []:
            if line(paragraph.heading):
                yield Label(rich(paragraph.heading))
            prose = [Prose(text) for text in paragraphs(paragraph.text)]
            if prose:
                prose[-1].sources = self.cite.sources_line(paragraph.chapters)
            yield from prose

    def chapters(self) -> Iterator[Block]:
        for part, group in groupby(self.report.chapters, lambda chapter: line(chapter.part or "")):
            chapters = list(group)
            if part:
                yield Heading(2, rich(part), f"part-{chapters[0].chapter}")
            for chapter in chapters:
                title = rich(line(chapter.title) or self.cite.name(chapter.chapter))
                yield Heading(3 if part else 2, title, chapter_anchor(chapter.chapter))
                yield from self._chapter(chapter)

    def concepts(self) -> Iterator[Block]:
        entries = [
            replace(self.cite.claim(concept.explanation, concept.evidence), name=rich(concept.name))
            for concept in self.report.concepts
        ]
        if entries:
            yield Claims(entries, "entries")

    def glossary(self) -> Iterator[Block]:
        entries = []
        for term in sorted(self.report.glossary, key=lambda term: _alphabetical(term.term)):
            entry = replace(self.cite.claim(term.definition, term.evidence), name=rich(term.term))
            if term.original and term.original.casefold() != term.term.casefold():
                entry.original = plain(term.original)
            entries.append(entry)
        if entries:
            yield Claims(entries, "entries")

    def study_notes(self) -> Iterator[Block]:
        ideas: list[Block] = []
        quiz: list[Block] = []
        key: list[QuizQuestion] = []
        chapter_of = attrgetter("chapter")
        for chapter, group in groupby(sorted(self.report.study_notes, key=chapter_of), chapter_of):
            label = Label((self.cite.name(chapter),))
            notes = [self._note(note, number) for number, note in enumerate(group, len(key) + 1)]
            points = [idea for idea, _ in notes if idea]
            questions = [question for _, question in notes]
            key += questions
            if not self.plan.quiz:
                yield label
                yield from [Claims(points, "points")] if points else []
                yield Questions(questions)
                continue
            ideas += [label, Claims(points, "points")] if points else []
            if not self.interactive:
                questions = [replace(question, answer=None) for question in questions]
            quiz += [label, Questions(questions, hidden=self.interactive)]
        labels = self.report.labels
        if ideas:
            yield from (Heading(2, rich(labels.ideas), "ideas"), *ideas)
        if quiz:
            yield from (Heading(2, rich(labels.questions), "questions"), *quiz)
        if quiz and not self.interactive:
            yield Heading(2, rich(labels.answers), "answers")
            yield Questions([replace(question, text=("",)) for question in key])

    def _note(self, note: StudyNote, number: int) -> tuple[Claim | None, QuizQuestion]:
        """Returns the idea and its question. The idea is left out if the answer repeats it."""
        if repeats(note.answer, note.idea):
            idea, answer = None, self.cite.claim(note.answer, note.evidence, note.chapter)
        else:
            idea, answer = self.cite.claim(note.idea, note.evidence, note.chapter), Claim(rich(note.answer))
        return idea, QuizQuestion(number, rich(note.question), answer)

    def _chapter(self, chapter: Chapter) -> Iterator[Block]:
        labels = self.report.labels
        claims = [
            self.cite.claim(point.text, point.evidence, chapter.chapter) for point in chapter.key_points
        ]
        points: list[Block] = [Claims(claims, "points")] if claims else []
        listings = [_listing(listing) for listing in chapter.listings if listing.text.strip()]
        sections: list[Block] = [
            Prose(text, name=rich(section.title) if index == 0 else None)
            for section in chapter.sections
            for index, text in enumerate(paragraphs(section.summary))
        ]
        yield from map(Prose, paragraphs(chapter.summary))
        if self.plan.sections_first:
            yield from sections + listings
            yield from [Label(rich(labels.key_points)), *points] if points else []
        elif self.interactive:
            points += listings
            yield from _folded(labels.key_points, points) if self.plan.compact else points
            yield from _folded(labels.sections, sections)
        else:
            yield from points + listings
            if sections and not self.plan.compact:
                yield from (Label(rich(labels.sections)), *sections)


def _folded(title: str, blocks: list[Block]) -> list[Block]:
    return [Fold(plain(title), blocks)] if blocks else []


def _listing(listing: Listing) -> Block:
    if listing.kind == "formula":
        return Formula(lines(listing.text), rich(listing.caption))
    syntax = re.match(r"[a-z0-9+#-]*", listing.syntax.strip().lower())
    return Code(lines(listing.text), syntax[0] if syntax else "", rich(listing.caption))


def _alphabetical(term: str) -> str:
    """Ignores case, accents and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", term).casefold()))
