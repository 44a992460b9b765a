"""A job's conversations. Each turn is one file, so that questions need no lock."""

import re
import secrets
from datetime import UTC, datetime, timedelta
from itertools import groupby
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, Field

from bookgist.errors import BadInput, Cause, as_stop
from bookgist.jobs.lifecycle import CANCELLED
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.questions import ask_book, checked_question
from bookgist.jobs.runner import Runner
from bookgist.jobs.storage import NotFound
from bookgist.steps.ask import Reply

if TYPE_CHECKING:
    from bookgist.jobs.job import Job

_ABANDONED_AFTER = timedelta(minutes=30)


class Turn(Reply):
    """A question in a conversation, with its reply once it is `answered`."""

    conversation: str
    asked: datetime
    state: Literal["asking", "answered", "failed"] = "asking"
    message: str | None = Field(default=None, description="Why it failed.")
    cause: str | None = Field(default=None, description="Why it failed, as in a job's `cause`.")
    offline: bool = Field(default=False, description="No model was asked: `evidence` is the best passages.")
    up_to: int | None = Field(default=None, description="The last chapter that it may draw on.")
    revision: str | None = Field(default=None, description="The one whose text `evidence` points into.")


class Conversation(BaseModel):
    id: str
    title: str = Field(description="Its first question.")
    updated: datetime
    turns: list[Turn]

    @property
    def up_to(self) -> int | None:
        return self.turns[-1].up_to


class Conversations:
    def __init__(self, job: "Job", runner: Runner, id: str) -> None:
        self._job, self._runner, self._storage, self._paths = job, runner, runner.storage, JobPaths(id)

    def all(self) -> list[Conversation]:
        """Return the conversations, the one that was last added to first."""
        turns = self._turns(self._paths.conversations)
        found = [_conversation(list(own)) for _, own in groupby(turns, lambda turn: turn.conversation)]
        return sorted(found, key=lambda conversation: conversation.updated, reverse=True)

    def get(self, id: str) -> Conversation:
        if turns := self._turns(self._folder(id)):
            return _conversation(turns)
        raise NotFound(f"This job has no conversation {id}.")

    def cancel(self, id: str) -> None:
        """Drop the questions that wait for an answer. Whoever is asking them stops."""
        for turn in self.get(id).turns:
            if turn.state != "answered":
                self._storage.store.delete(self._key(turn))

    def delete(self, id: str) -> None:
        if not (entries := list(self._storage.store.list(self._folder(id)))):
            raise NotFound(f"This job has no conversation {id}.")
        for entry in entries:
            self._storage.store.delete(entry.key)

    def begin(
        self,
        question: str,
        conversation: str | None = None,
        *,
        up_to: int | None = None,
        offline: bool = False,
        revision: str | None = None,
    ) -> Turn:
        """Save a question, in a new conversation unless one is given. This is the quick half of `Job.ask`."""
        question, record = checked_question(question), self._job.record
        if up_to is not None and up_to < 0:
            raise BadInput("`up_to` is a chapter's index, from 0.")
        turn = Turn(
            question=question,
            conversation=self.get(conversation).id if conversation else secrets.token_hex(4),
            asked=datetime.now(UTC),
            offline=offline or not record.settings.writer,
            up_to=up_to,
            revision=revision,
        )
        self._storage.write(self._key(turn), turn)
        return turn

    def answer(self, turn: Turn) -> Turn:
        """Answer a turn that `begin` saved. A failure is raised, and the turn stays as it was."""

        def cancelled() -> bool:
            return self._storage.store.get(self._key(turn)) is None

        # An earlier answer that drew on later chapters would give them away.
        history = [
            earlier
            for earlier in self._turns(self._folder(turn.conversation))
            if earlier.state == "answered"
            and (turn.up_to is None or (earlier.up_to is not None and earlier.up_to <= turn.up_to))
        ]
        reply = ask_book(self._runner, self._job, turn, history, cancelled)
        if cancelled():
            raise CANCELLED
        revision = turn.revision or self._job.record.settings.revision
        answered = turn.model_copy(update=dict(reply) | {"state": "answered", "revision": revision})
        self._storage.write(self._key(turn), answered)
        return answered

    def fail(self, turn: Turn, failure: Exception) -> None:
        """Record why a turn has no answer, for whoever follows it. A cancelled turn stays gone."""
        stop, saved = as_stop(failure), self._storage.read(self._key(turn), Turn)
        if saved and saved.state == "asking":
            changes = {"state": "failed", "message": str(stop), "cause": stop.cause}
            self._storage.write(self._key(turn), turn.model_copy(update=changes))

    def ask(self, turn: Turn) -> Turn:
        """Answer a turn for a caller who waits, and so needs no record of a failure."""
        try:
            return self.answer(turn)
        except BaseException:
            self._storage.store.delete(self._key(turn))
            raise

    def _folder(self, id: str) -> str:
        if not re.fullmatch(r"[0-9a-f]{8}", id):
            raise NotFound(f"This job has no conversation {id}.")
        return f"{self._paths.conversations}/{id}"

    def _key(self, turn: Turn) -> str:
        return f"{self._folder(turn.conversation)}/{turn.asked:%Y%m%d-%H%M%S-%f}.json"

    def _turns(self, folder: str) -> list[Turn]:
        keys = sorted(entry.key for entry in self._storage.store.list(folder))
        turns = [turn for key in keys if (turn := self._storage.read(key, Turn))]
        for turn in turns:
            if turn.state == "asking" and datetime.now(UTC) - turn.asked > _ABANDONED_AFTER:
                turn.state, turn.message, turn.cause = "failed", "It was interrupted.", Cause.CRASH
        return turns


def _conversation(turns: list[Turn]) -> Conversation:
    first = turns[0]
    return Conversation(id=first.conversation, title=first.question, updated=turns[-1].asked, turns=turns)
