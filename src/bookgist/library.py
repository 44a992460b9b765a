"""The library: all the jobs in one data folder or cluster. It is the start of the Python API."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

from bookgist.books import load_file
from bookgist.books.readers import InputFile, is_pdf
from bookgist.engine import Place, Tickets, Usage
from bookgist.errors import BadInput, Cause, Stopped, extra
from bookgist.jobs import check, cleanup, delivery, finding, lifecycle, naming, paths
from bookgist.jobs.across_books import AcrossBooks, LibraryReply, SearchResults
from bookgist.jobs.batch import Batch
from bookgist.jobs.config import Environment
from bookgist.jobs.connection import Connection
from bookgist.jobs.job import Job, Upload
from bookgist.jobs.naming import folded, subjects_of
from bookgist.jobs.records import JobRecord
from bookgist.jobs.runner import InlineRunner, Runner
from bookgist.jobs.settings import ModelRef, Settings
from bookgist.jobs.status import ReviewTicket, Status, current_run, describe
from bookgist.jobs.storage import Storage
from bookgist.jobs.text import check_fit
from bookgist.store import Entry, FolderStore


class Library:
    def __init__(self, runner: Runner) -> None:
        self.runner, self._storage, self.connection = runner, runner.storage, Connection(runner)
        self._search_words: dict[Entry, str] = {}
        self._subjects: dict[Entry, str] = {}

    @property
    def environment(self) -> Environment:
        """The settings as they are now. Connecting a model replaces them."""
        return self.runner.environment

    @classmethod
    def open(cls, home: str | Path | None = None, *, environ: Mapping[str, str] | None = None) -> Self:
        """Open the command line's library, or the one in `home`. `environ` replaces the environment."""
        return cls.of(Environment(environ, home))

    @classmethod
    def of(cls, environment: Environment) -> Self:
        store, temporal = (
            environment.variables.get(f"BOOKGIST_{n}", "").strip() for n in ("STORE", "TEMPORAL")
        )
        if not store and not temporal:
            return cls(InlineRunner(environment, Storage(FolderStore(environment.home))))
        if not store or not temporal:
            raise BadInput(
                "Set both BOOKGIST_STORE and BOOKGIST_TEMPORAL, or neither: workers need a store that they "
                "share, and only Temporal keeps two machines from running the same job in it."
            )
        try:
            from bookgist.cluster.runner import TemporalRunner
        except ModuleNotFoundError as error:
            raise BadInput(f"A cluster needs {extra('cluster')}.") from error
        return cls(TemporalRunner(environment, store, temporal))

    # Adding books

    def add(self, book: str | Path | bytes, **choices: Any) -> Job:
        """Put a book in the library and return its job, without running it. It takes what `inspect` takes."""
        return self.inspect(book, **choices).register()

    def inspect(
        self,
        book: str | Path | bytes,
        *,
        name: str = "book",
        password: str | None = None,
        on_scan: Callable[[int, int], None] | None = None,
        model: str | None = None,
        offline: bool = False,
        will_run: bool = False,
        **options: Any,
    ) -> Job:
        """Read a book, given as a path or as bytes with a `name`, and return its job without saving it.

        Options that are left out have their defaults, also for a known book, which keeps only its cost limit.
        With `will_run`, the run's slow libraries are imported while child processes parse a new PDF.
        """
        if not isinstance(book, bytes):
            name = delivery.unicode_name(Path(book).absolute().name)
            book = load_file(Path(book))
        id, defaults = paths.job_id(book), self.environment.config.defaults
        settings = Settings(file_name=name, options=defaults, limit_from="default")
        if saved := self._storage.record(id):
            old = saved.settings
            # The name can be the title, and so a post's identity. Only a new extension says anything new.
            if Path(old.file_name).suffix.lower() == Path(name).suffix.lower():
                name = old.file_name
            kept = defaults.merged({"max_cost": old.options.max_cost})
            settings = old.changed(
                file_name=name, options=kept, limit_from=old.limit_from, publish=None, out=None
            )
        if not offline and not model and self.environment.endpoint() is None:
            self._check_offline_is_meant(id, name)
            offline = True
        record = (saved or JobRecord(id=id, title="", language="", settings=settings)).with_settings(settings)
        job = Job(self.runner, record, Upload(book, password, on_scan))
        job.update(model=model, offline=offline, **options)
        # The block waits for the thread, so that no run imports the same modules beside it.
        with ThreadPoolExecutor(1) as pool:
            if will_run and not saved and not self.runner.remote and is_pdf(InputFile(book, name)):
                pool.submit(lifecycle.preload)
            check_fit(job.book(), job.record.settings)
        return job

    def _check_offline_is_meant(self, job: str, name: str) -> None:
        """A shell that lacks its variables must not swap a model's report for the offline engine's."""
        if self.runner.remote:
            raise BadInput(
                "No endpoint is set here, so nothing says which model the workers should use. "
                "Set the endpoint and model as they have them (no key is needed), or pass --offline."
            )
        writers = [settings.writer for settings in self._storage.revisions(job).values() if settings.writer]
        if writers and self._storage.latest_run(job).state != "new":
            raise BadInput(
                f"{name} has been summarised with {writers[-1].model} at {writers[-1].endpoint}, "
                "and no endpoint is set now. Set it again (see `bookgist init`), or pass --offline."
            )

    def upload(
        self, /, data: bytes, name: str, password: str | None = None, **options: Any
    ) -> tuple[str, bool]:
        """Add a book, but leave a known one's settings as they are. Return its id, and whether it is new."""
        known = self._storage.record(id := paths.job_id(data))
        settings = known.settings if known else self._recovered_settings(id)
        if fresh := settings is None:
            endpoint, defaults = self.environment.endpoint(), self.environment.config.defaults
            writer = ModelRef.of(endpoint) if endpoint else None
            settings = Settings(file_name=name, options=defaults, writer=writer, limit_from="default")
        record = known or JobRecord(id=id, title="", language="", settings=settings)
        job = Job(self.runner, record, Upload(data, password)).update(**options if fresh else {}).register()
        job.make_cover()
        return id, known is None

    def _recovered_settings(self, job: str) -> Settings | None:
        """Find the settings of a job whose record is lost. An open ticket must still stand for its text."""
        revisions = self._storage.revisions(job)
        if ticket := self._storage.latest_run(job).ticket:
            under_review = Tickets(Place(self._storage.store, job)).get(ticket).subject["revision"]
            if settings := revisions.get(str(under_review)):
                return settings
        return next(reversed(revisions.values()), None)

    def file_name(self, job: str) -> str | None:
        """Return the name of a job's file, also if its record is damaged. None if nothing tells it."""
        return next((settings.file_name for settings in self._storage.revisions(job).values()), None)

    def find_books(self, places: Iterable[str | Path]) -> finding.Found:
        """List the books among these files and in these folders, at any depth."""
        return finding.find_books(self._storage, self.environment.home, map(Path, places))

    def batch(self, jobs: Sequence[Job], max_total: float | None = None, **options: Any) -> Batch:
        """Group jobs under one limit in dollars. The options are those of `Job.run`."""
        return Batch(jobs, max_total, self.runner.remote, **options)

    def folders(self, jobs: Sequence[Job], parent: str | Path) -> list[Path]:
        """Name a folder in `parent` for each job's report, such that no two books share one."""
        return list(delivery.batch_folders(self._storage, Path(parent), [job.record for job in jobs]))

    # Finding jobs

    def ids(self, query: str = "") -> list[str]:
        """Return the jobs whose title, author, subjects, file name or id hold every word, latest first."""
        if not (wanted := folded(query).split()):
            return self._storage.ids()
        entries = sorted(self._storage.store.list(paths.LIBRARY), key=lambda entry: -entry.modified)
        self._search_words = words = {
            each: self._search_words.get(each) or self._words(each) for each in entries
        }
        self._subjects = subjects = {each: self._subjects_of(each) for each in entries}
        return [
            paths.parse(each.key).job
            for each, text in words.items()
            if all(word in text or word in subjects[each] for word in wanted)
        ]

    def _words(self, entry: Entry) -> str:
        job = self._storage.read(entry.key, JobRecord)
        return folded(f"{job.title} {job.author or ''} {job.settings.file_name} {job.id}") if job else ""

    def _subjects_of(self, entry: Entry) -> str:
        return self._subjects.get(entry) or folded(
            " ".join(subjects_of(self._storage, paths.parse(entry.key).job))
        )

    def resolve(self, name: str, *, whole_title: bool = False) -> str:
        """Return the id of the one job that `name` means: an id, a title, or a part of either."""
        return naming.resolve(self._storage, name, whole_title)

    def get(self, name: str) -> Job:
        """Return the job with this id or title. The start of an id, or words of a title, will do."""
        record = self._storage.record(name) if name.isalnum() and name.isascii() else None
        if record := record or self._storage.record(name := self.resolve(name)):
            return Job(self.runner, record)
        raise Stopped(
            f"{paths.record(name)} is damaged. Add the book again, or run `bookgist summarize` on it: "
            "its answers are kept.",
            Cause.DAMAGED,
        )

    def jobs(self, ids: Iterable[str] | None = None) -> list[Job]:
        """Return these jobs, or all of them. One whose record is damaged is left out."""
        records = map(self._storage.record, self.ids() if ids is None else ids)
        return [Job(self.runner, record) for record in records if record]

    def glance(self, ids: Iterable[str]) -> list[Status]:
        """Return these jobs' statuses quickly, without their steps, downloads and tickets."""
        records = filter(None, map(self._storage.record, ids))
        return [describe(record, current_run(self.runner, record.id)) for record in records]

    def attach(self, record: JobRecord) -> Job:
        """Return a job for a `Job.record` from another process, with the changes that it holds."""
        return Job(self.runner, record, Upload())

    def reviews(self) -> list[ReviewTicket]:
        """Return the open tickets, the most urgent first. `check` names a damaged one."""
        runs = {job: self._storage.latest_run(job) for job in self.ids()}
        jobs = self.jobs(job for job, run in runs.items() if run.ticket or run.other_tickets)
        tickets = (ticket for job in jobs for ticket in job.review.waiting())
        return sorted(tickets, key=lambda ticket: ticket.due)

    def totals(self) -> tuple[Counter[str], Usage]:
        """Count the jobs by state, with `queued` apart from `running`, and add up what they were billed."""
        runs = [current_run(self.runner, job) for job in self.ids()]
        states = Counter(str(Cause.QUEUED) if run.cause == Cause.QUEUED else run.state for run in runs)
        return states, sum((run.totals.billed for run in runs), Usage())

    # Searching and asking

    def search(
        self, query: str, books: Iterable[str] | None = None, *, limit: int = 10, up_to_place: bool = False
    ) -> SearchResults:
        """Find the passages that best match some words, in all books or in these. Nothing is sent.

        With `up_to_place`, each book is searched only as far as its remembered reading place.
        """
        return AcrossBooks(self.runner, self._records(books), up_to_place).search(query, limit)

    def ask(
        self,
        question: str,
        books: Iterable[str] | None = None,
        *,
        offline: bool = False,
        send_to: str | None = None,
        up_to_place: bool = False,
    ) -> LibraryReply:
        """Answer from all books or from these. One that the endpoint did not read is left out.

        To let the endpoint see such books too, give its name as `send_to`.
        """
        return AcrossBooks(self.runner, self._records(books), up_to_place).ask(question, offline, send_to)

    def _records(self, books: Iterable[str] | None) -> list[JobRecord]:
        if books is None:
            return list(filter(None, map(self._storage.record, self.ids())))
        jobs = map(self.get, [books] if isinstance(books, str) else books)
        return list({job.id: job.record for job in jobs}.values())

    # Maintenance

    def delete(self, job: str) -> None:
        """Delete a book and all that only it used. Published posts and delivered reports stay."""
        cleanup.delete_job(self.runner, self.resolve(job, whole_title=True))

    def check(self) -> Iterator[check.Damage]:
        """Name every damaged or missing file. It changes nothing."""
        return check.check(self._storage)

    def garbage(self, older_than: float | None = None, *, free: bool = False) -> list[cleanup.Garbage]:
        """Find, or `free`, what nothing needs any more, and revisions unused for `older_than` days."""
        days = self.environment.config.retention.days if older_than is None else older_than
        return list(cleanup.collect(self.runner, days, free=free))
