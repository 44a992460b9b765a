"""The linked notes, and their delivery to a vault."""

import json
import re
import unicodedata

import lxml.html
import pytest
from support.exports import MARKDOWN, notes
from support.jobs import Desk, novel
from support.reports import cast, guide_report, report_saying

LINK = re.compile(r"(?<!\\)\[\[([^\[\]|]+)\|[^\[\]|]+\]\]")


def links(note):
    return {f"{path}.md" for path in LINK.findall(note)}


def test_the_book_its_chapters_people_and_concepts_link_to_each_other():
    vault = notes(guide_report())
    book, *others = vault
    assert links(vault[book]) == set(others)
    assert all(book in links(vault[path]) and links(vault[path]) <= vault.keys() for path in others)
    (ann,) = (path for path in vault if path.endswith("/People/Ann Reed.md"))
    assert 'aliases: ["the Widow"]' in vault[ann] and "|Old Reed]] — father" in vault[ann]
    assert "The miller.[^1]" in vault[ann] and "[^1]: Ann Reed poled the barge" in vault[ann]
    assert all(ann in links(vault[path]) for path in links(vault[ann]) if "/Chapter summaries/" in path)


def test_names_are_safe_and_distinct_on_every_system():
    names = ["Ann", "ANN", "Ann 2", "é", "e\u0301", "CON", "nul.txt", "..", "../x", "a:b?", "a\\b", ".git"]
    names += ["end. ", "", "\x00", "林" * 200, "😀" * 200, "e\u0301\u0302\u0303" * 99]
    vault = notes(guide_report(people=cast(names), title="aux", author=None))
    assert sum("/People/" in path for path in vault) == len(names)
    assert len({unicodedata.normalize("NFC", path).casefold() for path in vault}) == len(vault)
    for name in {name for path in vault for name in path.split("/")}:
        assert 0 < len(name.encode()) < 200 and name == name.strip(". ")
        assert not re.search(r'[<>:"\\|?*#^\[\]\x00-\x1f]|^(con|nul|aux)(\.|$)', name, re.IGNORECASE)


@pytest.mark.parametrize(
    "text",
    [
        "]] ![[secret]] [[a|b]] [x](y) [^1] <img src=x> <% run %>",
        '"\n---\nevil: 1\u2028# h #tag %%hide%% ==mark== $x$ ~~cut~~ key:: value ^id',
        "`$= run()` `= this` \\",
    ],
)
def test_text_makes_no_link_property_or_markup(text):
    vault = notes(report_saying(text))
    for note in vault.values():
        note = re.sub(r"(?ms)^```.*?^```$", "", note)
        assert links(note) <= vault.keys()
        head, body = note.removeprefix("---\n").split("\n---\n", 1)
        fields = {k: json.loads(v) for k, v in (line.split(": ", 1) for line in head.splitlines())}
        assert "evil" not in fields and "[[" not in json.dumps(fields | {"book": ""})
        body = re.sub(r"(?m)(\\.)|\[\^\d+\]:?|^#+ ", r"\1", LINK.sub("link", body))
        page = lxml.html.fromstring(MARKDOWN.render(body))
        assert not page.xpath(
            "//a | //img | //s | //h1 | //hr | //code[starts-with(., '=') or starts-with(., '$')]"
        )
        assert not re.search(r"[\[#%$^<]|==|::", re.sub(r"\\.|`[^`]*`", " ", body))


def test_an_edited_note_is_never_overwritten_and_a_stale_one_goes(tmp_path):
    desk, vault = Desk(tmp_path / "data"), tmp_path / "vault"
    desk.summarize(novel([2, 2, 2, 2]), formats="obsidian")
    (book,) = desk.job.save(vault).files
    first, second, third, fourth = sorted(vault.glob("*/Chapter*/*.md"))
    for edited in (first, third):
        edited.write_text(edited.read_text() + "My thought.\n")
    copy, mine = second.with_name("Copy.md"), vault / "report.md"
    copy.write_bytes(second.read_bytes())
    mine.write_text("Mine.")

    desk.job.update(chapters="1-2").run()
    assert desk.job.save(vault).kept == [first]
    assert all(edited.read_text().endswith("My thought.\n") for edited in (first, third))
    assert copy.exists() and not fourth.exists() and mine.read_text() == "Mine."
    assert "only 2 of 4" in book.read_text() and "→" not in second.read_text()
    assert desk.library.find_books([vault]).books == [mine]
