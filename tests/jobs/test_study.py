"""Cards, their schedule and the quiz, through `job.study`."""

import itertools
from datetime import UTC, datetime, timedelta

import pytest
from support.endpoint import Content, FakeEndpoint
from support.jobs import Desk, cited, is_read, novel

from bookgist import BadInput, NotFound, Stopped

MONDAY = datetime(2026, 1, 5, 9, tzinfo=UTC)


def teacher(wording="Why"):
    """Each passage has a term, and each card a question of its own."""

    def script(request):
        mark = request.digest[:6]
        if is_read(request):
            term = {
                "term": f"knot {mark}",
                "definition": f"The knot {mark} is tied {mark[::-1]}.",
                "cite": [1],
            }
            return Content(request.answer | {"terms": [term]})
        if "entries" in request.answer:
            return Content({"entries": []})
        if "topics" in request.answer:
            return Content({"topics": [cited(f"Point {number}.", number) for number in (1, 4, 7)]})
        if all(isinstance(card, dict) and "wrong" in card for card in request.answer.values()):
            cards = {
                key: card | {"question": f"{wording} {mark} {key}?", "wrong": ["No.", "Never."], "cite": [1]}
                for key, card in request.answer.items()
            }
            return Content(cards)
        return None

    return script


@pytest.fixture
def desk(tmp_path):
    with FakeEndpoint() as fake:
        fake.script = teacher()
        desk = Desk(tmp_path, fake)
        desk.summarize(novel([2, 2, 2]), outputs="study_notes,glossary", formats="json,anki")
        yield desk


def card(desk, id):
    return next(each for each in desk.job.study.cards() if each.id == id)


def test_a_known_card_returns_after_ever_longer_times_and_a_missed_one_at_once(desk):
    known, missed, *others = desk.job.study.due(MONDAY)
    assert {each.kind for each in (known, missed, *others)} == {"question", "term"}
    offered = desk.job.study.progress(MONDAY).intervals
    desk.job.study.rate(known.id, "good", MONDAY)
    desk.job.study.rate(missed.id, "again", MONDAY)
    assert card(desk, known.id).due == MONDAY + timedelta(seconds=offered["good"])
    assert [each.id for each in desk.job.study.due(MONDAY)] == [each.id for each in (*others, missed)]
    assert desk.job.study.due(MONDAY + timedelta(minutes=2))[0].id == missed.id
    progress = desk.job.study.progress(MONDAY)
    assert (progress.new, progress.due, progress.learned) == (len(others), 1, 1)

    times = [MONDAY]
    for _ in range(3):
        times.append(card(desk, known.id).due)
        desk.job.study.rate(known.id, "good", times[-1])
    first, second, third = (later - earlier for earlier, later in itertools.pairwise(times))
    assert timedelta(days=1) <= first < second < third


def test_progress_outlasts_a_version_that_rewords_the_questions_and_moves_the_chapters(desk):
    *_, dropped, studied = desk.job.study.select(kind="question").cards()
    desk.job.study.rate(studied.id, "easy")
    desk.job.study.drop(dropped.id)
    due = card(desk, studied.id).due
    desk.fake.script = teacher("How")
    job = desk.job.update(focus="knots")
    assert job.run().status == "completed"
    assert all(note.question.startswith("How") for note in job.report().study_notes)
    assert len(job.study.select(kind="question").cards()) == len(job.report().study_notes)
    assert card(desk, studied.id).due == due and card(desk, dropped.id).dropped

    job.edit.join(studied.chapter).run()
    kept = card(desk, studied.id)
    assert (kept.due, kept.chapter) == (due, studied.chapter - 1)
    passage = kept.evidence[0]
    assert desk.job.source(passage.chapter).text[passage.start : passage.end] == studied.evidence[0].quote
    assert studied.id not in [each.id for each in job.study.select(up_to=kept.chapter - 1).cards()]

    assert job.update(chapters="1").run().status == "completed"
    assert studied.id not in [each.id for each in job.study.cards()]


def test_a_quiz_is_scored_and_its_misses_lead_to_the_weakest_chapter(desk):
    first, *rest = desk.job.study.start_quiz(5).questions
    desk.job.study.answer(first.card.id, (first.right + 1) % len(first.choices))
    desk.job.study.answer(first.card.id, first.right)  # A second answer does not count.
    for question in rest:
        desk.job.study.answer(question.card.id, question.right)
    quiz = desk.job.study.quiz()
    assert (quiz.score, [each.id for each in quiz.misses]) == (4, [first.card.id])
    (weak,) = desk.job.study.weakest()
    assert (weak.chapter, weak.misses, weak.cards[0].evidence) == (first.card.chapter, 1, first.card.evidence)
    assert [each.id for each in desk.job.study.cards() if each.due] == [first.card.id]
    assert desk.job.study.start_quiz(1).questions[0].card.id == first.card.id

    for _ in range(3):
        desk.job.study.rate(first.card.id, "good")
    assert desk.job.study.weakest() == []


def test_nothing_comes_from_a_later_chapter(desk):
    whole = desk.job.study.start_quiz(100)
    up_to = desk.job.report().sources[1].chapter
    later = [each for each in desk.job.study.cards() if each.chapter > up_to]
    desk.job.study.rate(later[0].id, "again")
    study = desk.job.study.select(up_to=up_to)
    assert study.quiz() is None and study.weakest() == [] and max(study.progress().chapters) == up_to
    quiz = study.start_quiz(100)
    assert 0 < len(quiz.questions) < len(whole.questions)
    secrets = [each.back.split()[-1] for each in later if each.kind == "term"]
    assert secrets and all(secret in whole.model_dump_json() for secret in secrets)
    assert not any(secret in quiz.model_dump_json() for secret in secrets)
    terms = [each for each in quiz.questions if each.card.kind == "term"]
    assert terms and not any(each.card.front in " ".join(each.choices) for each in terms)


def test_the_anki_file_follows_edits_and_keeps_each_cards_identity(desk, tmp_path):
    def rows():
        return [row.split("\t") for row in desk.download("anki").splitlines() if row[0] != "#"]

    before = rows()
    edited, dropped = desk.job.study.select(kind="question").cards()[:2]
    desk.job.save(out := tmp_path / "out", "anki")
    desk.job.study.edit(edited.id, front="Who <b>tied</b> it?")
    desk.job.study.drop(dropped.id)
    assert rows() == [['"Who &lt;b&gt;tied&lt;/b&gt; it?"', *before[0][1:]], *before[2:]]
    assert dropped.id not in [each.id for each in desk.job.study.due()]
    assert not desk.job.save(out, "anki").set_aside and "tied&lt;" in (out / "report.anki.txt").read_text()
    desk.job.study.edit(edited.id)
    desk.job.study.restore(dropped.id)
    assert rows() == before


def test_bad_input_changes_nothing_and_a_damaged_record_is_named(desk):
    study = desk.job.study
    id = study.cards()[0].id
    for refused in (lambda: study.rate(id, "fine"), lambda: study.edit(id, " "), lambda: study.start_quiz(0)):
        with pytest.raises(BadInput):
            refused()
    for missing in (lambda: study.drop("../run"), lambda: study.answer(id, 0)):
        with pytest.raises(NotFound):
            missing()
    assert not list(desk.folder.glob("jobs/*/study"))

    study.rate(id, "good")
    list(desk.library.garbage(0, free=True))
    (record,) = desk.folder.glob("jobs/*/study/cards/*")
    record.write_text("{")
    assert [damage.key.split("/")[-1] for damage in desk.library.check()] == [record.name]
    with pytest.raises(Stopped, match=record.name):
        study.cards()
    desk.library.delete(desk.id)
    assert not record.exists()
