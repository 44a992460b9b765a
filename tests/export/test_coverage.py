"""A report says what it does not cover, and which models wrote it."""

import json
import re

import lxml.html
import pytest
from support.exports import DOCUMENTS, render, shown
from support.reports import full_report

from bookgist.engine import fingerprint
from bookgist.export import html, markdown
from bookgist.export.layout import lay_out
from bookgist.publish.post import text_digest
from bookgist.report.content import Coverage, Gap
from bookgist.report.labels import Labels
from bookgist.report.notices import Notices, notices_in

READ = (*DOCUMENTS, "anki", "svg")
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
    text = shown(partial(full_report()), name)
    assert_says_all(text if name == "svg" else text[:800])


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


@pytest.mark.parametrize("language", ["zh-Hans", "zh-Hant", "ja", "de", "fr", "es", "it", "pt", "ru"])
def test_the_notices_are_translated_with_their_values(language):
    notices = notices_in(language)
    for name, english in Notices():
        assert getattr(notices, name) != english
        assert set(re.findall(r"\{\w*\}", getattr(notices, name))) == set(re.findall(r"\{\w*\}", english))
    assert notices.coverage.format(chapters=2, of=61) in shown(partial(full_report(language=language)), "md")


def test_another_language_gets_english_notices():
    assert_says_all(shown(partial(full_report(language="sw")), "md"))


@pytest.mark.parametrize(
    ("fields", "released"),
    [
        ({}, "0487ec4be8a752edc30ed899f0fd5c65"),
        ({"language": "de"}, "d40bad4cb67a0fcf2498c12b4643541e"),
        ({"language": "sw", "labels": Labels(summary="Muhtasari")}, "b088fbf3f113b055ecd7b89ca462415a"),
    ],
)
def test_a_report_keeps_the_digest_that_the_first_release_gave_it(fields, released):
    report = full_report(**fields)
    assert text_digest(report) == text_digest(partial(report)) == released
    assert text_digest(report.model_copy(update={"glossary": []})) != released


def test_the_labels_that_a_model_translates_are_those_of_the_first_release():
    sent = [Labels().model_dump(), Labels.model_json_schema()]
    assert fingerprint(sent) == "26801e53e2c8e23dd80fe74f8dd09a50"
