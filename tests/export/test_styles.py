import json
import re

import pypdfium2
import pytest
from support.exports import DOCUMENTS, page, render, shown
from support.reports import full_report, guide_report, make_report

from bookgist.export.layout import PLANS
from bookgist.publish.post import Post, PostRef
from bookgist.report.content import Paragraph, Summary

ONE_OF_EACH_OUTPUT = (
    "The moon can grind flour.",
    "Wheat arrives by barge.",
    "A low head stalls the mill.",
    "return pond - sea",
    "The drop from pond to sea.",
    "The mill keeps the moon's hours.",
    "How often can the mill run?",
    "Once on each ebb.",
    "The falling tide.",
    "The trade comes from the farms.",
    "She buys the mill.",
    "Clear the silt.",
    "Flat boards waste half of the flow.",
)


@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.parametrize("style", PLANS)
def test_no_style_drops_an_output(style, name):
    text = shown(guide_report(style=style), name)
    assert [words for words in ONE_OF_EACH_OUTPUT if words not in text] == []


def divisions(report):
    return page(report).xpath("//h2/@id")


def test_each_style_has_its_own_order_and_keeps_the_depths_in_theirs():
    orders = [divisions(guide_report(style=style)) for style in PLANS]
    assert len(set(map(tuple, orders))) == 4
    for order in orders:
        assert 0 == order.index("summary") < order.index("parts") < order.index("chapters")


@pytest.mark.parametrize("name", [*DOCUMENTS, "anki", "svg"])
def test_every_format_opens_with_the_first_page(name):
    text = shown(guide_report(), name)
    first = [
        "The Tide Mill",
        "small-model",
        "A history of one mill.",
        "Free power is not cheap.",
        "Reading time",
    ]
    places = [text.index(words) for words in (*first, "Part summaries", "Ann Reed")]
    assert places == sorted(places)


def test_the_first_page_of_a_pdf_stands_alone():
    with pypdfium2.PdfDocument(render(guide_report(), "pdf")) as pdf:
        first, second = (pdf[number].get_textpage().get_text_range() for number in (0, 1))
    assert "Reading time" in first and "Contents" not in first and second.startswith("Contents")


@pytest.mark.parametrize(
    ("language", "text", "minutes", "time"),
    [
        ("en", "word " * 2300, 10, "10 min"),
        ("zh", "潮" * 4000, 10, "10 分钟"),
        ("en", "a " * 29900, 130, "2 h 10 min"),
    ],
    ids=["words", "characters", "hours"],
)
def test_reading_time_counts_words_or_characters(language, text, minutes, time):
    report = make_report(language=language, summary=Summary(paragraphs=[Paragraph(text=text)]))
    assert json.loads(render(report, "json"))["reading_minutes"] == {"summary": minutes}
    assert time in shown(report, "md")


def test_the_executive_style_puts_what_is_past_a_quarter_of_an_hour_in_an_appendix():
    report = guide_report(style="executive")
    assert "appendix" not in divisions(report)
    report.chapters[2].summary = "word " * 3500
    assert divisions(report)[4:7] == ["people", "appendix", "chapters"]
    report.parts[0].summary = "word " * 3500
    assert divisions(report)[:4] == ["summary", "custom-1", "appendix", "parts"]
    assert "appendix" not in divisions(report.model_copy(update={"style": "study"}))


@pytest.mark.parametrize("name", [*DOCUMENTS, "anki", "svg"])
@pytest.mark.parametrize("style", ["executive", "study"])
def test_an_offline_report_is_called_highlights(style, name):
    text = shown(full_report(model=None, style=style), name).lower()
    assert "highlights" in text and not re.search("brief|guide|summar", text)


def test_an_offline_post_is_called_highlights():
    assert (
        Post(full_report(model=None), PostRef.with_slug("folder:vault", "mill")).title
        == "The Tide Mill – Highlights"
    )


def test_sections_stand_open_in_the_technical_style_and_are_folded_in_the_others():
    section = "//p[contains(., 'Flat boards')]"
    assert page(full_report(style="technical")).xpath(f"{section}[not(ancestor::details)]")
    assert page(full_report(style="executive")).xpath(f"{section}[ancestor::details]")


def test_a_book_with_no_parts_of_its_own_has_its_chapters_under_the_reports():
    report = guide_report()
    for chapter in report.chapters:
        chapter.part = None
    assert page(report).xpath("//section[@class='chapters']/h3/text()") == ["Water", "Grain"]


def test_a_paragraph_links_to_runs_of_chapters_named_without_ambiguity():
    links = page(full_report()).xpath("//section[@class='summary']//a")
    assert [(link.text, link.get("href")) for link in links] == [
        ("Water, Beginnings – Grain, Beginnings", "#chapter-1"),
        ("Water, Beginnings", "#chapter-1"),
        ("Stones", "#chapter-5"),
    ]
