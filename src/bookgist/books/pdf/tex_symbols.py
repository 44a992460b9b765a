"""Reads the sums, roots and large brackets of TeX's extension fonts. Runs in the child process."""

import re
import unicodedata

import pypdfium2.raw as raw

from bookgist.books.pdf.characters import Characters
from bookgist.books.pdf.page import BROKEN

_AXIS = 0.25  # In ems. The middle of such a symbol is this far above the baseline.
_MATH_ITALIC = re.compile(rb"CMMI|[pt]xmi(?!a)|MathItalic", re.I)
_BRACKETS = "()[]⌊⌋⌈⌉{}⟨⟩"
# The fonts' characters in the order of their codes.
_SYMBOLS = (
    f"{_BRACKETS}⎪⎪/\\(){_BRACKETS}/\\{_BRACKETS}/\\/\\⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪⎪⎝⎠⎜⎟⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂"
    "∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐^^^~~~[]⌊⌋⌈⌉{}√√√√√⎪⎪‖↑↓⎪⎪⎪⎪⇑⇓"
)
# The first 33 have a second code, for programs that cannot print control characters.
_BY_CODE = dict(enumerate(_SYMBOLS)) | dict(zip([*range(161, 171), *range(173, 196)], _SYMBOLS, strict=False))


def read_tex_symbols(characters: Characters) -> None:
    if characters.mathematical.any():
        _read_overprinted(characters)
        _read_large(characters)
        _read_script_l(characters)


def _read_script_l(characters: Characters) -> None:
    """TeX's italic for mathematics has "ℓ" at the code of the backtick."""
    for place in (characters.mathematical & (characters.code == ord("`"))).nonzero()[0].tolist():
        if _MATH_ITALIC.search(characters.font_name(place)):
            characters.code[place] = ord("ℓ")


def _read_overprinted(characters: Characters) -> None:
    """Reads the two signs that TeX prints over another, so that "≠" is not "6="."""
    code = characters.code
    suspects = characters.mathematical & ~characters.extension & ((code == ord("6")) | (code == ord("7")))
    for place in suspects[:-1].nonzero()[0].tolist():
        pair = chr(code[place]) + chr(code[place + 1])
        sign = "↦" if pair == "7→" else unicodedata.normalize("NFC", pair[1] + "\u0338")
        if len(sign) == 1 and (pair[0] == "6" or sign == "↦") and _is_unnamed(characters, place):
            characters.rewrite(place, place + 2, sign)


def _read_large(characters: Characters) -> None:
    """Gives each large sign its character and its formula's baseline. TeX hangs them from their tops."""
    if characters.is_turned:
        return
    places = characters.mathematical.nonzero()[0]
    bottom, top = characters.ink_heights(places)
    hanging = (top < 0.15) & (bottom < -0.6)
    characters.baseline[places[hanging]] += ((bottom + top)[hanging] / 2 - _AXIS) * characters.size[
        places[hanging]
    ]
    for place in places[hanging | characters.extension[places]].tolist():
        code = int(characters.code[place])
        if code in (0, ord(BROKEN)):  # PDFium has two ways to report the first code.
            characters.code[place] = ord(_SYMBOLS[0])
        elif code in _BY_CODE and (chr(code).isalpha() or _is_unnamed(characters, place)):
            characters.code[place] = ord(_BY_CODE[code])


def _is_unnamed(characters: Characters, place: int) -> bool:
    """Whether PDFium gives the font's own code, for want of a Unicode character."""
    return bool(raw.FPDFText_HasUnicodeMapError(characters.textpage, int(characters.index[place])))
