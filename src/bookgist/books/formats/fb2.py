"""FictionBook 2. Its elements are passed to the HTML reader under their HTML names."""

import base64
import html
import re
from contextlib import suppress
from functools import partial

from lxml import etree

from bookgist.books import limits
from bookgist.books.cleaning import tidy
from bookgist.books.decoding import to_text
from bookgist.books.draft import BookDraft
from bookgist.books.formats.archive import Element, attribute, text_of
from bookgist.books.formats.html import HtmlBlocks, Links
from bookgist.books.formats.initials import restore_initials
from bookgist.books.formats.pictures import read_pictures
from bookgist.books.limits import Unreadable
from bookgist.books.readers import InputFile

_BINARY = re.compile(rb"<binary\b([^<>]*)>([^<]*)</binary>")
_ID = re.compile(rb"""\bid\s*=\s*["']([^"']*)""")
_CDATA = re.compile(r"<!\[CDATA\[((?:(?!<!\[CDATA\[).)*?)\]\]>", re.S)
_TAG_START = re.compile(r"<(/?)(?:\w+:)?(?=[A-Za-z])")
_PREFIX = "fb-"
_NOTE_BODIES = ("notes", "comments", "footnotes")
_SAME_IN_HTML = ("p", "a", "strong", "sub", "sup", "code", "table", "tr", "td", "th")
_HTML_NAMES = {name: name for name in _SAME_IN_HTML} | {"image": "img", "text-author": "p", "subtitle": "p"}
_HTML_NAMES |= dict.fromkeys(("emphasis", "strikethrough", "style", "v"), "span")


def read_fb2(file: InputFile) -> BookDraft:
    markup, pictures = _without_pictures(file)
    root = _parse(markup)
    bodies = list(root.iter("fb-body"))
    note_bodies = [body for body in bodies[1:] if body.get("name", "").lower() in _NOTE_BODIES]
    texts = [body for body in bodies if body not in note_bodies]
    writer = _Writer(HtmlBlocks(limits.Budget(), Links(partial(_picture, pictures))), note_bodies)
    for body in texts:
        # A lone body's title is the book's. Several bodies are the works of a collection.
        writer.add(body, 1 if texts[1:] else 0)
    writer.add_remaining_notes()
    about = root.find(".//fb-title-info")
    about = root.makeelement("none") if about is None else about
    authors = ", ".join(filter(None, map(_person, about.findall("fb-author"))))
    draft = BookDraft(
        writer.page.blocks, [], tidy(text_of(about.find("fb-book-title"))) or None, authors or None
    )
    restore_initials(draft)
    read_pictures(draft, file)
    return draft


def find_cover(file: InputFile) -> bytes:
    markup, pictures = _without_pictures(file)
    image = _parse(markup).find(".//fb-title-info//fb-coverpage//fb-image")
    return b"" if image is None else _picture(pictures, attribute(image, "href"))


def _without_pictures(file: InputFile) -> tuple[bytes, dict[str, memoryview]]:
    """Returns the markup as the parser needs it, and the pictures by their ids."""
    data, budget = memoryview(file.data), limits.Budget()
    pictures, pieces, start = {}, [], 0
    for binary in _BINARY.finditer(file.data):
        budget.add_entries(1)
        if named := _ID.search(binary[1]):
            pictures[named[1].decode(errors="replace")] = data[binary.start(2) : binary.end(2)]
        pieces.append(data[start : binary.start()])
        start = binary.end()
    pieces.append(data[start:])
    limits.check_text_size(sum(map(len, pieces)))
    budget.add_markup(markup := b"".join(pieces))
    text = _CDATA.sub(
        lambda found: html.escape(found[1]), to_text(markup, file.encoding, file.warnings.append)
    )
    if not re.search(r"</(\w+:)?FictionBook|</(\w+:)?body>\s*(<binary|$)", text):
        raise Unreadable("it is truncated or damaged")
    # The prefix keeps the HTML parser from giving <title> and <body> their HTML meanings.
    return _TAG_START.sub(rf"<\1{_PREFIX}", text).encode(errors="replace"), pictures


def _parse(markup: bytes) -> Element:
    """Many of these files are not well-formed XML, so the HTML parser reads them."""
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(markup, parser)
    if root is None or any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
        raise Unreadable("its markup is too damaged to read to the end")
    return root


class _Writer:
    def __init__(self, page: HtmlBlocks, note_bodies: list[Element]) -> None:
        self.page = page
        self._note_bodies = note_bodies
        sections = (section for body in note_bodies for section in body.iter("fb-section"))
        self._notes = {f"#{section.get('id')}": section for section in sections if section.get("id")}
        self._note_links = set(self._notes)
        self._due: list[tuple[str, Element]] = []
        self._in_note = False

    def add(self, element: Element, depth: int) -> None:
        """`depth` is the level of the heading that a title in this element makes, or 0 for none."""
        name = element.tag.removeprefix(_PREFIX)
        tag, attributes = self._as_html(element, name, depth)
        self.page.start(tag, attributes)
        self.page.data(element.text or "")
        for child in element:
            is_section = child.tag == "fb-section" and not self._in_note
            keeps_depth = child.tag == "fb-title" and name in ("body", "section")
            self.add(child, depth + 1 if is_section else depth if keeps_depth else 0)
            self.page.data(child.tail or "")
        if name == "v":
            self.page.start("br", {})
            self.page.end("br")
        self.page.data(" " if name == "p" else "")
        self.page.end(tag)
        if element.getparent().tag in ("fb-section", "fb-body") and not self._in_note:
            self._add_due_notes()

    def _as_html(self, element: Element, name: str, depth: int) -> tuple[str, dict[str, str]]:
        href = attribute(element, "href")
        if name == "title" and depth:
            return f"h{min(depth, 6)}", {}
        if name == "p" and (title := element.getparent()).tag == "fb-title":
            is_heading = title.getparent().tag == "fb-section"
            return "span" if is_heading else "p", {}
        if name == "a" and (element.get("type") == "note" or href in self._note_links):
            if not self._in_note and (note := self._notes.pop(href, None)) is not None:
                self._due.append((text_of(element), note))
            return "a", {"role": "doc-noteref"}
        spans = {key: element.get(key, "") for key in ("colspan", "rowspan") if name in ("td", "th")}
        return _HTML_NAMES.get(name, "div"), {"src": href, "href": href} if href else spans

    def _add_due_notes(self) -> None:
        due, self._due, self._in_note = self._due, [], True
        for mark, note in due:
            self.page.begin_note(mark)
            for child in note:
                if child.tag != "fb-title" or len(text_of(child)) > len(mark) + 2:
                    self.add(child, 0)
            self.page.end_note()
            note.clear(keep_tail=True)
        self._in_note = False

    def add_remaining_notes(self) -> None:
        """Notes that nothing in the text points at are kept as back matter."""
        self._in_note = True
        for body in self._note_bodies:
            if any(map(text_of, body.iterchildren("fb-section", "fb-p"))):
                self.page.start("div", {"role": "doc-endnotes"})
                self.add(body, 0)
                self.page.end("div")


def _person(author: Element) -> str:
    names = (text_of(author.find(f"fb-{part}-name")) for part in ("first", "middle", "last"))
    return tidy(" ".join(names)) or tidy(text_of(author.find("fb-nickname")))


def _picture(pictures: dict[str, memoryview], source: str) -> bytes:
    encoded = pictures.get(source.removeprefix("#"), b"")
    with suppress(ValueError):
        return base64.b64decode(encoded) if len(encoded) <= limits.PICTURE_BYTES else b""
    return b""
