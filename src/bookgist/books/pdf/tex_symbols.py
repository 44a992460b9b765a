"""Reads the sums, roots and large brackets of TeX's extension fonts. Runs in the child process."""

import unicodedata

import pypdfium2.raw as raw

from bookgist.books.pdf.characters import Characters
from bookgist.books.pdf.page import BROKEN

_AXIS = 0.25  # In ems. The middle of such a symbol is this far above the baseline.
_BRACKETS = "()[]⌊⌋⌈⌉{}⟨⟩"
# The fonts' characters in the order of their codes.
_SYMBOLS = (
    f"{_BRACKETS}⎪⎪/\\(){_BRACKETS}/\\{_BRACKETS}/\\/\\⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪⎪⎝⎠⎜⎟⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂"
    "∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐^^^~~~[]⌊⌋⌈⌉{}√√√√√⎪⎪‖↑↓⎪⎪⎪⎪⇑⇓"
)
# The first 33 have a second code, for programs that cannot print control characters.
_BY_CODE = dict(enumerate(_SYMBOLS)) | dict(zip([*range(161, 171), *range(173, 196)], _SYMBOLS, strict=False))


def read_tex_symbols(characters: Characters) -> None:
    _read_overprinted(characters)
    _read_large(characters)


def _read_overprinted(characters: Characters) -> None:
    """Reads three signs of the symbol font that have no Unicode name, so that "≠" is not "6="."""
    code = characters.code
    suspects = characters.mathematical & ~characters.extension & ((code == ord("6")) | (code == ord("7")) | (code == ord("p")))
    for place in suspects[:-1].nonzero()[0].tolist():
        if raw.FPDFText_HasUnicodeMapError(characters.textpage, int(characters.index[place])):
            sign, following = chr(code[place]), chr(code[place + 1])
            if sign == "p" and abs(characters.baseline[place] - characters.baseline[place + 1]) > 1:
                code[place], characters.extension[place] = ord("√"), True
            elif sign == "6" and len(struck := unicodedata.normalize("NFC", following + "\u0338")) == 1:
                characters.rewrite(place, place + 2, struck)
            elif sign + following == "7→":
                characters.rewrite(place, place + 2, "↦")


def _read_large(characters: Characters) -> None:
    """Gives each symbol its character, and the baseline of its formula. TeX hangs them from their tops."""
    for place in characters.extension.nonzero()[0].tolist():
        index, code = int(characters.index[place]), int(characters.code[place])
        if code in (0, ord(BROKEN)):  # PDFium has two ways to report the first code.
            characters.code[place] = ord(_SYMBOLS[0])
        elif code in _BY_CODE and (raw.FPDFText_HasUnicodeMapError(characters.textpage, index) or chr(code).isalpha()):
            characters.code[place] = ord(_BY_CODE[code])
        _, bottom, _, top = characters.textpage.get_charbox(index)
        if bottom < top and abs(top - characters.baseline[place]) < characters.size[place]:
            characters.baseline[place] = (bottom + top) / 2 - characters.size[place] * _AXIS
