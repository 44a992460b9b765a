"""Find the words with which to search many books for a question."""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import BaseModel

from bookgist.models.question import NoAnswer, Question
from bookgist.steps.common.asking import Asker
from bookgist.steps.common.prompts import GROUND_RULES, at_most

SEARCH = """The user message is a question for a library of books. Do not answer it.
Give the words, names and synonyms that a book is likely to use where it answers it.
Give some in each of the books' languages: {languages}."""


class SearchWords(BaseModel):
    words: list[str] = at_most(16)


def search_words(asker: Asker, question: str, languages: Sequence[str]) -> list[str]:
    """A search finds words, and the question may use others, or another language."""
    task = f"{SEARCH.format(languages=', '.join(languages))}\n{GROUND_RULES}"
    with suppress(NoAnswer):  # The question's own words are then enough to try.
        return asker.ask(Question(task, question, SearchWords, 150)).words
    return []
