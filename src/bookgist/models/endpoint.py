"""Which endpoint and model the user chose, and which key belongs to it."""

import base64
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from ipaddress import ip_address, ip_network
from typing import Literal, Self
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from bookgist.engine import fingerprint
from bookgist.errors import BadInput
from bookgist.models.prices import ASSUMED_PRICE, FREE, Prices, Pricing, Tokens, find_pricing

SHORTEST_REAL_KEY = 12  # Placeholder keys such as "ollama" are also ordinary words.
_OPENAI = "https://api.openai.com"
_OPENAI_HEADERS = {"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project"}
# With these overridden, the cost of a call would have no bound, or its reply no known shape.
_OUR_FIELDS = {"model", "messages", "n", "stream", "max_tokens", "max_completion_tokens", "response_format"}
_THIS_MACHINE = ("127.0.0.0/8", "0.0.0.0/32", "::1/128")
# 100.64.0.0/10 is what Tailscale uses.
_PRIVATE_NETWORKS = (
    "10.0.0.0/8",
    "172.16.0.0/12",
    "192.168.0.0/16",
    "100.64.0.0/10",
    "fc00::/7",
    "fe80::/10",
)
# A name without a dot, or in a domain that is reserved for private use.
_PRIVATE_NAME = re.compile(r"[a-z][\w-]*|.+\.(localhost|local|lan|internal|home\.arpa)")
_SEES_SCHEMA = re.compile(r"gpt-(4o|4\.\d|[5-9])|o\d")  # OpenAI bills the schema as input


class EndpointConfig(BaseModel):
    """The config file's [endpoint] table."""

    # Errors leave out the value, which may be a key pasted into the wrong place.
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    base_url: str | None = Field(default=None, repr=False)
    model: str | None = None
    key_variable: str | None = None
    key_id: str | None = None  # With the address, it names a pasted key in the keyring.
    name: str | None = None
    extra_body: dict[str, JsonValue] = Field(default={}, repr=False)
    stream: bool = False
    temperature: float | None = Field(default=None, ge=0, le=2)
    context_window: int | None = Field(default=None, ge=512)
    prices: Prices | None = None  # prices of zero apply only to a local server
    free: bool = False  # calls cost nothing, wherever the server is

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.key_variable is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", self.key_variable):
            raise ValueError("key_variable is the name of an environment variable, in capitals, not a key")
        if self.key_variable and not self.base_url:
            raise ValueError("key_variable needs a base_url, to say where the key may go")
        if self.free and self.prices and not self.prices.is_zero:
            raise ValueError("set either free or prices, not both")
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
    key_variable: str | None  # the environment variable that gives the key, or could
    key_source: Literal["address", "saved", "environment"] | None

    @property
    def url(self) -> str:
        return self.origin + self.path

    @property
    def lacks_key(self) -> bool:
        return bool(self.config.key_variable or self.config.key_id) and not self.key_source

    @property
    def key_advice(self) -> str:
        """What to do about a key that is missing or was refused."""
        if self.key_source == "address":
            return "Check the address"
        if self.key_source == "environment":
            return f"Check {self.key_variable}"
        if self.key_source == "saved":
            return "Check the key, and paste it again"
        paste = "paste one in the web app's Settings or in `bookgist init`"
        return f"Set {self.key_variable}, or {paste}" if self.key_variable else f"You can {paste}"

    @property
    def is_private(self) -> bool:
        """Whether requests are encrypted, or stay on this machine or a private network."""
        return self.origin.startswith("https:") or _is_local(self.origin)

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
            kept = config.prices if config.prices and config.prices.is_zero else None
            config = config.model_copy(update={"context_window": None, "prices": kept})
        return replace(self, model=name, config=config)

    @cached_property
    def pricing(self) -> Pricing | None:
        prices = self.config.prices
        if self.config.free:
            return FREE
        # A local preset writes prices of zero whatever address it is given, so they prove nothing.
        if prices and (not prices.is_zero or _is_local(self.origin)):
            return prices
        return find_pricing(self.url, self.model)

    @cached_property
    def is_hosted(self) -> bool:
        """Whether a vendor serves the model, directly or through a gateway."""
        if self.pricing is None:
            return not _is_local(self.origin)
        return not (isinstance(self.pricing, Prices) and self.pricing.is_zero)

    @property
    def sees_schema(self) -> bool:
        """Whether the model is shown the schema in `response_format`. Most servers only enforce it."""
        return self.is_hosted and bool(_SEES_SCHEMA.match(self.model.rpartition("/")[2]))

    @property
    def price_assumed(self) -> bool:
        """Whether the real price is unknown, so that `price` and the budget use ASSUMED_PRICE."""
        return self.pricing is None

    def price(self, input_tokens: int, output_tokens: int) -> int:
        """The micro-dollars of one call. Some prices rise with a call's size, so do not pass sums."""
        return (self.pricing or ASSUMED_PRICE).micros(Tokens(input_tokens, output_tokens))

    def redact(self, text: str, shortest: int = 4) -> str:
        for secret in self.secrets:
            if len(secret) >= shortest:
                text = text.replace(secret, "[hidden]")
        return text


def find_endpoint(
    config: EndpointConfig,
    environ: Mapping[str, str],
    model: str | None,
    saved_key: Callable[[str], str | None] = lambda _: None,
) -> Endpoint | None:
    """The flag overrides the environment, which overrides the config. None means offline.

    A key travels only with the address it was given beside: a saved key and `key_variable` with
    `base_url`, and OPENAI_API_KEY with OPENAI_BASE_URL, or with OpenAI itself. A saved key comes first.
    """
    environ = {name: value.strip() for name, value in environ.items() if value.strip()}
    model = (model or "").strip() or environ.get("BOOKGIST_MODEL")
    if from_environment := environ.get("OPENAI_BASE_URL"):
        url = _parse(from_environment, "OPENAI_BASE_URL")
        configured = config.base_url and _origin(_parse(config.base_url, "base_url in the config"))
        if configured and configured != _origin(url):
            _check_override(configured, _origin(url), environ)
            config = EndpointConfig()  # all of it describes the other server
    elif config.base_url:
        url = _parse(config.base_url, "base_url in the config")
    elif "OPENAI_API_KEY" in environ and (model or config.model):  # Alone, it may be another program's.
        url = urlsplit(f"{_OPENAI}/v1")
    else:
        return None

    origin = _origin(url)
    if not (model := model or config.model):
        remedy = "unset OPENAI_BASE_URL if it is another program's" if from_environment else "`bookgist init`"
        raise BadInput(f"No model is named for {origin}. Use --model or BOOKGIST_MODEL, or {remedy}.")
    variable = config.key_variable
    if (from_environment or origin == _OPENAI) and variable not in environ:
        variable = "OPENAI_API_KEY" if "OPENAI_API_KEY" in environ or not variable else variable
    saved = saved_key(name) if (name := _key_name(config.key_id, url)) else None
    headers, secrets = _credentials(
        url, saved or environ.get(variable or ""), "The key" if saved else variable
    )
    if origin == _OPENAI and not saved:  # These belong with the environment's key.
        headers |= {header: environ[name] for name, header in _OPENAI_HEADERS.items() if name in environ}
    query = dict(parse_qsl(url.query))
    secrets += [value for name, value in query.items() if name != "api-version"]
    return Endpoint(
        name=config.name or origin,
        model=model,
        origin=origin,
        path=_path(url),
        config=config,
        query=query,
        headers=headers,
        secrets=tuple(secrets),
        key_variable=variable,
        key_source=_key_source(url, saved, environ.get(variable or "")),
    ).with_model(model)


def plain_address(text: str, source: str = "base_url in the config") -> str:
    """Return the address as `Endpoint.url` spells it, without credentials or query."""
    url = _parse(text, source)
    return _origin(url) + _path(url)


def key_name(config: EndpointConfig) -> str | None:
    """Return the name under which this table's key is saved, if it has a saved key."""
    return (
        _key_name(config.key_id, _parse(config.base_url, "base_url in the config"))
        if config.base_url
        else None
    )


def _key_name(key_id: str | None, url: SplitResult) -> str | None:
    """The name holds the address, so that no other address finds the key."""
    return f"{_origin(url)}{_path(url)} ({key_id})" if key_id else None


def _key_source(
    url: SplitResult, saved: str | None, from_variable: str | None
) -> Literal["address", "saved", "environment"] | None:
    if url.username or url.password:
        return "address"
    return "saved" if saved else "environment" if from_variable else None


def _check_override(configured: str, from_environment: str, environ: Mapping[str, str]) -> None:
    """Raise unless OPENAI_BASE_URL can safely replace the config's address.

    Other programs read that variable too, so it may not be meant for Bookgist. It wins only where
    BOOKGIST_MODEL shows that it is, and it moves the book from a remote server to this machine.
    """
    if "BOOKGIST_MODEL" in environ and _is_this_machine(from_environment) and not _is_local(configured):
        return
    raise BadInput(
        f"Two endpoints are set: {configured} in the config file, and {from_environment} in OPENAI_BASE_URL. "
        f"To use {configured}, unset OPENAI_BASE_URL. To use {from_environment}, remove [endpoint] from "
        "the config file, or name another file in BOOKGIST_CONFIG."
    )


def _is_this_machine(origin: str) -> bool:
    host = urlsplit(origin).hostname or ""
    return host == "localhost" or _in_networks(host, _THIS_MACHINE)


def _is_local(origin: str) -> bool:
    """Whether the address is on this machine or a private network. No name is looked up."""
    host = urlsplit(origin).hostname or ""
    return bool(_PRIVATE_NAME.fullmatch(host)) or _in_networks(host, _THIS_MACHINE + _PRIVATE_NETWORKS)


def _in_networks(host: str, networks: tuple[str, ...]) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return False
    return any(address in ip_network(network) for network in networks)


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


def _path(url: SplitResult) -> str:
    return url.path.rstrip("/").removesuffix("/chat/completions")


def _credentials(url: SplitResult, key: str | None, source: str | None) -> tuple[dict[str, str], list[str]]:
    """Return the authorization headers, and the secrets that must never be shown."""
    if url.username or url.password:
        user, password = unquote(url.username or ""), unquote(url.password or "")
        token = base64.b64encode(f"{user}:{password}".encode()).decode()
        return {"Authorization": f"Basic {token}"}, [token, password or user]
    if not key:
        return {}, []
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"{source} holds a character that no key can contain. Copy the key again.")
    return {"Authorization": f"Bearer {key}"}, [key]
