"""HTML as blocks. EPUB chapters and rendered Markdown come through here too."""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby

from lxml import etree

from bookgist.books import limits
from bookgist.books.cleaning import CJK, RAISED_NUMBER, tidy, visible
from bookgist.books.draft import NEW_FILE, Block, BookDraft, code_block, table_block
from bookgist.books.formats.plain import parse_plain
from bookgist.books.limits import Unreadable
from bookgist.books.readers import InputFile

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCK_TAGS = frozenset(_HEADINGS) | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div"),
    *("dl", "dt", "figcaption", "figure", "footer", "header", "hgroup", "hr", "li", "main", "nav", "ol"),
    *("p", "pre", "section", "summary", "table", "td", "th", "tr", "ul"),
}
_UNSEEN_TAGS = {"script", "style", "template", "rt", "rp", "title", "desc", "annotation", "annotation-xml"}
_UNSEEN_ROLES = {"pagebreak", "pagenum", "pageno", "noteref", "backlink", "headerlink"}
_MATTER = {  # the structural semantics of EPUB 3 and DPUB-ARIA
    "bodymatter": None,
    "chapter": None,
    "acknowledgments": "acknowledgments",
    "bibliography": "bibliography",
    "colophon": "copyright",
    "copyright-page": "copyright",
    "cover": "title page",
    "dedication": "dedication",
    "endnotes": "notes",
    "halftitlepage": "title page",
    "imprint": "copyright",
    "index": "index",
    "landmarks": "contents",
    "loi": "contents",
    "lot": "contents",
    "page-list": "contents",
    "rearnotes": "notes",
    "titlepage": "title page",
    "toc": "contents",
}
_EMPTY_ELEMENT = re.compile(r"<(title|script|style|textarea|iframe)\b[^<>]*/>", re.I)
_CJK_LINE_END = re.compile(rf"(?<=[{CJK}])[ \t\r]*\n\s*(?=[{CJK}])")
_LONGEST_CELL = 1500  # a table with more in one cell is there for layout


@dataclass(frozen=True, slots=True)
class _Context:
    """What an element passes on to everything inside it."""

    unseen: bool = False
    preformatted: bool = False
    level: int = 0
    bold: bool = False
    code: bool = False
    link: bool = False
    raised: bool = False
    matter: str | None = None


@dataclass
class _Table:
    start: int
    rows: list[list[int]] = field(default_factory=list)  # the block at which each cell starts


class HtmlBlocks:
    """An lxml parser target that gathers the blocks of one document after another."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.anchors: dict[str, int] = {}  # of the latest document
        self.title = self.author = ""
        self._stack = [_Context()]
        self._runs: list[tuple[str, _Context]] = []
        self._tables: list[_Table] = []
        self._gap, self._blocks_in_link = 1, 0
        self._bullet = self._language = ""
        self._pages: list[tuple[int, str]] = []
        self._in_title = False
        self._unplaced: list[str] = []  # anchors, which point at the next text

    def add(self, markup: str) -> None:
        self.anchors, self._stack, self._gap = {}, [_Context()], NEW_FILE
        parser = etree.HTMLParser(target=self, huge_tree=True, encoding="utf-8")
        etree.fromstring(_EMPTY_ELEMENT.sub("", markup).encode(errors="replace") or b" ", parser)
        if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
            raise Unreadable("its markup is too damaged to read to the end")

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        limits.check_nesting(len(self._stack))
        outer = self._stack[-1]
        if tag in BLOCK_TAGS and not outer.preformatted:
            self._flush()
            self._gap = max(self._gap, 1)
        for name in (attributes.get("id"), attributes.get("name") if tag == "a" else None):
            if name:
                self._unplaced.append(name)
        self._stack.append(self._context(tag, attributes, outer))
        self._in_title = tag == "title" and not self.title
        if not outer.unseen:
            self._open(tag, attributes)

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        context = self._stack[-1]
        if tag == "br" and (context.preformatted or context.level):
            self.data("\n" if context.preformatted else " ")
        elif tag == "br":
            self._gap = 0 if self._flush() else max(self._gap, 1)
        elif tag == "a":
            self._blocks_in_link = 0
        elif tag == "li":
            self._bullet = "- "
        elif tag == "code" and context.preformatted:
            language = re.search(r"language-([\w+#-]+)", attributes.get("class", ""))
            self._language = language[1] if language else ""
        elif tag == "table":
            self._tables.append(_Table(len(self.blocks)))
        elif tag == "tr" and self._tables:
            self._tables[-1].rows.append([])
        elif tag in ("td", "th") and self._tables and self._tables[-1].rows:
            self._tables[-1].rows[-1].append(len(self.blocks))
        elif tag == "meta" and attributes.get("name", "").lower() in ("author", "dc.creator"):
            self.author = attributes.get("content", "")
        elif tag == "math" and (formula := attributes.get("alttext")):
            self.data(f"${formula}$")
            self._stack[-1] = replace(context, unseen=True)
        elif tag == "img" and (len(alt := attributes.get("alt", "")) == 1 or context.level):
            self.data(alt)  # a drop capital or a heading, set as a picture

    def _context(self, tag: str, attributes: dict[str, str], outer: _Context) -> _Context:
        roles = f"{attributes.get('epub:type', '')} {attributes.get('role', '')}".replace("doc-", "").split()
        if "pagebreak" in roles and (page := attributes.get("title") or attributes.get("aria-label")):
            self._pages.append((len(_flowed(self._runs)), tidy(page)))
        marker = tag in ("a", "span") and not _UNSEEN_ROLES.isdisjoint(
            roles + attributes.get("class", "").split()
        )
        href = attributes.get("href")
        return _Context(
            unseen=outer.unseen or marker or tag in _UNSEEN_TAGS,
            preformatted=outer.preformatted or tag == "pre",
            level=_HEADINGS.get(tag, 0 if tag in BLOCK_TAGS and self._has_heading(outer) else outer.level),
            bold=outer.bold or tag in ("b", "strong"),
            code=outer.code or tag in ("code", "kbd", "samp", "tt"),
            link=outer.link or (tag == "a" and href is not None and ":" not in href.partition("#")[0]),
            raised=outer.raised or tag == "sup",
            matter=next((_MATTER[role] for role in roles if role in _MATTER), outer.matter),
        )

    def _has_heading(self, outer: _Context) -> bool:
        """Whether an open heading has had its text: if so, its end tag was forgotten."""
        return bool(self.blocks) and self.blocks[-1].level == outer.level

    def data(self, text: str) -> None:
        if self._in_title:
            self.title += text
        elif not self._stack[-1].unseen:
            self._runs.append((self._set_apart(text), self._stack[-1]))
            if self._unplaced and not text.isspace():
                self._place_anchors()

    def _set_apart(self, text: str) -> str:
        """A raised number, so that neither a power nor a note's mark runs into the number before it."""
        context = self._stack[-1]
        if not (context.raised and self._runs and RAISED_NUMBER.match(text)):
            return text
        before, its_context = self._runs[-1]
        if its_context.raised or not before[-1:].strip():
            return text
        return f"[{text}]" if context.link else f"^{text}"

    def _place_anchors(self) -> None:
        for name in self._unplaced:
            self.anchors.setdefault(name, len(self.blocks))
        self._unplaced = []

    def end(self, tag: str) -> None:
        self._in_title = False
        if len(self._stack) > 1:
            self._stack.pop()
        if tag in BLOCK_TAGS and not self._stack[-1].preformatted:
            self._flush()
            self._gap = max(self._gap, 1)
        if tag == "li":
            self._bullet = ""
        elif tag == "table" and self._tables:
            self._close_table(self._tables.pop())

    def close(self) -> None:
        self._flush()
        self._place_anchors()

    def _flush(self) -> bool:
        runs, self._runs = self._runs, []
        text = "".join(text for text, _ in runs)
        if not tidy(text):
            return False
        worded = [context for text, context in runs if any(map(str.isalpha, text))] or [c for _, c in runs]
        if worded[0].preformatted:
            blocks = _preformatted(text, self._language)
        else:
            # A link that runs on for block after block has lost its end tag.
            self._blocks_in_link += 1
            link = all(context.link for context in worded) and self._blocks_in_link <= 2
            bullet = "" if link or worded[0].level else self._bullet
            bold = all(context.bold for context in worded)
            blocks = [Block(bullet + _flowed(runs), self._gap, level=worded[0].level, bold=bold, link=link)]
        for block in blocks:
            block.matter = worded[0].matter
        if blocks:
            blocks[0].pages = tuple((min(at, len(blocks[0].text)), page) for at, page in self._pages)
        self.blocks += blocks
        limits.check_blocks(len(self.blocks))
        self._gap, self._bullet, self._language, self._pages = 1, "", "", []
        return True

    def _close_table(self, table: _Table) -> None:
        rows = [row for row in table.rows if row]
        if len(rows) < 2 or all(len(row) == 1 for row in rows):
            return
        first = rows[0][0]
        inner = self.blocks[first:]
        ends = iter([*(start for row in rows for start in row), len(self.blocks)][1:])
        cells = [[" ".join(b.text for b in self.blocks[start : next(ends)]) for start in row] for row in rows]
        if not inner or any(b.level or b.verbatim for b in inner):
            return
        if any(len(cell) > _LONGEST_CELL for row in cells for cell in row):
            return
        block = table_block([row for row in cells if any(row)])
        block.link = sum(b.link for b in inner) >= len(rows) * 0.8 and all(len(b.text) < 150 for b in inner)
        block.matter = inner[0].matter
        block.pages = tuple((0, page) for b in inner for _, page in b.pages)
        self.blocks[first:] = [block]
        for name in reversed(self.anchors):
            if self.anchors[name] <= first:
                break
            self.anchors[name] = first


def _flowed(runs: list[tuple[str, _Context]]) -> str:
    """A paragraph on one line. Its code stands in backticks, except in a heading."""
    text = ""
    for is_code, group in groupby(runs, lambda run: run[1].code and not run[1].level):
        piece = "".join(text for text, _ in group)
        code = tidy(piece) if is_code and "`" not in piece else ""
        text += f"{' ' * piece[0].isspace()}`{code}`{' ' * piece[-1].isspace()}" if code else piece
    # A line end in the source is a space, except between Chinese or Japanese characters.
    return tidy(text if text.isascii() else _CJK_LINE_END.sub("", text))


def _preformatted(text: str, language: str) -> list[Block]:
    code = "\n".join(line.rstrip() for line in visible(text).splitlines()).strip("\n")
    if language == "math":
        return [Block(f"$$\n{code.strip()}\n$$", verbatim=True)]
    if not language and (len(code) > 30_000 or "PROJECT GUTENBERG" in code.upper()):
        return parse_plain(code).blocks  # a text file in a wrapper, not a listing
    return [code_block(code, language)]


def read_html(file: InputFile) -> BookDraft:
    return parse_html(file.text)


def parse_html(markup: str) -> BookDraft:
    page = HtmlBlocks()
    page.add(markup)
    return BookDraft(page.blocks, title=tidy(page.title) or None, author=tidy(page.author) or None)
