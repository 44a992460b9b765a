"""Joins the lines of the pages into paragraphs, and sets code, tables and formulas apart."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import groupby, pairwise

from bookgist.books.cleaning import close_up_cjk, joint
from bookgist.books.draft import LARGE, Block, code_block, table_block
from bookgist.books.pdf.formulas import find_formulas, write_formula
from bookgist.books.pdf.listings import (
    find_listings,
    with_commented_code,
    without_number_columns,
    write_listing,
)
from bookgist.books.pdf.measures import BULLETS, CAPTION, Measures, is_entry, same_size
from bookgist.books.pdf.page import BROKEN, Cell, Page, TextLine
from bookgist.books.pdf.spelling import Hyphens
from bookgist.books.pdf.tables import Row, find_tables
from bookgist.books.structure.labels import Rank, read_label

_FINISHED = re.compile(r"""([.!?:…。！？：」』।؟]\)?|\W["”’»])(\[\w{1,3}\]|\[[*†‡]+\])*$""")

_PARAGRAPH_STEP = 1.25  # In lines. A longer step down begins a paragraph.
_WIDE_STEP = 2.3  # In lines. A longer step down is a gap such as stands above a heading.
_INDENT = 0.6  # In ems. A line that begins farther in than the one above is indented.
_LABEL_LENGTH = 30  # In characters. A label in a drawing is shorter.


class Kind(Enum):
    PROSE = auto()
    CODE = auto()
    TABLE = auto()
    FORMULA = auto()
    LABELS = auto()  # The scattered words of a drawing.


@dataclass(slots=True)
class TypesetParagraph:
    lines: list[tuple[int, TextLine]]  # Each comes with the index of its page.
    kind: Kind = Kind.PROSE
    gap: int = 1
    full: bool = False  # Its last line ends because the next word would not have fitted.
    rows: list[Row] = field(default_factory=list)
    first: TextLine = field(init=False)
    last: TextLine = field(init=False)
    page: int = field(init=False)
    last_page: int = field(init=False)

    def __post_init__(self) -> None:
        self.page, self.first = self.lines[0]
        self.last_page, self.last = self.lines[-1]

    @property
    def is_caption(self) -> bool:
        return bool(CAPTION.match(self.first.text))

    def is_small(self, measures: Measures) -> bool:
        """Whether it is prose in smaller type than the body's."""
        return (
            self.kind is Kind.PROSE and self.first.size < measures.size and not measures.is_body(self.first)
        )

    def extend(self, rest: "TypesetParagraph") -> None:
        self.lines += rest.lines
        self.last_page, self.last, self.full = rest.last_page, rest.last, rest.full


class Typesetting:
    def __init__(self, pages: list[Page], body_size: float) -> None:
        self._pages = pages
        self._hyphens = Hyphens(pages)
        self.measures = Measures(pages, body_size)

    def paragraphs(self) -> list[TypesetParagraph]:
        """Returns the paragraphs in reading order. Each ends with its page, or where it is interrupted."""
        return [piece for index in range(len(self._pages)) for piece in self._on_page(index)]

    def _on_page(self, index: int) -> list[TypesetParagraph]:
        lines = with_commented_code(without_number_columns(list(self._without_side_notes(index))))
        displays = self._displays(index, lines)
        full = self._full_lines(lines)
        found: list[TypesetParagraph] = []
        place = 0
        while place < len(lines):
            piece = displays.get(place) or TypesetParagraph([(index, lines[place])], full=full[place])
            if found and self._continues(found[-1], piece):
                found[-1].extend(piece)
            elif beside := self._find_interleaved(found, piece):
                beside.extend(piece)
            else:
                piece.gap = self._gap(lines, place)
                found.append(piece)
            place += len(piece.lines)
        return list(self._with_labels_joined(_with_floats_in_place(found)))

    def _without_side_notes(self, index: int) -> Iterator[TextLine]:
        """Yields the page's lines. A note in the margin is parted from the line of the body beside it."""
        for line in self._pages[index].lines:
            cuts = (len(line.cells) - 1, 1) if line.cells and not line.monospaced else ()
            for cut in cuts:
                first, second = line.cells[:cut], line.cells[cut:]
                if self._is_side_note(index, second, first) or self._is_side_note(index, first, second):
                    yield from (line.of_cells(first), line.of_cells(second))
                    break
            else:
                yield line

    def _is_side_note(self, index: int, note: tuple[Cell, ...], body: tuple[Cell, ...]) -> bool:
        measures = self.measures
        if len(note) > 1 or len(body) > 3 or not same_size(body[0].size, measures.size):
            return False
        outside = measures.is_outside(note[0], measures.margin(index, body[0].left))
        fills = abs(body[-1].right - body[0].left - measures.width) < measures.size / 3
        smaller = note[0].size < body[0].size and not same_size(note[0].size, body[0].size)
        return outside and (fills or smaller) and sum(map(str.isalpha, note[0].text)) > 2

    def _displays(self, index: int, lines: list[TextLine]) -> dict[int, TypesetParagraph]:
        """Returns the page's tables, code and formulas by the places of their first lines."""
        measures = self.measures
        found: dict[int, TypesetParagraph] = {}
        free = [True] * len(lines)

        def add(start: int, end: int, kind: Kind) -> TypesetParagraph:
            free[start:end] = [False] * (end - start)
            found[start] = TypesetParagraph([(index, line) for line in lines[start:end]], kind)
            return found[start]

        def stretches() -> list[tuple[int, list[TextLine]]]:
            runs = (list(run) for is_free, run in groupby(range(len(lines)), free.__getitem__) if is_free)
            return [(run[0], lines[run[0] : run[-1] + 1]) for run in runs]

        for (start, end), rows in find_tables(lines, measures):
            add(start, end, Kind.TABLE).rows = rows
        for offset, stretch in stretches():
            for start, end in find_listings(stretch, measures):
                if end - start > 2 or not self._is_in_sentence(lines, offset + start):
                    add(offset + start, offset + end, Kind.CODE)
        for offset, stretch in stretches():
            for start, end in find_formulas(stretch, index, measures):
                add(offset + start, offset + end, Kind.FORMULA)
        return found

    def _is_in_sentence(self, lines: list[TextLine], place: int) -> bool:
        """Whether a line in a typewriter font, such as a long address, only carries on the line above."""
        above, line = lines[place - 1], lines[place]
        return (
            place > 0
            and 0 < line.baseline - above.baseline < self.measures.leading * 1.1
            and line.left < above.left + line.size * _INDENT
            and not is_finished(above)
            and self._is_full(lines, place - 1)
        )

    def _full_lines(self, lines: list[TextLine]) -> list[bool]:
        """Judges each line among those of its size, since a note may be drawn in between."""
        full = [False] * len(lines)
        sizes = [0 if self.measures.is_body(line) else round(line.size) for line in lines]
        for _, group in groupby(sorted(range(len(lines)), key=sizes.__getitem__), sizes.__getitem__):
            places = list(group)
            alike = [lines[place] for place in places]
            for at, place in enumerate(places):
                full[place] = self._is_full(alike, at)
        return full

    def _is_full(self, lines: list[TextLine], place: int) -> bool:
        """Whether the line ends because the next word would not have fitted."""
        line, measure = lines[place], self.measures.width
        width = line.right - line.left
        if width >= measure * 0.98 or line.text.endswith(BROKEN):
            return True
        following = lines[place + 1].text if place + 1 < len(lines) else "word"
        if width >= measure * 0.55:
            near = lines[max(0, place - 4) : place + 5]
            column = [other.right for other in near if other.left < line.right]
            if _overflows(line, following, min(max(column, default=line.right), line.left + measure * 1.02)):
                return True
        return _is_in_narrow_column(lines, place)

    def _continues(self, paragraph: TypesetParagraph, piece: TypesetParagraph) -> bool:
        """Whether a line carries on the paragraph above it in the same column."""
        if paragraph.kind is not Kind.PROSE or piece.kind is not Kind.PROSE:
            return False
        size, leading = self.measures.size, self.measures.leading
        above, line = paragraph.last, piece.first
        step = line.baseline - above.baseline
        if abs(step) < above.size * 0.5 and line.left >= above.right - above.size:
            # It is the same row, unless it is a note in the margin.
            apart = line.left > above.right + above.size / 2
            return not (apart and (paragraph.full or not same_size(line.size, above.size)))
        if above.text.isalpha() and _is_label_in_two_lines(paragraph, line):
            return True
        if step < 0 or (paragraph.full and (line.left > above.right or line.right < above.left)):
            return False
        if above.text.endswith(BROKEN) and abs(line.size - above.size) < size * 0.15 and step < leading * 1.6:
            return True
        if abs(line.size - above.size) > size * 0.07 or line.text.startswith(BULLETS) or begins_note(line):
            return False
        if step > leading * _PARAGRAPH_STEP * max(1, line.size / size):
            return False
        if line.size > size * LARGE:  # A heading may have several lines.
            label = read_label(line.text)
            return not (label and label.is_certain)
        if line.bold != above.bold and not line.text[0].islower():
            return False
        if is_entry(above):
            return False
        if not paragraph.full or " ... " in above.text[-12:]:
            return not is_finished(above) and line.text[0].islower() and len(above.text) > 30
        return not (is_finished(above) and line.left > above.left + line.size * _INDENT)

    def _find_interleaved(
        self, found: list[TypesetParagraph], piece: TypesetParagraph
    ) -> TypesetParagraph | None:
        """Returns the paragraph directly above a line, if something beside it was drawn in between."""
        for paragraph in found[-2:-5:-1]:
            if (
                paragraph.full
                and piece.first.baseline - paragraph.last.baseline > piece.first.size * 0.8
                and self._continues(paragraph, piece)
            ):
                return paragraph
        return None

    def _gap(self, lines: list[TextLine], place: int) -> int:
        line = lines[place]
        if not place:
            return 2 if line.right - line.left < self.measures.width * 0.7 and not is_finished(line) else 1
        return 2 if line.baseline - lines[place - 1].baseline > self.measures.leading * _WIDE_STEP else 1

    def _with_labels_joined(self, found: list[TypesetParagraph]) -> Iterator[TypesetParagraph]:
        """Makes one paragraph of the labels of a drawing, which are short and do not run down the page."""
        for short, group in groupby(found, self._may_be_label):
            run = list(group)
            rises = sum(b.first.baseline < a.last.baseline + 1 for a, b in pairwise(run)) if short else 0
            if len(run) > 2 and rises * 5 >= len(run):
                yield TypesetParagraph([line for piece in run for line in piece.lines], Kind.LABELS)
            else:
                yield from run

    def _may_be_label(self, piece: TypesetParagraph) -> bool:
        page, line = piece.page, piece.first
        return (
            len(line.text) < _LABEL_LENGTH
            and piece.kind is Kind.PROSE
            and line.size < self.measures.size * LARGE
            and all(len(line.text) < _LABEL_LENGTH for _, line in piece.lines[1:])
            and not (
                len(line.text) > 3 and abs(line.left - self.measures.margin(page, line.left)) < line.size * 2
            )
            and not piece.is_caption
        )

    def block(self, paragraph: TypesetParagraph) -> Block:
        lines = [line for _, line in paragraph.lines]
        starts = {paragraph.page: 0}
        if paragraph.kind is Kind.TABLE:
            rows = [[[line.text for line in cell] for cell in row] for row in paragraph.rows]
            block = table_block(
                [[close_up_cjk("".join(self._unwrap(cell)).rstrip()) for cell in row] for row in rows]
            )
        elif paragraph.kind is Kind.FORMULA:
            block = Block(f"$$\n{write_formula(lines, self._pages[paragraph.page].bars)}\n$$", verbatim=True)
        else:
            if paragraph.kind is Kind.CODE:
                texts = write_listing(paragraph.lines, self.measures)
                block = code_block("".join(texts).rstrip())
                length = block.text.index("\n") + 1
            else:
                large = self.measures.size * LARGE
                texts = self._unwrap(
                    [line.text if line.size > large else close_up_cjk(line.text) for line in lines]
                )
                block = Block("".join(texts).rstrip(), paragraph.gap, bold=lines[0].bold)
                length = 0
            for (page, _), text in zip(paragraph.lines, texts, strict=True):
                if page not in starts:
                    starts[page] = min(length, len(block.text))
                length += len(text)
        size = max([line.size for line in lines[:2]])
        block.size = 1.0 if block.verbatim else round(size / self.measures.size, 2)
        is_footnote = begins_note(lines[0]) and paragraph.is_small(self.measures)
        is_caption = paragraph.is_caption and block.size <= LARGE
        block.aside = is_footnote or is_caption or paragraph.kind is Kind.LABELS
        block.pages = tuple([(at, self._pages[page].label) for page, at in starts.items()])
        return block

    def _unwrap(self, texts: list[str]) -> list[str]:
        """Returns each line's text with what joins it to the next."""
        if len(texts) == 1 and not texts[0].endswith(BROKEN):
            return texts
        return [
            text[:-1] + self._hyphens.between(text[:-1], after)
            if text.endswith(BROKEN)
            else text + joint(text, after)
            for text, after in zip(texts, [*texts[1:], ""], strict=False)
        ]


def _is_in_narrow_column(lines: list[TextLine], place: int) -> bool:
    """Whether the line fills a sidebar, or the room beside one. Unlike verse, it has lower-case starts."""
    line = lines[place]
    if place + 1 == len(lines) or abs(lines[place + 1].left - line.left) >= 2 or line.monospaced:
        return False
    if line.text.count(" ") < 2 or line.text[-1].isdigit():
        return False
    for start in range(max(0, place - 2), min(place + 1, len(lines) - 2)):
        a, b, c = lines[start : start + 3]
        if (
            (b.text[0].islower() or c.text[0].islower())
            and abs(a.left - b.left) + abs(b.left - c.left) < 2
            and 0 < b.baseline - a.baseline < line.size * 1.6
            and 0 < c.baseline - b.baseline < line.size * 1.6
        ):
            edge = max(a.right, b.right, c.right)
            if all(
                _overflows(*pair, edge) for pair in ((a, b.text), (b, c.text), (line, lines[place + 1].text))
            ):
                return True
    return False


def _with_floats_in_place(found: list[TypesetParagraph]) -> list[TypesetParagraph]:
    """Moves sidebars and notes that are drawn before the rest of a page down to where they stand."""
    turns = (
        at
        for at in range(1, len(found))
        if found[at].first.baseline < found[0].first.baseline - found[0].first.size * 2
    )
    turn = next(turns, 0)
    floats, rest = found[:turn], found[turn:]
    if not floats or sum(len(piece.lines) for piece in floats) * 2 > sum(len(piece.lines) for piece in rest):
        return found
    top, right = floats[0].first.baseline, max(piece.first.right for piece in floats)
    if rest[0].first.left > right:  # It is the next column.
        return found
    place = next((at for at, piece in enumerate(rest) if piece.first.baseline > top), len(rest))
    return rest[:place] + floats + rest[place:]


def is_finished(line: TextLine) -> bool:
    return not line.text[-1:].isalnum() and bool(_FINISHED.search(line.text[-16:]))


def begins_note(line: TextLine) -> bool:
    return bool(line.marks) and line.text.startswith(f"[{line.marks[0]}]")


def _overflows(line: TextLine, following: str, edge: float) -> bool:
    """Whether the first word of the following text would have reached the edge on this line."""
    word = len(following.partition(" ")[0]) if following[0] < "\u2e80" else 1
    return line.right + (word + 2) * (line.right - line.left) / len(line.text) >= edge


def _is_label_in_two_lines(word: TypesetParagraph, number: TextLine) -> bool:
    brief = len(word.lines) == 1 and len(number.text) < 20
    label = read_label(f"{word.first.text} {number.text}") if brief else None
    return label is not None and label.rank in (Rank.CHAPTER, Rank.PART) and not label.title
