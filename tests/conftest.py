import os
import signal
import socket
from pathlib import Path

import pytest
from support.cluster import cluster  # noqa: F401 (a fixture)
from support.endpoint import FakeEndpoint
from support.ocr import ocr_calls  # noqa: F401 (a fixture)

from bookgist.steps.model_step import cached_digest


@pytest.fixture(autouse=True, scope="session")
def own_machine():
    """No test, and no process that one starts, reaches the real keyring, Ollama or LM Studio."""
    backends = str(Path(__file__).parent / "support" / "backends")
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))  # The port is ours, and refuses every connection.
        for name in ("OLLAMA_HOST", "LM_STUDIO_HOST"):
            patch.setenv(name, f"127.0.0.1:{closed.getsockname()[1]}")
        patch.setenv("PYTHON_KEYRING_BACKEND", "file_keyring.Keyring")
        patch.setenv("PYTHONPATH", backends, prepend=os.pathsep)
        patch.delenv("TEST_KEYRING", raising=False)
        patch.syspath_prepend(backends)
        yield


@pytest.fixture(autouse=True, scope="session")
def usual_signals():
    """Signals reach the tests and their processes, also in the background or under nohup."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)  # A child inherits SIG_IGN, but not a handler.


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path_factory):
    """No test sees the developer's keys, config or library."""
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "BOOKGIST_", "AWS_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("BOOKGIST_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def reword(monkeypatch):
    """Changes a module's prompt, as a new release would."""

    def change(module, name, text):
        monkeypatch.setattr(module, name, text)
        cached_digest.cache_clear()

    yield change
    cached_digest.cache_clear()


@pytest.fixture
def fake():
    with FakeEndpoint() as endpoint:
        yield endpoint
