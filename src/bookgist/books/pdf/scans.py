"""Pages without usable text: they are read by OCR, or refused, or named in a warning."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import groupby

from bookgist.books.limits import Unreadable
from bookgist.books.pdf.child import ask_for_line_counts, ask_for_ocr
from bookgist.books.pdf.page import Page, TextLine, line_from_json, usual_size
from bookgist.books.pdf.spelling import mend_lines
from bookgist.books.readers import InputFile
from bookgist.errors import extra
from bookgist.store import Store

Progress = Callable[[int, int], None]

INSTALL_OCR = extra("ocr")
_WHY_ILLEGIBLE = "the scan is poor, or its script is not Latin, Chinese or Japanese"
_MAY_BE_SCAN = 0.4  # the share of a page that pictures cover
_MAY_BE_FIGURE = 0.8  # the same, on a page that has some text of its own
_PLATES = 0.1  # up to this share of a book's pages may be pictures, if they do not come in long runs
_LONGEST_RUN_OF_PLATES = 8
LINES_OF_TEXT = 3  # a picture with fewer lines of print is an illustration or a blank page
LINES_OF_TEXT_ON_COVER = 15  # the same for the first and the last page


@dataclass(frozen=True)
class ScanCache:
    """Where one book's OCR results are kept, a file for each page."""

    store: Store
    folder: str

    def get(self, page: int) -> list[TextLine] | None:
        with suppress(ValueError, TypeError):  # a damaged page is read again
            rows = json.loads(self.store.get(self._key(page)) or b"")
            if isinstance(rows, list):
                return [TextLine(str(s), float(a), float(b), float(y), float(h)) for s, a, b, y, h in rows]
        return None

    def put(self, page: int, lines: list[TextLine]) -> None:
        self.store.put(self._key(page), json.dumps([line[:5] for line in lines], ensure_ascii=False).encode())

    def _key(self, page: int) -> str:
        return f"{self.folder}/{page + 1:05}.json"


def read_scans(pages: list[Page], file: InputFile) -> tuple[list[str], list[int]]:
    """Reads pages without usable text by OCR. Returns warnings, and the pages whose text stays unread."""
    cache, progress = file.scans, file.progress or (lambda done, total: None)
    garbled = {index for index, page in enumerate(pages) if page.garbled}
    scanned = [index for index, page in enumerate(pages) if page.pictured > _MAY_BE_SCAN or index in garbled]
    recognised = {index: lines for index in scanned if cache and (lines := cache.get(index)) is not None}
    waiting = [index for index in scanned if index not in recognised]
    warnings = []
    unread: list[int] = []
    if waiting and not can_read_scans():
        if _is_much(pages, waiting):
            what = "has a garbled text layer" if len(garbled) * 2 > len(scanned) else "is scanned"
            raise Unreadable(
                f"it {what} ({_page_list(waiting)}) and needs OCR, which comes with {INSTALL_OCR}"
            )
        warnings.append(
            f"Only OCR can read {_page_list(waiting)} (pictures or garbled text); it comes with {INSTALL_OCR}"
        )
        unread = _holding_text(pages, waiting, file)
    elif waiting:
        illegible: list[int] = []
        progress(len(recognised), len(scanned))
        with ask_for_ocr(file.data, file.password, waiting) as answers:
            for index, answer in zip(waiting, answers, strict=True):
                if not answer["legible"]:
                    illegible.append(index)
                    if _is_much(pages, illegible):
                        raise Unreadable(f"OCR cannot read {_page_list(illegible)}: {_WHY_ILLEGIBLE}")
                else:
                    recognised[index] = list(map(line_from_json, answer["lines"]))
                    if cache:
                        cache.put(index, recognised[index])
                progress(len(recognised) + len(illegible), len(scanned))
        if illegible:
            warnings.append(f"OCR cannot read {_page_list(illegible)}: {_WHY_ILLEGIBLE}.")
            unread = _holding_text(pages, illegible, file)
    if recognised and (read := _adopt(pages, recognised, garbled)):
        warnings.append(f"Read by OCR, which can misread words: {_page_list(read)}.")
    return warnings, unread


def can_read_scans() -> bool:
    """Whether the OCR extra is installed."""
    return bool(find_spec("rapidocr") and find_spec("onnxruntime"))


def _holding_text(pages: list[Page], indexes: list[int], file: InputFile) -> list[int]:
    """Returns those of the pages that show text, leaving out covers, illustrations and blank scans."""
    indexes = [index for index in indexes if not _is_figure(pages[index])]
    if not indexes:
        return []
    with ask_for_line_counts(file.data, file.password, indexes) as answers:
        return [
            index
            for index, answer in zip(indexes, answers, strict=True)
            if pages[index].garbled
            or answer["count"] - len(pages[index].lines)
            >= (LINES_OF_TEXT if 0 < index < len(pages) - 1 else LINES_OF_TEXT_ON_COVER)
        ]


def _is_much(pages: list[Page], unread: list[int]) -> bool:
    """Whether these pages are more than a book's covers, plates and figures could be."""
    inside = [index for index in unread if 0 < index < len(pages) - 1 and not _is_figure(pages[index])]
    others = sum(bool(page.lines) or page.pictured > _MAY_BE_SCAN for page in pages) - len(unread)
    longest = max(map(len, _runs(inside)), default=0)
    return len(unread) >= others or len(inside) > len(pages) * _PLATES or longest > _LONGEST_RUN_OF_PLATES


def _is_figure(page: Page) -> bool:
    """Whether the page is a typeset one with a picture on it: it has margins, and a header or a caption."""
    worded = any(map(str.isalpha, "".join(line.text for line in page.lines)))
    return worded and not page.garbled and page.pictured < _MAY_BE_FIGURE


def _adopt(pages: list[Page], recognised: dict[int, list[TextLine]], garbled: set[int]) -> list[int]:
    """Replaces the text of the pages on which OCR found more, and lists them."""

    def length(lines: list[TextLine]) -> int:
        return sum(len(line.text) for line in lines)

    measured = usual_size([Page(lines) for lines in recognised.values()])
    typeset = [page for index, page in enumerate(pages) if index not in recognised and page.lines]
    body = usual_size(typeset) if typeset else measured
    better = [
        i for i in sorted(recognised) if i in garbled or length(recognised[i]) > length(pages[i].lines) * 1.2
    ]
    for index in better:
        # OCR measures type only roughly, so whatever is near its usual size is given the body's.
        pages[index].lines = [
            line._replace(
                size=body * (round(line.size / measured * 2) / 2 if line.size > measured * 1.4 else 1)
            )
            for line in mend_lines(recognised[index])
        ]
    return better


def _runs(indexes: list[int]) -> list[list[int]]:
    return [
        [index for _, index in run] for _, run in groupby(enumerate(indexes), lambda pair: pair[1] - pair[0])
    ]


def _page_list(indexes: list[int]) -> str:
    ranges = [f"{run[0] + 1}-{run[-1] + 1}" if run[1:] else str(run[0] + 1) for run in _runs(indexes)]
    more = f" and more, {len(indexes)} in all" if ranges[12:] else ""
    return f"{'pages' if indexes[1:] else 'page'} {', '.join(ranges[:12])}{more}"
