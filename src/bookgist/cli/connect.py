"""The questions that bare `bookgist init` asks."""

from collections.abc import Sequence

import typer
from pydantic import SecretStr

from bookgist.cli.terminal import dollars, print_err, print_out
from bookgist.errors import Cause, Stopped
from bookgist.jobs import Connection, ModelChoice, PassedTest, Provider

_MOST_SHOWN = 30  # models; some providers list hundreds
_KEY_TRIES = 3


def ask_and_connect(connection: Connection) -> None:
    servers, providers = connection.local_servers(), connection.providers()
    for server in servers:
        if not server.models:
            print_err(f"{server.title} is running at {server.address}, but has no model yet.")
    running = [server for server in servers if server.models]
    print_err("Who will write the summaries?")
    _show([f"{each.title}, running at {each.address}" for each in running] + [p.title for p in providers])
    index = _ask_number("Provider", len(running) + len(providers), default=1 if running else None)
    if index < len(running):
        server = running[index]
        choice = ModelChoice(provider=server.provider, address=server.address)
        choice.model = _ask_model(dict.fromkeys(server.models, ""), None)
    else:
        choice = _ask_provider(connection, providers[index - len(running)])
    print_err(f"Testing {choice.model} with one short passage…")
    _report(connection.connect(choice))


def _ask_provider(connection: Connection, provider: Provider) -> ModelChoice:
    choice = ModelChoice(provider=provider.id)
    if not (provider.hosted and provider.address):
        choice.address = typer.prompt("Address", default=provider.address, err=True)
    hint = (
        f"Enter uses {provider.key_variable}" if provider.key_variable else "Enter for none or the saved one"
    )
    for tries_left in reversed(range(_KEY_TRIES)):
        key = typer.prompt(f"API key, not shown ({hint})", "", hide_input=True, show_default=False, err=True)
        choice.key = SecretStr(key)
        try:
            models = connection.models(choice)
            break
        except Stopped as stop:
            if stop.cause != Cause.KEY or not tries_left:
                raise
            print_err(str(stop))
    prices = {
        each.id: f" ({dollars(each.book_micros)} a book)" if each.book_micros else "" for each in models
    }
    choice.model = _ask_model(prices, provider.model)
    return choice


def _ask_model(notes: dict[str, str], suggested: str | None) -> str:
    names = sorted(notes, key=lambda name: name != suggested)[:_MOST_SHOWN]
    _show([name + notes[name] for name in names])
    if len(notes) > len(names):
        print_err(f"     and {len(notes) - len(names)} more, which you can give by name")
    default = names[0] if len(names) == 1 else suggested if suggested in notes or not notes else None
    while True:
        answer = str(
            typer.prompt("Model, by number or name" if names else "Model", default, err=True)
        ).strip()
        if not answer.isdecimal() or not names:
            return answer
        if 1 <= int(answer) <= len(names):
            return names[int(answer) - 1]


def _ask_number(what: str, count: int, default: int | None) -> int:
    """Return the index of the line that the user picks."""
    while not 1 <= (number := typer.prompt(what, default, type=int, err=True)) <= count:
        print_err(f"Give a number from 1 to {count}.")
    return int(number) - 1


def _show(lines: Sequence[str]) -> None:
    for number, line in enumerate(lines, 1):
        print_err(f"{number:>3}. {line}")


def _report(passed: PassedTest) -> None:
    print_out(f"The test passed in {passed.seconds:.1f} s. Connected {passed.model} at {passed.address}.")
    if passed.book_micros is None:
        print_out("The model's price is unknown.")
    else:
        cost = f"costs about {dollars(passed.book_micros)}" if passed.book_micros else "is free"
        print_out(f"A book of 100,000 words {cost}.")
    if passed.key == "keyring":
        print_out("The key is in the system's keyring.")
    elif passed.key == "memory":
        print_err(
            "There is no keyring to keep the key in. "
            f"Put it in the environment variable {passed.key_variable}, or paste it in the web app."
        )
