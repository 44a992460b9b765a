"""A library's settings: the environment and the config file, read once."""

import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Self

from platformdirs import user_data_path
from pydantic import BaseModel, Field, ValidationError

from bookgist.errors import BadInput, Cause, Stopped
from bookgist.jobs.keys import Keys
from bookgist.jobs.settings import DEFAULT_LIMIT, ModelRef, Options, Settings, first_problem
from bookgist.models import Endpoint, EndpointConfig, find_endpoint


class ReviewConfig(BaseModel, extra="forbid"):
    reviewer: str | None = None
    hours: float = Field(default=48, gt=0, le=100_000)
    escalate_to: str | None = None


class RetentionConfig(BaseModel, extra="forbid"):
    days: float | None = Field(default=None, ge=0)


class Config(BaseModel, extra="forbid"):
    endpoint: EndpointConfig = EndpointConfig()
    defaults: Options = Options()
    review: ReviewConfig = ReviewConfig()
    retention: RetentionConfig = RetentionConfig()


class Environment:
    def __init__(self, variables: Mapping[str, str] | None = None, home: str | Path | None = None) -> None:
        self.variables = dict(os.environ if variables is None else variables)
        folder, file = home or self.variables.get("BOOKGIST_HOME"), self.variables.get("BOOKGIST_CONFIG")
        self.home = Path(folder or user_data_path("bookgist", appauthor=False)).expanduser().absolute()
        self.config_path = Path(file).expanduser() if file else self.home / "config.toml"
        self.notify_url = self.variables.get("BOOKGIST_NOTIFY_URL")
        self.keys = Keys()
        self._config = _read_config(self.config_path)

    def with_endpoint(self, endpoint: EndpointConfig) -> Self:
        """Return a copy for a table that has just been written. Work that has begun keeps this one."""
        changed = copy(self)
        if isinstance(self._config, Config):
            changed._config = self._config.model_copy(update={"endpoint": endpoint})
        else:  # The old table may have been the fault.
            changed._config = _read_config(self.config_path)
        return changed

    @property
    def config(self) -> Config:
        """A fault in the file is raised only here, so commands that do not need the file still work."""
        if isinstance(self._config, BadInput):
            raise self._config
        return self._config

    @property
    def overrides(self) -> list[str]:
        """The variables that are set and that win over the config file's address or model."""
        return [
            name for name in ("OPENAI_BASE_URL", "BOOKGIST_MODEL") if self.variables.get(name, "").strip()
        ]

    def endpoint(self, model: str | None = None) -> Endpoint | None:
        """Return the endpoint that a new book would go to, or None for the offline engine."""
        return find_endpoint(self.config.endpoint, self.variables, model, self.keys.get)

    def has_unused_key(self, model: str | None) -> bool:
        """Whether OPENAI_API_KEY is set, and a new book is read offline all the same."""
        return bool(self.variables.get("OPENAI_API_KEY", "").strip()) and self.endpoint(model) is None

    def endpoint_of(self, writer: ModelRef | None) -> Endpoint | None:
        """Return a job's own endpoint. Any other is refused, so that no book or key moves by accident."""
        if writer is None:
            return None
        endpoint = self.endpoint(writer.model)
        if endpoint and dict(endpoint.identity) == writer.identity:
            return endpoint
        if endpoint is None:
            now = "no endpoint is set now"
        elif endpoint.name != writer.endpoint:
            now = f"the endpoint is now {endpoint.name}"
        else:
            now = "`extra_body` or `temperature` in the config file is not as it was for the job"
        raise Stopped(
            f"This job runs on {writer.model} at {writer.endpoint}, but {now}. "
            "Connect that model again, or move the book on purpose: make another version in the web app, "
            "or run `bookgist summarize` on it.",
            Cause.ENDPOINT,
        )

    def endpoint_if_set(self, writer: ModelRef | None) -> Endpoint | None:
        """Like `endpoint_of`, for work that may need no call, such as acting on a review."""
        with suppress(Stopped):
            return self.endpoint_of(writer)
        return None

    def with_limit(self, settings: Settings) -> Settings:
        """Give the settings the config file's cost limit, or the default, unless the job has its own."""
        defaults, saved = self.config.defaults, settings.options.max_cost
        configured = "max_cost" in defaults.model_fields_set
        if settings.limit_from is None and saved != DEFAULT_LIMIT:  # Someone chose it, so it may only fall.
            own = not configured or saved <= defaults.max_cost
        else:
            own = settings.limit_from == "job"
        if own:
            return settings
        options = settings.options.model_copy(update={"max_cost": defaults.max_cost})
        return settings.changed(options=options, limit_from="config" if configured else "default")


def _read_config(path: Path) -> Config | BadInput:
    try:
        return Config.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except (FileNotFoundError, NotADirectoryError):
        return Config()
    except ValidationError as error:
        return BadInput(f"{path}: {first_problem(error)}.")
    except (OSError, ValueError) as error:
        return BadInput(f"{path} cannot be read: {error}.")
