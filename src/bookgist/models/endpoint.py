"""Which endpoint and model the user chose, and which key belongs to it."""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from bookgist.engine import fingerprint
from bookgist.errors import BadInput
from bookgist.models.prices import ASSUMED_PRICE, Prices, Tariff, Tokens, find_tariff

_OPENAI = "https://api.openai.com"
_OPENAI_HEADERS = {"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project"}
# With these overridden, the cost of a call would have no bound, or its reply no known shape.
_OUR_FIELDS = {"model", "messages", "n", "stream", "max_tokens", "max_completion_tokens", "response_format"}


class EndpointConfig(BaseModel):
    """The config file's [endpoint] table."""

    # Errors leave out the value, which may be a key pasted into the wrong place.
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    base_url: str | None = Field(default=None, repr=False)
    model: str | None = None
    key_variable: str | None = None
    name: str | None = None
    extra_body: dict[str, JsonValue] = Field(default={}, repr=False)
    stream: bool = False
    temperature: float | None = Field(default=None, ge=0, le=2)
    context_window: int | None = Field(default=None, ge=512)
    prices: Prices | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.key_variable is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", self.key_variable):
            raise ValueError("key_variable is the name of an environment variable, in capitals, not a key")
        if self.key_variable and not self.base_url:
            raise ValueError("key_variable needs a base_url, to say where the key may go")
        if ours := sorted(_OUR_FIELDS & self.extra_body.keys()):
            raise ValueError(f"extra_body cannot set {', '.join(ours)}")
        return self


@dataclass(frozen=True)
class Endpoint:
    name: str
    model: str
    origin: str
    path: str
    config: EndpointConfig = field(repr=False)
    query: Mapping[str, str] = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)
    key_variable: str | None  # where the key came from, or should have

    @property
    def url(self) -> str:
        return self.origin + self.path

    @property
    def lacks_key(self) -> bool:
        return bool(self.config.key_variable) and "Authorization" not in self.headers

    @property
    def identity(self) -> Mapping[str, JsonValue]:
        parameters: dict[str, JsonValue] = dict(sorted(self.config.extra_body.items()))
        if self.config.temperature is not None:
            parameters["temperature"] = self.config.temperature
        # Hashed, since an identity is saved with the job and `extra_body` may hold a secret.
        return {"endpoint": self.name, "model": self.model, "parameters": fingerprint(parameters)}

    def with_model(self, name: str) -> "Endpoint":
        config = self.config
        if config.model not in (None, name):
            # The table's window and prices describe its own model, though a free server stays free.
            free = config.prices is not None and config.prices.input == config.prices.output == 0
            kept = config.prices if free else None
            config = config.model_copy(update={"context_window": None, "prices": kept})
        return replace(self, model=name, config=config)

    @cached_property
    def tariff(self) -> Tariff | None:
        return self.config.prices or find_tariff(self.url, self.model)

    @property
    def price_assumed(self) -> bool:
        """Whether the real price is unknown, so that `price` and the budget use ASSUMED_PRICE."""
        return self.tariff is None

    def price(self, input_tokens: int, output_tokens: int) -> int:
        """The micro-dollars of one call. Some prices rise with a call's size, so do not pass sums."""
        return (self.tariff or ASSUMED_PRICE).micros(Tokens(input_tokens, output_tokens))

    def redact(self, text: str, shortest: int = 4) -> str:
        for secret in self.secrets:
            if len(secret) >= shortest:
                text = text.replace(secret, "[hidden]")
        return text


def find_endpoint(config: EndpointConfig, environ: Mapping[str, str], model: str | None) -> Endpoint | None:
    """The flag overrides the environment, which overrides the config. None means offline.

    A key travels only with the address it was given beside: `key_variable` with `base_url`, and
    OPENAI_API_KEY with OPENAI_BASE_URL, or with OpenAI itself.
    """
    environ = {name: value.strip() for name, value in environ.items() if value.strip()}
    if from_environment := environ.get("OPENAI_BASE_URL"):
        url = _parse(from_environment, "OPENAI_BASE_URL")
        if config.base_url and _origin(_parse(config.base_url, "base_url in the config")) != _origin(url):
            config = EndpointConfig()  # all of it describes some other server
    elif config.base_url:
        url = _parse(config.base_url, "base_url in the config")
    elif "OPENAI_API_KEY" in environ:
        url = urlsplit(f"{_OPENAI}/v1")
    else:
        return None

    origin = _origin(url)
    model = (model or "").strip() or environ.get("BOOKGIST_MODEL") or config.model
    if not model:
        raise BadInput(f"No model is named for {origin}. Use --model, BOOKGIST_MODEL or `bookgist init`.")
    variable = config.key_variable
    if (from_environment or origin == _OPENAI) and variable not in environ:
        variable = "OPENAI_API_KEY" if "OPENAI_API_KEY" in environ or not variable else variable
    headers, secrets = _credentials(url, variable, environ)
    if origin == _OPENAI:
        headers |= {header: environ[name] for name, header in _OPENAI_HEADERS.items() if name in environ}
    query = dict(parse_qsl(url.query))
    secrets += [value for name, value in query.items() if name != "api-version"]
    return Endpoint(
        name=config.name or origin,
        model=model,
        origin=origin,
        path=url.path.rstrip("/").removesuffix("/chat/completions"),
        config=config,
        query=query,
        headers=headers,
        secrets=tuple(secrets),
        key_variable=variable,
    ).with_model(model)


def _parse(text: str, source: str) -> SplitResult:
    try:
        url = urlsplit(text.strip())
        plain = text.strip().isprintable() and " " not in url.netloc
        if (
            url.scheme in ("http", "https")
            and plain
            and (url.hostname or "").encode("idna")
            and url.port != 0
        ):
            return url
    except ValueError:
        pass
    # The value is not quoted, since it may hold a password or be a misplaced key.
    raise BadInput(f"{source} is not a web address. It should look like http://localhost:11434/v1.")


def _origin(url: SplitResult) -> str:
    host = f"[{url.hostname}]" if ":" in (url.hostname or "") else url.hostname
    usual = url.port in (None, {"http": 80, "https": 443}[url.scheme])
    return f"{url.scheme}://{host}" if usual else f"{url.scheme}://{host}:{url.port}"


def _credentials(
    url: SplitResult, variable: str | None, environ: Mapping[str, str]
) -> tuple[dict[str, str], list[str]]:
    """The headers that sign in, and the strings that must never be shown."""
    if url.username or url.password:
        user, password = unquote(url.username or ""), unquote(url.password or "")
        token = base64.b64encode(f"{user}:{password}".encode()).decode()
        return {"Authorization": f"Basic {token}"}, [token, password or user]
    if not (key := environ.get(variable or "")):
        return {}, []
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"{variable} holds a character that no key can contain. Copy the key again.")
    return {"Authorization": f"Bearer {key}"}, [key]
