"""The ZIP container of EPUB and DOCX, opened within limits."""

import io
import posixpath
import unicodedata
import zipfile
import zlib
from typing import TypeAlias
from urllib.parse import unquote

from lxml import etree

from bookgist.books import limits
from bookgist.books.limits import Unreadable

Element: TypeAlias = etree._Element

CONTAINER = "META-INF/container.xml"

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
_FINDER_FILES = ("__MACOSX", "._", ".DS_Store")


class Archive:
    """Names are matched as reading apps match them, whatever their letter case."""

    def __init__(self, data: bytes, budget: limits.Budget | None = None) -> None:
        """An archive inside another one shares its `budget`."""
        self.budget = budget or limits.Budget()
        # They are counted first, because zipfile builds an object for each entry as it opens.
        self.budget.add_entries(data.count(b"PK\x01\x02"))
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _DAMAGE:
            raise Unreadable("it is truncated or damaged") from None
        entries = {name: entry for entry in self._zip.infolist() if _is_content(name := _name(entry))}
        root = _root(list(entries))
        self._entries = {name.removeprefix(root): entries[name] for name in entries if name.startswith(root)}
        self._spellings = {canonical(name): name for name in self._entries}

    def names(self) -> list[str]:
        return list(self._entries)

    def find(self, name: str) -> str | None:
        """Returns the name under which the archive holds this file."""
        return name if name in self._entries else self._spellings.get(canonical(name))

    def follow(self, source: str, href: str) -> str | None:
        """Returns the file that a link in `source` points at."""
        return next(filter(None, map(self.find, link_targets(source, href))), None)

    def size(self, name: str) -> int:
        return self._entries[name].file_size

    def read(self, name: str) -> bytes:
        """Unpacks a file of text or markup, which counts towards the limit."""
        self.budget.add_text(self.size(name))
        return self.unpack(name, self.size(name))

    def unpack(self, name: str, most: int) -> bytes:
        """Unpacks up to `most` bytes of a file, and never more than the file declares."""
        entry = self._entries[name]
        if entry.flag_bits & 1:
            raise Unreadable("it is a password-protected archive; unpack it and save it without the password")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable(f"{name} in it is compressed in a way that its format does not allow")
        try:
            with self._zip.open(entry) as file:
                return file.read(min(most, entry.file_size) + 1)
        except _DAMAGE:
            raise Unreadable(f"{name} in it is truncated or damaged") from None

    def picture(self, name: str) -> bytes:
        """Unpacks a picture. One that is too large or damaged comes back empty."""
        try:
            return self.unpack(name, limits.PICTURE_BYTES) if self.size(name) <= limits.PICTURE_BYTES else b""
        except Unreadable:
            return b""

    def xml(self, name: str, *, lenient: bool = False) -> Element:
        data = self.read(name)
        self.budget.add_markup(data)
        if (root := parse_xml(data, lenient=lenient)) is None:
            raise Unreadable(f"{name} in it is damaged, or nested deeper than the limit")
        return root


def parse_xml(data: bytes, *, lenient: bool) -> Element | None:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, recover=lenient)
    try:
        return etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError:
        return None


def link_targets(source: str, href: str) -> list[str]:
    """Returns the names that a link in `source` may mean, since not every writer escapes its links."""
    if not (path := href.partition("#")[0]):
        return [source]
    folder = posixpath.dirname(source)
    return [posixpath.normpath(posixpath.join(folder, each)).lstrip("/") for each in (unquote(path), path)]


def canonical(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/")


def text_of(element: Element | None) -> str:
    text = "" if element is None else "".join(map(str, element.itertext()))
    limits.check_paragraph(len(text))
    return " ".join(text.split())


def local_name(name: object) -> str:
    """Returns the name of an element or an attribute without its namespace or prefix."""
    return str(name).rpartition("}")[2].rpartition(":")[2]


def attribute(element: Element, name: str) -> str:
    """Looks an attribute up by its local name, since namespaces differ between versions of a format."""
    for key, value in element.items():
        if key.endswith(name) and local_name(key) == name:
            return str(value)
    return ""


def _name(entry: zipfile.ZipInfo) -> str:
    """Both formats have UTF-8 names, though many writers do not flag them so."""
    name = entry.filename
    return (name if entry.flag_bits & 0x800 else name.encode("cp437").decode(errors="replace")).replace(
        "\\", "/"
    )


def _is_content(name: str) -> bool:
    return not name.endswith("/") and not any(part.startswith(_FINDER_FILES) for part in name.split("/"))


def _root(names: list[str]) -> str:
    """Returns the folder that holds the book. Zipping a book's folder puts everything one level down."""
    roots = {
        name[: -len(marker)]
        for name in names
        for marker in (CONTAINER, "[Content_Types].xml")
        if f"/{name}".lower().endswith(f"/{marker}".lower())
    }
    root = min(roots, key=len, default="")
    if not all(other.startswith(root) for other in roots):
        raise Unreadable("it is a ZIP archive of several books; unpack it first")
    return root
