import pytest
from support.exports import DOCUMENTS, page, shown
from support.reports import evidence, make_report

from bookgist.report.content import Chapter, Statement


def quoting(quote, text="A point."):
    point = Statement(text=text, evidence=evidence(0, quote))
    return make_report([Chapter(chapter=0, title="One", summary="", key_points=[point])])


@pytest.mark.parametrize("quote", ["It rains.", "“It rains.”", "It _rains_."])
def test_a_note_has_one_pair_of_quotation_marks_and_no_underscores(quote):
    assert "¹ “It rains.”" in shown(quoting(quote), "md")


def test_a_note_number_does_not_read_as_a_power():
    assert "The area is 3r ¹" in shown(quoting("A quote.", "The area is 3r"), "md")


@pytest.mark.parametrize("name", DOCUMENTS)
def test_underscores_go_from_italics_and_stay_in_names(name):
    names = "__init__, a_b_c, _private or class_"
    assert f"Not that; {names}, _x_." in shown(quoting("A quote.", f"Not _that_; {names}, `_x_`."), name)


@pytest.mark.parametrize("name", ["md", "html"])
def test_a_plain_text_book_keeps_its_italics(name):
    tree = page(quoting("A quote.", "She _won't_ read _The Times_."), name)
    assert tree.xpath("//em/text()") == ["won't", "The Times"]
