"""A real Temporal and S3 server, with a client and workers."""

import os
from contextlib import ExitStack, contextmanager

import pytest
from support.command import Shell, wait_until
from support.services import Cable, cluster_settings, s3_port, temporal_port

from bookgist import Library


class Cluster:
    """A client's shell, and workers that share nothing with it but the services."""

    def __init__(self, folder, fake, settings, stack):
        self.settings = settings
        self._folder, self._stack, self._workers = folder, stack, 0
        self.shell, self.library = Shell(folder, fake.environ), Library.open()
        self.runner = self.library.runner
        self.job = self.library.inspect(folder / "valley.md", offline=True).id

    def worker(self, *args, config="", **environ):
        self._workers += 1
        (home := self._folder / f"worker-{self._workers}").mkdir()
        (home / "config.toml").write_text(config)
        shell = Shell(home, self.shell.environ | {"BOOKGIST_HOME": str(home)} | environ)
        log = self._stack.enter_context((home / "log").open("w"))
        process = self._stack.enter_context(shell.started("worker", *args, stderr=log))
        process.log = (home / "log").read_text
        return process

    @contextmanager
    def summarizing(self, *args):
        with self.shell.started("summarize", "valley.md", "--format", "md", *args) as client:
            wait_until(lambda: self.library.ids() and self.status.status != "new")
            yield client

    @property
    def status(self):
        return self.library.get(self.job).status()

    def cable(self, service):
        """A line that can fail, and the setting that puts a process behind it."""
        if service == "store":
            cable = self._stack.enter_context(Cable(s3_port()))
            return cable, {"AWS_ENDPOINT_URL": f"http://{cable.address}"}
        cable = self._stack.enter_context(Cable(temporal_port()))
        return cable, {"BOOKGIST_TEMPORAL": cable.address}


@pytest.fixture
def cluster(tmp_path, fake, monkeypatch):
    for name in [name for name in os.environ if name.startswith("TEMPORAL_")]:
        monkeypatch.delenv(name)
    for name, value in (settings := cluster_settings()).items():
        monkeypatch.setenv(name, value)
    with ExitStack() as stack:
        yield Cluster(tmp_path, fake, settings, stack)
