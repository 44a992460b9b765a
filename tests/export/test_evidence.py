"""Each sentence leads to its passages: by a click on the page, and by a note elsewhere."""

import pytest
from support.exports import DOCUMENTS, epub_pages, page, shown
from support.reports import evidence, full_report, guide_report, long_report, make_report, said

from bookgist.report.content import Chapter, Paragraph, Summary

MARK = "(no quote found in the book)"
WHEEL = "Below a yard of head the wheel merely sulks."


def opened(tree, sentence):
    """The passages that a click on this sentence leads to."""
    [target] = tree.xpath("//label[. = $text]/button/@popovertarget", text=sentence)
    popup = tree.get_element_by_id(target)
    listed = [tree.get_element_by_id(each) for each in popup.xpath("button[cite]/@popovertarget")]
    return [each.findtext("blockquote") for each in listed or [popup]]


def chapter_report(summary, sentences, **fields):
    return make_report([Chapter(chapter=0, title="One", summary=summary, sentences=sentences, **fields)])


def test_every_sentence_on_the_page_opens_its_own_passages():
    report = guide_report()
    texts = [report.overview, *report.summary.paragraphs, *report.parts, *report.chapters, *report.people]
    statements = [each for text in (*texts, *report.chapters[1].sections) for each in text.sentences]
    statements += report.overview.takeaways + report.chapters[1].key_points
    entries = [report.people[1].entry, report.concepts[0].entry, report.glossary[0].entry]
    tree = page(report)
    for each in statements + entries + report.custom[0].entries:
        assert opened(tree, each.text.replace("`", "")) == [passage.quote for passage in each.evidence]


def test_the_page_holds_a_passage_once_in_the_books_language():
    tree = page(guide_report(language="de", book_language="en"))
    assert tree.xpath("//blockquote[@lang='en']/text()").count(WHEEL) == 1


@pytest.mark.parametrize("name", ["md", "pdf", "epub"])
def test_a_note_locates_its_passage_and_does_not_quote_it(name):
    prose, _, notes = shown(guide_report(), name).rpartition("Source notes")
    assert "The Wheel, p. 31 “Below a yard of head the…”" in notes
    assert "Below a yard" not in prose and "merely sulks" not in notes


def test_each_number_in_an_epub_leads_to_the_note_of_that_number():
    pages = epub_pages(guide_report())
    links = [link for tree in pages.values() for link in tree.iterfind(".//{*}sup/{*}a")]
    assert len(links) > 20
    for link in links:
        file, anchor = link.get("href").split("#")
        assert pages[file].xpath("string(//*[@id = $id]/*)", id=anchor) == link.text


def test_a_note_names_three_passages_and_counts_the_rest():
    sentence = said("It rains.", *(evidence(0, f"Day {day} was wet.") for day in range(7)))
    text = shown(chapter_report("It rains.", [sentence]), "md")
    assert text.endswith("One — ¹ “Day 0 was wet.”; “Day 3 was wet.”; “Day 6 was wet.” (+4)")


def test_notes_take_less_room_than_the_text():
    prose, _, notes = shown(long_report(30), "md").rpartition("Source notes")
    assert len(notes) < 0.6 * len(prose)


def test_the_books_own_sentence_needs_only_its_page():
    sentences = [
        said("It rains.", evidence(0, "It\nrains.", "9")),
        said("It pours.", evidence(0, "It pours.")),
    ]
    text = shown(chapter_report("It rains. It pours.", sentences), "md")
    assert "It rains.¹ It pours. Source notes" in text and text.endswith("One — ¹ p. 9")


@pytest.mark.parametrize(
    ("claim", "quote"),
    [("x > 0", "x < 0"), ("The wheel turns.", "Never say the wheel turns."), ("Nobody came back.", "No.")],
)
def test_a_passage_that_only_resembles_its_sentence_gets_a_note(claim, quote):
    assert quote in shown(chapter_report(claim, [said(claim, evidence(0, quote))]), "md")


@pytest.mark.parametrize("name", DOCUMENTS)
def test_only_a_statement_with_no_evidence_is_marked(name):
    text = shown(full_report(), name)
    assert f"four-hour shifts. {MARK}" in text and f"The falling tide. {MARK}" in text
    assert text.count(MARK) == 2 and "%" not in text


@pytest.mark.parametrize("corrected", [False, True])
def test_a_reviewers_text_is_not_marked(corrected):
    sentences = [said("It rains.")]
    report = chapter_report("It rains.", sentences, key_points=sentences, corrected=corrected)
    report.summary = Summary(
        paragraphs=[Paragraph(text="It rains.", sentences=sentences, corrected=corrected)]
    )
    assert shown(report, "md").count(MARK) == (0 if corrected else 3)


@pytest.mark.parametrize(
    ("summary", "sentences", "paragraphs"),
    [
        ("潮涨了。磨转了。", ["潮涨了。", "磨转了。"], ["潮涨了。磨转了。"]),
        ("One.  Two.\n\nThree.", ["One.", "Two.", "Three."], ["One. Two.", "Three."]),
        ("One. Two. Three.", ["Two.", "Not there."], ["One. Two. Three."]),
        ("One\n\ntwo. Three.", ["One two.", "Three."], ["One", "two. Three."]),
    ],
)
def test_a_text_reads_the_same_whatever_its_sentences(summary, sentences, paragraphs):
    tree = page(chapter_report(summary, [said(text, evidence(0, "A quote.")) for text in sentences]))
    assert [each.text_content() for each in tree.xpath("//main//p")] == paragraphs


@pytest.mark.parametrize(
    ("titles", "named"),
    [
        (["25. I Strike the Flag", "26. Hands"], "ch. 25"),
        (["Chapter IV: The Sea-chest", "Chapter V"], "Chapter IV"),
        (["第一回 宴桃園豪傑三結義", "第二回 張翼德怒鞭督郵"], "第一回"),
        (["I Go to Sea", "Home"], "I Go to Sea"),
        (["1. Water", "1. Grain"], "1. Water"),
    ],
)
def test_a_note_names_a_chapter_by_its_number_where_that_is_clear(titles, named):
    chapters = [Chapter(chapter=index, title=title, summary="") for index, title in enumerate(titles)]
    paragraph = Paragraph(text="It rains.", sentences=[said("It rains.", evidence(0, "A wet day."))])
    report = make_report(chapters, summary=Summary(paragraphs=[paragraph]))
    assert shown(report, "md").endswith(f"¹ {named} “A wet day.”")
