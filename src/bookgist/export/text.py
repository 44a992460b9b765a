"""Text from the book or the model, made fit to show."""

import re
import unicodedata
from collections.abc import Iterable

# Plain text and code spans by turns, starting and ending with plain text.
Text = tuple[str, ...]

# What XML forbids, and the controls that would reverse the text around them.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
# No space just inside the backticks, so that `old-style' quotation marks stay as `they' are.
_CODE_SPAN = re.compile(r"(?<!`)`(?! )([^`]+)(?<! )`(?!`)")
# How a plain-text book writes italics. A longer run could be two names in code: _private or class_.
ITALICS = re.compile(r"\b_([^\W_]+(?:['’-][^\W_]+)*(?: [^\W_]+)?[,.!?]?)_\b")
_SPACE = re.compile(r"[^\S\xa0\u202f]{2,}|[^\S \xa0\u202f]")  # no-break spaces are meant
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_RIGHT_TO_LEFT = {"ar", "arab", "ckb", "dv", "fa", "he", "hebr", "ps", "sd", "ug", "ur", "yi"}


def line(text: str) -> str:
    if text.isprintable() and "  " not in text:  # nearly always, and far quicker than the patterns
        return text.strip()
    return _SPACE.sub(" ", _UNPRINTABLE.sub("", text)).strip()


def lines(text: str) -> str:
    """A listing's text, with its indentation."""
    return "\n".join(_UNPRINTABLE.sub("", text).splitlines()).strip("\n").rstrip()


def rich(text: str) -> Text:
    return tuple(_CODE_SPAN.split(line(text))) if "`" in text else (line(text),)


def plain(text: str) -> str:
    """One line, for places that cannot show a code span."""
    return "".join(rich(text))


def joined(texts: Iterable[Text]) -> Text:
    pieces = [""]
    for text in texts:
        pieces[-1:] = [pieces[-1] + text[0], *text[1:]]
    return tuple(pieces)


def width(text: str) -> int:
    """In columns, where a Chinese character takes two."""
    return len(text) + sum(unicodedata.east_asian_width(each) in "WF" for each in _NOT_ASCII.findall(text))


def shorten(text: str, columns: int) -> str:
    if len(text) <= columns and width(text) <= columns:
        return text
    head = text[:columns]
    while width(head) > columns:
        head = head[:-1]
    words = head.rpartition(" ")[0]
    return (words if len(words) > 0.7 * len(head) else head[:-1]).rstrip(" ,.:;—–-，、：") + "…"


def wrap(text: str, columns: int, most: int) -> list[str]:
    lines: list[str] = []
    while width(text) > columns and len(lines) < most - 1:
        head = text[: columns + 1]
        while width(head.rstrip()) > columns:
            head = head[:-1]
        head = head.rpartition(" ")[0] or head
        lines.append(head)
        text = text[len(head) :].lstrip()
    return [*lines, shorten(text, columns)]


def language_tag(language: str) -> str:
    """The tag if it is well formed, or else the one for an undetermined language."""
    tag = language.replace("_", "-")
    return tag if re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*", tag) else "und"


def direction(language: str) -> str:
    first, *rest = language.lower().split("-")
    script = next((subtag for subtag in rest if len(subtag) == 4), None)
    return "rtl" if (script or first) in _RIGHT_TO_LEFT else "ltr"
