"""Reports about invented books, for testing what shows them."""

import random

from bookgist.report.content import (
    Chapter,
    Concept,
    Evidence,
    Gap,
    Listing,
    Paragraph,
    Report,
    Section,
    Source,
    Statement,
    StudyNote,
    Summary,
    Term,
)
from bookgist.report.labels import Labels, built_in_labels

GAP_OPENING = "On the ninth night the gauge froze"


def evidence(chapter, quote, page=None):
    return [Evidence(chapter=chapter, start=0, end=len(quote), quote=quote, page=page)]


def make_report(chapters=(), language="en", **fields):
    defaults = {
        "title": "The Tide Mill",
        "book_language": language,
        "style": "chapters",
        "kind": "nonfiction",
        "model": "small-model",
        "labels": built_in_labels(language) or Labels(),
        "sources": [Source(chapter=c.chapter, title=c.title, part=c.part) for c in chapters],
    }
    return Report(**{**defaults, **fields}, chapters=list(chapters), language=language)


def full_report(**changes):
    """Every output and every kind of block. Both parts have a chapter called "Beginnings"."""
    pond = evidence(1, "The pond fills twice a day, whether or not anyone is awake to see it.", "12")
    wheel = evidence(2, "Below a yard of head the wheel merely sulks.", "31")
    chapters = [
        Chapter(
            chapter=1,
            title="Beginnings",
            part="Water",
            summary="A tide mill stores the flood in a pond.\n\nIt spends that water on the ebb.",
            key_points=[
                Statement(text="The tide refills the pond unattended.", evidence=pond),
                Statement(text="Millers slept in four-hour shifts."),
            ],
        ),
        Chapter(
            chapter=2,
            title="The Wheel",
            part="Water",
            summary="Power depends on the head, which `head()` computes.",
            sections=[Section(title="Paddles", summary="Flat boards waste half of the flow.")],
            key_points=[Statement(text="A low head stalls the mill.", evidence=wheel)],
            listings=[
                Listing(kind="code", syntax="python", text="def head(pond, sea):\n    return pond - sea"),
                Listing(kind="formula", text=r"E = \frac{1}{2} \rho g A h^2", caption="Energy of one tide"),
            ],
        ),
        Chapter(chapter=4, title="Beginnings", part="Grain", summary="Wheat arrives by barge."),
        Chapter(chapter=5, title="Stones", part="Grain", summary="The stones are dressed each spring."),
    ]
    fields = {
        "author": "Ida Marrow",
        "subjects": ["Milling", "Tides"],
        "summary": Summary(
            paragraphs=[
                Paragraph(heading="The idea", text="The moon can grind flour.", chapters=[1, 2, 4]),
                Paragraph(text="Upkeep decides the profit.", chapters=[1, 5]),
            ]
        ),
        "concepts": [Concept(name="Head", explanation="The drop from pond to sea.", evidence=wheel)],
        "study_notes": [
            StudyNote(
                chapter=1,
                idea="The mill keeps the moon's hours.",
                question="How often can the mill run?",
                answer="Once on each ebb.",
                evidence=pond,
            )
        ],
        "glossary": [
            Term(term="Sluice", original="Siel", definition="The gate that holds the pond.", evidence=pond),
            Term(term="Ebb", definition="The falling tide."),
        ],
        "gaps": [
            Gap(missing="passage", reason="refused", chapters=[2], passage=evidence(2, GAP_OPENING)[0]),
            Gap(missing="study_notes", reason="unusable", chapters=[4, 5]),
        ],
    }
    return make_report(chapters, **{**fields, **changes})


def report_saying(text, **changes):
    """A report with `text` wherever the book or the model has a say."""
    quoted = evidence(0, f"{text} q", text)
    chapter = Chapter(
        chapter=0,
        title=text,
        part=text,
        summary=text,
        sections=[Section(title=text, summary=text)],
        key_points=[Statement(text=text, evidence=quoted), Statement(text=text)],
        listings=[Listing(kind="code", text=text, caption=text, syntax=text)],
    )
    fields = {
        "title": text,
        "author": text,
        "subjects": [text],
        "model": text,
        "summary": Summary(paragraphs=[Paragraph(text=text, heading=text, chapters=[0])]),
        "concepts": [Concept(name=text, explanation=text, evidence=quoted)],
        "study_notes": [StudyNote(chapter=0, idea=f"{text} i", question=text, answer=text, evidence=quoted)],
        "glossary": [Term(term=text, original=f"{text} o", definition=text, evidence=quoted)],
        "gaps": [Gap(missing="passage", reason="refused", passage=quoted[0])],
    }
    return make_report([chapter], **{**fields, **changes})


def long_report(chapters, parts=15, **changes):
    """Five quoted key points in each chapter, in sentences that never repeat."""
    dice = random.Random(0)
    words = ["".join(dice.choices("eeettaaooinnsshrdlucmwfgypb", k=dice.randint(2, 8))) for _ in range(5000)]

    def say(length):
        return " ".join(dice.choices(words, k=length)).capitalize() + "."

    size = -(-chapters // (parts or 1))
    made = [
        Chapter(
            chapter=index,
            title=f"Chapter {index % size + 1}",
            part=f"Book {index // size + 1}" if parts else None,
            summary=say(80),
            key_points=[Statement(text=say(18), evidence=evidence(index, say(26))) for _ in range(5)],
        )
        for index in range(chapters)
    ]
    fields = {
        "summary": Summary(paragraphs=[Paragraph(text=say(500), chapters=list(range(chapters)))]),
        "concepts": [
            Concept(name=say(2)[:-1], explanation=say(30), evidence=evidence(index, say(26)))
            for index in range(0, chapters, 15)
        ],
        "glossary": [
            Term(term=say(1)[:-1], definition=say(18), evidence=evidence(index, say(26)))
            for index in range(0, chapters, 3)
        ],
    }
    return make_report(made, **{**fields, **changes})
