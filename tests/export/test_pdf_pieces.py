"""A report cut into many small pieces is still one document."""

import io
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pypdf
import pypdfium2
import pytest
import typst
from support.exports import render
from support.reports import full_report, long_report

from bookgist.export import pdf
from bookgist.export.document import Claim, Claims, Heading, Label, Prose
from bookgist.export.pdf_pieces import cut
from bookgist.report.content import Paragraph, StudyNote


@pytest.fixture(scope="module")
def report():
    report = long_report(9, parts=0, style="study", overview=None, people=[])
    report.glossary = long_report(90).glossary
    report.study_notes = [
        StudyNote(chapter=n % 9, idea=f"Idea {n}.", question=f"Question {n}?", answer=f"Answer {n}.")
        for n in range(60)
    ]
    report.summary.paragraphs.append(Paragraph(text="The end.", chapters=[8]))
    return report


def in_pieces(report):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pdf, "_PIECE_SIZE", 8000)
        return render(report, "pdf")


@pytest.fixture(scope="module")
def bound(report):
    return in_pieces(report)


def pages(data):
    """The lines of each page."""
    with pypdfium2.PdfDocument(data) as document:
        return [page.get_textpage().get_text_range().splitlines() for page in document]


def lines_at(data, number, height):
    """What a reader sees first on jumping to this height."""
    with pypdfium2.PdfDocument(data) as document:
        text = document[number].get_textpage()
        return text.get_text_bounded(bottom=height - 40, top=height).splitlines()


def test_no_text_is_lost_repeated_or_moved(report, bound):
    def body(data):
        return "".join("".join(line for lines in pages(data)[1:] for line in lines[:-1]).split())

    whole = render(report, "pdf")
    assert len(pages(bound)) > len(pages(whole))
    assert body(bound) == body(whole)


def test_page_numbers_run_on(bound):
    numbers = [lines[-1] for lines in pages(bound)]
    assert numbers == [str(number + 1) for number in range(len(numbers))]


def test_the_contents_give_the_page_of_each_heading(bound):
    front, *_ = texts = pages(bound)
    entries = [line.rsplit(" ", 1) for line in front[front.index("Contents") + 1 : -1]]
    assert len(entries) == 6 + 3 + 9
    assert all(title in texts[int(number) - 1] for title, number in entries)


def test_the_outline_leads_to_each_heading(bound):
    with pypdfium2.PdfDocument(bound) as document:
        marks = [
            (mark.get_title(), mark.get_dest().get_index(), mark.get_dest().get_view()[1][1])
            for mark in document.get_toc()
        ]
    assert len(marks) == 6 + 3 + 9
    assert all(title in lines_at(bound, number, height) for title, number, height in marks)


def test_a_link_lands_on_its_chapter_in_another_piece(bound):
    landings = []
    document = pypdf.PdfReader(io.BytesIO(bound), strict=True)
    with pypdfium2.PdfDocument(bound) as reader:
        for page in document.pages[1:]:
            for link in page.get("/Annots", []):
                words = reader[page.page_number].get_textpage().get_text_bounded(*map(float, link["/Rect"]))
                place = document.named_destinations[link["/Dest"]]
                chapter = re.search(r"Chapter \d", words)[0]
                assert chapter in lines_at(bound, document.get_destination_page_number(place), place.top)
                landings.append(chapter)
    assert landings == ["Chapter 1", "Chapter 9"]


def test_the_same_report_gives_the_same_bytes(report, bound):
    assert in_pieces(report) == bound


def test_many_reports_at_once_share_two_typesetters(monkeypatch):
    threads, compile_ = set(), typst.compile

    def noting_the_thread(source, **options):
        if "document" in options.get("sys_inputs", {}):
            threads.add(threading.get_ident())
        return compile_(source, **options)

    monkeypatch.setattr(typst, "compile", noting_the_thread)
    with ThreadPoolExecutor(5) as pool:
        assert len(set(pool.map(pdf.render, [full_report()] * 5))) == 1
    assert 1 <= len(threads) <= 2


def entries(block):
    return len(block.claims) if isinstance(block, Claims) else 1


def test_a_piece_starts_at_a_heading_where_it_can():
    chapter = [Heading(2, ("One",), "one"), Prose([]), Label(("b",)), Prose([])]
    assert list(cut(chapter * 5, 11, entries)) == [chapter * 2, chapter * 2, chapter]


def test_a_long_list_is_divided_and_keeps_its_heading():
    blocks = [Heading(1, ("Glossary",), "glossary"), Claims([Claim([])] * 100, "entries")]
    sizes = [sum(map(entries, piece)) for piece in cut(blocks, 20, entries)]
    assert sum(sizes) == 101 and max(sizes) <= 20 and sizes[0] > 1
