"""Connecting a model, for the web app and `bookgist init`: finding it, testing it and saving it.

A key only ever goes to the address that it was given for. A new address starts from its preset,
without the saved key and without the preset's environment variable.
"""

import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, SecretStr

from bookgist.engine import Halt, fingerprint
from bookgist.errors import BadInput, Cause, Stopped
from bookgist.jobs.runner import Runner
from bookgist.jobs.setup import Table, parse_table, preset, read_table, write_table
from bookgist.models import (
    PRESETS,
    Endpoint,
    book_micros,
    find_endpoint,
    key_name,
    list_models,
    plain_address,
    try_model,
)

OTHER = "other"  # any server that has no preset
_TITLES = {
    "openai": "OpenAI",
    "azure": "Azure OpenAI",
    "deepseek": "DeepSeek",
    "qwen": "Qwen",
    "openrouter": "OpenRouter",
    "gemini": "Gemini",
    "anthropic": "Anthropic",
    "ollama": "Ollama",
    "vllm": "vLLM",
    "lm-studio": "LM Studio",
    OTHER: "Another OpenAI-compatible server",
}
_LOCAL_SERVERS = {"ollama": "OLLAMA_HOST", "lm-studio": "LM_STUDIO_HOST"}  # Each variable moves its server.
_ANY_MODEL = "unchosen"  # Listing needs an Endpoint, and an Endpoint needs a model.


class Provider(BaseModel):
    id: str
    title: str
    address: str | None = Field(description="Its usual address; null if only the user can know it.")
    hosted: bool = Field(description="It is a vendor's service, which needs a key.")
    model: str | None = Field(description="The model that is suggested.")
    key_variable: str | None = Field(description="An environment variable that holds a key for it already.")


class ModelChoice(BaseModel, extra="forbid", hide_input_in_errors=True):
    provider: str = Field(default=OTHER, max_length=100)
    address: str | None = Field(default=None, max_length=2000, description="Left out: the provider's.")
    key: SecretStr | None = Field(
        default=None, max_length=4000, description="Left out: the key that this very address has, if any."
    )
    model: str | None = Field(default=None, max_length=300)


class ListedModel(BaseModel):
    id: str
    book_micros: int | None = Field(description="The cost of a book of 100,000 words; null if unknown.")


class LocalServer(BaseModel):
    provider: str
    title: str
    address: str
    models: list[str]


class ConnectedModel(BaseModel):
    provider: str
    address: str
    model: str
    key: Literal["keyring", "memory", "environment", "address", "missing", "none"] = Field(
        description="Where the key is. One in `memory` ends with the process, and is then `missing`."
    )
    key_variable: str | None = Field(description="The environment variable that gives a key, or could.")
    book_micros: int | None = Field(description="The cost of a book of 100,000 words; null if unknown.")


class PassedTest(ConnectedModel):
    seconds: float = Field(description="How long the test took, with loading the model.")
    window: int | None = Field(description="The context window in tokens, if the endpoint states it.")


class Connection:
    """A library's link to its model. A change applies to the jobs that are started after it."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._saving = runner, threading.Lock()

    def current(self) -> ConnectedModel | None:
        endpoint = self._runner.environment.endpoint()
        return self._describe(endpoint) if endpoint else None

    def overridden_by(self) -> list[str]:
        """Name the environment variables that choose the endpoint or the model, whatever is connected."""
        environment = self._runner.environment
        if environment.overrides:
            return environment.overrides
        from_key = not environment.config.endpoint.base_url and environment.endpoint()
        return ["OPENAI_API_KEY"] if from_key else []

    def providers(self) -> list[Provider]:
        variables, found = self._runner.environment.variables, []
        for name in (*PRESETS, OTHER):
            table = PRESETS.get(name, {})
            address, variable = self._usual_address(name), table.get("key_variable", "")
            found.append(
                Provider(
                    id=name,
                    title=_TITLES.get(name, name),
                    address=address,
                    hosted=bool(variable),
                    model=table.get("model"),
                    key_variable=variable if address and variables.get(variable, "").strip() else None,
                )
            )
        return found

    def local_servers(self) -> list[LocalServer]:
        """Look for a running Ollama and LM Studio. No key is sent."""
        with ThreadPoolExecutor(len(_LOCAL_SERVERS)) as pool:
            return [server for server in pool.map(self._local_server, _LOCAL_SERVERS) if server]

    def models(self, choice: ModelChoice) -> list[ListedModel]:
        """Return the endpoint's own list, which is empty if it has none. Nothing is saved or billed."""
        table, endpoint = self._draft(choice, _ANY_MODEL)
        own = replace(endpoint, config=parse_table(table))  # The table may have prices for its own model.
        return [
            ListedModel(id=name, book_micros=book_micros(own.with_model(name)))
            for name in _offered(list_models(endpoint) or [])
        ]

    def connect(self, choice: ModelChoice, halt: Halt | None = None) -> PassedTest:
        """Test the model with one short passage. Only if it passes are the choice and its key saved."""
        before, model = self._runner.environment, (choice.model or "").strip()
        if not model or not model.isprintable():
            raise BadInput("Choose a model.")
        table, endpoint = self._draft(choice, model)
        trial = try_model(endpoint, halt or Halt())
        # The endpoint's config has lost the window and prices that described another model.
        table = {key: value for key, value in table.items() if getattr(endpoint.config, key) is not None}
        with self._saving:
            if self._runner.environment is not before:
                raise Stopped("The connection was changed during the test. Try again.", Cause.ENDPOINT)
            self._save(table | {"model": model}, _pasted(choice))
        return PassedTest(**dict(self._describe(endpoint)), seconds=trial.seconds, window=trial.window)

    def disconnect(self) -> None:
        """Remove the endpoint from the config file, and its key from the keyring."""
        with self._saving:
            self._save({}, None)

    def _save(self, table: Table, key: str | None) -> None:
        environment, config = self._runner.environment, parse_table(table)
        write_table(environment, table)
        if key and (name := key_name(config)):
            environment.keys.save(name, key)
        self._runner.environment = environment.with_endpoint(config)

    def _draft(self, choice: ModelChoice, model: str) -> tuple[Table, Endpoint]:
        """Return the table that a choice would save, and the endpoint that it would give."""
        environment, key = self._runner.environment, _pasted(choice)
        table = self._table_for(choice)
        if key:
            # A new id keeps any process from using a key that it remembers under the old one.
            own_variable = f"BOOKGIST_KEY_{fingerprint(table['base_url'])[:16].upper()}"
            table = {"key_variable": own_variable} | table | {"key_id": secrets.token_hex(4)}
        variables = environment.variables | dict.fromkeys(environment.overrides, "")
        saved_key = (lambda _: key) if key else environment.keys.get
        endpoint = find_endpoint(parse_table(table), variables, model, saved_key)
        assert endpoint  # The table has an address.
        if endpoint.lacks_key:
            raise Stopped(f"{endpoint.name} needs an API key. Paste yours.", Cause.KEY)
        if key and not endpoint.is_private:
            raise BadInput("The key would cross the internet unencrypted. Use an https:// address.")
        return table, endpoint

    def _table_for(self, choice: ModelChoice) -> Table:
        table = {} if choice.provider == OTHER else dict(preset(choice.provider))
        if not (address := (choice.address or "").strip() or self._usual_address(choice.provider)):
            raise BadInput("Give the server's address, such as https://example.com/v1.")
        _check_address(address)
        saved = read_table(self._runner.environment)
        if _same(address, saved) and urlsplit(address).query in ("", urlsplit(saved["base_url"]).query):
            return saved  # Its key and its settings stay, so that its jobs can go on.
        if not _same(address, table):
            table.pop("key_variable", None)
        return table | {"base_url": address}

    def _usual_address(self, provider: str) -> str | None:
        usual: str | None = PRESETS.get(provider, {}).get("base_url")
        host = self._runner.environment.variables.get(_LOCAL_SERVERS.get(provider, ""), "").strip(" '\"")
        return _moved(usual, host) if usual and host else usual

    def _local_server(self, provider: str) -> LocalServer | None:
        address = self._usual_address(provider)
        try:
            endpoint = find_endpoint(parse_table({"base_url": address}), {}, _ANY_MODEL)
            if not endpoint or (names := list_models(endpoint)) is None:
                return None
        except (BadInput, Stopped):
            return None
        title = _TITLES[provider]
        return LocalServer(provider=provider, title=title, address=endpoint.url, models=_offered(names))

    def _describe(self, endpoint: Endpoint) -> ConnectedModel:
        place = endpoint.key_source or ("missing" if endpoint.lacks_key else "none")
        temporary = self._runner.environment.keys.is_temporary(key_name(endpoint.config) or "")
        return ConnectedModel(
            provider=next((name for name in PRESETS if self._usual_address(name) == endpoint.url), OTHER),
            address=endpoint.url,
            model=endpoint.model,
            key=("memory" if temporary else "keyring") if place == "saved" else place,
            key_variable=endpoint.key_variable,
            book_micros=book_micros(endpoint),
        )


def _offered(names: list[str]) -> list[str]:
    """Ollama also lists models that it passes on to its cloud, where a book would not stay private."""
    return [name for name in names if not name.endswith((":cloud", "-cloud"))]


def _pasted(choice: ModelChoice) -> str | None:
    return choice.key.get_secret_value().strip() if choice.key else None


def _check_address(address: str) -> None:
    plain_address(address, "The address")
    if (bare := find_endpoint(parse_table({"base_url": address}), {}, _ANY_MODEL)) and bare.secrets:
        raise BadInput("The address holds a password or key, which would be written to a file.")


def _same(address: str, table: Table) -> bool:
    return "base_url" in table and plain_address(address) == plain_address(table["base_url"])


def _moved(usual: str, host: str) -> str | None:
    """Read `host` as Ollama reads OLLAMA_HOST. Without a scheme, the port is the usual one."""
    try:
        url = urlsplit(host if "://" in host else f"//{host}")
        port = url.port or (None if url.scheme else urlsplit(usual).port)
    except ValueError:
        return None
    name = url.hostname or "0.0.0.0"
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(name, name)  # These say where a server listens.
    authority = (f"[{name}]" if ":" in name else name) + (f":{port}" if port else "")
    return f"{url.scheme or 'http'}://{authority}{url.path.rstrip('/')}/v1"
