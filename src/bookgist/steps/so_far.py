"""A report as far as a chapter, with nothing from the later ones. It makes no call.

Most of a report is written by a model that knows who is who in the whole book. The reading notes are not,
so they take its place wherever they can. Whatever is kept must not use a name that is revealed later.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from bookgist.books import Book
from bookgist.engine import Place
from bookgist.report.content import (
    Chapter,
    Evidence,
    Paragraph,
    Person,
    Report,
    Statement,
    StudyNote,
    Summary,
    Term,
)
from bookgist.steps.chapters import gather_chapter
from bookgist.steps.common.citing import prose, sentences_of
from bookgist.steps.common.names import name_key, without_qualifier
from bookgist.steps.common.picking import spread
from bookgist.steps.index import INDEX
from bookgist.steps.names import NAMES
from bookgist.steps.preview import saved_output
from bookgist.steps.read import READ
from bookgist.steps.results import Fact, Index, IndexEntry, Names, Note, Notes
from bookgist.text import count_words
from bookgist.text.words import HAN

_STORY_WORDS = 600  # for the latest chapters, which the story so far tells in full
_EARLIER_POINTS = 30  # for all the chapters before those
_MOST_FACTS = 5  # about one person
_UNSPACED = re.compile(f"[{HAN}\u3041-\u30ff\u0e00-\u0eff]")


@dataclass(frozen=True)
class Knowledge:
    """What a job has learned of its book besides the report. Any of it may be empty."""

    notes: list[Note]
    index: Index
    names: Names


def saved_knowledge(place: Place) -> Knowledge:
    return Knowledge(
        (saved_output(place, READ) or Notes(notes=[])).notes,
        saved_output(place, INDEX) or Index(),
        saved_output(place, NAMES) or Names(),
    )


class LaterNames:
    """The names, and the words of names, that the book has not used by the end of a chapter."""

    def __init__(self, book: Book, known: Knowledge, people: Sequence[Person], up_to: int) -> None:
        read = "\n".join(
            [book.title, *(f"{u.title}\n{u.text}" for u in book.units[: up_to + 1] if u.included)]
        )
        words = set(re.findall(r"\w+", read.casefold()))

        def unseen(name: str) -> list[str]:
            name = without_qualifier(name)
            if _UNSPACED.search(name):
                return [] if name in read else [name]
            return [
                w for w in re.findall(r"\w{2,}", name) if not w[0].islower() and w.casefold() not in words
            ]

        entries = [*known.index.people, *(t for t in known.index.terms if t.name[:1].isupper())]
        names = [name for entry in entries for name in (entry.name, *entry.aliases)]
        names += [name for person in people for name in (person.original or person.name, *person.aliases)]
        later = {part for name in names for part in unseen(name)}
        later |= {
            without_qualifier(new) for old, new in known.names.translated.items() if new and unseen(old)
        }
        unspaced = set(filter(_UNSPACED.search, later))
        whole, anywhere = (
            "|".join(map(re.escape, sorted(each))) or "(?!)" for each in (later - unspaced, unspaced)
        )
        self._pattern = re.compile(rf"(?<![A-Za-z])(?:{whole})(?![a-z])|{anywhere}")

    def found_in(self, text: str) -> list[str]:
        return self._pattern.findall(text)

    def occur_in(self, *texts: str) -> bool:
        return any(self._pattern.search(text) for text in texts)

    def without(self, statements: Iterable[Statement]) -> list[Statement]:
        return [statement for statement in statements if not self.occur_in(statement.text)]


def report_so_far(report: Report, book: Book, known: Knowledge, up_to: int) -> Report:
    later = LaterNames(book, known, report.people, up_to)

    def is_read(evidence: Sequence[Evidence], *texts: str) -> bool:
        return bool(evidence) and all(e.chapter <= up_to for e in evidence) and not later.occur_in(*texts)

    def card(note: StudyNote) -> StudyNote:
        return note.model_copy(
            update={"wrong_answers": [a for a in note.wrong_answers if not later.occur_in(a)]}
        )

    translated = report.language != report.book_language
    noted = [] if translated else noted_chapters(book, known.notes, up_to, later)
    written = [_chapter(c, later) for c in report.chapters if c.chapter <= up_to]
    merged = {c.chapter: c for c in (*written, *noted, *(c for c in written if c.corrected))}
    chapters = [merged[index] for index in sorted(merged)]
    if known.index.people:
        people = people_so_far(known, later, up_to) if report.people else []
    else:
        people = [person for each in report.people if (person := _cited_person(each, later, up_to))]
    first_noted = {name_key(c.name): c for note in reversed(known.notes) for c in note.concepts}
    concepts = [
        c if is_read(c.evidence) or translated else first_noted.get(name_key(c.name), c)
        for c in report.concepts
    ]
    changes = {
        "subjects": [],
        "overview": None,
        "parts": [],
        "custom": [],
        "summary": _story(chapters),
        "chapters": chapters,
        "people": people,
        "sources": [source for source in report.sources if source.chapter <= up_to],
        "concepts": [c for c in concepts if is_read(c.evidence, c.name, c.explanation)],
        "glossary": list(_terms(report.glossary, known.index, later, up_to)),
        "study_notes": [
            card(note)
            for note in report.study_notes
            if note.chapter <= up_to
            and all(span.chapter <= up_to for span in note.evidence)
            and not later.occur_in(note.idea, note.question, note.answer)
        ],
        "gaps": [gap for gap in report.gaps if gap.chapters and max(gap.chapters) <= up_to],
    }
    return report.model_copy(update=changes)


def noted_chapters(book: Book, notes: Sequence[Note], up_to: int, later: LaterNames | None) -> list[Chapter]:
    """Return the chapters as the reading notes tell them."""
    groups = groupby(notes, lambda note: note.chapter)
    chapters = [gather_chapter(book.units[index], list(own)) for index, own in groups if index <= up_to]
    return [_chapter(chapter, later) for chapter in chapters] if later else chapters


def _chapter(chapter: Chapter, later: LaterNames) -> Chapter:
    changes: dict[str, object] = {
        "key_points": later.without(chapter.key_points),
        "sections": [section for section in chapter.sections if not later.occur_in(section.summary)],
    }
    if later.occur_in(chapter.summary):
        kept = later.without(chapter.sentences or sentences_of(chapter.summary))
        changes |= {"sentences": kept, "summary": prose(kept)}
    return chapter.model_copy(update=changes)


def _story(chapters: Sequence[Chapter]) -> Summary | None:
    """Tell the latest chapters in full, after a main point of each earlier one."""
    earlier, words = [chapter for chapter in chapters if chapter.summary], 0
    latest: list[Paragraph] = []
    while earlier and words < _STORY_WORDS:
        last = earlier.pop()
        words += count_words(last.summary)
        latest.insert(
            0,
            Paragraph(
                text=last.summary, heading=last.title, chapters=[last.chapter], sentences=last.sentences
            ),
        )
    before = []
    for part, group in groupby(spread(earlier, _EARLIER_POINTS), lambda chapter: chapter.part):
        own = list(group)
        points = [(c.key_points or c.sentences or sentences_of(c.summary))[0] for c in own]
        before.append(
            Paragraph(
                text=prose(points), heading=part or "", chapters=[c.chapter for c in own], sentences=points
            )
        )
    return Summary(paragraphs=before + latest) if latest else None


def people_so_far(known: Knowledge, later: LaterNames, up_to: int) -> list[Person]:
    """Describe each person by the facts that were noted up to the chapter, the most important first."""
    groups = [group for entry in known.index.people for group in identities(entry, later, up_to)]
    usual, people = {entry.name for entry in known.index.people}, []
    for facts in sorted(groups, key=lambda facts: -sum(fact.weight for fact in facts)):
        names = list(dict.fromkeys(n for f in facts for n in (f.term, *f.aliases) if not later.occur_in(n)))
        used = Counter(fact.term for fact in facts)
        name = max(names, key=lambda n: (n in usual, used[n]))
        said = [Statement(text=f.definition, evidence=f.evidence) for f in spread(facts, _MOST_FACTS)]
        translation = known.names.translated.get(name)
        people.append(
            Person(
                name=translation or name,
                original=name if translation else None,
                aliases=list({name_key(n): n for n in names if name_key(n) != name_key(name)}.values()),
                description=prose(said),
                sentences=said,
                chapters=sorted({fact.chapter for fact in facts}),
                evidence=facts[0].evidence,
            )
        )
    return people


def identities(entry: IndexEntry, later: LaterNames, up_to: int) -> list[list[Fact]]:
    """Group an entry's facts so far by the names that they share.

    That two names belong to one person may itself be revealed later, so the index's word is not taken.
    """
    groups: list[tuple[set[str], list[Fact]]] = []
    for fact in entry.facts:
        if fact.chapter > up_to or later.occur_in(fact.term, fact.definition):
            continue
        names = [name for name in (fact.term, *fact.aliases) if not later.occur_in(name)]
        keys = {
            name_key(part)
            for name in names
            for part in (name, *name.split())
            if part == name or len(part) > 3
        }
        joined = [group for group in groups if group[0] & keys]
        groups = [group for group in groups if not group[0] & keys]
        facts = sorted([fact, *(f for _, own in joined for f in own)], key=lambda f: f.place)
        groups.append((keys.union(*(own for own, _ in joined)), facts))
    return [facts for _, facts in groups]


def _cited_person(person: Person, later: LaterNames, up_to: int) -> Person | None:
    """Without an index, keep the sentences whose evidence has been read."""
    said = later.without(s for s in person.sentences if s.evidence and s.evidence[-1].chapter <= up_to)
    if not said or later.occur_in(person.name):
        return None
    return Person(
        name=person.name,
        description=prose(said),
        sentences=said,
        chapters=[chapter for chapter in person.chapters if chapter <= up_to],
        evidence=[span for span in person.evidence if span.chapter <= up_to],
    )


def _terms(glossary: Sequence[Term], index: Index, later: LaterNames, up_to: int) -> Iterator[Term]:
    """A term that later chapters add to is defined as it was first noted."""
    entries = {entry.name: entry for entry in index.terms}
    for term in glossary:
        facts = entry.facts if (entry := entries.get(term.original or term.term)) else []
        if facts and facts[0].chapter <= up_to < facts[-1].chapter:
            term = term.model_copy(
                update={"definition": facts[0].definition, "evidence": facts[0].evidence, "aliases": []}
            )
            facts = facts[:1]
        chapters = [each.chapter for each in facts] + [span.chapter for span in term.evidence]
        if (
            chapters
            and max(chapters) <= up_to
            and not later.occur_in(term.term, term.definition, *term.aliases)
        ):
            yield term
