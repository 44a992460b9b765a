import os

import pytest
from support.cluster import cluster  # noqa: F401 (a fixture)
from support.endpoint import FakeEndpoint
from support.ocr import ocr_calls  # noqa: F401 (a fixture)


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path_factory):
    """No test sees the developer's keys, config or library."""
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "BOOKGIST_", "AWS_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("BOOKGIST_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def fake():
    with FakeEndpoint() as endpoint:
        yield endpoint
