"""A book's cover, drawn anew as a small JPEG so that none of the file's own bytes are passed on."""

import io
from contextlib import suppress

from PIL import Image, ImageOps

from bookgist.books import limits
from bookgist.books.limits import Unreadable
from bookgist.books.readers import READERS, InputFile

_SIZE = (420, 600)  # This is twice the size of a cover on the shelf.
_LEAST_SIDE = 50  # A smaller picture is a logo or a placeholder.
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP")


def read_cover(data: bytes, name: str, password: str | None = None) -> bytes:
    """Returns no bytes for a book that has no cover, or one that cannot be used."""
    with suppress(Unreadable):
        file = InputFile(data, name, password).unzipped()
        for reader in READERS.values():
            if reader.has_covers and reader.recognises(file):
                return _thumbnail(reader.find_cover(file))
    return b""


def _thumbnail(data: bytes) -> bytes:
    with suppress(Exception):  # A damaged picture raises many kinds of error, and none may refuse the book.
        picture: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
        if min(picture.size) < _LEAST_SIDE or picture.width * picture.height > limits.PICTURE_PIXELS:
            return b""
        picture.draft("RGB", _SIZE)
        picture = ImageOps.exif_transpose(picture).convert("RGBA")
        picture.thumbnail(_SIZE)
        paper = Image.new("RGB", picture.size, "white")  # A new picture has no metadata.
        paper.paste(picture, mask=picture)
        paper.save(output := io.BytesIO(), "JPEG", quality=82)
        return output.getvalue()
    return b""
