"""Finding a job by its id, its title or its subjects."""

import re
import unicodedata

from bookgist.engine.artifact import parse
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.storage import NotFound, Storage
from bookgist.steps.results import Classification
from bookgist.text.words import simplified

_MOST_LISTED = 10
_AS_TYPED = str.maketrans("‘’ʼ“”„‐–—", "'''\"\"\"---")


def folded(text: str) -> str:
    """Remove case, accents, typeset punctuation and the difference between the two Chinese scripts."""
    letters = unicodedata.normalize("NFKD", simplified(text).casefold()).translate(_AS_TYPED)
    return "".join(c for c in letters if not unicodedata.combining(c))


def resolve(storage: Storage, name: str, whole_title: bool) -> str:
    """Return the one job whose id starts with `name` or whose title it is, or else whose title holds it."""
    ids, wanted = storage.ids(), _words(name)
    matches = [job for job in ids if name and job.startswith(name.lower())]
    if re.fullmatch(r"[0-9a-f]{16}", name):  # A whole id never stands for another book's title.
        ids = matches
    titles = {job: record.title for job in ids if (record := storage.record(job))}
    matches += [
        job
        for job, title in titles.items()
        if wanted.strip() and _words(title) == wanted and job not in matches
    ]
    near = matches or [job for job, title in titles.items() if wanted.strip() and wanted in _words(title)]
    if len(near) == 1 and (matches or not whole_title):
        return near[0]
    if not near:
        raise NotFound(f"There is no job {name!r}. `bookgist list` shows the jobs.")
    lines = [f"  {job}  {titles.get(job, '')}" for job in near[:_MOST_LISTED]]
    lines += [f"  and {len(near) - _MOST_LISTED} more"] * (len(near) > _MOST_LISTED)
    problem = f"More than one job matches {name!r}" if near[1:] else f"{name!r} is only part of a title"
    raise NotFound("\n".join([f"{problem}. Give the id or the whole title:", *lines]))


def _words(title: str) -> str:
    """Return a title's words between spaces. In a script that has no spaces, each character is a word."""
    words = re.findall(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u9fff]+[+#]*", folded(title))
    return f" {' '.join(words)} "


def subjects_of(storage: Storage, job: str) -> list[str]:
    """Return the subjects that any of the job's reports gives the book."""
    keys = sorted(entry.key for entry in storage.store.list(JobPaths(job).classifications))
    found = (parse(key, storage.store.get(key), Classification) for key in keys)
    return list(dict.fromkeys(subject for each in found if each for subject in each.value.subjects))
