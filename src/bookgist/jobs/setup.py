"""The presets, and reading and writing the config file's [endpoint] table."""

import re
from typing import Any

import tomlkit
from pydantic import ValidationError

from bookgist.errors import BadInput
from bookgist.jobs.config import Config, Environment
from bookgist.jobs.settings import first_problem
from bookgist.models import PRESETS, EndpointConfig, find_endpoint, key_name
from bookgist.store import StoreError, write_durably

Table = dict[str, Any]


def preset(name: str) -> Table:
    for known, table in PRESETS.items():
        if re.sub(r"\W", "", known) == re.sub(r"[\W_]", "", name.lower()):
            return table
    raise BadInput(f"There is no such preset. Choose from: {', '.join(PRESETS)}.")


def parse_table(table: Table) -> EndpointConfig:
    try:
        return Config.model_validate({"endpoint": table}).endpoint
    except ValidationError as error:
        raise BadInput(f"{first_problem(error)}.") from None


def read_table(environment: Environment) -> Table:
    """Return the table as the file has it now. One that is not valid counts as empty."""
    table: Table = _read_document(environment).unwrap().get("endpoint", {})
    try:
        key_name(parse_table(table))
    except BadInput:
        return {}
    return table


def save_endpoint(environment: Environment, table: Table, force: bool) -> EndpointConfig:
    """Check a new table and write it. Only `force` replaces one that is there."""
    config = parse_table(table)
    if (endpoint := find_endpoint(config, {}, None)) and endpoint.secrets:
        raise BadInput(
            "The address holds a password or key, which would be written to a file. Use --key-variable."
        )
    if _read_document(environment).get("endpoint") and not force:
        raise BadInput(f"{environment.config_path} already names an endpoint. Add --force to replace it.")
    write_table(environment, table)
    return config


def write_table(environment: Environment, table: Table) -> None:
    """Replace the table, and delete the key that was saved for it. The rest of the file stays as it is."""
    path, document = environment.config_path, _read_document(environment)
    old_key = key_name(parse_table(read_table(environment)))
    document.pop("endpoint", None)
    if table:
        document["endpoint"] = {key: table[key] for key in EndpointConfig.model_fields if key in table}
    try:
        write_durably(path.resolve(), tomlkit.dumps(document).encode())
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {error.strerror}.") from error
    if old_key and old_key != key_name(parse_table(table)):
        environment.keys.delete(old_key)


def _read_document(environment: Environment) -> tomlkit.TOMLDocument:
    path = environment.config_path
    try:
        return tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
    except (OSError, ValueError) as error:
        raise BadInput(f"{path} cannot be read: {error}. Mend it or remove it.") from error
