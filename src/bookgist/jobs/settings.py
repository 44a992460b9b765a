"""What a user can choose, and which of those choices make a revision."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    JsonValue,
    ValidationError,
    model_validator,
)

from bookgist.books.edits import Edits
from bookgist.engine import fingerprint
from bookgist.errors import BadInput, Cause, Stopped
from bookgist.export import DEFAULT_FORMATS, FORMATS
from bookgist.models import Endpoint
from bookgist.publish.post import checked_slug
from bookgist.report.content import Output, Style

OUTPUTS: tuple[Output, ...] = get_args(Output)
_NOT_SHAPING = {"formats", "concurrency", "max_cost", "context_window", "review", "slug"}
# These are always part of a revision's id. Any other option is part of it only when it is not at its
# default, so that a new option leaves the ids of old reports as they are.
_ALWAYS_IN_ID = {"style", "outputs", "chunk_tokens", "continuity"}
DEFAULT_LIMIT = 10.0  # dollars, for one job and for a batch


class BadOption(BadInput):
    """An option has a value that it cannot take. The message starts with the option's name."""


class OverLimit(Stopped):
    """The estimate passes a limit that the user did not choose. `enough` is a limit that would do."""

    def __init__(self, micros: int, limit: float, option: str, assumed: bool) -> None:
        self.option, self.enough = option, math.ceil(micros * 1.25 / 1e6)
        price = " at an assumed price, since the model's is unknown" if assumed else ""
        super().__init__(
            f"This would cost about ${micros / 1e6:,.2f} in all{price}. The default limit is ${limit:g}, "
            f"so no call was made. To spend that much, add --{option.replace('_', '-')} {self.enough}.",
            Cause.BUDGET if option == "max_cost" else Cause.TOTAL,
        )


def _some_of(known: tuple[str, ...]) -> BeforeValidator:
    """Accept a list or a comma-separated string, and sort it so that equal choices are equal."""

    def parse(value: str | list[str]) -> list[str]:
        given = value.split(",") if isinstance(value, str) else value
        names = {str(name).strip().lower().replace("-", "_") for name in given} - {""}
        if not names or names.difference(known):
            raise ValueError(f"choose among {', '.join(known)}")
        return [name for name in known if name in names]

    return BeforeValidator(parse)


def _language_tag(tag: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*", tag):
        raise ValueError("give a language tag such as en, de, pt-BR, zh-Hans or zh-Hant")
    language, *rest = re.split("[-_]", tag)
    return "-".join([language.lower(), *(part.title() if len(part) == 4 else part.upper() for part in rest)])


def _ranges(text: str) -> str:
    ranges = "".join(text.split())
    if not re.fullmatch(r"\d{1,6}(-\d{0,6})?(,\d{1,6}(-\d{0,6})?)*", ranges):
        raise ValueError("give the numbers that `bookgist inspect` shows, such as 1-3,7")
    return ranges


def _dollars(limit: float) -> float:
    if not 0 <= limit <= 1e6:
        raise ValueError("give dollars, from 0 to 1,000,000")
    return limit


class Options(BaseModel, extra="forbid", frozen=True):
    """The choices that flags, requests, Python and the config file's [defaults] can make."""

    style: Style = "executive"
    language: Annotated[str, AfterValidator(_language_tag)] | None = None
    words: int | None = Field(default=None, ge=20, le=20_000)
    focus: str | None = Field(default=None, max_length=500)
    outputs: Annotated[list[Output], _some_of(OUTPUTS)] = list(OUTPUTS)
    chapters: Annotated[str, AfterValidator(_ranges)] | None = Field(
        default=None, description='By their numbers, such as "1-3,7".'
    )
    chunk_tokens: int = Field(default=4000, ge=200, le=100_000)
    continuity: Literal["chains", "book"] = "chains"
    encoding: str | None = Field(default=None, pattern=r"^[ -~]{1,50}$")
    custom: dict[
        Annotated[str, Field(min_length=1, max_length=80)],
        Annotated[str, Field(min_length=1, max_length=1000)],
    ] = Field(
        default={}, max_length=10, description="Your own outputs: an instruction for each section's name."
    )

    # These do not shape the text, so they are no part of a revision.
    formats: Annotated[list[str], _some_of(tuple(FORMATS))] = list(DEFAULT_FORMATS)
    concurrency: int | None = Field(default=None, ge=1, le=256)
    max_cost: Annotated[float, AfterValidator(_dollars)] = Field(
        default=DEFAULT_LIMIT, description="In dollars, over all of the job's runs."
    )
    context_window: int | None = Field(default=None, ge=1024)
    review: bool = False
    slug: Annotated[str, AfterValidator(checked_slug)] | None = None

    def merged(self, changes: Mapping[str, object]) -> "Options":
        """Return a copy with the changes. None clears an option that can be empty, and keeps others."""
        required = {name for name, field in Options.model_fields.items() if field.default is not None}
        given = {name: value for name, value in changes.items() if value is not None or name not in required}
        try:
            return Options.model_validate(self.model_dump() | given)
        except ValidationError as error:
            raise BadOption(f"{first_problem(error)}.") from error


class ModelRef(BaseModel, frozen=True):
    """The endpoint and model that a job was given. It holds no key."""

    endpoint: str
    model: str
    identity: dict[str, JsonValue]

    @classmethod
    def of(cls, endpoint: Endpoint) -> Self:
        return cls(endpoint=endpoint.name, model=endpoint.model, identity=dict(endpoint.identity))


class Settings(BaseModel, frozen=True):
    """All that is saved of the user's choices for a job."""

    file_name: str  # a hint to the format, and the title of last resort
    options: Options = Options()
    writer: ModelRef | None = None  # None: the offline engine
    out: str | None = None  # the folder that the command line delivers to
    publish: str | None = None
    edits: Edits | None = None  # the reader's, to the title, author and chapters
    corrections: dict[str, str] = {}  # the digest of each one in force
    limit_from: Literal["default", "config", "job"] | None = None  # who set `max_cost`; None if unknown
    kept_from: str | None = None  # the revision whose report, made by an earlier release, stands as it is
    replacing: str | None = None  # the key of such a report, once a refresh has begun to replace it
    revision: str = ""  # the id of the text that these settings give

    @model_validator(mode="after")
    def _name_revision(self) -> Self:
        if not self.revision:
            self.__dict__["revision"] = fingerprint([self.text_id, self.corrections])[:12]
        return self

    @property
    def text_id(self) -> str:
        """A hash of all that shapes the text, apart from corrections."""
        shaping = self.options.model_dump(exclude=_NOT_SHAPING, exclude_defaults=True)
        shaping |= self.options.model_dump(include=_ALWAYS_IN_ID)
        shaping |= {"edits": self.edits_id} if self.edits else {}
        return fingerprint([self.file_name, shaping, self.writer and self.writer.identity])[:12]

    @property
    def edits_id(self) -> str | None:
        return fingerprint(self.edits.model_dump(exclude_defaults=True)) if self.edits else None

    @property
    def reviewed(self) -> bool:
        return self.options.review or self.publish is not None

    def changed(self, **changes: Any) -> "Settings":
        """Return a copy with the changes. It keeps its revision unless they shape the text."""
        new = Settings.model_validate(dict(self) | changes | {"revision": ""})
        same_text = (new.text_id, new.corrections) == (self.text_id, self.corrections)
        return new.model_copy(update={"revision": self.revision}) if same_text else new

    def same_review(self, other: "Settings") -> bool:
        """Whether a ticket that was opened under one of the two also stands under the other."""
        first, second = ((s.revision, s.reviewed, s.publish, s.options.slug) for s in (self, other))
        return first == second


class RunOptions(BaseModel, extra="forbid", frozen=True):
    """What one run is asked, beside the job's settings. It is saved for whoever takes the run over."""

    spare_model: str | None = None  # is asked for what the job's own model will not answer
    until: str | None = None  # the last step to run
    restart: bool = False  # set the checkpoint aside
    refresh: bool = False  # make again what an earlier release made
    keep_gaps: bool = False  # do not try the gaps again
    ceiling_micros: int | None = None  # what a batch's total lets this job cost in all
    note: str | None = None  # a line for the event log

    @classmethod
    def of(cls, options: Mapping[str, object]) -> Self:
        try:
            return cls.model_validate(options)
        except ValidationError as error:
            raise BadInput(f"{first_problem(error)}.") from error


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    message = problem["msg"].removeprefix("Value error, ")
    return f"{'.'.join(map(str, problem['loc']))}: {message[0].lower()}{message[1:]}"
