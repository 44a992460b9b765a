"""Puts a drop capital back on its word, also where it is a picture that names no letter."""

import re
from collections import Counter
from itertools import pairwise

from bookgist.books.draft import Block, BookDraft
from bookgist.books.formats.pictures import Picture

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_ONE_LETTER_WORDS = "aio"
_CLEAR_LEAD = 4  # A letter is certain if it fits this many times better than the next best.
_PAIR_WEIGHT = 50  # A word that the book puts before the same next word is far likelier than any other.
_SAMPLE = 2_000_000  # This many characters of a book are enough to know its words.
_MOST = 2000  # No real book has more drop capitals.


def restore_initials(draft: BookDraft) -> None:
    openings = [
        (picture, block)
        for picture, block in pairwise(draft.blocks)
        if isinstance(picture, Picture) and picture.may_be_initial and _may_lack_initial(block)
    ][:_MOST]
    if not openings:
        return
    words = _Words(draft.blocks, {id(block) for _, block in openings})
    unnamed = [block for picture, block in openings if not picture.text]
    # An illustration can stand beside a whole word too. Initials give themselves away by broken words.
    are_initials = sum(map(words.is_broken, unnamed)) * 2 >= len(unnamed)
    guessed = 0
    for picture, block in openings:
        if picture.text:
            _prefix(block, words.lacking(picture.text, block))
            picture.text = ""
        elif are_initials and (completions := words.completions(block)):
            letter = max(completions, key=completions.__getitem__)
            capital = letter[0].upper()
            _prefix(block, (capital if words.is_certain(letter, block) else f"[{capital}]") + letter[1:])
            guessed += 1
    if guessed:
        draft.warnings.append(
            f"Drop capitals that are pictures ({guessed}) were worked out from the book's own words. "
            "A doubtful one stands in brackets."
        )


class _Words:
    """How often the book uses each word and each pair of words, apart from the openings in question."""

    def __init__(self, blocks: list[Block], openings: set[int]) -> None:
        self.counts: Counter[str] = Counter()
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._capitalised: Counter[str] = Counter()
        room = _SAMPLE
        for block in blocks:
            printed = _WORD.findall(block.text[:room])[id(block) in openings :]
            words = list(map(str.lower, printed))
            self._capitalised.update(word.lower() for word in printed if word[0].isupper())
            self.counts.update(words)
            self._pairs.update(pairwise(words))
            room = max(0, room - len(block.text))
        self._letters = [letter for letter, _ in Counter(word[0] for word in self.counts).most_common(60)]

    def is_broken(self, block: Block) -> bool:
        """Whether the paragraph opens far more like the book's own prose with another letter before it."""
        best = max(self.completions(block).values(), default=0)
        return best > self._fit(*_opening(block)) * _CLEAR_LEAD

    def is_certain(self, letter: str, block: Block) -> bool:
        """Whether the book often has this word before the next, or opens sentences with it and no rival."""
        (rest, following), scores = _opening(block), self.completions(block)
        if scores.pop(letter) < max(scores.values(), default=0) * _CLEAR_LEAD:
            return False
        rivals = sum(self._capitalised[other + rest] for other in scores)
        is_usual = (
            self._pairs[letter + rest, following] > 2
            or self._capitalised[letter + rest] > rivals * _CLEAR_LEAD
        )
        return is_usual or letter.endswith(" ")

    def _fit(self, word: str, following: str) -> int:
        uses = self.counts[word] + self._capitalised[word] * _CLEAR_LEAD
        return uses * (1 + _PAIR_WEIGHT * self._pairs[word, following])

    def completions(self, block: Block) -> Counter[str]:
        """Scores each letter that could open the paragraph. One that is a word itself ends in a space."""
        rest, following = _opening(block)
        nearby = Counter(_WORD.findall(block.text[:2000].lower())[1:])
        scores: Counter[str] = Counter()
        for letter in self._letters:
            scores[letter] = self._fit(letter + rest, following) * (1 + nearby[letter + rest])
            if letter in _ONE_LETTER_WORDS and len(rest) > 1:
                scores[f"{letter} "] = self._pairs[letter, rest] * (
                    1 + _PAIR_WEIGHT * self._pairs[rest, following]
                )
        return +scores

    def lacking(self, initial: str, block: Block) -> str:
        """Returns what to put before the paragraph, given the letter that its drop capital shows."""
        letter, rest = initial[-1].lower(), _opening(block)[0]
        if rest[0] == letter and self.counts[rest] > self.counts[letter + rest]:
            return ""  # The text has the letter too, and a style sheet hides it.
        is_word = letter in _ONE_LETTER_WORDS and len(rest) > 1 and self.counts[rest] > 0
        return initial + " " * (is_word and self._pairs[letter, rest] >= self.counts[letter + rest])


def _may_lack_initial(block: Block) -> bool:
    """Whether the paragraph opens in lower case, or with the capitals that follow a drop capital."""
    first = _WORD.match(block.text)
    if not first or block.level or block.verbatim or isinstance(block, Picture):
        return False
    return first[0].isupper() or first[0].islower()


def _opening(block: Block) -> tuple[str, str]:
    first, second = (*_WORD.findall(block.text[:200].lower()), "", "")[:2]
    return first, second


def _prefix(block: Block, initial: str) -> None:
    block.text = initial + block.text
    block.pages = tuple((offset and offset + len(initial), page) for offset, page in block.pages)
