import pytest
from support.jobs import Desk, novel

from bookgist import NotFound

TITLES = ["Dune", "Dune Messiah", "Émile’s Garden", "三國演義", "Learning C", "Learning C++"]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("home"))
    for title in TITLES:
        desk.add(novel([1, 1]).replace("The Valley", title))
    return desk.library


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("DUNE", "Dune"),
        ("messiah", "Dune Messiah"),
        ("emile's garden", "Émile’s Garden"),
        ("三国", "三國演義"),
        ("learning c++", "Learning C++"),
    ],
)
def test_a_title_stands_for_its_job(library, name, title):
    assert library.get(name).record.title == title


@pytest.mark.parametrize("name", ["", "?", "mess", "../library"])
def test_nothing_else_does(library, name):
    with pytest.raises(NotFound, match="no job"):
        library.get(name)


def test_an_ambiguous_title_lists_its_matches(library):
    with pytest.raises(NotFound, match=f"{library.get('learning c').id}  Learning C"):
        library.get("learning")


def test_deleting_twice_does_not_take_the_sequel(tmp_path):
    desk = Desk(tmp_path)
    for title in TITLES[:2]:
        desk.add(novel([1, 1]).replace("The Valley", title))
    desk.library.delete("dune")
    with pytest.raises(NotFound, match="only part of a title"):
        desk.library.delete("dune")
    assert desk.library.ids() == [desk.id]


def test_a_book_is_listed_by_its_subject(tmp_path):
    desk = Desk(tmp_path)
    job = desk.add()
    assert desk.library.ids("valley") == [desk.id]
    job.run()
    subject = job.report().subjects[0]
    assert desk.library.ids(subject) == [desk.id]
    assert subject.lower() not in "the valley book.md"
