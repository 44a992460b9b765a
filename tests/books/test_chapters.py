"""Outlines that mislead, headings that are easily missed, and the warnings where doubt remains."""

import re
import textwrap
from html import escape

import pytest
from support.books import (
    TITLES,
    Text,
    body,
    chapters,
    docx,
    epub,
    kept_text,
    left_out,
    novel,
    paragraphs,
    pdf,
    prose,
    read,
    titles,
    typeset,
)

NUMBERED = [f"Chapter {number}" for number in range(1, 7)]
STORIES = ["Frost", "The Thaw", "High Water", "A Dry Year", "Harvest Home", "The Gale"]


def pages(headings, size=18):
    return [[Text(title, 90, size=size), *typeset(body(at))] for at, title in enumerate(headings)]


def word_file(text):
    lines = (f"<w:p><w:r><w:t>{escape(line)}</w:t></w:r></w:p>" for line in text.split("\n"))
    return docx("".join(lines))


def wrapped(text):
    return "\n".join(textwrap.fill(line, 70) for line in text.split("\n"))


def texts(book):
    return [unit.text for unit in chapters(book)]


@pytest.mark.parametrize("targets", [[0, 0, 2, 2, 4, 5], [0] * 6, [1, 2, 3, 4, 5, 5]], ids=str)
@pytest.mark.parametrize("headings", [STORIES, NUMBERED], ids=["titled", "numbered"])
def test_misplaced_bookmarks_move_to_their_headings(headings, targets):
    book = read(pdf(pages(headings), list(zip(headings, targets, strict=True))), "a.pdf")
    assert titles(book) == headings
    assert texts(book) == list(map(body, range(6)))


@pytest.mark.parametrize(
    "names", [["one", "table_of_contents", "two"], ["_Toc101", "OLE_LINK1", "_GoBack"], ["Bm1", "Bm2", "Bm3"]]
)
def test_an_outline_of_anchor_names_is_not_used(names):
    book = read(pdf(pages(STORIES), [(name, at) for at, name in enumerate(names)]), "a.pdf")
    assert titles(book) == STORIES
    assert "outline was not used" in book.warnings[0]


def test_an_outline_names_chapters_whose_pages_print_no_heading():
    files = {f"{at}.xhtml": paragraphs(at) for at in range(3)}
    book = read(epub(files, list(zip(TITLES, files, strict=True))), "a.epub")
    assert (titles(book), book.warnings) == (TITLES, [])


@pytest.mark.parametrize("headings", [STORIES, NUMBERED], ids=["titled", "numbered"])
def test_a_chapter_that_the_outline_omits_is_found(headings):
    outline = [(title, at) for at, title in enumerate(headings) if at != 3]
    book = read(pdf(pages(headings), outline), "a.pdf")
    assert (titles(book), book.warnings) == (headings, [])


def test_wrapped_text_pasted_into_word_has_paragraphs_and_chapters():
    headings = [*STORIES, "ON KEEPING A LIGHT"]
    book = read(word_file(wrapped(f"THE TIDE TABLE\n\n{novel(headings)}")), "a.docx")
    assert (book.title, titles(book)) == ("THE TIDE TABLE", headings)
    assert texts(book) == list(map(body, range(7)))


def test_an_ornament_marks_titles_and_is_no_part_of_them():
    text = "那一年的潮水来得很早，守塔的人数过了所有的灯。" * 9
    names = ["守塔人数灯 渔家女补帆", "老船夫问路 小伙计送盐", "大潮夜登楼 远客人归乡"]
    book = read("".join(f"*{name}\n\n{text}\n\n有诗为证\n\n{text}\n\n" for name in names), "tides.txt")
    assert (book.title, titles(book)) == ("tides", names)


@pytest.mark.parametrize(
    "headings", [NUMBERED, [title.upper() for title in STORIES]], ids=["count", "capitals"]
)
@pytest.mark.parametrize("wrap", [str, wrapped])
@pytest.mark.parametrize("which", ["one", "all"])
def test_a_heading_needs_no_blank_line_above_it(headings, wrap, which):
    text = novel(headings)
    text = (
        text.replace("\n\n\n", "\n")
        if which == "all"
        else text.replace(f"\n\n\n{headings[3]}", f"\n{headings[3]}")
    )
    book = read(wrap(text))
    assert (titles(book), texts(book)) == (headings, list(map(body, range(6))))


def test_a_title_needs_no_blank_line_below_it():
    assert titles(read("".join(f"{title}\n{body(at)}\n\n\n" for at, title in enumerate(STORIES)))) == STORIES


@pytest.mark.parametrize(
    "headings",
    [
        ["अध्याय १ ज्वार", "अध्याय २ नमक", "अध्याय ३ दीपक"],
        ["অধ্যায় ১", "অধ্যায় ২", "অধ্যায় ৩"],
        ["บทที่ ๑ น้ำลง", "บทที่ ๒ เกลือ", "บทที่ ๓ แสงไฟ"],
        ["الفصل ١: الجزر", "الفصل ٢: الملح", "الفصل ٣: المنارة"],
        ["الفصل الأول: الجزر", "الفصل الثاني: الملح", "الفصل الثالث: المنارة"],
        ["पहला अध्याय", "दूसरा अध्याय", "तीसरा अध्याय"],
        ["פרק א", "פרק ב", "פרק ג"],
        ["ምዕራፍ 1", "ምዕራፍ 2", "ምዕራፍ 3"],
        ["제1화 물때", "제2화 소금", "제3화 등대"],
        ["第一章 潮", "第二章 帆", "第三章 灯", "番外之一 盐", "番外之二 网"],
        ["第一章 潮", "第二章 帆", "第三章 灯", "番外篇：盐"],
        ["第一章 潮", "第二章 帆", "第三章 灯", "别记之一 盐", "别记之二 网"],
    ],
    ids=lambda headings: headings[-1],
)
def test_headings_are_counted_in_any_script(headings):
    assert titles(read(novel(headings, "\n\n"))) == headings


@pytest.mark.parametrize(("above", "below"), [(" ", "\n\n"), ("\n\n", " "), (" ", " ")])
def test_a_gap_in_the_count_finds_a_heading_inside_a_paragraph(above, below):
    book = read(novel(NUMBERED).replace("\n\n\nChapter 4\n\n", f"{above}Chapter 4{below}"))
    assert (titles(book), texts(book), book.warnings) == (NUMBERED, list(map(body, range(6))), [])


def test_a_gap_in_the_count_finds_a_heading_that_is_not_marked():
    book = read(novel(f"## {heading}" for heading in NUMBERED).replace("## Chapter 4", "Chapter 4"), "a.md")
    assert (titles(book), book.warnings) == (NUMBERED, [])


def test_a_gap_that_remains_is_a_warning_and_a_mention_does_not_fill_it():
    mention = "Chapter 4 was lost at sea."
    book = read(novel([*NUMBERED[:3], *NUMBERED[4:]]).replace(prose(201), f"{prose(201)} {mention}"))
    assert mention in kept_text(book)
    (warning,) = book.warnings
    assert "numbers skip 4." in warning


def test_a_far_longer_chapter_is_a_warning_unless_the_next_number_follows_it():
    (warning,) = read(novel(STORIES).replace(body(2), body(2, 60))).warnings
    assert re.match('"High Water" is 1[456] times as long', warning)
    assert read(novel(NUMBERED).replace(body(2), body(2, 60))).warnings == []


def test_a_long_preface_may_hide_an_introduction():
    text = f"\n\n\nPREFACE\n\n{body(8)}\n\n\nTHE OLD HARBOUR\n\n{body(9, 8)}\n\n\n{novel(NUMBERED)}"
    assert titles(read(f"The Tide Table{text}")) == ["PREFACE", "THE OLD HARBOUR", *NUMBERED]


def test_a_title_in_capitals_may_take_two_lines():
    headings = ["OF FROST", "OF THE THAW,\nWITH SOME REMARKS", "OF HIGH WATER", "OF DROUGHT"]
    assert titles(read(wrapped(novel(headings)))) == [heading.replace("\n", " ") for heading in headings]


def test_a_chapters_first_words_may_cite_a_chapter():
    headings = [f"第{number}回 潮来帆去" for number in "一二三四"]
    text = novel(headings, "\n\n").replace(headings[2], f"{headings[2]}\n\n第二回中既将潮水说明")
    assert titles(read(text)) == headings


def test_a_preface_that_is_filed_under_the_contents_keeps_its_title():
    listing = "\n".join(f"- [{heading}](#c{at})" for at, heading in enumerate(NUMBERED))
    text = f"# Contents\n\n{listing}\n\n" + novel(["## Preface", *(f"# {heading}" for heading in NUMBERED)])
    assert titles(read(text, "a.md")) == ["Preface", *NUMBERED]


def test_a_long_text_without_headings_is_a_warning():
    assert read(body(1, 170)).warnings == [
        "No chapter headings were found, so the text is cut into 3 even parts."
    ]
    assert read(body(1)).warnings == []


@pytest.mark.parametrize("byline", ["## by Ines Fable", "### BY\n\n## INES FABLE"])
def test_a_byline_is_not_a_chapter(byline):
    text = novel(f"## {title}" for title in STORIES).replace("## The Thaw", f"## The Thaw\n\n{byline}")
    assert titles(read(text, "a.md")) == STORIES


def test_a_title_that_begins_with_by_is_not_a_byline():
    headings = [*STORIES[:2], "By Still Waters"]
    book = read(novel(f"# {title}" for title in headings), "a.md")
    assert (titles(book), book.author) == (headings, None)


@pytest.mark.parametrize("size", [18, 24])
def test_a_pull_quote_is_not_a_chapter(size):
    sheets = pages(STORIES)
    for at in (1, 3, 4):
        quote = Text(f'"It rained for {at + 2} days."', 480, size=size)
        sheets[at] += [quote, *typeset(prose(90 + at), 520)]
    assert titles(read(pdf(sheets), "a.pdf")) == STORIES


@pytest.mark.parametrize(
    ("back", "reason"),
    [
        ("Kaynakça\n\n" + "Fable, I. (1901). Fenerler. Saltby.\n\n" * 5, "bibliography"),
        ("参考书目\n\n" + "法布尔：《灯塔》，盐城出版社1901年版。\n\n" * 5, "bibliography"),
        ("Przypisy\n\n" + "1. Rodzaj sieci.\n\n" * 5, "notes"),
        ("Hakemisto\n\n" + "lyhty, 12, 40\n\n" * 5, "index"),
        (f"Over de auteur\n\n{prose(9)}", "about the author"),
        ("Licence publique générale GNU\n\nCette licence s'applique.", "licence"),
    ],
    ids=lambda value: value[:8],
)
def test_back_matter_is_known_in_other_languages(back, reason):
    book = read(novel(NUMBERED) + back)
    assert (titles(book), left_out(book)) == (NUMBERED, [reason])


@pytest.mark.parametrize(
    ("title", "author"),
    [
        ("", ""),
        ("Microsoft Word - draft3.doc", "Administrator"),
        ("tide_v2", "jsmith"),
        ("Memo Form", "Al Typist"),
    ],
)
@pytest.mark.parametrize("byline", ["Ines Fable", "by Ines Fable"])
def test_the_title_page_overrules_missing_or_absurd_metadata(title, author, byline):
    front = [
        Text("The Tide Table", 200, size=16),
        Text("Winter Stores", 260, size=13),
        Text(byline, 320, size=13),
        Text("Saltby Press", 600, size=13),
    ]
    book = read(
        pdf([front, *pages(NUMBERED, 24)], info=f"/Title({title})/Author({author})"), "tide-table.pdf"
    )
    assert (book.title, book.author, titles(book)) == ("The Tide Table", "Ines Fable", NUMBERED)


def test_metadata_that_the_title_page_bears_out_is_kept():
    front = [Text("THE TIDE TABLE", 200, size=30), Text("I. FABLE", 300, size=14)]
    book = read(pdf([front, *pages(NUMBERED)], info="/Title(The Tide Table: A Year)/Author(Fable)"), "a.pdf")
    assert (book.title, book.author) == ("The Tide Table: A Year", "Fable")


@pytest.mark.parametrize(
    ("opening", "names"),
    [
        ("The Tide Table\n\nBY\n\nINES FABLE", ("The Tide Table", "INES FABLE")),
        (
            "The Tide Table\n\nTranslated by Al Typist\n\nCopyright 1901 Ines Fable",
            ("The Tide Table", "Ines Fable"),
        ),
        ("Die Gezeiten\n\nRoman von Ines Fable", ("Die Gezeiten", "Ines Fable")),
        ("《潮汐表》\n\n作者：林海", ("潮汐表", "林海")),
        ("《潮汐表》林海", ("潮汐表", "林海")),
        ("潮汐表\n\n林海 著", ("潮汐表", "林海")),
    ],
)
def test_a_text_files_opening_gives_the_title_and_author(opening, names):
    book = read(f"{opening}\n\n\n{novel(NUMBERED)}")
    assert (book.title, book.author) == names


def test_the_first_chapters_heading_is_not_the_books_title():
    assert read(pdf(pages(STORIES)), "ledger.pdf").title == "ledger"
    assert read(novel(STORIES), "ledger.txt").title == "ledger"


def test_a_readers_own_bookmark_is_no_chapter():
    sheets = pages(STORIES)
    sheets.insert(3, typeset(body(9)))
    outline = [(title, at + (at > 2)) for at, title in enumerate(STORIES)]
    outline.insert(3, ("read on here", 3))
    assert titles(read(pdf(sheets, outline), "a.pdf")) == STORIES


def test_links_above_a_heading_are_no_part_of_its_title():
    links = "<p>Next: Page, Up: Top</p>"
    files = {f"{at}.xhtml": f"{links}<h2>{title}</h2>{paragraphs(at)}" for at, title in enumerate(STORIES)}
    assert titles(read(epub(files, list(zip(STORIES, files, strict=True))), "a.epub")) == STORIES
