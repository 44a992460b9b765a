"""The reader's edits, as a rule on a book: no word is lost, and what is undone leaves no trace."""

import random

import pytest
from support.jobs import paragraph

from bookgist import BadInput, Library
from bookgist.books import Book, Mark, Unit, split_chapter, split_text
from bookgist.books.chunking import paragraph_starts
from bookgist.books.edits import Edits, chapter_edits, edited, start_at, starts_of

CODE = "```\nfirst()\n\nsecond()\n```"


def chapter(number):
    sections = (f"#### Topic {number}{s}\n\n{paragraph(f'{number}{s}')}" for s in "ab")
    return "\n\n".join([f"### Chapter {number}", paragraph(number), *sections])


MANUAL = "\n\n".join(
    ["# The Valley", "## Part One", chapter(1), chapter(2), CODE, "## Part Two", chapter(3), chapter(4)]
)


@pytest.fixture
def job():
    return Library.open().inspect(MANUAL.encode(), name="valley.md")


def titles(job):
    return [unit.title for unit in job.book().units if unit.included]


def index(job, title):
    return [unit.title for unit in job.book().units].index(title)


def test_a_book_can_be_cut_at_each_level(job):
    assert (job.outline().levels, job.outline().level) == (["parts", "chapters", "sections"], "chapters")
    assert titles(job.edit.level("parts")) == ["Part One", "Part Two"]
    assert titles(job.edit.level("sections"))[:4] == ["Chapter 1", "Topic 1a", "Topic 1b", "Chapter 2"]
    assert job.book().units[index(job, "Topic 3b")].part == "Chapter 3"
    assert job.outline().level == "sections"
    assert job.edit.level("chapters").record.settings.edits is None
    with pytest.raises(BadInput, match="parts or chapters or sections"):
        job.edit.level("verses")


def test_a_join_keeps_the_heading_and_a_split_there_undoes_it(job):
    first = index(job, "Chapter 1")
    joined = job.edit.join(first + 1).book().units[first]
    assert f"{paragraph('1b')}\n\nChapter 2\n\n{paragraph(2)}" in joined.text
    assert all(joined.text.startswith(mark.label, mark.offset) for mark in joined.sections)
    assert job.edit.split(first, joined.text.index("Chapter 2")).record.settings.edits is None


def test_a_split_takes_a_heading_or_the_first_words_for_its_title(job):
    first = index(job, "Chapter 1")
    job.edit.split(first, "topic 1B").edit.split(first, paragraph("1a")[:70])
    assert titles(job)[2] == "Topic 1b"
    assert paragraph("1a").startswith(titles(job)[1].removesuffix("…"))


def test_what_cannot_be_done_is_refused_and_changes_nothing(job):
    second = index(job, "Chapter 2")
    in_code = job.book().units[second].text.index("second()")
    for refused in (
        lambda: job.edit.split(second, in_code),
        lambda: job.edit.split(second, 0),
        lambda: job.edit.split(second, "Topic 2"),
        lambda: job.edit.split(second, "Topic 3a"),
        lambda: job.edit.join(0),
        lambda: job.edit.rename(second, " \n"),
        lambda: job.edit.rename(99, "Far"),
    ):
        with pytest.raises(BadInput):
            refused()
    assert job.record.settings.edits is None
    job.edit.level("parts").edit.include(index(job, "Part One"), False)
    with pytest.raises(BadInput, match="nothing to read"):
        job.edit.include(index(job, "Part Two"), False)


@pytest.mark.parametrize("seed", range(20))
def test_any_edits_keep_every_word_and_survive_the_file(job, seed, tmp_path):
    dice = random.Random(seed)
    for _ in range(8):
        units = job.book().units
        at = dice.randrange(1, len(units)) if units[1:] else 0
        if (places := paragraph_starts(units[at].text)[1:]) and dice.random() < 0.6:
            job.edit.split(at, dice.choice(places))
        elif at:
            job.edit.join(at) if dice.random() < 0.8 else job.edit.rename(at, f"+ {at} # “New”")
    book, edits = job.book(), job.record.settings.edits
    headings = {unit.title for unit in job.found_book().units}

    def blocks(book):
        return [b for unit in book.units for b in unit.text.split("\n\n") if b and b not in headings]

    assert blocks(book) == blocks(job.found_book())
    for number, unit in enumerate(book.units):
        chunks = [unit.text[start:end] for start, end in split_chapter(book, number, 120)]
        assert " ".join(chunks).split() == unit.text.split()
    (tmp_path / "outline.txt").write_text(job.edit.text(), "utf-8")
    assert job.edit.reset().edit.load(tmp_path / "outline.txt").record.settings.edits == edits


def book_of(*units):
    return Book(title="The Valley", language="en", format="pdf", units=units)


def split(found, chapter, text):
    start = start_at(found, chapter, found.units[chapter].text.index(text))
    return Edits(chapters=chapter_edits(found, sorted([*starts_of(found), start])))


def test_page_labels_follow_the_text():
    pages = [Mark(offset=0, label="7"), Mark(offset=6, label="8"), Mark(offset=17, label="9")]
    found = book_of(Unit(title="One", text="Alpha beta.\n\nThe gamma.", pages=pages))
    second = edited(found, split(found, 0, "The")).units[1]
    assert (second.text, second.page_at(0), second.page_at(4)) == ("The gamma.", "8", "9")


def test_edits_follow_their_words_into_a_new_reading_or_say_that_they_cannot():
    one = Unit(title="One", text="Alpha.\n\nBeta.")
    edits = split(book_of(one), 0, "Beta")
    longer = book_of(Unit(title="Preface", text="New."), Unit(title="One", text="Alpha.\n\nMore.\n\nBeta."))
    assert [unit.text for unit in edited(longer, edits).units] == ["New.", "Alpha.\n\nMore.", "Beta."]
    other = edited(book_of(Unit(title="One", text="Alpha.\n\nGamma.")), edits)
    assert (len(other.units), "no longer fit" in other.warnings[0]) == (1, True)


def test_a_split_leaves_no_sliver_and_keeps_the_other_chunks():
    text = "\n\n".join(each for n in range(12) for each in (paragraph(n), f"It was day {n}."))
    found = book_of(Unit(title="One", text=text))
    before = {text[start:end] for start, end in split_text(text, 250)}
    for at in paragraph_starts(text)[4:-4]:
        book = edited(found, split(found, 0, text[at:]))
        after = [book.units[n].text[start:end] for n in (0, 1) for start, end in split_chapter(book, n, 250)]
        assert min(map(len, after)) > 100
        assert len(before - set(after)) <= 2
