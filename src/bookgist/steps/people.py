"""Describe each person of the index: who they are, what becomes of them, and how they are related."""

from pydantic import BaseModel

from bookgist.report.content import Person, Relation
from bookgist.steps.chunk import CHUNK
from bookgist.steps.classify import CLASSIFY
from bookgist.steps.common.asking import Asker, planned_for_another_window
from bookgist.steps.common.batching import BatchPrompt
from bookgist.steps.common.citing import inherited, prose
from bookgist.steps.common.describing import CITE_FACTS, Description, describe
from bookgist.steps.common.names import Naming, name_key, without_qualifier
from bookgist.steps.common.prompts import at_most, tokens_for
from bookgist.steps.common.sizing import ITEM_TOKENS, Call, Sizes
from bookgist.steps.extract import EXTRACT
from bookgist.steps.index import INDEX
from bookgist.steps.model_step import ModelStep
from bookgist.steps.names import NAMES, naming
from bookgist.steps.results import People
from bookgist.steps.step import Inputs, chosen

TASK = f"""Each numbered item is a person in a book, with facts about them in the book's order.
For each, repeat the name and write a profile, as a list of sentences: who they are, what they want or do \
that matters most, and what becomes of them. Write two sentences for a person with few facts, and up to five \
for one with many. {CITE_FACTS}
relations: their closest ties to other named people. "to" is that person's name, and "text" is what that \
person is to them in one to three words, such as "mother" or "rival"."""
_MOST_FACTS = 30


class Tie(BaseModel):
    to: str
    text: str


class Profile(Description):
    relations: list[Tie] = at_most(5)


def _prompt(language: str, translating: bool = False, names: Naming | None = None) -> BatchPrompt[Profile]:
    def answer_tokens(item: int) -> int:
        return tokens_for(min(130, 50 + item // 8), language) + 40

    return BatchPrompt(TASK, Profile, answer_tokens, language, translating, names=names)


def _write_people(asker: Asker, inputs: Inputs) -> People:
    book, options, entries = inputs[EXTRACT], inputs.settings.writing, inputs[INDEX].people
    if inputs[CLASSIFY].kind == "technical":  # Someone whom a textbook names once is only cited.
        entries = [entry for entry in entries if len(entry.facts) > 1]
    window = asker.planned_window([entry.name for entry in entries])
    names = naming(inputs, window)
    prompt = _prompt(options.language_for(book), options.translates(book), names)
    described, gaps = describe(
        asker, prompt, entries, names, max(4, min(_MOST_FACTS, window // 300)), "people"
    )
    known = {
        name_key(name): names.of(entry)
        for entry in reversed(entries)  # A name that several share leads to the most important of them.
        for name in (without_qualifier(entry.name), *entry.aliases, entry.name, names.of(entry))
    }
    people = []
    for entry, (sentences, profile) in zip(entries, described, strict=True):
        name, evidence = names.of(entry), [sentence.evidence for sentence in sentences]
        ties = {
            known.get(name_key(tie.to)): tie.text.strip() for tie in (profile.relations if profile else [])
        }
        people.append(
            Person(
                name=name,
                original=entry.name if name != entry.name else None,
                aliases=entry.aliases,
                description=prose(sentences),
                sentences=sentences,
                relations=[
                    Relation(to=to, text=text) for to, text in ties.items() if to and to != name and text
                ],
                chapters=list(dict.fromkeys(fact.chapter for fact in entry.facts)),
                evidence=inherited(range(1, len(evidence) + 1), evidence),
            )
        )
    return People(people=people, gaps=gaps)


def _estimate(sizes: Sizes) -> list[Call]:
    # About one person for each note comes up more than once.
    return _prompt(sizes.language).estimate(sizes.window, [4 * ITEM_TOKENS] * len(sizes.notes))


PEOPLE = ModelStep(
    id="people",
    output=People,
    needs=(EXTRACT, CHUNK, CLASSIFY, INDEX, NAMES),
    weight=3,
    when=chosen("people"),
    options=lambda settings: {"language": settings.writing.language},
    outdated=planned_for_another_window,
    write=_write_people,
    offline=lambda _engine, _inputs: People(),
    prompts=lambda: [_prompt("en").question(["A name\n(1) A fact.\n(2) Another."])],
    estimate=_estimate,
)
