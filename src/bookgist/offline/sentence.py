"""A sentence of the book, with what the offline engine knows about it."""

from dataclasses import dataclass

from bookgist.text.words import simplified


@dataclass(slots=True, eq=False)
class Sentence:
    chapter: int
    start: int
    end: int
    text: str  # as a report shows it
    keys: tuple[str, ...]  # the stem of each word
    words: int
    spoken: float  # the share of it that a character says
    opens: bool  # it is the first in its paragraph
    heading: bool
    scrap: bool  # a table row or a stage direction
    block: int  # which of the book's equal stretches it lies in
    clarity: float = 1

    @property
    def place(self) -> tuple[int, int]:
        return self.chapter, self.start


def folded(text: str) -> str:
    """Text as the cues expect it, at the same offsets."""
    return simplified(text).replace("İ", "i").lower().replace("’", "'")
