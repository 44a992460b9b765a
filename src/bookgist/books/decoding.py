"""Turns bytes into text."""

from bookgist.books.limits import Undecodable, Unreadable

_LEAST_CONFIDENCE = 0.004


def to_text(data: bytes, encoding: str | None = None) -> str:
    if not encoding:
        import chardet

        _refuse_damaged_utf8(data)
        guess = chardet.detect(data, max_bytes=max(1, len(data)), prefer_superset=True)
        if not (encoding := guess["encoding"]):
            raise Unreadable("it holds binary data in an unsupported format, not text")
        if guess["confidence"] < _LEAST_CONFIDENCE:  # as when one bad byte rules the true encoding out
            raise Undecodable("it reads as no known encoding, and may have a damaged byte")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise Unreadable(f"there is no text encoding called {encoding!r}") from None
    except UnicodeError as error:
        where = f" on line {_line_of(error)}" if isinstance(error, UnicodeDecodeError) else ""
        raise Undecodable(f"it is not valid {encoding} text{where}") from None


def _line_of(error: UnicodeDecodeError) -> int:
    return error.object.count(b"\n", 0, error.start) + 1


def _refuse_damaged_utf8(data: bytes) -> None:
    """One stray byte makes UTF-8 pass for another encoding, which would garble all the rest."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        readable = data.decode(errors="ignore")
        stray = len(data) - len(readable.encode())
        if len(readable) - len(readable.encode("ascii", "ignore")) >= 10 * stray:
            line = _line_of(error)
            raise Unreadable(f"it is UTF-8 but for a stray byte on line {line}; mend that line") from None
