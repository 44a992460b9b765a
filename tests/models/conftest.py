import pytest
from support.asking import Job
from support.endpoint import FakeEndpoint

from bookgist.models import retry


@pytest.fixture(autouse=True)
def short_delays(monkeypatch):
    monkeypatch.setattr(retry, "FIRST_DELAY", 0.0005)
    monkeypatch.setattr(retry, "LONGEST_DELAY", 0.02)


@pytest.fixture
def fake():
    with FakeEndpoint() as endpoint:
        yield endpoint


@pytest.fixture
def start(fake, tmp_path_factory):
    return lambda **options: Job(fake.url, tmp_path_factory.mktemp("job"), **options)


@pytest.fixture
def job(start):
    return start()
