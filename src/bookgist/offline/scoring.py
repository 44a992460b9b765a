"""Scoring sentences for the kind of book, the style and the reader's focus."""

import math
from collections.abc import Callable
from functools import cache

from bookgist.offline.corpus import Corpus
from bookgist.offline.lexicon import Lexicon
from bookgist.offline.selection import Scorer
from bookgist.offline.sentence import Sentence, folded
from bookgist.report.content import Style
from bookgist.text.search import best_passages


def general_scorer(corpus: Corpus, lexicon: Lexicon) -> Scorer:
    """Favour people and events in a story, and definitions and opening statements in any other book."""
    cues = corpus.cues
    leading = max([1, *(entry.weight for entry in lexicon.entries)])
    cast = [entry for entry in lexicon.entries if entry.is_name and entry.weight > 0.7 * leading]
    introductions = {entry.explanations[0].sentence for entry in cast if entry.defined}
    titles = {c: set(corpus.telling_keys(corpus.book.units[c].title)) for c in corpus.chapters}
    ends = max(1, corpus.blocks // 100)  # the blocks in which a story is set up and wound up
    closing = set(corpus.sentences[-6:])
    first = {sentences[0].block for sentences in corpus.chapters.values() if sentences}

    def story(sentence: Sentence) -> float:
        text = folded(sentence.text)
        people = [entry.weight for entry in lexicon.named_in(sentence) if entry.is_name]
        score = 1 + 0.15 * sum(people[:2]) / leading
        score *= (1.3 if people and cues.fate.search(text) else 1) * (1.1 if cues.event.search(text) else 1)
        score *= (0.88 if cues.gesture.search(text) else 1) * (1.04 if sentence.opens else 1)
        score *= 1.15 if min(sentence.block, corpus.blocks - 1 - sentence.block) < ends else 1
        score *= 1 + 0.06 * min(3, len(titles[sentence.chapter].intersection(sentence.keys)))
        return score * (1.3 if sentence in introductions else 1)

    def exposition(sentence: Sentence) -> float:
        score = (1.25 if sentence.opens else 1) * (1.3 if sentence.block in first else 1)
        score *= 1.5 if corpus.kind == "nonfiction" and sentence in closing else 1
        score *= 1 + 0.2 * min(2, len(titles[sentence.chapter].intersection(sentence.keys)))
        return score * (1.15 + 0.7 * lexicon.defining[sentence] if sentence in lexicon.defining else 1)

    return cache(story if corpus.kind == "fiction" else exposition)


def style_cue(corpus: Corpus, lexicon: Lexicon, style: Style) -> Callable[[Sentence], object]:
    """A test for the sentences that a style prefers: conclusions, workings, explanations or openings."""
    cues = corpus.cues
    tests: dict[Style, Callable[[Sentence], object]] = {
        "executive": lambda s: corpus.kind != "fiction" and cues.claim.search(folded(s.text)),
        "technical": lambda s: cues.method.search(folded(s.text)),
        "study": lambda s: s in lexicon.defining or cues.reason.search(folded(s.text)),
        "chapters": lambda s: s.opens,
    }
    return tests[style]


def focused(corpus: Corpus, focus: str | None) -> dict[Sentence, float]:
    """The factor by which to multiply the score of each sentence that matches the user's focus."""
    if not focus:
        return {}
    texts = [sentence.text for sentence in corpus.sentences]
    ranked = best_passages(texts, focus, len(texts) // 5 + 1)
    return {corpus.sentences[index]: 3 + 4 / math.sqrt(1 + rank / 10) for rank, index in enumerate(ranked)}
