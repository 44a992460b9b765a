"""Finds the code on a page, and writes it with its lines and indentation."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from bookgist.books.cleaning import CJK
from bookgist.books.draft import LARGE
from bookgist.books.pdf.measures import SYNTAX, Measures, Span, has_syntax, is_entry
from bookgist.books.pdf.page import BROKEN, Cell, TextLine
from bookgist.books.structure.labels import read_label

_WIDEST_STEP = 3.3  # In ems of leading. Code goes on over two blank lines.
_NEXT_LINE = 1.4  # In ems. The next line of a listing is nearer than this.
_DEEPEST = 60  # The most spaces that are written for one gap.
_NUMBER = re.compile(r"(\d{1,4})[:.]?(?: |$)")
_COMMENT = re.compile(r"(#+|%+|;+|//|/\*) ")
_UNSPACED = re.compile(f"[{CJK}]")


def find_listings(lines: list[TextLine], measures: Measures) -> Iterator[Span]:
    if measures.typewritten:
        return
    code = [
        line.monospaced and line.size < measures.size * LARGE * LARGE and not is_entry(line) for line in lines
    ]
    for start, end in _numbered_runs(lines):
        run = lines[start:end]
        if sum(bool(line.pitch or SYNTAX.search(line.text) or "(" in line.text) for line in run) * 2 > len(
            run
        ) and (any(line.pitch for line in run) or _is_indented_unevenly(run)):
            code[start:end] = [True] * len(run)
    # A line of code may have a comment or a symbol in another font.
    for order in (range(len(lines)), range(len(lines) - 1, -1, -1)):
        for known, place in pairwise(order) if any(code) else ():
            line = lines[place]
            if code[known] and not code[place] and line.pitch and not measures.fills_column(line):
                close = abs(line.baseline - lines[known].baseline) < line.size * _NEXT_LINE
                code[place] = close and (bool(line.cells) or line.left > lines[known].left + 1)
    start = 0
    for place, line in enumerate(lines):
        if not code[place]:
            start = place + 1
        elif place + 1 == len(lines) or not (code[place + 1] and _follows(line, lines[place + 1], measures)):
            run = lines[start : place + 1]
            if not (_is_heading(run, measures) or _is_prose(run)):
                yield start, place + 1
            start = place + 1


def _is_heading(lines: list[TextLine], measures: Measures) -> bool:
    """Some books set their headings in a typewriter font."""
    if len(lines) > 2 or has_syntax(lines):
        return False
    if not measures.has_code and lines[0].text.lstrip('“‘"')[:1].isupper():
        return True
    label = read_label(lines[0].text)
    return lines[0].bold or lines[0].size > measures.size * LARGE or bool(label and label.is_certain)


def _is_prose(lines: list[TextLine]) -> bool:
    """A letter may be quoted in a typewriter font, and Chinese and Japanese fonts have even widths."""
    text = " ".join(line.text for line in lines)
    if not text.isascii() and len(_UNSPACED.findall(text)) * 2 > len(text):
        return True
    wrapped = sum(
        above.text.count(" ") > 6
        and line.text[0].islower()
        and line.left <= above.left + 1
        and not above.cells[2:]
        for above, line in pairwise(lines)
    )
    return wrapped > 2 and wrapped * 2 > len(lines) and ". " in text and not has_syntax(lines)


def _follows(above: TextLine, line: TextLine, measures: Measures) -> bool:
    return -line.size < line.baseline - above.baseline < measures.leading * _WIDEST_STEP


def _numbers(lines: list[TextLine]) -> dict[int, int]:
    """Returns the numbers that lines begin with, by the places of the lines."""
    return {
        place: int(found[1])
        for place, line in enumerate(lines)
        if line.text < ":" and (found := _NUMBER.match(line.text))
    }


def _numbered_runs(lines: list[TextLine]) -> Iterator[Span]:
    """Yields the runs of lines that begin with numbers that count up."""
    numbers = _numbers(lines).items()
    for _, group in groupby(enumerate(numbers), lambda item: (item[1][0] - item[0], item[1][1] - item[0])):
        places = [place for _, (place, _) in group]
        if len(places) > 1:
            yield places[0], places[-1] + 1


def _is_indented_unevenly(run: list[TextLine]) -> bool:
    lefts = [line.cells[1].left for line in run if line.cells and _NUMBER.fullmatch(line.cells[0].text)]
    return len(lefts) > 3 and max(lefts) - min(lefts) > run[0].size * 1.5


def with_commented_code(lines: list[TextLine]) -> list[TextLine]:
    """Marks as code each line of a listing whose comment, in the type of the prose, outweighs its code."""
    lines = lines.copy()
    for order in (range(len(lines)), range(len(lines) - 1, -1, -1)):
        for known, place in pairwise(order):
            code, line = lines[known], lines[place]
            commented = code.monospaced and len(line.cells) == 2 and _COMMENT.match(line.cells[1].text)
            if commented and abs(line.baseline - code.baseline) < line.size * _NEXT_LINE:
                lines[place] = line._replace(monospaced=True, pitch=line.pitch or code.pitch)
    return lines


def without_number_columns(lines: list[TextLine]) -> list[TextLine]:
    """Drops line numbers that are drawn on their own, to the left of the code that they count."""
    code = {
        round(line.baseline + shift): line
        for line in lines
        if line.monospaced and not line.text.isdecimal()
        for shift in (-1, 0, 1)
    }
    dropped: set[int] = set()
    for start, end in _numbered_runs(lines) if code else ():
        run = lines[start:end]
        beside = sum(line.right < code.get(round(line.baseline), line).left for line in run)
        if beside * 2 > len(run) and all(line.text.isdecimal() for line in run):
            dropped.update(range(start, end))
    return [line for place, line in enumerate(lines) if place not in dropped] if dropped else lines


def write_listing(lines: list[tuple[int, TextLine]], measures: Measures) -> list[str]:
    """Returns the text of each line, with the break that ends it. Each line comes with its page."""
    rows = _without_numbers([line for _, line in lines])
    pitch = _pitch([cell for row in rows for cell in row])
    # All of a listing's lines in one column count from the same margin.
    margins: list[float] = []
    steps = [0.0]
    for (page, above), (next_page, line) in pairwise(lines):
        steps.append(line.baseline - above.baseline if page == next_page else 0)
    for (page, line), step in zip(lines, steps, strict=True):
        margins.append(margins[-1] if step > 0 else measures.margin(page, line.left))
    lefts = [row[0].left - margin for row, margin in zip(rows, margins, strict=True) if row]
    indents = _indents(lefts, pitch)
    size = max(line.size for _, line in lines)
    leading = min([size * 1.5, *(step for step in steps if step > size * 0.8)])
    texts = []
    for row, margin, step in zip(rows, margins, [*steps[1:], 0], strict=True):
        indent = indents[row[0].left - margin] if row else 0
        text = ""
        for cell in row:
            spaces = indent + round((cell.left - row[0].left) / pitch) - len(text)
            text += " " * min(_DEEPEST, max(spaces, 1 if text else 0)) + cell.text.replace(BROKEN, "-")
        texts.append(text + ("\n\n" if step > leading * 1.7 else "\n"))
    return texts


def _indents(lefts: list[float], pitch: float) -> dict[float, int]:
    """Returns the spaces before a line that begins at each place. Equal steps get equally many."""
    edge = min(lefts, default=0)
    depths = {left: (left - edge) / pitch for left in lefts}
    step = min((depth for depth in depths.values() if depth > 1.5), default=1)
    if all(abs(depth - round(depth / step) * step) < 0.4 for depth in depths.values()):
        return {left: round(depth / step) * round(step) for left, depth in depths.items()}
    return {left: round(depth) for left, depth in depths.items()}


def _without_numbers(lines: list[TextLine]) -> list[tuple[Cell, ...]]:
    """Returns the cells of each line, less the line's number if the listing is numbered."""
    numbered = _numbers(lines)
    counting = sum(
        later - earlier in (1, place - before)
        for (before, earlier), (place, later) in pairwise(numbered.items())
    )
    rows = [line.parts for line in lines]
    if not counting or counting < (len(numbered) - 1) * 0.8:
        return rows
    gutter = max(lines[place].left for place in numbered)
    if any(line.left <= gutter + 1 for place, line in enumerate(lines) if place not in numbered):
        return rows
    # Numbers in the type of the code may be a program's output, unless they count statements.
    smaller = any(rows[place][0].size < rows[place][-1].size * 0.95 for place in numbered)
    if not (smaller or (0 in numbered and numbered[0] > 0 and has_syntax(lines))):
        return rows
    rests = {place: _after_number(rows[place]) for place in numbered}
    return [rests.get(place, row) for place, row in enumerate(rows)]


def _after_number(cells: tuple[Cell, ...]) -> tuple[Cell, ...]:
    first, others = cells[0], cells[1:]
    rest = first.text.partition(" ")[2]
    left = first.right - (first.right - first.left) * len(rest) / len(first.text)
    return (first._replace(text=rest, left=left), *others) if rest else others


def _pitch(cells: list[Cell]) -> float:
    """Returns the distance from one character to the next, which can be more than a character's width."""
    longest = sorted(cells, key=lambda cell: len(cell.text))[len(cells) // 2 :]
    return max(1.0, median((cell.right - cell.left) / len(cell.text) for cell in longest)) if cells else 1.0
