"""Joins the lines of the pages into paragraphs, and keeps notes, captions and displays out of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import groupby, pairwise

from bookgist.books.cleaning import close_up_cjk, joint
from bookgist.books.draft import LARGE, Block, code_block, table_block
from bookgist.books.pdf.formulas import find_formulas, write_formula
from bookgist.books.pdf.listings import find_listings, without_number_columns, write_listing
from bookgist.books.pdf.measures import BULLETS, CAPTION, Measures, is_entry, same_size
from bookgist.books.pdf.page import BROKEN, Cell, Page, TextLine
from bookgist.books.pdf.spelling import Hyphens
from bookgist.books.pdf.tables import Row, find_tables
from bookgist.books.structure.labels import Rank, read_label

_FINISHED = re.compile(r"""([.!?:…。！？：」』।؟]\)?|\W["”’»])(\[\w{1,3}\]|\[[*†‡]+\])*$""")

_PARAGRAPH_STEP = 1.25  # In lines. A longer step down begins a paragraph.
_WIDE_STEP = 2.3  # In lines. A longer step down is a gap such as stands above a heading.
_INDENT = 0.6  # In ems. A line that begins farther in than the one above is indented.
_LONGEST_INTERRUPTION = 4  # In pages. Figures and tables may fill whole pages in the middle of a sentence.
_MOST_ASIDES = 60  # No more paragraphs than this are searched for the rest of a sentence.
_MOST_DOUBTS = 4  # A sidebar in the type of the body has no more paragraphs, with its title.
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

    @property
    def first(self) -> TextLine:
        return self.lines[0][1]

    @property
    def last(self) -> TextLine:
        return self.lines[-1][1]

    @property
    def page(self) -> int:
        return self.lines[0][0]

    @property
    def last_page(self) -> int:
        return self.lines[-1][0]

    @property
    def is_caption(self) -> bool:
        return bool(CAPTION.match(self.first.text))

    def extend(self, rest: "TypesetParagraph") -> None:
        self.lines += rest.lines
        self.full = rest.full


class Typesetting:
    def __init__(self, pages: list[Page], body_size: float) -> None:
        self._pages = pages
        self._hyphens = Hyphens(pages)
        self._measures = Measures(pages, body_size)

    def paragraphs(self) -> list[TypesetParagraph]:
        """Returns the paragraphs in the order of their first lines."""
        pieces = [piece for index in range(len(self._pages)) for piece in self._on_page(index)]
        found: list[TypesetParagraph] = []
        taken: set[int] = set()
        for place, paragraph in enumerate(pieces):
            if place not in taken:
                found.append(paragraph)
                rest: int | None = place
                while rest is not None and (rest := self._find_rest(pieces, rest, taken)) is not None:
                    paragraph.extend(pieces[rest])
                    taken.add(rest)
        return found

    def _on_page(self, index: int) -> list[TypesetParagraph]:
        lines = without_number_columns(list(self._without_side_notes(index)))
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
        measures = self._measures
        if len(note) > 1 or len(body) > 3 or not same_size(body[0].size, measures.size):
            return False
        outside = measures.is_outside(note[0], measures.margin(index, body[0].left))
        fills = abs(body[-1].right - body[0].left - measures.width) < measures.size / 3
        smaller = note[0].size < body[0].size and not same_size(note[0].size, body[0].size)
        return outside and (fills or smaller) and sum(map(str.isalpha, note[0].text)) > 2

    def _displays(self, index: int, lines: list[TextLine]) -> dict[int, TypesetParagraph]:
        """Returns the page's tables, code and formulas by the places of their first lines."""
        measures = self._measures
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
            and 0 < line.baseline - above.baseline < self._measures.leading * 1.1
            and line.left < above.left + line.size * _INDENT
            and not _is_finished(above)
            and self._is_full(lines, place - 1)
        )

    def _full_lines(self, lines: list[TextLine]) -> list[bool]:
        """Judges each line among those of its size, since a note may be drawn in between."""
        full = [False] * len(lines)
        sizes = [0 if self._measures.is_body(line) else round(line.size) for line in lines]
        for _, group in groupby(sorted(range(len(lines)), key=sizes.__getitem__), sizes.__getitem__):
            places = list(group)
            alike = [lines[place] for place in places]
            for at, place in enumerate(places):
                full[place] = self._is_full(alike, at)
        return full

    def _is_full(self, lines: list[TextLine], place: int) -> bool:
        """Whether the line ends because the next word would not have fitted."""
        line, measure = lines[place], self._measures.width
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
        size, leading = self._measures.size, self._measures.leading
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
        if abs(line.size - above.size) > size * 0.07 or line.text.startswith(BULLETS) or _begins_note(line):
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
            return not _is_finished(above) and line.text[0].islower() and len(above.text) > 30
        return not (_is_finished(above) and line.left > above.left + line.size * _INDENT)

    def _find_interleaved(
        self, found: list[TypesetParagraph], piece: TypesetParagraph
    ) -> TypesetParagraph | None:
        """Returns the paragraph directly above a line, if something beside it was drawn in between."""
        line = piece.first
        for paragraph in reversed(found[-4:-1]):
            above = paragraph.last
            if (
                paragraph.full
                and line.baseline - above.baseline > line.size * 0.8
                and self._continues(paragraph, piece)
            ):
                return paragraph
        return None

    def _gap(self, lines: list[TextLine], place: int) -> int:
        line = lines[place]
        if not place:
            return 2 if line.right - line.left < self._measures.width * 0.7 and not _is_finished(line) else 1
        return 2 if line.baseline - lines[place - 1].baseline > self._measures.leading * _WIDE_STEP else 1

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
        page, line = piece.lines[0]
        return (
            piece.kind is Kind.PROSE
            and line.size < self._measures.size * LARGE
            and all(len(line.text) < _LABEL_LENGTH for _, line in piece.lines)
            and not (
                len(line.text) > 3 and abs(line.left - self._measures.margin(page, line.left)) < line.size * 2
            )
            and not piece.is_caption
        )

    def _find_rest(self, pieces: list[TypesetParagraph], place: int, taken: set[int]) -> int | None:
        """Returns the place of the piece that carries on this one after a page's end or an interruption."""
        piece = pieces[place]
        is_open = piece.full and piece.last.size <= self._measures.size * LARGE and not is_entry(piece.last)
        if piece.kind is not Kind.CODE and (not is_open or piece.is_caption):
            return None
        later = (at for at in range(place + 1, min(len(pieces), place + _MOST_ASIDES)) if at not in taken)
        if piece.kind is Kind.CODE:
            return self._rest_of_code(piece, pieces, later)
        return (self._rest_of_note if self._is_small(piece) else self._rest_of_body)(piece, pieces, later)

    def _rest_of_code(
        self, piece: TypesetParagraph, pieces: list[TypesetParagraph], later: Iterator[int]
    ) -> int | None:
        for at in later:
            rest = pieces[at]
            if _has_turned(piece, rest) or not self._is_small(rest):
                goes_on = (
                    rest.kind is Kind.CODE and _has_turned(piece, rest) and rest.page <= piece.last_page + 1
                )
                return at if goes_on and same_size(rest.first.size, piece.last.size) else None
        return None

    def _rest_of_note(
        self, piece: TypesetParagraph, pieces: list[TypesetParagraph], later: Iterator[int]
    ) -> int | None:
        """Small type goes on at the head of the next column, or at its foot if it is a footnote."""
        at_head = True
        for at in later:
            rest = pieces[at]
            if not _has_turned(piece, rest):
                if rest.first.size >= piece.last.size:
                    break
            elif rest.page > piece.last_page + 1:
                break
            elif (
                rest.kind is Kind.PROSE
                and same_size(rest.first.size, piece.last.size)
                and not rest.is_caption
            ):
                at_foot = all(
                    self._is_small(after) or _has_turned(rest, after) for after in pieces[at + 1 : at + 2]
                )
                if at_head or at_foot:
                    return at if _resumes(piece, rest, at_head or not _is_finished(piece.last)) else None
            else:
                at_head = False
        return None

    def _rest_of_body(
        self, piece: TypesetParagraph, pieces: list[TypesetParagraph], later: Iterator[int]
    ) -> int | None:
        doubts = 0  # So many of the pieces in between may be part of the body.
        floated = False  # Something has come between that may stand in the middle of a column.
        for at in later:
            other = pieces[at]
            if other.page > piece.last_page + _LONGEST_INTERRUPTION or self._is_heading(pieces, at):
                break
            if other.is_caption or (
                other.kind is not Kind.PROSE and any(near.is_caption for near in pieces[at - 1 : at + 2])
            ):
                floated = True
            elif other.kind is Kind.LABELS or self._is_small(other) or self._is_in_margin(other):
                continue
            elif other.kind in (Kind.CODE, Kind.FORMULA) or other.first.text.startswith(BULLETS):
                break
            elif other.kind is Kind.TABLE or not same_size(other.first.size, piece.last.size):
                doubts += 1
                floated |= other.kind is Kind.PROSE
            elif ((turned := _has_turned(piece, other)) or floated) and _resumes(
                piece, other, turned and not doubts
            ):
                return at
            else:
                doubts += 1
            if doubts > (_MOST_DOUBTS if piece.lines[1:] and not _is_finished(piece.last) else 0):
                break
            if (
                doubts
                and other.full
                and other.lines[1:]
                and not _is_finished(other.last)
                and self._measures.is_body(other.last)
            ):
                break  # Any rest is more likely this one's.
        return None

    def _is_heading(self, pieces: list[TypesetParagraph], at: int) -> bool:
        """Whether large type begins a section, and is no quotation, caption or title of a sidebar."""
        piece = pieces[at]
        if (
            piece.first.size <= self._measures.size * LARGE
            or piece.lines[2:]
            or piece.is_caption
            or piece.kind is not Kind.PROSE
        ):
            return False
        return bool(read_label(piece.first.text)) or any(
            after.first.text[0].islower() for after in pieces[at + 1 : at + 2]
        )

    def _is_in_margin(self, piece: TypesetParagraph) -> bool:
        line, measures = piece.first, self._measures
        return not measures.fills_column(line) and measures.is_outside(
            line, measures.margin(piece.page, line.left)
        )

    def _is_small(self, piece: TypesetParagraph) -> bool:
        line = piece.first
        return (
            piece.kind is Kind.PROSE and line.size < self._measures.size and not self._measures.is_body(line)
        )

    def block(self, paragraph: TypesetParagraph) -> Block:
        lines = [line for _, line in paragraph.lines]
        first_page = paragraph.lines[0][0]
        starts = {first_page: 0}
        if paragraph.kind is Kind.TABLE:
            rows = [[[line.text for line in cell] for cell in row] for row in paragraph.rows]
            block = table_block(
                [[close_up_cjk("".join(self._unwrap(cell)).rstrip()) for cell in row] for row in rows]
            )
        elif paragraph.kind is Kind.FORMULA:
            block = Block(f"$$\n{write_formula(lines, self._pages[first_page].bars)}\n$$", verbatim=True)
        else:
            if paragraph.kind is Kind.CODE:
                texts = write_listing(paragraph.lines, self._measures)
                block = code_block("".join(texts).rstrip())
                length = block.text.index("\n") + 1
            else:
                large = self._measures.size * LARGE
                texts = self._unwrap(
                    [line.text if line.size > large else close_up_cjk(line.text) for line in lines]
                )
                block = Block("".join(texts).rstrip(), paragraph.gap, bold=lines[0].bold)
                length = 0
            for (page, _), text in zip(paragraph.lines, texts, strict=True):
                starts.setdefault(page, min(length, len(block.text)))
                length += len(text)
        size = max(line.size for line in lines[:2])
        block.size = 1.0 if block.verbatim else round(size / self._measures.size, 2)
        is_footnote = self._is_small(paragraph) and _begins_note(lines[0])
        is_caption = paragraph.is_caption and block.size <= LARGE
        block.aside = is_footnote or is_caption or paragraph.kind is Kind.LABELS
        block.pages = tuple([(at, self._pages[page].label) for page, at in starts.items()])
        return block

    def _unwrap(self, texts: list[str]) -> list[str]:
        """Returns each line's text with what joins it to the next."""
        return [
            text[:-1] + self._hyphens.between(text[:-1], after)
            if text.endswith(BROKEN)
            else text + joint(text, after)
            for text, after in zip(texts, [*texts[1:], ""], strict=False)
        ]


def _is_in_narrow_column(lines: list[TextLine], place: int) -> bool:
    """Whether the line fills a sidebar, or the room beside one. Unlike verse, it has lower-case starts."""
    line = lines[place]
    if line.text.count(" ") < 2 or line.text[-1].isdigit() or place + 1 == len(lines):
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


def _resumes(piece: TypesetParagraph, rest: TypesetParagraph, adjacent: bool) -> bool:
    """Whether the rest carries on the piece. Without a lower-case start, only asides may lie between."""
    above, line = piece.last, rest.first
    if line.text[0].islower():
        return adjacent or not _is_finished(above)
    if not adjacent or _is_finished(above) or line.text.startswith(BULLETS) or _begins_note(line):
        return False
    if above.text.endswith(BROKEN):
        return True
    label = read_label(line.text)
    return line.bold == above.bold and not (label and not label.title)


def _has_turned(piece: TypesetParagraph, other: TypesetParagraph) -> bool:
    """Whether the other piece is on a later page, or in the next column."""
    above, line = piece.last, other.first
    return other.page > piece.last_page or (
        line.baseline < above.baseline and line.left > above.right - line.size
    )


def _is_finished(line: TextLine) -> bool:
    return bool(_FINISHED.search(line.text, max(0, len(line.text) - 16)))


def _begins_note(line: TextLine) -> bool:
    return bool(line.marks) and line.text.startswith(f"[{line.marks[0]}]")


def _overflows(line: TextLine, following: str, edge: float) -> bool:
    """Whether the first word of the following text would have reached the edge on this line."""
    word = len(following.partition(" ")[0]) if following[0] < "\u2e80" else 1
    return line.right + (word + 2) * (line.right - line.left) / len(line.text) >= edge


def _is_label_in_two_lines(word: TypesetParagraph, number: TextLine) -> bool:
    brief = len(word.lines) == 1 and len(number.text) < 20
    label = read_label(f"{word.first.text} {number.text}") if brief else None
    return label is not None and label.rank in (Rank.CHAPTER, Rank.PART) and not label.title
