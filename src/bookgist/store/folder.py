"""A store in a local folder, one file per key."""

import errno
import os
import secrets
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from bookgist.store.base import Entry, StoreError, is_key, parts_of

Result = TypeVar("Result")

_PRIVATE = 0o700  # on every folder of the store, since the user may have made its root
_FILE = 0o666  # before the umask
_ABANDONED_SECONDS = 3600  # no write takes this long, so its process was killed
_IN_USE_SECONDS = 3.0 if sys.platform == "win32" else 0.0
_CANNOT_SYNC = (errno.EINVAL, errno.ENOTSUP, errno.ENOTTY, errno.EBADF)  # what a file system may say to that


class FolderStore:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._turn = threading.Lock()  # threads queue here, since waiting for a file lock means polling

    def get(self, key: str) -> bytes | None:
        with self._reporting("read"), suppress(FileNotFoundError):
            return _when_free(self._path(key).read_bytes)
        return None

    def list(self, folder: str) -> Iterator[Entry]:
        with self._reporting("read"):
            yield from _entries(self._path(folder), f"{folder}/" if folder else "")

    def put(self, key: str, data: bytes) -> None:
        path = self._path(key)
        with self._reporting("write to"), _staged(self._staging, data) as staged:
            _move(staged, path)
            _sync(path.parent)

    def put_new(self, key: str, data: bytes) -> bool:
        path = self._path(key)
        with self._reporting("write to"), _staged(self._staging, data) as staged:
            # A lock and a rename, not a hard link: exFAT and many network drives have no links.
            with self._turn, FileLock(self.root / ".write.lock", poll_interval=0.002):
                if _when_free(path.exists):
                    return False
                _move(staged, path)
            _sync(path.parent)
        return True

    def delete(self, key: str) -> None:
        path = self._path(key)
        with self._reporting("write to"), suppress(FileNotFoundError):
            _when_free(path.unlink)
            with suppress(OSError):  # The first folder that is not empty stays.
                while (path := path.parent) != self.root:
                    path.rmdir()

    def _path(self, key: str) -> Path:
        return self.root.joinpath(*parts_of(key))

    @cached_property
    def _staging(self) -> Path:
        """Unfinished writes have one folder, so that what a kill leaves behind can be found and removed."""
        self.root.parent.mkdir(parents=True, exist_ok=True)
        _make_folder(self.root / ".staging", _PRIVATE)
        for path in (self.root / ".staging").glob("*.tmp"):
            with suppress(OSError):  # Another process is moving or removing it.
                if path.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                    path.unlink()
        return self.root / ".staging"

    @contextmanager
    def _reporting(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"Cannot {verb} the data folder {self.root}: {error.strerror}.") from error


def write_durably(path: Path, data: bytes) -> None:
    """After a crash or a power cut, the file holds either its old bytes or all of the new ones.

    A file that only its owner could read stays that way.
    """
    mode = _FILE
    with suppress(OSError):
        mode &= path.stat().st_mode | 0o600
    with _staged(path.parent, data, mode) as staged:
        _when_free(lambda: staged.replace(path))
    _sync(path.parent)


@contextmanager
def _staged(folder: Path, data: bytes, mode: int = _FILE) -> Iterator[Path]:
    _make_folder(folder)
    staged = folder / f".{secrets.token_hex(8)}.tmp"
    try:
        with open(staged, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            _flush(file.fileno())
        yield staged
    finally:
        _when_free(lambda: staged.unlink(missing_ok=True))


def _move(staged: Path, path: Path) -> None:
    def move() -> None:
        _make_folder(path.parent, _PRIVATE)
        staged.replace(path)

    for _ in range(5):
        with suppress(FileNotFoundError):  # A delete has just removed the empty folder.
            return _when_free(move)
    return _when_free(move)


def _when_free(operation: Callable[[], Result]) -> Result:
    """Retry for a moment on Windows, which denies access to a file that is being read or replaced."""
    deadline = time.monotonic() + _IN_USE_SECONDS
    while True:
        try:
            return operation()
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.005)


def _make_folder(folder: Path, mode: int = 0o777) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent, mode)
        with suppress(FileExistsError):  # by another writer; if it is a file, the write says so
            folder.mkdir(mode)
        _sync(folder.parent)


def _sync(folder: Path) -> None:
    """A new name is durable only once its folder is. Windows cannot open a folder to sync it."""
    if os.name == "posix":
        with suppress(FileNotFoundError):  # deleted since
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                _flush(descriptor)
            except OSError as error:
                if error.errno not in _CANNOT_SYNC:
                    raise
            finally:
                os.close(descriptor)


def _flush(descriptor: int) -> None:
    """On macOS, fsync leaves the data in the drive's cache. A network drive there has only fsync."""
    if sys.platform == "darwin":
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError as error:
            if error.errno not in _CANNOT_SYNC:
                raise
    os.fsync(descriptor)


def _entries(folder: str | Path, prefix: str) -> Iterator[Entry]:
    with suppress(FileNotFoundError), _when_free(lambda: os.scandir(folder)) as children:
        for child in children:
            if not is_key(child.name):
                continue
            if child.is_dir():
                yield from _entries(child.path, f"{prefix}{child.name}/")
                continue
            with suppress(FileNotFoundError):  # deleted since the folder was read
                status = child.stat()
                yield Entry(prefix + child.name, status.st_size, status.st_mtime)
