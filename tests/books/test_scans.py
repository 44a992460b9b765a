"""Scans, and the child process. A stand-in for the OCR engine lets most of these run without the extra."""

import errno
import io
import os
import signal
import subprocess
import sys
import time

import numpy
import pypdfium2
import pytest
from support.books import FIGURE, PICTURE, Scan, Text, body, kept_text, pdf, read, refusal, scanned, typeset

from bookgist.books import ScanCache, limits
from bookgist.books.pdf import child, scans
from bookgist.store import FolderStore

SCAN = pdf([[PICTURE]] * 3)


@pytest.fixture
def no_ocr(monkeypatch):
    monkeypatch.setattr(scans, "can_read_scans", lambda: False)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def wait_until(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_long_run_of_captioned_figures_is_named_but_not_refused(no_ocr):
    text = [typeset(body(n)) for n in range(12)]
    book = read(pdf([*text[:6], *[[Text("The next screen", 100), FIGURE]] * 10, *text[6:]]), "a.pdf")
    assert "pages 7-16" in book.warnings[0]
    assert "OCR" in refusal(pdf([*text[:6], *[[FIGURE]] * 10, *text[6:]]), "a.pdf")


def test_without_the_extra_a_scan_is_refused_with_the_command(no_ocr):
    cause = refusal(SCAN, "a.pdf")
    assert "OCR" in cause
    assert 'install ".[ocr]"' in cause


def test_a_scrambled_text_layer_counts_as_a_scan(no_ocr):
    words = " ".join(a + b for a in body().split()[:20] for b in ("ness", "ing", "er", "ist"))
    scrambled = "".join(chr(ord(c) - 29) if c.islower() else c for c in words)
    assert "garbled" in refusal(pdf([typeset(scrambled)]), "a.pdf")
    assert kept_text(read(pdf([typeset(words)]), "a.pdf")).split() == words.split()


def test_a_partly_scanned_book_is_refused_with_its_pages(no_ocr):
    pages = [typeset(body(n)) for n in range(6)]
    pages[2:4] = [[PICTURE, Text("Scanned at the library", 780)]] * 2
    assert "pages 3-4" in refusal(pdf(pages), "a.pdf")


def test_a_cover_or_a_plate_is_named_in_a_warning(no_ocr):
    pages = [[PICTURE] if n in (0, 5) else typeset(body(n)) for n in range(12)]
    (warning,) = read(pdf([*pages, []]), "a.pdf").warnings
    assert "pages 1, 6 " in warning


def book_with(pages, **options):
    """Forty pages of text, with some of them replaced."""
    return pdf([pages.get(n) or typeset(body(n)) for n in range(40)], **options)


def test_pictures_of_text_are_unread_pages_under_their_printed_labels(no_ocr):
    scan = scanned(typeset(body(1)))
    data = book_with({5: [scan], 6: [scan], 20: [Scan(scan.shades.T)]}, labels="0<</S/r>>6<</S/D>>")
    assert read(data, "a.pdf").unread_pages == ["vi", "1", "15"]


def test_covers_illustrations_and_blank_scans_are_not_unread_pages(no_ocr):
    cover = scanned([Text("The Keeper of the Lanterns", 100 + 40 * n, size=14) for n in range(5)])
    y, x = numpy.mgrid[:1188, :918]
    engraving = Scan(numpy.where(numpy.hypot(x - 400, y - 500) % 9 < 3, 20, 240).astype("uint8"))
    grain = Scan(numpy.random.default_rng(0).integers(0, 256, (400, 300), dtype="uint8"))
    book = read(book_with({0: [cover], 9: [engraving], 15: [grain], 22: [PICTURE], 39: [cover]}), "a.pdf")
    assert "pages 1, 10, 16, 23, 40 " in book.warnings[0]
    assert book.unread_pages == []
    assert "unread_pages" not in book.model_dump_json(exclude_defaults=True)


def test_with_ocr_only_an_illegible_page_is_unread(ocr_calls, monkeypatch):
    data = book_with({5: [scanned(typeset(body(1)))]})
    assert scans.can_read_scans()
    assert read(data, "a.pdf").unread_pages == []
    monkeypatch.setenv("OCR_TEXT", ", .")
    assert read(data, "a.pdf").unread_pages == ["6"]


def test_ocr_resumes_from_the_pages_that_were_saved(ocr_calls, tmp_path):
    cache = ScanCache(FolderStore(tmp_path / "store"), "scans/a")

    def stop_after_two(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        read(SCAN, "a.pdf", scans=cache, progress=stop_after_two)
    before = ocr_calls()
    assert not is_running(before[0])
    seen = []
    resumed = read(SCAN, "a.pdf", scans=cache, progress=lambda *step: seen.append(step))
    assert (len(ocr_calls()) - len(before), seen) == (1, [(2, 3), (3, 3)])
    assert resumed == read(SCAN, "a.pdf")
    assert kept_text(resumed).count("lanterns") == 18


def test_a_damaged_saved_page_is_read_again(ocr_calls, tmp_path):
    cache = ScanCache(FolderStore(tmp_path / "store"), "scans/a")
    first = read(SCAN, "a.pdf", scans=cache)
    cache.store.put("scans/a/00002.json", b'[["cut')
    assert read(SCAN, "a.pdf", scans=cache) == first
    assert len(ocr_calls()) == 4


def test_only_the_scanned_pages_go_to_ocr(ocr_calls):
    book = read(pdf([typeset(body(1)), [PICTURE], typeset(body(2))]), "a.pdf")
    text = kept_text(book)
    assert text.index(body(1)) < text.index("turned, and the keeper") < text.index(body(2)[-99:])
    assert (len(ocr_calls()), book.warnings) == (1, ["Read by OCR, which can misread words: page 2."])


def test_a_script_that_ocr_cannot_read_is_refused(ocr_calls, monkeypatch):
    monkeypatch.setenv("OCR_TEXT", ", .")
    assert "OCR cannot read" in refusal(SCAN, "a.pdf")


def test_a_page_that_takes_too_long_is_refused(ocr_calls, monkeypatch):
    monkeypatch.setenv("OCR_SECONDS", "600")
    monkeypatch.setattr(limits, "OCR_PAGE_SECONDS", 0.5)
    assert "longer than the limit" in refusal(SCAN, "a.pdf")


def test_ocr_is_not_loaded_while_a_thread_reads_standard_input(ocr_calls, tmp_path):
    """On Windows, loading its libraries would hang."""
    engine = tmp_path / "rapidocr/__init__.py"
    engine.write_text(f"import os, stat\nassert not stat.S_ISFIFO(os.fstat(0).st_mode)\n{engine.read_text()}")
    assert "lanterns" in kept_text(read(SCAN, "a.pdf"))


def test_a_dead_child_is_reported_where_its_pipe_fails_as_on_windows(monkeypatch):
    class DeadPipe:
        def write(self, *_):
            raise OSError(errno.EINVAL, "Invalid argument")

        close = write

    def start(_, popen=subprocess.Popen, **options):
        process = popen([sys.executable, "-c", ""], **options)
        process.stdin.close()
        process.stdin = DeadPipe()
        return process

    monkeypatch.setattr(child.subprocess, "Popen", start)
    assert "the PDF reader stopped" in refusal(SCAN, "a.pdf")


def test_the_child_hides_the_password_and_dies_with_its_parent(ocr_calls, monkeypatch, tmp_path):
    monkeypatch.setenv("OCR_SECONDS", "600")
    (tmp_path / "a.pdf").write_bytes(pdf([[PICTURE]], password="ebbtide"))
    script = (
        "from bookgist.books import read_book; read_book(open('a.pdf', 'rb').read(), 'a', password='ebbtide')"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as parent:
        try:
            wait_until(ocr_calls)
            (pid,) = ocr_calls()
            command = subprocess.check_output(["ps", "-ww", "-o", "args=", "-p", str(pid)], text=True)
        finally:
            os.kill(parent.pid, signal.SIGKILL)
    assert "worker" in command
    assert "ebbtide" not in command
    wait_until(lambda: not is_running(pid))


@pytest.mark.skipif(not scans.can_read_scans(), reason="needs the ocr extra")
def test_the_real_engine_reads_a_page():
    page = [PICTURE, Text("The keeper counted the lanterns.", 100, size=16)]
    with scans.ask_for_ocr(pdf([page]), None, [0]) as answers:
        assert [line[0] for line in next(answers)["lines"]] == ["The keeper counted the lanterns."]


@pytest.mark.skipif(not scans.can_read_scans(), reason="needs the ocr extra")
def test_the_real_engine_turns_pages_that_are_sideways_or_upside_down():
    lines = ["The keeper counted the lanterns.", "Then the tide turned in the harbour."]
    with pypdfium2.PdfDocument(
        pdf([[Text(lines[0], 100, size=16), Text(lines[1], 130, size=16)]] * 2)
    ) as book:
        book[0].set_rotation(90)
        book[1].set_rotation(270)
        book.save(turned := io.BytesIO())
    with scans.ask_for_ocr(turned.getvalue(), None, [0, 1]) as answers:
        assert [[line[0] for line in answer["lines"]] for answer in answers] == [lines] * 2
