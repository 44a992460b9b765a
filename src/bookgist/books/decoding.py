"""Turns bytes into text, in the encoding that the user names or else the one that chardet finds."""

from collections.abc import Callable

from bookgist.books.limits import Undecodable, Unreadable

_LEAST_CONFIDENCE = 0.01  # chardet always offers its best guess; below this, the guess gives gibberish.
_SOUND_PER_DAMAGED = 2  # In other encodings, far fewer characters than this are valid UTF-8 by chance.


def to_text(data: bytes, encoding: str | None = None, warn: Callable[[str], None] | None = None) -> str:
    """Damaged UTF-8 is refused, unless `warn` is there to tell the user and no encoding was named."""
    is_damaged = not encoding and _is_damaged_utf8(data)
    encoding = encoding or ("utf-8" if is_damaged else _detect(data))
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise Unreadable(f"there is no text encoding called {encoding!r}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        if not (is_damaged and warn):
            raise Undecodable(f"it is not valid {encoding} text on line {line}") from None
    except UnicodeError:
        raise Undecodable(f"it is not valid {encoding} text") from None
    warn(f"Damaged characters are shown as \ufffd. The first is on line {line}.")
    return data.decode("utf-8-sig", "replace")


def _is_damaged_utf8(data: bytes) -> bool:
    """chardet rules out UTF-8 at the first bad byte, and then takes every other accent for Latin-1."""
    text = data.decode("utf-8", "ignore")
    damaged = len(data) - len(text.encode())
    sound = len(text) - len(text.encode("ascii", "ignore"))
    return 0 < damaged * _SOUND_PER_DAMAGED <= sound


def _detect(data: bytes) -> str:
    import chardet

    guess = chardet.detect(data, max_bytes=max(1, len(data)), prefer_superset=True, no_match_encoding=None)
    if guess["confidence"] < _LEAST_CONFIDENCE:
        raise Undecodable("it reads as no known encoding, and may have a damaged byte")
    if not guess["encoding"]:
        raise Unreadable("it holds binary data in an unsupported format, not text")
    return guess["encoding"]
