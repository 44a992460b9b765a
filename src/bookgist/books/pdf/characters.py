"""Measures a page's characters into arrays, so that one cheap test can cover the whole page."""

import ctypes
import re
from collections import deque
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import repeat
from typing import Any, Self

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from bookgist.books.cleaning import CJK
from bookgist.books.pdf.page import BROKEN, Bar
from bookgist.books.pdf.pictures import read_bars

Mask = NDArray[np.bool_]
Indexes = NDArray[np.intp]
Numbers = NDArray[Any]

# What can stand before a character. Each is the code of the character that writes it.
NOTHING, SPACE, WIDE_GAP, NEW_LINE = 0, ord(" "), ord("\t"), ord("\n")

_BOLD = re.compile(rb"bold|black|heavy|demi|medi(?!um)|CMB|SFBX|SFSX", re.I)
_MONOSPACED = re.compile(rb"mono(?!type)|courier|consol|menlo|typewriter|NimbusMon|(CM|SF|EC)\w?\w?TT", re.I)
_MATHEMATICAL = re.compile(rb"math|CM(MI|SY|EX)|MS[AB]M|[pt]x(mi|sy|ex)|MT(MI|SY|EX)|EU[FRS]M", re.I)
_EXTENSION = re.compile(rb"CMEX|LMEX|[pt]xex(?!a)|Math-?Extension", re.I)
_LEADER = re.compile(rb"\. \. \. \.((?: \.)+) \.")
_UNUSED = 0xFDD1  # This code stands in for a character that is left out.
_SPECIAL, _SKIPPED, _BLANK, _BREAK = 1, 2, 3, 4
_KINDS = np.zeros(0x10000, np.uint8)  # Any other character is 0.
_KINDS[0x2C6:0x370] = _KINDS[0x590:0x1800] = _KINDS[0x3000:0xD800] = _KINDS[0xFB1D:0xFFF0] = _SPECIAL
_KINDS[list(map(ord, "`^~´¯¨¸"))] = _SPECIAL
_KINDS[[_UNUSED, ord(" "), ord("\t"), 0xA0, ord("\r"), ord("\n")]] = _SKIPPED, *[_BLANK] * 3, *[_BREAK] * 2
_FONT_NAME_BYTES = 128
_EVEN_WIDTHS = 0.04  # In a monospaced font, narrow and wide letters differ by less than this share.
_NARROW, _WIDE = 1, 2
_WIDTH_CLASS = np.zeros(128, np.intp)
_WIDTH_CLASS[list(b"ilt.,:;'!()[]")] = _NARROW
_WIDTH_CLASS[list(b"abdeghkmnopquvwxyABCDEFGHKLMNOPQRSTUVWXYZ0123456789")] = _WIDE


@dataclass
class Characters:
    """The characters of a page other than white space. Each array has one entry for each of them.

    The page is turned so that most of its text runs from left to right, and heights count upwards.
    """

    textpage: pdfium.PdfTextPage
    index: Indexes  # The place in PDFium's list of characters.
    object: Numbers  # The address of the text object that draws it.
    code: Numbers
    before: Numbers  # NOTHING, SPACE, WIDE_GAP or NEW_LINE.
    box: Numbers  # Left, top, right and bottom on the page as it was before it was turned.
    width: Numbers
    left: Numbers
    right: Numbers
    baseline: Numbers
    size: Numbers
    angle: Numbers  # Degrees from the direction of most of the text, from 0 to 180.
    paleness: Numbers  # How it would look on white paper, from 0 for black to 1 for white.
    unpainted: Mask  # It is neither filled nor outlined, like the text layer of a scan.
    bold: Mask
    monospaced: Mask
    mathematical: Mask
    extension: Mask  # It is in one of TeX's fonts of large symbols.
    is_turned: bool
    is_plain: bool  # The page has no loose accent, and no script that needs shaping or turning.
    rewritten: dict[int, str] = field(default_factory=dict)  # Text to write in place of a code, by index.

    def __len__(self) -> int:
        return len(self.code)

    @cached_property
    def bars(self) -> list[Bar]:
        return list(read_bars(self.textpage.page))

    def take(self, places: Indexes) -> Self:
        arrays: Any = {
            name: value[places] for name, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        return replace(self, **arrays)

    def without(self, dropped: Mask) -> Self:
        """Returns the other characters. A space or a line break before a dropped one is handed on."""
        if not dropped.any():
            return self
        places = np.flatnonzero(~dropped)
        kept = self.take(places)
        for separator in (SPACE, NEW_LINE):
            counts = np.cumsum(self.before == separator)[places]
            kept.before[np.diff(counts, prepend=0) > 0] = separator
        # PDFium sees no line break beside a character that is as tall as both lines.
        kept.before[1:][(np.diff(places) > 1) & (np.abs(np.diff(kept.baseline)) > kept.size[1:])] = NEW_LINE
        kept.before[:1] = NEW_LINE
        return kept

    def line_starts(self) -> Indexes:
        starts: Indexes = (self.before == NEW_LINE).nonzero()[0]
        return starts

    def line_spans(self, where: Mask) -> list[tuple[int, int]]:
        """Returns the start and the end of each line that has one of these characters."""
        if not where.any():
            return []
        starts = self.line_starts()
        chosen = np.logical_or.reduceat(where, starts)
        return list(
            zip(starts[chosen].tolist(), np.append(starts[1:], len(self))[chosen].tolist(), strict=True)
        )

    def stretches(self, where: Mask) -> list[tuple[int, int]]:
        """Returns the start and the end of each unbroken stretch of these characters within a line."""
        continued = np.append(False, where[1:] & where[:-1] & (self.before[1:] != NEW_LINE))
        starts, lasts = where & ~continued, where & ~np.append(continued[1:], False)
        return list(zip(starts.nonzero()[0].tolist(), (lasts.nonzero()[0] + 1).tolist(), strict=True))

    def ink_heights(self, places: Indexes) -> tuple[Numbers, Numbers]:
        """Returns the bottom and the top of these glyphs' outlines, in ems above the baseline."""
        boxes = _ask(raw.FPDFText_GetCharBox, _handle(self.textpage), self.index[places].tolist(), "f8", 1, 4)
        bottom, top = (boxes[:, 2:].T - self.baseline[places]) / self.size[places]
        return bottom, top

    def origin(self, index: int) -> tuple[float, float]:
        """Returns where the glyph stands that has this index in PDFium's list."""
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self.textpage, index, x, y)
        return x.value, y.value

    def font_name(self, place: int) -> bytes:
        return _font_name(_get_font(int(self.object[place])))

    def gaps(self) -> Numbers:
        """Returns the distance of each character from the one before it."""
        gaps: Numbers = self.left.copy()
        gaps[1:] -= self.right[:-1]
        return gaps

    def rewrite(self, start: int, end: int, text: str) -> None:
        """Has this text written in place of the characters from start to end."""
        self.before[start + 1 : end] = NOTHING
        self.rewritten |= dict.fromkeys(self.index[start:end].tolist(), "") | {int(self.index[start]): text}

    def text(self, start: int = 0, end: int | None = None) -> str:
        """Returns the characters from start to end with the white space between them."""
        codes = self.code[start:end]
        pairs = np.empty(len(codes) * 2, "<u4")
        pairs[::2], pairs[1::2] = self.before[start:end], codes
        text = pairs.tobytes().decode("utf-32-le")
        if self.rewritten:
            pieces = list(text)
            pieces[1::2] = map(self.rewritten.get, self.index[start:end].tolist(), pieces[1::2])
            text = "".join(pieces)
        return text[1:].replace("\0", "")


def in_ranges(codes: Numbers, ranges: tuple[tuple[int, int], ...]) -> Mask:
    if codes.max() < min(ranges)[0]:
        return np.zeros(len(codes), bool)
    found: Mask = np.logical_or.reduce([(codes >= first) & (codes <= last) for first, last in ranges])
    return found


def marks_of(characters: Characters, name: str) -> Numbers:
    """Returns for each character the address of its marked content with this tag, or zero."""
    found, length = ctypes.create_string_buffer(32), ctypes.c_ulong()
    wanted = f"{name}\0".encode("utf-16-le")
    firsts = np.append(True, characters.object[1:] != characters.object[:-1])
    objects = characters.object[firsts].tolist()
    marks = np.zeros(len(objects), np.uintp)
    counts = list(map(_count_marks, objects))
    if not any(counts):
        return np.zeros(len(characters), np.uintp)
    for place in np.flatnonzero(counts).tolist():
        for mark in map(_get_mark, repeat(objects[place]), range(counts[place])):
            _get_mark_name(mark, found, len(found), ctypes.byref(length))
            if found.raw[: length.value] == wanted:
                marks[place] = mark
    return marks.repeat(lengths_of(firsts.nonzero()[0], len(characters)))


def has_actual_text(mark: int) -> bool:
    """Whether marked content states the text that its glyphs stand for."""
    handle = ctypes.cast(mark, raw.FPDF_PAGEOBJECTMARK)
    return bool(raw.FPDFPageObjMark_GetParamValueType(handle, b"ActualText"))


def measure(textpage: pdfium.PdfTextPage) -> Characters | None:
    """Returns the page's characters, or None if it has none."""
    handle = _handle(textpage)
    codes = _codes(textpage)
    kinds = _KINDS.take(codes, mode="clip")
    index = (kinds < _SKIPPED).nonzero()[0]
    if not len(index):
        return None
    code = codes[index]
    before = (kinds[index - 1] > _SKIPPED) * np.uint32(SPACE)
    after_breaks = index.searchsorted(
        np.append((kinds == _BREAK).nonzero(), (codes == ord(BROKEN)).nonzero()[0] + 1)
    )
    before[after_breaks[after_breaks < len(index)]] = before[0] = NEW_LINE
    is_plain = not (kinds == _SPECIAL).any()

    # The characters of one text object share a font, a colour and a baseline, so only its first is asked.
    objects, mixed = _text_objects(handle, index, before)
    box, measured = _boxes(handle, index, before, mixed if is_plain else np.ones_like(mixed))
    firsts = np.append(True, (objects[1:] != objects[:-1]) | (before[1:] == NEW_LINE)).nonzero()[0]
    counts = lengths_of(firsts, len(index))
    asked, addresses = index[firsts].tolist(), objects[firsts].tolist()
    x, y = _ask(raw.FPDFText_GetCharOrigin, handle, asked, "f8", 1, outputs=2).T
    a, b, c, d, _, _ = _ask(raw.FPDFText_GetMatrix, handle, asked, "f4", 6).T
    font_size = np.fromiter(map(_get_font_size, repeat(handle), asked), float)
    size = np.abs(font_size * (a * d - b * c)) / np.maximum(np.hypot(a, b), 1e-9)
    colour = _ask(raw.FPDFText_GetFillColor, handle, asked, "u4", 1, outputs=4) / 255
    mode = np.fromiter(map(_get_render_mode, addresses), int)
    filled = (mode != raw.FPDF_TEXTRENDERMODE_STROKE) & (mode != raw.FPDF_TEXTRENDERMODE_FILL_STROKE)
    paleness = (1 - (1 - colour[:, :3].min(axis=1)) * colour[:, 3]) * filled

    angle = np.degrees(np.arctan2(b * font_size, a * font_size))
    turns = int(np.bincount(np.rint(angle / 90).astype(int) % 4, counts).argmax())
    left, right = box[:, [0, 3, 2, 1][turns]], box[:, [2, 1, 0, 3][turns]]
    if turns > 1:
        left, right = -left, -right
    width = right - left
    # What was not measured is taken to fill the room between its neighbours.
    skipped = np.append(False, index[1:] - index[:-1] > 2) & (code == ord(".")) & (before == SPACE)
    left, right = left.astype(float), right.astype(float)
    ends = (~measured[:-1] & measured[1:] | skipped[1:] & (code[:-1] == ord("."))).nonzero()[0]
    right[ends] = left[ends + 1]

    fonts: dict[int, int] = {}
    font = np.array([fonts.setdefault(key, len(fonts)) for key in map(_get_font, addresses)]).repeat(counts)
    bold, monospaced, mathematical, extension = np.array([_style(_font_name(key)) for key in fonts]).T
    size = size.clip(0.01).repeat(counts)
    unpainted = (mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE).repeat(counts)
    # The Latin letters of a Chinese font are often of even widths too.
    even = _have_even_widths(font, code * measured, width / size, len(fonts))[font] & (code < ord(CJK[0]))
    return Characters(
        textpage=textpage,
        index=index,
        object=objects,
        code=code,
        before=before,
        box=box,
        width=width,
        left=left,
        right=right,
        baseline=(y, -x, -y, x)[turns].repeat(counts),
        size=size,
        angle=np.abs((angle - turns * 90 + 180) % 360 - 180).repeat(counts),
        paleness=paleness.repeat(counts),
        unpainted=unpainted,
        bold=bold[font],
        monospaced=(monospaced[font] | even) & ~unpainted,
        mathematical=mathematical[font],
        extension=extension[font],
        is_turned=bool(turns),
        is_plain=is_plain,
    )


def _codes(textpage: pdfium.PdfTextPage) -> Numbers:
    """Returns one code for each character that PDFium counts."""
    count = textpage.count_chars()
    units = np.zeros(count * 2 + 1, "<u2")
    written = raw.FPDFText_GetText(textpage, 0, count, units.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort)))
    codes = units[:count].astype(np.uint32)
    if written - 1 != count:  # PDFium's text leaves out some control characters that it counts.
        codes = np.fromiter(map(_get_unicode, repeat(_handle(textpage)), range(count)), np.uint32)
        for place in (codes == 2).nonzero()[0].tolist():
            codes[place] = ord(BROKEN) if raw.FPDFText_IsHyphen(textpage, place) else 0
        codes[codes > 0x10FFFF] = 0xFFFD
    halves = codes >> 11 == 0xD800 >> 11
    if halves.any():  # It counts in UTF-16, so a rare character comes in two halves.
        first = ((codes[:-1] >> 10 == 0xD800 >> 10) & (codes[1:] >> 10 == 0xDC00 >> 10)).nonzero()[0]
        joined = 0x10000 + ((codes[first] & 0x3FF) << 10 | codes[first + 1] & 0x3FF)
        codes[halves] = 0xFFFD
        codes[first], codes[first + 1] = joined, _UNUSED
    # The middle of a row of leader dots says nothing, and an index has more of them than of letters.
    for leader in _LEADER.finditer(codes.clip(0, 255).astype(np.uint8).tobytes()):
        codes[slice(*leader.span(1))] = _UNUSED
    return codes


def _handle(textpage: pdfium.PdfTextPage) -> Any:
    return ctypes.byref(textpage.raw.contents)


def _text_objects(handle: Any, index: Indexes, before: Numbers) -> tuple[Numbers, Mask]:
    """Returns each character's text object, and finds the words that are made of more than one."""

    def ask(places: Indexes) -> Numbers:
        return np.fromiter(
            map(_get_text_object, repeat(handle), index[places].tolist()), np.uintp, len(places)
        )

    # A line that begins and ends in one object lies wholly in it, and so does a word.
    objects, mixed = np.zeros(len(index), np.uintp), np.ones(len(index), bool)
    for starts in ((before == NEW_LINE).nonzero()[0], before.nonzero()[0]):
        lengths = lengths_of(starts, len(index))
        starts, lengths = starts[mixed[starts]], lengths[mixed[starts]]
        first = ask(starts)
        objects[mixed] = first.repeat(lengths)
        differs = np.append(first[:-1] != first[1:], True)[: len(first)] & (lengths > 1)
        differs[differs] = first[differs] != ask((starts + lengths - 1)[differs])
        mixed[mixed.copy()] = differs.repeat(lengths)
    objects[mixed] = ask(mixed.nonzero()[0])
    return objects, mixed


def _boxes(handle: Any, index: Indexes, before: Numbers, closely: Mask) -> tuple[Numbers, Mask]:
    """Returns each character's box, and which were measured. Those inside most words copy the first one's."""
    measured = closely | (before != NOTHING)
    measured[:-1] |= before[1:] != NOTHING
    measured[-1] = True
    boxes = _ask(raw.FPDFText_GetLooseCharBox, handle, index[measured].tolist(), "f4", 4)
    return boxes.take(measured.cumsum() - 1, axis=0), measured


def lengths_of(starts: Indexes, end: int) -> Indexes:
    """Returns the distance from each start to the next, or to the end."""
    lengths = end - starts
    lengths[:-1] = starts[1:] - starts[:-1]
    return lengths


def _have_even_widths(font: Indexes, code: Numbers, width: Numbers, fonts: int) -> Mask:
    """Tells for each font whether its narrow letters are as wide as its wide ones."""
    groups = font * 3 + _WIDTH_CLASS.take(code, mode="clip")
    counts = np.bincount(groups, minlength=fonts * 3).reshape(-1, 3)
    means = np.bincount(groups, width, fonts * 3).reshape(-1, 3) / np.maximum(counts, 1)
    even: Mask = np.abs(means[:, _NARROW] - means[:, _WIDE]) < means[:, _WIDE] * _EVEN_WIDTHS
    return even


def _font_name(font: int) -> bytes:
    name = ctypes.create_string_buffer(_FONT_NAME_BYTES)
    _get_font_name(font, name, _FONT_NAME_BYTES)
    return name.value


@cache
def _style(font: bytes) -> tuple[bool, ...]:
    return tuple(bool(name.search(font)) for name in (_BOLD, _MONOSPACED, _MATHEMATICAL, _EXTENSION))


def _bare(function: Any, result: Any, *arguments: Any) -> Any:
    """Returns the function without ctypes' checks and wrappers, which cost more than PDFium's own work."""
    bare = ctypes.cast(function, ctypes.PYFUNCTYPE(result))
    bare.argtypes = arguments or None  # type: ignore[assignment]
    return bare


_count_marks = _bare(raw.FPDFPageObj_CountMarks, ctypes.c_int, ctypes.c_void_p)
_get_mark = _bare(raw.FPDFPageObj_GetMark, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_ulong)
_get_mark_name = _bare(
    raw.FPDFPageObjMark_GetName, None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_ulong, ctypes.c_void_p
)
_get_font = _bare(raw.FPDFTextObj_GetFont, ctypes.c_size_t, ctypes.c_void_p)
_get_font_name = _bare(raw.FPDFFont_GetBaseFontName, None, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t)
_get_font_size = _bare(raw.FPDFText_GetFontSize, ctypes.c_double)
_get_render_mode = _bare(raw.FPDFTextObj_GetTextRenderMode, ctypes.c_int, ctypes.c_void_p)
_get_unicode = _bare(raw.FPDFText_GetUnicode, ctypes.c_uint)
_get_text_object = _bare(raw.FPDFText_GetTextObject, ctypes.c_size_t)

_BATCH = 2048  # This many answers fit in a buffer.


def _ask(function: Any, handle: Any, indexes: list[int], dtype: str, width: int, outputs: int = 1) -> Numbers:
    """Calls a function that answers through pointers for each character, and returns a row for each."""
    rows, pointers = _buffer(dtype, width, outputs)
    bare = _writing(function.__name__)
    answers = np.empty((len(indexes), width * outputs), dtype)
    for start in range(0, len(indexes), _BATCH):
        batch = indexes[start : start + _BATCH]
        rows[: len(batch)] = 0
        deque(map(bare, repeat(handle), batch, *pointers), maxlen=0)
        answers[start : start + _BATCH] = rows[: len(batch)]
    return np.nan_to_num(answers, posinf=0, neginf=0) if not np.isfinite(answers).all() else answers


@cache
def _writing(name: str) -> Any:
    return _bare(getattr(raw, name), None)


@cache
def _buffer(dtype: str, width: int, outputs: int) -> tuple[Numbers, list[list[Any]]]:
    """Returns rows to answer into, and for each output a pointer into each row."""
    rows = np.zeros((_BATCH, width * outputs), dtype)
    memory = ctypes.c_char.from_buffer(rows.data)
    pointers = [ctypes.byref(memory, at) for at in range(0, rows.nbytes, rows.itemsize * width)]
    return rows, [pointers[output::outputs] for output in range(outputs)]
