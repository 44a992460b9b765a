"""The report as data, for programs."""

import json

from bookgist.export.citations import count_quoted
from bookgist.report.content import Report


def render(report: Report) -> bytes:
    found, total = count_quoted(report)
    fields = report.model_dump()
    # As in the other formats, what the report does not cover comes first.
    data = {name: fields[name] for name in ("title", "author", "coverage", "gaps")} | fields
    data["quotes"] = {"found": found, "statements": total, "share": found / total if total else None}
    data["labels"] = data.pop("labels")  # last, out of the way of a person reading the file
    # A lone surrogate cannot be UTF-8, and its backslash form is also its JSON escape.
    return (json.dumps(data, ensure_ascii=False, indent=2) + "\n").encode("utf-8", "backslashreplace")
