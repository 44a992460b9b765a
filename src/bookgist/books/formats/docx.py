"""Word documents, as Word shows them with all changes accepted."""

import email
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from lxml import etree

from bookgist.books import limits
from bookgist.books.cleaning import tidy, visible
from bookgist.books.decoding import to_text
from bookgist.books.draft import Block, BookDraft, code_block, table_block
from bookgist.books.formats import formulas
from bookgist.books.formats.archive import Archive, Element, attribute, local_name, text_of
from bookgist.books.formats.html import parse_html
from bookgist.books.formats.inline import Position, in_font, joined
from bookgist.books.formats.numbering import Numbering, integer, value, written
from bookgist.books.formats.pictures import Picture, read_pictures
from bookgist.books.formats.plain import parse_plain
from bookgist.books.formats.tables import Cell, span, unmerged
from bookgist.books.limits import Unreadable
from bookgist.books.pdf.formulas import UNREADABLE
from bookgist.books.readers import InputFile

_UNSEEN = {"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr", "sectPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CODE_STYLES = ("source code", "code", "html preformatted")
_MARK_STYLES = ("footnote reference", "endnote reference")
_POSITIONS = {"superscript": Position.RAISED, "subscript": Position.LOWERED}
_NOTE_FORMATS = {"footnote": "decimal", "endnote": "lowerRoman"}
_OFF = ("0", "false", "off")
_DOCUMENT = re.compile(rb"<(\w+:)?document[\s>]")
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL (\d{2,3}) .*?\\f "([^"]+)"')
_LEAST_SHIFT = 5  # Text that is moved by fewer half-points is only being aligned.
_LONGEST_SHIFTED = 4  # So is a run of more characters than this.
_DEEPEST_EMBEDDING = 5
_LONGEST_HEADED_TABLE = 5000  # A table with top-level headings and more characters is there for layout.


@dataclass(frozen=True, slots=True)
class _Style:
    """The look of a paragraph or of a run."""

    name: str = ""
    level: int = 0
    size: int = 22  # half-points
    bold: bool = False
    hidden: bool = False
    font: str = ""
    position: Position = Position.BASELINE
    shift: int = 0  # half-points above the baseline
    list_id: str = ""
    list_depth: int | None = None


@dataclass
class _Content:
    """The text of a paragraph or a cell, and what is anchored in it but shown apart from it."""

    runs: list[tuple[str, Position]] = field(default_factory=list)
    length: int = 0
    look: _Style | None = None  # that of its first words
    boxes: list[Element] = field(default_factory=list)
    notes: list[tuple[str, Element]] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)

    def add(self, text: str, position: Position = Position.BASELINE) -> None:
        if text:
            self.length += len(text) + limits.RUN_LENGTH
            limits.check_paragraph(self.length)
            self.runs.append((text, position))


class _Part:
    """A file in the package, with its links to other files. The package itself has the name ""."""

    def __init__(self, archive: Archive, name: str) -> None:
        self.archive = archive
        folder, slash, file = name.rpartition("/")
        listing = archive.find(f"{folder}{slash}_rels/{file}.rels")
        self.by_id: dict[str, str] = {}
        self._by_type: dict[str, str] = {}
        for link in archive.xml(listing, lenient=True).iter("{*}Relationship") if listing else ():
            if link.get("TargetMode") != "External" and (
                target := archive.follow(name, link.get("Target", ""))
            ):
                self.by_id[link.get("Id", "")] = target
                self._by_type.setdefault(link.get("Type", "").rpartition("/")[2], target)

    def find(self, kind: str, usual_name: str = "") -> str | None:
        return self._by_type.get(kind) or self.archive.find(usual_name or f"word/{kind}.xml")

    def xml(self, kind: str, usual_name: str = "") -> Element:
        name = self.find(kind, usual_name)
        return self.archive.xml(name) if name else etree.Element("absent")


def find_document(archive: Archive) -> str | None:
    """Returns the main part. Spreadsheets and slides have one too, but theirs is no document."""
    name = _Part(archive, "").find("officeDocument", "word/document.xml")
    return name if name and _DOCUMENT.search(archive.unpack(name, 4096).replace(b"\0", b"")) else None


def read_docx(file: InputFile) -> BookDraft:
    draft = _Document(file.archive, 0).read()
    read_pictures(draft, file)
    if any("\ufffd" in block.text for block in draft.blocks):
        draft.warnings.append("Symbols from a font that Bookgist does not know are shown as \ufffd.")
    if any(UNREADABLE in block.text for block in draft.blocks):
        draft.warnings.append("Formulas from MathType or the old Equation Editor cannot be read.")
    return draft


class _Document:
    def __init__(self, archive: Archive, depth: int) -> None:
        """`depth` counts the documents that this one is embedded in."""
        if not (name := find_document(archive)):
            raise Unreadable("a part that is embedded in it is no Word document")
        self._name, self._depth = name, depth
        self._archive, self._part = archive, _Part(archive, name)
        self._styles = _Styles(self._part.xml("styles"))
        self._numbering = Numbering(self._part.xml("numbering"))
        self._notes = {
            (kind, attribute(note, "id")): note
            for kind in _NOTE_FORMATS
            for note in self._part.xml(f"{kind}s").iterfind(f"{{*}}{kind}")
        }
        self._note_counts: Counter[str] = Counter()
        self._draft = BookDraft([])
        self._sized: list[Block] = []  # Their sizes are in half-points until the usual size is known.
        self._gap = 1
        self._code: list[str] = []
        self._unfinished: _Content | None = None  # It goes on in the next paragraph.

    def read(self) -> BookDraft:
        self._add(self._archive.xml(self._name))
        self._finish_paragraph()
        self._end_code()
        sizes: Counter[float] = Counter()
        for block in self._sized:
            sizes[block.size] += len(block.text)
        usual = max(sizes, key=sizes.__getitem__, default=1)
        for block in self._sized:
            block.size = round(block.size / usual, 2)
        properties = _Part(self._archive, "").xml("core-properties", "docProps/core.xml")
        title, author = (tidy(text_of(properties.find(f"{{*}}{name}"))) for name in ("title", "creator"))
        return replace(self._draft, title=self._draft.title or title or None, author=author or None)

    # Blocks

    def _add(self, parent: Element) -> None:
        for child in parent.iterchildren("{*}*"):
            tag = local_name(child.tag)
            if tag == "p":
                self._paragraph(child)
            elif tag == "tbl":
                self._table(child)
            elif tag == "altChunk":
                self._embed(child)
            elif tag not in _UNSEEN:
                self._add(child)

    def _append(self, *blocks: Block) -> None:
        self._end_code()
        self._archive.budget.add_blocks(len(blocks))
        self._archive.budget.add_characters(sum(len(block.text) for block in blocks))
        self._draft.blocks += blocks

    def _end_code(self) -> None:
        code, self._code = "\n".join(self._code).strip("\n"), []
        if code:
            self._append(code_block(code))

    def _finish_paragraph(self) -> None:
        if self._unfinished:
            self._paragraph(etree.Element("p"))

    def _paragraph(self, paragraph: Element) -> None:
        style = self._styles.of_paragraph(paragraph)
        content, self._unfinished = self._unfinished or _Content(), None
        self._gather(paragraph, style, content)
        if _is_drop_capital(paragraph):
            content.look, content.runs = None, [(text, Position.BASELINE) for text, _ in content.runs]
        if _is_drop_capital(paragraph) or _has_no_end(paragraph, style):
            self._unfinished = content
            return
        # A note's mark is no part of a heading.
        runs = (run for run in content.runs if not (style.level and run[1] is Position.NOTE_MARK))
        text = self._labelled(paragraph, style, joined(runs))
        # A box that holds a heading stands above the paragraph that it is anchored in.
        above = [box for box in content.boxes if self._styles.of_paragraph(box.find("{*}p")).level]
        for box in above:
            self._add(box)
        if style.name in _CODE_STYLES:
            self._code.append(visible(text).rstrip())
        elif tidy(text):
            self._add_lines(text, style, content.look or style, _is_display_formula(paragraph, text))
        elif not content.boxes:
            self._end_code()
            self._gap += 1
        self._add_anchored(replace(content, boxes=[box for box in content.boxes if box not in above]))

    def _add_lines(self, text: str, style: _Style, look: _Style, is_formula: bool) -> None:
        if is_formula:
            self._append(Block(f"$$\n{tidy(text)[1:-1]}\n$$", verbatim=True))
            return
        if style.name == "title":
            self._draft.title = self._draft.title or tidy(text)
        listed = style.name.startswith(("toc ", "table of figures"))
        for line in filter(None, map(tidy, [text] if style.level else text.split("\n"))):
            level = 0 if listed else style.level
            self._append(
                block := Block(line, self._gap, level=level, size=look.size, bold=look.bold, link=listed)
            )
            self._sized.append(block)
            self._gap = 0
        self._gap = 1

    def _add_anchored(self, content: _Content) -> None:
        if content.pictures:
            self._append(*content.pictures)
        for mark, note in content.notes:
            text = self._flattened(note, _Content()).removeprefix(f"[{mark}]").lstrip()
            self._append(Block(f"[{mark}] {text}", size=0))
        for box in content.boxes:
            self._add(box)
            self._finish_paragraph()

    def _table(self, table: Element) -> None:
        self._finish_paragraph()
        cells = [list(_children(row, "tc")) for row in _children(table, "tr") if not _is_deleted(row)]
        holds_chapters = any(self._styles.of_paragraph(each).level == 1 for each in table.iter("{*}p"))
        is_layout = len(cells) < 2 or max(map(len, cells)) < 2 or table.find(".//{*}altChunk") is not None
        if is_layout or (holds_chapters and sum(map(len, table.itertext())) > _LONGEST_HEADED_TABLE):
            for cell in (cell for row in cells for cell in row):
                self._add(cell)
            return
        anchored = _Content()
        rows: list[list[Cell]] = []
        tops: dict[int, tuple[list[Cell], int]] = {}  # The row and the place of each column's last cell.
        for row in filter(None, cells):
            column = max(0, integer(value(next(row[0].iterancestors("{*}tr")), "{*}trPr/{*}gridBefore")))
            rows.append([Cell("", column)] if column else [])
            for cell in row:
                text, width = self._flattened(cell, anchored), span(value(cell, "{*}tcPr/{*}gridSpan"))
                if value(cell, "{*}tcPr/{*}vMerge") in ("", "continue") and column in tops and not text:
                    above, place = tops[column]
                    above[place] = above[place]._replace(rows=above[place].rows + 1)
                else:
                    tops[column] = rows[-1], len(rows[-1])
                    rows[-1].append(Cell(text, width))
                column += width
        if grid := unmerged(rows):
            self._append(table_block(grid))
        self._add_anchored(anchored)

    def _embed(self, chunk: Element) -> None:
        """Adds another file that Word shows in this place, as in a document that was merged from several."""
        self._finish_paragraph()
        if not (name := self._part.by_id.get(attribute(chunk, "id"))):
            raise Unreadable("a part that is embedded in it is missing from the file")
        self._archive.budget.add_entries(1)
        data, warn = self._archive.read(name), self._draft.warnings.append
        if data.startswith(b"PK"):
            if self._depth >= _DEEPEST_EMBEDDING:
                raise Unreadable(
                    f"its parts are embedded deeper than the limit of {_DEEPEST_EMBEDDING} levels"
                )
            inner = _Document(Archive(data, self._archive.budget), self._depth + 1).read()
        elif re.search(rb"\A\s*\{\\rtf|<pkg:package|<w:wordDocument", data[:4096]):
            warn(f"The embedded part {name} cannot be read. Saving the document again in Word merges it.")
            self._draft.unread_pages.append(f"? ({name})")
            return
        elif re.match(rb"\s*(MIME-Version|Content-Type|From|Subject):", data, re.I):
            inner = parse_html(to_text(_web_archive_page(data), None, warn), self._archive.budget)
        else:
            text = to_text(data, None, warn)
            is_html = "htm" in name.rpartition(".")[2].lower() or text.lstrip().startswith("<")
            inner = parse_html(text, self._archive.budget) if is_html else parse_plain(text)
        self._append(*inner.blocks)
        self._draft.warnings += inner.warnings
        self._draft.unread_pages += inner.unread_pages

    # Text

    def _flattened(self, holder: Element, anchored: _Content) -> str:
        """Returns the paragraphs of a cell or a note as one line."""
        lines = []
        for paragraph in _children(holder, "p"):
            style, content = self._styles.of_paragraph(paragraph), replace(anchored, runs=[], length=0)
            self._gather(paragraph, style, content)
            lines.append(self._labelled(paragraph, style, joined(content.runs)))
        limits.check_paragraph(sum(map(len, lines)))
        return tidy(" ".join(lines))

    def _labelled(self, paragraph: Element, style: _Style, text: str) -> str:
        style_id = value(paragraph, "{*}pPr/{*}pStyle") or ""
        label = self._numbering.next_label(style.list_id, style.list_depth, style_id)
        # "Chapter 1" can be a whole heading, but a number alone is an empty item of a list.
        stands_alone = style.level or sum(map(str.isalpha, label)) > 1
        if not label or (style.level and label == "-") or not (text.strip() or stands_alone):
            return text
        return f"{label} {text.lstrip()}"

    def _gather(self, parent: Element, style: _Style, content: _Content) -> None:
        for child in parent.iterchildren("{*}*"):
            tag = local_name(child.tag)
            if tag == "r":
                if not (look := self._styles.of_run(child, style)).hidden:
                    self._gather(child, look, content)
            elif tag == "t":
                _add_text(child.text or "", style, content)
            elif tag in _CHARACTERS:
                content.add(_CHARACTERS[tag])
            elif tag in ("sym", "symEx"):
                content.add(formulas.word_symbol(child), style.position)
            elif tag == "oMath":
                formula = formulas.from_word(child)
                content.add(f"${formula}$" if formula else "")
            elif tag in ("footnoteReference", "endnoteReference"):
                self._add_mark(child, tag.removesuffix("Reference"), content)
            elif tag == "txbxContent":
                content.boxes.append(child)
            elif tag not in _UNSEEN and not self._add_object(child, tag, style, content):
                self._gather(child, style, content)

    def _add_object(self, element: Element, tag: str, style: _Style, content: _Content) -> bool:
        """Adds a picture, an old equation or a symbol field. Returns whether the element was one."""
        if tag in ("blip", "imagedata"):
            name = self._part.by_id.get(attribute(element, "embed") or attribute(element, "id"))
            content.pictures.append(Picture("", load=partial(self._archive.picture, name) if name else bytes))
        elif tag == "object" and any(each.get("ProgID", "").startswith("Equation") for each in element):
            content.add(UNREADABLE)
        elif tag == "instrText" and (symbol := _SYMBOL_FIELD.match(element.text or "")):
            content.add(in_font(chr(int(symbol[1])), symbol[2]), style.position)
        else:
            return False
        return True

    def _add_mark(self, reference: Element, kind: str, content: _Content) -> None:
        if attribute(reference, "customMarkFollows") in ("1", "true", "on"):
            mark = tidy(reference.getparent().findtext("{*}t") or "*")  # The run's text prints it.
        else:
            self._note_counts[kind] += 1
            mark = written(self._note_counts[kind], _NOTE_FORMATS[kind])
            content.add(f"[{mark}]", Position.NOTE_MARK)
        if (note := self._notes.pop((kind, attribute(reference, "id")), None)) is not None:
            content.notes.append((mark, note))


class _Styles:
    def __init__(self, root: Element) -> None:
        self._elements = {attribute(style, "styleId"): style for style in root.iter("{*}style")}
        self._base = _with_run_settings(_Style(), root.find(".//{*}rPrDefault/{*}rPr"))
        self._default = next(
            (
                identifier
                for identifier, style in self._elements.items()
                if attribute(style, "type") == "paragraph" and attribute(style, "default") in ("1", "true")
            ),
            "",
        )
        self._known: dict[tuple[str, _Style], _Style] = {}

    def of_paragraph(self, paragraph: Element | None) -> _Style:
        settings = None if paragraph is None else paragraph.find("{*}pPr")
        identifier = value(settings, "{*}pStyle") or ""
        style = self._applied(identifier if identifier in self._elements else self._default, self._base)
        return _with_paragraph_settings(style, settings)

    def of_run(self, run: Element, paragraph: _Style) -> _Style:
        settings = run.find("{*}rPr")
        identifier = value(settings, "{*}rStyle")
        return _with_run_settings(self._applied(identifier, paragraph) if identifier else paragraph, settings)

    def _applied(self, identifier: str, base: _Style) -> _Style:
        if style := self._known.get((identifier, base)):
            return style
        style = base
        for ancestor in reversed(list(self._lineage(identifier))):
            # Built-in styles keep their English names in every language of Word.
            name = (value(ancestor, "{*}name") or "").lower()
            level = int(name[-1]) if name[:-1] == "heading " and name[-1] in "123456789" else style.level
            style = _with_paragraph_settings(replace(style, name=name, level=level), ancestor.find("{*}pPr"))
            style = _with_run_settings(style, ancestor.find("{*}rPr"))
        self._known[identifier, base] = style
        return style

    def _lineage(self, identifier: str) -> Iterator[Element]:
        for _ in range(20):  # Styles can be based on each other in a circle.
            if (style := self._elements.get(identifier)) is None:
                return
            yield style
            identifier = value(style, "{*}basedOn") or ""


def _with_paragraph_settings(style: _Style, settings: Element | None) -> _Style:
    if outline := value(settings, "{*}outlineLvl"):
        style = replace(style, level=(integer(outline, 9) + 1) % 10)  # 9 means body text.
    if list_id := value(settings, "{*}numPr/{*}numId"):
        style = replace(style, list_id=list_id)
    if depth := value(settings, "{*}numPr/{*}ilvl"):
        style = replace(style, list_depth=integer(depth))
    return style


def _with_run_settings(style: _Style, settings: Element | None) -> _Style:
    for setting in () if settings is None else settings:
        match local_name(setting.tag):
            case "sz":
                style = replace(style, size=max(1, integer(attribute(setting, "val"), style.size)))
            case "b":
                style = replace(style, bold=attribute(setting, "val") not in _OFF)
            case "vanish":
                style = replace(style, hidden=attribute(setting, "val") not in _OFF)
            case "vertAlign":
                style = replace(style, position=_POSITIONS.get(attribute(setting, "val"), Position.BASELINE))
            case "position":
                style = replace(style, shift=integer(attribute(setting, "val")))
            case "rFonts" if font := attribute(setting, "ascii") or attribute(setting, "hAnsi"):
                style = replace(style, font=font)
    return style


def _add_text(text: str, style: _Style, content: _Content) -> None:
    position = Position.NOTE_MARK if style.name in _MARK_STYLES else style.position
    if position is Position.BASELINE and abs(style.shift) >= _LEAST_SHIFT and len(text) <= _LONGEST_SHIFTED:
        position = Position.RAISED if style.shift > 0 else Position.LOWERED
    content.add(in_font(text, style.font), position)
    if not content.look and text.strip():
        content.look = style


def _children(parent: Element, tag: str) -> Iterator[Element]:
    """Yields the outermost elements with this tag, which content controls and revisions may wrap."""
    for child in parent.iterchildren("{*}*"):
        if (name := local_name(child.tag)) == tag:
            yield child
        elif name not in _UNSEEN:
            yield from _children(child, tag)


def _is_deleted(row: Element) -> bool:
    return row.find("{*}trPr/{*}del") is not None


def _is_drop_capital(paragraph: Element) -> bool:
    frame = paragraph.find("{*}pPr/{*}framePr")
    return frame is not None and attribute(frame, "dropCap") in ("drop", "margin")


def _has_no_end(paragraph: Element, style: _Style) -> bool:
    """Whether its paragraph mark is deleted or hidden, so that Word runs it into the next paragraph."""
    mark = paragraph.find("{*}pPr/{*}rPr")
    if mark is not None and any(local_name(setting.tag) in ("del", "moveFrom") for setting in mark):
        return True
    return not style.level and _with_run_settings(style, mark).hidden


def _is_display_formula(paragraph: Element, text: str) -> bool:
    return paragraph.find("{*}oMathPara") is not None and bool(re.fullmatch(r"\$[^$]+\$", text.strip()))


def _web_archive_page(data: bytes) -> bytes:
    """Returns the page in an MHT file."""
    for part in email.message_from_bytes(data).walk():
        if part.get_content_type() == "text/html" and isinstance(
            page := part.get_payload(decode=True), bytes
        ):
            return page
    raise Unreadable("a web page that is embedded in it is damaged")
