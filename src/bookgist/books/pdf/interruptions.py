"""Joins a paragraph again after a page's end, a footnote, a figure or a sidebar has interrupted it."""

from collections.abc import Iterator

from bookgist.books.draft import LARGE
from bookgist.books.pdf.measures import BULLETS, Measures, is_entry, same_size
from bookgist.books.pdf.page import BROKEN
from bookgist.books.pdf.paragraphs import Kind, TypesetParagraph, begins_note, is_finished
from bookgist.books.structure.labels import read_label

_LONGEST_INTERRUPTION = 4  # In pages. Figures and tables may fill whole pages in the middle of a sentence.
_MOST_ASIDES = 60  # No more paragraphs than this are searched for the rest of a sentence.
_MOST_DOUBTS = 4  # A sidebar in the type of the body has no more paragraphs, with its title.


def join_interrupted(pieces: list[TypesetParagraph], measures: Measures) -> list[TypesetParagraph]:
    """Returns whole paragraphs in the order of their first lines, so an aside follows what it interrupted."""
    search = _Search(pieces, measures)
    found: list[TypesetParagraph] = []
    taken: set[int] = set()
    for place, paragraph in enumerate(pieces):
        if place not in taken:
            found.append(paragraph)
            rest = search.find_rest(place, taken)
            while rest is not None:
                paragraph.extend(pieces[rest])
                taken.add(rest)
                rest = search.find_rest(rest, taken)
    return found


class _Search:
    def __init__(self, pieces: list[TypesetParagraph], measures: Measures) -> None:
        self._pieces = pieces
        self._measures = measures

    def find_rest(self, place: int, taken: set[int]) -> int | None:
        """Returns the place of the piece that carries on this one after a page's end or an interruption."""
        piece = self._pieces[place]
        is_open = piece.full and piece.last.size <= self._measures.size * LARGE and not is_entry(piece.last)
        if piece.kind is not Kind.CODE and (not is_open or piece.is_caption):
            return None
        later = (
            at for at in range(place + 1, min(len(self._pieces), place + _MOST_ASIDES)) if at not in taken
        )
        if piece.kind is Kind.CODE:
            return self._rest_of_code(piece, later)
        return (self._rest_of_note if piece.is_small(self._measures) else self._rest_of_body)(piece, later)

    def _rest_of_code(self, piece: TypesetParagraph, later: Iterator[int]) -> int | None:
        for at in later:
            rest = self._pieces[at]
            if _has_turned(piece, rest) or not rest.is_small(self._measures):
                goes_on = (
                    rest.kind is Kind.CODE and _has_turned(piece, rest) and rest.page <= piece.last_page + 1
                )
                return at if goes_on and same_size(rest.first.size, piece.last.size) else None
        return None

    def _rest_of_note(self, piece: TypesetParagraph, later: Iterator[int]) -> int | None:
        """Small type goes on at the head of the next column, or at its foot if it is a footnote."""
        at_head = True
        for at in later:
            rest = self._pieces[at]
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
                    after.is_small(self._measures) or _has_turned(rest, after)
                    for after in self._pieces[at + 1 : at + 2]
                )
                if at_head or at_foot:
                    return at if _resumes(piece, rest, at_head or not is_finished(piece.last)) else None
            else:
                at_head = False
        return None

    def _rest_of_body(self, piece: TypesetParagraph, later: Iterator[int]) -> int | None:
        doubts = 0  # So many of the pieces in between may be part of the body.
        floated = False  # Something has come between that may stand in the middle of a column.
        for at in later:
            other = self._pieces[at]
            if other.page > piece.last_page + _LONGEST_INTERRUPTION or self._is_heading(at):
                break
            if other.is_caption or (
                other.kind is not Kind.PROSE
                and any(near.is_caption for near in self._pieces[at - 1 : at + 2])
            ):
                floated = True
            elif other.kind is Kind.LABELS or other.is_small(self._measures) or self._is_in_margin(other):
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
            if doubts > (_MOST_DOUBTS if piece.lines[1:] and not is_finished(piece.last) else 0):
                break
            if (
                doubts
                and other.full
                and other.lines[1:]
                and not is_finished(other.last)
                and self._measures.is_body(other.last)
            ):
                break  # Any rest is more likely this one's.
        return None

    def _is_heading(self, at: int) -> bool:
        """Whether large type begins a section, and is no quotation, caption or title of a sidebar."""
        piece = self._pieces[at]
        if (
            piece.first.size <= self._measures.size * LARGE
            or piece.lines[2:]
            or piece.is_caption
            or piece.kind is not Kind.PROSE
        ):
            return False
        return bool(read_label(piece.first.text)) or any(
            after.first.text[0].islower() for after in self._pieces[at + 1 : at + 2]
        )

    def _is_in_margin(self, piece: TypesetParagraph) -> bool:
        line, measures = piece.first, self._measures
        return not measures.fills_column(line) and measures.is_outside(
            line, measures.margin(piece.page, line.left)
        )


def _resumes(piece: TypesetParagraph, rest: TypesetParagraph, adjacent: bool) -> bool:
    """Whether the rest carries on the piece. Without a lower-case start, only asides may lie between."""
    above, line = piece.last, rest.first
    if line.text[0].islower():
        return adjacent or not is_finished(above)
    if not adjacent or is_finished(above) or line.text.startswith(BULLETS) or begins_note(line):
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
