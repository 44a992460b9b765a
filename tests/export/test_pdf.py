import pypdfium2
import pytest
import typst
from support.exports import render, shown
from support.reports import full_report, long_report, make_report, report_saying

from bookgist.export import fonts
from bookgist.report.content import Chapter


@pytest.fixture
def no_system_fonts(monkeypatch):
    bundled = fonts._fonts(system=False)
    monkeypatch.setattr(fonts, "_fonts", lambda system: bundled)


@pytest.fixture
def boxes_are_errors(monkeypatch):
    """Typst's archival mode refuses a missing glyph. It also wants a date, so that is the one error left."""
    compile_ = typst.compile

    def strictly(source, **options):
        if "document" in options.get("sys_inputs", {}):
            with pytest.raises(typst.TypstError, match="missing document date"):
                compile_(source, **options, pdf_standards=["a-2b"])
        return compile_(source, **options)

    monkeypatch.setattr(typst, "compile", strictly)


def chapter_saying(text, **fields):
    return make_report([Chapter(chapter=0, title="One", summary=text)], **fields)


@pytest.mark.usefixtures("no_system_fonts", "boxes_are_errors")
@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("zh", "潮水推动石磨"),
        ("zh-TW", "潮水推動石磨"),
        ("ja", "潮が臼を回す"),
        ("ko", "물레방아"),
        ("ru", "Мельница"),
        ("en", "Mill 磨 μύλος"),
    ],
)
def test_these_scripts_need_no_font_on_the_machine(language, text):
    words = shown(report_saying(text, language=language), "pdf")
    assert text in words and "U+" not in words


@pytest.mark.usefixtures("no_system_fonts", "boxes_are_errors")
def test_a_character_with_no_font_is_spelt_out_and_explained():
    words = shown(chapter_saying("Flour 🦀 and \ue000 and กังหันน้ำ ขึ้นลง end"), "pdf")
    assert "Flour [U+1F980] and [U+E000] and [U+0E01…] end" in words
    assert "Characters with no font appear as codes" in words


@pytest.mark.usefixtures("no_system_fonts", "boxes_are_errors")
def test_the_explanation_is_in_english_when_its_own_script_has_no_font():
    report = chapter_saying("กังหันน้ำ", language="th")
    report.labels.no_font = "ไม่มีแบบอักษร {example}"
    assert "Characters with no font appear as codes" in shown(report, "pdf")


def test_typst_markup_stays_text():
    text = '#panic("x") $x$ *b* @ref <l> ] // c'
    assert text in shown(report_saying(text), "pdf")


def test_a_word_longer_than_the_line_stays_on_the_page():
    assert shown(chapter_saying("z" * 400), "pdf").count("z") == 400
    with pypdfium2.PdfDocument(render(chapter_saying("z" * 400), "pdf")) as pdf:
        assert all(shape.get_bounds()[2] < pdf[1].get_width() for shape in pdf[1].get_objects())


def test_it_has_contents_page_numbers_and_no_date():
    with pypdfium2.PdfDocument(render(full_report(), "pdf")) as pdf:
        assert "The Wheel 2" in pdf[0].get_textpage().get_text_range()
        assert pdf[1].get_textpage().get_text_range().split()[-1] == "2"
        assert pdf.get_metadata_dict(skip_empty=True).keys() == {"Title", "Author", "Creator"}


def test_a_long_report_lists_parts_in_its_contents_and_every_chapter_in_its_outline():
    report = long_report(48, parts=4)
    for chapter in report.chapters:
        chapter.key_points = chapter.sentences = []
    with pypdfium2.PdfDocument(render(report, "pdf")) as pdf:
        contents = pdf[1].get_textpage().get_text_range()
        assert "Book 4" in contents and "Chapter 12" not in contents
        assert sum(mark.level == 2 for mark in pdf.get_toc()) == 48
