"""The outline file: written by `inspect`, edited by a person, and taken by `summarize` and `resume`."""

import re

import pytest
from support.command import Shell
from support.jobs import is_read, novel, paragraph

from bookgist import BadInput, Library


def test_an_outline_is_written_edited_taken_and_dropped(tmp_path, fake):
    shell, file = Shell(tmp_path, fake.environ), tmp_path / "outline.txt"
    summarize = ("summarize", "valley.md", "--format", "md", "--outputs", "chapters")
    shell.run(*summarize)
    shell.run("inspect", "valley.md", "--write-outline", file)
    text = file.read_text("utf-8").replace("title: The Valley", "title: The Dale")
    text = re.sub(r"\+ 8 .*\n", "", text).replace("Chapter 2\n", f'Flood\n+ "{paragraph("2.1")[:50]}" Ebb\n')
    file.write_text(text, "utf-8")
    assert "exists already" in shell.run("inspect", "valley.md", "--write-outline", file, exits=2).stderr
    shown = shell.json("inspect", "valley.md", "--outline", file, "--chapters", "3")
    assert [unit["title"] for unit in shown["chapters"] if unit["included"]][1:3] == ["Flood", "Ebb"]

    fake.requests.clear()
    said = shell.run("resume", shown["job"], "--outline", file).stderr
    assert "from The Valley to The Dale; the chapters (1 split off, 1 joined, 1 renamed)" in said
    assert len(list(filter(is_read, fake.requests))) == 3
    fake.requests.clear()
    assert "has your edits" in shell.run(*summarize).stderr
    assert "Ebb" in (tmp_path / "valley/report.md").read_text()
    shell.run(*summarize, "--as-found")
    assert ("Ebb" in (tmp_path / "valley/report.md").read_text(), fake.requests) == (False, [])


@pytest.fixture
def load(tmp_path):
    job = Library.open().inspect(novel().encode(), name="valley.md")

    def load(text, encoding="utf-8"):
        (tmp_path / "outline.txt").write_bytes(text.encode(encoding))
        return job.edit.load(tmp_path / "outline.txt").book()

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_it_may_be_saved_by_any_editor(load, encoding, end):
    words = paragraph("2.3")[:40].upper()
    lines = ["Title : La vallée d'été", "", "\t+\xa01\tL'été  ", "+2", f"+ “{words}” Après", "– 3 Chapter 3"]
    book = load(end.join(lines), encoding)
    assert book.title == "La vallée d'été"
    assert [unit.title for unit in book.units if unit.included] == ["L'été", "Chapter 2", "Après"]


def test_it_may_be_typed_with_a_chinese_input_method(load):
    book = load("author：安\n＋\u3000１\u3000第一回\n＋ 2．3 第二回\n")
    assert (book.author, [unit.title for unit in book.units]) == ("安", ["第一回", "第二回"])
    assert book.units[1].text.startswith(paragraph("2.2"))


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("Chapter 2", "expected"),
        ("+ The Flood", "expected"),
        ("+ 40 Far", "no place 40"),
        ("+ 2.40 Far", "no paragraph 40"),
        ("+ 1 Again", "does not come after"),
        ('+ "Call me Ishmael"', "no paragraph begins"),
        ('+ "The"', "more of the words"),
        ("book: 0123456789ab", "another book"),
        ("title:", "needs a title"),
        ("{\\rtf1", "plain text"),
    ],
)
def test_a_refusal_names_the_line(load, line, problem):
    with pytest.raises(BadInput, match=f"outline.txt, line 3: .*{problem}"):
        load(f"# Mine\n+ 1 One\n{line}\n+ 3 Three\n")


def test_doubts_about_the_chapters_come_with_the_remedy_before_any_call(tmp_path, fake):
    (tmp_path / "plain.txt").write_text("\n\n".join(map(paragraph, range(250))))
    said = Shell(tmp_path, fake.environ).run("summarize", "plain.txt", "--until", "chunk", exits=3).stderr
    assert said.index("Warning: No chapter headings") < said.index("--write-outline") < said.index("About")
    assert fake.requests == []


def test_a_warning_about_the_text_comes_without_the_remedy_for_chapters(tmp_path):
    (tmp_path / "damaged.md").write_bytes(f"{novel()}{'Déjà vu. ' * 40}".encode() + b"caf\xff\n")
    said = Shell(tmp_path).run("inspect", "damaged.md").stderr
    assert ("Warning:" in said, "--write-outline" in said) == (True, False)
