"""The report's own words: its headings and notices."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from pydantic import BaseModel

from bookgist.text.measure import same_language

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Labels(BaseModel):
    """English by default. A `{name}` in a label is filled in, and must survive translation."""

    executive_style: str = "Executive brief"
    technical_style: str = "Technical digest"
    study_style: str = "Study guide"
    chapters_style: str = "Chapter by chapter"
    contents: str = "Contents"
    summary: str = "Summary"
    chapters: str = "Chapter summaries"
    concepts: str = "Key concepts"
    study_notes: str = "Study notes"
    glossary: str = "Glossary"
    mind_map: str = "Mind map"
    key_points: str = "Key points"
    sections: str = "Section by section"
    ideas: str = "Ideas to remember"
    questions: str = "Review questions"
    answers: str = "Answers"
    page: str = "p. {page}"
    sources: str = "From {chapters}"
    quote: str = "In the book"
    no_quote: str = "no quote found in the book"
    quoted_share: str = "Statements with a quote found in the book: {found} of {total} ({percent}%)."
    by_model: str = "Written by the language model {model}."
    offline: str = "Made offline, without a language model: the sentences are picked from the book itself."
    gaps: str = "Missing from this report"
    unread: str = "The passage that begins “{opening}”"
    refused: str = "The model refused to answer."
    unusable: str = "The model gave no usable answer."
    no_font: str = "Characters with no font appear as codes, like {example}. The HTML report has them all."

    def fill(self, name: str, **values: object) -> str:
        """Returns the label with its values in place. If its translation lost one, English is used."""
        label: str = getattr(self, name)
        if not values.keys() <= set(_PLACEHOLDER.findall(label)):
            label = Labels.model_fields[name].default
        return _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), label)


def built_in_labels(language: str) -> Labels | None:
    """Returns the labels for a BCP 47 tag, if Bookgist ships them."""
    words = translation("labels.toml", language)
    return None if words is None else Labels(**words)


def translation(file: str, language: str) -> dict[str, str] | None:
    """Returns the table of a TOML file that serves a language. For English it is empty."""
    tables = {"en": {}, **_tables(file)}
    return next((words for tag, words in tables.items() if same_language(language, tag)), None)


@cache
def _tables(file: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath(file).read_text("utf-8"))
