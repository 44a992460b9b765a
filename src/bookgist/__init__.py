"""Bookgist summarises whole books, and never loses its place. Start with `Library.open()`."""

from typing import TYPE_CHECKING

from bookgist.errors import BadInput, BookgistError, Cause, EncodingNeeded, PasswordNeeded, Stopped

if TYPE_CHECKING:
    from bookgist.jobs import Busy, Estimate, Job, NoReport, NotFound, Options, OverLimit, Report, Status
    from bookgist.library import Library
else:

    def __getattr__(name):
        # These load on first use, because a PDF's child process and a workflow's sandbox start here too.
        if name not in __all__:
            raise AttributeError(name)
        from bookgist import jobs, library

        return library.Library if name == "Library" else getattr(jobs, name)

    def __dir__():
        return __all__


__all__ = [
    "BadInput", "BookgistError", "Busy", "Cause", "EncodingNeeded", "Estimate", "Job", "Library", "NoReport",
    "NotFound", "Options", "OverLimit", "PasswordNeeded", "Report", "Status", "Stopped",
]  # fmt: skip
