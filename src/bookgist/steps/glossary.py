"""Deduplicate and rank the book's terms in code, then have the model polish their definitions."""

from pydantic import BaseModel

from bookgist.models.question import NoAnswer, Question, Unusable
from bookgist.report.content import Gap, Kind, Term
from bookgist.steps.chunk import CHUNK
from bookgist.steps.classify import CLASSIFY
from bookgist.steps.common.asking import Asker, reason
from bookgist.steps.common.batching import BatchPrompt
from bookgist.steps.common.merging import short_quote, with_quote
from bookgist.steps.common.names import gather_terms, name_key, usual_spelling
from bookgist.steps.common.picking import spread
from bookgist.steps.common.prompts import Prose, tokens_for
from bookgist.steps.common.sizing import ITEM_TOKENS, Call, Sizes
from bookgist.steps.extract import EXTRACT
from bookgist.steps.model_step import ModelStep
from bookgist.steps.read import READ
from bookgist.steps.results import Glossary, Mention, nothing_noted
from bookgist.steps.step import Inputs
from bookgist.text import count_tokens

TASK = """Each numbered item is a term or a name from a book, with what different places say about it.
For each, give the term and one glossary definition of one or two sentences.
Keep names from code as they are."""
TOKENS_PER_TERM: dict[Kind, int] = {"fiction": 3000, "nonfiction": 1500, "technical": 600}
_FEWEST = 25


class Definition(BaseModel):
    term: Prose
    definition: Prose


def _write_glossary(asker: Asker, inputs: Inputs) -> Glossary:
    book, notes, options = inputs[EXTRACT], inputs[READ], inputs.settings.writing
    translating = options.translates(book)
    count = _count(sum(count_tokens(note.text(book)) for note in notes.notes), inputs[CLASSIFY].kind)
    groups = gather_terms(book, (mention for note in notes.notes for mention in note.terms))[:count]
    polished = _prompt(options.language_for(book), translating).ask_each(
        asker, sorted(_shown(group) for group in groups if translating or len(group) > 1)
    )
    spellings = {usual_spelling(group) for group in groups}
    by_key = {name_key(spelling): spelling for spelling in sorted(spellings)}

    def defined(answer: Definition) -> str | None:
        return answer.term if answer.term in spellings else by_key.get(name_key(answer.term))

    named = {defined(each): each for each in polished.values() if isinstance(each, Definition)}

    def answer_for(group: list[Mention]) -> Definition | NoAnswer | None:
        """Models misnumber their answers, so one that names another term is taken as that term's."""
        spelling, given = usual_spelling(group), polished.get(_shown(group))
        if isinstance(given, Definition) and defined(given) not in (None, spelling):
            return named.get(spelling) or Unusable("It defined another term.")
        return given

    result = Glossary(terms=[], gaps=[] if groups else nothing_noted("glossary", notes))
    for group in groups:
        evidence = [span for mention in group for span in mention.evidence][:2]
        term = Term(term=usual_spelling(group), definition=group[0].definition, evidence=evidence)
        match answer_for(group):
            case Definition() as answer:
                term.definition = answer.definition
                if translating and answer.term != term.term:
                    term.term, term.original = answer.term, term.term
            case NoAnswer() as failure if translating:  # otherwise its first definition serves
                result.gaps.append(
                    Gap(missing="glossary", reason=reason(failure), chapters=[e.chapter for e in evidence])
                )
        result.terms.append(term)
    result.terms.sort(key=lambda term: name_key(term.term))
    return result


def _shown(group: list[Mention]) -> str:
    first, *later = dict.fromkeys(mention.definition for mention in group)
    text = f"{usual_spelling(group)}: {' / '.join([first, *spread(later, 3)])}"
    return with_quote(text, short_quote(group[0].evidence))


def _count(tokens: int, kind: Kind) -> int:
    return _FEWEST + tokens // TOKENS_PER_TERM[kind]


def _prompt(language: str, translating: bool = False) -> BatchPrompt[Definition]:
    return BatchPrompt(TASK, Definition, lambda _: tokens_for(45, language), language, translating)


def _prompts() -> list[Question[BaseModel]]:
    group = [Mention(term="A term", definition=text) for text in ("One sense.", "Another.")]
    return [
        _prompt("en").question([_shown(group), with_quote("A name: Who that is.", "A sentence of the book.")])
    ]


def _estimate(sizes: Sizes) -> list[Call]:
    # Only the terms that several notes mention are polished. That is about one for each note.
    count = min(len(sizes.notes), _count(sizes.text_tokens, "nonfiction"))
    return _prompt(sizes.language).estimate(sizes.window, [2 * ITEM_TOKENS] * count)


GLOSSARY = ModelStep(
    id="glossary",
    output=Glossary,
    needs=(EXTRACT, CHUNK, READ, CLASSIFY),
    weight=3,
    optional=True,
    options=lambda settings: {"language": settings.writing.language},
    write=_write_glossary,
    offline=lambda engine, inputs: engine.glossary(inputs[READ]),
    prompts=_prompts,
    estimate=_estimate,
)
