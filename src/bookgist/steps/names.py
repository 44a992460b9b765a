"""Translate each name and term of the index once, so that every later call uses the same word."""

from pydantic import BaseModel

from bookgist.steps.chunk import CHUNK
from bookgist.steps.common.asking import Asker
from bookgist.steps.common.batching import BatchPrompt
from bookgist.steps.common.names import Naming
from bookgist.steps.common.prompts import Prose
from bookgist.steps.common.sizing import ITEM_TOKENS, Call, Sizes
from bookgist.steps.extract import EXTRACT
from bookgist.steps.index import INDEX
from bookgist.steps.model_step import ModelStep
from bookgist.steps.results import Index, IndexEntry, Names
from bookgist.steps.step import Inputs

TASK = """Each numbered item is a name or a term from a book, then a colon and what it means.
Give only the name or term, in the form that is usual in the language asked for. Keep code as it is."""


class TranslatedName(BaseModel):
    name: Prose


def _prompt(language: str) -> BatchPrompt[TranslatedName]:
    return BatchPrompt(TASK, TranslatedName, lambda _: 20, language, translating=True)


def _shown(entry: IndexEntry) -> str:
    return f"{entry.name}: {entry.role or entry.facts[0].definition[:120]}"


def _write_names(asker: Asker, inputs: Inputs) -> Names:
    """A name that gets no translation stays as the book has it."""
    book, index, options = inputs[EXTRACT], inputs[INDEX], inputs.settings.writing
    entries = [*index.people, *index.terms] if options.translates(book) else []
    answers = _prompt(options.language_for(book)).ask_each(asker, sorted(map(_shown, entries)))
    found = [(e, a.name) for e in entries if isinstance(a := answers[_shown(e)], TranslatedName)]
    return Names(
        translated={e.name: name for e, name in found}, aliases={e.name: e.aliases for e, _ in found}
    )


def naming(inputs: Inputs, window: int = 3000) -> Naming:
    """Return the names for a step that needs NAMES. Without a planned `window`, their lists fit any."""
    index = inputs[INDEX] if INDEX.id in inputs.outputs else Index()
    return Naming(index, inputs.optional(NAMES) or Names(), min(500, window // 16))


def _estimate(sizes: Sizes) -> list[Call]:
    count = sum(note.names for note in sizes.notes) * sizes.writing.translates(sizes.book)
    return _prompt(sizes.language).estimate(sizes.window, [ITEM_TOKENS // 2] * count)


NAMES: ModelStep[Names] = ModelStep(
    id="names",
    output=Names,
    needs=(EXTRACT, CHUNK, INDEX),
    weight=0,
    when=lambda settings: None if settings.writing.language else False,
    options=lambda settings: {"language": settings.writing.language},
    write=_write_names,
    offline=lambda _engine, _inputs: Names(),
    prompts=lambda: [_prompt("sv").question(["A name: Who that is."])],
    estimate=_estimate,
)
