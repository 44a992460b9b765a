"""Finds a draft's chapters. What the file declares comes first, then what its pages show."""

from dataclasses import replace
from typing import NamedTuple

from bookgist.books.book import Unit
from bookgist.books.draft import BookDraft
from bookgist.books.structure.bookmarks import check_outline
from bookgist.books.structure.contents import mark_contents
from bookgist.books.structure.doubts import doubts
from bookgist.books.structure.inferred import infer_headings
from bookgist.books.structure.labels import Rank, read_label
from bookgist.books.structure.layout import FEWEST_CHAPTERS, FoundHeading, Layout, Role, chapters_of
from bookgist.books.structure.matter import mark_wrappers
from bookgist.books.structure.missed import split_run_in_headings, with_missed
from bookgist.books.structure.outline import marked_entries, outline_headings
from bookgist.books.structure.title import TitlePage, find_title
from bookgist.books.structure.units import build_units
from bookgist.books.structure.unnumbered import unnumbered_peers

__all__ = ["Structure", "find_structure"]

_CONVINCING = 5  # This many numbered chapters do not come about by chance,
_EVEN_SHARE = 0.3  # and they divide the book if none holds more than this share of it.
_NEARLY_ALL = 0.8  # Headings that leave this share of the book in one piece have missed its chapters.
_FEWEST, _MOST = (
    1 / 3,
    1.5,
)  # Two sources whose counts differ by more than these ratios mean different levels.


class Structure(NamedTuple):
    title: str
    author: str | None
    units: list[Unit]
    warnings: list[str]  # Each says why the chapters may be wrong.
    own_title: bool


def find_structure(draft: BookDraft, last_resort_title: str, office_file: bool = False) -> Structure:
    mark_wrappers(draft.blocks)
    layout = Layout(draft.blocks)
    mark_contents(layout)
    page = TitlePage(layout)
    headings, outline_unused = _find_headings(layout, draft, find_title(draft, page, office_file)[0] or "")
    page.forget_chapter_title(headings)
    title, author = find_title(draft, page, office_file)
    own_title, title = bool(title), title or last_resort_title
    layout, headings = split_run_in_headings(layout, with_missed(layout, headings))
    headings = with_missed(layout, headings)
    units = build_units(layout, headings, title, author)
    return Structure(title, author, units, list(doubts(headings, units, outline_unused)), own_title)


def _find_headings(layout: Layout, draft: BookDraft, title: str) -> tuple[list[FoundHeading], bool]:
    """Returns the headings, and whether the file has an outline that was not believed."""
    outline = check_outline(layout, draft.outline)
    best = outlined = _with_unlisted(layout, outline_headings(layout, outline.entries, title))
    for marked in (True, False):
        unprinted = best is outlined and not outline.is_printed
        if _is_settled(layout, best) and not unprinted:
            break
        rival = outline_headings(layout, marked_entries(layout), title) if marked else infer_headings(layout)
        best = (
            rival
            if unprinted and _is_settled(layout, rival)
            else _better(layout, best, rival, best is outlined)
        )
    return _with_dotted_sections(best), len(draft.outline) > 2 and (
        best is not outlined or not outline.entries
    )


def _with_unlisted(layout: Layout, headings: list[FoundHeading]) -> list[FoundHeading]:
    """A PDF's outline often leaves out the preface and the index, which their type gives away."""
    starts = _chapters(headings)
    if not starts or not any(layout.is_large(at) for at in starts if at < len(layout.blocks)):
        return headings
    peers = [
        peer for peer in unnumbered_peers(layout, headings, set()) if not starts[0] <= peer.at <= starts[-1]
    ]
    return sorted(headings + peers, key=lambda heading: heading.at)


def _with_dotted_sections(headings: list[FoundHeading]) -> list[FoundHeading]:
    """Where 1, 2 and 3 are chapters, 2.1 is a section, however it is set or filed."""
    labels = {heading.at: read_label(heading.title) for heading in chapters_of(headings)}
    if sum(label is not None and label.word == "1" for label in labels.values()) < FEWEST_CHAPTERS:
        return headings
    dotted = {at for at, label in labels.items() if label and label.word.startswith("1.1")}
    return [
        replace(heading, role=Role.SECTION)
        if heading.at in dotted and heading.role is Role.CHAPTER
        else heading
        for heading in headings
    ]


def _chapters(headings: list[FoundHeading]) -> list[int]:
    return [heading.at for heading in chapters_of(headings)]


def _is_settled(layout: Layout, headings: list[FoundHeading]) -> bool:
    """Whether these are numbered chapters that divide the whole book."""
    labels = [read_label(heading.title) for heading in headings if heading.role is Role.CHAPTER]
    numbered = sum(
        label is not None
        and (label.rank is Rank.CHAPTER or label.word == "1" or (label.word == "I" and bool(label.title)))
        for label in labels
    )
    return (
        numbered >= _CONVINCING
        and numbered > len(labels) / 2
        and layout.is_spread(_chapters(headings), _EVEN_SHARE)
    )


def _better(
    layout: Layout, held: list[FoundHeading], rival: list[FoundHeading], is_outline: bool
) -> list[FoundHeading]:
    """A less trusted source wins only where the more trusted one plainly misses the chapters."""
    ours, theirs = _chapters(held), _chapters(rival)
    if not ours or not theirs:
        return rival if theirs else held
    share = layout.largest_share(ours)
    if _called_chapters(rival) > max(2 * _called_chapters(held), len(theirs) / 2, 2):
        misses = not _FEWEST <= len(theirs) / len(ours) <= _MOST or share > _NEARLY_ALL
    else:
        numbered = sum(bool(read_label(heading.title)) for heading in held if heading.role is Role.CHAPTER)
        most = 1 / 2 if not is_outline and _is_settled(layout, rival) else _NEARLY_ALL
        misses = numbered < 2 and share > most and layout.largest_share(theirs) < share * _NEARLY_ALL
    return rival if misses else held


def _called_chapters(headings: list[FoundHeading]) -> int:
    labels = (read_label(heading.title) for heading in headings if heading.role is Role.CHAPTER)
    return sum(label is not None and label.rank is Rank.CHAPTER for label in labels)
