"""Choosing an endpoint, and writing it to the config file."""

import re
from typing import Any

import tomlkit
from pydantic import ValidationError

from bookgist.errors import BadInput
from bookgist.jobs.config import Config, Environment
from bookgist.jobs.settings import first_problem
from bookgist.models import PRESETS, EndpointConfig, find_endpoint
from bookgist.store import StoreError, write_durably


def preset(name: str) -> dict[str, Any]:
    for known, table in PRESETS.items():
        if re.sub(r"\W", "", known) == re.sub(r"[\W_]", "", name.lower()):
            return table
    raise BadInput(f"There is no such preset. Choose from: {', '.join(PRESETS)}.")


def save_endpoint(environment: Environment, table: dict[str, Any], force: bool) -> EndpointConfig:
    """Replace the [endpoint] table, and keep the rest of the file as its owner wrote it."""
    try:
        config = Config.model_validate({"endpoint": table}).endpoint
    except ValidationError as error:
        raise BadInput(f"{first_problem(error)}.") from None
    if (endpoint := find_endpoint(config, {}, None)) and endpoint.secrets:
        raise BadInput(
            "The address holds a password or key, which would be written to a file. Use --key-variable."
        )
    path = environment.config_path
    try:
        document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
    except (OSError, ValueError) as error:
        raise BadInput(f"{path} cannot be read: {error}. Mend it or remove it.") from error
    if document.pop("endpoint", None) and not force:
        raise BadInput(f"{path} already names an endpoint. Add --force to replace it.")
    document["endpoint"] = {key: table[key] for key in EndpointConfig.model_fields if key in table}
    try:
        write_durably(path.resolve(), tomlkit.dumps(document).encode())
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {error.strerror}.") from error
    return config
