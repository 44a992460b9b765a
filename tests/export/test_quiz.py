from collections import Counter

import pytest
from support.exports import page, shown
from support.reports import full_report, guide_report

from bookgist.export.layout import PLANS
from bookgist.report.content import StudyNote


def note(number=0, **fields):
    defaults = {"chapter": 1, "idea": "", "question": f"Question {number}?", "answer": "Right."}
    return StudyNote(**defaults | fields)


def choices(report):
    return [question.xpath("ol/li/label/text()") for question in page(report).xpath("//ol[@start]/li")]


@pytest.mark.parametrize("style", PLANS)
def test_the_key_stands_apart_and_names_the_right_choice(style):
    report = guide_report(style=style)
    [listed] = choices(report)
    letter = "ABCD"[listed.index("Once on each ebb.")]
    questions, _, key = shown(report, "md").partition("Answers")
    assert f"({letter}) Once on each ebb." in questions and key.startswith(f" {letter} — Once on each ebb.")
    tree = page(report)
    assert tree.xpath("//label[@class='right']/text()") == ["Once on each ebb."]
    assert tree.xpath("string(//details[not(@open)]/div)") == f"{letter} — Once on each ebb."


def test_the_right_choice_has_no_usual_place():
    notes = [note(number, wrong_answers=["No.", "Never.", "Hardly."]) for number in range(80)]
    places = Counter(listed.index("Right.") for listed in choices(full_report(study_notes=notes)))
    assert len(places) == 4 and min(places.values()) > 10


def test_a_choice_is_given_once_and_a_question_with_no_wrong_answer_is_open():
    notes = [note(wrong_answers=["No.", "No.", "right.", " "]), note(wrong_answers=["Right."]), note()]
    assert [sorted(listed) for listed in choices(full_report(study_notes=notes))] == [
        ["No.", "Right."],
        [],
        [],
    ]


def test_an_idea_that_repeats_something_is_left_out():
    ideas = ["the tide refills the pond unattended", "Right.", "Ponds silt up.", "Ponds silt up."]
    tree = page(full_report(study_notes=[note(idea=idea) for idea in ideas]))
    assert [each.text for each in tree.xpath("//section[@class='study-notes']/ul/li")] == ["Ponds silt up. "]
