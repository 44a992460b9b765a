"""Markdown, HTML and DOCX."""

import pytest
from support.books import TITLES, body, docx, kept_text, left_out, novel, paragraphs, prose, read, titles


def markdown(*extras, marker="#"):
    return novel([f"{marker} {title}" for title in TITLES]) + "\n\n".join(extras)


def test_chapters_under_a_single_title_are_one_level_down():
    book = read(
        f"---\nauthor: Ines Fable\n---\n\n# The Tide Table\n\n{markdown('### Dusk', 'Late.', marker='##')}",
        "a.md",
    )
    assert (book.title, book.author, titles(book)) == ("The Tide Table", "Ines Fable", TITLES)
    last = book.units[-1]
    assert [last.text[mark.offset :] for mark in last.sections] == ["Dusk\n\nLate."]


@pytest.mark.parametrize(
    "piece",
    [
        "```sh\n# not a heading\n\n  indented <b> & more\n```",
        "````\n```\n# inner\n```\n````",
        "$$\na_1 * b_2 * c \\\\ d < e\n$$",
        "| Day | Tide |\n| Monday | 4 \\| 5 |",
        "The sum $a_1 * b_2 * c$ costs $5 and $6.",
        "A Vec<T> has a <title> of its own.",
    ],
)
def test_code_tables_and_formulas_stay_whole(piece):
    book = read(markdown(piece.replace("Tide |\n", "Tide |\n|---|---|\n"), "The end."), "a.md")
    assert titles(book) == TITLES
    assert book.units[-1].text.endswith(f"\n\n{piece}\n\nThe end.")


def test_code_in_a_line_keeps_its_backticks_and_a_listing_gains_none():
    text = "Run `ls -l`, then `cd`.\n\n```sh\necho `date` _now_\n```"
    assert kept_text(read(markdown(text), "a.md")).endswith(text)
    page = "<h1>On <code>ls</code></h1><p>Run<code> ls <var>DIR</var> </code>or <kbd>q</kbd>.</p>"
    book = read(f"{page}{paragraphs()}<h1>Two</h1><pre><code>ls</code></pre>{paragraphs()}", "a.html")
    assert titles(book) == ["On ls", "Two"]
    assert [unit.text.split("\n\n")[0] for unit in book.units] == ["Run `ls DIR` or `q`.", "```\nls\n```"]


def test_markup_and_comments_are_not_text():
    book = read(
        markdown(
            "<!--\n# hidden\n-->", "See **the**\n[chart](https://example.org) &amp; go.[^1]", "[^1]: Soon."
        ),
        "a.md",
    )
    assert book.units[-1].text == f"{body(2)}\n\nSee the chart & go.[^1]\n\n[^1]: Soon."


def test_linked_contents_and_a_licence_are_left_out():
    links = "\n".join(f"* [{title}](#{index})" for index, title in enumerate(TITLES))
    book = read(
        f"# Contents\n\n{links}\n\n{markdown('# License', 'Copyright 2020. Licensed to all.')}", "a.md"
    )
    assert (titles(book), left_out(book)) == (TITLES, ["contents", "licence"])


@pytest.mark.parametrize("title", ["Index", "References", "License", "Notes", "The Price Index", "Contents"])
def test_a_chapter_of_prose_is_kept_whatever_its_title(title):
    assert body(7) in kept_text(read(markdown(f"# {title}", body(7)), "a.md"))


def test_parts_hold_chapters():
    text = novel(["# Part I\n\nOf the ebb.\n\n## Mud", "## Weed", "# Part II\n\n## Foam", "## Salt"])
    book = read(text, "a.md")
    assert [(u.part, u.title) for u in book.units] == [
        ("Part I", "Mud"),
        ("Part I", "Weed"),
        ("Part II", "Foam"),
        ("Part II", "Salt"),
    ]
    assert book.units[0].text.startswith("Of the ebb.")


def test_markdown_without_marked_headings_is_read_like_plain_text():
    assert titles(read(novel(["**Chapter 1**", "**Chapter 2**"]), "a.md")) == ["Chapter 1", "Chapter 2"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_resaved_markdown_reads_the_same(encoding):
    text = markdown("“Déjà vu,” she said.", "```\nx\n```")
    assert read(text.replace("\n", "\r\n").encode(encoding), "A.MD").units == read(text, "a.md").units


def test_html_gives_what_a_browser_shows():
    page = (
        "<!DOCTYPE html><title>The Tide Table</title><style>p {color: red}</style><script>var a;</script>"
        + "".join(
            f'<h2>{title}<a class="headerlink" href="#">¶</a></h2>{paragraphs(n)}'
            for n, title in enumerate(TITLES)
        )
        + '<p>An un<span class="pagenum">[9]</span>closed<p>line<br>break'
        + "<ul><li>rope<li>tar</ul></body></html><p>After."
    )
    book = read(page, "saved")
    assert (book.format, book.title, titles(book)) == ("html", "The Tide Table", TITLES)
    assert book.units[-1].text == f"{body(2)}\n\nAn unclosed\n\nline\nbreak\n\n- rope\n\n- tar\n\nAfter."


def test_a_table_used_for_layout_does_not_hide_the_book():
    content = "".join(f"<h1>{title}</h1>{paragraphs(n)}" for n, title in enumerate(TITLES))
    assert (
        titles(
            read(f"<table><tr><td></td><td></td></tr><tr><td></td><td>{content}</td></tr></table>", "a.htm")
        )
        == TITLES
    )


def word(text, style="", run=""):
    styled = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>'
    return f"<w:p>{styled}<w:r><w:rPr>{run}</w:rPr><w:t>{text}</w:t></w:r></w:p>"


def test_docx_headings_come_from_styles_in_any_language():
    styles = (
        '<w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>'
        '<w:style w:styleId="Mine"><w:name w:val="Mine"/><w:basedOn w:val="Titre1"/></w:style>'
        '<w:style w:styleId="TM1"><w:name w:val="toc 1"/></w:style>'
    )
    listed = "".join(word(f"{title} 1", "TM1") for title in TITLES)
    content = "".join(word(title, "Mine") + word(prose(n)) for n, title in enumerate(TITLES))
    book = read(docx(listed + content, styles=styles), "a.docx")
    assert (titles(book), left_out(book)) == (TITLES, ["contents"])


def test_docx_without_styles_is_read_by_type_size():
    content = "".join(
        word(title, run='<w:sz w:val="36"/>') + word(prose(n)) for n, title in enumerate(TITLES)
    )
    assert titles(read(docx(content), "a.docx")) == TITLES


def test_docx_keeps_tables_notes_and_insertions_but_not_deletions():
    row = f"<w:tr><w:tc>{word('Monday')}</w:tc><w:tc>{word('high')}</w:tc></w:tr>"
    content = (
        "<w:p><w:r><w:t>It was </w:t></w:r><w:del><w:r><w:delText>dry</w:delText></w:r></w:del>"
        '<w:ins><w:r><w:t>wet.</w:t></w:r></w:ins><w:r><w:footnoteReference w:id="2"/></w:r></w:p>'
        f"<w:tbl>{row}{row}</w:tbl>"
    )
    book = read(docx(content, footnotes=f'<w:footnote w:id="2">{word("Very.")}</w:footnote>'), "a.docx")
    assert kept_text(book) == "It was wet.[1]\n\n[1] Very.\n\n| Monday | high |\n| Monday | high |"


@pytest.mark.parametrize(
    "line",
    ["<script> tags run code.", "<!-- to do —>", "- <title> names the page", "<Level up>", "[Ann]: Help!"],
)
def test_a_line_that_only_looks_like_markup_hides_nothing(line):
    hidden = ["<!-- a\n\nsecret -->", "<style>\np { secret: 1 }\n</style>", "[secret]: https://a.example"]
    book = read(markdown(*hidden).replace(body(0), f"{body(0)}\n\n{line}"), "a.md")
    assert titles(book) == TITLES
    assert line in kept_text(book)
    assert "secret" not in kept_text(book)


def test_a_link_that_is_never_closed_makes_no_contents_of_a_chapter():
    page = "".join(f'<h2>{title}</h2><a href="#top">Top{paragraphs(n)}' for n, title in enumerate(TITLES))
    book = read(f"<html><body>{page}", "a.html")
    assert (titles(book), left_out(book)) == (TITLES, [])


def test_a_raised_number_does_not_run_into_the_one_before():
    page = '<html><p>On May 1<sup>st</sup>, 1812<sup><a href="#n">3</a></sup>, it cost 10<sup>6</sup> francs.'
    assert kept_text(read(page, "a.html")) == "On May 1st, 1812[3], it cost 10⁶ francs."
