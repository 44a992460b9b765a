"""Reads the sums, roots and large brackets of TeX's extension fonts. Runs in the child process."""

import pypdfium2.raw as raw

from bookgist.books.pdf.characters import Characters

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
    """Gives each symbol its character, and the baseline of its formula. TeX hangs them from their tops."""
    for place in characters.extension.nonzero()[0].tolist():
        index, code = int(characters.index[place]), int(characters.code[place])
        if code in _BY_CODE and (raw.FPDFText_HasUnicodeMapError(characters.textpage, index) or chr(code).isalpha()):
            characters.code[place] = ord(_BY_CODE[code])
        _, bottom, _, top = characters.textpage.get_charbox(index)
        if bottom < top and abs(top - characters.baseline[place]) < characters.size[place]:
            characters.baseline[place] = (bottom + top) / 2 - characters.size[place] * _AXIS
