import pytest
from support.endpoint import Content
from support.jobs import Desk, cited, novel

from bookgist import BadInput
from bookgist.books import Book
from bookgist.books.book import Unit
from bookgist.report.content import Chapter, Evidence, Person, Report, Source, Statement, StudyNote
from bookgist.steps.results import Fact, Index, IndexEntry, Names, Note
from bookgist.steps.so_far import Knowledge, report_so_far

TEXTS = ["A stranger lands. Lord Wilmore buys the mill.", "The stranger is Edmond, and so is Lord Wilmore."]
BOOK = Book(title="Mill", language="en", format="md", units=[Unit(title="Part", text=text) for text in TEXTS])


def said(chapter, text):
    return Statement(text=text, evidence=[Evidence(chapter=chapter, start=0, end=1, quote=TEXTS[chapter][0])])


def fact(chapter, term, text, *aliases):
    return Fact(term=term, definition=text, aliases=aliases, chapter=chapter, place=chapter, weight=1)


def card(question, *wrong):
    return StudyNote(chapter=0, idea="", question=question, answer="A mill.", wrong_answers=wrong)


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("home"))
    desk.summarize(outputs="chapters")
    return desk.job.report().labels


@pytest.mark.parametrize(("language", "name"), [("en", "Edmond"), ("zh", "爱德蒙")])
def test_a_name_or_an_identity_that_is_revealed_later_is_withheld(labels, language, name):
    sentences = [said(0, f"{name} lands."), said(0, "The mill is sold.")]
    report = Report(
        title="Mill",
        language=language,
        book_language="en",
        style="study",
        kind="fiction",
        model="m",
        labels=labels,
        sources=[Source(chapter=0, title="One"), Source(chapter=1, title=f"{name} Revealed")],
        chapters=[
            Chapter(chapter=0, title="One", summary=f"{name} lands. The mill is sold.", sentences=sentences)
        ],
        people=[Person(name=name, original="Edmond", description=f"{name} is Lord Wilmore.")],
        study_notes=[card(f"What does {name} buy?"), card("What is sold?", "A boat.", f"{name}'s ring.")],
    )
    facts = [
        fact(0, "The stranger", "He lands."),
        fact(0, "Lord Wilmore", "He buys the mill."),
        fact(1, "Edmond", "He is both.", "the stranger", "Lord Wilmore"),
    ]
    known = Knowledge(
        [
            Note(
                chapter=0,
                start=0,
                end=1,
                summary="A stranger lands.",
                sentences=[said(0, "A stranger lands.")],
            )
        ],
        Index(people=[IndexEntry(name="Edmond", facts=facts)]),
        Names(translated={"Edmond": name} if language == "zh" else {}),
    )
    early = report_so_far(report, BOOK, known, 0)
    assert name not in early.model_dump_json() and "Edmond" not in early.model_dump_json()
    assert early.summary.text == {"en": "A stranger lands.", "zh": "The mill is sold."}[language]
    assert [(each.name, each.aliases) for each in early.people] == [
        ("The stranger", []),
        ("Lord Wilmore", []),
    ]
    assert [(each.question, each.wrong_answers) for each in early.study_notes] == [
        ("What is sold?", ["A boat."])
    ]
    assert [each.name for each in report_so_far(report, BOOK, known, 1).people] == [name]


def test_offline_the_story_so_far_has_only_what_was_read(tmp_path):
    desk = Desk(tmp_path)
    desk.summarize()
    job = desk.job
    report = job.report(up_to=job.place.find("2"))
    assert [paragraph.heading for paragraph in report.summary.paragraphs] == ["Chapter 1", "Chapter 2"]
    assert f'"chapter":{job.place.find("3")}' not in report.model_dump_json()


def test_no_later_chapter_or_answer_is_sent(tmp_path, fake):
    desk = Desk(tmp_path, fake)
    desk.summarize(f"{novel([2, 2, 1])}\nThe anchors were sold to a zeppelin.\n")
    job = desk.job
    fake.script = lambda r: (
        Content({"sentences": [cited("To an airship.")]}) if "Answer this" in r.system else None
    )
    talk = job.ask("Who got the anchors?").conversation
    assert "zeppelin" in fake.requests[-1].user
    fake.requests.clear()
    job.ask("And who has the anchors in chapter 3?", conversation=talk, up_to=job.place.find("2"))
    job.ask("How does the book end?", conversation=talk)
    sent = " ".join(request.user for request in fake.requests)
    assert (
        "Chapter 2" in sent and "Chapter 3" not in sent and "zeppelin" not in sent and "Who got" not in sent
    )


def test_a_chapter_is_named_by_the_books_own_number_and_the_place_outlasts_an_edit(tmp_path):
    desk = Desk(tmp_path)
    desk.summarize(novel().replace("## Chapter 1", f"## Prologue\n\n{'It was dark. ' * 60}\n\n## Chapter 1"))
    job = desk.job
    titles = [unit.title for unit in job.book().units]
    assert [titles[job.place.find(name)] for name in ("2", "prologue")] == ["Chapter 2", "Prologue"]
    for name in ("0", "4", "chapter", ""):
        with pytest.raises(BadInput):
            job.place.find(name)
    assert job.place.get() is None
    job.place.set(job.place.find("2"))
    job.edit.join(job.place.find("1")).run()
    assert job.book().units[desk.job.place.get()].title == "Chapter 2"
    job.place.set(None)
    assert job.place.get() is None
