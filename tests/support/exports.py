"""Reads each format back, as the program that opens it would."""

import csv
import html
import io
import zipfile

import lxml.html
import pypdfium2
from lxml import etree
from markdown_it import MarkdownIt

from bookgist.export import FORMATS

DOCUMENTS = ("md", "html", "pdf", "epub")
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def render(report, name):
    return FORMATS[name].render(report)


def page(report, name="html"):
    """The HTML report, or the Markdown one as a browser would be given it."""
    source = render(report, name).decode()
    return lxml.html.document_fromstring(MARKDOWN.render(source) if name == "md" else source)


def epub_pages(report):
    with zipfile.ZipFile(io.BytesIO(render(report, "epub"))) as book:
        return {
            name.removeprefix("book/"): etree.fromstring(book.read(name))
            for name in book.namelist()
            if name.endswith(".xhtml")
        }


def cards(report):
    rows = [row for row in render(report, "anki").decode().splitlines() if not row.startswith("#")]
    return list(csv.reader(rows, delimiter="\t"))


def notes(report):
    with zipfile.ZipFile(io.BytesIO(render(report, "obsidian"))) as vault:
        return {name: vault.read(name).decode() for name in vault.namelist()}


def shown(report, name):
    """The words that a reader of this format sees, on one line."""
    if name == "pdf":
        with pypdfium2.PdfDocument(render(report, name)) as pdf:
            text = " ".join(sheet.get_textpage().get_text_range() for sheet in pdf)
    elif name == "epub":
        texts = [tree for file, tree in epub_pages(report).items() if file != "contents.xhtml"]
        text = " ".join("".join(tree.itertext()) for tree in texts)
    elif name == "svg":
        text = " ".join(node.text or "" for node in etree.fromstring(render(report, name)).iter("{*}text"))
    elif name == "obsidian":
        text = " ".join(MARKDOWN.render(note) for note in notes(report).values())
    elif name in ("anki", "json"):
        text = html.unescape(render(report, name).decode())
    else:
        tree = page(report, name)
        etree.strip_elements(tree, "nav", "svg")
        text = tree.body.text_content()
    return " ".join(text.split())
