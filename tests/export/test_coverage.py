"""A report says what it does not cover, and which models wrote it."""

import json
import re
from pathlib import Path

import lxml.html
import pytest
from support.exports import DOCUMENTS, render, shown
from support.reports import full_report

from bookgist.export import html, markdown
from bookgist.export.layout import lay_out
from bookgist.publish.post import text_digest
from bookgist.report.content import Coverage, Gap, Report
from bookgist.report.labels import Labels

READ = (*DOCUMENTS, "anki", "svg")
STORED_GERMAN = json.loads((Path(__file__).parents[1] / "fixtures/format-1-labels-de.json").read_bytes())
PAGES = Gap(missing="pages", reason="unreadable", pages=["iv", "3", "4", "5", "9"])


def partial(report):
    notices = {"coverage": Coverage(chapters=2, of=61), "other_models": ["spare-a", "spare-b"]}
    return report.model_copy(update={**notices, "gaps": [PAGES, *report.gaps]})


def assert_says_all(text):
    for words in ("only 2 of 61 chapters", "Some pages of the book could not be read", "p. iv, 3–5, 9"):
        assert words in text
    assert re.search("small-model.*spare-a, spare-b", text, re.S)


@pytest.mark.parametrize("name", READ)
def test_every_format_names_what_is_left_out_and_every_model(name):
    assert_says_all(shown(partial(full_report()), name)[:800])


def test_a_post_says_so_too():
    document = lay_out(partial(full_report()))
    assert_says_all(markdown.body(document)[:800])
    assert_says_all(lxml.html.fromstring(html.fragment(document)).text_content()[:800])


def test_the_json_begins_with_what_is_left_out():
    data = json.loads(render(partial(full_report()), "json"))
    assert list(data)[:4] == ["title", "author", "coverage", "gaps"]
    assert (data["coverage"], data["gaps"][0]["pages"]) == ({"chapters": 2, "of": 61}, PAGES.pages)
    assert data["other_models"] == ["spare-a", "spare-b"]


@pytest.mark.parametrize("name", READ)
def test_a_whole_report_reads_like_one_with_no_coverage(name):
    whole = full_report(coverage=Coverage(chapters=3, of=3))
    assert render(whole, name) == render(full_report(), name)
    assert "covers only" not in shown(whole, name)


@pytest.mark.parametrize("name", ["md", "html", "epub", "svg"])
def test_page_labels_and_model_names_stay_text(name):
    markup = "<b>{x}</b>"
    report = full_report(other_models=[markup], gaps=[PAGES.model_copy(update={"pages": [markup]})])
    assert shown(report, name).count(markup) == 2


def test_another_language_gets_english_notices():
    assert_says_all(shown(partial(full_report(language="sw")), "md"))


@pytest.mark.parametrize(
    ("fields", "released"),
    [
        ({}, "0487ec4be8a752edc30ed899f0fd5c65"),
        ({"language": "de", "labels": Labels(**STORED_GERMAN)}, "d40bad4cb67a0fcf2498c12b4643541e"),
        ({"language": "sw", "labels": Labels(summary="Muhtasari")}, "b088fbf3f113b055ecd7b89ca462415a"),
    ],
)
def test_a_report_keeps_the_digest_that_the_first_release_gave_it(fields, released):
    report = Report.model_validate_json(full_report(**fields).model_dump_json())
    render(report, "md")
    assert text_digest(report) == text_digest(partial(report)) == released
    assert text_digest(report.model_copy(update={"glossary": []})) != released


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_stored_report_keeps_its_labels_and_gets_the_built_in_ones_that_it_lacks(name):
    stored = full_report(language="de", labels=Labels(**STORED_GERMAN | {"glossary": "Wortliste"}))
    text = shown(partial(Report.model_validate_json(stored.model_dump_json())), name)
    assert all(words in text for words in ("Wortliste", "Lesezeit", "nur 2 von 61"))


@pytest.mark.parametrize(
    ("missing", "named"),
    [
        ("overview", "Overview"),
        ("parts", "Part summaries"),
        ("people", "People"),
        ("custom", "Custom section"),
    ],
)
def test_a_missing_output_is_named(missing, named):
    report = full_report(gaps=[Gap(missing=missing, reason="refused")])
    assert f"{named} — The model refused to answer." in shown(report, "md")
