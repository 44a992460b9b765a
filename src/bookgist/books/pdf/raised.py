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
_SMALLER = 0.88  # Smaller type has at most this share of the size.
_LEVEL = 0.3  # The baselines of a table's row differ by less.
_RETURN = 8  # A character that stands this far back, and lower, begins a line.
_LONGEST_RUN = 40  # In characters. Anything longer is small print.
_TOUCHING = 0.14  # A smaller gap is no space.

_CAN_BE_RAISED = np.zeros(0x2214, bool)  # These are looked at when they stand beside a digit.
_CAN_BE_RAISED[list(map(ord, "+-−(),abcdefghijklmnopqrstuvwxyz"))] = True

_MARK = re.compile(r"(\d{1,3}|[*∗†‡§¶]{1,3}|[a-z])")
_MARKS = re.compile(rf"[\[(]?{_MARK.pattern}([,–-] ?\d{{1,3}})*[\])]?")
_ORDINAL = re.compile(r"st|nd|rd|th|er|re|ère|ème|nde")
_SIGN = re.compile(r"[®©™°′″'’+−-]*[®©™°′″'’]")
_POWER_OF_WORD = re.compile(r"\b((sin|cos|tan)h?|cot|sec|csc|log|exp|mol|rad|[kcm]?m|ft|yd|min)$")
_END_OF_PROSE = re.compile(r"([^\W\d_]{3}[)\]]?|[.,;:!?”’\"»。，、；！？」』）\u3040-\u9fff]\)?) ?$")
_ELEMENT = re.compile(r"[A-Z][a-z]?\b(?! [a-z])|[B-HJ-Z]\b|[\d/⁄]")  # Or the rest of a fraction.
_START_OF_NOTE = re.compile(rf"{_MARK.pattern}[.)]?\s")


class _Run(NamedTuple):
    """Neighbouring characters that are all raised or all lowered."""

    start: int
    end: int
    is_raised: bool
    text: str
    preceding: str  # The last few characters before it in its cell.

    def written(self) -> str:
        return raised(self.text) if self.is_raised else lowered(self.text)


def join_broken_lines(characters: Characters) -> None:
    """Corrects the line breaks that PDFium puts, or misses, around raised and lowered characters."""
    size, baseline, left, right = characters.size, characters.baseline, characters.left, characters.right
    # It sees no break before a note whose raised mark reaches up into the line above.
    returns = (np.diff(left) < -size[:-1] * _RETURN) & (np.diff(baseline) < -size[:-1] * _LEVEL)
    characters.before[1:][returns & (size[1:] < size[:-1] * _SMALLER)] = NEW_LINE
    edges = np.append(characters.line_starts(), len(characters))
    later = edges[1:-1]
    em, step = np.maximum(size[later], size[later - 1]), np.abs(baseline[later] - baseline[later - 1])
    near = (step < em * _FARTHEST) | (step < em * 1.5) & (left[later] > right[later - 1] - em * 4)
    first = joined = 0
    for line in (near & (left[later] > left[edges[:-2]] - em)).nonzero()[0].tolist():
        previous, start, end = edges[line : line + 3].tolist()
        first = first if joined == previous else previous
        if _continues(characters, first, start, end):
            gap = left[start] - right[first:start].max()
            characters.before[start] = SPACE if gap > size[first:end].max() * _TOUCHING else NOTHING
            joined = start


def _continues(characters: Characters, first: int, start: int, end: int) -> bool:
    """Whether the characters from start to end go on with the line that runs from first to start."""
    size, baseline, left, right = characters.size, characters.baseline, characters.left, characters.right
    # Only the two cells that meet are compared, since each cell of a table has a baseline of its own.
    leaps = (left[first + 1 : end] - right[first : end - 1] > size[first + 1 : end]).nonzero()[0] + first + 1
    first, end = leaps[leaps < start].max(initial=first), leaps[leaps > start].min(initial=end)
    before, after = _main(characters, first, start), _main(characters, start, end)
    em = max(size[before], size[after])
    gap, rise = (left[start] - right[first:start].max()) / em, abs(baseline[before] - baseline[after]) / em
    small = size[first : start + 1] < em * _SMALLER
    if gap < -0.4:  # Only a subscript and a superscript stand above one another.
        bases = right[first:start][~small[:-1]]
        if not (small[-2:].all() and left[start] > bases.max(initial=left[first]) - em * 0.4):
            return False
    if rise < _LEVEL:
        return True
    is_nested = small[-2] and size[start] < size[start - 1] * _SMALLER and abs(gap) < _TOUCHING
    is_near = rise < _FARTHEST * (1.5 if is_nested else 1) and gap < 1
    return bool(is_near and min(size[before], size[after]) < em * _SMALLER)


def measure_raised_glyphs(characters: Characters) -> None:
    """Finds the small figures that a font itself draws above or below the baseline, and measures them so."""
    code = characters.code
    digits = (code >= ord("0")) & (code <= ord("9"))
    if characters.is_turned or not digits.any():
        return
    attached = characters.before == NOTHING
    beside = np.append(False, digits[:-1] & attached[1:]) | np.append(digits[1:] & attached[1:], False)
    places = ((digits | beside & _CAN_BE_RAISED.take(code, mode="clip")) & ~characters.unpainted).nonzero()[0]
    bottom, top = characters.ink_heights(places)
    is_dash = top - bottom < 0.15
    high = (bottom > np.where(is_dash, 0.42, 0.22)) & (top < 1.1) & (top > bottom)
    low = digits[places] & (top < 0.36) & (bottom < -0.04) & (top - bottom > 0.25)
    for shifted, rise in ((places[high], 0.35), (places[low], -0.15)):
        characters.baseline[shifted] += characters.size[shifted] * rise
        characters.size[shifted] *= 0.65


def _main(characters: Characters, start: int, end: int) -> int:
    """Returns a character that stands on the line's own baseline, in its own size."""
    sizes, baselines = characters.size[start:end].tolist(), characters.baseline[start:end].tolist()
    middle = sorted(sizes)[len(sizes) // 2]
    # Exponents can outnumber their base, but they are over half of its size.
    largest = max(size for size in set(sizes) if size < middle * 1.75 or size == middle)
    full = [place for place, size in enumerate(sizes) if largest * _SMALLER <= size <= largest]
    if len(full) * 8 < len(sizes):
        full = [place for place, size in enumerate(sizes) if size == middle]
    return start + sorted(full, key=baselines.__getitem__)[len(full) // 2]


def write_raised(characters: Characters) -> list[tuple[int, str]]:
    """Rewrites each raised or lowered run. Returns the place and the text of each note mark."""
    shifted = np.abs(np.diff(characters.baseline, prepend=0)) > characters.size * _LOWERED
    shifted &= (characters.before != NEW_LINE) & ~characters.unpainted  # OCR places words only roughly.
    runs = [run for start, end in characters.line_spans(shifted) for run in _runs(characters, start, end)]
    runs = _write_stacks(characters, runs)
    marks = _note_marks(characters, runs)
    found = []
    for run in runs:
        if run in marks:
            names = run.text.strip("[]()").replace("∗", "*").split(",")
            found += [(run.start, name) for name in names]
            characters.rewrite(run.start, run.end, "".join(f"[{name}]" for name in names))
            if not run.preceding and _is_attached(characters, run.end):
                characters.before[run.end] = SPACE
        elif not _is_plain(characters, run):
            characters.rewrite(run.start, run.end, run.written())
    return found


def _write_stacks(characters: Characters, runs: list[_Run]) -> list[_Run]:
    """Rewrites each pair of runs that stand above one another, and returns the other runs."""
    left, right = characters.left, characters.right
    stacked: set[_Run] = set()
    for one, other in pairwise(runs):
        if one.end != other.start or one in stacked or characters.before[one.end] in (NEW_LINE, WIDE_GAP):
            continue
        if left[other.start] > right[one.end - 1] - characters.size[one.start] * 0.2:
            continue
        top, bottom = (one, other) if one.is_raised else (other, one)
        text = bottom.written() + top.written()
        if _is_fraction(characters, top, bottom):
            parts = (
                run.text if run.text.isdecimal() or len(run.text) == 1 else f"({run.text})"
                for run in (top, bottom)
            )
            text = " " * one.preceding[-1:].isalnum() + "/".join(parts)
            text += (
                " "
                * characters.text(other.end, other.end + 1).isalnum()
                * _is_attached(characters, other.end)
            )
        characters.rewrite(one.start, other.end, text)
        stacked |= {one, other}
    return [run for run in runs if run not in stacked]


def _is_fraction(characters: Characters, top: _Run, bottom: _Run) -> bool:
    """Whether the runs are centred on one another, with a rule between them."""
    x, other = ((characters.left[run.start] + characters.right[run.end - 1]) / 2 for run in (top, bottom))
    if abs(x - other) > characters.size[top.start] * 0.1:
        return False
    low, high = characters.baseline[[bottom.start, top.start]]
    return any(bar.left < x < bar.right and low < -bar.height < high for bar in characters.bars)


def _is_attached(characters: Characters, at: int) -> bool:
    return at < len(characters) and bool(characters.before[at] == NOTHING)


def _is_plain(characters: Characters, run: _Run) -> bool:
    """Whether the run reads the same on the baseline, as in "1st", "Acme®" or the logo of LaTeX."""
    if not run.preceding or not run.is_raised:
        return False
    is_ordinal = run.preceding[-1].isdigit() and _ORDINAL.fullmatch(run.text)
    is_logo = run.preceding[-1] + run.text == "LA" and characters.text(run.end, run.end + 1) == "T"
    return bool(is_ordinal or is_logo or _SIGN.fullmatch(run.text))


def _runs(characters: Characters, start: int, end: int) -> list[_Run]:
    """Returns the runs of a line. Each cell of a table has a baseline of its own."""
    edges = [start, *(start + (characters.before[start:end] == WIDE_GAP).nonzero()[0]).tolist(), end]
    return [run for first, last in pairwise(edges) for run in _runs_in_cell(characters, first, last)]


def _runs_in_cell(characters: Characters, start: int, end: int) -> list[_Run]:
    main = _main(characters, start, end)
    em = characters.size[main]
    rise = (characters.baseline[start:end] - characters.baseline[main]) / em
    small = characters.size[start:end] < em * _SMALLER
    # Some programs raise a number without making it smaller.
    number = (characters.code[start:end] >= ord("0")) & (characters.code[start:end] <= ord("9"))
    sides = ((rise > _RAISED) & (small | (number & (rise < 0.6)))).astype(int) - ((rise < -_LOWERED) & small)
    runs, place = [], start
    for side, group in groupby(sides.tolist()):
        first, place = place, place + len(list(group))
        if not side or place - first > _LONGEST_RUN:
            continue
        if first > start and abs(characters.left[first] - characters.right[first - 1]) < em * _TOUCHING:
            characters.before[first] = NOTHING
        elif not small[first - start] and characters.before[first] != NOTHING:
            continue
        text = _nested(characters, first, place)
        runs.append(_Run(first, place, side > 0, text, characters.text(max(start, first - 8), first)))
    return runs


def _nested(characters: Characters, start: int, end: int) -> str:
    """Returns the text of a run, in which an exponent may have an exponent of its own."""
    if characters.size[start:end].min() < characters.size[start] * _SMALLER:
        for run in _runs_in_cell(characters, start, end):
            characters.rewrite(run.start, run.end, run.written())
    return characters.text(start, end).replace(" ", "") if end - start < 12 else characters.text(start, end)


def _note_marks(characters: Characters, runs: list[_Run]) -> set[_Run]:
    """A mark begins a note or follows prose. After a number or a symbol, the page must bear it out."""
    possible = [
        run for run in runs if run.is_raised and _MARKS.fullmatch(run.text) and not _is_plain(characters, run)
    ]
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
    return _is_attached(characters, run.end) and not _is_attached(characters, run.start)


def _begins_prose(characters: Characters, run: _Run) -> bool:
    return not (_is_attached(characters, run.end) and _ELEMENT.match(characters.text(run.end, run.end + 4)))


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
