"""What holds for every format."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

import pytest
from support.exports import DOCUMENTS, render, shown
from support.reports import GAP_OPENING, full_report, guide_report, report_saying

from bookgist.export import FORMATS
from bookgist.report.content import Report


def run_python(code, **environment):
    tests = Path(__file__).parents[1]
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=tests, env=os.environ | environment, text=True).split()


def test_the_same_report_gives_the_same_bytes_in_any_process_or_thread():
    code = """
from hashlib import sha256
from bookgist.export import FORMATS
from support.reports import guide_report
for each in FORMATS.values():
    print(sha256(each.render(guide_report())).hexdigest())
"""
    elsewhere = run_python(code, PYTHONHASHSEED="7", TZ="Pacific/Kiritimati")
    with ThreadPoolExecutor(4) as pool:
        here = pool.map(lambda name: sha256(render(guide_report(), name)).hexdigest(), [*FORMATS] * 2)
    assert list(here) == elsewhere * 2


def test_listing_the_formats_loads_no_heavy_library():
    loaded = run_python("import sys, bookgist.export; print(*sys.modules)")
    assert not {"typst", "pypdf", "jinja2", "pygments", "math_core"} & set(loaded)


@pytest.mark.parametrize("name", FORMATS)
def test_gaps_are_named(name):
    assert GAP_OPENING in shown(full_report(), name)


@pytest.mark.parametrize("name", [*DOCUMENTS, "anki", "svg"])
def test_a_report_says_who_wrote_it(name):
    assert "offline" in shown(full_report(model=None), name)
    assert "离线" in shown(full_report(model=None, language="zh"), name)
    by_model = shown(full_report(), name)
    assert "small-model" in by_model and "offline" not in by_model


@pytest.mark.parametrize("name", DOCUMENTS)
def test_an_output_that_was_not_asked_for_is_absent(name):
    report = full_report(glossary=[], study_notes=[], concepts=[], gaps=[])
    report.chapters = []
    text = shown(report, name)
    assert "The moon can grind flour." in text and "Water, Beginnings" in text
    assert not any(
        word in text for word in ("Glossary", "Study notes", "Key concepts", "Chapter summ", "People")
    )


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    "text", ["", "\x00\x1b\x0c\ud83d\uffff\u202e", '\u0301"\\', "\u200d\ufe0f\U0010fffe"]
)
def test_no_odd_text_loses_the_report(name, text):
    report = report_saying(text, language="not a tag", title=f"Mill{text}")
    report.concepts[0].name = "Millrace"
    assert "Millrace" in shown(report, name)


def test_json_reads_back_as_the_report_and_counts_its_quotes():
    data = render(full_report(), "json")
    assert Report.model_validate_json(data) == full_report()
    assert json.loads(data)["quotes"] == {"found": 5, "statements": 7, "share": 5 / 7}
