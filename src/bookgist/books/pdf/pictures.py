"""Tells a picture of text from an illustration or a blank page, without OCR. Runs in the child process."""

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray

_LONGER_SIDE = 1200  # All lengths here are in pixels of a page drawn at this size.
_LINE_HEIGHTS = range(5, 32)
_STRIPS = 8  # Lines are counted in narrow strips, so that a tilted scan still has gaps between them.
_LEAST_CONTRAST = 48  # Ink differs from the paper by at least this many of 255 shades.
_STROKES_PER_PIXEL = 0.05  # A row of pixels through a line of text crosses at least this many strokes.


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
