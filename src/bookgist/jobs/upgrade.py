"""An upgrade buys nothing by itself: a report that an earlier graph of steps made stands until a refresh.

Those steps no longer exist, so such a revision writes nothing. It renders its stored report, with any
correction put in, and goes on to its review and its post.
"""

from contextlib import suppress

from bookgist.engine import Checkpoint
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.pipeline import GRAPH_VERSION
from bookgist.jobs.records import JobRecord
from bookgist.jobs.settings import Settings
from bookgist.jobs.storage import NoReport, Storage
from bookgist.report.content import Report
from bookgist.steps.assemble import EXPORT

_NEW_OUTPUTS = {"people"}  # These have joined the default outputs since release 0.1.0.


def upgraded(storage: Storage, record: JobRecord, refresh: bool, chose_outputs: bool = True) -> Settings:
    """Return the record's settings, with `kept_from` set if an earlier release's report answers them."""
    settings = record.settings.changed(kept_from=None, replacing=None)
    if (saved := storage.record(record.id)) is None:
        return settings
    if refresh:
        is_kept = _kept_source(storage, record, settings.revision)
        return settings.changed(
            replacing=_report_key(storage, record, settings.revision) if is_kept else None
        )
    candidates = [settings]
    if not chose_outputs and (
        outputs := [name for name in settings.options.outputs if name not in _NEW_OUTPUTS]
    ):
        candidates.append(settings.changed(options=settings.options.merged({"outputs": outputs})))
    for each in candidates:
        has_run = Checkpoint.load(storage.place(record, each.revision)) is not None
        is_correction = each.text_id == saved.settings.text_id
        if has_run or is_correction:
            source = _kept_source(storage, record, each.revision if has_run else saved.settings.revision)
            return each.changed(kept_from=source) if source else settings
    return settings


def _kept_source(storage: Storage, record: JobRecord, revision: str) -> str | None:
    stored = storage.read(JobPaths(record.id).settings(revision), Settings)
    if stored and stored.kept_from:
        return stored.kept_from
    if stored and stored.replacing and stored.replacing == _report_key(storage, record, revision):
        return revision  # A refresh stopped before it had a new report.
    checkpoint = Checkpoint.load(storage.place(record, revision))
    with suppress(NoReport):
        # To run a job that has gaps is to ask for them to be filled, unless its text is under review.
        if checkpoint and checkpoint.version < GRAPH_VERSION:
            whole = not storage.report(record, revision).gaps
            return revision if whole or storage.latest_run(record.id).ticket else None
    return None


def _report_key(storage: Storage, record: JobRecord, revision: str) -> str | None:
    checkpoint = Checkpoint.load(storage.place(record, revision))
    export = checkpoint.steps.get(EXPORT.id) if checkpoint else None
    return export.output if export else None


def kept_report(storage: Storage, record: JobRecord) -> Report | None:
    if not record.settings.kept_from:
        return None
    with suppress(NoReport):
        return storage.report(record)
    return storage.report(record, record.settings.kept_from)
