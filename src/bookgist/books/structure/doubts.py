"""Says why the chapters that were found may be wrong, so that the reader can check before spending."""

from collections.abc import Iterator
from statistics import median

from bookgist.books.book import Unit
from bookgist.books.structure.layout import FoundHeading, chapters_of
from bookgist.books.structure.missed import find_gaps
from bookgist.text import count_tokens

_TIMES_USUAL = 4  # A chapter is far longer than the rest at this many times the median,
_TIMES_NEXT = 2  # and this many times the next longest.
_SHORT_TEXT = 6000  # Up to this many tokens, a text may well have no headings.
_MOST_NUMBERS = 8  # A warning lists no more of the missing numbers than this.


def doubts(headings: list[FoundHeading], units: list[Unit], outline_unused: bool) -> Iterator[str]:
    chapters = sorted((count_tokens(unit.text), unit.title) for unit in units if unit.included)
    if outline_unused:
        yield "The file's outline was not used, because it does not match the chapters on its pages."
    if not chapters_of(headings):
        if len(chapters) > 1:
            yield f"No chapter headings were found, so the text is cut into {len(chapters)} even parts."
        elif chapters and chapters[0][0] > _SHORT_TEXT:
            yield "No chapter headings were found, so the text is read as one chapter."
        return
    if missing := [number for gap in find_gaps(headings) for number in gap.numbers]:
        listed = ", ".join(map(str, missing[:_MOST_NUMBERS])) + " and others" * (len(missing) > _MOST_NUMBERS)
        yield f"The chapters' numbers skip {listed}. A heading may be missed, or the file may be incomplete."
    if chapters and chapters[-1][0] > _SHORT_TEXT:
        *others, (length, title) = chapters
        usual = max(1, median([tokens for tokens, _ in others] or [0]))
        if not others:
            yield f'Only one chapter was found, "{title}". It may hold chapters whose headings were missed.'
        elif length > max(usual * _TIMES_USUAL, others[-1][0] * _TIMES_NEXT):
            yield (
                f'"{title}" is {length / usual:.0f} times as long as the usual chapter. '
                "It may hold chapters whose headings were missed."
            )
