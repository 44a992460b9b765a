"""Merge the ideas noted in every chunk into the book's key concepts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from pydantic import BaseModel, Field, create_model

from bookgist.models.question import NoAnswer, Question
from bookgist.report.content import Concept, Gap, Kind, Style
from bookgist.steps.chunk import CHUNK
from bookgist.steps.classify import CLASSIFY
from bookgist.steps.common.asking import Asker, reason
from bookgist.steps.common.citing import inherited
from bookgist.steps.common.merging import estimate_merge, merge
from bookgist.steps.common.names import name_key
from bookgist.steps.common.prompts import SAMPLE_FOCUS, Prose, at_most, instructions, numbered, tokens_for
from bookgist.steps.common.sizing import ITEM_TOKENS, Call, Sizes
from bookgist.steps.extract import EXTRACT
from bookgist.steps.model_step import ModelStep
from bookgist.steps.names import NAMES, naming
from bookgist.steps.options import writing_options
from bookgist.steps.read import READ
from bookgist.steps.results import Concepts, Notes, nothing_noted
from bookgist.steps.step import Inputs, chosen

TASK = """The numbered items are {kind} noted in a book, with how often each came up.
Merge those that are the same, and give the {count} that matter most, the most important first.
Name each and explain it in two or three sentences{style}.
In "items", give the numbers of all that it rests on, and claim nothing beyond them."""
KINDS: dict[Kind, str] = {
    "fiction": "themes and motifs",
    "nonfiction": "ideas",
    "technical": "concepts and methods",
}
STYLES: dict[Style, str] = {
    "executive": ", saying why it matters",
    "technical": ", saying precisely how it works",
    "study": ", in plain words and with an example",
    "chapters": ", saying how it develops through the book",
}
_MOST = 15


class Idea(BaseModel):
    name: Prose
    explanation: Prose
    items: list[int] = at_most(6)


class Ideas(BaseModel):
    concepts: list[Idea]


@dataclass(frozen=True)
class _Candidate:
    concept: Concept
    mentions: int

    @property
    def shown(self) -> str:
        return f"{self.concept.name} ({self.mentions}×): {self.concept.explanation}"


def _write_concepts(asker: Asker, inputs: Inputs) -> Concepts:
    book, notes, kind, options = inputs[EXTRACT], inputs[READ], inputs[CLASSIFY].kind, inputs.settings.writing
    names, gaps = naming(inputs), list[Gap]()

    def ask(
        group: Sequence[_Candidate], count: int, style: Style | None, language: str, divisible: bool = False
    ) -> list[_Candidate]:
        question = _question(group, count, kind, style, language, options.focus, language != book.language)
        if question.translating:
            question = replace(question, material=names.translations(question.material) + question.material)
        return [_merged(idea, group) for idea in asker.ask(question, divisible=divisible).concepts[:count]]

    def condense(group: Sequence[_Candidate]) -> list[_Candidate]:
        # These levels are in the book's language and have no style, so that another report reuses them.
        return ask(group, _condensed_count(len(group)), None, book.language, divisible=len(group) > 1)

    def give_up(candidate: _Candidate, failure: NoAnswer) -> list[_Candidate]:
        chapters = [span.chapter for span in candidate.concept.evidence]
        gaps.append(Gap(missing="concepts", reason=reason(failure), chapters=chapters))
        return []

    def finish(group: list[_Candidate]) -> list[_Candidate]:
        return ask(
            group, _final_count(len(group), len(notes.notes)), options.style, options.language_for(book)
        )

    candidates = _candidates(notes)
    if not candidates:
        return Concepts(concepts=[], gaps=nothing_noted("concepts", notes))
    try:
        best = merge(asker, candidates, condense, give_up, finish)
    except NoAnswer as failure:
        return Concepts(concepts=[], gaps=[Gap(missing="concepts", reason=reason(failure))])
    return Concepts(concepts=list({name_key(c.concept.name): c.concept for c in best}.values()), gaps=gaps)


def _condensed_count(candidates: int) -> int:
    return min(_MOST, max(1, candidates // 3))


def _final_count(candidates: int, notes: int) -> int:
    return min(candidates, _MOST, 5 + notes // 8)


def _question(
    group: Sequence[_Candidate],
    count: int,
    kind: Kind,
    style: Style | None,
    language: str,
    focus: str | None = None,
    translating: bool = False,
) -> Question[Ideas]:
    task = TASK.format(kind=KINDS[kind], count=count, style=STYLES[style] if style else "")
    return Question(
        instructions(task, language, focus),
        numbered([candidate.shown for candidate in group]),
        _schema(count),
        count * tokens_for(65, language),
        language,
        translating,
    )


@cache
def _schema(count: int) -> type[Ideas]:
    limited = Field(min_length=1, json_schema_extra={"maxItems": count})
    return create_model("Ideas", __base__=Ideas, concepts=(list[Idea], limited))


def _candidates(notes: Notes) -> list[_Candidate]:
    """Ideas of one name become one candidate that keeps every distinct explanation."""
    named: defaultdict[str, list[Concept]] = defaultdict(list)
    for note in notes.notes:
        for concept in note.concepts:
            named[name_key(concept.name)].append(concept)
    return [
        _Candidate(
            Concept(
                name=run[0].name,
                explanation=" ".join(dict.fromkeys(concept.explanation for concept in run)),
                evidence=[span for concept in run for span in concept.evidence],
            ),
            len(run),
        )
        for group in named.values()
        for run in (group[start : start + 4] for start in range(0, len(group), 4))  # each fits any window
    ]


def _merged(idea: Idea, group: Sequence[_Candidate]) -> _Candidate:
    name = name_key(idea.name)
    sources = [
        c for number, c in enumerate(group, 1) if number in idea.items or name_key(c.concept.name) == name
    ]
    evidence = inherited(range(1, len(sources) + 1), [source.concept.evidence for source in sources])
    concept = Concept(name=idea.name, explanation=idea.explanation, evidence=evidence)
    return _Candidate(concept, max(1, sum(source.mentions for source in sources)))


def _prompts() -> Iterator[Question[Ideas]]:
    group = [_Candidate(Concept(name="An idea", explanation="What it is."), 2)]
    for kind in KINDS:
        yield _question(group, 5, kind, None, "en")
    for style in STYLES:
        yield _question(group, 5, "nonfiction", style, "en", SAMPLE_FOCUS)


def _estimate(sizes: Sizes) -> list[Call]:
    def condensing(group: Sequence[int]) -> tuple[Question[Ideas], list[int]]:
        count = _condensed_count(len(group))
        return _question([], count, "nonfiction", None, sizes.book.language), [ITEM_TOKENS] * count

    candidates = sum(note.concepts for note in sizes.notes)
    count = _final_count(candidates, len(sizes.notes))
    last = _question([], count, "nonfiction", sizes.writing.style, sizes.language)
    return estimate_merge(sizes.window, [ITEM_TOKENS] * candidates, condensing, last)


CONCEPTS = ModelStep(
    id="concepts",
    output=Concepts,
    needs=(EXTRACT, CHUNK, READ, CLASSIFY, NAMES),
    weight=3,
    when=chosen("concepts"),
    options=writing_options,
    write=_write_concepts,
    offline=lambda engine, inputs: engine.concepts(inputs.settings.writing),
    prompts=_prompts,
    estimate=_estimate,
)
