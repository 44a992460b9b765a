"""What a user can choose, and which of those choices make a revision."""

import re
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, JsonValue, ValidationError

from bookgist.engine import Budget, fingerprint
from bookgist.errors import BadInput
from bookgist.export import DEFAULT_FORMATS, FORMATS
from bookgist.models import Endpoint
from bookgist.publish.post import checked_slug
from bookgist.report.content import Output, Style
from bookgist.steps.common.asking import public_name
from bookgist.steps.options import WritingOptions

OUTPUTS: tuple[Output, ...] = get_args(Output)
_NOT_SHAPING = {"formats", "concurrency", "max_cost", "context_window", "review", "slug"}


def _some_of(known: tuple[str, ...]) -> BeforeValidator:
    """A list or a comma-separated string, put in one order so that equal choices are equal."""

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


class Options(BaseModel, extra="forbid", frozen=True):
    """From flags, or the config file's [defaults]."""

    style: Style = "executive"
    language: Annotated[str, AfterValidator(_language_tag)] | None = None
    words: int | None = Field(default=None, ge=20, le=20_000)
    focus: str | None = Field(default=None, max_length=500)
    outputs: Annotated[list[Output], _some_of(OUTPUTS)] = list(OUTPUTS)
    chapters: Annotated[str, AfterValidator(_ranges)] | None = None
    chunk_tokens: int = Field(default=4000, ge=200, le=100_000)
    continuity: Literal["chains", "book"] = "chains"
    encoding: str | None = None

    # These do not shape the text, so they are no part of a revision.
    formats: Annotated[list[str], _some_of(tuple(FORMATS))] = list(DEFAULT_FORMATS)
    concurrency: int | None = Field(default=None, ge=1, le=256)
    max_cost: float = Field(default=10.0, ge=0, le=1e6)
    context_window: int | None = Field(default=None, ge=1024)
    review: bool = False
    slug: Annotated[str, AfterValidator(checked_slug)] | None = None

    def changed(self, **changes: object) -> "Options":
        """With every change that is not None."""
        given = {name: value for name, value in changes.items() if value is not None}
        try:
            return Options.model_validate(self.model_dump() | given)
        except ValidationError as error:
            name, _, problem = first_problem(error).partition(":")
            flag = "format" if name == "formats" else name.replace("_", "-")
            raise BadInput(f"--{flag}:{problem}.") from error

    @property
    def brief(self) -> WritingOptions:
        return WritingOptions(self.style, self.language, self.words, self.focus)

    @property
    def budget(self) -> Budget:
        return Budget(round(self.max_cost * 1_000_000))


class Writer(BaseModel, frozen=True):
    """The endpoint and model that a job was given. It holds no key."""

    endpoint: str
    model: str
    identity: dict[str, JsonValue]

    @property
    def credit(self) -> str:
        return public_name(self.model)

    @classmethod
    def of(cls, endpoint: Endpoint | None) -> "Writer | None":
        if endpoint is None:
            return None
        return cls(endpoint=endpoint.name, model=endpoint.model, identity=dict(endpoint.identity))


class Settings(BaseModel, frozen=True):
    file_name: str  # a hint to the format, and the title of last resort
    options: Options = Options()
    writer: Writer | None = None  # None: the offline engine
    out: str | None = None  # the folder that the command line delivers to
    publish: str | None = None
    corrections: dict[str, str] = {}  # the digest of each one in force

    @property
    def revision(self) -> str:
        return fingerprint([self.uncorrected_revision, self.corrections])[:12]

    @property
    def uncorrected_revision(self) -> str:
        shaping = self.options.model_dump(exclude=_NOT_SHAPING, exclude_none=True)
        return fingerprint([self.file_name, shaping, self.writer and self.writer.identity])[:12]

    @property
    def reviewed(self) -> bool:
        return self.options.review or self.publish is not None


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    message = problem["msg"].removeprefix("Value error, ")
    return f"{'.'.join(map(str, problem['loc']))}: {message[0].lower()}{message[1:]}"
