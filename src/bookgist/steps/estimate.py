"""What a run is likely to buy, worked out call by call without making one."""

from pydantic import BaseModel

from bookgist.books import Book
from bookgist.engine import Graph, Place, explain
from bookgist.models import Endpoint
from bookgist.steps.chunk import chunk
from bookgist.steps.common.asking import AMPLE_WINDOW
from bookgist.steps.common.sizing import Sizes
from bookgist.steps.extract import EXTRACT
from bookgist.steps.graph import STEPS
from bookgist.steps.model_step import ModelStep
from bookgist.steps.options import StepSettings
from bookgist.steps.read import READ, SavedReading


class Estimate(BaseModel):
    chunks: int
    saved_chunks: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost_micros: int | None  # None if there is no endpoint to give a price
    price_assumed: bool = False  # the model's price is unknown, so a high one was taken
    dearest_call_micros: int = 0

    def __add__(self, other: "Estimate") -> "Estimate":
        mine, theirs = self.cost_micros, other.cost_micros
        return Estimate(
            chunks=self.chunks + other.chunks,
            saved_chunks=self.saved_chunks + other.saved_chunks,
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost_micros=None if mine is None or theirs is None else mine + theirs,
            price_assumed=self.price_assumed or other.price_assumed,
            dearest_call_micros=max(self.dearest_call_micros, other.dearest_call_micros),
        )


def estimate_run(
    graph: Graph,
    place: Place,
    settings: StepSettings,
    book: Book,
    endpoint: Endpoint | None,
    *,
    window: int | None,
    earlier: Place | None,
    refresh: bool,
) -> Estimate:
    """`window` is the one learned from the endpoint. A window that the user set comes first."""
    window = (
        settings.context_window or (endpoint and endpoint.config.context_window) or window or AMPLE_WINDOW
    )
    due = explain(graph, place, earlier=earlier, refresh=refresh, known={EXTRACT.id: book})
    chunks = chunk(book, settings.chapters, settings.chunk_tokens)
    by_chunk = SavedReading(place, settings, book).expected(chunks.chunks, window)
    unread = sum(any(note.call for note in notes) for notes in by_chunk) if READ.id in due else 0
    notes = [note for own in by_chunk for note in own]
    sizes = Sizes(book, chunks, settings.writing, window, notes, len(settings.custom))
    calls = [
        call
        for step in STEPS
        if isinstance(step, ModelStep) and step.id in due
        for call in step.estimate(sizes)
    ]
    prices = [endpoint.price(*call) for call in calls] if endpoint else []
    return Estimate(
        chunks=len(by_chunk),
        saved_chunks=len(by_chunk) - unread,
        calls=len(calls),
        input_tokens=sum(call.input_tokens for call in calls),
        output_tokens=sum(call.output_tokens for call in calls),
        cost_micros=sum(prices) if endpoint else None,
        price_assumed=bool(endpoint and endpoint.price_assumed),
        dearest_call_micros=max(prices, default=0),
    )
