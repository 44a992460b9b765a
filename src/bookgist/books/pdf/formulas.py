"""Finds the display formulas on a page, and writes each in one piece."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from bookgist.books.cleaning import lowered, raised
from bookgist.books.pdf.measures import BULLETS, Measures, Span
from bookgist.books.pdf.page import BROKEN, Bar, Cell, TextLine

UNREADABLE = "[unreadable formula]"

# Distances are in ems.
_SET_OFF = 1.8  # A display begins farther from the margin than a paragraph's first line.
_REACH = 2.0  # The next part of a display has its baseline this near.
_STACKED = 1.45  # A numerator or a limit has its baseline this near to its bar or its operator.
_NEW_ROW = 0.95  # The baselines within one row of a display follow each other more closely.
_SMALL = 0.85  # Limits have at most this share of the size.
_MOST_PIECES = 300  # Anything with more is a drawing.

_WORDS = re.compile(r"[^\W\d_]{3,}|[\u3040-\u9fff]")
_SIGN = re.compile("[=<>±×÷+→←⇒⇔\u2200-\u2211\u2213-\u221d\u221f-\u22ff]")
_OPERATOR = re.compile(r"([∑∏∐∫∬∭∮⋀⋁⋂⋃⨁⨂]|\b(?:lim|max|min|sup|inf)\b)([⁰¹²³⁴-ⁿⁱ]*|\^\(\S*\))$")
_LIMIT_BEFORE_SIGN = re.compile(
    r"(?<![\w)\]])([⁰¹²³⁴-ⁿⁱ]+) ?([∑∏][₀-ₜᵢⱼ]*)"
)  # A wide limit begins left of its sign.
_EXPONENT_IN_TWO = re.compile(r"\^\(([^()]*)\)([⁰¹²³⁴-ⁿⁱ]+)")
_MATRIX_IN_BRACKETS = re.compile(r"\[(\[[^][]*;[^][]*\])\]")
_TERM = re.compile(r"[\w.!′]+|\([^()]*\)|√\([^()]*\)")
_BRACKET_PART = re.compile("[\u239b-\u23b3\uf8e5-\uf8fe]")
_UNKNOWN = re.compile("[\ue000-\uf8ff\ufffd]")
_STYLED = re.compile("[\U0001d400-\U0001d7ffℎ]")


class _Piece(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    height: float = 0  # How far its highest and lowest baselines are from its own.


def find_formulas(lines: list[TextLine], page: int, measures: Measures) -> Iterator[Span]:
    floor = 0
    for place, line in enumerate(lines):
        if place < floor or not line.mathematical:
            continue
        margin = measures.margin(page, line.left)
        if not _is_set_off(lines, place, margin, measures):
            continue
        start, end = place, place + 1
        top = bottom = line.baseline
        for step in (1, -1):
            while floor <= (near := end if step > 0 else start - 1) < len(lines):
                other = lines[near]
                distance = max(top - other.baseline, other.baseline - bottom) / measures.size
                # A tall part, such as a matrix, begins well above the part to its left.
                beside = (
                    other.left > lines[near - 1].right - measures.size
                    if step > 0
                    else other.right < lines[near + 1].left + measures.size
                )
                if distance > _REACH * (3 if beside else 1) or not _is_part(
                    other, distance, margin, measures
                ):
                    break
                top, bottom = min(top, other.baseline), max(bottom, other.baseline)
                start, end = min(start, near), max(end, near + 1)
        text = " ".join(line.text for line in lines[start:end])
        # The labels of a drawing have no signs, and "==" belongs to a program.
        if _SIGN.search(text) and "==" not in text and any(map(str.isalnum, text)):
            yield start, end
        floor = end


def _is_set_off(lines: list[TextLine], place: int, margin: float, measures: Measures) -> bool:
    """Whether a line of mathematics stands by itself, and is not a line of a paragraph or a list."""
    line = lines[place]
    if line.text.startswith(BULLETS) or line.size > measures.size * 1.3:
        return False
    above = lines[place - 1] if place else None
    if above and not above.mathematical and len(_WORDS.findall(above.text)) > 2:
        step = line.baseline - above.baseline
        if (
            step < measures.leading * 1.15
            and line.left < above.left + measures.size * _SET_OFF
            and step > -measures.size
        ):
            return False
    return line.left > margin + measures.size * _SET_OFF or (
        "=" in line.text and not re.search(r"\b[^\W\d]{2,} [\w(]", line.text)
    )


def _is_part(line: TextLine, distance: float, margin: float, measures: Measures) -> bool:
    if line.monospaced or line.size > measures.size * 2.5 or line.text.startswith(BULLETS):
        return False
    words = len(_WORDS.findall(line.text))
    if line.left < margin + measures.size * _SET_OFF:
        return line.mathematical and not words
    return line.mathematical or not words or (words < 5 and distance < _NEW_ROW)


def write_formula(lines: list[TextLine], bars: tuple[Bar, ...]) -> str:
    """Returns a line of text for each row of the display."""
    cells = [(line, cell) for line in lines for cell in line.parts]
    pieces = [_Piece(text, *cell[1:]) for line, cell in cells if (text := _plain(cell.text, line.marks))]
    if not pieces or len(pieces) > _MOST_PIECES:
        return " ".join([UNREADABLE, *(piece.text for piece in pieces)])
    em = sorted(piece.size for piece in pieces)[len(pieces) * 3 // 4]
    pieces = _with_limits(pieces, em)
    top, bottom = min(piece.baseline for piece in pieces), max(piece.baseline for piece in pieces)
    near = [bar for bar in bars if top - em * _STACKED < bar.height < bottom][:_MOST_PIECES]
    for bar in sorted(near, key=lambda bar: bar.right - bar.left):
        pieces = _with_bar(pieces, bar, em)
    rows: list[list[_Piece]] = []
    brackets = _tall_brackets([cell for _, cell in cells], em)
    for level in _levels(pieces, em * _NEW_ROW):
        if not (
            rows
            and any(top < rows[-1][-1].baseline and level[0].baseline < bottom for top, bottom in brackets)
        ):
            rows.append([])
        rows[-1] += level
    text = "\n".join(_write_row(row, em) for row in rows)
    text = _MATRIX_IN_BRACKETS.sub(r"\1", _LIMIT_BEFORE_SIGN.sub(r"\2\1", text))
    text = _EXPONENT_IN_TWO.sub(
        lambda found: raised(found[1] + unicodedata.normalize("NFKC", found[2])), text
    )
    # These signs come in pairs, so one on its own shows that the font gives the wrong characters.
    unpaired = any(text.count(opening) != text.count(closing) for opening, closing in ("⌈⌉", "⌊⌋"))
    return f"{UNREADABLE} {_UNKNOWN.sub('?', text)}" if unpaired or _UNKNOWN.search(text) else text


def _tall_brackets(cells: list[Cell], em: float) -> list[tuple[float, float]]:
    """Returns the top and the bottom of each bracket that is built of parts."""
    heights: dict[int, list[float]] = defaultdict(list)
    for cell in cells:
        if _BRACKET_PART.match(cell.text):
            heights[round(cell.left)].append(cell.baseline)
    return [(min(parts) - em, max(parts) + em) for parts in heights.values()]


def _plain(text: str, marks: tuple[str, ...]) -> str:
    for mark in marks:  # In a formula, what looks like a note's mark is an exponent.
        text = text.replace(f"[{mark}]", raised(mark))
    text = _BRACKET_PART.sub("", text.replace(BROKEN, "-"))
    return _STYLED.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text).strip()


def _with_limits(pieces: list[_Piece], em: float) -> list[_Piece]:
    """Joins the limits of a sum or an integral to its sign."""
    for sign in list(pieces):
        found = _OPERATOR.search(sign.text)
        if not found or sign.size < em * _SMALL:
            continue
        left = sign.right - em * 2 if found.start() else sign.left
        limits = [
            piece
            for piece in pieces
            if piece.size < em * _SMALL
            and piece.left < sign.right + em * 0.3
            and piece.right > left
            and abs(piece.baseline - sign.baseline) < em * _REACH
        ]
        if not limits:
            continue
        over = _side_by_side([piece for piece in limits if piece.baseline < sign.baseline], em)
        below = _levels([piece for piece in limits if piece.baseline >= sign.baseline], em / 2)
        under = ", ".join(_side_by_side(level, em) for level in below)
        text = f"{sign.text[: found.end(1)]}{under and lowered(under)}{over and raised(over)}{found[2]} "
        pieces = [
            sign._replace(text=text),
            *(piece for piece in pieces if piece is not sign and piece not in limits),
        ]
    return pieces


def _with_bar(pieces: list[_Piece], bar: Bar, em: float) -> list[_Piece]:
    """Makes one piece of a fraction or a root."""
    within = [
        piece
        for piece in pieces
        if bar.left - em / 3 < piece.left < bar.right - em / 8
        and bar.left + em / 8 < piece.right < bar.right + em / 3
        and abs(piece.baseline - bar.height) < em * _STACKED + piece.height
    ]
    over = [piece for piece in within if piece.baseline < bar.height]
    under = [piece for piece in within if piece.baseline > bar.height]
    root = next(
        (
            piece
            for piece in pieces
            if piece.text.endswith("√")
            and abs(piece.right - bar.left) < em / 3
            and abs(piece.baseline - bar.height) < em * _STACKED
        ),
        None,
    )
    if root and under:
        under = _levels(under, em * _NEW_ROW)[0]
        used = [root, *under]
        whole = under[0]._replace(
            text=f"{root.text}({_write_row(under, em)})", left=root.left, right=bar.right
        )
    elif over and under:
        used = within
        text = "/".join(_term(_write_row(side, em)) for side in (over, under))
        height = max(abs(piece.baseline - bar.height) + piece.height for piece in within)
        whole = _Piece(f" {text} ", bar.left, bar.right, bar.height + em / 4, em, height)
    else:
        return pieces
    return [*(piece for piece in pieces if piece not in used), whole]


def _term(text: str) -> str:
    is_one_factor = _TERM.fullmatch(text) and not re.match(r"[\d.]+[^\W\d]", text)
    return text if is_one_factor else f"({text})"


def _levels(pieces: list[_Piece], apart: float) -> list[list[_Piece]]:
    """Groups the pieces by their baselines, from the top."""
    levels: list[list[_Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.baseline):
        if not levels or piece.baseline - levels[-1][-1].baseline > apart:
            levels.append([])
        levels[-1].append(piece)
    return levels


def _write_row(pieces: list[_Piece], em: float) -> str:
    """Pieces that stand above each other with no bar, as in a matrix, are written as [a b; c d]."""
    stacks: list[list[_Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.left):
        if not stacks or piece.left > max(other.right for other in stacks[-1]) - em / 4:
            stacks.append([])
        stacks[-1].append(piece)
    groups: list[list[_Piece]] = []
    tall = False
    for stack in stacks:
        was_tall, tall = tall, len(_levels(stack, em / 2)) > 1
        groups[-1:] = [groups[-1] + stack] if tall and was_tall else [*groups[-1:], stack]
    written = []
    for group in groups:
        levels = [_side_by_side(level, em) for level in _levels(group, em / 2)]
        text = f"[{'; '.join(levels)}]" if len(levels) > 1 else levels[0] if len(group) > 1 else group[0].text
        written.append(group[0]._replace(text=text, right=max(piece.right for piece in group)))
    return _side_by_side(written, em)


def _side_by_side(pieces: list[_Piece], em: float) -> str:
    ordered = sorted(pieces, key=lambda piece: piece.left)
    texts = [piece.text for piece in ordered[:1]]
    for before, piece in pairwise(ordered):
        texts.append(" " * (piece.left - before.right > em / 7) + piece.text)
    return re.sub(r"(?<=[(\[]) | (?=[)\],.]( |$))", "", " ".join("".join(texts).split()))
