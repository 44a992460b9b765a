import errno
import fcntl
import os
import stat
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from bookgist.store import FolderStore, StoreError, folder, write_durably


def test_a_failing_disk_is_named(tmp_path):
    store = FolderStore(tmp_path)
    store.put("file", b"")
    with pytest.raises(StoreError, match="Cannot write to the data folder"):
        store.put("file/below", b"")


@pytest.fixture
def in_use(monkeypatch):
    """As on Windows while another process has a file open, two of every three tries at it are denied."""
    tries = Counter()

    def denying(owner, name):
        def operation(*args, real=getattr(owner, name), **options):  # noqa: B008
            tries[name] += 1
            if tries[name] % 3:
                raise PermissionError(errno.EACCES, "Access is denied")
            return real(*args, **options)

        monkeypatch.setattr(owner, name, operation)

    for name in ("replace", "read_bytes", "unlink"):
        denying(Path, name)
    return tries


def test_a_file_in_use_is_waited_for_on_windows(tmp_path, in_use, monkeypatch):
    monkeypatch.setattr(folder, "_IN_USE_SECONDS", 60)
    store = FolderStore(tmp_path)
    store.put("a/run", b"old")
    write_durably(tmp_path / "a/run", b"new")
    assert store.get("a/run") == b"new"
    store.delete("a/run")
    assert store.get("a/run") is None


def test_a_lasting_denial_is_named(tmp_path, in_use, monkeypatch):
    monkeypatch.setattr(folder, "_IN_USE_SECONDS", 0)
    with pytest.raises(StoreError, match="Access is denied"):
        FolderStore(tmp_path).get("run")


def is_folder(descriptor):
    return stat.S_ISDIR(os.fstat(descriptor).st_mode)


@pytest.mark.parametrize("supported", [True, False])
def test_macos_flushes_the_drives_cache_where_it_can(tmp_path, monkeypatch, supported):
    synced = []

    def control(descriptor, command):
        if not supported:
            raise OSError(errno.ENOTSUP, "Operation not supported")
        synced.append((command, is_folder(descriptor)))

    monkeypatch.setattr(folder, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", "full", raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(("plain", is_folder(descriptor))))
    write_durably(tmp_path / "file", b"")
    kind = "full" if supported else "plain"
    assert synced == [(kind, False), (kind, True)]


def test_a_folder_that_cannot_be_synced_fails_no_write_but_a_disk_error_does(tmp_path, monkeypatch):
    def flush(descriptor):
        if is_folder(descriptor):
            raise OSError(number, os.strerror(number))

    monkeypatch.setattr(folder, "_flush", flush)
    store, number = FolderStore(tmp_path), errno.EINVAL
    store.put("file", b"kept")
    assert store.get("file") == b"kept"
    number = errno.EIO
    with pytest.raises(StoreError):
        store.put("file", b"")
