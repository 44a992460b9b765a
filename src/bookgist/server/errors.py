"""The one shape of an error."""

from typing import Literal, get_args

from pydantic import BaseModel

from bookgist.errors import BookgistError, EncodingNeeded, PasswordNeeded, Stopped
from bookgist.jobs import Busy, NoReport, NotFound

Code = Literal[
    "invalid", "password_needed", "password_wrong", "encoding_needed", "too_large",
    "unauthorized", "foreign_host", "foreign_origin", "not_found", "no_report", "busy", "internal",
    "fixed_model",
    # Why a job cannot go on, as in a job's `cause`.
    "key", "quota", "endpoint", "budget", "store", "cancelled", "damaged", "checkpoint", "decided",
    "target", "unknown", "shutdown", "crash", "stopped",
]  # fmt: skip

_STATUS: dict[Code, int] = {
    "unauthorized": 401,
    "foreign_origin": 403,
    "fixed_model": 403,
    "not_found": 404,
    "no_report": 404,
    "too_large": 413,
    "foreign_host": 421,
    "invalid": 422,
    "password_needed": 422,
    "password_wrong": 422,
    "encoding_needed": 422,
    "internal": 500,
    "store": 503,
    "shutdown": 503,
    "crash": 503,
}


class Problem(BaseModel):
    code: Code
    message: str


class ApiError(Exception):
    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)  # both, so that it can be pickled
        self.problem, self.status = Problem(code=code, message=message), _STATUS.get(code, 409)

    @classmethod
    def of(cls, error: BookgistError) -> "ApiError":
        match error:
            case Busy():
                return cls("busy", "The job is running. Wait for it, or cancel it.")
            case Stopped():
                codes: dict[str, Code] = {code: code for code in get_args(Code)} | {"lock": "busy"}
                return cls(codes.get(error.cause, "stopped"), str(error))
            case PasswordNeeded():  # These two leave out the flag: their code asks for the form's field.
                return cls("password_wrong" if error.wrong else "password_needed", error.problem)
            case EncodingNeeded():
                return cls("encoding_needed", error.problem)
            case NoReport():
                return cls("no_report", "There is no such report yet.")
        return cls("not_found" if isinstance(error, NotFound) else "invalid", str(error))
