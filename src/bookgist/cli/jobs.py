"""`bookgist status`, `list`, `cancel` and `export`."""

from typing import Annotated

from typer import Option

from bookgist.cli import flags
from bookgist.cli.foreground import announce, print_files, stopping_on_signals
from bookgist.cli.progress import Display
from bookgist.cli.terminal import cost, print_err, print_json, print_out, print_table
from bookgist.cli.wording import describe_review, describe_usage
from bookgist.errors import BadInput
from bookgist.jobs import StepView
from bookgist.library import Library

_EVENTS_SHOWN = 15


def status(
    name: flags.JobName,
    check_posts: Annotated[
        bool, Option("--check-posts", help="First ask the publish target what has become of the posts.")
    ] = False,
    json: flags.Json = False,
) -> None:
    """Show what is done, what it cost, what is published, and why a step is stale."""
    job = Library.open().get(name)
    if check_posts:
        job.posts.check()
    found = job.status(thorough=True)
    if json:
        return print_json(found.model_dump(mode="json"))
    writer = f"{found.model} at {found.endpoint}" if found.model else "offline"
    print_out(f"{found.title} ({found.file_name})")
    print_out(f"Job {found.job}, revision {found.revision}: {found.options.style}, {writer}")
    print_out(f"{found.status.capitalize()}, {found.progress:.0%} done. {found.message or ''}".rstrip())
    for line in describe_usage(found) + describe_review(found):
        print_out(line)
    for old in (each for each in job.revisions() if not each.current):
        print_out(f"Earlier revision {old.revision}: {old.options.style}, {old.model or 'offline'}")
    print_out()
    headings = ["Step", "State", "Done", "Attempts", "Time", "Calls", "Cost", "Key", "Stale"]
    print_table(
        headings, (_step_row(step) for step in found.steps if step.status != "skipped"), numbers=headings[2:7]
    )
    print_out()
    for event in found.events[-_EVENTS_SHOWN:]:
        print_out(f"{event.at.astimezone():%Y-%m-%d %H:%M:%S}  {event.text}")
    if found.status in ("interrupted", "stopped", "cancelled", "incomplete"):
        print_out(f"\nTo go on: bookgist resume {found.job}")
    return None


def list_jobs(json: flags.Json = False) -> None:
    """List the jobs, latest first."""
    library = Library.open()
    ids = library.ids()
    found = [job.status(steps=False) for job in library.jobs(ids)] if json else library.glance(ids)
    for name in sorted(set(ids) - {each.job for each in found}):
        print_err(f"The record of job {name} is damaged. Run `bookgist summarize` on its book again.")
    if json:
        print_json([each.model_dump(mode="json", exclude={"steps", "events"}) for each in found])
    elif found:
        rows = [
            (s.job, s.status, f"{s.progress:.0%}", s.model or "offline", cost(s.usage), s.title)
            for s in found
        ]
        print_table(["Job", "State", "Done", "Model", "Cost", "Title"], rows, numbers=["Done", "Cost"])
    else:
        print_err("No jobs yet. Start one with `bookgist summarize BOOK`.")


def cancel(
    name: flags.JobName,
    now: Annotated[
        bool, Option("--now", help="Drop the calls in flight, instead of waiting for them.")
    ] = False,
    json: flags.Json = False,
) -> None:
    """Stop a job once its calls in flight have landed, keeping everything that it has done."""
    job = Library.open().get(name)
    job.cancel(now)
    with Display() as display, stopping_on_signals(job.cancel):
        found = job.wait(display.update)
    if json:
        print_json(found.model_dump(mode="json"))
    elif found.status == "cancelled":
        print_out(f"Cancelled. To go on: bookgist resume {job.id}")
    else:
        print_out(f"It is {found.status}: nothing to cancel.")


def export(
    name: flags.JobName,
    formats: flags.Formats = None,
    out: flags.Out = None,
    revision: Annotated[str | None, Option(metavar="ID", help="An earlier one that `status` shows.")] = None,
    json: flags.Json = False,
) -> None:
    """Write a finished report in any format. It needs no endpoint, and changes nothing in the job."""
    job = Library.open().get(name)
    if revision and revision not in (known := [each.revision for each in job.revisions()]):
        raise BadInput(f"--revision: this job has a report for {', '.join(known) or 'none'}.")
    files = announce(job.save(out, formats, revision))
    return print_json({"job": job.id, "files": list(map(str, files))}) if json else print_files(files)


def _step_row(step: StepView) -> list[object]:
    return [
        step.name,
        step.status,
        f"{step.done}/{step.total}" if step.total else "",
        step.attempts or "",
        f"{step.milliseconds / 1000:.1f} s" if step.attempts else "",
        step.usage.calls or "",
        cost(step.usage) if step.usage.calls else "",
        step.key[:8],
        step.stale or "",
    ]
