"""How a sentence leads to its passages: by a numbered note on paper, and by a pop-up on a web page."""

from collections.abc import Iterator
from dataclasses import dataclass

from bookgist.export.citations import Citations, repeats
from bookgist.export.document import (
    Block,
    Claims,
    Document,
    Heading,
    Link,
    Note,
    Notes,
    Sentence,
    sentences_of,
    unfolded,
)
from bookgist.export.text import ITALICS, Text, plain, rich, shorten
from bookgist.report.content import Evidence

_PASSAGES_IN_A_NOTE = 3
_NOTES_IN_A_BLOCK = 40
_NOTE_COLUMNS, _EXCERPT_COLUMNS = 30, 140  # How much of a passage a note shows, and a pop-up's list.
_QUOTATION_MARKS = "\"'“”‘’«»„「」『』 "


def number_notes(blocks: list[Block], cite: Citations) -> Iterator[Notes]:
    """Gives each cited sentence its number, and yields the notes. Numbers start again at each heading."""
    for group, (heading, sentences) in enumerate(_by_heading(blocks), 1):
        notes: dict[str, Note] = {}
        for sentence in sentences:
            if text := _locate(sentence, heading.chapter, cite):
                number = len(notes) + 1
                note = notes.setdefault(text, Note(number, text, f"note-{group}-{number}"))
                sentence.number, sentence.anchor = note.number, note.anchor
        title = "".join(heading.text) if heading.chapter is None else cite.name(heading.chapter)
        listed = list(notes.values())
        for start in range(0, len(listed), _NOTES_IN_A_BLOCK):
            yield Notes("" if start else title, listed[start : start + _NOTES_IN_A_BLOCK])


def _by_heading(blocks: list[Block]) -> list[tuple[Heading, list[Sentence]]]:
    groups: list[tuple[Heading, list[Sentence]]] = []
    for block in blocks:
        if isinstance(block, Heading):
            groups.append((block, []))
        elif not (isinstance(block, Claims) and block.shape == "minor"):
            groups[-1][1].extend(sentences_of(block))
    return groups


def _locate(sentence: Sentence, chapter: int | None, cite: Citations) -> str:
    """Returns a note's text. It omits what the reader has: the chapter above, or the sentence's own words."""
    shown = passages = sentence.evidence
    if (more := len(passages) - _PASSAGES_IN_A_NOTE) > 0:
        shown = [passages[0], passages[len(passages) // 2], passages[-1]]
    places = []
    for passage in shown:
        place = cite.page(passage) if passage.chapter == chapter else cite.brief.place(passage).text
        chapter = passage.chapter
        is_own = repeats("".join(sentence.text), passage.quote)
        words = "" if is_own else f"“{_opening(passage, _NOTE_COLUMNS).strip(_QUOTATION_MARKS)}”"
        places.append(" ".join(filter(None, (place, words))))
    text = "; ".join(dict.fromkeys(filter(None, places)))
    return f"{text} (+{more})" if text and more > 0 else text


def _opening(passage: Evidence, columns: int) -> str:
    return shorten(ITALICS.sub(r"\1", plain(passage.quote)), columns)


@dataclass
class Passage:
    anchor: str
    text: Text
    excerpt: str
    place: Link


class Popups:
    """Gives each cited sentence the anchor of a pop-up: its one passage, or the list of its several.

    A passage is held once, however many sentences cite it.
    """

    def __init__(self, document: Document, cite: Citations) -> None:
        self._cite = cite
        self.passages: dict[Evidence, Passage] = {}
        self.lists: dict[tuple[Evidence, ...], tuple[str, list[Passage]]] = {}
        for block in unfolded([*document.opening, *document.blocks]):
            for sentence in sentences_of(block):
                if sentence.evidence:
                    sentence.anchor = self._anchor(tuple(dict.fromkeys(sentence.evidence)))

    def _anchor(self, evidence: tuple[Evidence, ...]) -> str:
        passages = [self._passage(each) for each in evidence]
        if len(passages) == 1:
            return passages[0].anchor
        return self.lists.setdefault(evidence, (f"l{len(self.lists)}", passages))[0]

    def _passage(self, evidence: Evidence) -> Passage:
        if evidence not in self.passages:
            excerpt, place = _opening(evidence, _EXCERPT_COLUMNS), self._cite.place(evidence)
            self.passages[evidence] = Passage(f"p{len(self.passages)}", rich(evidence.quote), excerpt, place)
        return self.passages[evidence]
