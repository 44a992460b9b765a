"""The user's choices, as the steps see them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Protocol

from pydantic import JsonValue

from bookgist.books.book import Book
from bookgist.report.content import Output, Style
from bookgist.steps.common.prompts import scaled
from bookgist.steps.results import Chunks
from bookgist.text import count_words, same_language

_USUAL_WORDS: dict[Style, int] = {"executive": 450, "technical": 800, "study": 700, "chapters": 900}
_LEAST_SHRINKING = 6


@dataclass(frozen=True)
class WritingOptions:
    """How the report is to be written."""

    style: Style = "executive"
    language: str | None = None  # None: the book's own
    words: int | None = None
    focus: str | None = None

    def language_for(self, book: Book) -> str:
        return self.language if self.language and self.translates(book) else book.language

    def translates(self, book: Book) -> bool:
        return self.language is not None and not same_language(self.language, book.language)

    def words_for(self, book: Book, chunks: Chunks) -> int:
        """The length of the final summary, as `count_words` measures it."""
        if self.words:
            return self.words
        usual = scaled(_USUAL_WORDS[self.style], self.language_for(book))
        read = 0
        for chunk in chunks.chunks:
            if (read := read + count_words(chunk.text(book))) >= usual * _LEAST_SHRINKING:
                break
        return round(min(usual, max(40, read / _LEAST_SHRINKING)))


class NamedModel(Protocol):
    """The endpoint and model that a job was given."""

    @property
    def endpoint(self) -> str: ...

    @property
    def model(self) -> str: ...

    @property
    def identity(self) -> Mapping[str, JsonValue]: ...


@dataclass(frozen=True, kw_only=True)
class StepSettings:
    """All that a step may depend on, apart from the outputs of other steps."""

    file_name: str
    encoding: str | None
    edits: str | None = None  # the digest of the reader's edits to the title, author and chapters
    chapters: str | None
    chunk_tokens: int
    continuity: str
    context_window: int | None
    outputs: Collection[Output]
    writing: WritingOptions
    writer: NamedModel | None  # None: the offline engine
    offline_version: int
    corrections: Mapping[str, str]  # the digest of each one in force
    custom: Mapping[str, str]  # the user's own outputs: an instruction for each name
    kept: bool  # An earlier release's report stands, so nothing is written.
    refresh: bool  # What an earlier release wrote is written again.


def writing_options(settings: StepSettings) -> dict[str, object]:
    """The recipe of a step that follows the style, the language and the focus."""
    writing = settings.writing
    return {"style": writing.style, "language": writing.language, "focus": writing.focus}
