"""A job's posts, as their targets last showed them: `job.posts`."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from pydantic import BaseModel, Field

from bookgist.engine import Attempt, Receipt
from bookgist.errors import BadInput
from bookgist.jobs.publishing import other_book, ticketed_posts
from bookgist.jobs.runner import Runner
from bookgist.jobs.storage import NoReport, Storage
from bookgist.publish import can_be_asked
from bookgist.publish.history import PostHistory
from bookgist.publish.post import PostRef, SendRequest, Shown, Sighting, text_digest


class PostStatus(BaseModel):
    """What a target last showed of one post."""

    id: str
    target: str
    state: Shown
    link: str | None = None
    revision: str | None = Field(default=None, description="This job's revision that it holds, if known.")
    earlier_text: bool = Field(default=False, description="It holds a text that this job no longer has.")
    other_book: str | None = Field(default=None, description="The other book whose report it holds.")
    since: datetime | None = Field(default=None, description="When that report was sent.")
    checked: datetime | None = Field(default=None, description="When the target last answered.")
    unanswered: bool = Field(
        default=False,
        description="A send has no known outcome. `revision`, `other_book` and `since` are about that send.",
    )
    by_person: bool = Field(default=False, description="A person said that it arrived; the target did not.")
    can_check: bool = Field(description="Its target can be asked now.")


class Posts:
    def __init__(self, runner: Runner, job: str) -> None:
        self._runner, self._storage, self._job = runner, runner.storage, job

    def all(self) -> list[PostStatus]:
        """Return each post as its target last showed it. This sends no request."""
        return read_posts(self._storage, self._job)

    def check(self) -> list[PostStatus]:
        """Ask the target about its posts, and change nothing there. Raises Stopped if it does not answer."""
        with self._runner.lock(self._job):
            for ref, can_check in _posts(self._storage, self._job):
                if can_check:
                    PostHistory(self._storage.store, ref).look(self._runner.environment.variables)
        return self.all()

    def settle(self, published: bool) -> None:
        """Record a person's word on a send of unknown outcome: it arrived, or it may be sent again.

        A target that can be asked is asked by the next run, so for such a target nothing is recorded.
        """
        with self._runner.lock(self._job):  # The intent of a running job is not in doubt.
            ticket = self._storage.latest_run(self._job).ticket
            ref = ticketed_posts(self._storage, self._job).get(ticket or "")
            actions = ref and PostHistory(self._storage.store, ref).actions
            if not ref or not actions or (intent := actions.unsettled()) is None:
                raise BadInput(
                    f"The current version of job {self._job} has no post whose outcome is unknown."
                )
            if not can_be_asked(ref.target):
                actions.settle(intent, Receipt(done=published, basis="person"))


def read_posts(storage: Storage, job: str) -> list[PostStatus]:
    """Return the posts that the job has sent, or that its tickets would replace."""
    found = []
    for ref, can_check in _posts(storage, job):
        history = PostHistory(storage.store, ref)
        seen = history.last_seen()
        unanswered, seen = history.unanswered(seen), seen or Sighting(state="missing")
        if not history.latest and seen.state == "missing":
            continue
        post = PostStatus(id=ref.id, target=ref.target, state=seen.state, link=seen.link, can_check=can_check)
        sent = unanswered or history.source_of(seen)
        if unanswered:
            post.state, post.unanswered = "unknown", True
        elif can_be_asked(ref.target) and seen.state != "unknown":
            post.checked = seen.at
        if sent:
            request = SendRequest.of(sent.intent)
            post.other_book = other_book(storage, job, request)
            if not post.other_book:
                post.revision = _revision_of(storage, request)
                post.earlier_text = post.revision is None
            post.by_person = bool(sent.receipt and sent.receipt.basis == "person")
            post.since = _since(history, sent)
        found.append(post)
    return found


def current_link(storage: Storage, job: str) -> str | None:
    """Return where the current ticket's post was last seen. It may have moved or gone since it was sent."""
    ref = next(iter(ticketed_posts(storage, job).values()), None)
    seen = PostHistory(storage.store, ref).last_seen() if ref else None
    return seen.link if seen and seen.state != "trash" else None


def _revision_of(storage: Storage, request: SendRequest) -> str | None:
    """Return the revision that has the text which was sent. A refresh or a filled gap changes its text."""
    if record := storage.record(request.job):
        for revision in dict.fromkeys((record.settings.revision, request.revision)):
            with suppress(NoReport):
                if text_digest(storage.report(record, revision)) == request.text:
                    return revision
    return None


def _since(history: PostHistory, sent: Attempt) -> datetime | None:
    """Return when the text was sent. An attempt that found it there already says nothing of that."""
    for attempt in history.attempts[history.attempts.index(sent) :]:
        if not attempt.failed and not (attempt.receipt and attempt.receipt.basis == "found"):
            same = SendRequest.of(attempt.intent).text == SendRequest.of(sent.intent).text
            return attempt.intent.at if same else None
    return None


def _posts(storage: Storage, job: str) -> Iterator[tuple[PostRef, bool]]:
    """Yield each post that a ticket names, the newest first, and whether its target can be asked now.

    Of each kind, only the newest target is asked: the password that is set now is not for an earlier site.
    """
    newest: dict[str, str] = {}
    for ref in dict.fromkeys(ticketed_posts(storage, job).values()):
        is_newest = newest.setdefault(ref.target.partition(":")[0], ref.target) == ref.target
        yield ref, is_newest and can_be_asked(ref.target)
