"""Define each term of the index. One that the book presents only once keeps the reading's definition."""

from bookgist.report.content import Term
from bookgist.steps.chunk import CHUNK
from bookgist.steps.classify import CLASSIFY
from bookgist.steps.common.asking import Asker
from bookgist.steps.common.batching import BatchPrompt
from bookgist.steps.common.citing import inherited, prose
from bookgist.steps.common.describing import CITE_FACTS, Description, describe
from bookgist.steps.common.names import Naming, name_key
from bookgist.steps.common.prompts import tokens_for
from bookgist.steps.common.sizing import ITEM_TOKENS, Call, Sizes
from bookgist.steps.extract import EXTRACT
from bookgist.steps.index import INDEX
from bookgist.steps.model_step import ModelStep
from bookgist.steps.names import NAMES, naming
from bookgist.steps.read import READ
from bookgist.steps.results import Glossary, nothing_noted
from bookgist.steps.step import Inputs, chosen
from bookgist.text import count_tokens

TASK = f"""Each numbered item is a term, place or thing from a book, with facts about it.
For each, repeat the name and write a glossary definition of one or two sentences, listed separately.
Keep names from code as they are. {CITE_FACTS}"""
_MOST_FACTS = 5
# A story's glossary keeps this many terms, and one more for so many tokens. Any other keeps them all.
_STORY_TERMS, _TOKENS_PER_TERM = 40, 4000


def _prompt(
    language: str, translating: bool = False, names: Naming | None = None
) -> BatchPrompt[Description]:
    return BatchPrompt(
        TASK, Description, lambda _: tokens_for(45, language) + 25, language, translating, names=names
    )


def _write_glossary(asker: Asker, inputs: Inputs) -> Glossary:
    book, notes, options, entries = (
        inputs[EXTRACT],
        inputs[READ],
        inputs.settings.writing,
        inputs[INDEX].terms,
    )
    if inputs[CLASSIFY].kind == "fiction":
        entries = entries[
            : _STORY_TERMS + sum(count_tokens(n.text(book)) for n in notes.notes) // _TOKENS_PER_TERM
        ]
    names = naming(inputs)
    prompt = _prompt(options.language_for(book), options.translates(book), names)
    described, gaps = describe(asker, prompt, entries, names, _MOST_FACTS, "glossary")
    terms = [
        Term(
            term=names.of(entry),
            original=entry.name if names.of(entry) != entry.name else None,
            aliases=entry.aliases,
            definition=prose(sentences),
            evidence=inherited(range(1, len(sentences) + 1), [sentence.evidence for sentence in sentences]),
        )
        for entry, (sentences, _) in zip(entries, described, strict=True)
    ]
    terms.sort(key=lambda term: name_key(term.term))
    return Glossary(terms=terms, gaps=gaps if terms else nothing_noted("glossary", notes))


def _estimate(sizes: Sizes) -> list[Call]:
    # About one term for each note comes up more than once. A translation needs the others too.
    count = sum(note.names // 2 if sizes.writing.translates(sizes.book) else 1 for note in sizes.notes)
    return _prompt(sizes.language).estimate(sizes.window, [ITEM_TOKENS] * count)


GLOSSARY = ModelStep(
    id="glossary",
    output=Glossary,
    needs=(EXTRACT, CHUNK, READ, CLASSIFY, INDEX, NAMES),
    weight=3,
    when=chosen("glossary"),
    options=lambda settings: {"language": settings.writing.language},
    write=_write_glossary,
    offline=lambda engine, inputs: engine.glossary(inputs[READ]),
    prompts=lambda: [_prompt("en").question(["A term\n(1) One sense.\n(2) Another."])],
    estimate=_estimate,
)
