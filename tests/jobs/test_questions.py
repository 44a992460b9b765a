import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.command import wait_until
from support.endpoint import Content, Hang
from support.jobs import Desk, cited, is_read, novel

from bookgist import BadInput, NotFound, Stopped

FACT = "The beekeeper hid the brass key under the third hive."
BOOK = f"{novel([9, 9, 2])}\n{FACT}\n"


def is_answer(request):
    return request.system.startswith("Answer this")


def line_of(request, text):
    return int(re.search(rf"^\[(\d+)\] .*{re.escape(text)}", request.user, re.M)[1])


def answering(fake, write):
    """`write` takes the request for an answer, and gives its sentences."""

    def script(request):
        if is_answer(request):
            return Content({"sentences": write(request)})
        return Content({"words": ["key"], "chapters": []}) if "where to look" in request.system else None

    fake.script = script


@pytest.fixture
def desk(tmp_path, fake):
    desk = Desk(tmp_path, fake)
    desk.summarize(BOOK, request={"until": "chunk"})
    return desk


def test_each_sentence_carries_the_books_own_words_and_is_bought_once(desk, fake):
    answering(fake, lambda r: [cited("Sous une ruche.", line_of(r, FACT)), cited("Je le sais.", 9999)])
    for _ in range(2):
        reply = desk.job.ask("Où est la clé ?")
        assert (reply.answer, [span.quote for span in reply.evidence]) == ("Sous une ruche.", [FACT])
        assert reply.sentences[0].evidence == reply.evidence
        desk.library.garbage(free=True)
    assert desk.job.status().usage.calls == desk.status.usage.calls == len(fake.requests) == 2
    assert not list(desk.library.check())


def test_without_an_answer_it_says_what_was_searched(desk, fake):
    answering(fake, lambda _: [])
    reply = desk.job.ask("Who forged it?")
    assert (reply.answer, reply.evidence) == (None, [])
    assert reply.searched.chapters == desk.job.chosen_chapters()
    assert reply.searched.words == ["forged", "key"] and reply.searched.passages


def test_offline_it_shows_the_best_passages(desk, fake):
    job = desk.job
    first, second, last = job.chosen_chapters()
    assert FACT in job.ask("Where is the brass key?", offline=True).evidence[0].quote
    assert job.ask("Zeppelins?", offline=True).evidence == []
    assert job.ask("Where is the brass key?", offline=True, up_to=second).evidence == []
    for question, chapter in (
        ("What is in Chapter Two?", second),
        ("第一章讲什么", first),
        ("How does it end?", last),
    ):
        assert {span.chapter for span in job.ask(question, offline=True).evidence} == {chapter}
    assert not fake.requests


def test_offline_it_says_which_words_matched_and_which_are_missing(desk):
    searched = desk.job.ask("Are there hives in Australia?", offline=True).searched
    assert (searched.matched, searched.missing) == (["hive"], ["Australia"])


def test_the_model_reads_summaries_and_passages_in_the_books_order(desk, fake):
    desk.resume()
    answering(fake, lambda _: [])
    desk.job.ask("What happens to the anchors in chapter 2?")
    sent = fake.requests[-1].user
    assert desk.job.report().chapters[1].sentences[0].text in sent
    chapters = re.findall(r"^# (?:Summary of|Passages from): Chapter (\d)", sent, re.M)
    assert chapters == sorted(chapters) and chapters.count("2") == 2


def test_fewer_sources_go_to_a_small_window(tmp_path, fake):
    desk = Desk(tmp_path, fake)
    desk.summarize(f"{novel([40, 40])}\n{FACT}\n", request={"until": "chunk"}, context_window=4096)
    answering(fake, lambda r: [cited("Under a hive.", line_of(r, FACT))])
    reply = desk.job.ask("Where are the anchors, the kettles and the brass key?")
    assert reply.answer and 0 < reply.searched.passages < 15


def test_a_conversation_is_saved_continued_and_deleted(desk, fake):
    answering(fake, lambda _: [cited("The beekeeper did.")])
    first = desk.job.ask("Who hid the key?")
    other = desk.job.ask("Who sold kettles?")
    assert "Who hid" not in fake.requests[-1].user
    desk.job.ask("Why?", conversation=first.conversation)
    assert all("Who hid the key?\nAnswer: The beekeeper did." in r.user for r in fake.requests[-2:])
    talks = desk.job.conversations
    assert [(each.title, len(each.turns)) for each in talks.all()] == [
        (first.question, 2),
        (other.question, 1),
    ]
    talks.delete(first.conversation)
    assert [each.id for each in talks.all()] == [other.conversation]
    for gone in (first.conversation, "../ledger"):
        with pytest.raises(NotFound):
            desk.job.ask("Why?", conversation=gone)


def test_a_waiting_question_blocks_nothing_and_can_be_cancelled(desk, fake):
    fake.script = lambda request: Hang() if "Slowly?" in request.system else None
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(desk.job.ask, "Slowly?")
        wait_until(lambda: fake.requests)
        (waiting,) = desk.job.conversations.all()
        assert waiting.turns[0].state == "asking"
        assert desk.job.ask("Who hid the key?").state == "answered"
        assert desk.resume().status == "completed"
        desk.job.conversations.cancel(waiting.id)
        assert slow.exception().cause == "cancelled"
    assert len(desk.job.conversations.all()) == 1
    status = desk.job.status()
    assert (status.usage.calls, status.uncertain.calls) == (len(fake.requests) - 1, 1)


def test_a_question_during_a_run_is_in_the_runs_totals(desk, fake):
    fake.script = lambda request: Hang() if is_read(request) else None
    (job := desk.job).start()
    wait_until(lambda: fake.requests)
    assert desk.job.ask("Who hid the key?").state == "answered"
    fake.script = None
    fake.release()
    status = job.wait()
    assert (status.status, status.usage.calls, status.uncertain.calls) == ("completed", len(fake.requests), 0)


def test_a_question_keeps_to_the_jobs_limit(desk, fake):
    desk.job.update(max_cost=0).run(until="chunk")
    with pytest.raises(Stopped, match="budget"):
        desk.job.ask("Who hid the key?")
    assert not fake.requests and not desk.job.conversations.all()


def test_deleting_the_job_stops_its_question_and_leaves_nothing(desk, fake):
    fake.script = lambda _: Hang()
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(desk.job.ask, "Slowly?")
        wait_until(lambda: fake.requests)
        desk.library.delete(desk.id)
        assert slow.exception().cause == "cancelled"
    assert not list(desk.store.list("jobs"))


@pytest.mark.parametrize(
    "bad", [{"question": " "}, {"question": "Who?", "up_to": -1}, {"question": "Who?", "up_to": 99}]
)
def test_bad_input_leaves_no_conversation(desk, bad):
    with pytest.raises(BadInput):
        desk.job.ask(**bad)
    assert not desk.job.conversations.all()
