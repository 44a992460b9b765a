"""An EPUB as a folder or zipped again, damaged bytes, pictured chapters, FB2 and Kindle books."""

import base64
import io
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from PIL import Image
from support.books import (
    TITLES,
    body,
    chapters,
    epub,
    kept_text,
    left_out,
    paragraphs,
    prose,
    read,
    refusal,
    scanned,
    titles,
    typeset,
    xhtml,
    zipped,
)
from support.ocr import ocr_calls  # noqa: F401

from bookgist.books import ScanCache, decode, load_file
from bookgist.books.formats import kindle, pictures
from bookgist.errors import BadInput, EncodingNeeded
from bookgist.library import Library
from bookgist.store import FolderStore

FILES = {f"{n}.xhtml": f"<h2>{title}</h2>{paragraphs(n)}" for n, title in enumerate(TITLES)}
LINKS = list(zip(TITLES, FILES, strict=True))
EPUB = epub(FILES, nav=LINKS)


def unpacked(folder):
    zipfile.ZipFile(io.BytesIO(EPUB)).extractall(folder)
    return folder


def test_an_epub_folder_is_the_same_job_wherever_it_is_and_whatever_is_added_to_it(tmp_path):
    library = Library.open(tmp_path / "home", environ={})
    first, second = unpacked(tmp_path / "a.epub"), unpacked(tmp_path / "copy")
    for name in (".DS_Store", "iTunesMetadata.plist", "text/report.md"):
        (second / name).write_text("changed")
    os.utime(second / "text/0.xhtml", (1e9, 1e9))
    job = library.add(first)
    assert job.book().units == read(EPUB, "a.epub").units
    assert library.add(second).id == job.id
    (second / "text/0.xhtml").write_text(xhtml(paragraphs(9)))
    assert library.add(second).id != job.id


def test_a_folder_of_books_holds_an_epub_folder_as_one_book(tmp_path):
    book, other = unpacked(tmp_path / "shelf/a.epub"), tmp_path / "shelf/b.fb2.zip"
    other.touch()
    library = Library.open(tmp_path / "home", environ={})
    found = library.find_books([tmp_path / "shelf"])
    assert (found.books, found.others, library.find_books([book]).books) == ([book, other], [], [book])


def test_a_link_in_an_epub_folder_brings_in_no_file_from_outside(tmp_path):
    chapter = unpacked(tmp_path / "a.epub") / "text/1.xhtml"
    chapter.symlink_to(chapter.rename(tmp_path / "outside.xhtml"))
    assert "1.xhtml is missing" in refusal(load_file(tmp_path / "a.epub"), "a.epub")


def test_an_epub_that_finder_zipped_reads_the_same():
    with zipfile.ZipFile(io.BytesIO(EPUB)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}

    def under(folder):
        forks = {f"__MACOSX/{folder}/text/._package.opf": b"\0\5\26\7"}
        return forks | {f"{folder}/{name}": data for name, data in files.items()}

    for data in (under("a.epub"), {"a.epub": EPUB, "__MACOSX/._a.epub": b"\0"}):
        assert read(zipped(data), "a.epub.zip") == read(EPUB, "a.epub")
    assert "several books" in refusal(zipped(under("a") | under("b")), "a.zip")


@pytest.mark.parametrize(
    "sentence", ["“Déjà vu,” she said. It rained.", "那一年的潮水来得很早。", "Начался прилив."]
)
def test_one_damaged_byte_costs_one_character(sentence):
    def damaged(text):
        return text.encode().replace(b"@", b"\xff")

    text = f"{sentence * 20}\n\nA@B\n\n{sentence * 20}"
    in_epub = epub({"a.xhtml": None}, extra={"text/a.xhtml": damaged(xhtml(f"<p>{text}</p>"))})
    for book in (read(damaged(text)), read(in_epub, "a.epub")):
        assert kept_text(book).split() == text.replace("@", "\ufffd").split()
        assert "line 3" in book.warnings[0]
    with pytest.raises(EncodingNeeded, match="utf-8 text on line 3"):
        decode(damaged(text))


def test_a_chapter_of_binary_data_is_called_drm_only_beside_a_licence():
    chapter = {"text/1.xhtml": bytes(range(256)) * 9}
    assert refusal(epub(FILES, extra=chapter), "a.epub").endswith("text/1.xhtml is damaged.")
    assert "DRM" in refusal(epub(FILES, extra=chapter | {"META-INF/rights.xml": "<rights/>"}), "a.epub")


def png(page):
    Image.fromarray(scanned(page).shades).save(output := io.BytesIO(), "PNG")
    return output.getvalue()


def pictured(page, content=f'<h2>{TITLES[1]}</h2><p><img src="p.png"/></p>'):
    return epub(FILES | {"1.xhtml": content}, nav=LINKS, extra={"text/p.png": png(page)})


@pytest.fixture
def no_ocr(monkeypatch):
    monkeypatch.setattr(pictures, "can_read_scans", lambda: False)


@pytest.mark.usefixtures("no_ocr")
def test_a_chapter_that_is_a_picture_of_text_is_a_gap_in_the_report(tmp_path):
    job = Library.open(tmp_path, environ={}).add(pictured(typeset(body(1))), name="a.epub")
    assert f"“{TITLES[1]}”, and they need OCR" in job.book().warnings[0]
    job.run()
    assert [gap.pages for gap in job.report().gaps] == [[f"1 ({TITLES[1]})"]]


@pytest.mark.usefixtures("no_ocr")
def test_an_illustration_is_no_gap_and_a_book_of_pictured_text_is_refused():
    book = read(pictured([]), "a.epub")
    assert (book.unread_pages, "no text was found" in book.warnings[0]) == ([], True)
    pages = epub({"a.xhtml": '<img src="p.png"/>' * 2}, extra={"text/p.png": png(typeset(body()))})
    assert "need OCR" in refusal(pages, "a.epub")


@pytest.mark.parametrize(
    "content", [f'<h2>{TITLES[1]}</h2><img src="p.png"/>', '<svg><image xlink:href="p.png"/></svg>']
)
def test_a_pictured_chapter_is_read_by_ocr_once(tmp_path, ocr_calls, content):  # noqa: F811
    data, cache = pictured(typeset(body(1)), content), ScanCache(FolderStore(tmp_path / "store"), "scans")
    book = read(data, "a.epub", scans=cache)
    assert (titles(book), book.unread_pages) == (TITLES, [])
    assert chapters(book)[1].text.startswith("the keeper counted the lanterns")
    calls = ocr_calls()
    assert (read(data, "a.epub", scans=cache), ocr_calls()) == (book, calls)


def fb2(last="", notes="", encoding="utf-8"):
    sections = "".join(
        f"<section><title><p>Глава {n}</p><p>{title}</p></title>{paragraphs(n)}{last * (n == 3)}</section>"
        for n, title in enumerate(TITLES, 1)
    )
    return (
        f'<?xml version="1.0" encoding="{encoding}"?>'
        '<FictionBook xmlns="http://www.gribuser.ru/xml/fictionbook/2.0" '
        'xmlns:l="http://www.w3.org/1999/xlink">'
        "<description><title-info><author><first-name>Инна</first-name><last-name>Басня</last-name></author>"
        "<book-title>Приливы</book-title></title-info></description>"
        f"<body><section><title><p>Part One</p></title>{sections}</section></body>"
        f'<body name="notes">{notes}</body>'
        f'<binary id="c.jpg">{base64.b64encode(bytes(99)).decode()}</binary></FictionBook>'
    ).encode(encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1251", "utf-16"])
def test_fb2_gives_its_title_author_and_chapters(encoding):
    book = read(fb2(encoding=encoding), "book")
    assert (book.format, book.title, book.author) == ("fb2", "Приливы", "Инна Басня")
    assert [(unit.title, unit.text) for unit in chapters(book)] == [
        (f"Глава {n} {title}", body(n)) for n, title in enumerate(TITLES, 1)
    ]
    assert read(zipped({"a.fb2": fb2(encoding=encoding)}), "a.fb2.zip") == book


def test_fb2_keeps_notes_verse_and_text_that_is_not_well_formed():
    last = (
        '<p>Salt & tar,&nbsp;40<a l:href="#n1" type="note">1</a> m<sup>2</sup> <emphasis>each.</p>'
        "<poem><stanza><v>Ebb,</v><v><![CDATA[a < b]]></v></stanza></poem>"
    )
    notes = (
        f'<section id="n1"><title><p>1</p></title><p>Or so.</p></section><section><p>{prose()}</p></section>'
    )
    book = read(fb2(last, f"<title><p>Notes</p></title>{notes}"), "a.fb2")
    assert kept_text(book).endswith("Salt & tar, 40[1] m² each.\n\n[1] Or so.\n\nEbb,\na < b")
    assert left_out(book) == ["notes"]
    assert "truncated" in refusal(fb2()[:2000], "a.fb2")


def mobi(encryption=0):
    """The headers of a Kindle book with one record."""
    return (
        bytes(60)
        + b"BOOKMOBI"
        + bytes(9)
        + b"\1"
        + (88).to_bytes(4)
        + bytes(18)
        + encryption.to_bytes(2)
        + bytes(9)
    )


@pytest.fixture
def calibre(tmp_path, monkeypatch):
    """Leaves calibre off the PATH, and gives a function that puts a script in its place."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(kindle, "_MAC_FOLDER", str(tmp_path))

    def install(script):
        (tmp_path / "ebook-convert").write_text(f"#!{sys.executable}\nimport sys, time\n{script}")
        (tmp_path / "ebook-convert").chmod(0o755)

    return install


@pytest.mark.usefixtures("calibre")
def test_a_kindle_book_is_refused_with_its_cause_without_calibre():
    assert "needs calibre; install" in refusal(mobi(), "a.mobi")
    assert "DRM" in refusal(mobi(encryption=2), "a.azw3")
    assert "truncated" in refusal(mobi()[:80], "a.mobi")


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a script")
def test_a_kindle_book_is_read_from_what_calibre_makes_of_it(calibre, monkeypatch):
    calibre(f"open(sys.argv[2], 'wb').write({EPUB!r})")
    book = read(mobi(), "a.azw3")
    assert (book.format, titles(book)) == ("mobi", TITLES)
    calibre("sys.exit(1)")
    assert "calibre cannot convert it" in refusal(mobi(), "a.azw3")
    calibre("time.sleep(60)")
    monkeypatch.setattr(kindle.limits, "CONVERSION_SECONDS", 0.1)
    with pytest.raises(BadInput, match="longer than the limit"):
        read(mobi(), "a.azw3")


@pytest.mark.skipif(not shutil.which("ebook-convert"), reason="calibre is not installed")
@pytest.mark.parametrize("name", ["a.mobi", "a.azw3"])
def test_the_real_calibre_gives_the_chapters(tmp_path, name):
    (tmp_path / "a.fb2").write_bytes(fb2())
    subprocess.run(["ebook-convert", "a.fb2", name], cwd=tmp_path, check=True, capture_output=True)
    book = read((tmp_path / name).read_bytes(), name)
    assert book.title == "Приливы"
    for number, (unit, title) in enumerate(zip(chapters(book), TITLES, strict=True), 1):
        assert title in unit.title
        assert body(number) in unit.text
