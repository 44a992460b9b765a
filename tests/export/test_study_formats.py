"""The Anki deck, the EPUB and the mind map."""

import shutil
import subprocess

import pytest
from support.exports import cards, epub_pages, render, shown
from support.reports import full_report, guide_report, long_report, report_saying

from bookgist.export import mind_map
from bookgist.report.content import Concept


def guids(report):
    return [card[2] for card in cards(report)]


def test_a_deck_has_a_card_for_each_question_concept_and_term():
    assert [card[0] for card in cards(full_report())] == [
        "How often can the mill run?",
        "Head",
        "Sluice",
        "Ebb",
    ]
    assert "merely sulks" in cards(full_report())[1][1]


def test_a_deck_has_the_people_and_the_custom_outputs():
    backs = {(front, tags.split()[0]): back for front, back, _, _, tags in cards(guide_report())}
    assert "Also called: the Widow" in backs["Ann Reed", "bookgist::person"]
    assert "Clear the silt." in backs["Dredge", "bookgist::custom::Action_items"]


def test_a_card_is_tagged_with_its_book_and_chapter():
    tags = {front: tags.split() for front, *_, tags in cards(guide_report())}
    assert tags["Dredge"][1:] == ["bookgist::chapter::The_Tide_Mill::01_Water_Beginnings"]
    assert all(len(card[4].split()) == 2 for card in cards(report_saying('a b::c "d"\u3000e')))


def test_the_note_type_is_named_in_each_of_ankis_languages_with_english_last():
    rows = render(full_report(), "anki").decode().splitlines()
    names = [row.removeprefix("#notetype:") for row in rows if row.startswith("#notetype:")]
    assert {"Einfach", "问答题"} <= set(names) and names[-1] == "Basic"


def test_a_card_keeps_its_identity_when_its_answer_or_the_style_changes():
    revised = full_report(style="study", model="another")
    revised.glossary[0].definition = "A gate."
    assert guids(revised) == guids(full_report())
    assert not set(guids(full_report(title="Another Book"))) & set(guids(full_report()))


def test_a_repeated_front_makes_one_card():
    report = full_report()
    report.glossary *= 2
    assert guids(report) == guids(full_report())


def test_text_cannot_add_a_field_a_setting_a_sound_or_markup_to_a_card():
    report = report_saying('#deck:x\t"a"\n#html:false [sound:a.mp3] <img src=x> \\(x\\)')
    settings = [
        row for row in render(report, "anki").decode().splitlines() if row[0] == "#" and row[1] != " "
    ]
    assert settings == [row for row in render(full_report(), "anki").decode().splitlines() if row in settings]
    assert len([row for row in settings if not row.startswith("#notetype:")]) == 5
    assert [len(card) for card in cards(report)] == [5] * 6
    assert not any(mark in card[0] + card[1] for card in cards(report) for mark in ("[sound", "<img", "\\("))


def test_links_in_an_epub_reach_across_its_files():
    pages = epub_pages(long_report(120, people=[]))
    targets = {f"{name}#{anchor}" for name, tree in pages.items() for anchor in tree.xpath("//@id")}
    links = {link for tree in pages.values() for link in tree.xpath("//@href[contains(., '#')]")}
    assert len(links) > 120 and links <= targets


@pytest.mark.skipif(not shutil.which("epubcheck"), reason="epubcheck is not installed")
def test_an_epub_passes_epubcheck(tmp_path):
    (tmp_path / "report.epub").write_bytes(render(guide_report(style="study"), "epub"))
    command = ["java", "-jar", shutil.which("epubcheck"), "--failonwarnings", tmp_path / "report.epub"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_the_mind_map_hangs_a_concept_on_its_chapter_and_loses_none():
    report = full_report()
    report.concepts.append(Concept(name="Neap", explanation="A weak tide."))
    leaves = {
        branch.title: [leaf.text for leaf in branch.leaves] for branch in mind_map.draw(report).branches
    }
    assert leaves["The Wheel"] == ["Head"] and leaves["Key concepts"] == ["Neap"]
    assert "Neap" in shown(report, "svg")


@pytest.mark.parametrize(("parts", "first"), [(15, "Book 1"), (0, "Chapter 1 – Chapter 23")])
def test_the_mind_map_of_a_long_book_groups_its_chapters(parts, first):
    report = long_report(365, parts)
    branches = mind_map.draw(report).branches
    assert branches[0].title == first and len(branches) <= 16
    assert sum(leaf.is_concept for branch in branches for leaf in branch.leaves) == len(report.concepts)
