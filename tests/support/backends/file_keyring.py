"""The tests' keyring: the JSON file that TEST_KEYRING names. Without one, the machine has no keyring."""

import json
import os
from pathlib import Path

from keyring.backend import KeyringBackend
from keyring.errors import NoKeyringError


class Keyring(KeyringBackend):
    priority = 1

    def get_password(self, service, username):
        return self._read().get(f"{service} {username}")

    def set_password(self, service, username, password):
        self._write(self._read() | {f"{service} {username}": password})

    def delete_password(self, service, username):
        self._write({name: key for name, key in self._read().items() if name != f"{service} {username}"})

    def _read(self):
        if not (path := os.environ.get("TEST_KEYRING")):
            raise NoKeyringError
        return json.loads(Path(path).read_text()) if Path(path).exists() else {}

    def _write(self, keys):
        Path(os.environ["TEST_KEYRING"]).write_text(json.dumps(keys))
