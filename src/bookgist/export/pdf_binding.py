"""Binds typeset pieces into one PDF, by printing their pages on the blank pages of a frame."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, PdfObject, StreamObject, TextStringObject

from bookgist.export.document import Heading

Mark = tuple[Heading, float]  # with its distance from the top of the page, in points


class Body:
    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces = [PdfReader(BytesIO(piece)) for piece in pieces]

    def marks(self, headings: list[Heading]) -> list[list[Mark]]:
        """For each page, the headings on it. Typst names a destination after each heading's anchor."""
        pages: list[list[Mark]] = []
        places = {}
        for piece in self._pieces:
            for anchor, place in piece.named_destinations.items():
                number = piece.get_destination_page_number(place) or 0
                places[anchor] = len(pages) + number, piece.pages[number].mediabox.top - (place.top or 0)
            pages += [[] for _ in piece.pages]
        for heading in headings:
            number, top = places[heading.anchor]
            pages[number].append((heading, top))
        return pages

    def bind(self, frame: bytes) -> bytes:
        """The frame ends with one blank page for each page of the body."""
        pages = [page for piece in self._pieces for page in piece.pages]
        pdf = PdfWriter(clone_from=BytesIO(frame), keep_initial_header=True)
        save, restore = (_stream(pdf, operators) for operators in (b"q\n", b"\nQ /Number Do"))
        for blank, page in zip(pdf.pages[len(pdf.pages) - len(pages) :], pages, strict=True):
            _print_on(blank, page, pdf, save, restore)
        pdf.write(bound := BytesIO())
        return bound.getvalue()


def _print_on(blank: Any, page: Any, pdf: PdfWriter, save: PdfObject, restore: PdfObject) -> None:
    """Unlike pypdf's `merge_page`, this never parses the page's contents, and so takes almost no time."""
    number = blank["/Contents"]  # As a form, it keeps its own names for fonts and colours.
    _set(number, Subtype=NameObject("/Form"), BBox=blank["/MediaBox"], Resources=blank.raw_get("/Resources"))
    resources = DictionaryObject(page["/Resources"].clone(pdf))
    forms = DictionaryObject(resources.get("/XObject", DictionaryObject()).get_object())
    _set(forms, Number=blank.raw_get("/Contents"))
    _set(resources, XObject=forms)
    text = page.raw_get("/Contents").clone(pdf)
    _set(blank, Resources=resources, Contents=ArrayObject([save, text, restore]))
    if "/Annots" in page:
        _set(blank, Annots=ArrayObject(_turned_inward(link.clone(pdf)) for link in page["/Annots"]))


def _turned_inward(reference: Any) -> Any:
    link = reference.get_object()
    _set(link, Dest=TextStringObject(link.pop("/A")["/URI"].removeprefix("#")))
    return reference


def _stream(pdf: PdfWriter, data: bytes) -> PdfObject:
    stream = StreamObject()
    stream.set_data(data)
    return pdf._add_object(stream)  # pypdf has no public way to add an object.


def _set(dictionary: DictionaryObject, **entries: PdfObject) -> None:
    dictionary.update({NameObject(f"/{name}"): value for name, value in entries.items()})
