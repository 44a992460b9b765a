"""Reads the picture of a page, with the models that ship inside RapidOCR. Runs in the child process."""

import os
from collections.abc import Iterator
from pathlib import Path

import pypdfium2 as pdfium

from bookgist.books.limits import Unreadable
from bookgist.books.pdf.page import TextLine
from bookgist.books.pdf.text_layer import column_order

_LONGER_SIDE = 2000  # pixels; the engine shrinks anything larger
_LEAST_CONFIDENCE = 0.5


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

    def read(self, page: pdfium.PdfPage) -> tuple[list[TextLine], bool]:
        """The lines in reading order, and whether most of the writing was legible."""
        scale = _LONGER_SIDE / max(*page.get_size(), 1)
        result = self._engine(page.render(scale=scale).to_numpy()[:, :, :3].copy())
        if not getattr(result, "txts", None):
            return [], True
        lines, seen, sure = [], 0.0, 0.0
        for box, text, confidence in zip(result.boxes / scale, result.txts, result.scores, strict=True):
            left, right = float(box[:, 0].min()), float(box[:, 0].max())
            height = float(box[3, 1] + box[2, 1] - box[0, 1] - box[1, 1]) / 2
            seen += right - left
            if confidence >= _LEAST_CONFIDENCE and text.strip():
                baseline = float(box[:, 1].mean()) - page.get_height()
                lines.append(TextLine(text.strip(), left, right, baseline, round(height * 0.8, 1)))
                sure += (right - left) * (len(text) * height * 0.9 > right - left)
        legible = sure > seen * 0.6 or seen < page.get_width() * 3
        return list(_rows(_in_reading_order(lines))), legible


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
