"""Choose what one book offers for a question: its summaries, its index and its passages."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from pydantic import BaseModel

from bookgist.books import Book, split_text
from bookgist.books.structure.labels import Rank, read_label
from bookgist.models.question import NoAnswer, Question
from bookgist.report.content import Chapter, Evidence, Report, Statement
from bookgist.steps.ask import Reply, Searched, Source, answer_from, told
from bookgist.steps.common.asking import Asker
from bookgist.steps.common.citing import Cites, prose, sentences_of
from bookgist.steps.common.picking import spread
from bookgist.steps.common.prompts import at_most, instructions
from bookgist.steps.results import Fact
from bookgist.steps.so_far import Knowledge, LaterNames, identities, noted_chapters, report_so_far
from bookgist.text.search import PASSAGE_TOKENS, best_passages, matching_words, telling_words

PLAN = """A reader asks this about a book. Do not answer it, but say where to look:
{question}
The user message has the book's numbered contents, after any conversation that the question continues.
words: the words, names and synonyms that the book is likely to use where it answers it. Name whoever or \
whatever the question only points to.
chapters: the numbers in brackets of up to three chapters that the question is about or that are likely to \
answer it, the likeliest first. Leave it empty if the titles do not tell."""

_FOR_A_MODEL, _FOR_A_READER = 40, 3  # passages
_SUREST = 6  # the best passages, which come before the general summaries
_MOST_CHAPTERS, _MOST_ENTRIES, _MOST_FACTS = 3, 3, 24
_ENDING = re.compile(
    r"\b(book|story|novel|it) ends?\b|\bthe ending\b|\b(last|final) chapter\b|[结結][局尾]", re.I
)

Search = Callable[[Sequence[int], str, int], Sequence[Evidence]]  # takes chapters, a query and a limit


class Plan(BaseModel):
    words: list[str] = at_most(12)
    chapters: Cites


@dataclass(frozen=True)
class OpenBook:
    """A book and what has been made of it, as far as the reader has got."""

    book: Book
    chosen: Sequence[int]  # the job's chapters
    up_to: int | None
    search: Search
    load: Callable[[], tuple[Report | None, Knowledge]]  # called only if more than passages is needed

    def answer(self, asker: Asker, question: str, history: Sequence[Reply]) -> Reply:
        if not self._units:
            return Reply(question=question)
        plan = self._plan(asker, question, history)
        words = list(dict.fromkeys([*telling_words(question), *plan.words]))
        planned = [self._units[n - 1] for n in plan.chapters if 0 < n <= len(self._units)]
        query = ", ".join([question, *plan.words])
        sources = list(self._sources(query, self._named(question), planned[:_MOST_CHAPTERS]))
        found, read = answer_from(asker, question, sources, history)
        said = [
            Statement(text=sentence.text, evidence=list(map(self._paged, sentence.evidence[""])))
            for sentence in found
            if not self._gives_away(sentence.text, question)
        ]
        passages = sum(source.is_passage for source in read)
        return Reply(
            question=question,
            answer=prose(said) or None,
            sentences=said,
            evidence=_evidence_of(said),
            searched=Searched(
                chapters=self._units,
                words=[word for word in words if not self._gives_away(word, question)],
                passages=passages,
                summaries=len(read) - passages,
            ),
        )

    def look_up(self, question: str, history: Sequence[Reply]) -> Reply:
        """Without a model, give the best passages, or the lines behind the summary of a named chapter."""
        named = self._named(question)
        cited = _evidence_of([line for index in named for line in self._summary(index).lines])
        query = f"{question}, {history[-1].question}" if history and not named else question
        evidence = (
            spread(sorted(cited, key=lambda span: (span.chapter, span.start)), _FOR_A_READER * 2)
            or [passage for index in named for passage in spread(self._passages(index), _FOR_A_READER)]
            or self._best(self._units, query, _FOR_A_READER)
        )
        searched = Searched(chapters=named or self._units, words=telling_words(query))
        if not named:
            searched.missing = [
                word for word in telling_words(question) if not self._best(self._units, word, 1)
            ]
            searched.matched = matching_words("\n".join(span.quote for span in evidence), query)
        return Reply(question=question, evidence=evidence, searched=searched)

    def _plan(self, asker: Asker, question: str, history: Sequence[Reply]) -> Plan:
        """A search finds words, and the question may use others, or another language."""
        task = instructions(PLAN.format(question=question), self.book.language)
        contents = "\n".join(
            f"[{number}] {self._title(index)}" for number, index in enumerate(self._units, 1)
        )
        for listed in (contents, "(not shown)"):  # Long contents may not fit a small window.
            with suppress(NoAnswer):
                return asker.ask(Question(task, f"{told(history)}# Contents\n{listed}", Plan, 120))
        return Plan(words=telling_words(history[-1].question) if history else [], chapters=[])

    def _sources(self, query: str, named: list[int], planned: list[int]) -> Iterator[Source]:
        """Yield all that may help, the most useful first."""
        best = self._best(self._units, query, _FOR_A_MODEL)
        yield from map(self._summary, named)
        yield from map(self._passage, best[:_SUREST])
        yield from map(self._summary, planned)
        yield from self._entries(query)
        yield from self._whole_book()
        summaries = [self._summary(index) for index in self._chapters] + self._parts()
        texts = [f"{source.heading} {prose(source.lines)}" for source in summaries]
        yield from (summaries[index] for index in best_passages(texts, query, _MOST_CHAPTERS))
        # An answer often stands just beside the words that were found.
        around = [near for passage in best[:_SUREST] for near in self._around(passage)]
        inside = self._best([*named, *planned], query, _SUREST * 2)
        across = [passage for index in named for passage in spread(self._passages(index), _SUREST * 2)]
        for passages in zip_longest(best[_SUREST:], inside, around, across):
            yield from map(self._passage, filter(None, passages))

    def _named(self, question: str) -> list[int]:
        """Return the chapters that the question names, by number or as the ending."""
        starts = (found.start() for found in re.finditer(r"\b\w|[第제]", question))
        labels = [label for start in starts if (label := read_label(question[start:][:60]))]
        parts = {label.number for label in labels if label.rank is Rank.PART}
        named = [
            index
            for label in labels
            if label.rank is Rank.CHAPTER
            for index in numbered_chapters(self.book, label.number)
            if not parts
            or not (part := read_label(self.book.units[index].part or ""))
            or part.number in parts
        ]
        if _ENDING.search(question):
            named.append(self.chosen[-1])
        return [index for index in dict.fromkeys(named) if index in self._units][:_MOST_CHAPTERS]

    @cached_property
    def _units(self) -> list[int]:
        return [index for index in self.chosen if self.up_to is None or index <= self.up_to]

    @cached_property
    def _loaded(self) -> tuple[Report | None, Knowledge]:
        return self.load()

    @cached_property
    def _later(self) -> LaterNames | None:
        report, known = self._loaded
        people = report.people if report else []
        return None if self.up_to is None else LaterNames(self.book, known, people, self.up_to)

    @cached_property
    def _report(self) -> Report | None:
        report, known = self._loaded
        return (
            report
            if not report or self.up_to is None
            else report_so_far(report, self.book, known, self.up_to)
        )

    @cached_property
    def _chapters(self) -> dict[int, Chapter]:
        """Where there is no report, or one without chapters, the reading notes stand in."""
        written = self._report.chapters if self._report else []
        chapters = written or noted_chapters(self.book, self._loaded[1].notes, self._units[-1], self._later)
        return {chapter.chapter: chapter for chapter in chapters if chapter.chapter in self._units}

    def _gives_away(self, text: str, question: str) -> bool:
        """A model may know the book, and name someone whom neither the reader nor the sources have."""
        return bool(self._later and any(name not in question for name in self._later.found_in(text)))

    def _title(self, index: int) -> str:
        unit = self.book.units[index]
        return ", ".join(filter(None, [unit.part, unit.title]))

    def _paged(self, span: Evidence) -> Evidence:
        return span.model_copy(update={"page": self.book.units[span.chapter].page_at(span.start)})

    def _best(self, chapters: Sequence[int], query: str, limit: int) -> list[Evidence]:
        found = self.search(chapters, query, limit) if chapters else []
        return [Evidence.model_validate(passage.model_dump()) for passage in found]

    def _passages(self, index: int) -> list[Evidence]:
        text = self.book.units[index].text
        return [
            self._paged(Evidence(chapter=index, start=start, end=end, quote=text[start:end]))
            for start, end in split_text(text, PASSAGE_TOKENS)
        ]

    def _around(self, passage: Evidence) -> list[Evidence]:
        others = self._passages(passage.chapter)
        after = [other for other in others if other.start > passage.start]
        return after[:1] + [other for other in others if other.start < passage.start][-1:]

    def _passage(self, passage: Evidence) -> Source:
        return Source.of_passage(f"Passages from: {self._title(passage.chapter)}", passage)

    def _summary(self, index: int) -> Source:
        chapter = self._chapters.get(index)
        lines = (
            [*(chapter.sentences or sentences_of(chapter.summary)), *chapter.key_points] if chapter else []
        )
        return Source(f"Summary of: {self._title(index)}", lines, (index, -1))

    def _parts(self) -> list[Source]:
        return [
            Source(f"Summary of the part: {part.title}", part.sentences, (part.chapters[0], -2))
            for part in (self._report.parts if self._report else [])
            if part.chapters
        ]

    def _whole_book(self) -> Iterator[Source]:
        """A theme or a change needs the whole story, and the last chapter read."""
        if self._report and (summary := self._report.summary):
            lines = [
                line for each in summary.paragraphs for line in each.sentences or sentences_of(each.text)
            ]
            what = "the whole book" if self.up_to is None else "the book as far as the reader has got"
            yield Source(f"Summary of {what}", spread(lines, _MOST_FACTS * 2), (-2, 0))
        yield self._summary(self._units[-1])

    def _entries(self, query: str) -> Iterator[Source]:
        """Yield what the index has on the people and things that the query names."""
        index, last = self._loaded[1].index, self._units[-1]
        groups: list[list[Fact]] = [
            facts
            for entry in (*index.people, *index.terms)
            for facts in (identities(entry, self._later, last) if self._later else [entry.facts])
        ]
        names = [list(dict.fromkeys(fact.term for fact in facts)) for facts in groups]
        for number in best_passages([" ".join(own) for own in names], query, _MOST_ENTRIES):
            lines = [
                Statement(
                    text=f"({self.book.units[fact.chapter].title}) {fact.definition}", evidence=fact.evidence
                )
                for fact in spread(groups[number], _MOST_FACTS)
            ]
            yield Source(f"Index notes on: {' / '.join(names[number][:4])}", lines, (-1, number))


def numbered_chapters(book: Book, number: int) -> list[int]:
    """Return the chapters that the book gives this number. In a book that numbers none, count them."""
    included = [index for index, unit in enumerate(book.units) if unit.included]
    labels = {
        index: label.number
        for index in included
        if (label := read_label(book.units[index].title))
        and label.is_certain
        and label.rank in (Rank.CHAPTER, Rank.OTHER)
    }
    if 2 * len(labels) < len(included):
        return included[number - 1 : number]
    return [index for index, own in labels.items() if own == number]


def _evidence_of(sentences: Sequence[Statement]) -> list[Evidence]:
    return list(dict.fromkeys(span for sentence in sentences for span in sentence.evidence))
