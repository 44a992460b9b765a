"""`init` writes the config's [endpoint] table, and `doctor` tries the endpoint."""

import sys
from typing import Annotated

import typer

from bookgist import jobs
from bookgist.cli.connect import ask_and_connect
from bookgist.cli.terminal import print_err, print_out, printable
from bookgist.cli.wording import HIGHLIGHTS
from bookgist.errors import BadInput
from bookgist.jobs import PRESETS, Environment, check_up
from bookgist.library import Library

_NEEDED = {
    "base_url": "the endpoint's address, such as https://RESOURCE.openai.azure.com/openai/v1",
    "model": "the model's name on that server",
}


def init(
    preset: Annotated[str | None, typer.Argument(help=f"One of: {', '.join(PRESETS)}.")] = None,
    model: Annotated[str | None, typer.Option(help="The model, in place of the preset's.")] = None,
    base_url: Annotated[str | None, typer.Option(help="The address, in place of the preset's.")] = None,
    key_variable: Annotated[
        str | None, typer.Option(help="The name of the environment variable that holds the key.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the endpoint in the config.")] = False,
) -> None:
    """Connect a model. With no arguments it asks, tests the model and keeps the key in the keyring.

    With arguments it only writes the config file, and the key comes from an environment variable.
    """
    if not any((preset, model, base_url, key_variable)) and _in_terminal():
        return _ask(force)
    if preset is None and base_url is None:
        preset = _prompt(f"a preset: {', '.join(PRESETS)}", "Name")
    given = {"base_url": base_url, "model": model, "key_variable": key_variable}
    table = (jobs.preset(preset) if preset is not None else {}) | {
        key: value for key, value in given.items() if value
    }
    for key, what in _NEEDED.items():
        table[key] = table.get(key) or _prompt(what, f"With --{key.replace('_', '-')}, give")
    environment = Environment()
    config = jobs.save_endpoint(environment, table, force)
    print_out(f"Wrote {environment.config_path}: {config.model} at {config.base_url}")
    _warn_of_overrides(environment)
    if config.key_variable and not environment.variables.get(config.key_variable):
        print_err(f"Put your API key in the environment variable {config.key_variable}.")
    return print_err("Then try it: bookgist doctor")


def _ask(force: bool) -> None:
    library = Library.open()
    if (model := jobs.read_table(library.environment).get("model")) and not force:
        typer.confirm(f"{printable(model)} is connected now. Change it?", default=True, abort=True, err=True)
    ask_and_connect(library.connection)
    _warn_of_overrides(library.environment)


def _warn_of_overrides(environment: Environment) -> None:
    for variable in environment.overrides:
        print_err(f"{variable} is set too, and may contradict the config file. Unset it.")


def doctor(
    model: Annotated[str | None, typer.Option(help="Try this model instead of the usual one.")] = None,
) -> None:
    """Try the endpoint with six short calls: what works, and how long a book will take."""
    if (endpoint := Environment().endpoint(model)) is None:
        print_out(f"No model is connected. {HIGHLIGHTS}")
        return
    sources = {
        "saved": "from the keyring",
        "environment": f"from {endpoint.key_variable}",
        "address": "in the address",
    }
    _finding("Endpoint", endpoint.url)
    _finding("Model", endpoint.model)
    _finding("Key", sources.get(endpoint.key_source or "", "none"))
    for label, finding in check_up(endpoint, lambda reason: print_err(f"({reason})") if reason else None):
        _finding(label, finding)


def _finding(label: str, finding: str) -> None:
    print_out(f"{label:<11} {finding}")
    sys.stdout.flush()


def _in_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def _prompt(what: str, otherwise: str) -> str:
    if not _in_terminal():
        raise BadInput(f"{otherwise} {what}.")
    return str(typer.prompt(f"Enter {what}", err=True)).strip()
