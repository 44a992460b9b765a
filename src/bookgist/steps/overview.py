"""Write the page that a report opens with: what the book is, and what to take from it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field

from bookgist.models.question import Question
from bookgist.report.content import Kind, Overview, Style
from bookgist.steps.chapters import CHAPTERS
from bookgist.steps.chunk import CHUNK
from bookgist.steps.classify import CLASSIFY
from bookgist.steps.common.asking import Asker, planned_for_another_window
from bookgist.steps.common.citing import Cited, prose
from bookgist.steps.common.merging import (
    CITE_SENTENCES,
    SAMPLE_BLOCKS,
    Block,
    SummaryMerger,
    cited,
    estimate_retelling,
    numbered_blocks,
    retell_question,
)
from bookgist.steps.common.prompts import SAMPLE_FOCUS, at_most, instructions, length, scaled, tokens_for
from bookgist.steps.common.sizing import Call, Sizes
from bookgist.steps.extract import EXTRACT
from bookgist.steps.index import INDEX
from bookgist.steps.model_step import ModelStep
from bookgist.steps.names import NAMES, naming
from bookgist.steps.options import writing_options
from bookgist.steps.read import READ
from bookgist.steps.results import FrontPage
from bookgist.steps.step import Inputs, chosen
from bookgist.steps.summary import FINAL_SUMMARY, background, expected_sources, sources

TASK = f"""The numbered sentences retell a book. Write the page that introduces it to {{reader}} \
who has not read it.
about: what the book is, in three or four plain sentences of about {{length}} in all, one to an item.
takeaways: the five to seven things most worth taking from it, each one specific sentence that stands alone. \
{{kind}}
{CITE_SENTENCES}"""
READERS: dict[Style, str] = {
    "executive": "a busy reader",
    "technical": "a specialist",
    "study": "a student",
    "chapters": "a reader",
}
KINDS: dict[Kind, str] = {
    "fiction": "Each makes a point about a theme or a person's change, and shows it by what happens.",
    "nonfiction": "Each gives a main claim with its reason or its consequence.",
    "technical": "Each gives a principle or a method, and what it is for.",
}
_WORDS, _TAKEAWAY_WORDS = 80, 200


class Page(BaseModel):
    about: list[Cited] = Field(min_length=1)
    takeaways: list[Cited] = at_most(7)


def _question(
    blocks: Sequence[Block],
    head: str,
    style: Style,
    kind: Kind,
    language: str,
    focus: str | None,
    translating: bool = False,
) -> Question[Page]:
    task = TASK.format(
        reader=READERS[style], length=length(scaled(_WORDS, language), language), kind=KINDS[kind]
    )
    tokens = tokens_for(scaled(_WORDS + _TAKEAWAY_WORDS, language), language) + 120
    return Question(
        instructions(task, language, focus),
        head + numbered_blocks(blocks),
        Page,
        tokens,
        language,
        translating,
    )


def _write_overview(asker: Asker, inputs: Inputs) -> FrontPage:
    book, options, kind = inputs[EXTRACT], inputs.settings.writing, inputs[CLASSIFY].kind
    language = options.language_for(book)
    window = asker.planned_window([chapter.summary for chapter in inputs[CHAPTERS].chapters])
    blocks, names = (
        sources(asker, inputs, scaled(_WORDS + _TAKEAWAY_WORDS, language), window),
        naming(inputs, window),
    )
    head = background(inputs, window) + names.cast({index for block in blocks for index in block.chapters})
    sharing = replace(asker, shared_with=FINAL_SUMMARY.id)  # Both may have to condense the same sources.
    merger = SummaryMerger(sharing, "overview", language, options.translates(book), names)

    def finish(last: list[Block]) -> Overview:
        page = asker.ask(
            _question(last, head, options.style, kind, language, options.focus, merger.translating)
        )
        about = cited(page.about, last)
        return Overview(text=prose(about), sentences=about, takeaways=cited(page.takeaways, last))

    return FrontPage(overview=merger.merge(blocks, finish), gaps=merger.gaps)


def _prompts() -> Iterator[Question[Any]]:
    for style in READERS:
        yield _question(SAMPLE_BLOCKS, "", style, "fiction", "en", None)
    for kind in KINDS:
        yield _question(SAMPLE_BLOCKS, "", "study", kind, "zh-TW", SAMPLE_FOCUS)
    yield retell_question(SAMPLE_BLOCKS, 100, "en")


def _estimate(sizes: Sizes) -> list[Call]:
    last = _question([], sizes.cast, sizes.writing.style, "nonfiction", sizes.language, None)
    tokens = [size for size, _ in expected_sources(sizes, scaled(_WORDS + _TAKEAWAY_WORDS, sizes.language))]
    return estimate_retelling(sizes.window, tokens, last, sizes.language)


OVERVIEW = ModelStep(
    id="overview",
    output=FrontPage,
    needs=(EXTRACT, CHUNK, READ, CLASSIFY, INDEX, NAMES, CHAPTERS),
    weight=2,
    when=chosen("summary"),
    options=writing_options,
    outdated=planned_for_another_window,
    write=_write_overview,
    offline=lambda _engine, _inputs: FrontPage(),
    prompts=_prompts,
    estimate=_estimate,
)
