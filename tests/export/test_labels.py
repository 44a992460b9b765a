import re

import pytest
from support.exports import DOCUMENTS, shown
from support.reports import guide_report

from bookgist.report.labels import Labels, built_in_labels

TRANSLATED = ["zh-Hans", "zh-Hant", "ja", "de", "fr", "es", "it", "pt", "ru"]


@pytest.mark.parametrize("language", TRANSLATED)
def test_a_built_in_translation_is_whole(language):
    labels = built_in_labels(language)
    assert labels.model_fields_set == set(Labels.model_fields) - {"quoted_share"}
    for name, english in Labels():
        assert set(re.findall(r"\{\w+\}", getattr(labels, name))) == set(re.findall(r"\{\w+\}", english))
    assert "offline" in labels.offline or "离线" in labels.offline


@pytest.mark.parametrize(
    ("tag", "glossary"),
    [
        ("zh", "术语表"),
        ("zh-CN", "术语表"),
        ("zh-TW", "詞彙表"),
        ("ZH-hk", "詞彙表"),
        ("pt-BR", "Glossário"),
        ("en-GB", "Glossary"),
    ],
)
def test_a_tag_finds_its_language(tag, glossary):
    assert built_in_labels(tag).glossary == glossary


def test_other_languages_have_no_built_in_labels():
    assert built_in_labels("sw") is None


def test_a_careless_translation_loses_no_value():
    assert Labels(page="S. {Seite}").fill("page", page=4) == "p. 4"
    assert Labels(page="{0} {page.x} { {page}").fill("page", page="{page}") == "{0} {page.x} { {page}"


@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.parametrize("style", ["study", "technical"])
def test_a_translated_report_has_no_english_of_its_own(style, name):
    text = shown(guide_report(language="zh", book_language="en", style=style), name)
    openings = (max(re.split(r"\{\w+\}", english), key=len)[:18] for _, english in Labels())
    assert [words for words in openings if re.search(rf"\b{re.escape(words)}", text)] == []
