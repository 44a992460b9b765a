"""Searching many books, and asking them a question."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from bookgist.errors import BadInput
from bookgist.jobs.job import Job
from bookgist.jobs.questions import LONGEST_QUESTION, billed_asker, checked_question
from bookgist.jobs.records import JobRecord
from bookgist.jobs.runner import Runner
from bookgist.jobs.search_index import Passage, SearchIndex
from bookgist.models import Endpoint
from bookgist.report.content import Evidence, Statement
from bookgist.steps.ask import Source, answer_from
from bookgist.steps.ask_library import search_words
from bookgist.steps.common.citing import prose

MOST_PASSAGES = 100

_FOR_A_MODEL, _FOR_A_READER = 30, 5  # passages


class BookRef(BaseModel):
    job: str
    book: str = Field(description="Its title.")


class LeftOut(BookRef):
    reason: Literal["endpoint", "unreadable"] = Field(
        description="`endpoint`: it was read offline or at another endpoint, so its text was not sent."
    )
    message: str


class SearchScope(BaseModel):
    left_out: list[LeftOut] = []
    partly_read: list[BookRef] = Field(default=[], description="Searched only up to the reading place.")


class SearchResults(SearchScope):
    passages: list[Passage] = Field(description="The best first.")


class CitedSentence(BaseModel):
    text: str
    evidence: list[Passage]


class LibraryReply(SearchScope):
    """With no `answer`, the evidence is the best passages (offline), or else nothing was found."""

    question: str
    answer: str | None = None
    sentences: list[CitedSentence] = []
    evidence: list[Passage] = []
    searched: list[BookRef]
    endpoint: str | None = Field(default=None, description="The one that answers; null offline.")
    billed_to: str | None = Field(default=None, description="The job whose cost and limit count the calls.")


class AcrossBooks:
    def __init__(self, runner: Runner, records: Sequence[JobRecord], up_to_place: bool) -> None:
        self._runner, self._records = runner, records
        places = {record.id: Job(runner, record).place.get() for record in records if up_to_place}
        self._up_to = {job: chapter for job, chapter in places.items() if chapter is not None}

    def search(self, query: str, limit: int) -> SearchResults:
        if len(query) > LONGEST_QUESTION or not 1 <= limit <= MOST_PASSAGES:
            raise BadInput(
                f"A search has at most {LONGEST_QUESTION} characters, and 1 to {MOST_PASSAGES} results."
            )
        return self._search(self._records, query, limit)

    def ask(self, question: str, offline: bool, send_to: str | None) -> LibraryReply:
        question = checked_question(question)
        if not self._records:
            raise BadInput("There is no book to ask. Add one with `bookgist summarize BOOK`.")
        endpoint = None if offline else self._endpoint(send_to)
        allowed = [r for r in self._records if not endpoint or send_to or _was_read_at(r, endpoint)]
        found = self._search(allowed, question, _FOR_A_READER)
        unreadable = {each.job for each in found.left_out}
        searched = [record for record in allowed if record.id not in unreadable]
        reply = LibraryReply(
            question=question,
            searched=[BookRef(job=record.id, book=record.title) for record in searched],
            left_out=found.left_out,
            partly_read=found.partly_read,
        )
        if not endpoint:
            return reply.model_copy(update={"evidence": found.passages})
        reply.endpoint, sent = endpoint.name, {record.id for record in allowed}
        reply.left_out += [_withheld(record) for record in self._records if record.id not in sent]
        if searched:
            best = found.passages[0].job if found.passages else searched[0].id
            reply.billed_to = best
            reply.sentences = self._answer(
                question, searched, next(r for r in searched if r.id == best), endpoint
            )
            reply.answer = prose([Statement(text=sentence.text) for sentence in reply.sentences]) or None
            reply.evidence = list(dict.fromkeys(span for each in reply.sentences for span in each.evidence))
        return reply

    def _search(self, records: Sequence[JobRecord], query: str, limit: int) -> SearchResults:
        passages, unreadable = SearchIndex(self._runner).search(records, query, limit, self._up_to)
        return SearchResults(
            passages=passages,
            left_out=[
                LeftOut(job=record.id, book=record.title, reason="unreadable", message=unreadable[record.id])
                for record in records
                if record.id in unreadable
            ],
            partly_read=[BookRef(job=r.id, book=r.title) for r in records if r.id in self._up_to],
        )

    def _endpoint(self, send_to: str | None) -> Endpoint | None:
        """Return the endpoint that is set now. Books that were all read offline are asked offline."""
        models = [writer.model for record in self._records if (writer := record.settings.writer)]
        endpoint = self._runner.environment.endpoint(next(iter(models), None)) if models or send_to else None
        if send_to and (not endpoint or endpoint.name != send_to):
            now = f"the endpoint is {endpoint.name}" if endpoint else "no endpoint is set"
            raise BadInput(f"You agreed to send the books to {send_to}, but {now}.")
        return endpoint

    def _answer(
        self, question: str, records: Sequence[JobRecord], payer: JobRecord, endpoint: Endpoint
    ) -> list[CitedSentence]:
        """The job that pays is asked with its own model, if it was read at this endpoint."""
        writer = payer.settings.writer if _was_read_at(payer, endpoint) else None
        endpoint = self._runner.environment.endpoint(writer.model if writer else None) or endpoint
        with billed_asker(self._runner, payer, endpoint, Job(self._runner, payer).limit()) as asker:
            words = search_words(asker, question, sorted({record.language for record in records}))
            passages = self._search(records, ", ".join([question, *words]), _FOR_A_MODEL).passages
            sources = [Source.of_passage(f"Passages from: {each.place}", each, each.job) for each in passages]
            sentences, _ = answer_from(asker, question, sources)
        cited = {job for sentence in sentences for job in sentence.evidence}
        books = {record.id: Job(self._runner, record).book() for record in records if record.id in cited}
        chapters = {(passage.job, passage.chapter): passage for passage in passages}

        def named(job: str, span: Evidence) -> Passage:
            page = books[job].units[span.chapter].page_at(span.start)
            return chapters[job, span.chapter].model_copy(update=dict(span) | {"page": page})

        return [
            CitedSentence(
                text=sentence.text,
                evidence=[named(job, span) for job, spans in sentence.evidence.items() for span in spans],
            )
            for sentence in sentences
        ]


def _was_read_at(record: JobRecord, endpoint: Endpoint) -> bool:
    return bool(record.settings.writer and record.settings.writer.endpoint == endpoint.name)


def _withheld(record: JobRecord) -> LeftOut:
    where = f"at {writer.endpoint}" if (writer := record.settings.writer) else "offline"
    return LeftOut(job=record.id, book=record.title, reason="endpoint", message=f"It was read {where}.")
