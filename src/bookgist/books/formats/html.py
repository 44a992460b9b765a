"""HTML as blocks. EPUB chapters and rendered Markdown come through here too."""

import base64
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import TreeBuilder

from lxml import etree

from bookgist.books import limits
from bookgist.books.cleaning import CJK, tidy, visible
from bookgist.books.draft import NEW_FILE, Block, BookDraft, code_block, table_block
from bookgist.books.formats.archive import local_name
from bookgist.books.formats.css import Style, StyleSheets, is_hidden
from bookgist.books.formats.formulas import from_mathml
from bookgist.books.formats.initials import restore_initials
from bookgist.books.formats.inline import Position, in_font, joined, positioned
from bookgist.books.formats.numbering import integer, written
from bookgist.books.formats.pictures import Picture, read_pictures
from bookgist.books.formats.plain import parse_plain
from bookgist.books.formats.tables import Cell, span, unmerged
from bookgist.books.limits import Unreadable
from bookgist.books.readers import InputFile

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCK_TAGS = frozenset(_HEADINGS) | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div"),
    *("dl", "dt", "figcaption", "figure", "footer", "header", "hgroup", "hr", "li", "main", "nav", "ol"),
    *("p", "pre", "section", "summary", "table", "td", "th", "tr", "ul"),
}
_UNSEEN_TAGS = {"script", "style", "template", "rt", "rp", "title", "desc"}
_UNSEEN_ROLES = {"pagebreak", "pagenum", "pageno", "backlink", "headerlink", "katex-html"}
_NOTE_ROLES = {"footnote", "footnotes", "endnote", "endnotes", "rearnote", "rearnotes", "note"}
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
_POSITIONS = {"sup": Position.RAISED, "super": Position.RAISED, "sub": Position.LOWERED}
_LIST_FORMATS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_MARK_CLASS = re.compile(r"noteref|fnanchor|(foot|end)note-?(ref|link|anchor)", re.I)
_MARK = re.compile(r"\d{1,4}|[*†‡§]+")
_FIGURE_CLASS = re.compile(r"\b(fig|illus|image|img|pic|plate)", re.I)
_INITIAL_CLASS = re.compile(r"drop.?cap|initial|lettrine|(fig|float|img|image).?left", re.I)
_INITIAL = re.compile(r"(?:(?i:.*(?:drop.?cap\w*|initial|letter|capital))\W+)?([\"'“‘«]?[^\W\d_])")
_PICTURE_NAME = re.compile(r"\S+\.(jpe?g|png|gif|svg)|0\d{2,}\w*|\d{4,}[a-rt-z]|[a-z]+[_-]?\d{3,}\w?", re.I)
_LONGEST_CELL = 1500  # A table with more characters in one cell is there for layout.
_MOST_HIDDEN = 1000  # If a document hides more characters than this and than it shows, a script reveals them.


class Links(NamedTuple):
    """Functions that return the file which a document links to, or no bytes."""

    picture: Callable[[str], bytes] = lambda source: b""
    style_sheet: Callable[[str], bytes] = lambda href: b""


class _Context(NamedTuple):
    """What an element passes on to everything inside it."""

    unseen: bool = False
    hidden: bool = False  # by its style
    preformatted: bool = False
    level: int = 0
    bold: bool = False
    code: bool = False
    link: bool = False
    position: Position = Position.BASELINE
    font: str = ""
    figure: bool = False
    initial: bool = False  # It is set at the left of a paragraph, as a drop capital is.
    matter: str | None = None


@dataclass
class _Table:
    start: int
    rows: list[list[tuple[int, Cell]]] = field(default_factory=list)  # Each cell is with its first block.


@dataclass
class _List:
    format: str | None  # It is None for bullets.
    number: int
    step: int


class HtmlBlocks:
    """An lxml parser target that gathers the blocks of one document after another."""

    def __init__(self, budget: limits.Budget, links: Links | None = None) -> None:
        self.blocks: list[Block] = []
        self.anchors: dict[str, int] = {}  # of the latest document
        self.title = self.author = ""
        self._budget, self._links, self._sheets = budget, links or Links(), StyleSheets()
        self._stack = [_Context()]
        self._runs: list[tuple[str, _Context]] = []
        self._pictures: list[Picture] = []  # They stand before the text of the open paragraph.
        self._has_text, self._length = False, 0
        self._tables: list[_Table] = []
        self._lists: list[_List] = []
        self._gap, self._blocks_in_link = 1, 0
        self._bullet = self._language = ""
        self._pages: list[tuple[int, str]] = []  # The number of runs before each page break, and its label.
        self._unplaced: list[str] = []  # Anchors point at the next text.
        self._source: list[str] = []  # This is the content of an open title, style sheet or TeX script.
        self._source_kind = ""
        self._math, self._math_depth, self._math_length = TreeBuilder(), 0, 0
        self._display_formula = ""
        self._hidden_length, self._shows_hidden = 0, False
        self._note_start = 0

    def add(self, markup: str, links: Links | None = None) -> None:
        data, start = _EMPTY_ELEMENT.sub("", markup).encode(errors="replace") or b" ", len(self.blocks)
        self._budget.add_markup(data)
        self._links = links or Links()
        self._parse(data, shows_hidden=False)
        if self._hidden_length > max(_MOST_HIDDEN, sum(len(block.text) for block in self.blocks[start:])):
            del self.blocks[start:]
            self._parse(data, shows_hidden=True)

    def _parse(self, data: bytes, shows_hidden: bool) -> None:
        self.anchors, self._stack, self._gap = {}, [_Context()], NEW_FILE
        self._hidden_length, self._shows_hidden = 0, shows_hidden
        self._sheets.clear()
        parser = etree.HTMLParser(target=self, huge_tree=True, encoding="utf-8")
        etree.fromstring(data, parser)
        if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
            raise Unreadable("its markup is too damaged to read to the end")

    def begin_note(self, mark: str) -> None:
        """Makes the blocks up to `end_note` a note with this mark."""
        self._flush()
        self._bullet, self._note_start = f"{positioned(mark, Position.NOTE_MARK)} ", len(self.blocks)

    def end_note(self) -> None:
        self._flush()
        self._bullet = ""
        for block in self.blocks[self._note_start :]:
            block.size = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        limits.check_nesting(len(self._stack) + self._math_depth)
        if self._math_depth or local_name(tag) == "math":
            self._math.start(local_name(tag), dict(attributes))
            self._math_depth += 1
            return
        outer = self._stack[-1]
        if tag in BLOCK_TAGS and not outer.preformatted:
            self._flush()
            self._gap = max(self._gap, 1)
        for name in (attributes.get("id"), attributes.get("name") if tag == "a" else None):
            if name:
                self._unplaced.append(name)
        self._stack.append(self._context(tag, attributes, outer))
        self._open_metadata(tag, attributes)
        if tag in ("table", "tr", "td", "th", "ol", "ul", "li"):
            self._open_structure(tag, attributes)
        elif not (outer.unseen or self._stack[-1].hidden):
            self._open(tag, attributes)

    def _open_metadata(self, tag: str, attributes: dict[str, str]) -> None:
        is_screen = not re.search(
            "print|amzn|speech", attributes.get("media", "").replace("screen,print", "")
        )
        if (tag == "title" and not self.title) or (tag == "style" and is_screen):
            self._source_kind = tag
        elif tag == "script" and attributes.get("type", "").startswith("math/tex"):
            self._source_kind = "tex"
        elif tag == "link" and attributes.get("rel", "").lower() == "stylesheet" and is_screen:
            self._sheets.add(
                self._links.style_sheet(attributes.get("href", "")).decode("utf-8-sig", "replace")
            )
        elif tag == "meta" and attributes.get("name", "").lower() in ("author", "dc.creator"):
            self.author = attributes.get("content", "")

    def _open_structure(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table":
            self._tables.append(_Table(len(self.blocks)))
        elif tag in ("ol", "ul"):
            is_numbered = tag == "ol" and ("reversed" not in attributes or "start" in attributes)
            format = _LIST_FORMATS.get(attributes.get("type", ""), "decimal") if is_numbered else None
            self._lists.append(
                _List(format, integer(attributes.get("start"), 1), -1 if "reversed" in attributes else 1)
            )
        elif self._stack[-1].hidden:
            return
        elif tag == "li":
            items = self._lists[-1] if self._lists else _List(None, 1, 1)
            number = integer(attributes.get("value"), items.number)
            self._bullet = f"{written(number, items.format)}. " if items.format else "- "
            items.number = number + items.step
        elif tag == "tr" and self._tables:
            self._tables[-1].rows.append([])
        elif self._tables and self._tables[-1].rows:
            cell = Cell("", span(attributes.get("colspan")), span(attributes.get("rowspan")))
            self._tables[-1].rows[-1].append((len(self.blocks), cell))

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        context = self._stack[-1]
        if tag == "br" and (context.preformatted or context.level):
            self.data("\n" if context.preformatted else " ")
        elif tag == "br":
            self._gap = 0 if self._flush() else max(self._gap, 1)
        elif tag == "a":
            self._blocks_in_link = 0
            if (
                context.position is Position.NOTE_MARK
                and self._runs
                and self._runs[-1][1].position is context.position
            ):
                self._add_run(",", context)  # Marks 1 and 2 side by side are not mark 12.
        elif tag == "code" and context.preformatted:
            language = re.search(r"language-([\w+#-]+)", attributes.get("class", ""))
            self._language = language[1] if language else ""
        elif tag == "img" or local_name(tag) == "image":
            self._add_picture(attributes)

    def _add_picture(self, attributes: dict[str, str]) -> None:
        context, alt = self._stack[-1], attributes.get("alt", "").strip()
        source = attributes.get("src") or attributes.get("xlink:href") or attributes.get("href", "")
        initial = _INITIAL.fullmatch(alt[:100])
        if context.level:
            self.data("" if _PICTURE_NAME.fullmatch(alt[:100]) else alt)
        elif alt and not {"math", "tex", "latex"}.isdisjoint(attributes.get("class", "").split()):
            self._add_formula(alt.strip("$"), is_display=False)
        elif self._has_text or (len(alt) == 1 and not initial):
            self.data(alt if len(alt) == 1 else "")
        else:
            load = partial(_picture_data, self._links, source)
            is_cover = bool(re.search(r"(?<!dis)cover[^/]*$", source[-100:], re.I)) and source[:5] != "data:"
            picture = Picture(initial[1] if initial else "", self._gap, matter=context.matter, load=load)
            picture.is_cover = is_cover
            picture.may_be_initial = context.initial or bool(initial) or attributes.get("align") == "left"
            self._budget.add_blocks(1)
            self._pictures.append(picture)
            self._place_anchors()

    def _add_formula(self, formula: str, is_display: bool) -> None:
        """Formulas count even when they are hidden, which they are where a picture is shown instead."""
        if formula and not self._stack[-1].unseen:
            self._display_formula = f"${formula}$" if is_display else ""
            self._add_run(f"${formula}$", self._stack[-1]._replace(position=Position.BASELINE, code=False))

    def _context(self, tag: str, attributes: dict[str, str], outer: _Context) -> _Context:
        roles = f"{attributes.get('epub:type', '')} {attributes.get('role', '')}".replace("doc-", "").split()
        if "pagebreak" in roles and (page := attributes.get("title") or attributes.get("aria-label")):
            self._pages.append((len(self._runs), tidy(page)))
        classes, href = attributes.get("class", ""), attributes.get("href")
        names, style = roles + classes.split(), self._sheets.style(tag, attributes)
        is_link = tag == "a" and href is not None and ":" not in href.partition("#")[0]
        # A hidden note opens in a pop-up, and a hidden heading still names its chapter.
        stays = self._shows_hidden or tag in _HEADINGS or not _NOTE_ROLES.isdisjoint(names)
        is_mark = tag in ("a", "span", "sup") and bool(_MARK_CLASS.search(" ".join(names)))
        return _Context(
            unseen=outer.unseen
            or tag in _UNSEEN_TAGS
            or (tag in ("a", "span") and not _UNSEEN_ROLES.isdisjoint(names)),
            hidden=not stays and (outer.hidden or is_hidden(style)),
            preformatted=outer.preformatted or tag == "pre",
            level=_HEADINGS.get(tag, 0 if tag in BLOCK_TAGS and self._has_heading(outer) else outer.level),
            bold=outer.bold or tag in ("b", "strong"),
            code=outer.code or tag in ("code", "kbd", "samp", "tt"),
            link=outer.link or is_link,
            position=Position.NOTE_MARK if is_mark else _position(tag, style, outer, is_link),
            font=style.get("font-family", outer.font),
            figure=outer.figure
            or tag == "figure"
            or bool(_FIGURE_CLASS.search(f"{classes} {attributes.get('id')}")),
            initial=outer.initial or style.get("float") == "left" or bool(_INITIAL_CLASS.search(classes)),
            matter=next((_MATTER[role] for role in roles if role in _MATTER), outer.matter),
        )

    def _has_heading(self, outer: _Context) -> bool:
        """Whether an open heading has had its text: if so, its end tag was forgotten."""
        return bool(self.blocks) and self.blocks[-1].level == outer.level

    def data(self, text: str) -> None:
        context = self._stack[-1]
        if self._math_depth:
            self._math_length += len(text)
            limits.check_paragraph(self._math_length)
            self._math.data(text)
        elif self._source_kind:
            self._source.append(text)
        elif context.hidden and not context.unseen:
            self._hidden_length += len(text.strip())
        elif text and not context.unseen:
            # A bare number that links elsewhere and touches the word before it is a note's mark.
            touches = (
                context.link and self._runs and not self._runs[-1][1].link and self._runs[-1][0][-1:].strip()
            )
            if touches and _MARK.fullmatch(text) and self._runs[-1][0][-1] not in "[(§#-–":
                context = context._replace(position=Position.NOTE_MARK)
            self._add_run(in_font(text, context.font) if context.font else text, context)

    def _add_run(self, text: str, context: _Context) -> None:
        self._length += len(text) + limits.RUN_LENGTH
        limits.check_paragraph(self._length)
        if self._runs and self._runs[-1][1] is context and len(self._runs[-1][0]) < 1000 and not self._pages:
            text = self._runs.pop()[0] + text  # The parser gives each entity by itself.
        self._runs.append((text, context))
        if not text.isspace():
            self._has_text = True
            self._place_anchors()

    def _place_anchors(self) -> None:
        for name in self._unplaced:
            self.anchors.setdefault(name, len(self.blocks))
        self._unplaced = []

    def end(self, tag: str) -> None:
        if self._math_depth:
            self._end_math(tag)
            return
        if len(self._stack) > 1:
            self._stack.pop()
        if self._source_kind:
            self._end_source()
        if tag in BLOCK_TAGS and not self._stack[-1].preformatted:
            self._flush()
            self._gap = max(self._gap, 1)
        if tag == "li":
            self._bullet = ""
        elif tag in ("ol", "ul") and self._lists:
            self._lists.pop()
        elif tag == "table" and self._tables:
            self._close_table(self._tables.pop())

    def _end_math(self, tag: str) -> None:
        element = self._math.end(local_name(tag))
        self._math_depth -= 1
        if not self._math_depth:
            self._math, self._math_length = TreeBuilder(), 0
            self._add_formula(from_mathml(element), element.get("display") == "block")

    def _end_source(self) -> None:
        kind, source = self._source_kind, "".join(self._source)
        self._source_kind, self._source = "", []
        if kind == "style":
            self._sheets.add(source)
            return
        limits.check_paragraph(len(source))
        if kind == "title":
            self.title = source
        else:
            self._add_formula(tidy(source), is_display=False)

    def close(self) -> None:
        self._flush()
        self._place_anchors()

    def _flush(self) -> bool:
        """Ends the open paragraph, and returns whether it had any text."""
        runs, pictures = self._runs, self._pictures
        self._runs, self._pictures, self._has_text, self._length = [], [], False, 0
        text = "".join(text for text, _ in runs)
        blocks = self._blocks_of(runs, text) if tidy(text) else []
        if blocks and pictures and not text[0].isspace() and re.match(r"[a-z]|[A-Z]+\b", text):
            pictures[-1].may_be_initial = True
        if blocks and pictures and pictures[-1].text and not re.match(r"[^\W\d_]", blocks[0].text):
            blocks[0].text, pictures[-1].text = pictures[-1].text + blocks[0].text, ""
        self._budget.add_blocks(len(blocks))
        self._budget.add_characters(sum(len(block.text) for block in blocks))
        self.blocks += pictures + blocks
        if not blocks or isinstance(blocks[0], Picture):
            self._pages = [(0, page) for _, page in self._pages] if runs else self._pages
            return False
        blocks[0].pages = tuple(_page_offsets(runs, self._pages, len(blocks[0].text)))
        self._gap, self._bullet, self._language, self._pages = 1, "", "", []
        return True

    def _blocks_of(self, runs: list[tuple[str, _Context]], text: str) -> list[Block]:
        worded = [context for text, context in runs if any(map(str.isalpha, text))] or [c for _, c in runs]
        first, short = worded[0], tidy(text) if len(text) < 200 else ""
        is_initial = first.initial and len(short) <= 2 and short[-1:].isupper()
        if first.preformatted:
            blocks = _preformatted(_positioned(runs), self._language)
        elif text.strip() == self._display_formula and not self._tables:
            blocks = _preformatted(self._display_formula[1:-1], "math")
        elif not first.level and (is_initial or (first.figure and _PICTURE_NAME.fullmatch(short))):
            # An edition without pictures leaves their names, and a drop capital can be a block of its own.
            blocks = [
                Picture(short if is_initial else "", self._gap, may_be_initial=first.initial, is_cover=True)
            ]
        else:
            # A link that runs on for block after block has lost its end tag.
            self._blocks_in_link += 1
            link = all(context.link for context in worded) and self._blocks_in_link <= 2
            bullet = "" if link or first.level else self._bullet
            bold = all(context.bold for context in worded)
            blocks = [Block(bullet + _flowed(runs), self._gap, level=first.level, bold=bold, link=link)]
        for block in blocks:
            block.matter = first.matter
        return [block for block in blocks if block.text or isinstance(block, Picture)]

    def _close_table(self, table: _Table) -> None:
        rows = [row for row in table.rows if row]
        if len(rows) < 2 or all(len(row) == 1 for row in rows):
            return
        first = rows[0][0][0]
        inner = [block for block in self.blocks[first:] if block.text]
        if not inner or any(b.level or b.verbatim for b in inner):
            return
        ends = iter([*(start for row in rows for start, _ in row), len(self.blocks)][1:])
        cells = [
            [
                cell._replace(text=" ".join(b.text for b in self.blocks[start : next(ends)] if b.text))
                for start, cell in row
            ]
            for row in table.rows
        ]
        if any(len(cell.text) > _LONGEST_CELL for row in cells for cell in row):
            return
        block = table_block(unmerged(cells))
        block.link = sum(b.link for b in inner) >= len(rows) * 0.8 and all(len(b.text) < 150 for b in inner)
        block.matter = inner[0].matter
        block.pages = tuple((0, page) for b in inner for _, page in b.pages)
        self._budget.add_blocks(1 - len(self.blocks[first:]))
        self.blocks[first:] = [block]
        for name in reversed(self.anchors):
            if self.anchors[name] <= first:
                break
            self.anchors[name] = first


def _position(tag: str, style: Style, outer: _Context, is_link: bool) -> Position:
    if tag in BLOCK_TAGS:
        return Position.BASELINE
    position = _POSITIONS.get(tag) or _POSITIONS.get(style.get("vertical-align", "")) or outer.position
    is_mark = outer.position is Position.NOTE_MARK or (
        position is Position.RAISED and (is_link or outer.link)
    )
    return Position.NOTE_MARK if is_mark else position


def _picture_data(links: Links, source: str) -> bytes:
    if not source.startswith("data:"):
        return links.picture(source)
    with suppress(ValueError):
        return base64.b64decode(source.partition(",")[2])
    return b""


def _page_offsets(
    runs: list[tuple[str, _Context]], pages: list[tuple[int, str]], length: int
) -> list[tuple[int, str]]:
    """Turns the number of runs before each page break into a place in the paragraph's text."""
    offsets, done, offset = [], 0, 0
    for count, page in pages:
        offset += len(_flowed(runs[done:count])) + (0 < done < count)
        offsets.append((min(offset, length), page))
        done = count
    return offsets


def _positioned(runs: Iterable[tuple[str, _Context]]) -> str:
    """A note's mark is no part of a heading."""
    return joined(
        (text, c.position) for text, c in runs if not (c.level and c.position is Position.NOTE_MARK)
    )


def _flowed(runs: list[tuple[str, _Context]]) -> str:
    """A paragraph on one line. Its code stands in backticks, except in a heading."""
    text = ""
    for is_code, group in groupby(runs, lambda run: run[1].code and not run[1].level):
        piece = _positioned(group)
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
    draft = parse_html(file.text, limits.Budget())
    read_pictures(draft, file)
    return draft


def parse_html(markup: str, budget: limits.Budget) -> BookDraft:
    """The draft still holds the places of its pictures, for `read_pictures`."""
    page = HtmlBlocks(budget)
    page.add(markup)
    draft = BookDraft(page.blocks, title=tidy(page.title) or None, author=tidy(page.author) or None)
    restore_initials(draft)
    return draft
