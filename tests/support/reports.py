"""Reports about invented books, for testing what shows them."""

import random

from bookgist.report.content import (
    Chapter,
    Concept,
    CustomOutput,
    Entry,
    Evidence,
    Gap,
    Listing,
    Overview,
    Paragraph,
    Part,
    Person,
    Relation,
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


def said(text, *passages):
    return Statement(text=text, evidence=[each for passage in passages for each in passage])


def guide_report(**changes):
    """`full_report` with its overview, parts, people, custom output, quiz and cited sentences."""
    report = full_report(gaps=[])
    pond, wheel = (chapter.key_points[0].evidence for chapter in report.chapters[:2])
    barge = evidence(4, "Ann Reed poled the barge up the creek at dawn, with her father asleep on the sacks.")
    for chapter in report.chapters:
        passage = {1: pond, 2: wheel}.get(chapter.chapter, barge)
        chapter.sentences = [said(text, passage) for text in chapter.summary.split("\n\n")]
    report.chapters[1].sections[0].sentences = [said("Flat boards waste half of the flow.", wheel)]
    for paragraph in report.summary.paragraphs:
        paragraph.sentences = [said(paragraph.text, pond, wheel)]
    report.study_notes[0].wrong_answers = ["Only at noon.", "Without a pause.", "When the wind blows."]
    about = [said("A history of one mill.", pond, wheel, barge), said("It ran for a century.", wheel)]
    ann = [said("The miller.", barge), said("She buys the mill.", pond)]
    fields = {
        "overview": Overview(
            text="A history of one mill. It ran for a century.",
            sentences=about,
            takeaways=[said("Free power is not cheap.", wheel)],
        ),
        "parts": [
            Part(title=title, chapters=chapters, summary=text, sentences=[said(text, passage)])
            for title, chapters, text, passage in [
                ("Water", [1, 2], "The power comes from the sea.", pond),
                ("Grain", [4, 5], "The trade comes from the farms.", barge),
            ]
        ],
        "people": [
            Person(
                name="Ann Reed",
                aliases=["the Widow"],
                description="The miller. She buys the mill.",
                sentences=ann,
                relations=[Relation(to="Old Reed", text="father")],
                chapters=[1, 2, 5],
                evidence=barge,
            ),
            Person(name="Old Reed", description="A bargeman.", chapters=[4], evidence=barge),
        ],
        "custom": [
            CustomOutput(
                name="Action items", entries=[Entry(name="Dredge", text="Clear the silt.", evidence=pond)]
            )
        ],
    }
    return report.model_copy(update={**fields, **changes})


def cast(names, relations=3, texts=("friend", "sworn enemy", "former captain and guardian")):
    """People who are each related to a few others, and most often to the first ones."""
    dice = random.Random(len(names))
    return [
        Person(
            name=name,
            description=f"{name} works at the mill.",
            evidence=evidence(1, f"There stood {name}, white with flour."),
            chapters=[1],
            relations=[
                Relation(to=other, text=dice.choice(texts))
                for other in dice.choices(names, [1 / rank for rank in range(1, len(names) + 1)], k=relations)
            ],
        )
        for name in names
    ]


def report_saying(text, **changes):
    """A report with `text` wherever the book or the model has a say."""
    quoted = evidence(0, f"{text} q", text)
    cited = [said(text, quoted, evidence(0, f"{text} r"))]
    chapter = Chapter(
        chapter=0,
        title=text,
        part=text,
        summary=text,
        sentences=cited,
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
        "overview": Overview(text=text, sentences=cited, takeaways=cited),
        "parts": [Part(title=text, chapters=[0], summary=text, sentences=cited)],
        "people": [
            Person(
                name=f"{text} {one}",
                aliases=[f"{text} n"],
                description=text,
                relations=[Relation(to=f"{text} {other}", text=text)],
                chapters=[0],
                evidence=quoted,
            )
            for one, other in ("ab", "ba")
        ],
        "custom": [CustomOutput(name=text, entries=[Entry(name=text, text=text, evidence=quoted)])],
        "concepts": [Concept(name=text, explanation=text, evidence=quoted)],
        "study_notes": [
            StudyNote(
                chapter=0,
                idea=f"{text} i",
                question=text,
                answer=text,
                evidence=quoted,
                wrong_answers=[f"{text} w"],
            )
        ],
        "glossary": [Term(term=text, original=f"{text} o", definition=text, evidence=quoted)],
        "gaps": [Gap(missing="passage", reason="refused", passage=quoted[0])],
    }
    return make_report([chapter], **{**fields, **changes})


def long_report(chapters, parts=15, **changes):
    """Ten cited sentences and nearly three people for each chapter, in words that never repeat."""
    dice = random.Random(0)
    words = ["".join(dice.choices("eeettaaooinnsshrdlucmwfgypb", k=dice.randint(2, 8))) for _ in range(5000)]

    def say(length):
        return " ".join(dice.choices(words, k=length)).capitalize() + "."

    passages = [[evidence(index, say(50)) for _ in range(10)] for index in range(chapters)]

    def cited(count, among, most):
        """Sentences that each rest on up to `most` passages from these chapters."""
        chosen = (sorted(dice.choices(among, k=dice.randint(1, most))) for _ in range(count))
        return [said(say(17), *(dice.choice(passages[index]) for index in each)) for each in chosen]

    def text(sentences):
        return " ".join(sentence.text for sentence in sentences)

    size = -(-chapters // (parts or 1))
    everywhere = list(range(chapters))
    made = [
        Chapter(
            chapter=index,
            title=f"Chapter {index % size + 1}",
            part=f"Book {index // size + 1}" if parts else None,
            sentences=(sentences := cited(5, [index], 3)),
            summary=text(sentences),
            key_points=cited(5, [index], 1),
        )
        for index in everywhere
    ]
    people = cast([say(2)[:-1] for _ in range(chapters * 11 // 4)])
    for rank, person in enumerate(people, 1):
        person.chapters = sorted(dice.sample(everywhere, max(1, chapters // (rank + 1))))
        person.sentences = cited(4 if rank < 20 else 1, person.chapters, 3)
        person.description = text(person.sentences)
    about, summary = cited(4, everywhere, 10), cited(30, everywhere, 10)
    fields = {
        "overview": Overview(text=text(about), sentences=about, takeaways=cited(7, everywhere, 10)),
        "summary": Summary(
            paragraphs=[Paragraph(text=text(summary), sentences=summary, chapters=everywhere)]
        ),
        "parts": [
            Part(
                title=f"Book {start // size + 1}",
                chapters=(run := everywhere[start : start + size]),
                sentences=(sentences := cited(10, run, 6)),
                summary=text(sentences),
            )
            for start in range(0, chapters if parts else 0, size)
        ],
        "people": people,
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
