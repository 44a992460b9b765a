"""Word documents: paragraphs with their styles, tables and notes, as with all changes accepted."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lxml import etree

from bookgist.books import limits
from bookgist.books.cleaning import RAISED_NUMBER, tidy, visible
from bookgist.books.draft import Block, BookDraft, code_block, table_block
from bookgist.books.formats.archive import Archive, Element, text_of
from bookgist.books.readers import InputFile

_UNSEEN = ("{*}del", "{*}moveFrom", "{*}Fallback", "{*}rt", "{*}pPrChange", "{*}rPrChange", "{*}tabs")
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CODE_STYLES = ("source code", "code", "html preformatted")


@dataclass(frozen=True)
class _Style:
    name: str = ""
    level: int = 0
    size: int = 22  # half-points
    bold: bool = False


def find_document(archive: Archive) -> str | None:
    return archive.find("word/document.xml") or archive.find("word/document2.xml")


def read_docx(file: InputFile) -> BookDraft:
    archive, document = file.archive, find_document(file.archive)
    assert document
    root = _part(archive, document)
    body = _Body(_styles(_part(archive, "word/styles.xml")), _notes(archive))
    body.add(root)
    if body.sizes:
        usual = body.sizes.most_common(1)[0][0]
        for block in body.blocks:
            block.size = 1.0 if block.verbatim else round(block.size / usual, 2)
    properties = _part(archive, "docProps/core.xml")
    title, author = (tidy(text_of(properties.find(f"{{*}}{name}"))) for name in ("title", "creator"))
    return BookDraft(body.blocks, title=body.title or title or None, author=author or None)


class _Body:
    def __init__(self, styles: dict[str, _Style], notes: dict[tuple[str, str], str]) -> None:
        self.blocks: list[Block] = []
        self.sizes: Counter[int] = Counter()
        self.title = ""
        self._styles, self._notes = styles, notes
        self._gap = 1
        self._code: list[str] = []

    def add(self, parent: Element) -> None:
        for child in parent.iterchildren("{*}*"):
            if _tag(child) == "p":
                self._paragraph(child)
            elif _tag(child) == "tbl" and len(rows := _rows(child)) > 1 and max(map(len, rows)) > 1:
                self._end_code()
                self.blocks.append(table_block(rows))
                self._add_notes(child)
            else:
                self.add(child)
        self._end_code()

    def _paragraph(self, paragraph: Element) -> None:
        style = self._styles.get(_value(paragraph, "{*}pPr/{*}pStyle") or "") or self._styles.get(
            "", _Style()
        )
        text = _text(paragraph)
        if style.name in _CODE_STYLES:
            self._code.append(visible(text).rstrip())
            return
        self._end_code()
        if not tidy(text):
            self._gap += 1
            return
        style = _restyled(style, paragraph.find("{*}pPr"), paragraph.find(".//{*}t/../{*}rPr"))
        self.sizes[style.size] += len(text)
        if style.name == "title":
            self.title = self.title or tidy(text)
        if not style.level and paragraph.find("{*}pPr/{*}numPr") is not None:
            text = f"- {text.lstrip()}"
        listed = style.name.startswith(("toc ", "table of figures"))
        for line in filter(None, map(tidy, [text] if style.level else text.split("\n"))):
            level = 0 if listed else style.level
            self.blocks.append(
                Block(line, self._gap, level=level, size=style.size, bold=style.bold, link=listed)
            )
            self._gap = 0
        self._gap = 1
        self._add_notes(paragraph)
        limits.check_blocks(len(self.blocks))

    def _add_notes(self, holder: Element) -> None:
        for reference in holder.iter("{*}footnoteReference", "{*}endnoteReference"):
            if note := self._notes.pop(
                (_tag(reference).removesuffix("Reference"), _attribute(reference, "id")), ""
            ):
                self.blocks.append(Block(f"[{note}]", size=0))

    def _end_code(self) -> None:
        if code := "\n".join(self._code).strip("\n"):
            self.blocks.append(code_block(code))
        self._code = []


def _part(archive: Archive, name: str) -> Element:
    found = archive.find(name)
    root = archive.xml(found) if found else etree.Element("absent")
    etree.strip_elements(root, *_UNSEEN)
    return root


def _styles(root: Element) -> dict[str, _Style]:
    """Each style by its id, and the default one under ""."""
    elements = {_attribute(style, "styleId"): style for style in root.iter("{*}style")}
    default = _restyled(_Style(), None, root.find(".//{*}rPrDefault/{*}rPr"))
    styles = {"": default}
    for identifier, element in elements.items():
        style = default
        for ancestor in reversed(list(_lineage(element, elements))):
            # Built-in styles keep their English names in every language of Word.
            name = (_value(ancestor, "{*}name") or "").lower()
            level = int(name[-1]) if name[:-1] == "heading " and name[-1] in "123456789" else style.level
            style = _restyled(
                replace(style, name=name, level=level), ancestor.find("{*}pPr"), ancestor.find("{*}rPr")
            )
        styles[identifier] = style
        if _attribute(element, "type") == "paragraph" and _attribute(element, "default") in ("1", "true"):
            styles[""] = style
    return styles


def _lineage(style: Element | None, styles: dict[str, Element]) -> Iterator[Element]:
    for _ in range(20):  # styles can be based on each other in a circle
        if style is None:
            return
        yield style
        style = styles.get(_value(style, "{*}basedOn") or "")


def _restyled(style: _Style, paragraph: Element | None, run: Element | None) -> _Style:
    if (outline := _value(paragraph, "{*}outlineLvl") or "").isdecimal():
        style = replace(style, level=(int(outline[:2]) + 1) % 10)  # 9 means body text
    if (size := _value(run, "{*}sz") or "").isdecimal():
        style = replace(style, size=max(1, int(size[:4])))
    if (bold := _value(run, "{*}b")) is not None:
        style = replace(style, bold=bold not in ("0", "false", "off"))
    return style


def _notes(archive: Archive) -> dict[tuple[str, str], str]:
    return {
        (kind, _attribute(note, "id")): tidy(_text(note))
        for kind in ("footnote", "endnote")
        for note in _part(archive, f"word/{kind}s.xml").iter(f"{{*}}{kind}")
    }


def _rows(table: Element) -> list[list[str]]:
    rows = (row for row in table.iter("{*}tr") if next(row.iterancestors("{*}tbl")) is table)
    return [
        [tidy(_text(cell)) for cell in row.iter("{*}tc") if next(cell.iterancestors("{*}tr")) is row]
        for row in rows
    ]


def _text(holder: Element) -> str:
    pieces, texts = [], _flattened(holder)
    for element in holder.iterdescendants("{*}t", "{*}p", *(f"{{*}}{tag}" for tag in _CHARACTERS)):
        is_text = _tag(element) == "t"
        pieces.append(
            texts.get(element, element.text or "") if is_text else _CHARACTERS.get(_tag(element), "\n")
        )
    return "".join(pieces)


def _flattened(holder: Element) -> dict[Element, str]:
    """Texts with the signs that a power or a fraction needs on one line, or 10³ would read as 103."""
    texts: dict[Element, str] = {}
    for part in reversed(list(holder.iterdescendants("{*}sup", "{*}num", "{*}den", "{*}vertAlign"))):
        if _tag(part) == "vertAlign":
            first = next(iter(part.xpath("../../*[local-name()='t']")), None)
            if _attribute(part, "val") == "superscript" and first is not None:
                texts[first] = "^" * bool(RAISED_NUMBER.match(first.text or "")) + (first.text or "")
        elif inner := list(part.iter("{*}t")):
            texts |= {each: texts.get(each, each.text or "") for each in inner}
            opening, closing = ("", "") if "".join(map(texts.__getitem__, inner)).isalnum() else ("(", ")")
            texts[inner[0]] = {"sup": "^", "den": "/"}.get(_tag(part), "") + opening + texts[inner[0]]
            texts[inner[-1]] += closing
    return texts


def _tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _attribute(element: Element, name: str) -> str:
    """By local name, since strict and transitional documents differ in namespace."""
    return next((str(value) for key, value in element.items() if str(key).endswith(f"}}{name}")), "")


def _value(parent: Element | None, path: str) -> str | None:
    found = None if parent is None else parent.find(path)
    return None if found is None else _attribute(found, "val")
