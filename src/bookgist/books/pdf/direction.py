"""Brings right-to-left and vertical writing into reading order."""

import re
import unicodedata
from collections import defaultdict
from itertools import pairwise

import numpy as np

from bookgist.books.pdf.characters import NEW_LINE, NOTHING, SPACE, WIDE_GAP, Characters, Mask, in_ranges

_RIGHT_TO_LEFT = (0x590, 0x65F), (0x66D, 0x6EF), (0x6FA, 0x8FF), (0xFB1D, 0xFDFF), (0xFE70, 0xFEFC)
_CJK = (0x3001, 0x30FF), (0x3400, 0x9FFF), (0xFE10, 0xFE4F), (0xFF00, 0xFFEF)
_ALEFS, _LAM = "اأإآ", "ل"
_OPENING, _CLOSING = "([{«", ")]}»"

# A line is matched as a string of kinds: R and L for letters, N for a digit, S for a sign that joins digits,
# T for one that stands by a number, P for a percent sign, and a dot for the rest.
_KINDS = {"R": "R", "AL": "R", "L": "L", "EN": "N", "AN": "N", "CS": "S", "ES": "S", "ET": "T"}
_NUMBER = r"T?N+(?:SN+)*[TP]?"
_LEFT_TO_RIGHT_RUN = re.compile(rf"N*L(?:[^R]*[LN])?|{_NUMBER}")
_RIGHT_TO_LEFT_RUN = re.compile(r"R(?:[^L]*R)?")


def turn_vertical(characters: Characters) -> None:
    """Measures a page of vertical Chinese or Japanese as if its columns were lines."""
    cjk, size = in_ranges(characters.code, _CJK), characters.size
    if characters.is_turned or not cjk.any():
        return
    x, y = (characters.box[:, :2] + characters.box[:, 2:]).T.astype(float) / 2
    across, down = np.diff(x, prepend=np.inf) / size, -np.diff(y, prepend=np.inf) / size
    under = cjk & (np.abs(across) < 0.5) & (down > 0.3) & (down < 1.3)
    beside = (np.abs(down) < 0.3) & (across > 0) & (across < 1.3)
    if under.sum() <= max((cjk & beside).sum() * 2, 3):
        return
    # Running heads and page numbers stay horizontal. They become the first and the last lines.
    heights = y[under | np.roll(under, -1)]
    above, below = y > heights.max() + size * 1.5, y < heights.min() - size * 2.5
    columns = ~(above | below)
    half = np.where(characters.angle > 45, characters.box[:, 1] - characters.box[:, 3], size) / 2
    characters.left[columns], characters.right[columns] = (-y - half)[columns], (-y + half)[columns]
    continued = columns & np.roll(columns, 1) & ((np.abs(across) < 0.6) & (down > -0.5) | beside)
    spaced = ~cjk & ~np.roll(cjk, 1) & ((characters.gaps() > size * 0.14) | (characters.before == SPACE))
    edges = columns | np.roll(columns, 1)
    characters.before[edges] = np.where(continued, spaced * SPACE, NEW_LINE)[edges]
    for start, end in characters.line_spans(columns):
        characters.baseline[start:end] = np.median(x[start:end])
    characters.baseline[above] += x.max() - heights.max()
    characters.baseline[below] += x.min() - heights.min()
    characters.angle[:] = 0
    characters.is_turned = True


def as_printed(characters: Characters) -> Characters:
    """Sorts each line with right-to-left letters from left to right, since PDFium's order is a mixture."""
    letters = in_ranges(characters.code, _RIGHT_TO_LEFT)
    if not letters.any():
        return characters
    _join_pieces(characters, letters)
    order = np.arange(len(characters))
    for start, end in characters.line_spans(letters):
        order[start:end] = [at for glyph in _glyphs(characters, start, end) for at in reversed(glyph)]
    printed = characters.take(order)
    printed.before = characters.before
    return printed


def _join_pieces(characters: Characters, letters: Mask) -> None:
    """Removes the line breaks that PDFium puts inside right-to-left lines."""
    row: list[int] = []
    for start, end in characters.line_spans(np.ones(len(characters), bool)):
        piece = [at for at in range(start, end) if not _is_mark(characters, at)]
        if row and (letters[row].any() or letters[start:end].any()):
            rise = np.median(characters.baseline[piece or row]) - np.median(characters.baseline[row])
            if abs(rise) < characters.size[row].max() * 0.5:
                characters.before[start] = SPACE
                row += piece
                continue
        row = piece


def _is_mark(characters: Characters, at: int) -> bool:
    return unicodedata.category(chr(characters.code[at])) in ("Mn", "Cf")


def _glyphs(characters: Characters, start: int, end: int) -> list[list[int]]:
    """Returns the line's glyphs from left to right. Each lists its letters and marks in reading order."""
    left, right = characters.left, characters.right
    drawn: dict[object, list[int]] = defaultdict(list)
    for at in range(start, end):
        drawn[characters.object[at], characters.origin(int(characters.index[at]))].append(at)
    glyphs, loose = [], []
    for places in drawn.values():
        marks = [at for at in places if _is_mark(characters, at)]
        if letters := [at for at in places if at not in marks]:
            glyphs.append(_order_ligature(characters, letters) + marks)
            left[places], right[places] = left[places].min(), right[places].max()
        else:
            loose += marks
    if not glyphs:
        return [loose]
    glyphs.sort(key=lambda glyph: left[glyph[0]] + right[glyph[0]])
    firsts = [glyph[0] for glyph in glyphs]
    for at in loose:
        centre = left[at] * 0.25 + right[at] * 0.75  # A mark sits at the left end of its letter.
        glyph = glyphs[int(np.maximum(left[firsts] - centre, centre - right[firsts]).argmin())]
        glyph.append(at)
        for measures in (left, right, characters.baseline):
            measures[at] = measures[glyph[0]]
    return glyphs


def _order_ligature(characters: Characters, places: list[int]) -> list[int]:
    """Puts the letters of one glyph in reading order."""
    letters = "".join(map(chr, characters.code[places].tolist()))
    if len(letters) == 2 and _LAM in letters and set(letters) & set(_ALEFS):
        return places if letters[0] == _LAM else places[::-1]
    if _kind(letters[0]) == "R" and characters.left[places[0]] != characters.left[places[-1]]:
        return sorted(places, key=lambda at: -characters.left[at])
    # PDFium reverses a right-to-left ligature with its word. Any other will be reversed with its own.
    return places[::-1]


def in_reading_order(characters: Characters) -> Characters:
    """Reorders lines that are as printed. A right-to-left page is mirrored, so lines begin on the left."""
    letters = in_ranges(characters.code, _RIGHT_TO_LEFT)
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
    if direction == "NSM":
        return "R" if "\u0590" <= character < "\u0900" else "L"
    return "P" if character in "%٪" else _KINDS.get(direction, ".")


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
        is_open = False
        for at, sign in enumerate(signs):
            if (pair := max(_OPENING.find(sign), _CLOSING.find(sign))) >= 0:
                ends_word = free[at + 1] or signs[at + 1] in ".,:;!?،؛؟"
                is_open = not (is_open if free[at] == ends_word else ends_word)
                characters.code[start + at] = ord((_OPENING if is_open else _CLOSING)[pair])
