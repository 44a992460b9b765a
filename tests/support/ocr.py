"""A stand-in for the OCR engine."""

import os

import pytest

ENGINE = """
import os, time, types, numpy

class RapidOCR:
    def __init__(self, params):
        pass

    def __call__(self, image):
        with open(os.environ["OCR_LOG"], "a") as log:
            print(os.getpid(), file=log)
        time.sleep(float(os.environ.get("OCR_SECONDS", 0)))
        boxes = numpy.array([[[99, y], [1400, y], [1400, y + 30], [99, y + 30]] for y in range(0, 180, 30)])
        text = os.environ.get("OCR_TEXT", "the keeper counted the lanterns before the tide turned, and")
        return types.SimpleNamespace(boxes=boxes, txts=[text] * 6, scores=[0.9] * 6)
"""


@pytest.fixture
def ocr_calls(tmp_path, monkeypatch):
    """Gives the process id of each call to the stand-in engine so far."""
    (tmp_path / "rapidocr/models").mkdir(parents=True)
    (tmp_path / "rapidocr/__init__.py").write_text(ENGINE)
    for name in (
        "onnxruntime.py",
        "log",
        *(f"rapidocr/models/a_{step}_a.onnx" for step in ("det", "cls", "rec")),
    ):
        (tmp_path / name).touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("OCR_LOG", str(tmp_path / "log"))
    return lambda: [int(line) for line in (tmp_path / "log").read_text().split()]
