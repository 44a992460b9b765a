import pytest

from bookgist.books.book import Book, Mark, Unit
from bookgist.steps.common.evidence import Locator
from bookgist.steps.results import Chunk

FIRST = "The ferry did not sail on Sunday, because the river was too high."
SECOND = "“We’ll wait for the İzmir barge,” said the pilot."
THIRD = "A bollard is a post to which a boat is tied."
CODE = "def tie(boat):\n\n    return boat.rope"
TEXT = f"An earlier chunk.\n\n{FIRST} {SECOND}\n\nShe saw the bollard. {THIRD}\n\n```python\n{CODE}\n```"


@pytest.fixture
def find():
    pages = [Mark(offset=0, label="ix"), Mark(offset=TEXT.index("She saw"), label="10")]
    book = Book(title="T", language="en", format="md", units=[Unit(title="One", text=TEXT, pages=pages)])
    return Locator(book, Chunk(chapter=0, start=TEXT.index(FIRST), end=len(TEXT)))


@pytest.mark.parametrize(
    ("quoted", "shown"),
    [
        ("the river was too high", [FIRST]),
        ("The ferry did sail on Sunday, because the river was too high.", [FIRST]),
        ('"we\'ll wait for the izmir barge," said', [SECOND]),
        ("The ferry did not sail ... a post to which a boat", [FIRST, THIRD]),
        ("The captain sold his ship in the spring.", []),
        ("An earlier chunk.", []),
        ("the", []),
        ("", []),
    ],
)
def test_a_quotation_gives_the_books_own_whole_sentences(find, quoted, shown):
    spans = find.quote(quoted)
    assert [span.quote for span in spans] == [TEXT[span.start : span.end] for span in spans] == shown


def test_a_term_gives_the_sentence_that_defines_it_and_its_page(find):
    (span,) = find.term("Bollard", "A post for tying a boat.")
    assert (span.quote, span.page) == (THIRD, "10")
    assert find.term("lard", "Fat.") == []


def test_a_listing_is_cut_whole_from_the_book(find):
    (listing,) = find.listing("`return  boat.rope`", "Tying up")
    assert (listing.text, listing.syntax) == (CODE, "python")
    assert find.listing("import os", "Invented") == []


def locator(text):
    book = Book(title="T", language="en", format="md", units=[Unit(title="One", text=text)])
    return Locator(book, Chunk(chapter=0, start=0, end=len(text)))


def test_what_follows_an_ellipsis_is_looked_for_after_what_came_before():
    signed = "Anne signed the deed, as she had promised, early in the morning."
    spans = locator(f"Tom slept early in the morning. {signed}").quote(
        "Anne signed the deed … early in the morning"
    )
    assert [span.quote for span in spans] == [signed]


def test_a_name_is_not_taken_for_a_common_word():
    find = locator("The young artist of the town will never paint. She went home with Will.")
    assert find.term("Will", "A young artist of the town.")[0].quote == "She went home with Will."
