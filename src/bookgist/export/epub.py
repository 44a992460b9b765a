"""The report as an EPUB 3 book."""

import io
import uuid
import zipfile
from collections.abc import Iterator

from bookgist.export.document import Block, Document, Heading, Notes
from bookgist.export.layout import lay_out
from bookgist.export.markup import asset, fill
from bookgist.report.content import Report

_BLOCKS_IN_A_FILE = 150  # e-readers load a file whole, and are slow to open a long one


def render(report: Report) -> bytes:
    document = lay_out(report)
    texts = {f"text-{number}.xhtml": blocks for number, blocks in enumerate(_split(document), 1)}
    files = {anchor: name for name, blocks in texts.items() for anchor in _anchors(blocks)}
    pages = {
        name: fill("epub/text.xhtml", document=document, blocks=blocks, files=files)
        for name, blocks in {"title.xhtml": [], **texts}.items()
    }
    identifier = uuid.uuid5(uuid.NAMESPACE_URL, "bookgist:" + "".join(pages.values()))
    members = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": asset("epub/container.xml"),
        "book/package.opf": fill("epub/package.opf", document=document, pages=pages, identifier=identifier),
        "book/contents.xhtml": fill("epub/contents.xhtml", document=document, files=files),
        "book/style.css": asset("epub/style.css"),
        **{f"book/{name}": page for name, page in pages.items()},
    }
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, text in members.items():
            member = zipfile.ZipInfo(name)  # dated 1980, where a plain name would be dated now
            member.create_system, member.external_attr = 3, 0o644 << 16  # as on Unix, wherever it is made
            archive.writestr(member, text, zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED)
    return out.getvalue()


def _anchors(blocks: list[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Heading):
            yield block.anchor
        elif isinstance(block, Notes):
            yield from (note.anchor for note in block.notes)


def _split(document: Document) -> list[list[Block]]:
    files: list[list[Block]] = []
    for division in document.divisions:
        files.append([division.heading])
        for block in division.blocks:
            is_full = len(files[-1]) >= _BLOCKS_IN_A_FILE
            if is_full and block.kind in ("heading", "label", "notes") and files[-1][-1].kind != "heading":
                files.append([])
            files[-1].append(block)
    return files
