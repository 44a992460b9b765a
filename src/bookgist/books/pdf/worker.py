"""The child process. It reads a request and a PDF from standard input, and answers in lines of JSON."""

import base64
import ctypes
import gc
import json
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from bookgist.books.limits import PAGES, PasswordProtected, Unreadable
from bookgist.books.pdf.page import Bookmark
from bookgist.books.pdf.pictures import count_text_lines, draw_cover, pictured_share, read_bars
from bookgist.books.pdf.text_layer import read_lines

_PLACE_OF_Y = {raw.PDFDEST_VIEW_XYZ: 1, raw.PDFDEST_VIEW_FITH: 0, raw.PDFDEST_VIEW_FITBH: 0}


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # what Ctrl-C means is for the parent to decide
    gc.set_threshold(50_000)  # Lines are many small objects, and none of them forms a cycle.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a library prints stays out of the answers
    request = json.loads(sys.stdin.buffer.readline())
    data = sys.stdin.buffer.read(request["size"])
    # On Windows, loading a library such as OpenCV can hang while a thread is reading standard input.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_end_with_parent, args=(pipe,), daemon=True).start()
    _limit_memory(request["memory"])
    try:
        document = _open(data, request["password"])
        for answer in _answer(document, request):
            print(json.dumps(answer), file=answers, flush=True)
        print("null", file=answers, flush=True)
    except PasswordProtected as cause:
        print(json.dumps({"wrong_password": cause.wrong}), file=answers, flush=True)
    except Unreadable as cause:
        print(json.dumps({"refused": str(cause)}), file=answers, flush=True)


def _end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(1)


def _limit_memory(size: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_DATA, (size, size))


def _open(data: bytes, password: str | None) -> pdfium.PdfDocument:
    try:
        document = pdfium.PdfDocument(data, password=password)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise PasswordProtected(wrong=bool(password)) from None
        if error.err_code == raw.FPDF_ERR_SECURITY:
            raise Unreadable("it is protected by DRM; use a DRM-free copy") from None
        raise Unreadable("it is truncated or damaged") from None
    # PDFium rebuilds what it can of a file that was cut short, without a word about the rest.
    if (
        not raw.FPDF_DocumentHasValidCrossReferenceTable(document)
        and b"%%EOF" not in data.rstrip(b"\0 \t\r\n")[-4096:]
    ):
        raise Unreadable("it is truncated or damaged")
    if len(document) > PAGES:
        raise Unreadable(f"it has more than the limit of {PAGES:,} pages")
    return document


def _page(document: pdfium.PdfDocument, index: int) -> pdfium.PdfPage:
    try:
        return document[index]
    except pdfium.PdfiumError:
        raise Unreadable(f"its page {index + 1} is damaged") from None


def _answer(document: pdfium.PdfDocument, request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if "ocr" in request:
        yield from _recognise(document, request["ocr"])
        return
    if "count_lines" in request:
        yield from _count_lines(document, request["count_lines"])
        return
    if "cover" in request:
        with closing(_page(document, 0)) as page:
            yield {"picture": base64.b64encode(draw_cover(page)).decode(), "count": count_text_lines(page)}
        return
    if not request["share"]:
        title, author = (_metadata(document, name) for name in ("Title", "Author"))
        yield {"title": title, "author": author, "bookmarks": list(_bookmarks(document))}
    pages = _without_direction(document)
    for index in range(request["share"], len(document), request["shares"]):
        with closing(_page(pages, index)) as page:
            lines = read_lines(page)
            sparse = sum(len(line.text) for line in lines) < 200
            pictured = pictured_share(page, len(lines)) if sparse else 0
            bars = list(read_bars(page)) if any(line.mathematical for line in lines) else []
        yield {"lines": lines, "label": _label(document, index), "pictured": pictured, "bars": bars}


def _without_direction(document: pdfium.PdfDocument) -> pdfium.PdfDocument:
    """Returns a copy of a book that is bound on the right, since PDFium would reverse all of its lines."""
    name = ctypes.create_string_buffer(4)
    raw.FPDF_VIEWERREF_GetName(document, b"Direction", name, len(name))
    if name.value != b"R2L":
        return document
    copy = pdfium.PdfDocument.new()
    try:
        copy.import_pages(document)
    except pdfium.PdfiumError:
        raise Unreadable("it is truncated or damaged") from None
    return copy


def _label(document: pdfium.PdfDocument, index: int) -> str:
    with suppress(UnicodeError):
        return str(document.get_page_label(index))
    return ""


def _metadata(document: pdfium.PdfDocument, name: str) -> str:
    with suppress(UnicodeError):
        return str(document.get_metadata_value(name))
    return ""


def _bookmarks(document: pdfium.PdfDocument) -> Iterator[Bookmark]:
    for bookmark in document.get_toc(max_depth=4):
        destination = bookmark.get_dest()
        if destination and (index := destination.get_index()) is not None:
            mode, view = destination.get_view()
            place = _PLACE_OF_Y.get(mode, len(view))
            y = view[place] if place < len(view) else None
            with suppress(UnicodeError):
                yield Bookmark(bookmark.get_title(), bookmark.level + 1, index, y or None)


def _recognise(document: pdfium.PdfDocument, pages: list[int]) -> Iterator[dict[str, Any]]:
    from bookgist.books.pdf.ocr import Recogniser

    recogniser = Recogniser()
    for index in pages:
        with closing(_page(document, index)) as page:
            lines, legible = recogniser.read(page)
        yield {"lines": lines, "legible": legible}


def _count_lines(document: pdfium.PdfDocument, pages: list[int]) -> Iterator[dict[str, Any]]:
    for index in pages:
        with closing(_page(document, index)) as page:
            count = count_text_lines(page)
        yield {"count": count}


if __name__ == "__main__":
    main()
