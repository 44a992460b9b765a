"""Makes lines of a page's text layer. Runs in the child process."""

import re
from collections.abc import Iterator
from contextlib import closing

import numpy as np
import pypdfium2 as pdfium

from bookgist.books.pdf.characters import (
    NEW_LINE,
    NOTHING,
    SPACE,
    WIDE_GAP,
    Characters,
    Indexes,
    Mask,
    Numbers,
    in_ranges,
    lengths_of,
    measure,
)
from bookgist.books.pdf.direction import as_printed, in_reading_order, turn_vertical
from bookgist.books.pdf.letters import (
    drop_repeated_syllables,
    place_accents,
    place_initials,
    remove_false_spaces,
    space_shaped_words,
)
from bookgist.books.pdf.page import Cell, TextLine
from bookgist.books.pdf.raised import (
    join_broken_lines,
    measure_raised_glyphs,
    write_raised,
)
from bookgist.books.pdf.tex_symbols import read_tex_symbols
from bookgist.books.pdf.unprinted import drop_unprinted

_WIDE_GAP = 0.75  # In ems. It is more than a space in most justified lines, and less than two in code.
_WIDE_GAP_IN_CODE = 0.9
_LETTERS = ((0x41, 0x5A), (0x61, 0x7A), (0xC0, 0x1FFF), (0x3040, 0x10FFFF))
_LINED_UP = 0.3  # In points.
_MOST_CELLS = 200  # No more cells of a page are compared with its words, to bound the work.
_STEP = 0.3  # In ems. A numerator stands higher than this, and the letters of a logo do not.
_MONOSPACED = 0.85  # This share of a line makes it monospaced, since code may have a number or a symbol.
_FULL_COLUMN = 0.36  # A column of prose fills this share of the text's width. A table's cell does not.
_PROSE_IN_FORMULA = 0.35  # Words make up less than this share of a mathematical line.
_OPERATOR = re.compile("[=<>±×÷\u2200-\u22ff]")
_WORD = re.compile(
    r"\b(?!(?:sin|cos|tan|log|exp|lim|max|min|mod|det|gcd)\b)[^\W\d_\U0001d400-\U0001d7ff]{3,}|[\u0590-\u17ff\u3040-\u9fff]"
)


def read_lines(page: pdfium.PdfPage) -> list[TextLine]:
    with closing(page.get_textpage()) as textpage:
        characters = measure(textpage)
        if characters and not characters.is_plain:
            turn_vertical(characters)
        if not (characters := characters and drop_unprinted(page, characters)):
            return []
        if not characters.is_plain:
            characters = place_accents(drop_repeated_syllables(characters))
        characters = place_initials(characters)
        read_tex_symbols(characters)
        measure_raised_glyphs(characters)
        join_broken_lines(characters)
        remove_false_spaces(characters)
        if not characters.is_plain:
            characters = as_printed(characters)
            space_shaped_words(page, characters)
        _mark_wide_gaps(characters)
        _part_tight_cells(characters)
        centre = _split_columns(characters)
        if not characters.is_plain:
            characters = in_reading_order(characters)
        marks = write_raised(characters)
        _part_at_steps(characters)
        _bracket_roots(characters)
        lines = _lines(characters, marks)
    return lines if centre is None else list(column_order(lines, centre))


def _mark_wide_gaps(characters: Characters) -> None:
    gaps = characters.gaps()
    least = characters.size * np.where(characters.monospaced, _WIDE_GAP_IN_CODE, _WIDE_GAP)
    # Where letters are spaced out, the spaces between words grow with them.
    least[1:] += 2 * gaps[:-1].clip(0) * (characters.before[:-1] == NOTHING)
    # A note in the margin may stand closer. Its first word is exactly above the start of its next line.
    starts = characters.line_starts()
    following = characters.left[np.append(starts[1:], 0)].repeat(lengths_of(starts, len(characters)))
    least[(np.abs(characters.left - following) < 1) & ~characters.monospaced] *= 0.8
    characters.before[(gaps > least) & (characters.before == SPACE)] = WIDE_GAP


def _part_tight_cells(characters: Characters) -> None:
    """Begins a cell at a word that lines up with two cells nearby, since cells may almost touch."""
    prose = ~characters.monospaced
    cells = ((characters.before == WIDE_GAP) & prose).nonzero()[0][:_MOST_CELLS]
    if len(cells) < 2:
        return
    words = ((characters.before == SPACE) & prose).nonzero()[0]
    left, baseline = characters.left, characters.baseline
    word, cell = (np.abs(left[words, None] - left[cells]) < _LINED_UP).nonzero()
    near = np.abs(baseline[words[word]] - baseline[cells[cell]]) < characters.size[cells[cell]] * 5
    characters.before[words[np.bincount(word[near], minlength=len(words)) > 1]] = WIDE_GAP


def _part_at_steps(characters: Characters) -> None:
    """Begins a cell where a line steps to another baseline, as a numerator does."""
    stepped = np.abs(np.diff(characters.baseline)) > characters.size[1:] * _STEP
    if not (stepped & (characters.before[1:] != NEW_LINE)).any():
        return
    places = (~np.isin(characters.index, list(characters.rewritten))).nonzero()[0]
    earlier, later = places[:-1], places[1:]
    em = np.maximum(characters.size[earlier], characters.size[later])
    steps = np.abs(characters.baseline[later] - characters.baseline[earlier]) > em * _STEP
    # Only in a formula does a step end a word, since an initial has a baseline of its own too.
    steps &= (characters.before[later] == SPACE) | characters.mathematical.any()
    line = np.cumsum(characters.before == NEW_LINE)
    steps &= (line[later] == line[earlier]) & ~characters.unpainted[later]
    characters.before[later[steps]] = WIDE_GAP


def _bracket_roots(characters: Characters) -> None:
    """Puts brackets around what the bar of a root covers, if that is all on the root's own line."""
    roots = (characters.code[:-1] == ord("√")).nonzero()[0].tolist()
    for root in roots:
        em, height = characters.size[root], -characters.baseline[root]
        ends = (
            bar.right
            for bar in characters.bars
            if abs(bar.left - characters.right[root]) < em / 3 and 0 < height - bar.height < em * 1.5
        )
        right, end = next(ends, 0), root + 1
        while (
            end < len(characters)
            and characters.before[end] in (NOTHING, SPACE)
            and characters.left[end] < right - em / 8
        ):
            end += 1
        if end > root + 2 and characters.right[end - 1] > right - em / 3:
            characters.before[root + 1] = NOTHING
            for place, bracket in ((root, "("), (end - 1, ")")):
                index = int(characters.index[place])
                characters.rewritten[index] = (
                    characters.rewritten.get(index, chr(characters.code[place])) + bracket
                )


def _lines(characters: Characters, marks: list[tuple[int, str]]) -> list[TextLine]:
    starts = characters.line_starts()
    lengths = lengths_of(starts, len(characters))

    def count(mask: Mask) -> Numbers:
        return np.add.reduceat(mask, starts, dtype=int)

    main = _main_characters(characters, starts, lengths)
    even = count(characters.monospaced)
    widths = np.add.reduceat(characters.width * characters.monospaced, starts)
    monospaced = even >= lengths * _MONOSPACED
    if even.any():  # In code, quotation marks, arrows and line numbers often come from another font.
        letters = in_ranges(characters.code, _LETTERS)
        monospaced |= (
            (even * 2 >= lengths) & (count(letters) > 0) & (count(letters & ~characters.monospaced) == 0)
        )
    texts = characters.text().split("\n")
    in_math_font = count(characters.mathematical).tolist()
    line_marks: list[tuple[str, ...]] = [()] * len(starts)
    for place, mark in marks:
        line_marks[int(np.searchsorted(starts, place, "right")) - 1] += (mark,)
    return list(
        map(
            TextLine,
            [text.replace("\t", " ") for text in texts],
            np.minimum.reduceat(characters.left, starts).round(1).tolist(),
            np.maximum.reduceat(characters.right, starts).round(1).tolist(),
            (-characters.baseline[main]).round(1).tolist(),
            characters.size[main].round(1).tolist(),
            (count(characters.bold) > lengths * 0.8).tolist(),
            monospaced.tolist(),
            np.where(even * 2 >= lengths, widths / np.maximum(even, 1), 0).round(2).tolist(),
            _cells(characters, texts),
            map(_is_mathematical, texts, in_math_font, monospaced.tolist()),
            line_marks,
        )
    )


def _main_characters(characters: Characters, starts: Indexes, lengths: Indexes) -> Indexes:
    """Returns for each line a character of its usual size, which is no initial, exponent or mark."""
    main = starts + lengths // 2
    size = characters.size
    for line in (np.minimum.reduceat(size, starts) < np.maximum.reduceat(size, starts)).nonzero()[0].tolist():
        start, end = starts[line], starts[line] + lengths[line]
        places = range(start, end)
        unshifted = [
            at
            for at, index in zip(places, characters.index[start:end].tolist(), strict=True)
            if index not in characters.rewritten
        ]
        places_by_size = sorted(unshifted or places, key=size.item)
        main[line] = places_by_size[len(places_by_size) // 2]
    return main


def _cell_starts(characters: Characters) -> Indexes:
    return np.flatnonzero((characters.before == WIDE_GAP) | (characters.before == NEW_LINE))


def _cells(characters: Characters, texts: list[str]) -> Iterator[tuple[Cell, ...]]:
    starts = _cell_starts(characters)
    if len(starts) == len(texts):
        yield from [()] * len(texts)
        return
    lefts = np.minimum.reduceat(characters.left, starts).round(1).tolist()
    rights = np.maximum.reduceat(characters.right, starts).round(1).tolist()
    main = _main_characters(characters, starts, lengths_of(starts, len(characters)))
    measures = (
        lefts,
        rights,
        (-characters.baseline[main]).round(1).tolist(),
        characters.size[main].round(1).tolist(),
    )
    end = 0
    for text in texts:
        start, end = end, end + text.count("\t") + 1
        yield (
            tuple(map(Cell, text.split("\t"), *(values[start:end] for values in measures)))
            if end > start + 1
            else ()
        )


def _is_mathematical(text: str, in_math_font: int, monospaced: bool) -> bool:
    if monospaced or not (in_math_font or _OPERATOR.search(text)) or ". . . ." in text:
        return False
    length = len("".join(text.split()))
    prose = min(sum(map(len, _WORD.findall(text))), length - in_math_font)
    return prose < length * _PROSE_IN_FORMULA


def _split_columns(characters: Characters) -> float | None:
    """Breaks the lines at the gutter if two columns of prose were drawn row by row, and returns its place."""
    leaps = (characters.before == WIDE_GAP).nonzero()[0]
    if len(leaps) < 5:
        return None
    left, right = characters.left, characters.right
    centre, width = float(left.min() + right.max()) / 2, right.max() - left.min()
    leaps = leaps[(right[leaps - 1] <= centre) & (left[leaps] >= centre)]
    if len(leaps) < 5:
        return None
    edges = np.append(_cell_starts(characters), len(characters))
    cell = np.searchsorted(edges, leaps)
    sides = right[leaps - 1] - left[edges[cell - 1]], right[edges[cell + 1] - 1] - left[leaps]
    if any(np.median(side) < width * _FULL_COLUMN for side in sides):
        return None
    characters.before[leaps] = NEW_LINE
    return centre


def column_order(lines: list[TextLine], centre: float) -> Iterator[TextLine]:
    """Gives the left column and then the right one, and begins again below each line that spans both."""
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
