import pytest
from support.jobs import Desk
from support.sites import ENVIRON, Blog, Receiver, serving

from bookgist.publish.wordpress import WordPressPublisher


@pytest.fixture(autouse=True)
def credentials(isolated, monkeypatch):
    for name, value in ENVIRON.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(WordPressPublisher, "settling_seconds", 0)


@pytest.fixture
def desk(tmp_path, fake):
    return Desk(tmp_path / "data", fake)


@pytest.fixture
def blog():
    with serving(Blog()) as site:
        yield site


@pytest.fixture
def receiver():
    with serving(Receiver()) as site:
        yield site
