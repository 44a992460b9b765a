"""Parts, cards and a user's own outputs."""

import pytest
from support.command import wait_until
from support.endpoint import Content, Error
from support.jobs import Desk, cited, is_read, novel

from bookgist.books import Book, Unit, read_book
from bookgist.steps.parts import divide


def book_with(parts):
    units = [Unit(title="A chapter", text="Text.", part=None if part == "-" else part) for part in parts]
    return Book(title="A book", language="en", format="md", units=units)


@pytest.mark.parametrize(
    ("parts", "sizes"),
    [("-AAB-CC-", [3, 1, 4]), ("AAAA", []), ("-" * 11, []), ("-" * 16, [4, 4, 4, 4]), ("A" * 12, [4, 4, 4])],
)
def test_a_book_is_divided_by_its_own_parts_or_else_if_it_is_long(parts, sizes):
    groups = divide(book_with(parts), range(len(parts)), {})
    assert [len(group) for group in groups] == sizes
    assert not groups or [index for group in groups for index in group] == list(range(len(parts)))


def test_a_run_of_chapters_ends_where_the_cast_changes():
    names = {index: {"Ada" if index < 5 else "Ned" if index < 8 else "Tom"} for index in range(12)}
    assert [group[0] for group in divide(book_with("-" * 12), range(12), names)] == [0, 5, 8]


def test_a_chapter_is_merged_while_another_is_still_being_read(steps, fake):
    def merges():
        return [request for request in fake.requests if "Retell them" in request.system]

    fake.script = lambda r: wait_until(merges) and None if is_read(r) and "Chapter 2" in r.user else None
    steps.run(read_book(novel([5, 1]).encode(), "book.md"), chunk_tokens=250, outputs=["chapters"])
    assert (len(merges()), steps.outcome) == (1, "completed")


def test_a_merge_that_fails_early_is_not_paid_for_again(steps, fake):
    fake.script = lambda r: Error(400, "Filtered.", "content_filter") if "Retell them" in r.system else None
    asked = steps.run(read_book(novel([5, 1]).encode(), "book.md"), chunk_tokens=250, outputs=["chapters"])
    assert len(asked) == len({request.digest for request in asked})
    assert steps.outcome == "incomplete"


def test_a_short_books_summary_does_not_wait_for_its_parts(steps, fake):
    def summaries():
        return [request for request in fake.requests if "Write its summary" in request.system]

    fake.script = lambda r: wait_until(summaries) and None if "give it a title" in r.system else None
    steps.run(read_book(novel([1] * 12).encode(), "book.md"), outputs=["summary"])
    assert len(steps.report.parts) == 3


def test_cards_are_the_models_choice_and_are_written_with_the_passage(steps, fake):
    def script(request):
        if is_read(request):
            return Content(request.answer | {"key_points": [cited(f"Point {n}.", n) for n in (1, 2, 3)]})
        if "Choose the" in request.system:
            return Content({"topics": [cited("The ending", 11)]})  # Each chapter has an idea too.
        card = {
            "question": "Why?",
            "answer": "So.",
            "wrong": ["No.", "So.", "No.", "Never."],
            "idea": "Thus.",
        }
        return Content({"n1": card | {"cite": [1]}}) if "flash card" in request.system else None

    fake.script = script
    book = read_book(novel([2, 2, 2]).encode(), "book.md")
    (asked,) = [request for request in steps.run(book) if "flash card" in request.system]
    (card,) = steps.report.study_notes
    assert (card.chapter, card.wrong_answers) == (steps.report.chapters[2].chapter, ["No.", "Never."])
    assert f"The ending\nPoint 3.\n(1) {card.evidence[0].quote}" in asked.user


def test_a_card_is_filed_under_the_last_chapter_that_it_cites(steps, fake):
    def script(request):
        if is_read(request):
            return Content(request.answer | {"key_points": [cited(f"Point {n}.", n) for n in (1, 2, 3)]})
        if "Choose the" in request.system:
            return Content({"topics": [cited("From start to end", 1, 11)]})
        card = {"question": "Why?", "answer": "So.", "idea": "Thus.", "cite": [1, 2]}
        return Content({"n1": card}) if "flash card" in request.system else None

    fake.script = script
    steps.run(read_book(novel([2, 2, 2]).encode(), "book.md"))
    (card,) = steps.report.study_notes
    assert card.chapter == steps.report.chapters[2].chapter > card.evidence[0].chapter


def test_a_model_that_cannot_choose_is_not_asked_for_a_card_on_every_point(steps, fake):
    def script(request):
        if is_read(request):
            points = [cited(f"Point {n} of {request.digest[:8]}.") for n in range(20)]
            return Content(request.answer | {"key_points": points})
        return Error(400, "Filtered.", "content_filter") if "Choose the" in request.system else None

    fake.script = script
    steps.run(read_book(novel([2, 2, 2]).encode(), "book.md"), outputs=["study_notes"])
    asked = [request for request in fake.requests if "flash card" in request.system]
    assert sum(len(request.answer) for request in asked) == 20
    assert len({card.chapter for card in steps.report.study_notes}) == 3


def test_a_users_own_output_comes_from_the_config_file_and_reads_nothing_again(tmp_path, fake):
    desk = Desk(tmp_path, fake)
    desk.summarize()
    (tmp_path / "config.toml").write_text('[defaults.custom]\n"Action items" = "What should I do next?"\n')
    (asked,) = desk.spends()
    (section,) = desk.job.report().custom
    assert ("What should I do next?" in asked.system, section.name) == (True, "Action items")
    assert all(entry.evidence[0].quote in novel() for entry in section.entries)
    assert desk.job.update(custom={}).run().ran == ["export"]
