"""The review and publish steps."""

from collections.abc import Callable
from contextlib import suppress

from pydantic import BaseModel, Field

from bookgist.books import Book, title_from_name
from bookgist.engine import Context, Decision, Receipt, Tickets, Unknown, fingerprint
from bookgist.engine.tickets import Opening
from bookgist.jobs import paths
from bookgist.jobs.config import Environment
from bookgist.jobs.records import JobRecord, LatestRun
from bookgist.jobs.settings import Settings
from bookgist.jobs.storage import Storage
from bookgist.jobs.tickets import RunTickets
from bookgist.publish import can_be_asked, publisher_for
from bookgist.publish.history import PostHistory
from bookgist.publish.post import Post, PostRef, SendRequest, Shown, Sighting, text_digest
from bookgist.report.content import Report

_NO_POST = ("missing", "unfinished")


class Subject(BaseModel):
    """What a ticket asks a person to approve."""

    title: str
    revision: str = Field(description="Of the report that the ticket is about.")
    gaps: int
    target: str | None = None
    post: str | None = None  # its folder in the store
    slug: str | None = None
    replaces: str | None = Field(default=None, description="The post that an approval replaces.")
    replaces_book: str | None = Field(
        default=None, description="The other book whose report that post holds."
    )
    post_state: Shown | None = Field(
        default=None, description="What the target showed when the ticket opened."
    )


class Approval(BaseModel):
    ticket: str
    decision: Decision

    @property
    def when(self) -> str:
        return self.decision.at.isoformat(timespec="seconds")


def ticketed_posts(storage: Storage, job: str) -> dict[str, PostRef]:
    """Return the post that each of a job's tickets is about, by ticket, the current and the newest first."""
    keys = (entry.key for entry in storage.store.list(paths.JobPaths(job).tickets))
    openings = {
        paths.parse(key).name: opening
        for key in keys
        if key.endswith("/ticket.json") and (opening := storage.read(key, Opening))
    }
    posts, current = {}, storage.latest_run(job).ticket if openings else None
    for id in sorted(openings, key=lambda id: (id == current, openings[id].at), reverse=True):
        subject = Subject.model_validate(openings[id].subject)
        if subject.target and subject.post and subject.slug:
            posts[id] = PostRef(subject.target, subject.post.removeprefix(f"{paths.POSTS}/"), subject.slug)
    return posts


def other_book(storage: Storage, job: str, request: SendRequest) -> str | None:
    """Return the name of the book whose report was sent, unless it is this job's."""
    if request.job == job:
        return None
    record = storage.record(request.job)
    return _name(record) if record else request.book or request.job


def _name(job: JobRecord) -> str:
    return f"{job.title} ({job.settings.file_name})"  # Two editions have the same title.


class Publishing:
    def __init__(
        self,
        storage: Storage,
        environment: Environment,
        job: JobRecord,
        latest: LatestRun,
        found_book: Callable[[], Book | None],
    ) -> None:
        """The ticket and the link are noted in `latest`, where `review` and `status` find them."""
        self._storage, self._job, self._latest, self._found_book = storage, job, latest, found_book
        self._environ = environment.variables
        self._tickets = RunTickets(storage, job, latest, environment.config.review)
        self._chosen: Post | None = None

    def approval(self, report: Report) -> Approval | None:
        ticket = self._tickets.find(self._ticket_id(report))
        if ticket and ticket.decision and ticket.decision.approved:
            return Approval(ticket=ticket.id, decision=ticket.decision)
        return None

    def review(self, report: Report) -> Approval:
        id = self._ticket_id(report)
        ticket = self._tickets.find(id) or self._tickets.open(id, self._subject(report).model_dump())
        self._latest.link = None
        return Approval(ticket=ticket.id, decision=ticket.approval())

    def receipt(self, report: Report, approval: Approval) -> Receipt | None:
        """An approval is carried out once. Later runs only ask the target what has become of the post."""
        history = self._history(self._post(report).ref)
        receipt = history.actions.done(self._key(history, approval))
        self._latest.link = receipt.link if receipt else None
        if receipt:
            with suppress(Unknown):
                history.look(self._environ)
        return receipt

    def publish(self, context: Context, report: Report, approval: Approval) -> Receipt:
        post, job = self._post(report), self._job
        history, ticket = self._history(post.ref), Tickets(self._storage.place(job)).get(approval.ticket)
        key, shown = self._key(history, approval), Subject.model_validate(ticket.subject).post_state
        request = SendRequest(
            job=job.id,
            revision=job.settings.revision,
            text=post.text,
            approved=approval.when,
            ticket=approval.ticket,
            book=_name(job),
            from_trash=shown == "trash",
            creates=shown in _NO_POST,
        )
        try:
            receipt = history.publish(post, key, request, self._environ, context.halt)
        except Unknown as unknown:
            if (sent := history.actions.unsettled()) is None or sent.key == key:
                raise Unknown(f"The report may or may not have been published. {unknown}") from unknown
            earlier = SendRequest.of(sent)
            name = other_book(self._storage, job.id, earlier) or f"revision {earlier.revision}"
            raise Unknown(
                f"An earlier send, of {name} at {sent.at:%Y-%m-%d %H:%M} UTC, may or may not have arrived. "
                f"{unknown} The approved report has not been sent. It will be sent once that is known."
            ) from unknown
        self._latest.link = receipt.link
        return receipt

    def _history(self, ref: PostRef) -> PostHistory:
        return PostHistory(self._storage.store, ref)

    def _key(self, history: PostHistory, approval: Approval) -> str:
        """Each approval is its own action, also if a book that was deleted gets its old ticket again."""
        for intent, _ in history.attempts:
            # Release 0.1.0 used the ticket's id as the key.
            if intent.key == approval.ticket and SendRequest.of(intent).approved == approval.when:
                return intent.key
        return fingerprint([approval.ticket, approval.decision.at.isoformat()])[:16]

    def _ticket_id(self, report: Report) -> str:
        """An approval covers this text, on this post, in place of what was last sent there."""
        job = self._job
        if not job.settings.publish:
            return fingerprint([job.id, text_digest(report)])[:16]
        post = self._post(report)
        history, first = self._history(post.ref), 0
        if latest := history.latest:
            sent, first = SendRequest.of(latest.intent), latest.intent.number
            if (sent.job, sent.text) == (job.id, post.text):
                return sent.ticket or latest.intent.key
        # The id holds the number of attempts before the ticket. Any that fail later leave it valid.
        ids = [
            fingerprint([job.id, post.text, post.ref.id, number])[:16]
            for number in range(len(history.attempts), first - 1, -1)
        ]
        return next(filter(Tickets(self._storage.place(job)).find, ids), ids[0])

    def _subject(self, report: Report) -> Subject:
        subject = Subject(title=report.title, revision=self._job.settings.revision, gaps=len(report.gaps))
        if not self._job.settings.publish:
            return subject
        history = self._history(self._post(report).ref)
        ref, latest = history.ref, history.latest
        subject.target, subject.post, subject.slug = ref.target, ref.folder, ref.slug
        try:
            seen = history.look(self._environ)
            subject.post_state, exists = seen.state, seen.state not in _NO_POST
        except Unknown:
            seen = history.last_seen() or Sighting(state="unknown")
            subject.post_state, exists = "unknown" if can_be_asked(ref.target) else None, latest is not None
        # An approval replaces what the target shows, and also a send that may still arrive.
        replaced = [history.source_of(seen) or latest] if exists else []
        if latest and not latest.receipt:
            replaced.append(latest)
        requests = (SendRequest.of(attempt.intent) for attempt in replaced if attempt)
        books = (other_book(self._storage, self._job.id, request) for request in requests)
        subject.replaces_book = next(filter(None, books), None)
        if exists or subject.replaces_book:
            subject.replaces = seen.link or ref.slug
        return subject

    def _post(self, report: Report) -> Post:
        if self._chosen is None or self._chosen.text != text_digest(report):
            self._chosen = Post(report, self._choose_post(report))
        return self._chosen

    def _choose_post(self, report: Report) -> PostRef:
        settings, job = self._job.settings, self._job.id
        target = settings.publish or ""
        if settings.options.slug:
            return PostRef.with_slug(target, settings.options.slug)
        shared, own = PostRef.for_book(target, report), PostRef.for_book(target, report, job)
        ticketed = list(dict.fromkeys(ticketed_posts(self._storage, job).values()))
        if sent := next(filter(self._was_sent_here, (shared, own)), None):
            return sent
        # A new title or author does not make a second post, even if the book was deleted with its tickets.
        for ref in (*filter(self._holds_this_language, ticketed), *self._posts_by_found_title(report)):
            if self._was_sent_here(ref) and not self._history(ref).is_unused:
                return ref
        if not self._is_named_after_file(report):
            return shared
        if own in ticketed or self._history(shared).attempts:
            return own
        # Release 0.1.0 named such a post by the file alone, in a ticket or from another data folder.
        with suppress(Unknown):
            publisher = publisher_for(shared, self._storage.store, self._environ)
            if shared in ticketed or publisher.look().text == text_digest(report):
                return shared
        return own

    def _was_sent_here(self, ref: PostRef) -> bool:
        return (sent := self._history(ref).owner) is not None and sent.job == self._job.id

    def _posts_by_found_title(self, report: Report) -> list[PostRef]:
        """Return the posts that the report could have without the reader's edits to its title and author."""
        if not (self._job.settings.edits and (book := self._found_book())):
            return []
        unedited = report.model_copy(update={"title": book.title, "author": book.author})
        target = self._job.settings.publish or ""
        return [PostRef.for_book(target, unedited, job) for job in (None, self._job.id)]

    def _holds_this_language(self, ref: PostRef) -> bool:
        """Whether the post's report is in this version's language, and it was not named with --slug."""
        job = self._job
        if ref.target != job.settings.publish or ref == PostRef.with_slug(ref.target, ref.slug):
            return False
        if (sent := self._history(ref).owner) is None:
            return False
        settings = self._storage.read(paths.JobPaths(job.id).settings(sent.revision), Settings)
        return settings is not None and job.with_settings(settings).report_language == job.report_language

    def _is_named_after_file(self, report: Report) -> bool:
        book = self._found_book()
        if book and book.own_title is not None:
            return not book.own_title and report.title == book.title
        return report.author is None and report.title == title_from_name(self._job.settings.file_name)
