"""Write the user's own outputs: for each name and instruction, cited entries drawn from the notes."""

import math
from collections.abc import Sequence
from functools import partial

from pydantic import BaseModel

from bookgist.models.question import NoAnswer, Question
from bookgist.report.content import CustomOutput, Entry, Gap
from bookgist.steps.chunk import CHUNK
from bookgist.steps.common.asking import Asker, reason
from bookgist.steps.common.citing import Cites, inherited
from bookgist.steps.common.merging import (
    MERGE_TOKENS,
    SAMPLE_BLOCKS,
    Block,
    evidence_of,
    note_block,
    numbered_blocks,
)
from bookgist.steps.common.names import name_key
from bookgist.steps.common.picking import even_groups
from bookgist.steps.common.prompts import Prose, at_most, instructions, tokens_for
from bookgist.steps.common.sizing import ITEM_TOKENS, Call, Sizes, expected_call, fitting_groups, room
from bookgist.steps.extract import EXTRACT
from bookgist.steps.model_step import ModelStep
from bookgist.steps.names import NAMES, naming
from bookgist.steps.read import READ
from bookgist.steps.results import CustomOutputs
from bookgist.steps.step import Inputs
from bookgist.text import count_tokens

TASK = """The numbered sentences were noted in a book. From them, write the entries of a section \
called "{name}".
What the reader wants in it: {instruction}
Give each entry a short name and a text of one to three sentences, and in "cite" the numbers of all the \
sentences that prove it. Give at most {count}, the most important ones, and none if nothing here fits."""
_MOST = 15  # entries from one call


class Drafted(BaseModel):
    name: Prose
    text: Prose
    cite: Cites


class Entries(BaseModel):
    entries: list[Drafted] = at_most(_MOST)


def _question(
    name: str, instruction: str, material: str, notes: int, language: str, translating: bool = False
) -> Question[Entries]:
    count = min(_MOST, 3 * notes)
    task = instructions(TASK.format(name=name, instruction=instruction, count=count), language)
    return Question(task, material, Entries, count * tokens_for(65, language), language, translating)


def _write_custom(asker: Asker, inputs: Inputs) -> CustomOutputs:
    book, options, names = inputs[EXTRACT], inputs.settings.writing, naming(inputs)
    blocks = [note_block(book, note, with_points=True) for note in inputs[READ].notes]
    sizes = {id(block): count_tokens(block.shown) for block in blocks}
    groups = even_groups(
        blocks, math.ceil(sum(sizes.values()) / MERGE_TOKENS), lambda block: sizes[id(block)]
    )
    gaps: list[Gap] = []

    def write(wish: tuple[str, str], group: Sequence[Block]) -> list[Entry]:
        material = names.translations(shown := numbered_blocks(group)) + shown
        question = _question(
            *wish, material, len(group), options.language_for(book), options.translates(book)
        )
        drafts = asker.ask(question, divisible=len(group) > 1).entries
        return [
            Entry(name=d.name, text=d.text, evidence=inherited(d.cite, evidence_of(group))) for d in drafts
        ]

    def give_up(block: Block, failure: NoAnswer) -> list[Entry]:
        gaps.append(Gap(missing="custom", reason=reason(failure), chapters=block.chapters))
        return []

    def section(wish: tuple[str, str]) -> CustomOutput:
        named: dict[str, Entry] = {}
        for entry in asker.in_groups(groups, partial(write, wish), give_up):
            if (first := named.setdefault(name_key(entry.name), entry)) is not entry:
                first.text = f"{first.text} {entry.text}"
                first.evidence = inherited([1, 2], [first.evidence, entry.evidence])
        return CustomOutput(name=wish[0], entries=list(named.values()))

    return CustomOutputs(outputs=asker.context.map(section, list(inputs.settings.custom.items())), gaps=gaps)


def _estimate(sizes: Sizes) -> list[Call]:
    def blank(group: Sequence[int]) -> Question[Entries]:
        return _question("", "", "", len(group), sizes.language)

    notes = [note.summary_tokens + note.points * ITEM_TOKENS // 2 for note in sizes.notes]
    groups = even_groups(notes, math.ceil(sum(notes) / MERGE_TOKENS), int)
    parts = [
        p for group in groups for p in fitting_groups(group, lambda g: sum(g) <= room(sizes.window, blank(g)))
    ]
    return [expected_call(blank(part), sum(part)) for part in parts] * sizes.custom


CUSTOM = ModelStep(
    id="custom",
    output=CustomOutputs,
    needs=(EXTRACT, CHUNK, READ, NAMES),
    weight=2,
    when=lambda settings: bool(settings.custom),
    options=lambda settings: {"language": settings.writing.language, "custom": list(settings.custom.items())},
    write=_write_custom,
    offline=lambda _engine, _inputs: CustomOutputs(),
    prompts=lambda: [_question("A name", "An instruction.", numbered_blocks(SAMPLE_BLOCKS), 2, "en")],
    estimate=_estimate,
)
