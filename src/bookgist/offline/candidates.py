"""Words and phrases that might be terms: names by their capitals, nouns by their neighbours."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from bookgist.offline.corpus import Corpus
from bookgist.offline.sentence import Sentence, folded
from bookgist.text.words import Word, find_words, word_key

Keys = tuple[str, ...]

_LONGEST = 4  # words in a name; a phrase has one fewer
_PARTICLES = frozenset(["de", "von", "van", "du", "la", "le", "der", "da", "di"])
_POSSESSIVE = re.compile(r"['’](?:s|ll|d|ve)$")
_NUMBER = re.compile(r"^\d|^[ivxl]+$")
_IDENTIFIER = re.compile(r"[_\d]|^.$")
_JOINS_ON = re.compile(r"[/@=]|::|\.[a-z]")
_INNER_WORD = re.compile(r"(?:(?<=[\w,;] )|(?<=\()(?=[A-Z]{2}))[^\W\d_][\w'’-]*")


class Phrase(NamedTuple):
    keys: Keys
    spelling: str
    is_name: bool


@dataclass(slots=True)
class Candidate:
    spellings: Counter[str] = field(default_factory=Counter)
    sentences: list[Sentence] = field(default_factory=list)
    as_name: int = 0

    @property
    def count(self) -> int:
        return len(self.sentences)

    @property
    def is_name(self) -> bool:
        return 2 * self.as_name > self.count

    def add(self, phrase: Phrase, sentence: Sentence) -> None:
        self.spellings[phrase.spelling] += 1
        self.sentences.append(sentence)
        self.as_name += phrase.is_name


class Phrases:
    """Finds candidate terms in any language but Chinese."""

    def __init__(self, corpus: Corpus) -> None:
        self._stop, self._cues = corpus.stop | corpus.english, corpus.cues
        self._story = corpus.kind == "fiction"
        prose = (s.text for s in corpus.sentences if s.words > 3 and not (s.heading or s.scrap))
        inner = Counter(word for text in prose for word in _INNER_WORD.findall(text))
        upper, self._lower = Counter[str](), Counter[str]()
        for word, count in inner.items():
            (upper if word[0].isupper() else self._lower)[word_key(word)] += count
        self._proper = {key for key, count in upper.items() if count > 2 * self._lower[key]} - self._stop

    def of(self, sentence: Sentence) -> Iterator[Phrase]:
        text, words = sentence.text, list(find_words(sentence.text))
        name_end = phrase_end = 0
        for index, word in enumerate(words):
            if index >= name_end and text[word.start].isupper() and not sentence.heading:
                name_end = self._name_end(text, words, index)
                if 0 < name_end - index <= _LONGEST and (name := self._name(text, words, index, name_end)):
                    yield name
            if index >= phrase_end and word.key not in self._stop:
                phrase_end = self._phrase_end(text, words, index)
                if phrase_end > name_end and self._is_noun(text, words, index, phrase_end):
                    yield self._phrase(text, words[index:phrase_end], opens=index == 0 or sentence.heading)

    def _name(self, text: str, words: list[Word], start: int, end: int) -> Phrase | None:
        spelling = _POSSESSIVE.sub("", text[words[start].start : words[end - 1].end])
        if _NUMBER.search(words[start].key) or in_path(text, words[start], words[end - 1]):
            return None
        if self._story and spelling.isupper():  # shouting, or a caption
            return None
        led = any(word.key in self._cues.determiners for word in words[max(0, start - 2) : start])
        is_name = not (self._cues.capitalises_nouns and led)
        return Phrase(tuple(re.findall(r"[^\s.]+", spelling.casefold())), spelling, is_name)

    def _phrase(self, text: str, words: list[Word], *, opens: bool) -> Phrase:
        spelling = _POSSESSIVE.sub("", text[words[0].start : words[-1].end])
        if opens and words[0].key not in self._proper and spelling.split()[0].istitle():
            spelling = spelling.lower() if spelling.istitle() else spelling[0].lower() + spelling[1:]
        return Phrase(tuple(word.key for word in words), spelling, False)

    def _name_end(self, text: str, words: list[Word], start: int) -> int:
        first, titles = words[start], self._cues.titles
        inside = start and text[first.start - 2 : first.start - 1].isalpha()
        if first.key not in titles and (
            first.key in self._stop or not (inside or first.key in self._proper or not self._lower[first.key])
        ):
            return start
        end = start + 1
        for index in range(start + 1, len(words)):
            before, word = words[index - 1], words[index]
            gap, short = text[before.end : word.start], before.key in titles or len(before.key) == 1
            if not (gap == " " or (gap == ". " and short)) or _owns(text, before):
                break
            if text[word.start].isupper() and word.key not in self._stop:
                end = index + 1
            elif word.key not in _PARTICLES:
                break
        return end if end > start + 1 or first.key in self._proper else start

    def _phrase_end(self, text: str, words: list[Word], start: int) -> int:
        end = start + 1
        while end < len(words) and words[end].key not in self._stop:
            if text[words[end - 1].end : words[end].start] != " " or _owns(text, words[end - 1]):
                break
            end += 1
        return end

    def _is_noun(self, text: str, words: list[Word], start: int, end: int) -> bool:
        last, cues = words[end - 1], self._cues
        if end - start >= _LONGEST or cues.not_noun.search(last.key) or in_path(text, words[start], last):
            return False
        if cues.capitalises_nouns:  # and so they were found as names, unless one is a command's name
            return end == 1 and text[0].islower()
        if any(_NUMBER.search(word.key) for word in words[start:end]):
            return False
        if end - start > 1 and any(_IDENTIFIER.search(word.key) for word in words[start:end]):
            return False  # "the add_one function" is an example
        if not cues.determiners:
            return True
        if start:
            return words[start - 1].key in self._cues.determiners
        return bool(cues.copula.match(folded(text), last.end))


def _owns(text: str, word: Word) -> bool:
    return text.endswith(("'s", "’s"), word.start, word.end)


def in_path(text: str, first: Word, last: Word) -> bool:
    """Whether these words are only a piece of a file name, an address or a longer identifier."""
    before, after = text[max(0, first.start - 1) : first.start], text[last.end : last.end + 2]
    return bool(before and before in "./:@$\\") or bool(_JOINS_ON.match(after))
