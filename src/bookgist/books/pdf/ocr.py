"""Reads the picture of a page, with the models that ship inside RapidOCR. Runs in the child process."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2 as pdfium

from bookgist.books.limits import Unreadable
from bookgist.books.pdf.page import TextLine
from bookgist.books.pdf.text_layer import column_order

_LONGER_SIDE = 2000  # pixels; the engine shrinks anything larger
_LEAST_CONFIDENCE = 0.5
_UPRIGHT_CONFIDENCE = 0.9  # A page that is read with less may be the wrong way up.


class _Reading(NamedTuple):
    rotation: int  # In degrees clockwise.
    lines: list[TextLine]
    confidence: float  # The mean over the length of all lines. Those that run down the page count as zero.
    is_sideways: bool
    is_legible: bool


class Recogniser:
    def __init__(self) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import rapidocr
        except ImportError as error:
            raise Unreadable(f"it needs OCR, which is installed but does not load ({error})") from None
        # With any path left out, the library would download that model.
        models = Path(rapidocr.__file__).parent / "models"
        paths = {
            f"{step}.model_path": str(next(models.glob(f"*_{step.lower()}_*.onnx")))
            for step in ("Det", "Cls", "Rec")
        }
        self._engine = rapidocr.RapidOCR(params={**paths, "Global.use_cls": False, "Global.text_score": 0.0})
        self._rotation = 0

    def read(self, page: pdfium.PdfPage) -> tuple[list[TextLine], bool]:
        """Returns the lines in reading order, and whether most of the writing was legible.

        A page that lies on its side or upside down is turned, first in the way that suited the last one.
        """
        best = first = self._read_turned(page, self._rotation)
        for turn in (270, 90) if first.is_sideways else (180,):
            if best.confidence >= _UPRIGHT_CONFIDENCE:
                break
            other = self._read_turned(page, (first.rotation + turn) % 360)
            best = max(best, other, key=lambda reading: reading.confidence)
        self._rotation = best.rotation
        return list(_rows(_in_reading_order(best.lines))), best.is_legible

    def _read_turned(self, page: pdfium.PdfPage, rotation: int) -> _Reading:
        scale = _LONGER_SIDE / max(*page.get_size(), 1)
        picture = page.render(scale=scale, rotation=rotation).to_numpy()[:, :, :3].copy()
        page_height, page_width = (side / scale for side in picture.shape[:2])
        result: Any = self._engine(picture)
        if not getattr(result, "txts", None):
            return _Reading(rotation, [], confidence=1, is_sideways=False, is_legible=True)
        lines, across, down, sure, weighted = [], 0.0, 0.0, 0.0, 0.0
        for box, text, confidence in zip(result.boxes / scale, result.txts, result.scores, strict=True):
            left, right = float(box[:, 0].min()), float(box[:, 0].max())
            height = float(box[3, 1] + box[2, 1] - box[0, 1] - box[1, 1]) / 2
            if height > (right - left) * 2:
                down += height
            else:
                across += right - left
                weighted += (right - left) * confidence
            if confidence >= _LEAST_CONFIDENCE and text.strip():
                baseline = float(box[:, 1].mean()) - page_height
                lines.append(TextLine(text.strip(), left, right, baseline, round(height * 0.8, 1)))
                sure += (right - left) * (len(text) * height * 0.9 > right - left)
        is_legible = sure > across * 0.6 or across < page_width * 3
        return _Reading(rotation, lines, weighted / max(across + down, 1), down > across, is_legible)


def _in_reading_order(lines: list[TextLine]) -> list[TextLine]:
    lines = sorted(lines, key=lambda line: line.baseline)
    if not lines:
        return lines
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    centre = (left + right) / 2
    in_second = [
        line for line in lines if line.left >= centre and line.right - line.left > (right - left) * 0.36
    ]
    return list(column_order(lines, centre)) if len(in_second) >= 5 else lines


def _rows(lines: list[TextLine]) -> Iterator[TextLine]:
    """Joins the pieces that were found side by side."""
    rows: list[list[TextLine]] = []
    for line in lines:
        if rows and abs(line.baseline - rows[-1][0].baseline) < line.size * 0.5:
            rows[-1].append(line)
        else:
            rows.append([line])
    for row in rows:
        row.sort(key=lambda line: line.left)
        widest = max(row, key=lambda line: line.right - line.left)
        yield widest._replace(text=" ".join(line.text for line in row), left=row[0].left, right=row[-1].right)
