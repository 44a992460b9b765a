"""What stands before the first chapter and after the last, and the running heads of paginated text."""

import textwrap

import pytest
from support.books import (
    Text,
    body,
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
SECTIONS = ["1 Scope", "2 Gauges", "3 Readings", "4 Corrections", "5 Tables", "6 Errors"]
IMPRINT = "This edition is free at www.example.org.\n\nSet by the Harbour Society.\n\nISBN 978-0-00-000000-2"
ADVERTS = "THE SALT ROAD\n\nA WINTER AT NESS\n\nTHE PILOT'S SON\n\nAsk the publishers for their full list."


def markdown(front, back=""):
    middle = "".join(f"# {title}\n\n{body(at, 12)}\n\n" for at, title in enumerate(NUMBERED))
    return read(f"{front}\n\n{middle}{back}", "a.md")


@pytest.mark.parametrize(
    ("closing", "reason"),
    [
        (f"\n{IMPRINT}", "copyright"),
        (f"-----\n\n{IMPRINT}", "copyright"),
        (f"THE END\n\n{ADVERTS}", "advertisement"),
    ],
)
def test_the_publishers_words_are_parted_from_the_last_chapter(closing, reason):
    book = read(f"{novel(NUMBERED).rstrip()}\n\n{closing}")
    assert (titles(book), left_out(book)) == (NUMBERED, [reason])
    assert kept_text(book).removesuffix("-----").removesuffix("THE END").rstrip().endswith(body(5)[-80:])


@pytest.mark.parametrize(
    "closing",
    [
        f"THE END\n\n{prose(77)}\n\nPrinted by the Harbour Society.",
        f"* * *\n\n{prose(77)}\n\n\n{IMPRINT}",
        f"\nThe tables are kept at www.example.org. {prose(77)}",
    ],
)
def test_the_authors_last_words_stay(closing):
    assert prose(77) in kept_text(read(f"{novel(NUMBERED).rstrip()}\n\n{closing}"))


def test_advertisements_with_a_heading_are_left_out_after_the_end():
    book = markdown("", f"THE END\n\n# New Sea Stories\n\n{ADVERTS}")
    assert (titles(book), left_out(book)) == (NUMBERED, ["advertisement"])


@pytest.mark.parametrize(("heading", "is_kept"), [("About Lee:", False), ("About Tides", True)])
def test_a_page_about_the_author_may_name_her(heading, is_kept):
    book = markdown(f"---\ntitle: The Valley\nauthor: Ann Lee\n---\n\n# {heading}\n\n{body(9)}")
    assert (heading in titles(book)) == is_kept


def test_a_blurb_before_the_copyright_page_is_left_out():
    book = markdown(
        f"# Harbour Briefs\n\n{body(9, 2)}\n\n# The Valley\n\nThis book is licensed under CC BY 4.0."
    )
    assert titles(book) == NUMBERED


def test_an_abstract_is_parted_from_the_small_print_before_it():
    small = [Text(line.text, line.y, size=8) for line in typeset(body(8, 7))]
    pages = [
        [Text("Tide Gauges", 200, size=26)],
        small,
        [Text("ABSTRACT", 90), *typeset(body(9, 2))],
        [Text("Contents", 90), *(Text(f"{t} ........ {n}", 100 + n * 14) for n, t in enumerate(SECTIONS, 5))],
        *([Text(title, 90), *typeset(body(at, 6))] for at, title in enumerate(SECTIONS)),
    ]
    outline = [("Report 12, Tide Gauges", 0), *((title, at) for at, title in enumerate(SECTIONS, 4))]
    assert titles(read(pdf(pages, outline), "a.pdf")) == ["ABSTRACT", *SECTIONS]


def test_a_reports_numbered_back_matter_is_left_out():
    works = "\n\n".join(f"[{n}] Lee, A., Tides of the Northern Coast, Part {n}." for n in range(1, 12))
    back = {
        "7 Acknowledgments": "We thank the pilots of Ness for their logs.",
        "8 References": works,
        "9 Appendices": body(9),
        "10 Copyright Statement": "Copyright 1999 the Harbour Society. All rights reserved.",
    }
    book = read(novel(SECTIONS) + "".join(f"\n\n\n{title}\n\n{text}" for title, text in back.items()))
    assert titles(book) == [*SECTIONS, "9 Appendices"]
    assert left_out(book) == ["acknowledgments", "bibliography", "copyright"]


def test_paginated_text_loses_its_running_heads_and_keeps_its_sentences():
    contents = "Contents\n\n" + "\n".join(f"{title} ........ {n}" for n, title in enumerate(SECTIONS, 1))
    text = f"{contents}\n\n" + "\n\n".join(f"{title}\n\n{body(at)}" for at, title in enumerate(SECTIONS))
    lines = [part for line in text.split("\n") for part in textwrap.wrap(line, 70) or [""]]
    pages = (
        "\n".join(
            ["Memo 12     Tide Gauges", "", "", *lines[at : at + 25], "", "", f"Lee    [Page {at // 25}]"]
        )
        for at in range(0, len(lines), 25)
    )
    book = read("\n\f\n".join(pages))
    assert titles(book) == SECTIONS
    assert kept_text(book).split() == " ".join(map(body, range(6))).split()


def test_a_chapter_on_each_page_is_no_running_head():
    book = read("\n\f\n".join(f"{title}\n\n{body(at)}" for at, title in enumerate(NUMBERED)))
    assert titles(book) == NUMBERED


def test_the_author_may_stand_above_the_title():
    book = read(f"Marta Quill\n\nA Winter at Ness\n\n\n{novel(NUMBERED)}")
    assert (book.title, book.author) == ("A Winter at Ness", "Marta Quill")


def test_a_heroines_name_is_a_title():
    story = "\n\nMiss Quill went home." * 6
    assert read(f"Marta Quill\n\nAn Autobiography\n\n\n{novel(NUMBERED)}{story}").title == "Marta Quill"


def test_a_publishers_page_that_the_outline_omits_is_parted_from_the_last_chapter():
    files = {f"{at}.xhtml": f"<h1>{title}</h1>{paragraphs(at)}" for at, title in enumerate(NUMBERED)}
    nav = list(zip(NUMBERED, files, strict=True))
    book = read(epub(files | {"more.xhtml": f"<h2>About the Author</h2><p>{prose(77)}</p>"}, nav), "a.epub")
    assert (titles(book), left_out(book)) == (NUMBERED, ["about the author"])


def test_a_page_with_a_licence_section_is_no_chapter():
    book = markdown(f"# Об этой книге\n\n## Лицензия\n\n{body(9, 2)}")
    assert titles(book) == NUMBERED


def test_a_portuguese_preface_is_parted_from_the_title_page():
    book = read(f"O Vale\n\nLisboa, 1899\n\n\nPrólogo da segunda edição\n\n{body(9)}\n\n\n{novel(NUMBERED)}")
    assert titles(book) == ["Prólogo da segunda edição", *NUMBERED]


def test_the_year_of_printing_is_no_chapters_number():
    assert titles(markdown("# The Valley\n\n# 1878. Ness\n\nThe Harbour Press")) == NUMBERED


NAMED = ["Ebb", "Flood", "Slack", "Neap", "Spring", "Surge"]
NAMES = ["Aho", "Berg", "Castro", "Dahl", "Eco", "Falk", "Greco", "Holm"]
TERMS = "Permission is granted to copy this work under the licence, with no warranty of any kind.\n\n"


def lines(pattern, items=NAMES):
    return "\n\n".join(pattern.format(item, number) for number, item in enumerate(items, 11))


def around(front, back, chapters):
    middle = "".join(f"# {title}\n\n{body(at, 12)}\n\n" for at, title in enumerate(chapters))
    return read(f"---\ntitle: The Valley\n---\n\n{front}\n\n{middle}{back}", "a.md")


@pytest.mark.parametrize("chapters", [NUMBERED, NAMED])
@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (lines("{0}: https://example.org/{1}"), "list"),
        (lines("{0}, A. (19{1}). Vuorovesi ja tuuli. Turku, pp. 3-{1}."), "bibliography"),
        (lines("{0}, {1}, 1{1}"), "index"),
        (f"© 2020 Satamaseura\n\nISBN 978-0-00-000000-2\n\n{lines('{0}')}", "copyright"),
    ],
)
def test_a_list_or_an_imprint_is_known_under_any_title(text, reason, chapters):
    book = around("", f"# Muuta\n\n{text}", chapters)
    assert (titles(book), left_out(book)) == (chapters, [reason])


@pytest.mark.parametrize("chapters", [NUMBERED, NAMED])
@pytest.mark.parametrize(
    "text",
    [
        f"{prose(77)}\n\n{prose(78)}\n\n{lines('{0}: https://example.org/{1}')}",
        f"{prose(77)}\n\n© 2020 Satamaseura",
        lines("19{1}: {0} is made keeper of the light."),
        lines("{1}. 3.5, 4.{1}"),
        lines("The sea is grey at {0}"),
        "```\nlog(tide, 2)\n```",
    ],
)
def test_prose_verse_dates_answers_and_code_stay_after_the_last_chapter(text, chapters):
    assert titles(around("", f"# Muuta\n\n{text}", chapters)) == [*chapters, "Muuta"]


def test_a_page_of_notices_and_thanks_is_no_first_chapter():
    page = f"# Aluksi\n\n## Licence\n\n{TERMS}## Acknowledgments\n\n{prose(77)}"
    assert titles(around(page, "", NAMED)) == NAMED


@pytest.mark.parametrize(("text", "is_kept"), [(TERMS * 40, False), (body(9), True)])
def test_an_appendix_is_a_licence_only_if_its_text_is_one(text, is_kept):
    title = "Appendix A. Harbour 2.1 license"
    assert (title in titles(around("", f"# {title}\n\n{text}", NUMBERED))) == is_kept


def test_an_appendix_that_only_repeats_headings_is_left_out():
    chapters = [f"Chapter {number}. {title} Water" for number, title in enumerate(NAMED, 1)]
    book = around("", f"# Appendix A. Overview\n\n{lines('{0}', chapters[::-1])}", chapters)
    assert titles(book) == chapters


def test_loose_lines_after_an_advertisement_are_more_of_it():
    book = around("", f"# Also by Ann Lee\n\nThe Salt Road\n\n# Sea Stories\n\n{lines('{0}')}", NUMBERED)
    assert (titles(book), left_out(book)) == (NUMBERED, ["advertisement"] * 2)


def test_a_book_of_links_keeps_its_first_and_last_chapters():
    links = lines("{0} keeps the tables at https://example.org/{1}")
    assert titles(read("".join(f"# {title}\n\n{links * 3}\n\n" for title in NAMED), "a.md")) == NAMED


def test_notices_are_parted_from_the_prose_before_the_first_chapter():
    closing = f"# Preface\n\n{body(8)}\n\n## Ehdot\n\nThis book is licensed under CC BY 4.0."
    text = kept_text(around(f"© 2020 Satamaseura\n\n{TERMS}{body(9, 12)}\n\n{closing}", "", NUMBERED))
    assert text.startswith(body(9, 12))
    assert body(8) in text
    assert "licen" not in text


def test_a_notice_of_two_lines_at_the_foot_of_each_page_is_dropped():
    notice = ["Tide Gauges, by the Harbour Society", "Share this book freely, but do not sell it"]
    foot = [Text(line, 740 + 9 * at, size=8) for at, line in enumerate(notice)]
    pages = [[Text(title, 90, size=18), *typeset(body(at, 4)), *foot] for at, title in enumerate(NUMBERED)]
    assert kept_text(read(pdf(pages), "a.pdf")).split() == " ".join(body(at, 4) for at in range(6)).split()


def test_a_table_drawn_in_plain_text_stays_after_the_last_chapter():
    rule, row = "+------+------+", "| Gauge | Reading |"
    table = "\n".join(f"| {name} | m/s-{at} |\n{rule}\n{row}" for at, name in enumerate(NAMES))
    chapters = "".join(
        f"{title}\n\n{body(at, 12)}\n\n{rule}\n{row}\n\n\n" for at, title in enumerate(NUMBERED)
    )
    assert "Holm" in kept_text(read(f"{chapters}Appendix A. Readings\n\n{table}", "a.txt"))


def test_the_title_page_of_an_introduction_to_something_is_no_chapter():
    title = "Introduction to Tides Second Edition"
    front = f"---\ntitle: {title}\n---\n\n# Contents\n\nTides\n\n# {title}\n\nAnn Lee\n\nThe Harbour Press"
    assert titles(markdown(front)) == NUMBERED


def test_an_early_gutenberg_closing_line_is_left_out():
    assert "Gutenberg" not in kept_text(
        markdown("", "This is the end of the Project Gutenberg Edition of it")
    )


def test_dotted_numbers_are_sections_even_where_they_are_set_as_the_chapters_are():
    lines = ["1. Scope", "2. Gauges", "2.1. Near", "2.2. Far", "3. Readings", "3.1. High", "3.2. Low"]
    lines += ["4. Corrections", "5. Tables", "6. Errors"]
    lengths = [6, 6, 4, 4, 0, 30, 30, 6, 6, 6]
    text = "".join(f"{line}\n\n{body(at, lengths[at])}".strip() + "\n\n" for at, line in enumerate(lines))
    assert titles(read(text, "a.txt")) == [line for line in lines if line[2] == " "]
