"""Running a batch in the foreground: signals, progress, delivery and the exit code."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

import typer

from bookgist.cli.progress import Display
from bookgist.cli.terminal import cost, counted, print_err, print_json, print_out
from bookgist.cli.wording import describe_review, describe_usage
from bookgist.errors import BadInput, BookgistError, Cause, Stopped, as_stop
from bookgist.jobs import Batch, Delivery, Job, Status, Usage
from bookgist.library import Library

_EXIT_CODES = {"completed": 0, "rejected": 0, "waiting": 4, "incomplete": 5}
_WORST_LAST = (0, 4, 5, 2, 3)
_LAST_WRITES = 2.0  # seconds for a run to record its end after its calls are dropped
_KEPT = "Everything so far is kept."
_RESUME_WITH: dict[str | None, str] = {
    Cause.BUDGET: " --max-cost DOLLARS",
    Cause.CHECKPOINT: " --restart",
}
_SETTLE = ", with --mark-published if that send arrived, or --resend if it did not."


@dataclass
class Item:
    """One book of a command, and what became of it."""

    job: Job | None
    path: Path | None = None
    found: Status | None = None
    refusal: str | None = None
    files: list[Path] = field(default_factory=list)

    @property
    def state(self) -> str:
        return self.found.status if self.found else "refused"

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES.get(self.state, Stopped.exit_code) if self.found else BadInput.exit_code


def run_one(library: Library, job: Job, as_json: bool, **options: object) -> NoReturn:
    run(library, [item := Item(job)], batch := library.batch([job], None, **options))
    finish_one(item, as_json, batch.options.refresh)


def run(library: Library, items: list[Item], batch: Batch, many: bool = False) -> None:
    """Run the batch, and deliver each report as its job ends."""
    by_id = {item.job.id: item for item in items if item.job}
    _ask_about_limit(batch)

    def end(job: Job, found: Status) -> None:
        item = by_id[job.id]
        try:
            item.found, item.files = found, announce(job.save()) if found.status in _EXIT_CODES else []
        except BookgistError as failure:
            item.found = found = job.refused(as_stop(failure))
        if many:
            count = f"[{len(batch.results)}/{len(by_id)}]"
            print_err(f"{count} {item.path}: {found.status}. {found.message or ''}".strip())

    remote = library.runner.remote
    with Display(batch if many else None) as display, stopping_on_signals(batch.cancel, remote):
        batch.run(display.update, end)


def _ask_about_limit(batch: Batch) -> None:
    """On a terminal, offer to raise a default limit. Otherwise the run refuses, and says what to type."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return
    with suppress(Stopped):  # The run meets any stop again, and reports it with the job's status.
        over = batch.over_limit()
        if over and typer.confirm(f"That passes the default limit. Spend up to ${over.enough}?", err=True):
            if over.option == "max_total":
                batch.max_total = over.enough
            else:
                batch.jobs[0].update(max_cost=over.enough)


@contextmanager
def stopping_on_signals(cancel: Callable[[bool], None], remote: bool = False) -> Iterator[None]:
    """The first signal calls `cancel(False)` and the second `cancel(True)`. Neither breaks into a write."""
    received: list[int] = []
    left = threading.Event()

    def act(number: int, second: bool) -> None:
        if remote and number != signal.SIGINT:
            _abandon("The workers go on. Run the same command again to follow them.")
        if not second:
            print_err("Stopping once the calls in flight have landed. Ctrl-C again drops them.")
        cancel(second)
        if second and not left.wait(_LAST_WRITES):  # The cancellation is saved, so ending here loses nothing.
            cancelled = f"Cancelled. {_KEPT} To go on, run the same command again."
            _abandon("`bookgist list` shows what still runs." if remote else cancelled)

    def handle(number: int, _: object) -> None:
        if number == getattr(signal, "SIGHUP", None):  # The terminal is gone, and this signal may come twice.
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            if received:
                return
        received.append(number)
        threading.Thread(target=act, args=(number, len(received) > 1), daemon=True).start()

    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # Under nohup, SIGHUP is ignored on purpose.
    before = {
        n: signal.signal(n, handle)
        for n in numbers
        if n == signal.SIGINT or signal.getsignal(n) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        left.set()
        for number, handler in before.items():
            signal.signal(number, handler)


def _abandon(message: str) -> NoReturn:
    with suppress(OSError):
        print_err(message)
    os._exit(Stopped.exit_code)


def announce(delivery: Delivery) -> list[Path]:
    for path in delivery.set_aside:
        print_err(f"A file that Bookgist did not write, or that was edited, is kept as {path}.")
    for path in delivery.kept:
        print_err(f"{path} was edited, so it is left as it is. Move it away to have it written again.")
    if delivery.removed:
        print_err(f"Removed {', '.join(path.name for path in delivery.removed)}, which held another report.")
    for other in sorted(delivery.replaced):
        print_err(f"This replaces another book's report. To have it again: bookgist export {other} --out DIR")
    return delivery.files


def print_files(files: list[Path]) -> None:
    for path in files:
        print_out(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))


@contextmanager
def reporting_stops(job: Job, as_json: bool) -> Iterator[None]:
    """End the command with the job's status if something stops it before its run."""
    try:
        yield
    except Stopped as stop:
        finish_one(Item(job, found=job.refused(stop)), as_json)


def finish_one(item: Item, as_json: bool, refresh: bool = False) -> NoReturn:
    assert item.found
    found = item.found
    if found.status == "interrupted":
        found.message = "The workers have given the job up; their logs say why."
    if found.cause in (Cause.LOCK, Cause.DECIDED):
        print_err(found.message or "")
    elif found.status == "incomplete":
        print_err(
            f"The report names its gaps. To try them again: bookgist resume {found.job} [--fill-gaps MODEL]"
        )
    elif item.job and item.job.has_changes:  # `resume` would not know this command's choices.
        print_err(f"{found.message} {_KEPT} To go on, run the same command again.")
    elif found.status not in _EXIT_CODES:
        flags = " --refresh" * refresh + _RESUME_WITH.get(found.cause, "")
        if found.cause == Cause.UNKNOWN and found.posts and not found.posts[0].can_check:
            flags += _SETTLE
        print_err(f"{found.message} {_KEPT} To go on: bookgist resume {found.job}{flags}")
    for line in describe_usage(found) + describe_review(found):
        print_err(line)
    if as_json:
        print_json(found.model_dump(mode="json") | {"files": list(map(str, item.files))})
    else:
        print_files(item.files)
    raise typer.Exit(Stopped.exit_code if found.cause else item.exit_code)


def finish_many(items: list[Item], as_json: bool) -> NoReturn:
    states = [item.state for item in items]
    tally = ", ".join(f"{states.count(state)} {state}" for state in dict.fromkeys(states))
    usage = sum((item.found.usage for item in items if item.found), Usage())
    print_err(
        f"{tally}." + (f" In all: {counted(usage.calls, 'call')}, {cost(usage)}." if usage.calls else "")
    )
    worst = max((item.exit_code for item in items), key=_WORST_LAST.index)
    if worst == Stopped.exit_code:
        more = " with a higher --max-total" * any(i.found and i.found.cause == Cause.TOTAL for i in items)
        print_err(f"{_KEPT} To go on, run the same command again{more}.")
    if as_json:
        print_json([_as_json(item) for item in items])
    else:
        print_files([file for item in items for file in item.files])
    raise typer.Exit(worst)


def _as_json(item: Item) -> dict[str, object]:
    about = {"job": None, "status": item.state, "message": item.refusal}
    if item.found:
        about = item.found.model_dump(mode="json", exclude={"steps", "events"})
    return {"file": str(item.path), **about, "files": list(map(str, item.files))}
