"""Cuts a book's blocks into units at its headings. Each block lands in exactly one."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby, pairwise, takewhile
from statistics import median

from bookgist.books.book import Mark, Unit
from bookgist.books.cleaning import key
from bookgist.books.draft import Block
from bookgist.books.structure.edges import Makeup
from bookgist.books.structure.labels import read_label
from bookgist.books.structure.layout import (
    FEWEST_CHAPTERS,
    FoundHeading,
    Layout,
    Role,
    bare_title,
    reads_as_title,
)
from bookgist.books.structure.matter import (
    closing_matter,
    has_copyright_notice,
    is_about,
    is_advertising,
    is_the_end,
    kind_of,
    matter_by_title,
    prose_tokens,
)
from bookgist.books.structure.names import BODY, read_name

_EVEN_PART = 6000  # A book without headings is cut into parts of about this many tokens.
_PART_OPENING = 600  # A part's own text joins its first chapter, if it has no more tokens than this.
_FRONT_PROSE = 500  # More tokens of prose than this are never taken for a title page.
_SMALL_PRINT = 0.93  # Type up to this relative size, between the title and the contents, is the publisher's.
_SCRAP = 100  # Fewer tokens than this make no unit of their own.
_MINOR = 1 / 8  # A piece with less than this share of the usual chapter's length is no chapter.
_TIMES_LIST = 4  # A list stays in a chapter that has this many times as much text after it.
_SHORTEST_MATCH = 8  # A title of more letters than this may be the start of the book's.
_FIRST_YEAR = 1450  # A bare number from here up is more likely the year of printing.
_LAST_PAGES = 1 / 20  # Endnotes have no more than this share of the book after them.
_PUBLISHERS = ("advertisement", "about the author", "copyright", "licence", "index")


@dataclass
class _Piece:
    title: str  # empty for text under no heading
    members: list[int] = field(default_factory=list)
    reason: str | None = None
    part: str | None = None
    is_part: bool = False


def build_units(
    layout: Layout, headings: list[FoundHeading], book_title: str, author: str | None
) -> list[Unit]:
    cuts = [heading for heading in headings if heading.role is not Role.SECTION]
    pieces = [piece for whole in _pieces(layout, cuts) for piece in _without_matter(layout, whole)]
    if cuts:
        pieces = _with_preface(layout, _with_parts(layout, pieces), book_title)
        _leave_out_matter(layout, pieces, book_title, author)
        _leave_out_edges(layout, pieces, book_title)
        pieces = _without_scraps(_with_title_pages(layout, pieces))
        pieces = _with_closing_matter(layout, _with_opening_matter(layout, pieces, book_title))
    else:
        pieces = _even_parts(layout, pieces, book_title)
    sections = {heading.at: heading.title for heading in headings if heading.role is Role.SECTION}
    pages = _pages_above(layout.blocks)
    return [
        _unit(
            layout.blocks,
            piece,
            piece.title or (piece.reason or "").capitalize() or book_title,
            sections,
            pages,
        )
        for piece in pieces
    ]


def _pieces(layout: Layout, cuts: list[FoundHeading]) -> list[_Piece]:
    ends = [*(cut.at for cut in cuts), len(layout.blocks)]
    return [_Piece("", list(range(ends[0])))] + [
        _Piece(bare_title(cut.title), list(range(cut.end, end)), is_part=cut.role is Role.PART)
        for cut, end in zip(cuts, ends[1:], strict=True)
    ]


def _without_matter(layout: Layout, piece: _Piece) -> list[_Piece]:
    """Gives marked matter units of its own."""
    runs = [
        (matter, list(run)) for matter, run in groupby(piece.members, lambda at: layout.blocks[at].matter)
    ]
    name = read_name(piece.title)
    has_text = any(matter is None for matter, _ in runs)
    pieces = [_Piece(piece.title, is_part=piece.is_part)]
    for index, (matter, members) in enumerate(runs):
        if matter is None or (has_text and _stays(layout, piece, name, matter, members)):
            if pieces[-1].reason:
                pieces.append(_Piece(""))
            pieces[-1].members += members
        elif index == 0 and piece.title and not piece.is_part and (not has_text or name not in (None, BODY)):
            pieces[0].members, pieces[0].reason = members, "index" if name == "index" else matter
        else:
            first = layout.blocks[members[0]]
            headed = len(members) > 1 and not first.verbatim and read_name(first.text) == matter
            pieces.append(_Piece(first.text if headed else "", members[headed:], matter))
    return [piece for piece in pieces if piece.members or piece.title]


def _stays(layout: Layout, piece: _Piece, name: str | None, matter: str, members: list[int]) -> bool:
    """A chapter's own list of contents, or its dedication, does not cut it in two."""
    if matter == "licence" or not piece.title or name == "contents":
        return False
    length = sum(layout.tokens[at] for at in members)
    following = layout.between(members[-1], piece.members[-1] + 1)
    if matter == "notes":  # the book's endnotes have a heading, and come last
        headed = read_name(layout.blocks[members[0]].text) == "notes"
        return not headed or bool(
            layout.between(members[-1], len(layout.blocks)) > layout.total * _LAST_PAGES
        )
    if name == "index" or following > length * _TIMES_LIST:
        return True
    if following:
        return length < _SCRAP or _is_numbered(piece)
    return length < _SCRAP and not read_name(layout.blocks[members[0]].text)


def _with_parts(layout: Layout, pieces: list[_Piece]) -> list[_Piece]:
    kept: list[_Piece] = []
    volume = part = None
    last = max(
        (i for i, p in enumerate(pieces) if p.title and not p.reason and not read_name(p.title)), default=0
    )
    for index, (piece, following) in enumerate(pairwise([*pieces, _Piece("", reason="end")])):
        if piece.is_part:
            is_brief = _length(layout, piece) <= _PART_OPENING
            if following.is_part and is_brief:
                volume = part = piece.title
            else:
                part = f"{volume} / {piece.title}" if volume and _is_numbered(piece) else piece.title
            if is_brief and not following.reason:
                following.members[:0] = piece.members
                continue
        piece.part = part if index <= last and not piece.reason else None
        kept.append(piece)
    return kept


def _with_preface(layout: Layout, pieces: list[_Piece], book_title: str) -> list[_Piece]:
    """Parts a preface or an abstract from the title page, however modest its heading."""
    for index, piece in enumerate(pieces):
        if piece.reason:
            continue
        if not _names_book(piece, book_title):
            break
        for place, at in enumerate(piece.members):
            text = layout.blocks[at].text
            is_heading = layout.is_set_off(at) and layout.stands_over_prose(at)
            if is_heading and (read_name(text) == BODY or key(text) == "abstract"):
                parted = [
                    _Piece(piece.title, piece.members[:place]),
                    _Piece(text, piece.members[place + 1 :]),
                ]
                return pieces[:index] + parted[not (place or piece.title) :] + pieces[index + 1 :]
    return pieces


def _leave_out_edges(layout: Layout, pieces: list[_Piece], book_title: str) -> None:
    """Works inwards from each end of the book as far as the chapters, and leaves out lists and notices."""
    printed = Counter(
        key(block.text) for at, block in enumerate(layout.blocks) if layout.is_short(at) and not block.link
    )

    def makeup(piece: _Piece) -> Makeup:
        return Makeup([layout.blocks[at] for at in piece.members], printed)

    kept = [piece for piece in pieces if not piece.reason]
    chapters = [piece for piece in kept if _is_ordinary(piece, book_title)]
    if len(chapters) < FEWEST_CHAPTERS or makeup(chapters[len(chapters) // 2]).matter("", at_front=True):
        return  # In a catalogue or a book of links, such text is the body.
    is_counted = sum(map(_is_numbered, chapters)) * 2 > len(chapters)
    usual = median(_length(layout, piece) for piece in chapters)
    for at_front in (True, False):
        outside: list[_Piece] = []
        for piece in pieces if at_front else reversed(pieces):
            if not piece.reason:
                if _is_numbered(piece) and not read_name(piece.title):
                    break
                piece.reason = makeup(piece).matter(piece.title, at_front)
                if not (piece.reason or is_counted) and _is_ordinary(piece, book_title):
                    break
            outside.append(piece)
    # Once the publisher's pages have begun, loose lines under any heading are more of them.
    for above, piece in pairwise(reversed(outside)):
        is_minor = not (piece.reason or read_name(piece.title)) and _length(layout, piece) < usual
        if is_minor and above.reason in _PUBLISHERS and makeup(piece).is_scrap():
            piece.reason = above.reason


def _with_opening_matter(layout: Layout, pieces: list[_Piece], book_title: str) -> list[_Piece]:
    """Parts an imprint from the first text that is read, if no heading of its own stands above both."""
    for index, piece in enumerate(pieces):
        if not piece.reason:
            blocks = [layout.blocks[at] for at in piece.members]
            is_headed = piece.title != _opening_title(layout, piece) and not _names_book(piece, book_title)
            if not is_headed and (end := Makeup(blocks, Counter()).imprint_end()):
                pieces.insert(index, _Piece("", piece.members[:end], "copyright"))
                del piece.members[:end]
                piece.title = _opening_title(layout, piece)
            break
    return pieces


def _with_closing_matter(layout: Layout, pieces: list[_Piece]) -> list[_Piece]:
    """Parts an imprint or advertisements from the last text that is read, and from those before chapter 1."""
    kept = [index for index, piece in enumerate(pieces) if not piece.reason]
    first = next((index for index in kept if _is_numbered(pieces[index])), 0)
    for index in reversed(kept):
        piece = pieces[index]
        at_edge = index < first or index == kept[-1]
        if at_edge and (found := closing_matter([layout.blocks[at] for at in piece.members])):
            place, reason = found
            pieces.insert(index + 1, _Piece("", piece.members[place:], reason))
            del piece.members[place:]
    return pieces


def _leave_out_matter(layout: Layout, pieces: list[_Piece], book_title: str, author: str | None) -> None:
    def blocks(piece: _Piece) -> list[Block]:
        return [layout.blocks[at] for at in piece.members]

    lengths = [_length(layout, piece) for piece in pieces]
    usual = median([n for n, p in zip(lengths, pieces, strict=True) if n and p.title and not p.reason] or [0])
    chapters = [
        index for index, piece in enumerate(pieces) if lengths[index] and _is_ordinary(piece, book_title)
    ]
    numbered = [index for index in chapters if _is_numbered(pieces[index])]
    if len(numbered) * 2 > len(chapters):
        first, last = numbered[0], numbered[-1]
    else:
        substantial = [index for index in chapters if lengths[index] >= min(usual * _MINOR, _SCRAP)] or [0]
        first, last = substantial[0], substantial[-1]
    contents = max(
        (index for index, piece in enumerate(pieces[:first]) if piece.reason == "contents"), default=-1
    )
    notice = max((index for index in range(first) if has_copyright_notice(blocks(pieces[index]))), default=-1)
    ended = any(map(is_the_end, blocks(pieces[last])))
    # A report numbers its references and its index too.
    last_own = max(
        (index for index in chapters if index <= last and not kind_of(pieces[index].title)), default=last
    )
    for index, piece in enumerate(pieces):
        if piece.reason:
            continue
        title = "About the author" if is_about(piece.title, author) else piece.title
        if not piece.members:
            piece.reason = "title page" if index < first else "no text"
        elif reason := matter_by_title(title, blocks(piece), not first < index < last_own):
            piece.reason = reason
        elif index < first and (read_name(piece.title) != BODY or key(piece.title) == key(book_title)):
            own_title = _is_ordinary(piece, book_title) and not _names_book(piece, book_title)
            least = min(_SCRAP if own_title else _FRONT_PROSE, usual * (1 if index < contents else _MINOR))
            if index <= notice or (index < contents and _has_byline(layout, piece)):
                least = min(_FRONT_PROSE, usual)
            small_print = _SMALL_PRINT if index < contents and _names_book(piece, book_title) else 0
            if prose_tokens([block for block in blocks(piece) if block.size > small_print]) < max(least, 1):
                piece.reason = "title page"
            elif not piece.title:
                piece.title = _opening_title(layout, piece)
        elif index > last:
            piece.reason = _back_matter(piece.title, blocks(piece), usual, ended)
    if not any(piece.members and not piece.reason for piece in pieces):  # better a doubtful book than none
        for piece in pieces:
            if piece.reason == "title page" and prose_tokens(blocks(piece)):
                piece.reason = None


def _back_matter(title: str, blocks: list[Block], usual: float, after_the_end: bool) -> str | None:
    if not title and prose_tokens(blocks) < min(_SCRAP, usual * _MINOR):
        return "back matter"
    return "advertisement" if after_the_end and not read_name(title) and is_advertising(blocks) else None


def _with_title_pages(layout: Layout, pieces: list[_Piece]) -> list[_Piece]:
    """A title with only a byline or a motto under it names the text that follows the next heading."""
    usual = median([_length(layout, piece) for piece in pieces if not piece.reason] or [0])
    kept: list[_Piece] = []
    for piece in pieces:
        above = kept[-1] if kept else None
        if above and _is_signed_title(layout, above, usual) and not (piece.reason or _is_numbered(piece)):
            above.title = f"{above.title}. {piece.title}"
            above.members += piece.members
            continue
        kept.append(piece)
    return kept


def _is_signed_title(layout: Layout, piece: _Piece, usual: float) -> bool:
    brief = _length(layout, piece) < min(_SCRAP, usual * _MINOR)
    return brief and _has_byline(layout, piece) and not (piece.reason or _is_numbered(piece))


def _has_byline(layout: Layout, piece: _Piece) -> bool:
    return not layout.bylines.keys().isdisjoint(piece.members)


def _length(layout: Layout, piece: _Piece) -> int:
    return sum(layout.tokens[at] for at in piece.members)


def _opening_title(layout: Layout, piece: _Piece) -> str:
    """Prose before the first chapter takes the last heading above it that has room around it, if any."""
    lines = [layout.blocks[at] for at in takewhile(layout.is_short, piece.members) if layout.is_set_off(at)]
    titles = [line.text for line in lines if line.gap > 2 and reads_as_title(line.text)]
    return bare_title(titles[-1]) if titles else ""


def _without_scraps(pieces: list[_Piece]) -> list[_Piece]:
    """A list of contents and the odd lines in and after it are one unit."""
    kept: list[_Piece] = []
    for piece in pieces:
        scrap = not piece.title and piece.reason in ("contents", "title page", "back matter")
        if scrap and kept and kept[-1].reason == "contents":
            kept[-1].members += piece.members
        else:
            kept.append(piece)
    return kept


def _is_ordinary(piece: _Piece, book_title: str) -> bool:
    """Whether it has a title of its own: not the book's, nor one like "Preface"."""
    title, whole = key(piece.title), key(book_title)
    repeats_book = title == whole or (
        len(title) > _SHORTEST_MATCH and (whole.startswith(title) or title.startswith(whole))
    )
    return bool(piece.title) and not (piece.reason or read_name(piece.title) or repeats_book)


def _names_book(piece: _Piece, book_title: str) -> bool:
    """Whether it stands under no heading, or under one that has the book's title in it."""
    return not piece.title or (
        key(book_title) in key(piece.title) and not (_is_numbered(piece) or read_name(piece.title))
    )


def _is_numbered(piece: _Piece) -> bool:
    label = read_label(piece.title)
    return label is not None and (label.number < _FIRST_YEAR if label.bare else label.is_certain)


def _even_parts(layout: Layout, pieces: list[_Piece], book_title: str) -> list[_Piece]:
    parts: list[_Piece] = []
    for piece in pieces:
        if piece.reason:
            parts.append(piece)
            continue
        total = _length(layout, piece)
        if total < min(_SCRAP, layout.total * _MINOR) and not prose_tokens(
            [layout.blocks[at] for at in piece.members]
        ):
            parts.append(_Piece("Title page", piece.members, "title page"))
            continue
        size = total / max(1, round(total / _EVEN_PART))
        done, starts = 0, [0]
        for index, at in enumerate(piece.members):
            if index and done + layout.tokens[at] / 2 > size * len(starts) + (
                0 if layout.blocks[at].gap else size * _MINOR
            ):
                starts.append(index)
            done += layout.tokens[at]
        parts += [
            _Piece("", piece.members[start:end]) for start, end in pairwise([*starts, len(piece.members)])
        ]
    body = [part for part in parts if not part.reason]
    for number, part in enumerate(body, 1):
        part.title = f"{book_title} ({number}/{len(body)})" if len(body) > 1 else book_title
    return parts


def _pages_above(blocks: list[Block]) -> list[str | None]:
    """For each block, the page that is open when it begins."""
    pages: list[str | None] = [None]
    for block in blocks:
        pages.append(block.pages[-1][1] if block.pages else pages[-1])
    return pages


def _unit(
    blocks: list[Block], piece: _Piece, title: str, sections: dict[int, str], above: list[str | None]
) -> Unit:
    text: list[str] = []
    marks: list[Mark] = []
    pages: dict[int, str] = {}
    offset, page = 0, None
    for at in piece.members:
        block = blocks[at]
        if text:
            text.append("\n\n" if block.gap or block.verbatim or blocks[at - 1].verbatim else "\n")
            offset += len(text[-1])
        if at in sections:
            marks.append(Mark(offset=offset, label=sections[at]))
        for start, label in ((0, above[at]), *block.pages):
            if label and label != page:
                pages[offset + start] = page = label
        text.append(block.text)
        offset += len(block.text)
    return Unit(
        title=title,
        text="".join(text),
        included=not piece.reason,
        reason=piece.reason,
        part=piece.part,
        sections=marks,
        pages=[Mark(offset=start, label=label) for start, label in pages.items()],
    )
