"""Puts words together from their glyphs: it places loose accents and initials, and removes false spaces."""

import re
import unicodedata

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from bookgist.books.pdf.characters import (
    NOTHING,
    SPACE,
    Characters,
    Mask,
    Numbers,
    has_actual_text,
    in_ranges,
    lengths_of,
    marks_of,
)
from bookgist.books.pdf.page import AFTER_INITIAL

_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENTS |= {mark: mark for mark in _ACCENTS.values()}
_IS_ACCENT = np.zeros(0x400, bool)
_IS_ACCENT[list(map(ord, _ACCENTS))] = True
_DOTTED = {"ı": "i", "ȷ": "j"}

_INITIAL_SIZE = 1.7  # An initial is at least this many times as large as its line.
_INITIAL = re.compile(r"""["'“‘„«¿¡(]? ?[^\W\d_]['’]?""")
_ONE_LETTER_WORDS = "AEIOUYÀÁÈÉ" + "АВИКОСУЯ" + "ΗΟ"  # Latin, Cyrillic and Greek.

# Distances are in ems.
_SPACE = 0.14  # A smaller gap is no space.
_SPACE_IN_CODE = 0.19  # Listings may spread the letters of a word by less than this.
_SPACE_BEFORE_COMMA = 0.3  # They centre a word in its columns, which leaves a wider gap after it.
_BESIDE_INITIAL = 2.0
_LETTER_SPACING = 0.7  # Letters that are farther apart are no word.
_SPACE_IN_SCRIPT = 0.45  # Shaped glyphs are measured by their ink, so their gaps look wider.
_WIDEST_SYLLABLE = 2.5  # PDFium measures only the first glyph of a syllable, so the rest looks like a gap.
_LONGEST_MEAN_WORD = 25  # In characters. A page with fewer spaces than that implies does not draw them.
_INDIC = (0x900, 0x109F), (0x1780, 0x17FF)
_VOWEL_POINTS = (0x5B0, 0x5BD), (0x64B, 0x652)  # Hebrew and Arabic.
_SHAPED = (0x590, 0x8FF), *_INDIC, (0xFB1D, 0xFDFF), (0xFE70, 0xFEFC)


def drop_repeated_syllables(characters: Characters) -> Characters:
    """Keeps one copy of each syllable. PDFium repeats its text for a mark that is drawn apart from it."""
    if not in_ranges(characters.code, _SHAPED).any():
        return characters
    spans = marks_of(characters, "Span")
    repeated = np.zeros(len(characters), bool)
    height = characters.box[:, 1] - characters.box[:, 3]
    for span in filter(has_actual_text, set(spans[spans > 0].tolist())):
        places = (spans == span).nonzero()[0]
        repeated[places] = characters.object[places] != characters.object[places[height[places].argmax()]]
    return characters.without(repeated | _repeated_by_font(characters))


def _repeated_by_font(characters: Characters) -> Mask:
    """Finds the marks that the font itself maps to the whole syllable, and that stand on a copy of it."""
    repeated = np.zeros(len(characters), bool)
    code, baseline, objects = characters.code, characters.baseline, characters.object
    for at in in_ranges(code, _VOWEL_POINTS).nonzero()[0].tolist():
        own = objects == objects[at]
        if 1 < own.sum() < 4 and not in_ranges(code[own], _VOWEL_POINTS).all():
            em, rise = characters.size[at], np.abs(baseline - baseline[at])
            near = (
                ~own & (np.abs(characters.left - characters.left[at]) < em * 0.6) & (rise < em) & (rise > 0)
            )
            # The copy that is kept stands on the line, with many other characters.
            if (
                set(code[own]) <= set(code[near])
                and (rise == 0).sum() < (baseline == baseline[near & (code == code[at])][0]).sum()
            ):
                repeated |= own
    return repeated


def place_accents(characters: Characters) -> Characters:
    """Joins each accent that is a glyph of its own to the letter that it is printed on."""
    accents = (_IS_ACCENT[np.minimum(characters.code, 0x3FF)] & ~characters.unpainted).nonzero()[0]
    if not len(accents):
        return characters
    placed = np.zeros(len(characters), bool)
    left, right, baseline = characters.left, characters.right, characters.baseline
    for accent in accents.tolist():
        centre = (left[accent] + right[accent]) / 2
        under = (
            (left < centre) & (right > centre) & (np.abs(baseline - baseline[accent]) < characters.size * 0.5)
        )
        letters = [
            at
            for at in under.nonzero()[0].tolist()
            if chr(characters.code[at]) not in _ACCENTS and chr(characters.code[at]).isalpha()
        ]
        if letters:
            letter = min(letters, key=lambda at: abs(left[at] + right[at] - centre * 2))
            base = characters.text(letter, letter + 1)
            characters.rewrite(
                letter, letter + 1, _DOTTED.get(base, base) + _ACCENTS[chr(characters.code[accent])]
            )
            placed[accent] = True
    following = np.append(False, placed[:-1])[~placed]
    characters = characters.without(placed)
    level = np.abs(np.diff(characters.baseline, prepend=np.inf)) < characters.size * 0.1
    gaps = characters.gaps()
    characters.before[following & level & (gaps < characters.size * _SPACE) & (gaps > -characters.size)] = (
        NOTHING
    )
    return characters


def place_initials(characters: Characters) -> Characters:
    """Moves each drop capital to the start of its paragraph, wherever it was drawn."""
    size = characters.size
    if size.max() < size.min() * _INITIAL_SIZE:
        return characters
    large = (size >= np.median(size) * _INITIAL_SIZE) & ~characters.mathematical
    initials = [
        characters.index[start:end]
        for start, end in characters.stretches(large)
        if end - start < 4 and _INITIAL.fullmatch(text := characters.text(start, end)) and not text.islower()
    ]
    for indexes in initials:
        characters = _place_initial(characters, np.isin(characters.index, indexes))
    return characters


def _place_initial(characters: Characters, where: Mask) -> Characters:
    initial, rest = characters.take(where.nonzero()[0]), characters.without(where)
    size, foot = initial.size[-1], initial.baseline[-1]
    starts = rest.line_starts()
    em, gap, rise = rest.size[starts], rest.left[starts] - initial.right[-1], rest.baseline[starts] - foot
    beside = starts[
        (em * _INITIAL_SIZE <= size)
        & (gap > -size * 0.3)
        & (gap < em * _BESIDE_INITIAL)
        & (rise > -em * 0.6)
        & (rise < size * 0.85)
    ]
    if not len(beside):
        return characters
    first = int(beside[rest.baseline[beside].argmax()])
    letter, opening = initial.text().replace(" ", ""), rest.text(first, first + 2)
    is_word = letter[-1] in _ONE_LETTER_WORDS
    if opening.istitle() and opening.isalpha() and not is_word and letter[-1].isalpha():
        return characters  # It is a letter that heads a part of an index.
    joint = AFTER_INITIAL if is_word and opening[:1].isalpha() else ""
    rest.rewrite(first, first + 1, letter + joint + rest.text(first, first + 1))
    # The lines that make room for the initial are not indented.
    below = starts[
        (np.abs(rest.left[starts] - rest.left[beside].max()) < em * 0.2) & (rise < 0) & (rise > -em * 1.6)
    ]
    rest.left[np.append(beside, below)] = initial.left[0]
    return rest


def remove_false_spaces(characters: Characters) -> None:
    """Removes the spaces that PDFium guessed inside words, and those that take up no room."""
    gaps = characters.gaps() / characters.size
    is_comma = (characters.code == ord(",")) | (characters.code == ord(";"))
    least = np.where(is_comma, _SPACE_BEFORE_COMMA, _SPACE_IN_CODE)
    narrow = ((characters.before == SPACE) & (gaps < least) & (gaps > -0.05)).nonzero()[0]
    characters.before[narrow[characters.monospaced[narrow] & characters.monospaced[narrow - 1]]] = NOTHING
    for at in narrow[gaps[narrow] < 0.02].tolist():
        # Some programs write a space into a ligature. Elsewhere, slanted letters may overhang a true one.
        if at > 1 and characters.text(at - 2, at) in ("fi", "fl", "ff", "Th"):
            first, second = characters.index[at - 2 : at].tolist()
            if characters.origin(first) == characters.origin(second):
                characters.before[at] = NOTHING
    _close_up_spaced_letters(characters, gaps)


def _close_up_spaced_letters(characters: Characters, gaps: Numbers) -> None:
    """Makes words of a line such as "C H A P T E R  O N E"."""
    starts = characters.line_starts()
    lengths = lengths_of(starts, len(characters))
    spaced_letters = (characters.before == SPACE) & (characters.code >= ord("A"))
    spread = (np.add.reduceat(spaced_letters, starts, dtype=int) >= lengths * 0.6) & (lengths > 3)
    for start, length in zip(starts[spread].tolist(), lengths[spread].tolist(), strict=True):
        end = start + length
        letters = [sign for sign in characters.text(start, end) if sign.isalpha()]
        usual = np.median(gaps[start + 1 : end])
        special = characters.mathematical[start:end] | characters.monospaced[start:end]
        if (
            len(letters) > length * 0.7
            and letters != sorted(letters)
            and usual < _LETTER_SPACING
            and max(letters) < "\u0590"
            and not special.any()
        ):
            inside = gaps[start + 1 : end] < usual + _SPACE
            digits = in_ranges(characters.code[start:end], ((ord("0"), ord("9")),))
            if not (inside.all() and digits.any()):
                characters.before[start + 1 : end][inside] = NOTHING


def space_shaped_words(page: pdfium.PdfPage, characters: Characters) -> None:
    """Spaces Indic and right-to-left words afresh, since PDFium's guesses fail on their shaped glyphs."""
    shaped = in_ranges(characters.code, _SHAPED)
    if not shaped.any():
        return
    x, y = _printed_spaces(page, characters)
    left, right = characters.left, characters.right
    marks = np.array([unicodedata.category(chr(code))[0] == "M" for code in characters.code.tolist()])
    least = np.full(len(characters), _SPACE)
    if len(x) * _LONGEST_MEAN_WORD < shaped.sum():
        x = y = np.zeros(0)  # They are joiners and other blank glyphs.
    else:  # The page draws its spaces, so a gap alone says less.
        least[shaped | np.roll(shaped, 1)] = _SPACE_IN_SCRIPT
        signs = marks & in_ranges(characters.code, _INDIC)
        least[np.roll(signs, 1) | np.roll(signs, 2)] = _WIDEST_SYLLABLE
    for start, end in characters.line_spans(shaped):
        em, rest = characters.size[start:end].max(), slice(start + 1, end)
        spaces = np.sort(x[np.abs(y - np.median(characters.baseline[start:end])) < em * 0.3])
        words = np.searchsorted(spaces, (left[start:end] + right[start:end]) / 2)
        reach = np.where(marks[start:end], np.maximum.accumulate(right[start:end]), right[start:end])[:-1]
        gaps = (left[rest] - reach) / em
        spaced = (np.diff(words) > 0) | (gaps > least[rest])
        characters.before[rest] = np.where(spaced & ~(marks[rest] & (gaps < _SPACE)), SPACE, NOTHING)
        unmeasured = (gaps > _SPACE_IN_SCRIPT) & (gaps < least[rest])
        right[start : end - 1][unmeasured] = left[rest][unmeasured] - em * _SPACE


def _printed_spaces(page: pdfium.PdfPage, characters: Characters) -> tuple[Numbers, Numbers]:
    """Returns where the page draws spaces. PDFium's text leaves out those that are objects of their own."""
    textpage = characters.textpage
    places = []
    for index in np.setdiff1d(np.arange(textpage.count_chars()), characters.index).tolist():
        left, _, right, _ = textpage.get_charbox(index, loose=True)
        if right > left and raw.FPDFText_GetUnicode(textpage, index) in (SPACE, 0xA0):
            places.append(((left + right) / 2, characters.origin(index)[1]))
    for item in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        left, _, right, _ = item.get_bounds()
        if right - left < 0.01:
            matrix, form = item.get_matrix(), item.container
            while form:
                matrix, form = matrix.multiply(form.get_matrix()), form.container
            places.append(matrix.on_point(item.get_font_size() * 0.1, 0))
    x, y = np.array(places).reshape(-1, 2).T
    return x, y
