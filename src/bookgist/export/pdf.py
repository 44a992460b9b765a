"""The report typeset by Typst, a piece at a time.

Typst holds about 1 MB for each page that it lays out. So the body is cut into pieces, each typeset
alone, and their pages are bound into a frame that has the first page, the contents and the page numbers.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from importlib.resources import files
from pathlib import Path

import typst

from bookgist.export import fonts, formula, people_map
from bookgist.export.document import Block, Document, Drawing, Formula, Heading, Note, Sentence
from bookgist.export.layout import lay_out
from bookgist.export.pdf_binding import Body, Mark
from bookgist.export.pdf_pieces import cut
from bookgist.export.text import ITALICS, plain
from bookgist.report.content import Report
from bookgist.report.labels import Labels

_ACCENTS = {"executive": "#245a9b", "technical": "#0f6b62", "study": "#6546a8", "chapters": "#9c3f26"}
_LONG = 100  # headings
_CONTENTS_LINES = 45  # About one page.
_PIECE_SIZE = 250_000  # characters of JSON, or about 50 pages

# All reports share two threads. A lock would not bound memory, since each thread keeps what it has freed.
_THREADS = ThreadPoolExecutor(2, thread_name_prefix="typesetter")


def render(report: Report) -> bytes:
    document = lay_out(report)
    blocks = document.blocks
    pieces = cut(blocks, _PIECE_SIZE, lambda block: len(_as_json(block)))
    typesetter = _Typesetter(report, document)
    body = Body(_THREADS.map(typesetter.piece, pieces))
    headings = [block for block in blocks if isinstance(block, Heading)]
    return body.bind(_THREADS.submit(typesetter.frame, body.marks(headings)).result())


class _Typesetter:
    """Typesets the parts of one report, all with the same fonts and style."""

    def __init__(self, report: Report, document: Document) -> None:
        self._front = vars(replace(document, divisions=[]))
        self._fonts, self._missing = fonts.choose(_as_json(document))
        headings = sum(1 + len(division.subheadings) for division in document.divisions)
        self._setup = {
            "accent": _ACCENTS[report.style],
            "report": _typography(document.language, document.book_language),
            "book": _typography(document.book_language, document.language),
            "italics": ITALICS.pattern,
            "long": headings > _LONG,
            "contents_depth": 2 if headings > _CONTENTS_LINES else 3,
            "notices": [_font_notice(report.labels, self._missing)] if self._missing else [],
        }

    def piece(self, blocks: list[Block]) -> bytes:
        as_json = partial(_as_json, {**self._front, "blocks": blocks})
        try:
            return self._typeset("piece.typ", as_json())
        except typst.TypstError:
            # Formulas are the one thing whose shape the book controls. None is worth the whole report.
            return self._typeset("piece.typ", as_json(formulas=False))

    def frame(self, pages: list[list[Mark]]) -> bytes:
        return self._typeset("frame.typ", _as_json({**self._front, "pages": pages}))

    def _typeset(self, template: str, text: str) -> bytes:
        try:
            return typst.compile(
                Path(str(files(__package__).joinpath("templates", template))),
                font_paths=self._fonts,
                sys_inputs={
                    "document": fonts.spell_out(text, self._missing) if self._missing else text,
                    "setup": json.dumps(self._setup),
                },
                pdf_tags=False,
            )
        finally:
            _clear_layout_cache()


def _as_json(content: object, *, formulas: bool = True) -> str:
    def as_data(part: object) -> object:
        if isinstance(part, Formula):
            return {**vars(part), "tree": formula.parse(part.tex) if formulas else None}
        if isinstance(part, Sentence):
            return part.text, part.number, part.warning, part.space
        if isinstance(part, Note):
            return part.number, part.text
        if isinstance(part, Drawing):
            families = fonts.families(part.map.language, part.map.language)
            svg = people_map.svg(part.map, ", ".join(f"'{family}'" for family in families))
            return {"kind": part.kind, "svg": svg, "width": part.map.frame[2], "caption": part.map.caption}
        return vars(part)

    return json.dumps(content, default=as_data, ensure_ascii=False)


def _clear_layout_cache() -> None:
    """Frees memory. Typst drops a cached layout only after ten compilations that do not use it."""
    nothing = typst.Fonts(include_system_fonts=False, include_embedded_fonts=False)
    for _ in range(11):
        typst.compile(b"", font_paths=nothing)


def _typography(language: str, other_language: str) -> dict[str, object]:
    first, *subtags = language.lower().split("-")
    is_cjk = fonts.cjk_family(language) is not None
    region = next((subtag for subtag in subtags if len(subtag) == 2 and subtag.isalpha()), None)
    return {
        "fonts": fonts.families(language, other_language),
        "lang": first,
        "region": region or ("tw" if "hant" in subtags else None),
        "size": 10 if is_cjk else 11,
        "leading": 0.85 if is_cjk else 0.62,
    }


def _font_notice(labels: Labels, missing: set[str]) -> str:
    """Returns the notice about missing fonts, in English if its own language has no font."""
    example = fonts.spell_out(min(missing), missing)
    notice = plain(labels.fill("no_font", example=example))
    return Labels().fill("no_font", example=example) if fonts.choose(notice)[1] else notice
