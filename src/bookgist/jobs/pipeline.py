"""A job's graph: the steps that make its report, then review and publishing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from bookgist import offline
from bookgist.books import Book
from bookgist.engine import Context, Graph, Place, Receipt, Step
from bookgist.engine.continuity import Migration
from bookgist.jobs.publishing import Approval, Publishing
from bookgist.jobs.settings import Settings
from bookgist.models import Endpoint, Model
from bookgist.report.content import Chapter, Report
from bookgist.steps.assemble import EXPORT
from bookgist.steps.corrections import Correction
from bookgist.steps.estimate import Estimate, estimate_run
from bookgist.steps.extract import EXTRACT
from bookgist.steps.graph import cannot_run, engine_step, engine_steps
from bookgist.steps.options import StepSettings, WritingOptions
from bookgist.steps.preview import ChaptersSoFar, saved_chapters
from bookgist.steps.step import Resources

GRAPH_ID, GRAPH_VERSION = "bookgist", 2
# A change to the steps, their needs or their contracts raises the version and adds a migration here.
MIGRATIONS: dict[int, Migration] = {1: lambda checkpoint: checkpoint}  # Version 2 adds steps.


@dataclass(frozen=True)
class Runtime:
    """What a graph needs in order to run."""

    read_book: Callable[[Context], Book]
    export: Callable[[Context, Report], None]
    publishing: Publishing
    model: Model | None  # None with a writer: only saved answers are used, and a call raises Stopped
    spare: Model | None
    corrections: Mapping[str, Correction]
    kept_report: Report | None = None  # for settings that have `kept_from`


def pipeline(settings: Settings, runtime: Runtime | None = None, refresh: bool = False) -> Graph:
    """Without a `runtime`, the graph can be explained but not run."""
    review = Step("review", Approval, cannot_run, [EXPORT.id], kind="human", enabled=settings.reviewed)
    publish = Step(
        "publish", Receipt, cannot_run, [EXPORT.id, review.id], kind="action", enabled=bool(settings.publish)
    )
    if runtime:
        publishing = runtime.publishing
        review = replace(review, run=lambda _, report: publishing.review(report), look=publishing.approval)
        publish = replace(publish, run=publishing.publish, look=publishing.receipt)
    steps = engine_steps(_for_steps(settings, refresh), _resources(runtime) if runtime else None)
    return Graph(GRAPH_ID, GRAPH_VERSION, [*steps, review, publish])


def extract_step(settings: Settings) -> Step:
    """The graph's first step, to look up or save the book's text."""
    return engine_step(EXTRACT, _for_steps(settings))


def estimate(
    place: Place,
    settings: Settings,
    book: Book,
    endpoint: Endpoint | None,
    *,
    window: int | None,
    earlier: Place | None,
    refresh: bool,
) -> Estimate:
    graph, chosen = pipeline(settings, None, refresh), _for_steps(settings, refresh)
    return estimate_run(graph, place, chosen, book, endpoint, window=window, earlier=earlier, refresh=refresh)


def chapters_so_far(place: Place, settings: Settings, book: Book, known: dict[int, Chapter]) -> ChaptersSoFar:
    return saved_chapters(place, _for_steps(settings), book, known)


def _for_steps(settings: Settings, refresh: bool = False) -> StepSettings:
    options = settings.options
    return StepSettings(
        file_name=settings.file_name,
        encoding=options.encoding,
        edits=settings.edits_id,
        chapters=options.chapters,
        chunk_tokens=options.chunk_tokens,
        continuity=options.continuity,
        context_window=options.context_window,
        outputs=options.outputs,
        writing=WritingOptions(options.style, options.language, options.words, options.focus),
        writer=settings.writer,
        offline_version=offline.VERSION,
        corrections=settings.corrections,
        custom=options.custom,
        kept=settings.kept_from is not None,
        refresh=refresh,
    )


def _resources(runtime: Runtime) -> Resources:
    return Resources(
        read_book=runtime.read_book,
        export=runtime.export,
        model=runtime.model,
        spare=runtime.spare,
        offline=offline.SharedEngine(),
        corrections=runtime.corrections,
        kept_report=runtime.kept_report,
    )
