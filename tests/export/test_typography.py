import pytest
from support.exports import DOCUMENTS, page, shown
from support.reports import evidence, make_report

from bookgist.report.content import Chapter, Statement


def quoting(quote):
    point = Statement(text="A point.", evidence=evidence(0, quote))
    return make_report([Chapter(chapter=0, title="One", summary="", key_points=[point])], style="executive")


@pytest.mark.parametrize("name", ["md", "pdf"])
@pytest.mark.parametrize(
    ("quote", "printed"),
    [("It rains.", "“It rains.”"), ("“It rains.”", "“It rains.”"), ("“Rain,” he said.", "“Rain,” he said.")],
)
def test_a_run_on_quote_never_gets_doubled_marks(name, quote, printed):
    words = shown(quoting(quote), name)
    assert printed in words and "““" not in words and "””" not in words


@pytest.mark.parametrize("name", DOCUMENTS)
def test_underscores_go_from_italics_and_stay_in_names(name):
    names = "__init__, a_b_c, _private or class_"
    assert f"Not that; {names}, _x_." in shown(quoting(f"Not _that_; {names}, `_x_`."), name)


@pytest.mark.parametrize("name", ["md", "html"])
def test_a_plain_text_book_keeps_its_italics(name):
    tree = page(quoting("She _won't_ read _The Times_."), name)
    assert tree.xpath("//em/text()") == ["won't", "The Times"]
