"""Reads a PDF: it gets each page's text or OCR, joins lines into paragraphs and places the bookmarks."""

import base64
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from typing import Any

from bookgist.books import limits
from bookgist.books.cleaning import key, tidy
from bookgist.books.draft import LARGE, Block, BookDraft, OutlineEntry
from bookgist.books.pdf.child import ask_for_cover, ask_for_text
from bookgist.books.pdf.interruptions import join_interrupted
from bookgist.books.pdf.margins import strip_margins
from bookgist.books.pdf.page import Bar, Bookmark, Page, line_from_json, usual_size
from bookgist.books.pdf.paragraphs import TypesetParagraph, Typesetting
from bookgist.books.pdf.scans import LINES_OF_TEXT_ON_COVER, read_scans
from bookgist.books.pdf.spelling import is_gibberish, join_initials, mend_lines
from bookgist.books.readers import InputFile
from bookgist.books.structure.labels import read_label
from bookgist.books.structure.names import read_name


def read_pdf(file: InputFile) -> BookDraft:
    pages: list[Page] = []
    length = count = 0
    with ask_for_text(file.data, file.password) as answers:
        about = next(answers)
        for answer in answers:
            pages.append(_page(answer))
            limits.check_characters(length := length + sum(len(line.text) for line in pages[-1].lines))
            limits.check_blocks(count := count + len(pages[-1].lines))
    join_initials(pages)
    warnings, unread = read_scans(pages, file)
    body_size = usual_size(pages)
    strip_margins(pages, body_size)
    typesetting = Typesetting(pages, body_size)
    paragraphs = join_interrupted(typesetting.paragraphs(), typesetting.measures)
    blocks = [typesetting.block(paragraph) for paragraph in paragraphs]
    bookmarks = [Bookmark(*bookmark) for bookmark in about["bookmarks"]]
    outline = list(_outline(bookmarks, paragraphs, blocks))
    title, author = tidy(about["title"]) or None, tidy(about["author"]) or None
    return BookDraft(blocks, outline, title, author, warnings, [pages[index].label for index in unread])


def find_cover(file: InputFile) -> bytes:
    """The first page is the cover, unless it is a page of text or a bare title page."""
    with ask_for_cover(file.data, file.password) as answers:
        first = next(answers)
    return base64.b64decode(first["picture"]) if first["count"] < LINES_OF_TEXT_ON_COVER else b""


def _page(answer: dict[str, Any]) -> Page:
    lines = list(map(line_from_json, answer["lines"]))
    bars = tuple(map(Bar._make, answer["bars"]))
    return Page(mend_lines(lines), tidy(answer["label"]), answer["pictured"], is_gibberish(lines), bars)


def _outline(
    bookmarks: list[Bookmark], paragraphs: list[TypesetParagraph], blocks: list[Block]
) -> Iterator[OutlineEntry]:
    """Places each bookmark at the block that prints its title, or else at the place that it points to."""
    first_lines = [paragraph.lines[0] for paragraph in paragraphs]
    first_pages = [page for page, _ in first_lines]
    keys = cache(lambda at: key(blocks[at].text) if len(blocks[at].text) < 200 else "")
    for bookmark in bookmarks:
        start, end = bisect_left(first_pages, bookmark.page), bisect_left(first_pages, bookmark.page + 1)
        below = (
            at
            for at in range(start, end)
            if bookmark.y is None or -first_lines[at][1].baseline <= bookmark.y + 3
        )
        pointed = next(below, end)
        title = tidy(bookmark.title)
        label = read_label(title)
        wanted = key(label.title if label and label.title else title)
        printed = [
            at for at in range(start, end) if wanted[:40] in keys(at) and len(keys(at)) < len(wanted) + 25
        ]
        near = [at for at in printed if bookmark.y is not None and abs(at - pointed) <= 1]
        at = max(near or printed, key=lambda at: blocks[at].size) if printed and wanted else pointed
        yield OutlineEntry(at - (at > start and _is_number(blocks[at - 1])), title, bookmark.level)


def _is_number(block: Block) -> bool:
    """Whether the block is only a label, such as "Chapter 3" or "Appendix B", set above a title."""
    label = read_label(block.text)
    alone = not label.title if label else len(block.text.split()) == 2 and bool(read_name(block.text))
    return alone and (block.size > LARGE or block.bold or block.text.isupper())
