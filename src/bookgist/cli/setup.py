"""`init` writes the config's [endpoint] table, and `doctor` tries the endpoint."""

import sys
from typing import Annotated

import typer

from bookgist import jobs
from bookgist.cli.terminal import print_err, print_out
from bookgist.errors import BadInput
from bookgist.jobs import PRESETS, Environment, check_up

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
    """Choose a model endpoint and write it to the config file. The key itself is never written."""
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
    for variable in ("OPENAI_BASE_URL", "BOOKGIST_MODEL"):
        if environment.variables.get(variable):
            print_err(f"{variable} is set too, and may contradict this file. Unset it.")
    if config.key_variable and not environment.variables.get(config.key_variable):
        print_err(f"Put your API key in the environment variable {config.key_variable}.")
    print_err("Then try it: bookgist doctor")


def doctor(
    model: Annotated[str | None, typer.Option(help="Try this model instead of the usual one.")] = None,
) -> None:
    """Try the endpoint with six short calls: what works, and how long a book will take."""
    if (endpoint := Environment().endpoint(model)) is None:
        print_out(
            "No endpoint is set, so the offline engine will write the reports. To use a model: bookgist init"
        )
        return
    signed = endpoint.key_variable if endpoint.headers.get("Authorization", "").startswith("Bearer") else None
    _finding("Endpoint", endpoint.url)
    _finding("Model", endpoint.model)
    _finding("Key", f"from {signed}" if signed else "in the address" if endpoint.headers else "none")
    for label, finding in check_up(endpoint, lambda reason: print_err(f"({reason})") if reason else None):
        _finding(label, finding)


def _finding(label: str, finding: str) -> None:
    print_out(f"{label:<11} {finding}")
    sys.stdout.flush()


def _prompt(what: str, otherwise: str) -> str:
    if not (sys.stdin and sys.stdin.isatty()):
        raise BadInput(f"{otherwise} {what}.")
    return str(typer.prompt(f"Enter {what}", err=True)).strip()
