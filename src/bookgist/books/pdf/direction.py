"""Brings right-to-left and vertical writing into reading order."""

import re
import unicodedata
from itertools import pairwise

import numpy as np

from bookgist.books.pdf.characters import NEW_LINE, NOTHING, SPACE, WIDE_GAP, Characters, Mask, in_ranges

_RIGHT_TO_LEFT = (0x590, 0x65F), (0x66D, 0x6EF), (0x6FA, 0x8FF), (0xFB1D, 0xFDFF), (0xFE70, 0xFEFC)
_CJK = (0x3001, 0x30FF), (0x3400, 0x9FFF), (0xFE10, 0xFE4F), (0xFF00, 0xFFEF)
_ALEFS, _LAM = "اأإآ", "ل"
_OPENING, _CLOSING = "([{«", ")]}»"

# A line is matched as a string of kinds: R and L for letters, N for a digit, S for a sign that joins digits,
# T for one that ends a number, and a dot for the rest.
_KINDS = {"R": "R", "AL": "R", "L": "L", "EN": "N", "AN": "N", "CS": "S", "ES": "S", "ET": "T"}
_NUMBER = r"T?N+(?:SN+)*T?"
_LEFT_TO_RIGHT_RUN = re.compile(rf"N*L(?:[^R]*[LN])?|{_NUMBER}")
_RIGHT_TO_LEFT_RUN = re.compile(r"R(?:[^L]*R)?")


def turn_vertical(characters: Characters) -> None:
    """Measures a page of vertical Chinese or Japanese as if its columns were lines."""
    if characters.code.max() < _CJK[0][0]:
        return
    cjk, size = in_ranges(characters.code, _CJK), characters.size
    x, y = (characters.box[:, :2] + characters.box[:, 2:]).T.astype(float) / 2
    across, down = np.diff(x, prepend=np.inf) / size.clip(1e-3), -np.diff(y, prepend=np.inf) / size.clip(1e-3)
    under = (np.abs(across) < 0.5) & (down > 0.3) & (down < 1.6)
    beside = (np.abs(down) < 0.3) & (across > 0) & (across < 1.6)
    if (cjk & under).sum() <= max((cjk & beside).sum() * 2, 3) or np.abs(
        characters.left - characters.box[:, 0]
    ).any():
        return
    in_columns = cjk & (under | np.roll(under, -1))
    # Running heads and page numbers stay horizontal. They become the first and the last lines.
    outside = (y > y[in_columns].max() + size * 1.5) | (y < y[in_columns].min() - size * 2.5)
    columns = ~outside
    half = np.where(characters.angle > 45, (characters.box[:, 1] - characters.box[:, 3]) / 2, size / 2)
    characters.left[columns], characters.right[columns] = (-y - half)[columns], (-y + half)[columns]
    continued = columns & np.roll(columns, 1) & ((np.abs(across) < 0.6) & (down > -0.5) | beside)
    characters.before[columns | np.roll(columns, 1)] = np.where(
        continued,
        np.where(cjk | np.roll(cjk, 1) | (characters.before == NEW_LINE), NOTHING, characters.before),
        NEW_LINE,
    )[columns | np.roll(columns, 1)]
    for start, end in characters.line_spans(columns):
        characters.baseline[start:end] = np.median(x[start:end])
    characters.baseline[outside] += np.where(y[outside] > y[in_columns].max(), 1000, -1000)
    characters.angle[:] = 0


def right_to_left(characters: Characters) -> Mask:
    if characters.code.max() < _RIGHT_TO_LEFT[0][0]:
        return np.zeros(len(characters), bool)
    return in_ranges(characters.code, _RIGHT_TO_LEFT)


def as_printed(characters: Characters) -> Characters:
    """Sorts each line that has right-to-left letters from left to right, since PDFium's order is a mixture."""
    spans = characters.line_spans(right_to_left(characters))
    if not spans:
        return characters
    order = np.arange(len(characters))
    for start, end in spans:
        glyphs = _glyphs(characters, start, end)
        order[start:end] = [at for glyph in glyphs for at in reversed(glyph)]
    printed = characters.take(order)
    printed.before = characters.before
    return printed


def _glyphs(characters: Characters, start: int, end: int) -> list[list[int]]:
    """Returns the line's glyphs from left to right. Each lists its letters and marks in reading order."""
    left, right = characters.left, characters.right
    is_mark = {at: unicodedata.category(chr(characters.code[at])) == "Mn" for at in range(start, end)}
    origins = {at: (characters.object[at], characters.origin(int(characters.index[at]))) for at in is_mark}
    glyphs: list[list[int]] = []
    for at in (at for at in is_mark if not is_mark[at]):
        if glyphs and origins[glyphs[-1][-1]] == origins[at]:
            glyphs[-1].append(at)
        else:
            glyphs.append([at])
    if not glyphs:
        return [[at] for at in is_mark]
    for glyph in glyphs:
        if len(glyph) > 1:
            _order_ligature(characters, glyph)
    glyphs.sort(key=lambda glyph: left[glyph].min() + right[glyph].max())
    lefts, rights = (np.array([side[glyph[0]] for glyph in glyphs]) for side in (left, right))
    for at in filter(is_mark.__getitem__, is_mark):
        centre = (left[at] + right[at]) / 2
        nearest = int(np.maximum(lefts - centre, centre - rights).argmin())
        glyphs[nearest].append(at)
        left[at], right[at] = lefts[nearest], rights[nearest]
        characters.baseline[at] = characters.baseline[glyphs[nearest][0]]
    return glyphs


def _order_ligature(characters: Characters, glyph: list[int]) -> None:
    """Puts the letters of one glyph in reading order. PDFium reverses them with the rest of most words."""
    letters = "".join(map(chr, characters.code[glyph].tolist()))
    if unicodedata.bidirectional(letters[0]) not in ("R", "AL"):
        glyph.reverse()  # It is reversed again with the rest of its word.
    elif len(letters) == 2 and _LAM in letters and set(letters) & set(_ALEFS):
        glyph.sort(key=lambda at: characters.code[at] != ord(_LAM))
    elif characters.left[glyph[0]] != characters.left[glyph[1]]:
        glyph.sort(key=characters.left.__getitem__)
    else:
        glyph.reverse()


def in_reading_order(characters: Characters) -> Characters:
    """Reorders lines that are as printed. A right-to-left page is mirrored, so that lines begin on the left."""
    letters = right_to_left(characters)
    if not letters.any():
        return characters
    latin = np.array([unicodedata.bidirectional(chr(code)) == "L" for code in characters.code.tolist()])
    is_mirrored = bool(letters.sum() > (latin & ~characters.monospaced).sum())
    order, before = np.arange(len(characters)), characters.before.copy()
    turned = np.zeros(len(characters), bool)
    for start, end in characters.line_spans(letters | (is_mirrored & ~characters.monospaced)):
        edges = [start, *(start + (before[start:end] == WIDE_GAP).nonzero()[0]).tolist(), end]
        cells = [_read_cell(characters, first, last, is_mirrored) for first, last in pairwise(edges)]
        place = start
        for cell in cells[::-1] if is_mirrored else cells:
            separator = NEW_LINE if place == start else WIDE_GAP
            for at in cell:
                if at is None:
                    separator = separator or SPACE
                else:
                    order[place], before[place], separator = at, separator, NOTHING
                    place += 1
        turned[start:end] = True
    characters = characters.take(order)
    characters.before = before
    if is_mirrored:
        left, right = characters.left[turned], characters.right[turned]
        width = characters.textpage.page.get_width()
        characters.left[turned], characters.right[turned] = width - right, width - left
    _face_brackets(characters, letters[order])
    return characters


def _read_cell(characters: Characters, start: int, end: int, is_mirrored: bool) -> list[int | None]:
    """Returns the places of a cell's characters in reading order, with None for each space."""
    places: list[int | None] = []
    for at in range(start, end):
        places += [None, at] if characters.before[at] == SPACE else [at]
    kinds = "".join("." if at is None else _kind(chr(characters.code[at])) for at in places)
    if "R" not in kinds and "L" in kinds:
        return places
    if is_mirrored or kinds.count("R") > kinds.count("L"):
        return _reversed(places, kinds)
    for run in _RIGHT_TO_LEFT_RUN.finditer(kinds):
        places[run.start() : run.end()] = _reversed(places[run.start() : run.end()], run[0])
    return places


def _kind(character: str) -> str:
    direction = unicodedata.bidirectional(character)
    return "R" if direction == "NSM" and character >= "\u0590" else _KINDS.get(direction, ".")


def _reversed(places: list[int | None], kinds: str) -> list[int | None]:
    """Reverses right-to-left text, but not the numbers and the foreign words in it."""
    for run in _LEFT_TO_RIGHT_RUN.finditer(kinds):
        places[run.start() : run.end()] = places[run.start() : run.end()][::-1]
    return places[::-1]


def _face_brackets(characters: Characters, letters: Mask) -> None:
    """Makes a bracket open before a word and close after one. Programs differ on whether they mirror it."""
    for start, end in characters.line_spans(letters):
        signs = list(map(chr, characters.code[start:end].tolist()))
        free = [*(characters.before[start:end] != NOTHING).tolist(), True]
        for at, sign in enumerate(signs):
            if (pair := max(_OPENING.find(sign), _CLOSING.find(sign))) >= 0:
                ends_word = free[at + 1] or signs[at + 1] in ".,:;!?،؛؟"
                if free[at] != ends_word:
                    characters.code[start + at] = ord((_CLOSING if ends_word else _OPENING)[pair])
