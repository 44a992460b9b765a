"""Small books made for tests, in each format."""

import hashlib
import io
import random
import textwrap
import zipfile
import zlib
from dataclasses import dataclass
from html import escape

import pypdfium2
import pytest

from bookgist.books import read_book
from bookgist.errors import BadInput

TITLES = ["Low Water", "The Salt Road", "A Light Ashore"]

_WHO = [
    "The keeper",
    "Her brother",
    "The old pilot",
    "A tired clerk",
    "The miller's daughter",
    "Our neighbour",
]
_DID = ["counted", "mended", "carried", "forgot", "painted", "asked about", "waited for"]
_WHAT = ["the lanterns", "a torn sail", "the winter stores", "three letters", "the narrow stairs", "his nets"]
_WHEN = [
    "before the tide turned",
    "while it rained",
    "late in the autumn",
    "without a word",
    "as the bell rang",
]


def prose(seed=0, sentences=8):
    dice = random.Random(seed)
    return " ".join(" ".join(map(dice.choice, (_WHO, _DID, _WHAT, _WHEN))) + "." for _ in range(sentences))


def body(seed=0, paragraphs=4):
    return "\n\n".join(prose(seed * 100 + index) for index in range(paragraphs))


def novel(headings, gap="\n\n\n"):
    """Plain text with some prose under each heading."""
    return "".join(f"{heading}\n\n{body(index)}{gap}" for index, heading in enumerate(headings))


def paragraphs(seed=0, count=4):
    return "".join(f"<p>{escape(text)}</p>" for text in body(seed, count).split("\n\n"))


def read(content, name="book.txt", **options):
    return read_book(content.encode() if isinstance(content, str) else content, name, **options)


def chapters(book):
    return [unit for unit in book.units if unit.included]


def titles(book):
    return [unit.title for unit in chapters(book)]


def kept_text(book):
    return "\n\n".join(unit.text for unit in chapters(book))


def left_out(book):
    return [unit.reason for unit in book.units if not unit.included]


def refusal(content, name, **options):
    """The cause that a refusal gives, which must be one line that names the file."""
    with pytest.raises(BadInput) as refused:
        read(content, name, **options)
    assert name in str(refused.value)
    assert "\n" not in str(refused.value)
    return str(refused.value).replace(name, "")


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            if content is not None:
                archive.writestr(name, content)
    return buffer.getvalue()


def xhtml(content):
    return (
        '<?xml version="1.0" encoding="utf-8"?><html xmlns="http://www.w3.org/1999/xhtml" '
        f'xmlns:epub="http://www.idpf.org/2007/ops"><head><title/></head><body>{content}</body></html>'
    )


def epub(documents, nav=None, ncx=None, extra=None):
    """`documents` maps a file name to its body, or to None for a missing file.

    `nav` and `ncx` are lists of (title, href, *children).
    """

    def items(entries):
        rows = (f'<li><a href="{href}">{title}</a>{items(inner)}</li>' for title, href, *inner in entries)
        return f"<ol>{''.join(rows)}</ol>" if entries else ""

    def points(entries):
        return "".join(
            f"<navPoint><navLabel><text>{title}</text></navLabel>"
            f'<content src="{href}"/>{points(inner)}</navPoint>'
            for title, href, *inner in entries
        )

    files = {f"text/{name}": content and xhtml(content) for name, content in documents.items()}
    manifest = [
        f'<item id="d{index}" href="{name.replace(" ", "%20")}"/>' for index, name in enumerate(documents)
    ]
    if nav is not None:
        files["text/nav.xhtml"] = xhtml(f'<nav epub:type="toc">{items(nav)}</nav>')
        manifest.append('<item id="nav" href="nav.xhtml" properties="nav"/>')
    if ncx is not None:
        files["text/toc.ncx"] = (
            f'<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/"><navMap>{points(ncx)}</navMap></ncx>'
        )
        manifest.append('<item id="ncx" href="toc.ncx"/>')
    spine = "".join(f'<itemref idref="d{index}"/>' for index in range(len(documents)))
    files["text/package.opf"] = (
        '<package xmlns="http://www.idpf.org/2007/opf"><metadata xmlns:dc="http://purl.org/dc/elements/1.1/">'
        "<dc:title>The Tide Table</dc:title><dc:creator>Ines Fable</dc:creator><dc:language>fr</dc:language>"
        f"</metadata><manifest>{''.join(reversed(manifest))}</manifest><spine>{spine}</spine></package>"
    )
    container = '<container><rootfiles><rootfile full-path="text/package.opf"/></rootfiles></container>'
    return zipped(
        {"mimetype": "application/epub+zip", "META-INF/container.xml": container, **files, **(extra or {})}
    )


def docx(content, **parts):
    """`content` is the XML of the document's body, and `parts` that of the styles or the footnotes."""
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    parts["document"] = f"<w:body>{content}</w:body>"
    return zipped(
        {f"word/{name}.xml": f"<w:{name} {namespace}>{xml}</w:{name}>" for name, xml in parts.items()}
    )


@dataclass
class Text:
    """A line on a page of 612 by 792 points, placed from the top left corner."""

    text: str
    y: float
    x: float = 72
    size: float = 10
    font: str = "Helvetica"


COVER = [
    Text(word, top, 40, 170, "Helvetica-Bold") for word, top in (("TIDE", 250), ("TABLE", 450))
]  # a page
PICTURE = "picture"  # in place of a Text: an image that fills the page
FIGURE = "figure"  # and one that covers half of it


@dataclass
class Scan:
    """In place of a Text: a grey picture, as a two-dimensional array of bytes, that fills the page."""

    shades: object


def scanned(page):
    """The page as a scanner would see it, on grey paper."""
    with pypdfium2.PdfDocument(pdf([page])) as document:
        bitmap = document[0].render(scale=1.5, grayscale=True)
        return Scan((bitmap.to_numpy().reshape(bitmap.height, -1) * 0.7 + 40).astype("uint8"))


_FONTS = ("Helvetica", "Helvetica-Bold", "Courier")
_PADDING = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")


def pdf(pages, outline=(), labels="", password=None, info=""):
    """`pages` are lists of Text, and `outline` is a list of (title, page index, *children)."""
    objects = [b"", b""]

    def add(content):
        objects.append(content.encode("latin-1") if isinstance(content, str) else content)
        return len(objects)

    secret = password and _secret(password)
    fonts = "".join(
        f"/{font} {add(f'<</Type/Font/Subtype/Type1/Encoding/WinAnsiEncoding/BaseFont/{font}>>')} 0 R"
        for font in _FONTS
    )
    kids = []
    for page in pages:
        stream = "\n".join(map(_drawing, page)).encode("latin-1")
        if secret:
            stream = _rc4(
                hashlib.md5(secret + (len(objects) + 1).to_bytes(5, "little")).digest()[:10], stream
            )
        content = add(b"<</Length %d>>stream\n%s\nendstream" % (len(stream), stream))
        resources = f"/MediaBox[0 0 612 792]/Resources<</Font<<{fonts}>>>>"
        kids.append(add(f"<</Type/Page/Parent 2 0 R{resources}/Contents {content} 0 R>>"))

    def bookmarks(entries):
        following = ""
        for title, page, *inner in reversed(entries):
            links = following + (f"/First {bookmarks(inner)} 0 R" if inner else "")
            following = f"/Next {add(f'<</Title({title})/Dest[{kids[page]} 0 R/Fit]{links}>>')} 0 R"
        return len(objects)

    catalog = f"/Outlines {add(f'<</First {bookmarks(outline)} 0 R>>')} 0 R" if outline else ""
    catalog += f"/PageLabels<</Nums[{labels}]>>" if labels else ""
    objects[0] = f"<</Type/Catalog/Pages 2 0 R{catalog}>>".encode()
    objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(f'{kid} 0 R' for kid in kids)}]>>".encode()
    trailer = "/Root 1 0 R" + (f"/Info {add(f'<<{info}>>')} 0 R" if info else "")
    if secret:
        handler = f"<</Filter/Standard/V 1/R 2/P -4/O<{_PADDING.hex()}>/U<{_rc4(secret, _PADDING).hex()}>>>"
        trailer += f"/Encrypt {add(handler)} 0 R/ID[(id)(id)]"
    data, table = bytearray(b"%PDF-1.4\n"), ["0000000000 65535 f \n"]
    for number, content in enumerate(objects, 1):
        table.append(f"{len(data):010} 00000 n \n")
        data += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    end = f"xref\n0 {len(table)}\n{''.join(table)}"
    end += f"trailer\n<</Size {len(table)}{trailer}>>\nstartxref\n{len(data)}\n"
    return bytes(data + end.encode() + b"%%EOF\n")


def _drawing(item):
    if isinstance(item, Scan):
        (height, width), data = item.shades.shape, zlib.compress(item.shades.tobytes()).hex()
        return f"q 612 0 0 792 0 0 cm BI /W {width} /H {height} /BPC 8 /CS /G /F [/AHx /Fl] ID {data}> EI Q"
    if item in (PICTURE, FIGURE):
        height = 792 if item == PICTURE else 396
        return f"q 612 0 0 {height} 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID FF> EI Q"
    text = item.text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"BT /{item.font} {item.size} Tf {item.x} {792 - item.y} Td ({text}) Tj ET"


def _secret(password):
    """The key of PDF's standard security handler, revision 2."""
    padded = (password.encode() + _PADDING)[:32]
    return hashlib.md5(padded + _PADDING + (-4).to_bytes(4, "little", signed=True) + b"id").digest()[:5]


def _rc4(key, data):
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    out, i, j = bytearray(), 0, 0
    for byte in data:
        i = (i + 1) % 256
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        out.append(byte ^ state[(state[i] + state[j]) % 256])
    return bytes(out)


def typeset(text, top=120, x=72, width=90):
    """Paragraphs as wrapped lines, with a little space between them."""
    lines = []
    for paragraph in text.split("\n\n"):
        for line in textwrap.wrap(paragraph, width):
            lines.append(Text(line, top, x))
            top += 12
        top += 8
    return lines
