"""The failures that a user is told about. Each message says what happened and what to do next."""

from enum import StrEnum
from typing import Any


class Cause(StrEnum):
    """Why a job is not moving, as one word that programs can branch on."""

    KEY = "key"  # The API key is missing or was refused.
    QUOTA = "quota"  # The endpoint's quota, credit or rate limit lets no call through.
    ENDPOINT = "endpoint"  # The endpoint is not set, cannot be reached or gives nothing usable.
    BUDGET = "budget"  # The job would pass its own spending limit.
    TOTAL = "total"  # A batch of books would pass its shared spending limit.
    STORE = "store"  # The store or the output folder cannot be read or written.
    LOCK = "lock"  # Another run holds the job.
    CANCELLED = "cancelled"
    UNTIL = "until"  # The run reached the step at which it was asked to stop.
    DAMAGED = "damaged"  # A record that cannot be computed again is damaged.
    CHECKPOINT = "checkpoint"  # The checkpoint was written for other steps.
    DECIDED = "decided"  # The review was already decided, or its report has changed.
    TARGET = "target"  # The publishing target did not take the post.
    SLUG = "slug"  # Another post or file on the target has the post's slug.
    CHANGED = "changed"  # The post was edited or trashed on the target, and publishing would undo that.
    UNKNOWN = "unknown"  # The post may or may not have reached the target.
    SHUTDOWN = "shutdown"  # The server was shut down.
    CRASH = "crash"  # The job's process died several times at the same point.
    ERROR = "error"  # Any other failure.
    QUEUED = "queued"  # The job has not stopped; it waits for its turn.


class BookgistError(Exception):
    exit_code = 3

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickling must not call __init__, whose parameters differ from one subclass to the next.
        return Exception.__new__, (type(self), *self.args), self.__dict__


class BadInput(BookgistError):
    """A file or an option cannot be used as it is."""

    exit_code = 2


class PasswordNeeded(BadInput):
    """The book is password-protected, and the password is missing or `wrong`.

    `problem` is the message without its advice about the command line.
    """

    def __init__(self, problem: str, wrong: bool = False) -> None:
        super().__init__(problem if wrong else f"{problem.removesuffix('.')}; give it with --password.")
        self.problem, self.wrong = problem, wrong


class EncodingNeeded(BadInput):
    """The file cannot be decoded unless the user names its encoding.

    `problem` is the message without its advice about the command line.
    """

    def __init__(self, problem: str) -> None:
        super().__init__(f"{problem.removesuffix('.')}; name its encoding with --encoding.")
        self.problem = problem


class Stopped(BookgistError):
    """The run cannot go on for now, and everything done so far is kept.

    A program that builds its own steps on the engine may give any word as the cause.
    """

    def __init__(self, message: str, cause: Cause | str) -> None:
        super().__init__(message)
        self.cause: Cause | str = next((known for known in Cause if known == cause), cause)


def as_stop(failure: Exception) -> Stopped:
    """Returns the failure as a Stopped. Other libraries' messages are dropped: they may hold a key."""
    if isinstance(failure, Stopped):
        return failure
    message = str(failure) if isinstance(failure, BookgistError) else f"Unexpected {type(failure).__name__}."
    return Stopped(message, Cause.ERROR)


def extra(name: str) -> str:
    """Names an optional part, and says how to get it. Bookgist is installed from its source, not by name."""
    return f'the {name} extra (install Bookgist again with it, as in: uv tool install ".[{name}]")'
