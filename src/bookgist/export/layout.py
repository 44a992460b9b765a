"""What each style shows, in what order and with what weight."""

import re
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import accumulate, groupby
from string import ascii_uppercase

from bookgist.export import people_map
from bookgist.export.citations import Citations, chapter_anchor, repeats
from bookgist.export.document import (
    Block,
    Claim,
    Claims,
    Code,
    Depth,
    Division,
    Document,
    Drawing,
    Fold,
    Formula,
    Heading,
    Label,
    Line,
    Link,
    Prose,
    Questions,
    QuizQuestion,
    Remark,
    Sentence,
    sentences_of,
    unfolded,
)
from bookgist.export.notes import number_notes
from bookgist.export.text import direction, language_tag, line, lines, plain, rich
from bookgist.report.content import (
    Chapter,
    Entry,
    Evidence,
    Listing,
    Person,
    Report,
    Statement,
    StudyNote,
    Style,
)
from bookgist.report.labels import Labels
from bookgist.text.measure import count_words, counts_characters

_WORDS_A_MINUTE, _CHARACTERS_A_MINUTE = 230, 400
_BRIEF_MINUTES = 15
_DEPTHS = ("summary", "parts", "chapters")
_PLACED_LABELS = ("gaps", "contents", "reading_time", "answer", "click", "close")


@dataclass(frozen=True)
class Plan:
    order: str  # The divisions, with spaces between them.
    brief: bool = False  # What does not fit a quarter of an hour is an appendix, and key points are folded.
    sections_first: bool = False  # Sections and listings stand open, ahead of the key points.


PLANS: dict[Style, Plan] = {
    "executive": Plan("summary custom parts concepts people chapters study_notes glossary", brief=True),
    "technical": Plan(
        "summary parts concepts chapters custom glossary people study_notes", sections_first=True
    ),
    "study": Plan("summary parts people concepts chapters custom glossary study_notes"),
    "chapters": Plan("summary parts chapters people concepts custom study_notes glossary"),
}


_shared: dict[int, tuple[threading.Lock, dict[bool, Document]]] = {}  # by the report's `id`


@contextmanager
def shared_layouts(report: Report) -> Iterator[None]:
    """Within the block, all formats draw the same layouts of this report, which must not change."""
    _shared[id(report)] = threading.Lock(), {}
    try:
        yield
    finally:
        del _shared[id(report)]


def lay_out(report: Report, *, interactive: bool = False) -> Document:
    """`interactive` is for a medium that can hide something until the reader opens it. It has no notes."""
    lock, made = _shared.get(id(report)) or (threading.Lock(), {})
    with lock:
        if interactive not in made:
            made[interactive] = _lay_out(report, interactive)
        return made[interactive]


def _lay_out(report: Report, interactive: bool) -> Document:
    plan, cite = PLANS[report.style], Citations(report)
    labels = cite.labels
    builder = BlockBuilder(report, plan, cite, interactive)
    opening = list(builder.opening())
    order = plan.order.split()
    if report.kind == "technical":  # The people of a textbook are mostly passing mentions.
        order.sort(key=lambda name: name == "people")
    divisions = [each for name in order for each in builder.divisions(name) if each.blocks]
    overview = Division(Heading(1, rich(labels.overview), "overview"), opening)
    minutes = {each.heading.anchor: _minutes(each.blocks, report.language) for each in (overview, *divisions)}

    depths = [_depth(overview, minutes, labels, linked=False)] if opening else []
    depths += [_depth(each, minutes, labels) for each in divisions if each.heading.anchor in _DEPTHS]
    if plan.brief:
        _, *totals = accumulate(minutes.values())
        fitting = sum(total <= _BRIEF_MINUTES for total in totals)
        if fitting < len(divisions) and (fitting or opening):
            heading = Heading(1, rich(labels.appendix), "appendix")
            divisions.insert(fitting, Division(heading, [Remark(plain(labels.appendix_note))]))

    subtitle = plain(getattr(labels, f"{report.style}_style") if report.model else labels.highlights)
    document = Document(
        title=plain(report.title) or subtitle,
        author=plain(report.author or ""),
        subtitle=subtitle,
        subjects=[subject for subject in map(plain, report.subjects) if subject],
        notices=cite.notices(),
        gaps=cite.gaps(),
        opening=opening,
        depths=depths,
        labels={name: plain(getattr(labels, name)) for name in _PLACED_LABELS},
        language=language_tag(report.language),
        book_language=language_tag(report.book_language),
        direction=direction(report.language),
        divisions=divisions,
    )
    if not interactive and (
        notes := list(number_notes([overview.heading, *opening, *document.blocks], cite))
    ):
        heading = Heading(1, rich(labels.notes), "notes")
        document.divisions.append(Division(heading, [Remark(plain(labels.notes_key)), *notes]))
    return document


def reading_minutes(report: Report) -> dict[str, int]:
    """Returns how long each depth takes to read on a screen."""
    return {depth.name: depth.minutes for depth in lay_out(report, interactive=True).depths}


def main_people(report: Report) -> list[Person]:
    """Returns those who are shown in full: the first 15, or up to 40 of a very large cast."""
    return report.people[: min(max(15, len(report.people) // 20), 40)]


def _minutes(blocks: list[Block], language: str) -> float:
    """Headings are not counted, so that every format gives the same time."""
    texts: list[str] = []
    for block in unfolded(blocks):
        texts += [piece for sentence in sentences_of(block) for piece in sentence.text]
        if isinstance(block, Claims):
            texts += [piece for claim in block.claims for piece in claim.name]
            texts += [link.text for claim in block.claims for each in claim.lines for link in each]
        elif isinstance(block, Questions):
            texts += [piece for question in block.questions for piece in question.text]
            texts += [piece for question in block.questions for _, text in question.choices for piece in text]
        elif isinstance(block, Code):
            texts.append(block.text)
    speed = _CHARACTERS_A_MINUTE if counts_characters(language) else _WORDS_A_MINUTE
    return count_words(" ".join(texts)) / speed


def _depth(division: Division, minutes: dict[str, float], labels: Labels, *, linked: bool = True) -> Depth:
    name = division.heading.anchor
    whole = max(1, round(minutes[name]))
    if whole < 100:
        time = labels.fill("minutes", minutes=whole)
    else:
        time = labels.fill("hours", hours=whole // 60, minutes=whole % 60)
    return Depth(name, Link("".join(division.heading.text), name if linked else None), whole, plain(time))


@dataclass
class BlockBuilder:
    """Builds the blocks of each division, in a method that has the division's name."""

    report: Report
    plan: Plan
    cite: Citations
    interactive: bool

    @property
    def labels(self) -> Labels:
        return self.cite.labels

    def divisions(self, name: str) -> Iterator[Division]:
        if name == "custom":
            for number, output in enumerate(self.report.custom, 1):
                heading = Heading(1, rich(line(output.name) or self.labels.custom), f"custom-{number}")
                yield Division(heading, self._entries(output.entries))
            return
        # Offline, the sentences are the book's own, so they are not called a summary.
        offline = {"summary": "book_highlights", "chapters": "chapters_style"}
        title = getattr(self.labels, name if self.report.model else offline.get(name, name))
        yield Division(Heading(1, rich(title), name.replace("_", "-")), list(getattr(self, name)()))

    def opening(self) -> Iterator[Block]:
        if overview := self.report.overview:
            yield from self.prose(overview.text, overview.sentences)
            if points := self._points(overview.takeaways):
                yield from (Label(rich(self.labels.takeaways)), *points)

    def summary(self) -> Iterator[Block]:
        if self.report.summary and self.report.summary.corrected:
            yield Remark(plain(self.labels.corrected))
        for paragraph in self.report.summary.paragraphs if self.report.summary else []:
            if line(paragraph.heading):
                yield Label(rich(paragraph.heading))
            yield from self.prose(
                paragraph.text, paragraph.sentences, paragraph.chapters, paragraph.corrected
            )

    def parts(self) -> Iterator[Block]:
        for number, part in enumerate(self.report.parts, 1):
            title = line(part.title) or " · ".join(link.text for link in self.cite.ranges(part.chapters))
            yield Heading(2, rich(title), f"summary-of-part-{number}")
            yield from self.prose(part.summary, part.sentences, part.chapters)

    def chapters(self) -> Iterator[Block]:
        runs = {chapter: part.title for part in self.report.parts for chapter in part.chapters}
        if any(chapter.part for chapter in self.report.chapters):
            runs = {chapter.chapter: chapter.part or "" for chapter in self.report.chapters}
        for part, group in groupby(self.report.chapters, lambda each: line(runs.get(each.chapter, ""))):
            chapters = list(group)
            if part:
                yield Heading(2, rich(part), f"part-{chapters[0].chapter}")
            for chapter in chapters:
                title = rich(line(chapter.title) or self.cite.name(chapter.chapter))
                yield Heading(3 if part else 2, title, chapter_anchor(chapter.chapter), chapter.chapter)
                yield from self.chapter(chapter)

    def people(self) -> Iterator[Block]:
        main = main_people(self.report)
        if drawn := people_map.arrange(self.report):
            yield Drawing(drawn)
        claims = []
        for rank, person in enumerate(main):
            claim = replace(self.entry(person.entry, person.sentences), anchor=people_map.person_anchor(rank))
            claim.lines += self._names("relations", [f"{each.to} ({each.text})" for each in person.relations])
            claim.lines += filter(None, [self.cite.chapters_line("appears", person.chapters)])
            claims.append(claim)
        if claims:
            yield Claims(claims, "entries")
        minor = []
        for person in sorted(self.report.people[len(main) :], key=lambda person: _alphabetical(person.name)):
            minor.append(self.entry(person.entry, person.sentences))
            minor[-1].lines += filter(None, [self.cite.chapters_line("appears", person.chapters, most=3)])
        yield from self._set_aside(self.labels.other_people, [Claims(minor, "minor")] if minor else [])

    def concepts(self) -> list[Block]:
        return self._entries([concept.entry for concept in self.report.concepts])

    def glossary(self) -> list[Block]:
        entries = [term.entry for term in self.report.glossary]
        return self._entries(sorted(entries, key=lambda entry: _alphabetical(entry.name)))

    def study_notes(self) -> Iterator[Block]:
        notes = sorted(self.report.study_notes, key=lambda note: note.chapter)
        if ideas := self._points(self._new_ideas(notes)):
            yield from (Heading(2, rich(self.labels.ideas), "ideas"), *ideas)
        questions = [self._question(note, number) for number, note in enumerate(notes, 1)]
        if not questions:
            return
        yield Heading(2, rich(self.labels.questions), "questions")
        if self.interactive:
            yield Questions(questions)
        else:
            yield Questions([replace(question, answer=None) for question in questions])
            yield Heading(2, rich(self.labels.answers), "answers")
            yield Questions([replace(question, text=("",), choices=[]) for question in questions])

    def _new_ideas(self, notes: list[StudyNote]) -> list[Statement]:
        """Returns the ideas that are not already in their answer, a key point or an earlier idea."""
        said = {each.chapter: [point.text for point in each.key_points] for each in self.report.chapters}
        ideas = []
        for note in notes:
            texts = said.setdefault(note.chapter, [])
            idea = note.idea.casefold()
            if line(idea) and not any(repeats(text.casefold(), idea) for text in (note.answer, *texts)):
                texts.append(note.idea)
                ideas.append(Statement(text=note.idea, evidence=note.evidence))
        return ideas

    def _question(self, note: StudyNote, number: int) -> QuizQuestion:
        """The choices are in the order of their hashes, which is always the same and gives nothing away."""
        question, answer = line(note.question), line(note.answer)
        distinct = {text.casefold(): text for text in (*filter(None, map(line, note.wrong_answers)), answer)}
        texts = list(distinct.values())[-len(ascii_uppercase) :] if len(distinct) > 1 else []
        texts.sort(key=lambda text: sha256(f"{question}\n{text}".encode()).digest())
        letters = dict(zip(texts, ascii_uppercase, strict=False))
        letter = letters.get(answer, "")
        claim = Claim([self._sentence(note.answer, note.evidence)], name=(letter,))
        choices = [(each, rich(text)) for text, each in letters.items()]
        return QuizQuestion(number, rich(question), choices, letter, claim)

    def chapter(self, chapter: Chapter) -> Iterator[Block]:
        labels, corrected = self.labels, chapter.corrected
        points = self._points(chapter.key_points, corrected)
        listings = [_listing(listing) for listing in chapter.listings if listing.text.strip()]
        sections: list[Block] = []
        for section in chapter.sections:
            prose = self.prose(section.summary, section.sentences, corrected=corrected)
            sections += [replace(first, name=rich(section.title)) for first in prose[:1]] + prose[1:]
        if corrected:
            yield Remark(plain(labels.corrected))
        yield from self.prose(chapter.summary, chapter.sentences, corrected=corrected)
        labelled = [Label(rich(labels.key_points)), *points] if points else []
        if self.plan.sections_first:
            yield from sections + listings + labelled
        else:
            yield from (
                self._set_aside(labels.key_points, points + listings)
                if self.plan.brief
                else labelled + listings
            )
            yield from self._set_aside(labels.sections, sections)

    def _set_aside(self, title: str, blocks: list[Block]) -> list[Block]:
        """Returns the blocks folded away or, where nothing folds, under a label."""
        if not blocks:
            return []
        return [Fold(plain(title), blocks)] if self.interactive else [Label(rich(title)), *blocks]

    def _entries(self, entries: list[Entry]) -> list[Block]:
        return [Claims([self.entry(entry) for entry in entries], "entries")] if entries else []

    def entry(self, entry: Entry, sentences: Sequence[Statement] = ()) -> Claim:
        """Lays out a person, a concept, a term or an entry of a custom output."""
        text = line(entry.text)
        prose = self.prose(text, sentences or [Statement(text=text, evidence=entry.evidence)])
        original = plain(entry.original or "")
        if original.casefold() == plain(entry.name).casefold():
            original = ""
        aliases = [alias for alias in entry.aliases if alias not in (entry.name, entry.original)]
        body = prose[0].sentences if prose else []
        return Claim(body, rich(entry.name), original, self._names("aliases", aliases))

    def _names(self, label: str, names: list[str]) -> list[Line]:
        return [[Link(plain(self.labels.fill(label, names=" · ".join(names))))]] if names else []

    def _points(self, points: list[Statement], corrected: bool = False) -> list[Block]:
        claims = [Claim([self._sentence(point.text, point.evidence, corrected)]) for point in points]
        return [Claims(claims, "points")] if claims else []

    def _sentence(self, text: str, evidence: list[Evidence], corrected: bool = False) -> Sentence:
        return Sentence(rich(text), evidence, "" if evidence or corrected else plain(self.labels.no_quote))

    def prose(
        self, text: str, sentences: Sequence[Statement], chapters: Sequence[int] = (), corrected: bool = False
    ) -> list[Prose]:
        """Returns the paragraphs of a text. What none of its `sentences` covers is shown with no mark."""
        prose = [Prose([])]
        for piece, statement in _split(text, sentences):
            *earlier, last = piece.split("\n")
            for part in earlier:
                prose[-1].sentences += [Sentence(rich(part))] if part.strip() else []
                prose.append(Prose([]))
            current = prose[-1].sentences
            if current and last.startswith(" "):
                current[-1].space = " "
            if statement:
                current.append(self._sentence(last, statement.evidence, corrected))
            elif last.strip():
                current.append(Sentence(rich(last), space=" " * last.endswith(" ")))
        prose = [paragraph for paragraph in prose if paragraph.sentences]
        if prose:
            prose[-1].sources = self.cite.chapters_line("sources", list(chapters))
        return prose


def _split(text: str, sentences: Sequence[Statement]) -> Iterator[tuple[str, Statement | None]]:
    """Cuts a text into its sentences and what lies between them. A line break ends each paragraph."""
    text = "\n".join(filter(None, map(line, re.split(r"\n\s*\n", text))))
    flat, position = text.replace("\n", " "), 0
    for sentence in sentences:
        words = line(sentence.text)
        if words and (start := flat.find(words, position)) >= 0:
            yield text[position:start], None
            position = start + len(words)
            yield text[start:position], sentence
    yield text[position:], None


def _listing(listing: Listing) -> Block:
    if listing.kind == "formula":
        return Formula(lines(listing.text), rich(listing.caption))
    syntax = re.match(r"[a-z0-9+#-]*", listing.syntax.strip().lower())
    return Code(lines(listing.text), syntax[0] if syntax else "", rich(listing.caption))


def _alphabetical(term: str) -> str:
    """Ignores case, accents and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", term).casefold()))
