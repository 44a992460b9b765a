"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from bookgist.errors import BadInput
from bookgist.jobs import FORMATS, OUTPUTS, Job, Options, format_names

BookFile = Annotated[Path, Argument(metavar="BOOK", readable=False, help=f"A {format_names()} file.")]
JobName = Annotated[
    str, Argument(metavar="JOB", help="A book's title or its job's id. A part of either will do.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Model = Annotated[str | None, Option(metavar="NAME", help="The model; also BOOKGIST_MODEL.")]
Password = Annotated[
    str | None, Option(envvar="BOOKGIST_PDF_PASSWORD", metavar="TEXT", help="For a protected PDF.")
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="A text file's encoding, if it is misread.")]
Chapters = Annotated[str | None, Option(metavar="1-3,7", help="Only these, as `inspect` numbers them.")]
Outline = Annotated[
    Path | None,
    Option(
        metavar="FILE", readable=False, help="Your title, author and chapters; `inspect` writes the file."
    ),
]
Level = Annotated[str | None, Option(metavar="NAME", help="Cut the book at its parts, chapters or sections.")]
AsFound = Annotated[
    bool, Option("--as-found", help="Go back to the title, author and chapters that were found.")
]
ChunkTokens = Annotated[int | None, Option(metavar="N", help="The most text in one call.  [default: 4000]")]
Outputs = Annotated[str | None, Option(metavar="LIST", help=f"Some of {', '.join(OUTPUTS)}.  [default: all]")]
Formats = Annotated[
    str | None,
    Option("--format", metavar="LIST", help=f"Some of {', '.join(FORMATS)}.  [default: md,html,pdf,json]"),
]
Out = Annotated[
    Path | None,
    Option(metavar="DIR", help="Where the report goes.  [default: a folder named after the book]"),
]
Concurrency = Annotated[
    int | None, Option(metavar="N", help="The most calls at once.  [default: the endpoint's limit]")
]
MaxCost = Annotated[
    float | None, Option(metavar="DOLLARS", help="The most that the job may cost in all.  [default: 10]")
]
ContextWindow = Annotated[
    int | None, Option(metavar="TOKENS", help="The model's window.  [default: learned]")
]
Until = Annotated[str | None, Option(metavar="STEP", help="Stop after this step.")]
Refresh = Annotated[
    bool,
    Option("--refresh", help="Make again what an earlier release made, with today's prompts and readers."),
]


def options_in(context: Context) -> dict[str, Any]:
    """Return the job options that the command was given. Each parameter is named after its option."""
    given = {name: value for name, value in context.params.items() if name in Options.model_fields}
    return {name: value for name, value in given.items() if value is not None and value is not False}


def edit_book(
    job: Job, outline: Path | None, level: str | None, as_found: bool, chapters: str | None = None
) -> None:
    """Apply the flags that edit a book, and then `--chapters`, which counts in the edited book."""
    if outline and level:
        raise BadInput("Give --outline or --level, not both. `inspect --level` can write an outline to edit.")
    if as_found:
        job.edit.reset()
    if level:
        job.edit.level(level)
    if outline:
        job.edit.load(outline)
    if chapters is not None:
        job.update(chapters=chapters)
