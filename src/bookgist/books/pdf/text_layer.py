"""The lines of a page's text layer. Only a few characters of each line are measured, for speed."""

import ctypes
import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import closing
from functools import cache, lru_cache, partial
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from bookgist.books.pdf.page import BROKEN, TextLine

_LINE = re.compile(f"[^ \r\n{BROKEN}](?:[^\r\n{BROKEN}]*[^ \r\n{BROKEN}])?{BROKEN}?")
_BOLD = re.compile(rb"bold|black|heavy|demi|medi(?!um)|CMB|SFBX|SFSX", re.I)
_MONOSPACED = re.compile(rb"mono|courier|consol|menlo|typewriter|NimbusMon|(CM|SF|EC)\w?\w?TT", re.I)
_SPACE = re.compile(" +")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_FONT_NAME = ctypes.c_ulong(128)  # bytes

_Span = tuple[int, int]


def _unchecked(function: Any) -> Any:
    """The same function without ctypes' check of each argument, which costs more than PDFium's own work."""
    bare = ctypes.cast(function, type(function))
    bare.restype = function.restype
    return bare


_get_box = _unchecked(raw.FPDFText_GetLooseCharBox)
_get_font = _unchecked(raw.FPDFText_GetFontInfo)
_get_font_size = _unchecked(raw.FPDFText_GetFontSize)
_get_matrix = _unchecked(raw.FPDFText_GetMatrix)
_get_origin = _unchecked(raw.FPDFText_GetCharOrigin)


class _Characters:
    """Measures the characters of a page by their offset in its text."""

    def __init__(self, textpage: pdfium.PdfTextPage) -> None:
        self._handle = textpage.raw
        # One unit of UTF-16 for each character of this string, as PDFium counts them.
        self.text = _ASTRAL.sub(_surrogates, textpage.get_text_range(errors="replace"))
        aligned = len(self.text) == textpage.count_chars()
        self._index = int if aligned else partial(raw.FPDFText_GetCharIndexFromTextIndex, self._handle)
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._font = ctypes.create_string_buffer(_FONT_NAME.value)
        self._to_x, self._to_y, self._to_box, self._to_matrix = map(
            ctypes.byref, (self._x, self._y, self._box, self._matrix)
        )
        self._usual_size = 0.0

    def extent(self, offset: int) -> tuple[float, float]:
        _get_box(self._handle, self._index(offset), self._to_box)
        return self._box.left, self._box.right

    def _size(self, offset: int) -> float:
        index = self._index(offset)
        _get_matrix(self._handle, index, self._to_matrix)
        return _tenths(abs(_get_font_size(self._handle, index)) * math.hypot(self._matrix.c, self._matrix.d))

    def _style(self, offset: int) -> tuple[bool, bool]:
        length = _get_font(self._handle, self._index(offset), self._font, _FONT_NAME, None)
        return _style_of(self._font.value if 0 < length <= _FONT_NAME.value else b"")

    def line(self, start: int, end: int) -> TextLine:
        text = self.text[start:end]
        middle = max(start, start + len(text[: (len(text) + 1) // 2].rstrip()) - 1)
        size = self._size(middle)
        if size != self._usual_size:  # it may be a drop capital or a footnote mark, so the ends get a vote
            size = self._usual_size = sorted((self._size(start), size, self._size(end - 1)))[1]
        bold, monospaced = self._style(middle)
        if bold or monospaced:
            first = self._style(start)
            last = self._style(end - 1) if any(first) else first
            bold, monospaced = bold and first[0] and last[0], monospaced and first[1] and last[1]
        _get_origin(self._handle, self._index(middle), self._to_x, self._to_y)
        if not text.isprintable():
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        left, right = self.extent(start)[0], self.extent(end - 1)[1]
        return TextLine(text, round(left), round(right), _tenths(-self._y.value), size, bold, monospaced)


@lru_cache(maxsize=4096)
def _tenths(length: float) -> float:
    return round(length, 1)


@cache
def _style_of(font: bytes) -> tuple[bool, bool]:
    return bool(_BOLD.search(font)), bool(_MONOSPACED.search(font))


def _surrogates(found: re.Match[str]) -> str:
    high, low = divmod(ord(found[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def read_lines(page: pdfium.PdfPage) -> list[TextLine]:
    with closing(page.get_textpage()) as textpage:
        characters = _Characters(textpage)
        spans = [found.span() for found in _LINE.finditer(characters.text)]
        lines = [characters.line(*span) for span in spans]
        return _in_columns(characters, spans, lines) or lines


def _in_columns(characters: _Characters, spans: list[_Span], lines: list[TextLine]) -> list[TextLine] | None:
    """The page column by column, if it was drawn row by row across two columns of prose."""
    if len(lines) < 6:
        return None
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    centre, width = (left + right) / 2, right - left
    crossing = [index for index, line in enumerate(lines) if line.left < centre < line.right]
    sample = crossing[len(crossing) // 3 :: max(1, len(crossing) // 6)][:3]
    if not any(_gutter(characters, spans[i], centre, lines[i].size) for i in sample):
        return None
    rows: list[list[TextLine]] = []
    for (start, end), line in zip(spans, lines, strict=True):
        gutter = (
            _gutter(characters, (start, end), centre, line.size) if line.left < centre < line.right else None
        )
        rows.append(
            [characters.line(start, gutter[0]), characters.line(gutter[1], end)] if gutter else [line]
        )
    pairs = [row for row in rows if len(row) == 2]
    # The cells of a table do not fill their columns.
    if len(pairs) < 5 or any(
        sum(row[side].right - row[side].left < width * 0.36 for row in pairs) > len(pairs) / 2
        for side in (0, 1)
    ):
        return None
    return list(column_order([line for row in rows for line in row], centre))


def column_order(lines: list[TextLine], centre: float) -> Iterator[TextLine]:
    """Left column, then right, afresh below each line that spans both."""
    second: list[TextLine] = []
    for line in lines:
        if line.left >= centre:
            second.append(line)
            continue
        if line.right > centre:
            yield from second
            second = []
        yield line
    yield from second


def _gutter(characters: _Characters, span: _Span, centre: float, size: float) -> _Span | None:
    """The offsets between which a line leaps over the middle of the page."""
    spaces = list(_SPACE.finditer(characters.text, *span))
    place = bisect_left(spaces, centre, key=lambda space: characters.extent(space.end())[0])
    if place == len(spaces):
        return None
    start, end = spaces[place].span()
    before = characters.extent(start - 1)[1]
    return (start, end) if before <= centre and characters.extent(end)[0] - before > size else None


def pictured_share(page: pdfium.PdfPage, lines: int) -> float:
    """How much of the page pictures cover; all of it, if it has so many paths that they may be letters."""
    covered, paths = 0.0, 0
    for item in page.get_objects(max_depth=1):
        for kind, part in _parts(item.raw):
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                left, bottom, right, top = item.get_bounds()  # a form scales what it holds
                covered += (right - left) * (top - bottom)
            elif kind == raw.FPDF_PAGEOBJ_PATH and lines < 3:
                paths += raw.FPDFPath_CountSegments(part)
    width, height = page.get_size()
    return 1.0 if paths > 5000 else float(covered / max(1, width * height))


def _parts(item: Any) -> Iterator[tuple[int, Any]]:
    """An object with its kind, or all that a form holds. Bare handles, since a chart has thousands."""
    if (kind := raw.FPDFPageObj_GetType(item)) != raw.FPDF_PAGEOBJ_FORM:
        yield kind, item
        return
    for index in range(raw.FPDFFormObj_CountObjects(item)):
        yield from _parts(raw.FPDFFormObj_GetObject(item, index))
