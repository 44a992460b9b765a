"""Files that are no book, or too much of one."""

import gzip
import io
import random
import subprocess
import sys
import zipfile
import zlib

import pytest
from support.books import TITLES, docx, epub, novel, paragraphs, pdf, prose, read, refusal, typeset, zipped

from bookgist.books import limits, load_file
from bookgist.errors import BadInput

EPUB = epub({"a.xhtml": paragraphs()})
MEMORY_CAP = 400 * limits.MB


@pytest.mark.parametrize(
    ("content", "name", "kind"),
    [
        (EPUB, "book.pdf", "epub"),
        (pdf([typeset(prose())]), "book.txt", "pdf"),
        (docx("<w:p><w:r><w:t>It rained.</w:t></w:r></w:p>"), "book.epub", "docx"),
        (f"<html><body>{paragraphs()}", "book.txt", "html"),
        (novel(f"# {title}" for title in TITLES), "book.txt", "md"),
        (f"A PDF begins with %PDF-1.7 and goes on.\n\n{prose()}", "book", "txt"),
    ],
    ids=range(6),
)
def test_the_format_is_known_from_the_content(content, name, kind):
    assert read(content, name).format == kind


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "a.txt", "empty"),
        (b" \n\n\t", "a.txt", "no text"),
        (b"<!-- nothing -->", "a.md", "no text"),
        (pdf([[]]), "a.pdf", "no text"),
        (epub({"a.xhtml": '<img src="a.png"/>'}), "a.epub", "no text"),
        (random.Random(1).randbytes(4000), "a.txt", "unsupported"),
        (gzip.compress(b"text"), "a.txt.gz", "unsupported"),
        (b"\xeaDRMION\xee", "a.kfx", "KFX"),
        (rb"{\rtf1 text}", "a.rtf", "RTF"),
        (zipped({"photo.jpg": "x"}), "a.zip", "unsupported"),
        (EPUB[:-40], "a.epub", "truncated"),
        (docx("<w:p>"), "a.docx", "damaged"),
        (b"<html>404 Not Found</html>", "a.pdf", "not the PDF"),
    ],
    ids=range(13),
)
def test_bad_input_is_refused_with_its_cause(content, name, cause):
    assert cause in refusal(content, name)


@pytest.mark.parametrize(
    ("name", "cause"), [("absent.txt", "no such file"), (".", "folder"), ("empty.txt", "empty")]
)
def test_a_path_that_holds_no_book_is_refused(tmp_path, name, cause):
    (tmp_path / "empty.txt").touch()
    with pytest.raises(BadInput, match=f"{(tmp_path / name).name}: .*{cause}"):
        load_file(tmp_path / name)


def huge_file(path):
    with path.open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)


def huge_chapter(path):
    buffer = io.BytesIO(epub({"a.xhtml": None}))
    with (
        zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("text/a.xhtml", "w") as chapter,
    ):
        for _ in range(limits.TEXT_BYTES // limits.MB + 1):
            chapter.write(b" " * limits.MB)
    path.write_bytes(buffer.getvalue())


def huge_page(path):
    """A content stream that unpacks to twice the cap."""
    packer = zlib.compressobj(9)
    first, repeated = (packer.compress(b" " * limits.MB) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    stream = first + repeated * (2 * MEMORY_CAP // limits.MB)
    header = b"<</Filter/FlateDecode/Length %d>>stream\n" % len(stream)
    path.write_bytes(pdf([[]]).replace(b"<</Length 0>>stream\n", header + stream))


def writing(make):
    return lambda path: path.write_bytes(make())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize(
    ("write", "name", "cause"),
    [
        (huge_file, "a.txt", "300 MB"),
        (huge_chapter, "a.epub", "32 MB"),
        (huge_page, "a.pdf", "memory limit"),
        (
            writing(lambda: zipped({str(n): "" for n in range(limits.ARCHIVE_ENTRIES + 1)})),
            "a.epub",
            "20,000 entries",
        ),
        (writing(lambda: pdf([[]] * (limits.PAGES + 1))), "a.pdf", "10,000 pages"),
        (writing(lambda: b"a\n" * (limits.BLOCKS + 1)), "a.txt", "400,000 lines"),
        (writing(lambda: (b"a" * (limits.CHARACTERS // 9) + b"\n\n") * 10), "a.txt", "16,000,000 characters"),
        (writing(lambda: b"ab " * limits.PARAGRAPH_LENGTH), "a.txt", "3,000,000 characters"),
        (writing(lambda: b"<p>" + b"ab " * limits.PARAGRAPH_LENGTH), "a.html", "3,000,000 characters"),
        (writing(lambda: docx("<a/>" * limits.MARKUP)), "a.docx", "2,000,000 tags"),
        (writing(lambda: b"<FictionBook>" + b"<p/>" * limits.MARKUP), "a.fb2", "2,000,000 tags"),
        (writing(lambda: b"<div>" * 100_000), "a.html", "nested deeper"),
        (writing(lambda: b">" * 100_000 + b" deep"), "a.md", "nested deeper"),
        (writing(lambda: docx("<w:sdt>" * 9999 + "</w:sdt>" * 9999)), "a.docx", "nested deeper"),
    ],
    ids=[
        "file",
        "unpacked",
        "page",
        "entries",
        "pages",
        "lines",
        "characters",
        "line",
        "paragraph",
        "docx",
        "fb2",
        "html",
        "markdown",
        "xml",
    ],
)
def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path, write, name, cause):
    write(tmp_path / name)
    script = (
        f"import pathlib, resource; resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_CAP}, {MEMORY_CAP}))\n"
        f"from bookgist.books import load_file, read_book; "
        f"read_book(load_file(pathlib.Path({name!r})), {name!r})"
    )
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, timeout=60
    )
    last = run.stderr.splitlines()[-1]
    assert last.startswith(f"bookgist.errors.BadInput: Cannot read {name}: ")
    assert cause in last


@pytest.mark.parametrize("piece", ["- a\n", "*a* "])
def test_markdown_is_refused_at_its_limit_of_tokens(monkeypatch, piece):
    monkeypatch.setattr(limits, "MARKDOWN_TOKENS", 100)
    assert "100 pieces of Markdown" in refusal(piece * 50, "a.md")


def test_importing_the_package_loads_no_parser():
    script = "import sys; from bookgist.books import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"lxml", "chardet", "pypdfium2", "markdown_it", "py3langid"} & set(loaded)
