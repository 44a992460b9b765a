import io
import zipfile

import pytest
from support.books import TITLES, body, chapters, epub, kept_text, left_out, paragraphs, read, refusal, titles

FILES = {f"part {3 - n}.xhtml": f"<h2>{title}</h2>{paragraphs(n)}" for n, title in enumerate(TITLES)}
LINKS = [(title, name.replace(" ", "%20")) for title, name in zip(TITLES, FILES, strict=True)]


def read_epub(*args, **options):
    return read(epub(*args, **options), "a.epub")


def encryption(name):
    return {"META-INF/encryption.xml": f'<encryption><CipherReference URI="{name}"/></encryption>'}


@pytest.mark.parametrize(
    "outline",
    [
        {"nav": LINKS},
        {"nav": [], "ncx": LINKS},
        {},
        {"nav": LINKS[:1]},
        {"ncx": [("The Tide Table", LINKS[0][1], *LINKS)]},
    ],
    ids=["nav", "ncx", "headings", "one entry", "under the title"],
)
def test_chapters_come_in_spine_order_from_the_best_source(outline):
    book = read_epub(FILES, **outline)
    assert [(unit.title, unit.text) for unit in chapters(book)] == [
        (t, body(n)) for n, t in enumerate(TITLES)
    ]
    assert (book.title, book.author, book.language) == ("The Tide Table", "Ines Fable", "en")


def test_anchors_cut_one_file_into_chapters():
    text = "".join(f'<p>Over.<a id="c{n}"/></p>{paragraphs(n)}' for n in range(3))
    book = read_epub({"all.xhtml": text}, nav=[(title, f"all.xhtml#c{n}") for n, title in enumerate(TITLES)])
    assert [unit.text.removesuffix("\n\nOver.") for unit in chapters(book)] == [body(n) for n in range(3)]


def test_a_link_whose_anchor_is_gone_finds_its_heading():
    book = read_epub(
        {"all.xhtml": "".join(FILES.values())}, nav=[(title, "all.xhtml#gone") for title in TITLES]
    )
    assert [unit.text for unit in chapters(book)] == [body(n) for n in range(3)]


def test_a_chapter_runs_on_into_a_file_that_the_outline_does_not_name():
    book = read_epub(
        FILES | {"more.xhtml": paragraphs(8), "z.xhtml": f"<h2>Afterword</h2>{paragraphs(9)}"}, nav=LINKS
    )
    assert titles(book) == [*TITLES, "Afterword"]
    assert book.units[2].text == f"{body(2)}\n\n{body(8)}"


@pytest.mark.parametrize("nested", [True, False])
def test_parts_hold_chapters(nested):
    part = ("Part One", "one.xhtml")
    book = read_epub(
        {"one.xhtml": "<h1>Part One</h1>"} | FILES, nav=[(*part, *LINKS)] if nested else [part, *LINKS]
    )
    assert [(unit.part, unit.title) for unit in book.units] == [("Part One", title) for title in TITLES]


def test_a_number_and_a_title_marked_apart_are_one_heading():
    files = {
        f"{n}.xhtml": f"<h2>{n}</h2><h3>{title}</h3>{paragraphs(n)}" for n, title in enumerate(TITLES, 1)
    }
    assert titles(read_epub(files)) == ["1. Low Water", "2. The Salt Road", "3. A Light Ashore"]


def test_matter_is_left_out_by_its_markup_or_its_title():
    files = {"c.xhtml": '<section epub:type="copyright-page"><p>Printed by the sea.</p></section>'} | FILES
    files["i.xhtml"] = "<h2>Index</h2>" + "<p>lanterns, 3, 14</p>" * 40
    book = read_epub(files, nav=[*LINKS, ("Index", "i.xhtml")])
    assert (titles(book), left_out(book)) == (TITLES, ["copyright", "index"])


def test_a_whole_book_marked_as_its_cover_is_kept():
    files = {name: f'<div epub:type="cover">{paragraphs(n, 30)}</div>' for n, name in enumerate(FILES)}
    assert titles(read_epub(files, nav=LINKS)) == TITLES


def test_ruby_readings_are_not_read_twice():
    text = "<p><ruby>灯台<rp>(</rp><rt>とうだい</rt><rp>)</rp></ruby>の下で\n海を見た。</p>"
    assert kept_text(read_epub({"a.xhtml": text})) == "灯台の下で海を見た。"


def test_printed_pages_are_kept_for_citations():
    text = '<p><a role="doc-pagebreak" title="7"/>The tide <a epub:type="pagebreak" title="8">8</a>rose.</p>'
    (unit,) = read_epub({"a.xhtml": text}).units
    assert (unit.text, unit.page_at(0), unit.page_at(unit.text.index("rose"))) == ("The tide rose.", "7", "8")


def test_drm_is_refused_but_an_obfuscated_font_is_not():
    assert "DRM" in refusal(epub(FILES, extra=encryption("text/part%202.xhtml")), "a.epub")
    assert titles(read_epub(FILES, extra=encryption("text/font.otf") | {"text/font.otf": "x"})) == TITLES


def test_a_missing_chapter_is_refused_by_name():
    assert "part 2.xhtml is missing" in refusal(epub(FILES | {"part 2.xhtml": None}, nav=LINKS), "a.epub")


def test_an_entity_cannot_bring_in_another_file(tmp_path):
    (tmp_path / "private").write_text("private words")
    package = (
        f'<!DOCTYPE package [<!ENTITY x SYSTEM "{(tmp_path / "private").as_uri()}">]>'
        '<package><title>A &x;</title><item id="a" href="part 1.xhtml"/><itemref idref="a"/></package>'
    )
    assert "private words" not in read_epub(FILES, extra={"text/package.opf": package}).model_dump_json()


def one_file_each(headings, count=4):
    files = {f"{n}.xhtml": f"<h1>{title}</h1>{paragraphs(n, count)}" for n, title in enumerate(headings)}
    return read_epub(files, nav=list(zip(headings, files, strict=True)))


def test_an_interlude_that_is_set_as_a_chapter_is_one():
    headings = ["Chapter 1", "Rain", "Chapter 2", "Snow", "Chapter 3", "A Second Story"]
    assert titles(one_file_each(headings)) == headings


@pytest.mark.parametrize("last", ["Praise", "Copyright", "Characters"])
def test_a_chapter_of_the_story_is_kept_whatever_it_is_called(last):
    assert titles(one_file_each([*TITLES, last], count=8)) == [*TITLES, last]


def test_a_creator_with_another_role_is_no_author():
    with zipfile.ZipFile(io.BytesIO(epub(FILES))) as archive:
        package = archive.read("text/package.opf").decode()
    others = (
        '<dc:creator id="a">Ada Pen</dc:creator><meta refines="#a" property="role">ill</meta>'
        '<meta refines="#a" property="role">aut</meta>'
        '<dc:creator id="b">Bo Brush</dc:creator><meta refines="#b" property="role">ill</meta>'
        '<dc:creator xmlns:o="http://www.idpf.org/2007/opf" o:role="trl">Cy Word</dc:creator>'
    )
    extra = {"text/package.opf": package.replace("</metadata>", f"{others}</metadata>")}
    assert read_epub(FILES, extra=extra).author == "Ines Fable, Ada Pen"
