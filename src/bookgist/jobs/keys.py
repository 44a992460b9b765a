"""Pasted API keys. They are kept in the system's keyring, or in memory where that cannot be done."""

from contextlib import suppress

_SERVICE = "bookgist"


class Keys:
    """The keyring is asked once for each key, since asking may open a prompt to unlock it.

    A child process gets the keys in memory when this object is pickled down its pipe. Each backend
    raises its own platform's errors, so any exception means that the keyring cannot be used.
    """

    def __init__(self) -> None:
        self._known: dict[str, str | None] = {}
        self._temporary: set[str] = set()

    def get(self, name: str) -> str | None:
        if name not in self._known:
            self._known[name] = _read(name)
        return self._known[name]

    def is_temporary(self, name: str) -> bool:
        """Whether the key is in memory only, and so ends with this process."""
        return name in self._temporary

    def save(self, name: str, key: str) -> None:
        import keyring

        with suppress(Exception):
            keyring.set_password(_SERVICE, name, key)
        if _read(name) != key:  # A disabled keyring accepts a key and drops it.
            self._temporary.add(name)
        self._known[name] = key

    def delete(self, name: str) -> None:
        import keyring

        self._known[name] = None
        with suppress(Exception):
            keyring.delete_password(_SERVICE, name)


def _read(name: str) -> str | None:
    import keyring

    with suppress(Exception):
        return keyring.get_password(_SERVICE, name)
    return None
