"""Flash cards, as the tab-separated file that Anki 2.1.54 and later imports.

Anki matches a row to an existing note by its GUID. Ours comes from the book, the language and the
report's front, so importing again, after an edit or from another style, updates a card and keeps its
schedule.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import NamedTuple
from unicodedata import category

from bookgist.export import markup
from bookgist.export.citations import Citations, repeats
from bookgist.export.layout import lay_out, main_people
from bookgist.export.text import plain, rich
from bookgist.report.cards import Flashcard, first_chapter, flashcards
from bookgist.report.content import Entry, Report

_MOST_QUOTES = 2
# A collection names its Basic note type in the language that it was made in. Anki skips a `#notetype`
# line that names no type of the collection, and obeys the last one that does, so the file lists them all.
_BASIC = (
    "Alap", "Basies", "Basilare", "Basique", "Basis", "Baza", "Bunúsach", "Bàsica", "Básica",
    "Básico", "Cơ bản", "De bază", "Einfach", "Elementari", "Grundläggande", "Grundlæggende",
    "Grunnleggende", "Oddiy", "Oinarrizkoa", "Osnovna", "Perusmalli", "Podstawowy", "Põhimudel",
    "Temel", "Základní", "Základný", "sampu", "Βασικό", "Базавая", "Базовий", "Основен", "Основно",
    "Простая", "Қарапайым", "Үндсэн", "Հիմնական", "בסיסי", "עיקרדיק", "أساسي", "ئاساسى", "ମୌଳିକ",
    "พื้นฐาน", "基本", "基本型", "问答题", "Basic",
)  # fmt: skip


class _Row(NamedTuple):
    tag: str
    key: str  # the front as the report has it
    chapter: int | None
    entry: Entry  # Its name is the front that is shown.


def render(report: Report) -> bytes:
    return render_deck(report, [(card.front, card) for card in flashcards(report)])


def render_deck(report: Report, cards: Iterable[tuple[str, Flashcard]]) -> bytes:
    """`cards` stand in for the report's questions and terms. Each comes with its front before any edit."""
    citations = Citations(report)
    title = plain(report.title)
    deck = title.replace("::", ":") or plain(report.labels.study_notes)  # two colons would start a subdeck
    chapter_tags = {
        chapter: f"bookgist::chapter::{_tag(deck) or 'book'}::{_tag(name)}"
        for chapter, name in citations.numbered().items()
    }
    out = io.StringIO()
    out.write("#separator:Tab\n#html:true\n#guid column:3\n#deck column:4\n#tags column:5\n")
    document = lay_out(report, interactive=True)
    gaps = [f"{document.labels['gaps']} — {gap}" for gap in document.gaps]
    notes = [f"{document.title} · {document.subtitle}", *document.notices, *gaps, *document.first_page]
    # Anki takes "#name:value" for a setting, and skips any other line that starts with "#".
    out.writelines(f"# Bookgist: {note}\n" for note in notes)
    out.writelines(f"#notetype:{name}\n" for name in _BASIC)
    rows = csv.writer(out, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL)
    seen = set()
    for tag, key, chapter, entry in _rows(report, list(cards)):
        identity = (title, plain(report.author or ""), report.language, tag, plain(key).casefold())
        guid = sha256("\n".join(identity).encode()).hexdigest()[:20]
        if any(front := rich(entry.name)) and guid not in seen:
            seen.add(guid)
            fields = (markup.rich(front), _back(entry, citations))
            tags = [f"bookgist::{tag}", *([chapter_tags[chapter]] if chapter in chapter_tags else [])]
            rows.writerow([*map(_inert, fields), guid, deck, " ".join(tags)])
    return out.getvalue().encode()


def _rows(report: Report, cards: list[tuple[str, Flashcard]]) -> Iterator[_Row]:
    def of_kind(kind: str) -> Iterator[_Row]:
        for key, card in cards:
            if card.kind == kind:
                yield _Row(kind, key, card.chapter, Entry(name=card.front, text=card.back, **dict(card)))

    def row(tag: str, entry: Entry) -> _Row:
        return _Row(tag, entry.name, first_chapter(entry.evidence), entry)

    yield from of_kind("question")
    yield from (row("person", person.entry) for person in main_people(report))
    yield from (row("concept", concept.entry) for concept in report.concepts)
    yield from of_kind("term")
    for output in report.custom:
        tag = "_".join(re.findall(r"\w+", output.name))  # It is part of the GUID, so it must not change.
        yield from (row(f"custom::{tag}", entry) for entry in output.entries)


def _tag(text: str) -> str:
    """Keeps letters, their marks and digits. A space would start another tag, and two colons a level."""
    return "_".join("".join(each if category(each)[0] in "LMN" else " " for each in text).split())


def _back(entry: Entry, citations: Citations) -> str:
    labels = citations.labels
    quotes = [
        (None if repeats(entry.text, passage.quote) else rich(passage.quote), citations.place(passage).text)
        for passage in entry.evidence[:_MOST_QUOTES]
    ]
    return markup.fill(
        "card.html",
        original=plain(entry.original or ""),
        text=rich(entry.text),
        aliases=plain(labels.fill("aliases", names=" · ".join(entry.aliases))) if entry.aliases else "",
        warning="" if entry.evidence else plain(labels.no_quote),
        quotes=quotes,
    ).strip()


def _inert(field: str) -> str:
    """Anki finds [sound:…], [latex], \\(…\\) and {{c1::…}} in a field's HTML."""
    return str(field).translate({ord(mark): f"&#{ord(mark)};" for mark in "[\\{"})
