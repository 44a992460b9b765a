"""Promises that hold for any book."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support.offline import Run, book_of, sample_book

from bookgist.books import Mark
from bookgist.offline import OfflineEngine
from bookgist.steps.options import WritingOptions
from bookgist.text import count_words

STYLES = ("executive", "technical", "study", "chapters")


@pytest.fixture(scope="module")
def sample():
    return Run(sample_book())


def test_every_claim_carries_the_books_exact_words(sample):
    assert len(sample.claims) > 50
    for claim in sample.claims:
        assert claim.evidence
        for span in claim.evidence:
            assert sample.book.units[span.chapter].text[span.start : span.end] == span.quote


def assert_every_sentence_is_cited(run, **options):
    for text, sentences in run.texts(**options):
        assert ("" if run.book.language.startswith("zh") else " ").join(s.text for s in sentences) == text
        for sentence in sentences:
            [span] = sentence.evidence
            assert run.book.units[span.chapter].text[span.start : span.end] == span.quote
            assert " ".join(span.quote.strip("| ").split()[:1]) in sentence.text


@pytest.mark.parametrize("style", STYLES)
def test_every_sentence_of_every_summary_cites_itself(sample, style):
    assert_every_sentence_is_cited(sample, style=style)


def test_sections_are_cited_and_a_heading_is_never_chosen():
    parts = {
        "Weirs and mills": "A weir is a low dam that feeds a mill.",
        "Leats and mills": "A leat is its channel.",
    }
    text = "\n\n".join(f"{title}\n\n{body}" for title, body in parts.items())
    book = book_of(text, "Sluices and mills\n\n```sh\nopen sluice\n```")
    book.units[0].sections = [Mark(offset=text.index(title), label=title) for title in parts]
    run = Run(book)
    assert [section.summary for section in run.chapters[0].sections] == list(parts.values())
    assert_every_sentence_is_cited(run, words=500)
    cited = [*run.claims, *(sentence for _, sentences in run.texts(words=500) for sentence in sentences)]
    assert {span.quote for claim in cited for span in claim.evidence} == {*parts.values(), "open sluice"}


def test_short_lines_with_nothing_under_them_are_not_headings():
    lines = ["The river runs", "the wheel goes round", "the miller sleeps"]
    [paragraph] = Run(book_of("\n\n".join(lines))).summary(words=100).paragraphs
    assert [sentence.text for sentence in paragraph.sentences] == lines


def test_evidence_names_the_printed_page():
    book = book_of("A weir is a low dam that raises the level of a river for a mill.")
    book.units[0].pages = [Mark(offset=0, label="xii")]
    assert {span.page for claim in Run(book).claims for span in claim.evidence} == {"xii"}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("words", [20, 60, 150, 400, 1500])
def test_the_summary_has_the_length_asked_for(sample, style, words):
    assert count_words(sample.summary(style=style, words=words).text) == pytest.approx(words, rel=0.2)


@pytest.mark.parametrize("style", STYLES)
def test_paragraphs_name_the_chapters_they_come_from_and_none_is_missed(sample, style):
    paragraphs = sample.summary(style=style).paragraphs
    assert {c for p in paragraphs for c in p.chapters} == {c.chapter for c in sample.chapters}
    for paragraph in paragraphs:
        assert paragraph.text[:40] in sample.book.units[paragraph.chapters[0]].text
        assert paragraph.text[-40:] in sample.book.units[paragraph.chapters[-1]].text


def test_a_longer_chapter_gets_more_of_the_summary():
    texts = [unit.text for unit in sample_book().units if unit.included]
    run = Run(book_of("\n\n".join(texts[:4]), texts[4]))
    long, short = (count_words(p.text) for p in run.summary(style="chapters", words=300).paragraphs)
    assert long > 2.5 * short


def test_the_four_styles_choose_different_sentences(sample):
    texts = {" ".join(sample.summary(style=style, words=300).text.split()) for style in STYLES}
    assert len(texts) == 4


def test_a_focus_steers_the_summary_and_the_concepts(sample):
    assert "mortar" not in sample.summary(words=200).text
    assert "mortar" in sample.summary(words=200, focus="mortar").text
    concepts = sample.engine.concepts(WritingOptions(focus="fog")).concepts
    assert concepts[0].name == "fog signal" != sample.concepts[0].name


def test_only_the_chosen_chapters_are_used():
    book = sample_book()
    for unit in book.units[:-2]:
        unit.included = False
    assert {s.chapter for claim in Run(book).claims for s in claim.evidence} == {
        len(book.units) - n for n in (1, 2)
    }


def test_reading_reports_each_chunk_and_can_be_stopped(sample):
    seen = []

    def progress(done, total):
        seen.append((done, total))
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sample.engine.read(progress)
    assert seen == [(1, len(sample.chunks.chunks)), (2, len(sample.chunks.chunks))]


def test_a_fresh_engine_gives_the_same_from_saved_notes_in_parallel(sample):
    engine = OfflineEngine(sample.book, sample.chunks)
    with ThreadPoolExecutor(4) as pool:
        summary = pool.submit(engine.summary, sample.merged, WritingOptions())
        concepts = pool.submit(engine.concepts, WritingOptions())
        study = pool.submit(engine.study_notes, WritingOptions())
        glossary = pool.submit(engine.glossary, sample.notes)
    assert summary.result().summary == sample.summary()
    assert concepts.result().concepts == sample.concepts
    assert study.result().notes == sample.study
    assert glossary.result().terms == sample.terms


def python(code, **env):
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), **env}
    return subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, check=True).stdout


def test_the_hash_seed_changes_nothing():
    code = "from support.offline import *; r = Run(sample_book()); print(ascii((r.claims, r.summary())))"
    assert python(code, PYTHONHASHSEED="1") == python(code, PYTHONHASHSEED="2")


def test_importing_the_engine_loads_no_language_data():
    code = "import sys, bookgist.offline; print({'rjieba', 'opencc', 'stopwordsiso'} & set(sys.modules))"
    assert python(code).strip() == b"set()"


@pytest.mark.parametrize(
    "text", ["The end.", "```sh\nls -l\n```", "| Knot | Use |\n| Bowline | Loops |", "* * *"]
)
def test_a_chapter_with_next_to_no_prose_still_has_a_summary_and_a_point(text):
    chapter = Run(book_of("A weir is a low dam that raises the level of a river.", text)).chapters[1]
    assert chapter.summary
    assert chapter.key_points[0].evidence[0].quote in text


PIECES = [
    "Ann",
    "Reed",
    "Mr.",
    "is a",
    "the",
    "dam",
    "灯塔",
    "是",
    "。",
    ".",
    "“",
    "”",
    "|",
    "-",
    "\n",
    "\n\n",
    "```",
]
TEXTS = st.lists(st.sampled_from([*PIECES, "İß", "1.", "ANN.", "_"]), min_size=1, max_size=60).map(" ".join)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(
    st.lists(TEXTS.filter(str.strip), min_size=1, max_size=3), st.sampled_from(["en", "zh-Hant", "de", "und"])
)
@example(["_"], "en")
def test_any_text_gives_a_summary_of_every_chapter_with_exact_evidence(texts, language):
    run = Run(book_of(*texts, language=language))
    assert [bool(c.summary and c.key_points) for c in run.chapters] == [True] * len(texts)
    assert run.summary().text
    assert_every_sentence_is_cited(run)
    assert all(texts[s.chapter][s.start : s.end] == s.quote for claim in run.claims for s in claim.evidence)


def test_text_without_full_stops_is_still_summarised_briefly():
    text = " ".join(f"wave {number} breaks on the reef" for number in range(2000))
    assert count_words(Run(book_of(text)).summary(words=300).text) == pytest.approx(300, rel=0.2)
