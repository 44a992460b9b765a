"""The formats that a book may come in. A format's module is imported only when a file needs it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from bookgist.books import limits
from bookgist.books.decoding import to_text
from bookgist.books.draft import BookDraft
from bookgist.books.limits import Unreadable

if TYPE_CHECKING:
    from bookgist.books.formats.archive import Archive
    from bookgist.books.pdf.scans import Progress, ScanCache

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_ZIPPED_EXTENSIONS = (".fb2", ".epub")
_PDF = re.compile(rb"\s*%PDF-|(?s:.){0,1024}%PDF-\d\.\d\s*[\r\n](%|\d+ \d+ obj)")
_FB2 = re.compile(rb"[^<]{0,8}\s*(<[?!][^>]*>\s*)*<(\w+:)?FictionBook\b")
_HTML = re.compile(
    r"\s*(<\?xml[^>]*>\s*|<!--(?:(?!-->).)*-->\s*)*<(!doctype\s+html|html|head|body)\b", re.I | re.S
)
_MARKDOWN_OPENING = re.compile(r"\s*(#{1,3} \S|---\r?\n\w+:)")
_MARKDOWN_HEADING = re.compile(r"^#{1,3} \S", re.M)
# A file that no reader recognises is refused by name if it has one of these signatures.
_UNSUPPORTED = {
    rb"PK\x03\x04|PK\x05\x06": "a ZIP archive of another kind",
    rb"\xeaDRMION|CONT\x02\x00|TPZ\d": "a Kindle book in the KFX or Topaz format",
    rb"AT&TFORM": "a DjVu book",
    rb"\{\\rtf": "an RTF document",
    rb"%!PS": "a PostScript document",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office document",
    rb"\x1f\x8b|Rar!\x1a|7z\xbc\xaf|\xfd7zXZ|BZh\d1AY": "a compressed archive",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*": "a picture",
}


@dataclass(frozen=True)
class InputFile:
    """A file's bytes, with the options for reading it."""

    data: bytes
    name: str
    password: str | None = None
    encoding: str | None = None
    scans: "ScanCache | None" = None
    progress: "Progress | None" = None
    warnings: list[str] = field(default_factory=list)  # Decoding adds to them.

    @property
    def extension(self) -> str:
        return PurePath(self.name).suffix.lower()

    @cached_property
    def archive(self) -> "Archive":
        from bookgist.books.formats.archive import Archive

        return Archive(self.data)

    def unzipped(self) -> "InputFile":
        """Returns the one book in a ZIP archive such as a .fb2.zip, or else this file."""
        names = self.archive.names() if self.data.startswith(_ZIP) else []
        books = [name for name in names if name.lower().endswith(_ZIPPED_EXTENSIONS)]
        if len(books) != 1 or any(name.lower().endswith((".opf", ".rels")) for name in names):
            return self
        size = self.archive.size(books[0])
        limits.check_file_size(len(self.data) + size)  # Both stay in memory.
        return replace(self, data=self.archive.unpack(books[0], size), name=PurePath(books[0]).name)

    @cached_property
    def text(self) -> str:
        limits.check_text_size(len(self.data))
        text = to_text(self.data, self.encoding, self.warnings.append)
        # Old Mac files end a line with a carriage return alone, which patterns do not take for a line end.
        return text if "\n" in text else text.replace("\r", "\n")


@dataclass(frozen=True)
class Reader:
    name: str  # It is stored as `Book.format`.
    label: str  # It is shown in help texts and messages.
    extensions: tuple[str, ...]  # Each is in lower case, with its dot.
    recognises: Callable[[InputFile], bool]  # It looks at the content, not at the name.
    function: str  # "module:name", under bookgist.books, of a function from InputFile to BookDraft.
    by_extension: bool = False  # The format has no signature, so its extension is enough.
    largest: int = limits.PARSED_FILE_BYTES
    has_covers: bool = False  # Its module has `find_cover`, from InputFile to the bytes of a picture.

    def find_cover(self, file: InputFile) -> bytes:
        """Returns the cover as the file holds it, or no bytes."""
        module = self.function.partition(":")[0]
        cover: bytes = resolve_name(f"{__package__}.{module}:find_cover")(file)
        return cover

    def read(self, file: InputFile) -> BookDraft:
        limits.check_file_size(len(file.data), self.largest)
        draft: BookDraft = resolve_name(f"{__package__}.{self.function}")(file)
        # Tables, lists and formulas can be longer as text than they are as markup.
        limits.check_paragraph(max((len(block.text) for block in draft.blocks), default=0))
        limits.check_characters(sum(len(block.text) for block in draft.blocks))
        draft.warnings = list(dict.fromkeys(file.warnings + draft.warnings))
        return draft


def is_pdf(file: InputFile) -> bool:
    return bool(_PDF.match(file.data))


def _is_epub(file: InputFile) -> bool:
    if not file.data.startswith(_ZIP):
        return False
    from bookgist.books.formats.epub import find_package

    return bool(find_package(file.archive))


def _is_docx(file: InputFile) -> bool:
    if not file.data.startswith(_ZIP):
        return False
    from bookgist.books.formats.docx import find_document

    return bool(find_document(file.archive))


def _is_fb2(file: InputFile) -> bool:
    return bool(_FB2.match(file.data[:4096].replace(b"\0", b"")))  # UTF-16 has a zero beside each letter.


def _is_kindle(file: InputFile) -> bool:
    return file.data[60:68] in (b"BOOKMOBI", b"TEXtREAd")


def _is_html(file: InputFile) -> bool:
    return bool(_HTML.match(file.text[:4096]))


def _is_markdown(file: InputFile) -> bool:
    return bool(_MARKDOWN_OPENING.match(file.text[:4096])) and len(_MARKDOWN_HEADING.findall(file.text)) > 1


_MARKDOWN_EXTENSIONS = (".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd")

READERS = {
    reader.name: reader
    for reader in (
        Reader(
            "pdf", "PDF", (".pdf",), is_pdf, "pdf.reader:read_pdf", largest=limits.FILE_BYTES, has_covers=True
        ),
        Reader("epub", "EPUB", (".epub", ".epub.zip"), _is_epub, "formats.epub:read_epub", has_covers=True),
        Reader("docx", "DOCX", (".docx",), _is_docx, "formats.docx:read_docx"),
        Reader("fb2", "FB2", (".fb2", ".fb2.zip", ".fbz"), _is_fb2, "formats.fb2:read_fb2", has_covers=True),
        Reader(
            "mobi",
            "MOBI/AZW3",
            (".mobi", ".azw3", ".azw"),
            _is_kindle,
            "formats.kindle:read_kindle",
            has_covers=True,
        ),
        Reader("html", "HTML", (".html", ".htm", ".xhtml"), _is_html, "formats.html:read_html", True),
        Reader("md", "Markdown", _MARKDOWN_EXTENSIONS, _is_markdown, "formats.markdown:read_markdown", True),
        Reader("txt", "plain text", (".txt", ".text"), lambda file: True, "formats.plain:read_plain", True),
    )
}


def format_names(conjunction: str = "or") -> str:
    """Returns the formats as a phrase, such as "PDF, EPUB or plain text"."""
    *others, last = (reader.label for reader in READERS.values())
    return f"{', '.join(others)} {conjunction} {last}"


def reader_for(file: InputFile) -> Reader:
    """Returns the first reader that takes the file. Formats with a signature are tried first."""
    with_signature = [reader for reader in READERS.values() if not reader.by_extension]
    for reader in with_signature:
        if reader.recognises(file):
            return reader
    for signature, what in _UNSUPPORTED.items():
        if re.match(signature, file.data):
            raise Unreadable(f"it is {what}, an unsupported format (Bookgist reads {format_names('and')})")
    for reader in with_signature:
        if file.extension in reader.extensions:
            # This is most often the error page of a failed download, which is not worth a summary.
            raise Unreadable(f"it is damaged, or is not the {reader.label} file that its name says")
    return next(
        reader
        for reader in READERS.values()
        if reader.by_extension and (file.extension in reader.extensions or reader.recognises(file))
    )
