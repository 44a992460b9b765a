"""Writes raised and lowered characters, and tells a note's mark from an exponent."""

import re
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from bookgist.books.cleaning import lowered, raised
from bookgist.books.pdf.characters import NEW_LINE, NOTHING, SPACE, WIDE_GAP, Characters

# Distances are in ems, as a share of the size of the line's type.
_RAISED = 0.15
_LOWERED = 0.07
_FARTHEST = 0.75  # Anything higher or lower is on another line.
_SMALLER = 0.92  # Smaller type has at most this share of the size.
_TOUCHING = 0.14  # A smaller gap is no space.

_MARK = re.compile(r"(\d{1,3}|[*∗†‡§¶]{1,3}|[a-z])")
_MARKS = re.compile(rf"[\[(]?{_MARK.pattern}([,–-] ?\d{{1,3}})*[\])]?")
_ORDINAL = re.compile(r"st|nd|rd|th|e|er|re|ère|ème|nde?|[oa]s?")
_SIGN = re.compile(r"[®©™°′″'’+−-]*[®©™°′″'’]")
_UNIT_OR_FUNCTION = r"\b(sin|cos|tan|cot|sec|csc|[a-z]{3}h|log|exp|mol|rad|[kcm]?m|ft|in|yd|mi|min)"
_POWER_OF_WORD = re.compile(rf"{_UNIT_OR_FUNCTION.replace('[a-z]{3}h', 'sinh|cosh|tanh')}$")
_END_OF_PROSE = re.compile(r"([^\W\d_]{3}[)\]]?|[.,;:!?”’\"»。，、；！？」』）\u3040-\u9fff]\)?) ?$")
_START_OF_NOTE = re.compile(rf"{_MARK.pattern}[.)]?\s")


class _Run(NamedTuple):
    """Neighbouring characters that are all raised or all lowered."""

    start: int
    end: int
    is_raised: bool
    text: str
    preceding: str  # The last few characters before it in its cell.


def join_broken_lines(characters: Characters) -> None:
    """Removes the line breaks that PDFium puts around raised and lowered characters."""
    starts = characters.line_starts()
    size, baseline, left, right = characters.size, characters.baseline, characters.left, characters.right
    later = starts[1:]
    em = np.maximum(size[later], size[later - 1])
    near = (np.abs(baseline[later] - baseline[later - 1]) < em * 1.3) & (left[later] > left[starts[:-1]] - em)
    near &= (
        np.abs(baseline[later] - baseline[later - 1])
        < em * _FARTHEST + (left[later] > right[later - 1] - em * 2) * em
    )
    first = joined = 0
    for line in near.nonzero()[0].tolist():
        start = int(later[line])
        first = first if joined == starts[line] else int(starts[line])
        end = int(later[line + 1]) if line + 1 < len(later) else len(characters)
        above, below = _main(characters, first, start), _main(characters, start, end)
        main = above if size[above] >= size[below] * _SMALLER else below
        reach = size[main] * _FARTHEST
        if max(abs(baseline[[start - 1, start, above, below]] - baseline[main])) > reach:
            continue
        gap = left[start] - right[first:start].max()
        small = size[[start - 1, start]] < size[main] * _SMALLER
        stacked = small.all() and left[start] > left[first]
        level = abs(baseline[above] - baseline[below]) < size[main] * _LOWERED
        is_initial = size[above] > size[below] * 1.9 and start - first < 3
        if (
            (gap > -size[main] * 0.4 or stacked)
            and (level or small.any())
            and not is_initial
            and (level or gap < size[main] or size[below] >= size[above] * _SMALLER)
        ):
            characters.before[start] = SPACE if gap > size[main] * _TOUCHING else NOTHING
            joined = start


def _main(characters: Characters, start: int, end: int) -> int:
    """Returns a character that stands on the line's own baseline, in its own size."""
    sizes, baselines = characters.size[start:end].tolist(), characters.baseline[start:end].tolist()
    middle = sorted(sizes)[len(sizes) // 2]
    # Exponents can outnumber their base, but they are over half of its size.
    largest = max(size for size in sizes if size < middle * 1.75 or size == middle)
    full = [place for place, size in enumerate(sizes) if largest * _SMALLER <= size <= largest]
    if len(full) * 8 < len(sizes):
        full = [place for place, size in enumerate(sizes) if size == middle]
    return start + sorted(full, key=baselines.__getitem__)[len(full) // 2]


def write_raised(characters: Characters) -> list[tuple[int, str]]:
    """Rewrites each raised or lowered run. Returns the place and the text of each note mark."""
    shifted = np.zeros(len(characters), bool)
    shifted[1:] = np.abs(np.diff(characters.baseline)) > characters.size[1:] * _LOWERED
    shifted &= (characters.before != NEW_LINE) & ~characters.unpainted  # OCR places words only roughly.
    runs = [run for start, end in characters.line_spans(shifted) for run in _runs(characters, start, end)]
    marks = _note_marks(characters, runs)
    found = []
    for run in runs:
        if run in marks:
            text = run.text.strip("[]()").replace("∗", "*")
            found += [(run.start, mark) for mark in re.split(", ?", text)]
            characters.rewrite(run.start, run.end, "".join(f"[{mark}]" for mark in re.split(", ?", text)))
            if not run.preceding and run.end < len(characters) and characters.before[run.end] == NOTHING:
                characters.before[run.end] = SPACE
        elif not _is_plain(run):
            characters.rewrite(run.start, run.end, (raised if run.is_raised else lowered)(run.text))
    return found


def _is_plain(run: _Run) -> bool:
    """Whether the run reads the same on the baseline, as in "1st" or "Acme®"."""
    ordinal = run.preceding[-1:].isdigit() and len(run.text) > 1 and _ORDINAL.fullmatch(run.text)
    return run.is_raised and bool(ordinal or _SIGN.fullmatch(run.text))


def _runs(characters: Characters, start: int, end: int) -> list[_Run]:
    """Returns the runs of a line. Each cell of a table has a baseline of its own."""
    edges = [start, *(start + (characters.before[start:end] == WIDE_GAP).nonzero()[0]).tolist(), end]
    return [run for first, last in pairwise(edges) for run in _runs_in_cell(characters, first, last)]


def _runs_in_cell(characters: Characters, start: int, end: int) -> list[_Run]:
    main = _main(characters, start, end)
    em = max(characters.size[main], 1e-3)
    rise = (characters.baseline[start:end] - characters.baseline[main]) / em
    small = characters.size[start:end] < em * _SMALLER
    # Some programs raise a number without making it smaller.
    number = (characters.code[start:end] >= ord("0")) & (characters.code[start:end] <= ord("9"))
    sides = ((rise > _RAISED) & (small | (number & (rise < 0.6)))).astype(int) - ((rise < -_LOWERED) & small)
    runs, place = [], start
    for side, group in groupby(sides.tolist()):
        first, place = place, place + len(list(group))
        if not side:
            continue
        for edge in (first, place):
            if start < edge < end and characters.left[edge] - characters.right[edge - 1] < em * _TOUCHING:
                characters.before[edge] = (
                    NOTHING
                    if edge == first or not chr(characters.code[edge]).isalpha()
                    else characters.before[edge]
                )
        text = _nested(characters, first, place)
        runs.append(_Run(first, place, side > 0, text, characters.text(max(start, first - 8), first)))
    return runs


def _nested(characters: Characters, start: int, end: int) -> str:
    """Returns the text of a run, in which an exponent may have an exponent of its own."""
    if characters.size[start:end].min() < characters.size[start] * _SMALLER:
        for run in _runs_in_cell(characters, start, end):
            characters.rewrite(run.start, run.end, (raised if run.is_raised else lowered)(run.text))
    return characters.text(start, end).replace(" ", "") if end - start < 12 else characters.text(start, end)


def _note_marks(characters: Characters, runs: list[_Run]) -> set[_Run]:
    """A mark begins a note or follows prose. After a number or a symbol, the page must bear it out."""
    possible = [run for run in runs if run.is_raised and _MARKS.fullmatch(run.text) and not _is_plain(run)]
    if not possible:
        return set()
    heads = {run for run in possible if characters.before[run.start] == NEW_LINE}
    notes = {run.text for run in heads} | _unraised_notes(characters)
    marks = {
        run
        for run in possible
        if _END_OF_PROSE.search(run.preceding)
        and not _POWER_OF_WORD.search(run.preceding)
        and not characters.mathematical[run.start - 1]
        and (run.text in notes or not (run.text.isalpha() or _touches_letter(characters, run)))
    }
    numbers = {int(run.text) for run in marks if run.text.isdecimal()}
    wanted = notes | {str(number + step) for number in numbers for step in (-1, 1) if number + step > 3}
    doubtful = [run for run in possible if run.preceding and run not in marks]
    for mark in wanted - {run.text for run in marks}:
        rivals = [
            run for run in doubtful if run.text == mark and (mark in notes or not _is_power(characters, run))
        ]
        if rivals:
            marks.add(min(rivals, key=lambda run: _is_power(characters, run)))
    # A line can also begin with an isotope, such as ¹⁴C.
    called = {run.text for run in marks}
    return marks | {run for run in heads if run.text in called or _begins_prose(characters, run)}


def _touches_letter(characters: Characters, run: _Run) -> bool:
    """Whether the run belongs to the word after it, as an isotope's number does."""
    return (
        run.end < len(characters)
        and characters.before[run.end] == NOTHING
        and characters.before[run.start] != NOTHING
        and chr(characters.code[run.end]).isalpha()
    )


def _begins_prose(characters: Characters, run: _Run) -> bool:
    spaced = run.end < len(characters) and characters.before[run.end] != NOTHING
    return spaced or not re.match(
        r"[A-Z][a-z]?\b(?! [a-z])|[B-HJ-Z]\b|[\d/⁄]", characters.text(run.end, run.end + 4)
    )


def _is_power(characters: Characters, run: _Run) -> bool:
    """Whether the run follows what is often raised to a power: a variable, a unit, a digit or ten."""
    base = re.search(r"(?<![\w.,])(10|\w)$|\)$", run.preceding) or _POWER_OF_WORD.search(run.preceding)
    return bool(base or characters.mathematical[run.start - 1])


def _unraised_notes(characters: Characters) -> set[str]:
    """Returns the marks that begin lines of small type below the page's text."""
    starts = characters.line_starts()
    full = characters.size >= np.percentile(characters.size, 75) * _SMALLER
    lengths = np.add.reduceat(full, starts, dtype=int)
    foot = characters.baseline[starts[lengths > 20]].min(initial=np.inf)
    below = starts[(lengths == 0) & (characters.baseline[starts] < foot)].tolist()
    return {
        found[1]
        for start in below
        if (found := _START_OF_NOTE.match(characters.text(start, start + 6).partition("\n")[0]))
    }
