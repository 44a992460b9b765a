import pytest
from support.endpoint import Content
from support.jobs import Desk, novel

FACT = "The beekeeper hid the brass key under the third hive."
BOOK = f"{novel([9, 9])}\n{FACT}\n"


@pytest.fixture
def ask(tmp_path, fake):
    desk = Desk(tmp_path, fake)
    desk.summarize(BOOK, request={"until": "chunk"})

    def ask(question, finding=None):
        fake.script = lambda r: Content(finding if "Answer this" in r.system else {"words": ["key"]})
        return desk.job.ask(question, offline=not finding)

    ask.desk = desk
    return ask


def test_an_answer_carries_the_books_own_words_and_is_bought_once(ask, fake):
    finding = {
        "answered": True,
        "answer": "Sous une ruche.",
        "quotes": ["hid the brass key under the 3rd hive"],
    }
    for _ in range(2):
        reply = ask("Où est la clé ?", finding)
        assert (reply.answer, [span.quote for span in reply.evidence]) == ("Sous une ruche.", [FACT])
    assert ask.desk.status.usage.calls == len(fake.requests) == 2


def test_what_the_book_does_not_say_is_not_answered(ask):
    reply = ask("Who made the key?", {"answered": False, "answer": "Perhaps a smith.", "quotes": [FACT]})
    assert (reply.answer, reply.evidence) == (None, [])


def test_offline_it_shows_the_best_passages(ask, fake):
    assert FACT in ask("Where is the brass key?").evidence[0].quote
    assert ask("Zeppelins?").evidence == []
    assert not fake.requests


def test_an_exact_quotation_is_not_taken_for_a_like_sentence_elsewhere(ask):
    like, exact = (
        f"The dose of the key tonic for {who} each day." for who in ("men is 4000 mg", "boys is 400 mg")
    )
    ask.desk.summarize(novel([9, 9]).replace("## Chapter 2", f"{like} The key!\n\n## Chapter 2\n\n{exact}"))
    for quote in (like, exact):
        reply = ask(
            f"Dose? {len(quote)}{quote[30]}", {"answered": True, "answer": "So much.", "quotes": [quote]}
        )
        assert [span.quote for span in reply.evidence] == [quote]
