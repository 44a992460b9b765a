"""What a release stored opens in every later one. These folders are never regenerated: add a migration."""

import shutil
from pathlib import Path

import pytest
from support.jobs import is_read

from bookgist import Library

FIXTURES = Path(__file__).parent.parent / "fixtures"


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(FIXTURES / "format-1", tmp_path / "data")


def titled(home, title, environ=None):
    library = Library.open(home, environ=environ or {})
    return library.get(*library.ids(title))


def test_every_file_is_whole_and_every_job_keeps_its_state_and_cost(home):
    assert list(Library.open(home).check()) == []
    found = [titled(home, title).status(thorough=True) for title in ("Finished", "Half", "Waiting")]
    assert [each.status for each in found] == ["completed", "stopped", "waiting"]
    assert all(each.usage.cost_micros for each in found)
    assert all((home / "jobs" / each.job / "revisions" / each.revision).is_dir() for each in found)


def test_a_finished_job_keeps_its_correction_and_is_not_published_again(home):
    job = titled(home, "Finished")
    assert job.estimate().calls == 0
    found = job.run()
    assert (found.status, found.ran) == ("completed", ["export"])
    assert job.report().summary.text == "The valley had a quiet year."
    assert b"The valley had a quiet year." in job.render("html")


def test_a_half_finished_job_reads_only_the_rest(home, fake):
    (home / "config.toml").write_text('[endpoint]\nname = "fixture"\n')
    assert titled(home, "Half", fake.environ).run().status == "completed"
    assert len(list(filter(is_read, fake.requests))) == 2  # of four


def test_a_waiting_job_can_be_approved(home):
    assert titled(home, "Waiting").review.approve("editor").status == "completed"
