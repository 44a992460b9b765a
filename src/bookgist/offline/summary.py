"""The final summary: a paragraph for each part of the book, in proportion to its length."""

import math
from collections import Counter
from itertools import groupby

from bookgist.offline.analysis import Analysis
from bookgist.offline.corpus import Corpus
from bookgist.offline.lexicon import Entry, Lexicon
from bookgist.offline.selection import Picker
from bookgist.offline.sentence import Sentence
from bookgist.report.content import Paragraph, Style

_PARAGRAPH_WORDS: dict[Style, int] = {"executive": 100, "technical": 110, "study": 85, "chapters": 40}


def paragraphs(analysis: Analysis, style: Style, focus: str | None, words: int) -> list[Paragraph]:
    corpus, lexicon = analysis.corpus, analysis.lexicon
    picker = Picker(corpus, analysis.scorer_for(style, focus))
    count = max(1, round(words / corpus.cues.word_length / _PARAGRAPH_WORDS[style]))
    parts = _parts(corpus, count, whole_chapters=style == "chapters")
    unread, left = _length(corpus.sentences), float(words)
    written: list[Paragraph] = []
    named: set[Entry] = set()
    for part in parts:
        chosen: list[Sentence] = []
        for stretch in _stretches(part, left * _length(part) / unread / corpus.cues.word_length):
            # What one stretch leaves or overspends is shared among the rest.
            share = _length(stretch) / unread
            picked = picker.fill(stretch, left * share, spill=0.25 if share < 1 else 0.1)
            unread, left = unread - _length(stretch), left - _length(picked)
            chosen += picked
        if chosen:
            heading = _heading(corpus, lexicon, style, part, chosen, named)
            chapters = list(dict.fromkeys(sentence.chapter for sentence in chosen))
            text, sentences = corpus.join(chosen), corpus.statements(chosen)
            written.append(Paragraph(text=text, heading=heading, chapters=chapters, sentences=sentences))
    return written


def _stretches(part: list[Sentence], budget: float) -> list[list[Sentence]]:
    """Divide a part by chapter if each can have a sentence or two, so that none crowds out the rest."""
    chapters = [list(group) for _, group in groupby(part, key=lambda sentence: sentence.chapter)]
    return chapters if budget * min(map(_length, chapters)) / _length(part) >= 30 else [part]


def _length(sentences: list[Sentence]) -> int:
    return sum(sentence.words for sentence in sentences)


def _parts(corpus: Corpus, count: int, *, whole_chapters: bool) -> list[list[Sentence]]:
    """About `count` stretches of even length, which end where a chapter does unless it is very long."""
    share = _length(corpus.sentences) / count
    pieces: list[list[Sentence]] = []
    for sentences in filter(None, corpus.chapters.values()):
        cuts = 1 if whole_chapters else max(1, math.floor(_length(sentences) / share + 0.3))
        size = math.ceil(len(sentences) / cuts)
        pieces += [sentences[start : start + size] for start in range(0, len(sentences), size)]
    if len(pieces) <= count and all(_length(piece) > share / 2 for piece in pieces):
        return pieces
    position, slots = 0, []
    for piece in pieces:
        slots.append((position + _length(piece) / 2) // share)
        position += _length(piece)
    groups = groupby(zip(slots, pieces, strict=True), key=lambda pair: pair[0])
    return [[sentence for _, piece in group for sentence in piece] for _, group in groups]


def _heading(
    corpus: Corpus,
    lexicon: Lexicon,
    style: Style,
    part: list[Sentence],
    chosen: list[Sentence],
    named: set[Entry],
) -> str:
    """Chapter titles for the chapters style, and each paragraph's own terms for the two that teach."""
    if style == "executive":
        return ""
    if style == "chapters":
        ends = dict.fromkeys((part[0].chapter, part[-1].chapter))
        return " – ".join(corpus.book.units[chapter].title for chapter in ends)
    local = Counter(entry for sentence in part for entry in lexicon.named_in(sentence))
    shown = dict.fromkeys(
        entry
        for sentence in chosen
        for entry in lexicon.named_in(sentence)
        if entry not in named and (entry.is_name or corpus.kind != "fiction")
    )
    best = sorted(shown, key=lambda entry: -entry.weight * local[entry] / len(entry.uses))[:3]
    named.update(best)
    heading = ("、" if corpus.unspaced else ", ").join(entry.name for entry in best)
    # In a technical book, a capital could change a command's name.
    return heading if corpus.kind == "technical" else heading[:1].upper() + heading[1:]
