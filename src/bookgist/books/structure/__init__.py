"""Finds a draft's chapters. What the file declares comes first, then what its pages show."""

from typing import NamedTuple

from bookgist.books.book import Unit
from bookgist.books.draft import BookDraft
from bookgist.books.structure.contents import mark_contents
from bookgist.books.structure.inferred import infer_headings
from bookgist.books.structure.labels import Rank, read_label
from bookgist.books.structure.layout import FoundHeading, Layout, Role
from bookgist.books.structure.matter import mark_wrappers
from bookgist.books.structure.outline import marked_entries, outline_headings
from bookgist.books.structure.title import find_title
from bookgist.books.structure.units import build_units
from bookgist.books.structure.unnumbered import unnumbered_peers

__all__ = ["Structure", "find_structure"]


class Structure(NamedTuple):
    title: str
    author: str | None
    units: list[Unit]
    warnings: list[str]  # Each says why the chapters may be wrong.


def find_structure(draft: BookDraft, last_resort_title: str) -> Structure:
    mark_wrappers(draft.blocks)
    layout = Layout(draft.blocks)
    mark_contents(layout)
    title, author = find_title(draft)
    title = title or last_resort_title
    best = _with_unlisted(layout, outline_headings(layout, draft.outline, title))
    if not _is_settled(layout, best):
        best = _better(layout, best, outline_headings(layout, marked_entries(layout), title))
    if not _is_settled(layout, best):
        best = _better(layout, best, infer_headings(layout))
    return Structure(title, author, build_units(layout, best, title), [])


def _with_unlisted(layout: Layout, headings: list[FoundHeading]) -> list[FoundHeading]:
    """A PDF's outline often leaves out the preface and the index, which their type gives away."""
    starts = _chapters(headings)
    if not starts or not any(layout.is_large(at) for at in starts if at < len(layout.blocks)):
        return headings
    peers = [
        peer for peer in unnumbered_peers(layout, headings, set()) if not starts[0] <= peer.at <= starts[-1]
    ]
    return sorted(headings + peers, key=lambda heading: heading.at)


def _chapters(headings: list[FoundHeading]) -> list[int]:
    return [heading.at for heading in headings if heading.role is Role.CHAPTER]


def _is_settled(layout: Layout, headings: list[FoundHeading]) -> bool:
    """Whether these are numbered chapters that divide the whole book."""
    labels = [read_label(heading.title) for heading in headings if heading.role is Role.CHAPTER]
    numbered = sum(
        label is not None and (label.rank is Rank.CHAPTER or label.word == "1") for label in labels
    )
    return numbered > max(4, len(labels) / 2) and layout.is_spread(_chapters(headings), 0.3)


def _better(layout: Layout, held: list[FoundHeading], rival: list[FoundHeading]) -> list[FoundHeading]:
    """A less trusted source wins only where the more trusted one plainly misses the chapters."""
    ours, theirs = _chapters(held), _chapters(rival)
    if not ours or not theirs:
        return rival if theirs else held
    share = layout.largest_share(ours)
    if _called_chapters(rival) > max(2 * _called_chapters(held), len(theirs) / 2, 2):
        misses = len(theirs) > len(ours) * 1.5 or len(theirs) * 3 < len(ours) or share > 0.8
    else:
        numbered = sum(bool(read_label(heading.title)) for heading in held if heading.role is Role.CHAPTER)
        misses = share > 0.8 and numbered < 2 and layout.largest_share(theirs) < share * 0.75
    return rival if misses else held


def _called_chapters(headings: list[FoundHeading]) -> int:
    labels = (read_label(heading.title) for heading in headings if heading.role is Role.CHAPTER)
    return sum(label is not None and label.rank is Rank.CHAPTER for label in labels)
