"""A change redoes what depends on it, and nothing else."""

import json

import pytest
from support.endpoint import Content, Error
from support.jobs import Desk, bought_twice, cited, is_read, novel, paragraph


@pytest.fixture
def desk(tmp_path, fake):
    return Desk(tmp_path, fake)


def stale(desk):
    return {step.name: step.stale for step in desk.status.steps if step.stale}


def test_a_finished_job_runs_only_its_export(desk, fake):
    first = desk.summarize()
    assert first.restored == ["extract"]  # Adding a book saves its text.
    assert first.usage.calls == len(fake.requests)
    again = desk.summarize()
    assert again.ran == ["export"]
    assert again.usage == again.reused == first.usage


def test_a_second_language_does_not_read_the_book_again(desk, fake):
    desk.summarize()

    def in_french(value):
        if isinstance(value, dict):
            return {name: in_french(part) for name, part in value.items()}
        if isinstance(value, list):
            return [in_french(part) for part in value]
        return "Le meunier a porté les tonneaux au bord de la rivière." if isinstance(value, str) else value

    fake.script = lambda request: (
        Content(in_french(request.answer)) if "in French" in request.system else None
    )
    asked = desk.spends(language="fr")
    assert asked
    assert not any(map(is_read, asked))
    report = desk.report
    assert report["labels"]["summary"] == "Résumé"
    prose = [report["summary"]["text"], *(c["summary"] for c in report["chapters"])]
    prose += [point["text"] for c in report["chapters"] for point in c["key_points"]]
    assert all(text.startswith("Le meunier") for text in prose)
    assert all(
        span["quote"] in novel() for c in report["chapters"] for span in c["key_points"][0]["evidence"]
    )


@pytest.mark.parametrize(
    ("change", "steps"),
    [
        ({"style": "study"}, ["summary", "overview", "concepts", "study_notes"]),
        ({"focus": "the river"}, ["summary", "overview", "concepts", "study_notes"]),
        ({"words": 200}, ["summary"]),
        ({"concurrency": 2, "max_cost": 3, "formats": "md"}, []),
    ],
)
def test_a_changed_option_runs_only_its_steps_and_going_back_is_free(desk, change, steps):
    desk.summarize()
    report = desk.download("md")
    assert sorted(desk.summarize(**change).ran) == sorted([*steps, "export"])
    assert desk.spends() == []
    assert desk.download("md") == report


def test_an_output_can_be_added_to_a_finished_job(desk):
    desk.summarize(outputs="summary")
    assert desk.report["glossary"] == desk.report["chapters"] == []
    assert desk.summarize(outputs="summary,glossary").ran == ["glossary", "export"]
    assert desk.report["glossary"]


def test_another_model_reuses_nothing(desk):
    desk.summarize()
    assert desk.summarize(model="gpt-4o").reused.calls == 0


def test_another_chunk_size_reads_only_the_chapters_that_are_cut_differently(desk):
    desk.summarize()
    (asked,) = filter(is_read, desk.spends(chunk_tokens=1000))
    assert paragraph("2.0") in asked.prose
    assert paragraph("2.4") in asked.prose


def test_status_names_the_setting_that_made_a_step_stale(desk, fake):
    desk.summarize()
    fake.script = lambda _: Error(401, "Incorrect API key.", "invalid_api_key")
    assert desk.summarize(words=300).status == "stopped"
    assert stale(desk) == {"summary": "words changed"}


def test_a_revised_edition_reads_only_what_changed(desk):
    desk.summarize()
    (asked,) = filter(is_read, desk.spends(novel().replace(paragraph("3.1"), paragraph("new"))))
    assert paragraph("new") in asked.prose


def test_a_wider_choice_of_chapters_reads_only_the_new_ones(desk, fake):
    desk.summarize(chapters="1,3")
    assert [chapter["title"] for chapter in desk.report["chapters"]] == ["Chapter 1", "Chapter 3"]
    assert not any(paragraph("2.4")[-60:] in request.prose for request in fake.requests)
    texts = [request.prose.partition("TEXT:")[2] for request in desk.spends() if is_read(request)]
    assert texts
    assert not any(paragraph("1.0") in text or paragraph("3.0") in text for text in texts)


def test_an_edited_answer_is_kept_and_its_merges_are_rebuilt(desk, fake):
    desk.summarize()
    for path in desk.answers("read"):
        saved = json.loads(path.read_bytes())
        saved["value"]["notes"]["summary"] = [cited(f"A correction by hand, in {path.stem}.")]
        path.write_text(json.dumps(saved), "utf-8-sig")
    assert "saved answers changed" in stale(desk)["read"]
    asked = desk.spends()
    assert not any(map(is_read, asked))
    assert any("A correction by hand" in request.prose for request in asked)
    assert desk.report["chapters"][0]["summary"].startswith("A correction by hand")


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b'"summary"', b'"other"'),
        lambda data: data.replace(b'"fingerprint": "', b'"fingerprint": "0'),
    ],
    ids=["empty", "half", "schema", "fingerprint"],
)
def test_a_damaged_answer_is_set_aside_and_bought_alone(desk, damage):
    desk.summarize()
    report, path = desk.download("md"), desk.answers("read")[0]
    path.write_bytes(damaged := damage(path.read_bytes()))
    assert len(desk.spends()) == 1
    assert desk.download("md") == report
    assert [kept.read_bytes() for kept in desk.folder.glob("jobs/*/aside/*")] == [damaged]


def test_all_but_the_answers_can_be_damaged_at_no_cost(desk, fake):
    desk.summarize()
    report = desk.download("md")
    for path in desk.folder.rglob("*"):
        if path.is_file() and "answers" not in path.parts:
            path.write_bytes(path.read_bytes()[:10])
    found = desk.summarize()
    assert desk.download("md") == report
    assert not bought_twice(fake)
    assert len(found.damaged_cost_records) == len(list(desk.folder.glob("jobs/*/ledger/*")))


def test_each_chunk_sees_the_summary_before_it(desk):
    reads = list(filter(is_read, desk.spends(novel([2] * 6), continuity="book")))
    assert len(reads) == 6
    assert all(each["text"] in reads[n + 1].user for n in range(5) for each in reads[n].answer["summary"])


def test_the_event_log_is_bounded(desk):
    for _ in range(12):
        found = desk.summarize()
    assert len(found.events) == 100
    assert found.events[-1].text == "completed"
