"""A book's title and author, from the best source that it has."""

import re

from bookgist.books.draft import Block, BookDraft
from bookgist.books.structure.labels import Rank, read_label
from bookgist.books.structure.layout import bare_title, reads_as_title
from bookgist.books.structure.names import read_name

_PLACEHOLDER = re.compile(
    r"(untitled|unknown|microsoft word)\b.*|(?-i:[a-z\d]+([_-][a-z\d]+)+)"
    r"|.*\.(docx?|pdf|dvi|tex|indd|rtf|odt|html?|txt|qxd)",
    re.I,
)
_GUTENBERG = re.compile(
    r"(?:End of )?(?:the )?Project Gutenberg(?:['’]s| e-?(?:book|text),?(?: of)?) (.+?)(?:, by (.+))?", re.I
)
_FIELD = re.compile(r"(title|author|书名|書名|作者)\s?[:：]\s*(.{1,200})", re.I)
_BYLINE = re.compile(r"(?:by|By|BY|von|par|por) ([^\W\d_a-z].{2,50})")


def find_title(draft: BookDraft) -> tuple[str | None, str | None]:
    opening = [block for block in draft.blocks[:40] if not block.verbatim]
    fields = {
        "author" if found[1].lower() in ("author", "作者") else "title": found[2]
        for block in reversed(opening)
        if (found := _FIELD.fullmatch(block.text))
    }
    given, named = (
        None if not value or _PLACEHOLDER.fullmatch(value) else value for value in (draft.title, draft.author)
    )
    lines = [given or "", *(block.text for block in opening[:1] + draft.blocks[-1:])]
    credit = next(filter(None, (_GUTENBERG.fullmatch(line) for line in lines if len(line) < 300)), None)
    byline = next(filter(None, (_BYLINE.fullmatch(block.text) for block in opening[:8])), None)
    if credit:
        return fields.get("title") or credit[1], fields.get("author") or credit[2] or named
    title = given or fields.get("title") or _printed_title(draft.blocks)
    author = fields.get("author") or (byline and byline[1])
    if title and (signed := re.fullmatch(r"(.+), by (.+)", title)):
        return signed[1], signed[2]
    return title, named or author or None


def _printed_title(blocks: list[Block]) -> str | None:
    opening = [
        block
        for block in blocks[:12]
        if block.matter in (None, "title page") and not block.verbatim and len(block.text) <= 120
    ]
    marked = next((block for block in opening if block.level), None)
    largest = max(opening, key=lambda block: block.size, default=None)
    if marked:  # the first of several equal headings is a chapter's, unless little stands under it
        peers = [at for at, block in enumerate(blocks) if 0 < block.level <= marked.level]
        under = (
            sum(len(block.text) for block in blocks[peers[0] : peers[1]] if not block.matter)
            if len(peers) > 1
            else 0
        )
        usual = sum(len(block.text) for block in blocks) / len(peers)
        listed = len(peers) > 1 and read_name(blocks[peers[1]].text) == "contents"
        candidate = marked if under < usual / 8 or listed else None
    elif largest and largest.size > 1.05:
        candidate = largest if sum(block.size == largest.size for block in blocks) < 12 else None
    else:
        candidate = blocks[0] if blocks and blocks[0] in opening and reads_as_title(blocks[0].text) else None
    if not candidate or read_name(candidate.text):
        return None
    label = read_label(candidate.text)
    return (
        None if label and (label.rank is not Rank.OTHER or label.number <= 1) else bare_title(candidate.text)
    )
