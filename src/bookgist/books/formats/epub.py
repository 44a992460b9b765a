"""EPUB 2 and 3: the spine gives the text, and the nav or else the NCX gives the outline."""

import base64
import codecs
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from bookgist.books.cleaning import key, tidy
from bookgist.books.decoding import to_text
from bookgist.books.draft import NEW_FILE, Block, BookDraft, OutlineEntry
from bookgist.books.formats.archive import CONTAINER, Archive, Element, attribute, text_of
from bookgist.books.formats.css import LONGEST_CSS
from bookgist.books.formats.html import HtmlBlocks, Links
from bookgist.books.formats.initials import restore_initials
from bookgist.books.formats.pictures import Picture, read_pictures
from bookgist.books.limits import DRM, Unreadable
from bookgist.books.readers import InputFile
from bookgist.books.structure.labels import Rank, read_label
from bookgist.books.structure.names import read_name

# The block at each anchor of each file. "" is the file's start, and a space begins a heading's key.
_Anchors = dict[str, dict[str, int]]


class _Link(NamedTuple):
    title: str
    href: str
    level: int


def find_package(archive: Archive) -> str | None:
    if container := archive.find(CONTAINER):
        for rootfile in archive.xml(container, lenient=True).iter("{*}rootfile"):
            if package := archive.follow("", rootfile.get("full-path", "")):
                return package
    return next((name for name in archive.names() if name.lower().endswith(".opf")), None)


def read_epub(file: InputFile) -> BookDraft:
    archive, package = file.archive, find_package(file.archive)
    assert package
    root = archive.xml(package, lenient=True)
    items = {item.get("id", ""): item for item in root.iter("{*}item")}
    spine = list(dict.fromkeys(_spine(archive, package, root, items)))
    _refuse_drm(archive, spine)
    text, sheet = HtmlBlocks(archive.budget), lru_cache(8)(partial(_style_sheet, archive))
    pictures = {archive.follow(package, item.get("href", "")) for item in items.values() if _is_picture(item)}
    anchors: _Anchors = {}
    for name in spine:
        start = len(text.blocks)
        if name in pictures:
            load = partial(archive.picture, name)
            text.blocks.append(Picture("", NEW_FILE, load=load, is_cover="cover" in name.lower()))
            anchors[name] = {"": start}
            continue
        links = Links(
            partial(_linked, archive, name, archive.picture), partial(_linked, archive, name, sheet)
        )
        text.add(_document(archive, name, file.warnings.append), links)
        anchors[name] = text.anchors | {"": start}
        # A link whose anchor is gone can still be found by its title.
        titles = {
            key(b.text): at for at, b in reversed(list(enumerate(text.blocks[start:], start))) if b.level
        }
        anchors[name] = {f" {title}": at for title, at in titles.items()} | anchors[name]
    outline = _outline(archive, package, list(items.values()), anchors)
    authors = [tidy(text_of(creator)) for creator in root.iter("{*}creator") if _is_author(creator, root)]
    title = tidy(text_of(root.find(".//{*}title")))
    draft = BookDraft(text.blocks, outline, title or None, ", ".join(filter(None, authors)) or None)
    restore_initials(draft)
    places = read_pictures(draft, file)
    if outline:
        outline += _unlisted(draft.blocks, outline, [places[found[""]] for found in anchors.values()])
    return draft


def find_cover(file: InputFile) -> bytes:
    """EPUB 3 marks the cover in the manifest, and EPUB 2 names it in the metadata or in the guide."""
    archive, package = file.archive, find_package(file.archive)
    assert package
    root = archive.xml(package, lenient=True)
    items = list(root.iter("{*}item"))
    named = {meta.get("content", "") for meta in root.iter("{*}meta") if meta.get("name") == "cover"}
    links = [item for item in items if "cover-image" in item.get("properties", "").split()]
    links += [item for item in items if named & {item.get("id"), item.get("href")}]
    links += [link for link in root.iter("{*}reference") if link.get("type") == "cover"]
    name = next(filter(None, (archive.follow(package, link.get("href", "")) for link in links)), None)
    if name and name.lower().endswith(("html", ".htm", ".xml", ".svg")):  # It is a page that shows the cover.
        shown = archive.xml(name, lenient=True).iter("{*}img", "{*}image")
        sources = (each.get("src") or attribute(each, "href") for each in shown)
        return _load_picture(archive, name, next(sources, ""))
    return archive.picture(name) if name else b""


def _load_picture(archive: Archive, page: str, source: str) -> bytes:
    if not source.startswith("data:"):
        return _linked(archive, page, archive.picture, source)
    with suppress(ValueError):
        return base64.b64decode(source.partition(",")[2])
    return b""


def _is_picture(item: Element) -> bool:
    media = item.get("media-type", "")
    return bool(media.startswith("image/")) and "svg" not in media


def _linked(archive: Archive, source: str, read: Callable[[str], bytes], href: str) -> bytes:
    name = archive.follow(source, href) if href else None
    return read(name) if name else b""


def _style_sheet(archive: Archive, name: str) -> bytes:
    with suppress(Unreadable):  # The text is whole without it.
        return archive.unpack(name, LONGEST_CSS)
    return b""


def _is_author(creator: Element, package: Element) -> bool:
    """EPUB 2 gives a role in an attribute, and EPUB 3 in `meta` elements that refer to the creator."""
    refining = package.xpath("//*[@property='role'][@refines=$id]", id=f"#{creator.get('id')}")
    roles = {creator.get("{http://www.idpf.org/2007/opf}role"), *(text_of(meta).strip() for meta in refining)}
    return "aut" in roles or not any(roles)


def _spine(archive: Archive, package: str, root: Element, items: dict[str, Element]) -> Iterator[str]:
    for reference in root.iter("{*}itemref"):
        item = items.get(reference.get("idref", ""))
        href = reference.get("idref", "") if item is None else item.get("href", "")
        name = archive.follow(package, href) if item is not None and href else None
        if item is not None and name:
            if not item.get("media-type", "").startswith(("audio/", "video/")):
                yield name
        elif reference.get("linear") != "no" and "cover" not in href.lower().replace("discover", ""):
            raise Unreadable(f"its chapter {tidy(unquote(href))} is missing from the file")


def _refuse_drm(archive: Archive, spine: list[str]) -> None:
    """Only encrypted text counts: many free books have obfuscated fonts listed in the same place."""
    if listing := archive.find("META-INF/encryption.xml"):
        references = archive.xml(listing, lenient=True).iter("{*}CipherReference")
        if not {archive.follow("", reference.get("URI", "")) for reference in references}.isdisjoint(spine):
            raise Unreadable(DRM)


def _document(archive: Archive, name: str, warn: Callable[[str], None] = lambda warning: None) -> str:
    data = archive.read(name)
    try:
        return to_text(data, None, lambda warning: warn(f"{name}: {warning}"))
    except Unreadable:
        if data.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"<"):
            warn(f"{name}: Damaged characters are shown as \ufffd.")
            return data.decode("utf-8-sig", "replace")
        is_locked = any(archive.find(f"META-INF/{licence}.xml") for licence in ("rights", "sinf"))
        raise Unreadable(DRM if is_locked else f"its chapter {name} is damaged") from None


def _outline(archive: Archive, package: str, items: list[Element], anchors: _Anchors) -> list[OutlineEntry]:
    navs = [(item, _nav_links) for item in items if "nav" in item.get("properties", "").split()]
    ncxs = [(item, _ncx_links) for item in items if item.get("href", "").lower().endswith(".ncx")]
    for item, links in navs + ncxs:
        if not (source := archive.follow(package, item.get("href", ""))):
            continue
        entries = []
        with suppress(Unreadable):  # the text is whole without it
            for link in links(archive, source):
                if targets := anchors.get(archive.follow(source, link.href) or ""):
                    names = (unquote(link.href.partition("#")[2]), f" {key(link.title)}", "")
                    at = next(targets[name] for name in names if name in targets)
                    entries.append(OutlineEntry(at, tidy(link.title), link.level))
        if len({entry.at for entry in entries}) > 1:
            return entries
    return []


def _nav_links(archive: Archive, name: str) -> Iterator[_Link]:
    markup = _document(archive, name).replace("<title/>", "").encode() or b" "
    archive.budget.add_markup(markup)
    page = etree.fromstring(markup, etree.HTMLParser(encoding="utf-8"))
    navs = [] if page is None else list(page.iter("nav"))
    for nav in ([nav for nav in navs if "toc" in nav.get("epub:type", "").split()] or navs)[:1]:
        etree.strip_elements(nav, "rt", "rp", with_tail=False)
        for item in nav.iter("li"):
            # A group's label may be no link; it then begins where its first member does.
            if (link := item.find(".//a[@href]")) is not None:
                label = item[0] if item[0].tag not in ("ol", "ul") else link
                yield _Link(text_of(label), link.get("href", ""), len(list(item.iterancestors("li"))) + 1)


def _ncx_links(archive: Archive, name: str) -> Iterator[_Link]:
    for point in archive.xml(name, lenient=True).iter("{*}navPoint"):
        if (content := point.find("{*}content")) is not None:
            level = len(list(point.iterancestors("{*}navPoint"))) + 1
            yield _Link(text_of(point.find("{*}navLabel")), content.get("src", ""), level)


def _unlisted(blocks: list[Block], outline: list[OutlineEntry], starts: list[int]) -> Iterator[OutlineEntry]:
    """Files that the outline forgot. One that opens with no heading of its own continues its chapter."""
    listed = {entry.at: entry.level for entry in outline}
    opens_file, level = set(starts), 1
    for at in sorted(opens_file | set(listed)):
        if at in listed:
            level = listed[at] if at in opens_file else level
        elif at < len(blocks) and not {at + 1, at + 2} & (listed.keys() - opens_file):
            block = blocks[at]
            label = read_label(block.text)
            if read_name(block.text) or (block.level and label and label.rank is Rank.CHAPTER):
                yield OutlineEntry(at, block.text, level if label else 1)
