"""Turns bytes into text, in the encoding that the user names or else the one that chardet finds."""

from bookgist.books.limits import Undecodable, Unreadable

_LEAST_CONFIDENCE = 0.01  # chardet always offers its best guess; below this, the guess gives gibberish.


def to_text(data: bytes, encoding: str | None = None) -> str:
    encoding = encoding or _detect(data)
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise Unreadable(f"there is no text encoding called {encoding!r}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Undecodable(f"it is not valid {encoding} text on line {line}") from None
    except UnicodeError:
        raise Undecodable(f"it is not valid {encoding} text") from None


def _detect(data: bytes) -> str:
    import chardet

    guess = chardet.detect(data, max_bytes=max(1, len(data)), prefer_superset=True, no_match_encoding=None)
    if guess["confidence"] < _LEAST_CONFIDENCE:
        raise Undecodable("it reads as no known encoding, and may have a damaged byte")
    if not guess["encoding"]:
        raise Unreadable("it holds binary data in an unsupported format, not text")
    return guess["encoding"]
