"""What the engine prefers, in each kind of book and in several languages."""

import pytest
from support.offline import Run, book_of, sample_book

from bookgist.books import Mark

STORY = """\
Mr. Thorne was the owner of the mill at Harrow Ford, and he had not paid a wage since spring.

“Thorne will never sell the mill at Harrow Ford to anybody. I am certain of that,” said Ada.

It fell to his niece Ada to keep the books, and Ada found that the mill was deep in debt.

“Oh, do you think so?” asked Mrs. Thorne. “I never look at the books of the mill.”

She said nothing more. Mrs. Thorne, the wife of the miller, feared Thorne and the Thornes before him.

In the autumn Ada Finch married the banker and saved the mill from Mr. Thorne and his creditors.
"""

MANUAL = """\
Queues

A queue is a list that hands out its items in the order of their arrival. Here we call the push_back \
function on my_queue, as in Listing 2. A new queue takes three lines of code:

```python
queue = deque()
queue.append(first_job)
queue.append(second_job)
print(queue.popleft(), len(queue))
```

Load

The time that an item spends in a queue is called the latency. Latency grows with the load because a busy \
worker leaves each new item waiting. A time to live (TTL) puts a limit on how long any item may wait.

$$
L = \\lambda W
$$
"""

TIDES = "潮汐是一种由月球引力造成的海面周期性涨落现象。渔民出海之前都要了解潮汐。"
TIDES_TRADITIONAL = "潮汐是一種由月球引力造成的海面週期性漲落現象。漁民出海之前都要了解潮汐。"
LIFE = "She was born in 1815. Her father left in 1816, and she never saw him again."


@pytest.mark.parametrize(("text", "kind"), [(STORY, "fiction"), (MANUAL, "technical"), (LIFE, "nonfiction")])
def test_the_kind_of_book_is_recognised(text, kind):
    assert Run(book_of(text)).classification.kind == kind


def test_a_glossary_holds_real_terms_with_their_definitions():
    run = Run(sample_book())
    assert run.classification.kind == "nonfiction"
    assert run.glossary["dead reckoning"].startswith("Dead reckoning is a method")
    assert run.glossary["period"].endswith("is called the period.")
    assert "civil engineer" in run.glossary["John Smeaton"]
    assert not {"Smeaton", "sea", "time", "ship"} & run.glossary.keys()


def test_a_longer_book_has_more_terms_and_more_to_study():
    texts = [unit.text for unit in sample_book().units if unit.included]
    short, long = Run(book_of(*texts[:2])), Run(book_of(*texts))
    assert len(long.terms) > len(short.terms)
    assert len(long.study) > len(short.study)


def test_a_story_is_summarised_from_its_narration():
    summary = Run(book_of(STORY)).summary(words=55).text
    assert "married the banker" in summary
    assert "“" not in summary


def test_the_forms_of_a_name_are_one_person_but_a_wife_is_another():
    glossary = Run(book_of(STORY)).glossary
    assert [name for name in glossary if "Thorne" in name] == ["Mr. Thorne", "Mrs. Thorne"]
    assert "owner of the mill" in glossary["Mr. Thorne"]
    assert "his niece" in glossary["Ada Finch"]


def test_speech_keeps_its_quotation_marks_when_it_is_cut():
    run = Run(book_of("“Go. The river has carried the old bridge away in the night. Go.”"))
    assert run.chapters[0].summary == "“The river has carried the old bridge away in the night.”"


def test_a_line_of_a_play_names_its_speaker():
    play = "ADA.\nThe mill is lost, and all our corn, before the winter comes.\n\nTOM.\nAlas!\n\n" * 4
    assert Run(book_of(play)).chapters[0].summary.startswith("Ada: “The mill is lost")


def test_a_technical_chapter_has_sections_and_listings_and_no_code_in_its_prose():
    book = book_of(MANUAL)
    book.units[0].sections = [Mark(offset=MANUAL.index(title), label=title) for title in ("Queues", "Load")]
    run = Run(book)
    [chapter] = run.chapters
    code, formula = chapter.listings
    assert [section.title for section in chapter.sections] == ["Queues", "Load"]
    assert (code.syntax, code.caption) == ("python", "A new queue takes three lines of code")
    assert (formula.kind, formula.text) == ("formula", "L = \\lambda W")
    assert chapter.summary.startswith("A queue is a list")
    assert "deque" not in run.summary(words=500).text
    assert {"queue", "latency", "TTL"} <= run.glossary.keys()


@pytest.mark.parametrize(
    ("before", "caption"),
    [
        ("To overwrite a file, add this flag:", "To overwrite a file, add this flag"),
        ("要覆盖文件，请加上这个选项：", "要覆盖文件，请加上这个选项"),
        ("```\n--check\n```\n\nCheck the file and write nothing to the disk.", ""),
        ("To check a file, add this flag:\n\n```\n--check\n```", ""),
        ("The next section lists the other flags:\n\nOther flags", ""),
    ],
)
def test_a_listing_is_captioned_only_by_a_sentence_that_introduces_it(before, caption):
    listing = Run(book_of(f"{before}\n\n```\n--overwrite\n```")).chapters[0].listings[-1]
    assert (listing.text, listing.caption) == ("--overwrite", caption)


@pytest.mark.parametrize(
    ("sentence", "question", "answer"),
    [
        ("A weir is a low dam across a river.", "What is meant by “weir”?", "A low dam across a river."),
        (
            "Mills were built beside weirs because falling water turns a wheel.",
            "Mills were built beside weirs. Why?",
            "Because falling water turns a wheel.",
        ),
        (
            "The channel that feeds a wheel is called a leat.",
            "The channel that feeds a wheel is called a _____.",
            "leat",
        ),
    ],
)
def test_review_questions_ask_for_a_meaning_a_reason_or_a_term(sentence, question, answer):
    [note] = Run(book_of(sentence)).study
    assert (note.idea, note.question, note.answer) == (sentence, question, answer)


@pytest.mark.parametrize(
    ("language", "text", "question"),
    [("zh-Hans", TIDES, "什么是“潮汐”？"), ("zh-Hant", TIDES_TRADITIONAL, "什麼是「潮汐」？")],
)
def test_chinese_is_read_and_answered_in_its_own_script(language, text, question):
    run = Run(book_of(text, language=language))
    assert run.glossary["潮汐"] == text[: text.index("。") + 1]
    assert run.study[0].question == question
    assert " " not in run.summary().text


def test_a_chinese_name_and_its_courtesy_name_are_one_person():
    text = "城中有一人，姓張，名遠，字子舟。子舟曰：「我去也。」張遠曰：「天晚了。」於是張遠連夜渡江而去。"
    glossary = Run(book_of(text, language="zh-Hant")).glossary
    assert glossary["張遠"] == "城中有一人，姓張，名遠，字子舟。"
    assert "子舟" not in glossary


@pytest.mark.parametrize(
    ("language", "term", "definition", "other"),
    [
        (
            "de",
            "Wehr",
            "Ein Wehr ist ein niedriger Damm im Fluss.",
            "Die Mühle steht seit Jahren an dem Wehr.",
        ),
        (
            "fr",
            "moulin",
            "Un moulin est une machine qui broie le grain.",
            "La rivière fait tourner le moulin.",
        ),
        (
            "es",
            "molino",
            "Un molino es una máquina que muele el grano.",
            "El río mueve el molino del pueblo.",
        ),
        ("ru", "мельница", "Мельница — это машина для помола зерна.", "У реки стояла старая мельница."),
        ("ja", "水車", "水車とは、川の流れで回る車輪である。", "村には古い水車が残っている。"),
    ],
)
def test_definitions_are_found_in_other_languages(language, term, definition, other):
    assert Run(book_of(f"{other}\n\n{definition}", language=language)).glossary[term] == definition
