"""The report's notices of what it does not cover, and of further models that wrote part of it.

They are kept apart from `Labels`, which a model translates: a new label would change that request,
and with it the digest of every report. A language that has no built-in notices gets the English ones.
"""

from pydantic import BaseModel

from bookgist.report.labels import translation


class Notices(BaseModel):
    """Each `{name}` is filled in with `str.format`."""

    coverage: str = "This report covers only {chapters} of {of} chapters."
    unread_pages: str = "Some pages of the book could not be read, and this report does not cover them."
    unreadable: str = "The text there is a picture or is garbled, and could not be read."
    other_models: str = "Parts were written by {models}."


def notices_in(language: str) -> Notices:
    return Notices(**translation("notices.toml", language) or {})
