import base64
import io
import struct

import pytest
from PIL import Image
from support.books import COVER, PICTURE, Scan, Text, body, pdf, scanned, typeset, xhtml, zipped

from bookgist.books.cover import read_cover

RED, BLUE = (200, 0, 0), (0, 0, 200)


def picture(colour=RED, size=(800, 1200), format="PNG", **options):
    Image.new("RGB", size, colour).save(output := io.BytesIO(), format, **options)
    return output.getvalue()


def epub(metadata="", properties="", guide="", page="", front=None):
    package = (
        f'<package xmlns="http://www.idpf.org/2007/opf"><metadata>{metadata}</metadata><manifest>'
        f'<item id="map" href="map.png"/><item id="front" href="art/front%201.png" {properties}/>'
        f"</manifest><guide>{guide}</guide></package>"
    )
    files = {"package.opf": package, "map.png": picture(BLUE), "art/page.xhtml": xhtml(page)}
    files["art/front 1.png"] = front or picture()
    return zipped({f"book/{name}": content for name, content in files.items()})


def epub3(front=None):
    return epub(properties='properties="cover-image"', front=front)


def fb2(about):
    binaries = (
        f'<binary id="{name}">{base64.b64encode(picture(colour)).decode()}</binary>'
        for name, colour in (("map", BLUE), ("front", RED))
    )
    return (
        f"<FictionBook><description><title-info>{about}</title-info></description>"
        f'<body><image l:href="#map"/></body>{"".join(binaries)}</FictionBook>'
    ).encode()


def kindle(offset):
    """Its records are the header, the text and two pictures."""
    entries = struct.pack(">II4s", 100, 12, b"Ines") + struct.pack(">III", 201, 12, offset)
    header = bytes(16) + b"MOBI" + struct.pack(">I84xI", 96, 2) + b"EXTH" + struct.pack(">II", 36, 2)
    records = [header + entries, b"text", picture(BLUE), picture()]
    starts = (110 + sum(map(len, records[:index])) for index in range(4))
    table = b"".join(struct.pack(">I4x", start) for start in starts)
    return bytes(60) + b"BOOKMOBI" + struct.pack(">8xH", 4) + table + b"".join(records)


GUIDE = '<reference type="cover" href="art/page.xhtml"/>'
DRAWING = '<svg xmlns:x="http://www.w3.org/1999/xlink"><image x:href="front%201.png"/></svg>'
COVERED = {
    "EPUB 3": epub3(),
    "EPUB 2": epub('<meta name="cover" content="front"/>'),
    "a page in the guide": epub(guide=GUIDE, page='<img src="front%201.png"/>'),
    "a drawing in the guide": epub(guide=GUIDE, page=DRAWING),
    "an inline picture": epub(
        guide=GUIDE, page=f'<img src="data:;base64,{base64.b64encode(picture()).decode()}"/>'
    ),
    "FB2": fb2('<coverpage><image l:href="#front"/></coverpage>'),
    "zipped FB2": zipped({"a.fb2": fb2('<coverpage><image l:href="#front"/></coverpage>')}),
    "Kindle": kindle(1),
}
BARE = {
    "EPUB": epub(),
    "an empty page in the guide": epub(guide=GUIDE),
    "FB2": fb2(""),
    "Kindle": kindle(0xFFFFFFFF),
    "text": body(1).encode(),
    "a cut picture": epub3(picture()[:200]),
    "a drawing": epub3(b'<svg xmlns="http://www.w3.org/2000/svg" width="600" height="900"/>'),
    "a placeholder": epub3(picture(size=(1, 1))),
    "a cut file": epub3()[:500],
}


@pytest.mark.parametrize("kind", COVERED)
def test_the_picture_that_a_book_names_becomes_a_small_jpeg(kind):
    cover = Image.open(io.BytesIO(read_cover(COVERED[kind], "book")))
    assert (cover.format, cover.size) == ("JPEG", (400, 600))
    assert cover.getpixel((9, 9)) == pytest.approx(RED, abs=4)


@pytest.mark.parametrize("kind", BARE)
def test_a_book_may_have_no_usable_cover(kind):
    assert read_cover(BARE[kind], "book") == b""


def test_a_picture_with_too_many_pixels_is_not_used(monkeypatch):
    monkeypatch.setattr("bookgist.books.limits.PICTURE_PIXELS", 800 * 1200 - 1)
    assert read_cover(epub3(), "book") == b""


def test_a_photograph_is_turned_upright_and_loses_all_but_its_pixels():
    exif = Image.Exif()
    exif.update({0x010E: "secret", 0x0112: 6})  # a description, and a quarter turn
    cover = read_cover(epub3(picture(size=(300, 200), format="JPEG", comment="secret", exif=exif)), "book")
    assert Image.open(io.BytesIO(cover)).size == (200, 300)
    assert b"secret" not in cover


def test_a_pdf_has_a_cover_unless_its_first_page_is_text_or_nearly_blank():
    text = typeset(f"{body(1)}\n\n{body(2)}\n\n{body(3)}")[:40]
    firsts = [COVER, [Scan(scanned(text).shades - 30)], [Text("The Tide Table", 300, size=24)], [PICTURE]]
    assert [bool(read_cover(pdf([first, text]), "book")) for first in firsts] == [True, False, False, False]


def test_a_locked_pdf_shows_its_cover_only_to_its_password():
    locked = pdf([COVER], password="ebb")
    assert read_cover(locked, "book", "ebb") and not read_cover(locked, "book")
