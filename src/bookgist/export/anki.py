"""Flash cards, as the tab-separated file that Anki 2.1.54 and later imports.

Anki matches a row to an existing note by its GUID. Ours comes from the book, the language and the
card's front, so importing again, even from another style, updates a card and keeps its schedule.
"""

import csv
import io
import re
from collections.abc import Iterator
from hashlib import sha256

from bookgist.export import markup
from bookgist.export.citations import Citations, repeats
from bookgist.export.layout import lay_out, main_people
from bookgist.export.text import plain, rich
from bookgist.report.content import Entry, Report

_MOST_QUOTES = 2


def render(report: Report) -> bytes:
    citations = Citations(report)
    title = plain(report.title)
    deck = title.replace("::", ":") or plain(report.labels.study_notes)  # two colons would start a subdeck
    out = io.StringIO()
    out.write("#separator:Tab\n#html:true\n#notetype:Basic\n#guid column:3\n#deck column:4\n#tags column:5\n")
    document = lay_out(report, interactive=True)
    gaps = [f"{document.labels['gaps']} — {gap}" for gap in document.gaps]
    notes = [f"{document.title} · {document.subtitle}", *document.notices, *gaps, *document.first_page]
    # Anki takes "#name:value" for a setting, and skips any other line that starts with "#".
    out.writelines(f"# Bookgist: {note}\n" for note in notes)
    rows = csv.writer(out, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL)
    seen = set()
    for tag, entry in _cards(report):
        front = rich(entry.name)
        identity = (title, plain(report.author or ""), report.language, tag, "".join(front).casefold())
        guid = sha256("\n".join(identity).encode()).hexdigest()[:20]
        if any(front) and guid not in seen:
            seen.add(guid)
            fields = (markup.rich(front), _back(entry, citations))
            rows.writerow([*map(_inert, fields), guid, deck, f"bookgist::{tag}"])
    return out.getvalue().encode()


def _cards(report: Report) -> Iterator[tuple[str, Entry]]:
    """Yields each card's tag, and an entry whose name is the card's front."""
    for note in report.study_notes:
        yield "question", Entry(name=note.question, text=note.answer, evidence=note.evidence)
    yield from (("person", person.entry) for person in main_people(report))
    yield from (("concept", concept.entry) for concept in report.concepts)
    yield from (("term", term.entry) for term in report.glossary)
    for output in report.custom:
        tag = "_".join(re.findall(r"\w+", output.name))  # A space would start another tag.
        yield from ((f"custom::{tag}", entry) for entry in output.entries)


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
