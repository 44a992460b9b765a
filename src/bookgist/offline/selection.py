"""Choosing the few sentences that say most of what a part of the book says."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from bookgist.offline.corpus import Corpus, narrated
from bookgist.offline.sentence import Sentence

Scorer = Callable[[Sentence], float]

_RETELLING = 350  # words in the retelling that a story's sentences are measured against


class Picker:
    """Picks the sentences for one text, but never a heading or a sentence that it has already picked."""

    def __init__(self, corpus: Corpus, scorer: Scorer) -> None:
        self._corpus = corpus
        self._scorer = scorer
        self._said = Counter[str]()
        self._taken: set[str] = set()

    def best(self, sentences: Sequence[Sentence], count: int) -> list[Sentence]:
        """Pick up to `count` sentences, in the book's order."""
        chosen: list[Sentence] = []
        for sentence in self._ranked(sentences):
            chosen.append(self._take(sentence))
            if len(chosen) == count:
                break
        return sorted(chosen, key=lambda sentence: sentence.place)

    def fill(self, sentences: Sequence[Sentence], words: float, *, spill: float = 0.2) -> list[Sentence]:
        """Pick about `words` words, in the book's order, and at least one sentence if there is one."""
        chosen: list[Sentence] = []
        length = 0
        for sentence in self._ranked(sentences):
            if chosen and words - length < min(10 * self._corpus.cues.word_length, words * spill):
                break
            if length + sentence.words <= words * (1 + spill):
                chosen.append(self._take(sentence))
                length += sentence.words
        return sorted(chosen, key=lambda sentence: sentence.place) or self.best(sentences, 1)

    def _take(self, sentence: Sentence) -> Sentence:
        self._said.update(sentence.keys)
        self._taken.add(sentence.text)
        return sentence

    def _ranked(self, sentences: Sequence[Sentence]) -> Iterator[Sentence]:
        """Yield the best sentence left, ranking the rest anew after each one that is taken.

        Taking a sentence can only lower the others' worth, so only the leader needs rating again.
        """
        values, appeal = self._values(sentences), self._appeal(sentences)
        left = {key: value * fading ** self._said.get(key, 0) for key, (value, fading) in values.items()}
        # A retelling repeats its small words too; an exposition gains nothing by naming a thing twice.
        story = self._corpus.kind == "fiction"
        keys = [s.keys if story else tuple(dict.fromkeys(s.keys)) for s in sentences]

        def rated(index: int) -> tuple[float, int]:
            return -(0.1 + sum(map(left.__getitem__, keys[index]))) * appeal[index], index

        queue = list(map(rated, range(len(sentences))))
        heapq.heapify(queue)
        while queue:
            leader = rated(heapq.heappop(queue)[1])
            sentence = sentences[leader[1]]
            if queue and leader > queue[0]:
                heapq.heappush(queue, leader)
            elif not sentence.heading and sentence.text not in self._taken:
                yield sentence
                for key in keys[leader[1]] if sentence.text in self._taken else ():
                    left[key] *= values[key][1]

    def _appeal(self, sentences: Sequence[Sentence]) -> list[float]:
        """Score each sentence by its style and clarity, in proportion to its length."""
        if self._corpus.kind != "fiction":
            return [self._scorer(s) * s.clarity / (s.words + 8) ** 0.7 for s in sentences]
        # The more sentences there are to choose from, the choosier it can be.
        choosy = 1 + max(0, math.log10(len(sentences) / 200 + 0.1))
        return [(self._scorer(s) * s.clarity**0.27) ** choosy / (s.words + 2) for s in sentences]

    def _values(self, sentences: Sequence[Sentence]) -> dict[str, tuple[float, float]]:
        """Give each word a score, and the factor by which that falls each time the word is used."""
        corpus = self._corpus
        counts = narrated(sentences)
        if corpus.kind != "fiction":
            # An exposition is about the words that it repeats here and seldom uses elsewhere.
            return {
                key: (math.log(0.7 + count) * math.sqrt(corpus.rarity.get(key, 0)), 0.4)
                for key, count in counts.items()
            }
        # A story is retold in its own commonest words, so a word is worth the chance that a retelling
        # would use it once more. That favours plain statements about the main people over fine writing.
        values, here = {}, sum(counts.values())
        own = 0.5 if 10 * len(sentences) < len(corpus.sentences) else 0.1  # a small part has its own cast
        for key, count in counts.items():
            frequency = own * max(0.1, count - 0.5) / here + (1 - own) * corpus.frequency[key]
            chance = _RETELLING * frequency / (1 + _RETELLING * frequency)
            values[key] = chance, chance
        return values
