"""The report's own words: its headings and notices."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from pydantic import BaseModel, Field

from bookgist.text.measure import same_language

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Labels(BaseModel):
    """English by default. A `{name}` in a label is filled in, and must survive translation.

    Stored reports hold these fields, and their digest depends on them. So a new label goes last, and
    an old one keeps its place and its English.
    """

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
    # No format shows this label, but stored reports hold it.
    quoted_share: str = "Statements with a quote found in the book: {found} of {total} ({percent}%)."
    by_model: str = "Written by the language model {model}."
    offline: str = "Made offline, without a language model: the sentences are picked from the book itself."
    gaps: str = "Missing from this report"
    unread: str = "The passage that begins “{opening}”"
    refused: str = "The model refused to answer."
    unusable: str = "The model gave no usable answer."
    no_font: str = "Characters with no font appear as codes, like {example}. The HTML report has them all."
    coverage: str = "This report covers only {chapters} of {of} chapters."
    unread_pages: str = "Some pages of the book could not be read, and this report does not cover them."
    unreadable: str = "The text there is a picture or is garbled, and could not be read."
    other_models: str = "Parts were written by {models}."
    highlights: str = "Highlights"
    book_highlights: str = "From the whole book"
    overview: str = "Overview"
    takeaways: str = "Takeaways"
    parts: str = "Part summaries"
    people: str = "People"
    other_people: str = "Other people"
    custom: str = "Custom section"
    reading_time: str = "Reading time"
    minutes: str = "{minutes} min"
    hours: str = "{hours} h {minutes} min"
    appendix: str = "Appendix"
    appendix_note: str = "The main reading ends here. What follows is for reference."
    aliases: str = "Also called: {names}"
    relations: str = "Relations: {names}"
    appears: str = "Appears in: {chapters}"
    people_map: str = "The main relations. An arrow points to the person whom its label describes."
    answer: str = "Answer"
    notes: str = "Source notes"
    notes_key: str = (
        "A raised number leads to the note under the same heading, which gives the place and the opening "
        "words of the passage. “+2” stands for two more passages, which the HTML report shows."
    )
    click: str = "Click a sentence to see the passages that it rests on."
    close: str = "Close"
    chapter: str = "ch. {number}"
    # These two are neither stored nor sent to a model, so a language that is not built in has the English.
    corrected: str = Field(default="Corrected by a reviewer", exclude=True)
    except_corrected: str = Field(default="That does not apply to the parts marked “{mark}”.", exclude=True)

    def fill(self, name: str, **values: object) -> str:
        """Returns the label with its values in place. If its translation lost one, English is used."""
        label: str = getattr(self, name)
        if not values.keys() <= set(_PLACEHOLDER.findall(label)):
            label = Labels.model_fields[name].default
        return _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), label)

    def completed(self, language: str) -> "Labels":
        """Returns these labels, with the built-in translation of each one that is still in English."""
        built_in = built_in_labels(language) or Labels()
        return built_in.model_copy(update=self.model_dump(exclude_defaults=True))


def built_in_labels(language: str) -> Labels | None:
    """Returns the labels for a BCP 47 tag, if Bookgist ships them."""
    return next((Labels(**words) for tag, words in _tables().items() if same_language(language, tag)), None)


@cache
def _tables() -> dict[str, dict[str, str]]:
    return {"en": {}, **tomllib.loads(files(__package__).joinpath("labels.toml").read_text("utf-8"))}
