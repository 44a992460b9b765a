"""Says why the chapters that were found may be wrong, so that the reader can check before spending."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median, median_high

from bookgist.books.book import Unit
from bookgist.books.structure.labels import read_label
from bookgist.books.structure.layout import FoundHeading, chapters_of
from bookgist.books.structure.missed import find_gaps
from bookgist.text import count_tokens

_TIMES_USUAL = 5  # A chapter is far longer than the rest at this many times their median length,
_TIMES_LONG = 4  # and this many times the length that three quarters of them stay within.
_SHORT_TEXT = 6000  # Up to this many tokens, a text may well have no headings.
_MOST_NUMBERS = 8  # A warning lists no more of the missing numbers than this.
_MAY_HOLD = "It may hold chapters whose headings were missed."


def doubts(headings: list[FoundHeading], units: list[Unit], outline_unused: bool) -> Iterator[str]:
    chapters = [unit for unit in units if unit.included]
    lengths = [count_tokens(chapter.text) for chapter in chapters]
    if outline_unused:
        yield "The file's outline was not used, because it does not match the chapters on its pages."
    if not chapters_of(headings):
        if len(chapters) > 1:
            yield f"No chapter headings were found, so the text is cut into {len(chapters)} even parts."
        elif sum(lengths) > _SHORT_TEXT:
            yield "No chapter headings were found, so the text is read as one chapter."
        return
    if missing := [number for gap in find_gaps(headings) for number in gap.numbers]:
        listed = ", ".join(map(str, missing[:_MOST_NUMBERS])) + " and others" * (len(missing) > _MOST_NUMBERS)
        yield f"The chapters' numbers skip {listed}. A heading may be missed, or the file may be incomplete."
    if len(chapters) == 1 and lengths[0] > _SHORT_TEXT:
        yield f'Only one chapter was found, "{chapters[0].title}". {_MAY_HOLD}'
    elif len(chapters) > 1:
        yield from _longest(chapters, lengths)


def _longest(chapters: list[Unit], lengths: list[int]) -> Iterator[str]:
    """A chapter that the next number follows hides no other, however long it is."""
    labels = [read_label(chapter.title) for chapter in chapters]
    open_ended = [
        at
        for at, (label, after) in enumerate(pairwise([*labels, None]))
        if not (label and after and (after.word, after.number) == (label.word, label.number + 1))
    ]
    at = max(open_ended, key=lengths.__getitem__)
    others = sorted(lengths[:at] + lengths[at + 1 :])
    usual, long = max(1, median(others)), median_high(others[len(others) // 2 :])
    if lengths[at] > max(_SHORT_TEXT, usual * _TIMES_USUAL, long * _TIMES_LONG):
        times = round(lengths[at] / usual)
        yield f'"{chapters[at].title}" is {times} times as long as the usual chapter. {_MAY_HOLD}'
