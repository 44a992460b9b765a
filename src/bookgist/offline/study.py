"""Ideas to remember, each turned into a question that the book's own words answer."""

import math
import re
from dataclasses import dataclass

from bookgist.offline.analysis import Analysis
from bookgist.offline.corpus import Corpus
from bookgist.offline.definitions import EXPLAINS
from bookgist.offline.lexicon import Entry, Lexicon
from bookgist.offline.selection import Picker
from bookgist.offline.sentence import Sentence, folded
from bookgist.report.content import StudyNote
from bookgist.text import count_words
from bookgist.text.words import find_words

_BLANK = "_____"
_UNFINISHED = re.compile(r"^(?:If|When|Al?though)|[(（]|\b(?:is|and|but|not)$")
_WHY = {"en": "{fact}. Why?", "zh-Hans": "{fact}。为什么？", "zh-Hant": "{fact}。為什麼？"}
_MEANING = {
    "en": "What is meant by “{term}”?",
    "zh-Hans": "什么是“{term}”？",
    "zh-Hant": "什麼是「{term}」？",
}


@dataclass(frozen=True)
class _Flashcard:
    question: str
    answer: str


def study_notes(analysis: Analysis, focus: str | None) -> list[StudyNote]:
    corpus, lexicon = analysis.corpus, analysis.lexicon
    suits = analysis.scorer_for("study", focus)
    asker = _CardMaker(corpus, lexicon)
    notes = []
    for chapter, sentences in corpus.chapters.items():
        count = max(1, round(math.sqrt(corpus.lengths[chapter]) / (35 if corpus.kind == "fiction" else 12)))
        picker = Picker(corpus, lambda s: suits(s) * (1 if asker.answers(s) else 0.3))
        clear = [sentence for sentence in sentences if sentence.clarity > 0.1]
        for sentence in picker.best(clear or sentences, count):
            if not any(find_words(sentence.text)):  # A chapter may hold nothing but a rule.
                continue
            card, evidence = asker.card(sentence), [corpus.evidence(sentence)]
            notes.append(
                StudyNote(
                    chapter=chapter,
                    idea=sentence.text,
                    question=card.question,
                    answer=card.answer,
                    evidence=evidence,
                )
            )
    return notes


class _CardMaker:
    """Asks for a reason or a meaning where a sentence gives one, and otherwise for a missing word."""

    def __init__(self, corpus: Corpus, lexicon: Lexicon) -> None:
        self._corpus = corpus
        self._lexicon = lexicon
        language = corpus.book.language
        self._language = language if language in _WHY else language.split("-")[0]
        self._asked: dict[Entry, int] = {}

    def card(self, sentence: Sentence) -> _Flashcard:
        return self._meaning(sentence) or self._reason(sentence) or self._cloze(sentence)

    def answers(self, sentence: Sentence) -> list[Entry]:
        """The sentence's names and explained terms: words that are worth recalling."""
        story = self._corpus.kind == "fiction"
        return [
            e for e in self._lexicon.named_in(sentence) if e.strength >= EXPLAINS or (story and e.is_name)
        ]

    def _meaning(self, sentence: Sentence) -> _Flashcard | None:
        for entry in self._lexicon.named_in(sentence) if self._language in _MEANING else []:
            best = entry.explanations[0]
            if best.sentence is sentence and best.meaning and not entry.is_name:
                return _Flashcard(
                    _MEANING[self._language].format(term=entry.name), _capitalised(best.meaning)
                )
        return None

    def _reason(self, sentence: Sentence) -> _Flashcard | None:
        link = self._corpus.cues.reason.search(folded(sentence.text))
        if not link or sentence.spoken or self._language not in _WHY:
            return None
        fact, cause = sentence.text[: link.start()], sentence.text[link.start() :].lstrip(",， ")
        if min(count_words(fact), count_words(cause)) < 5 or _UNFINISHED.search(fact):
            return None
        return _Flashcard(_WHY[self._language].format(fact=fact), _capitalised(cause))

    def _cloze(self, sentence: Sentence) -> _Flashcard:
        text = sentence.text
        if entries := self.answers(sentence) or self._lexicon.named_in(sentence):
            # The hero's name is no answer worth learning twenty times.
            entry = max(
                entries,
                key=lambda e: (
                    e.explanations[0].sentence is sentence,
                    e.weight / (1 + self._asked.get(e, 0)),
                ),
            )
            self._asked[entry] = self._asked.get(entry, 0) + 1
            return _Flashcard(entry.pattern.sub(_BLANK, text), entry.pattern.findall(text)[0])
        uses = self._corpus.uses
        word = max(find_words(text), key=lambda w: (w.key in uses, w.end - w.start))
        return _Flashcard(text[: word.start] + _BLANK + text[word.end :], text[word.start : word.end])


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
