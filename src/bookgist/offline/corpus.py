"""The chosen chapters as sentences, each rated for how well it reads on its own."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable

from bookgist.books.book import Book
from bookgist.offline.clarity import ANY_STOP, clarity
from bookgist.offline.cues import cues_for
from bookgist.offline.prose import Line, lines_of, listings_of
from bookgist.offline.sentence import Sentence, folded
from bookgist.report.content import Evidence, Kind, Statement
from bookgist.steps.results import Chunks
from bookgist.text import count_words, counts_characters
from bookgist.text.words import stop_keys, word_keys

_BLOCK = 250  # words: the stretch of text within which a word counts as one use
_YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")
_TECHNICAL = re.compile(r"`|\w_\w|\w\(\d?\)|\s[=<>]=?\s|\s--?[a-z]|/\w+/|\b\w+\.[a-z]{1,4}\b(?!\.)")


def narrated(sentences: Iterable[Sentence]) -> dict[str, float]:
    """How often each word is used, counting it for less in a character's mouth."""
    counts: dict[str, float] = defaultdict(float)
    for sentence in sentences:
        share = 1 - 0.7 * sentence.spoken
        for key in sentence.keys:
            counts[key] += share
    return counts


class Corpus:
    def __init__(self, book: Book, chunks: Chunks) -> None:
        self.book = book
        self.cues = cues_for(book.language)
        self.stop = stop_keys(book.language)
        self.english = stop_keys("en") - self.stop  # empty in an English book
        self._native = self.stop - stop_keys("en")
        self.unspaced = counts_characters(book.language)
        self._words = 0
        chosen = dict.fromkeys(chunk.chapter for chunk in chunks.chunks)
        self.listings = {chapter: list(listings_of(book.units[chapter])) for chapter in chosen}
        self.chapters = {chapter: self._read(chapter) for chapter in chosen}
        self.lengths = {chapter: self.length(sentences) for chapter, sentences in self.chapters.items()}
        self.sentences = [sentence for chapter in self.chapters.values() for sentence in chapter]
        counts = narrated(self.sentences)
        total = sum(counts.values())
        self.frequency = {key: count / total for key, count in counts.items()}
        self.uses: dict[str, list[Sentence]] = {key: [] for key in counts if self._is_telling(key)}
        for sentence in self.sentences:
            for key in self.uses.keys() & sentence.keys:
                self.uses[key].append(sentence)
        self.blocks = self._words // _BLOCK + 1
        self.rarity = {key: self._rarity(uses) for key, uses in self.uses.items()}
        self.kind = self._kind()
        for sentence in self.sentences:
            sentence.clarity = clarity(sentence, self.cues, self.kind)
            sentence.clarity *= 0.2 if self._is_foreign(sentence) else 1

    def length(self, sentences: list[Sentence]) -> float:
        """In words, as a measure that is about the same in every language."""
        return sum(sentence.words for sentence in sentences) / self.cues.word_length

    def prose(self, chapter: int, start: int, end: int) -> list[Sentence]:
        """The sentences that start between two offsets, without the headings."""
        sentences = self.chapters[chapter]
        first, last = (bisect_left(sentences, at, key=lambda s: s.start) for at in (start, end))
        return [sentence for sentence in sentences[first:last] if not sentence.heading]

    def telling_keys(self, text: str) -> tuple[str, ...]:
        return tuple(filter(self._is_telling, word_keys(text)))

    def uses_of_rarest(self, keys: tuple[str, ...]) -> list[Sentence]:
        """The fewest sentences among which a phrase must be looked for."""
        uses = [self.uses[key] for key in keys if key in self.uses]
        return min(uses, key=len) if uses else []

    def evidence(self, sentence: Sentence) -> Evidence:
        return self.cite(sentence.chapter, sentence.start, sentence.end)

    def statements(self, sentences: list[Sentence]) -> list[Statement]:
        return [Statement(text=sentence.text, evidence=[self.evidence(sentence)]) for sentence in sentences]

    def cite(self, chapter: int, start: int, end: int) -> Evidence:
        unit = self.book.units[chapter]
        return Evidence(
            chapter=chapter, start=start, end=end, quote=unit.text[start:end], page=unit.page_at(start)
        )

    def join(self, sentences: list[Sentence] | list[Statement]) -> str:
        return ("" if self.unspaced else " ").join(sentence.text for sentence in sentences)

    def _read(self, chapter: int) -> list[Sentence]:
        sentences = []
        lines = [line for line in lines_of(self.book.units[chapter]) if count_words(line.text)]
        # Short lines with nothing under them, as in a poem or a list, are the text itself.
        has_body = bool(self.listings[chapter]) or not all(map(self._is_heading, lines))
        for line in lines:
            words = count_words(line.text)
            sentence = Sentence(
                chapter=chapter,
                start=line.start,
                end=line.end,
                text=line.text,
                keys=tuple(word_keys(line.text)),
                words=words,
                spoken=line.spoken,
                opens=line.opens,
                heading=has_body and self._is_heading(line),
                scrap=line.scrap,
                block=self._words // _BLOCK,
            )
            sentences.append(sentence)
            self._words += words
        return sentences

    def _is_heading(self, line: Line) -> bool:
        if not line.alone or line.spoken or line.scrap or ANY_STOP.search(line.text):
            return False
        return line.text[-1] not in ":：,，;；" and count_words(line.text) <= 10 * self.cues.word_length

    def _is_telling(self, key: str) -> bool:
        return key not in self.stop and len(key) > 1 and not key.isdigit()

    def _is_foreign(self, sentence: Sentence) -> bool:
        """Whether this is English that a translation left as it was."""
        english = len(self.english.intersection(sentence.keys))
        return english > 1 + len(self._native.intersection(sentence.keys))

    def _rarity(self, uses: list[Sentence]) -> float:
        return math.log(1 + self.blocks / len({sentence.block for sentence in uses}))

    def _kind(self) -> Kind:
        sample = self.sentences[:: len(self.sentences) // 2000 + 1]

        def share(test: Callable[[Sentence], object]) -> float:
            return sum(bool(test(sentence)) for sentence in sample) / max(1, len(sample))

        listings = sum(map(len, self.listings.values()))
        if share(lambda s: _TECHNICAL.search(s.text)) > 0.06 or listings > 0.02 * len(self.sentences):
            return "technical"
        if share(lambda s: s.spoken > 0.5) > 0.15:
            return "fiction"
        # A biography or a history tells of people too, but gives dates.
        told = share(lambda s: self.cues.narration.search(folded(s.text))) > 0.3
        return "fiction" if told and share(lambda s: _YEAR.search(s.text)) < 0.03 else "nonfiction"
