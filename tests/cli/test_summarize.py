import json
import os
import re
from pathlib import Path

import pytest
from support.books import body, pdf, typeset
from support.command import Shell
from support.endpoint import FakeEndpoint

import bookgist

SAMPLE = Path(bookgist.__file__).parent / "sample" / "the-lighthouse-ledger.md"
QUICK = ("summarize", "valley.md", "--format", "md")


@pytest.fixture
def offline(tmp_path):
    return Shell(tmp_path)


@pytest.fixture
def shell(tmp_path, fake):
    return Shell(tmp_path, fake.environ)


def test_with_no_endpoint_a_book_gives_five_outputs_in_four_formats(offline, tmp_path):
    files = offline.run("summarize", SAMPLE).stdout.split()
    assert files == [f"the-lighthouse-ledger/report.{kind}" for kind in ("md", "html", "pdf", "json")]
    report = json.loads((tmp_path / files[3]).read_bytes())
    assert all(report[name] for name in ("summary", "chapters", "concepts", "study_notes", "glossary"))
    assert "offline" in (tmp_path / files[0]).read_text().lower()

    units = offline.json("inspect", SAMPLE, "--text")["chapters"]
    spans = [span for c in report["chapters"] for point in c["key_points"] for span in point["evidence"]]
    assert spans
    assert all(units[s["chapter"]]["text"][s["start"] : s["end"]] == s["quote"] for s in spans)


def test_a_finished_job_runs_again_without_langgraph_or_a_typesetter(shell, tmp_path):
    shell.run("summarize", "valley.md")
    (tmp_path / "valley" / "report.pdf").unlink()
    shell.environ["PYTHONPROFILEIMPORTTIME"] = "1"
    imported = set(re.findall(r"\| +(\w+)$", shell.run("summarize", "valley.md").stderr, re.M))
    assert ("pydantic" in imported, imported & {"langgraph", "typst", "jinja2"}) == (True, set())
    assert (tmp_path / "valley" / "report.pdf").read_bytes().startswith(b"%PDF")


def test_only_a_pdf_that_is_parsed_for_a_run_has_langgraph_imported_early(offline, tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf([typeset(body(seed)) for seed in range(3)]))
    offline.environ["PYTHONPROFILEIMPORTTIME"] = "1"
    assert "langgraph" not in offline.run("inspect", "a.pdf").stderr
    first, second = (offline.run("summarize", "a.pdf", "--format", "md").stderr for _ in range(2))
    assert first.rindex(" langgraph.func\n") < first.index(". Job ")
    assert "langgraph" not in second


def test_a_file_whose_name_is_not_utf8_is_read_alone_and_in_a_batch(offline, tmp_path):
    book = (tmp_path / "valley.md").rename(tmp_path / os.fsdecode(b"vall\xe9e.md"))
    assert offline.json("inspect", book)["chapters"]
    for named in (book, tmp_path):
        assert offline.run("summarize", named, "--format", "md").stdout == "vall\ufffde/report.md\n"


def test_the_estimate_comes_first_and_is_near_the_truth(shell, fake):
    result = shell.run(*QUICK)
    estimated = int(re.search(r"About (\d+) calls .* about \$", result.stderr.splitlines()[1])[1])
    assert 0.7 <= estimated / len(fake.requests) <= 1.3
    assert "Everything is saved" in shell.run("inspect", "valley.md").stdout


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["missing.txt"], "missing.txt"),
        (["valley.md", "--style", "poem"], "--style"),
        (["valley.md", "--format", "md,doc"], "--format"),
        (["valley.md", "--language", "the French one"], "language tag"),
        (["valley.md", "--chapters", "2-99"], "1 to 8"),
        (["valley.md", "--out", "valley.md/report"], "not a folder"),
        (["valley.md", "--out", os.fsdecode(b"caf\xe9")], "not UTF-8"),
        (["valley.md", "--focus", os.fsdecode(b"caf\xe9")], "--focus"),
        (["valley.md", "--offline", "--language", "de"], "cannot translate"),
    ],
)
def test_bad_input_is_refused_in_one_line_before_any_call_or_job(shell, fake, args, words):
    (line,) = shell.run("summarize", *args, exits=2).stderr.splitlines()
    assert words in line
    assert not fake.requests
    assert not list(Path(os.environ["BOOKGIST_HOME"]).iterdir())


def test_only_a_file_that_cannot_be_made_again_is_set_aside(offline, tmp_path):
    report = tmp_path / "valley" / "report.md"
    offline.run(*QUICK)
    offline.run(*QUICK, "--style", "study")
    assert list(report.parent.iterdir()) == [report]
    report.write_text("My own notes")
    assert "report.kept-1.md" in offline.run(*QUICK).stderr
    assert report.with_name("report.kept-1.md").read_text() == "My own notes"
    assert "The Valley" in report.read_text()


def test_a_job_never_moves_to_another_endpoint_or_offline_by_accident(shell, offline, tmp_path):
    job = shell.json(*QUICK, "--until", "read", exits=3)["job"]
    with FakeEndpoint() as other:
        assert other.url[:-3] in Shell(tmp_path, other.environ).run("resume", job, exits=3).stderr
    assert not other.requests
    assert "no endpoint is set" in offline.run("resume", job, exits=3).stderr
    assert "--offline" in offline.run(*QUICK, exits=2).stderr
    assert "read" in shell.json("resume", job[:6])["restored"]


def test_with_no_model_it_says_what_highlights_are_and_another_programs_key_is_no_obstacle(tmp_path):
    said = Shell(tmp_path, {"OPENAI_API_KEY": "another-program's"}).run(*QUICK).stderr
    assert "highlights, not a summary" in said and "`bookgist init`" in said and "--model" in said


def test_flags_override_the_config_file(offline):
    Path(os.environ["BOOKGIST_HOME"], "config.toml").write_text('[defaults]\nstyle = "study"\nwords = 90\n')
    options = offline.json(*QUICK, "--words", 60)["options"]
    assert (options["style"], options["words"]) == ("study", 60)


def test_a_newer_format_is_refused(offline):
    Path(os.environ["BOOKGIST_HOME"], "format.json").write_text('{"format": 99}')
    assert "Upgrade" in offline.run("list", exits=2).stderr


def test_help_and_status_import_neither_langgraph_nor_openai(shell):
    job = shell.json(*QUICK)["job"]
    for args in (["--help"], ["status", job]):
        imported = shell.run(*args, python=["-X", "importtime"]).stderr
        assert "bookgist.jobs" in imported
        assert not re.search(r"\| +(langgraph|openai)\b", imported)


def test_tracing_in_the_environment_uploads_nothing(tmp_path, fake):
    tracing = {"LANGSMITH_TRACING": "true", "LANGSMITH_ENDPOINT": fake.url, "LANGSMITH_API_KEY": "key"}
    Shell(tmp_path, tracing).run(*QUICK)
    assert fake.requests == fake.gets == []
