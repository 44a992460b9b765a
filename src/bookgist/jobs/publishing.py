"""The review and publish steps."""

from contextlib import suppress

from pydantic import BaseModel, Field

from bookgist.engine import Actions, Context, Decision, Receipt, Ticket, Unknown, fingerprint
from bookgist.jobs.config import Environment
from bookgist.jobs.records import JobRecord, LatestRun
from bookgist.jobs.storage import Storage
from bookgist.jobs.tickets import RunTickets
from bookgist.publish import publisher_for
from bookgist.publish.post import Post, text_digest
from bookgist.report.content import Report


class Subject(BaseModel):
    """What a ticket asks a person to approve."""

    title: str
    revision: str = Field(description="Of the report that the ticket is about.")
    gaps: int
    target: str | None = None
    post: str | None = None  # its folder in the store
    slug: str | None = None
    replaces: str | None = Field(default=None, description="The live post that an approval replaces.")


class Approval(BaseModel):
    ticket: str
    decision: Decision


class Publishing:
    def __init__(self, storage: Storage, environment: Environment, job: JobRecord, latest: LatestRun) -> None:
        """The ticket and the link are noted in `latest`, where `review` and `status` find them."""
        self._store, self._job, self._latest = storage.store, job, latest
        self._environment = environment
        self._tickets = RunTickets(storage, job, latest, environment.config.review)

    def approval(self, report: Report) -> Approval | None:
        ticket = self._ticket(report)
        if ticket and ticket.decision and ticket.decision.approved:
            return Approval(ticket=ticket.id, decision=ticket.decision)
        return None

    def review(self, report: Report) -> Approval:
        ticket = self._ticket(report) or self._tickets.open(
            self._ticket_id(report), self._subject(report).model_dump()
        )
        self._latest.link = None
        return Approval(ticket=ticket.id, decision=ticket.approval())

    def receipt(self, report: Report, approval: Approval) -> Receipt | None:
        post = self._post(report)
        receipt = Actions(self._store, post.folder).done(approval.ticket)
        self._latest.link = receipt.link if receipt else None
        return receipt

    def publish(self, context: Context, report: Report, approval: Approval) -> Receipt:
        post, job = self._post(report), self._job
        approved = approval.decision.at.isoformat(timespec="seconds")
        receipt = Actions(self._store, post.folder).perform(
            approval.ticket,
            {"job": job.id, "revision": job.settings.revision, "text": post.text, "approved": approved},
            publisher_for(post, self._store, self._environment.variables),
            context.halt,
        )
        self._latest.link = receipt.link
        return receipt

    def _post(self, report: Report) -> Post:
        return Post(report, self._job.settings.publish or "", self._job.settings.options.slug)

    def _ticket(self, report: Report) -> Ticket | None:
        return self._tickets.find(self._ticket_id(report))

    def _ticket_id(self, report: Report) -> str:
        """An approval covers this text, on this post, in place of what is live there now."""
        if not self._job.settings.publish:
            return fingerprint([self._job.id, text_digest(report)])[:16]
        post = self._post(report)
        live = Actions(self._store, post.folder).live()
        if live and (live[0].request["job"], live[0].request["text"]) == (self._job.id, post.text):
            return live[0].key
        return fingerprint([self._job.id, post.text, post.id, live[0].number if live else 0])[:16]

    def _subject(self, report: Report) -> Subject:
        subject = Subject(title=report.title, revision=self._job.settings.revision, gaps=len(report.gaps))
        if self._job.settings.publish:
            post = self._post(report)
            subject.target, subject.post, subject.slug = post.target, post.folder, post.slug
            if live := Actions(self._store, post.folder).live():
                subject.replaces = live[1].link or post.id
            else:
                with suppress(Unknown):  # the post may come from another data folder
                    subject.replaces = publisher_for(
                        post, self._store, self._environment.variables
                    ).existing()
        return subject
