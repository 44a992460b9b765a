"""Finds a page's pictures, and tells without OCR whether they show text. Runs in the child process."""

import ctypes
import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from bookgist.books.pdf.page import Bar

Box = tuple[float, float, float, float]  # Left, bottom, right and top.

_OUTLINED = 5000  # A page with this many path segments may have letters that are drawn as shapes.
_THICKEST_BAR = 2.5  # In points.
_LONGER_SIDE = 1200  # All lengths here are in pixels of a page drawn at this size.
_LINE_HEIGHTS = range(5, 32)
_STRIPS = 8  # Lines are counted in narrow strips, so that a tilted scan still has gaps between them.
_LEAST_CONTRAST = 48  # Ink differs from the paper by at least this many of 255 shades.
_INK_ON_COVER = 0.05  # A first page with a smaller share of ink is a title page, or a few lines of text.
_STROKES_PER_PIXEL = 0.05  # A row of pixels through a line of text crosses at least this many strokes.


def pictured_share(page: pdfium.PdfPage, lines: int) -> float:
    """Returns the share of the page that pictures cover. Letters that are drawn as shapes cover all of it."""
    if lines < 3 and may_be_outlined(page):
        return 1.0
    width, height = page.get_size()
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in picture_boxes(page))
    return float(covered / max(1, width * height))


def picture_boxes(page: pdfium.PdfPage) -> Iterator[Box]:
    for item in page.get_objects(max_depth=1):
        if any(kind == raw.FPDF_PAGEOBJ_IMAGE for kind, _ in _parts(item.raw)):
            yield item.get_bounds()  # A form scales what it holds.


def may_be_outlined(page: pdfium.PdfPage) -> bool:
    parts = (part for item in page.get_objects(max_depth=1) for part in _parts(item.raw))
    return (
        sum(int(raw.FPDFPath_CountSegments(part)) for kind, part in parts if kind == raw.FPDF_PAGEOBJ_PATH)
        > _OUTLINED
    )


def read_bars(page: pdfium.PdfPage) -> Iterator[Bar]:
    """Yields the page's thin horizontal rules. Some programs draw them as pictures."""
    left, bottom, right, top = edges = [ctypes.c_float() for _ in range(4)]
    for index in range(raw.FPDFPage_CountObjects(page)):
        item = raw.FPDFPage_GetObject(page.raw, index)
        if raw.FPDFPageObj_GetType(item) in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            raw.FPDFPageObj_GetBounds(item, *edges)
            if top.value - bottom.value < _THICKEST_BAR < right.value - left.value:
                yield Bar(
                    round(left.value, 1), round(right.value, 1), round(-(top.value + bottom.value) / 2, 1)
                )


def _parts(item: Any) -> Iterator[tuple[int, Any]]:
    """Gives an object with its kind, or all that a form holds. They are bare handles, for speed."""
    if (kind := raw.FPDFPageObj_GetType(item)) != raw.FPDF_PAGEOBJ_FORM:
        yield kind, item
        return
    for index in range(raw.FPDFFormObj_CountObjects(item)):
        yield from _parts(raw.FPDFFormObj_GetObject(item, index))


def draw_cover(page: pdfium.PdfPage) -> bytes:
    """Returns the page as a BMP file, or no bytes if it is blank or nearly all white paper."""
    picture = page.render(scale=_LONGER_SIDE / max(*page.get_size(), 1)).to_pil()
    shades = np.asarray(picture).min(axis=2)  # By its darkest channel, yellow counts as ink too.
    if np.ptp(shades) <= _LEAST_CONTRAST or (shades < 255 - _LEAST_CONTRAST).mean() < _INK_ON_COVER:
        return b""
    picture.save(output := io.BytesIO(), "BMP")
    return output.getvalue()


def count_text_lines(page: pdfium.PdfPage) -> int:
    """Returns about how many lines of print the page shows, whether they run across it or down it."""
    bitmap = page.render(scale=_LONGER_SIDE / max(*page.get_size(), 1), grayscale=True)
    shades = bitmap.to_numpy().reshape(bitmap.height, bitmap.width).astype(np.int16)
    ink = np.abs(shades - np.median(shades)) > _LEAST_CONTRAST
    # The second-highest count is taken, because hatching can look like print in a single strip.
    return max(sorted(map(_lines_in, np.array_split(way, _STRIPS, axis=1)))[-2] for way in (ink, ink.T))


def _lines_in(strip: NDArray[np.bool_]) -> int:
    """Print is thin bands of many strokes with clear paper between them. A drawing is taller bands."""
    strokes = (strip[:, 1:] & ~strip[:, :-1]).sum(axis=1)
    inked = strokes > 1
    bands = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2)
    heights = [
        int(bottom - top)
        for top, bottom in bands
        if int(bottom - top) in _LINE_HEIGHTS
        and strokes[top:bottom].mean() >= strip.shape[1] * _STROKES_PER_PIXEL
    ]
    return len(heights) if sum(heights) * 2 > inked.sum() else 0
