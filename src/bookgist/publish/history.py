"""What is known of one post: the attempts to publish it, and what its target last showed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from pydantic import ValidationError

from bookgist.engine import Actions, Attempt, Halt, Intent, NotDone, Receipt
from bookgist.errors import Cause
from bookgist.publish import can_be_asked, publisher_for
from bookgist.publish.post import Post, PostRef, Publisher, SendRequest, Sighting
from bookgist.store import Store


class PostHistory:
    def __init__(self, store: Store, ref: PostRef) -> None:
        self.ref, self.actions = ref, Actions(store, ref.folder)
        self._store, self._seen = store, f"{ref.folder}/seen.json"

    @cached_property
    def attempts(self) -> list[Attempt]:
        """The latest comes first. They are read once."""
        return self.actions.attempts()

    @property
    def latest(self) -> Attempt | None:
        """The last attempt that succeeded, or may have."""
        return next((attempt for attempt in self.attempts if not attempt.failed), None)

    @property
    def owner(self) -> SendRequest | None:
        """The request that the post holds, or else the last one that tried to create it."""
        attempt = self.latest or next(iter(self.attempts), None)
        return SendRequest.of(attempt.intent) if attempt else None

    @property
    def is_unused(self) -> bool:
        """Whether every attempt has failed, and the target showed no post."""
        return not self.latest and (seen := self.last_seen()) is not None and seen.state == "missing"

    def source_of(self, seen: Sighting) -> Attempt | None:
        """Return the last attempt that sent the text which the target showed."""
        sent = (attempt for attempt in self.attempts if not attempt.failed)
        return next((attempt for attempt in sent if SendRequest.of(attempt.intent).text == seen.text), None)

    def unanswered(self, seen: Sighting | None) -> Attempt | None:
        """Return the attempt that has no outcome, unless the target's last answer shows what became of it."""
        latest = self.latest
        if not latest or latest.receipt:
            return None
        if not seen:
            return latest
        waited = (seen.at - latest.intent.at).total_seconds()
        if waited > 0 and self.source_of(seen) is latest:
            return None
        return None if waited > publisher_for(self.ref, self._store, {}).settling_seconds else latest

    def last_seen(self) -> Sighting | None:
        """Return what the target last showed, without asking it. None if it has shown nothing."""
        try:
            return Sighting.model_validate_json(self._store.get(self._seen) or b"")
        except ValidationError:
            pass
        # A webhook has only its receipts, and so has a post of release 0.1.0 until its target is asked.
        for intent, receipt in self.attempts:
            if receipt and receipt.done:
                seen = Sighting(
                    state="delivered", link=receipt.link, text=SendRequest.of(intent).text, at=intent.at
                )
                if can_be_asked(self.ref.target):
                    in_folder = self.ref.target.startswith("folder:")
                    # A receipt with no link was a person's word.
                    seen.state = "unknown" if not receipt.link else "saved" if in_folder else "public"
                return seen
        return None

    def look(self, environ: Mapping[str, str]) -> Sighting:
        """Ask the target, and save its answer. Raises Unknown if it gives none."""
        return self.save(publisher_for(self.ref, self._store, environ).look())

    def save(self, seen: Sighting) -> Sighting:
        if can_be_asked(self.ref.target):
            self._store.put(self._seen, seen.model_dump_json(indent=1).encode())
        return seen

    def publish(
        self, post: Post, key: str, request: SendRequest, environ: Mapping[str, str], halt: Halt
    ) -> Receipt:
        target = _Target(self, publisher_for(self.ref, self._store, environ), post)
        return self.actions.perform(key, request.model_dump(), target, halt)


@dataclass
class _Target:
    """A publisher as the engine's actions use it. Each answer of the target is saved."""

    history: PostHistory
    publisher: Publisher
    post: Post

    @property
    def settling_seconds(self) -> float:
        return self.publisher.settling_seconds

    def find(self, intent: Intent) -> Receipt | None:
        seen, request = self.history.save(self.publisher.look()), SendRequest.of(intent)
        if seen.text != request.text or (seen.state == "trash" and request.from_trash):
            return None
        return Receipt(done=True, link=seen.link)

    def act(self, intent: Intent) -> Receipt:
        seen = self.history.last_seen()  # `find` has just asked the target.
        if SendRequest.of(intent).creates and seen and seen.text and not self.history.source_of(seen):
            raise NotDone(
                "A post for this book has appeared since the ticket opened. "
                "To replace it, ask for a new review with `review --reopen`.",
                Cause.CHANGED,
            )
        return Receipt(done=True, link=self.history.save(self.publisher.send(self.post, intent)).link)
