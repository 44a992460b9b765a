"""One JSON object a line, on standard error.

An exception's text, or the arguments of a library's message, may quote a book or a request. So a
line holds only fixed wording, the fields that are named here, and an exception's type and frames.
"""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path

_logger = logging.getLogger("bookgist")


def log(event: str, failure: BaseException | None = None, **fields: str | float | None) -> None:
    _logger.log(logging.ERROR if failure else logging.INFO, event, exc_info=failure, extra={"fields": fields})


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    _logger.setLevel(logging.INFO)


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
        }
        if record.name == _logger.name:
            line |= {"event": record.msg, **getattr(record, "fields", {})}
        else:
            line |= {"event": "library", "logger": record.name, "line": f"{record.filename}:{record.lineno}"}
        if record.exc_info and (failure := record.exc_info[1]):
            frames = traceback.extract_tb(failure.__traceback__)
            line["error"] = type(failure).__name__
            line["frames"] = [f"{Path(each.filename).name}:{each.lineno} {each.name}" for each in frames]
        return json.dumps(line)
