"""Mends what typesetting did to words: hyphens at line ends, ligatures, loose accents and spaces."""

import re
from collections import Counter
from functools import cached_property

from bookgist.books.cleaning import tidy
from bookgist.books.pdf.page import BROKEN, Cell, Page, TextLine

# Where TeX's two text encodings keep their ligatures, and what macOS makes of the first one's "ff".
_LIGATURES = {"\x0b": "ff", "\x0c": "fi", "\x0e": "ffi", "\x0f": "ffl", "↵": "ff"}
_LIGATURES |= {"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"}
_LIGATURE = re.compile(f"[{''.join(_LIGATURES)}](?:(?=[a-z])|(?<=[a-z].))")
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c"}
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([aeiouncszrAEIOU])(?<!´s)")
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1a\x7f-\x9f\ue000-\uf8ff\ufffd]")
_ACCENT_OR_SIGN = re.compile("[\xa1-\xff]")
_NOT_LETTERS = bytes(code for code in range(256) if not ord("a") <= code <= ord("z"))
_LEADER = re.compile(r"\.(?: ?\.){4,}")
_WORD = re.compile(rf"[\w{BROKEN}-]+")
_TAIL = re.compile(r"\w*")


def is_gibberish(lines: list[TextLine]) -> bool:
    """Whether a page's fonts give the wrong characters for their glyphs."""
    lines = [line for line in lines if not line.monospaced] or lines
    prose = " ".join(line.text for line in lines)
    words = "".join(set(prose.lower().split()))  # once each, or a table's one word would decide
    words = words.replace(".", "")
    if len(words) < 100:
        return False
    if not (words.isascii() and words.isprintable()) and (
        len(_UNMAPPED.findall(words)) > len(words) * 0.25
        or len(_ACCENT_OR_SIGN.findall(words)) > len(words) * 0.5
    ):
        return True
    # Nine letters make over half of a language in Latin script, but about a third of a scrambled one.
    letters = words.encode("ascii", "ignore").translate(None, _NOT_LETTERS)
    common = len(letters) - len(letters.translate(None, b"aeilnorst"))
    return len(letters) > max(200, len(words) * 0.6) and common < len(letters) * 0.45


def mend_lines(lines: list[TextLine]) -> list[TextLine]:
    return [
        line if text == line.text else line._replace(text=text, cells=_mend_cells(line.cells))
        for line in lines
        if (text := _mend(line.text))
    ]


def _mend_cells(cells: tuple[Cell, ...]) -> tuple[Cell, ...]:
    mended = [cell._replace(text=text) for cell in cells if (text := _mend(cell.text))]
    mended[:-1] = [cell._replace(text=cell.text.replace(BROKEN, "-")) for cell in mended[:-1]]
    return tuple(mended) if len(mended) > 1 else ()


def _mend(text: str) -> str:
    if text.isascii() and text.isprintable() and not ("  " in text or ". ." in text or ".." in text):
        broken = False  # and clean, as most lines are
    else:
        broken = text.endswith((BROKEN, "\xad", "\x02"))
        text = _LIGATURE.sub(lambda found: _LIGATURES[found[0]], text)
        text = _LOOSE_ACCENT.sub(lambda found: found[2] + _ACCENTS[found[1]], text)
        text = tidy(_LEADER.sub(" ... ", text))
    # PDFium marks only the hyphens that it can see a next line for, so none at the foot of a page.
    if text[-1:] in ("-", "‐") and text[-2:-1].isalpha():
        text, broken = text[:-1], True
    return text + BROKEN if broken and text else text


class Hyphens:
    """Decides by the book's own vocabulary whether a hyphen at a line's end belongs to the word."""

    def __init__(self, pages: list[Page]) -> None:
        self._pages = pages

    @cached_property
    def _words(self) -> Counter[str]:
        text = " ".join(line.text for page in self._pages for line in page.lines)
        words: Counter[str] = Counter()
        # Without the two halves of each broken word, which are no evidence of anything.
        for token, count in Counter(text.lower().replace(f"{BROKEN} ", BROKEN).split()).items():
            for word in (token,) if token.isalpha() else _WORD.findall(token):
                words[word] += count
        return words

    def between(self, before: str, after: str) -> str:
        head, tail = _word_start(before[:-40:-1])[::-1], _word_start(after)
        if not head.isalpha() or not tail.isalpha() or (tail[0].isupper() and not head.isupper()):
            return "-"
        head, tail = head.lower(), tail.lower()
        closed, hyphenated = self._words[head + tail], self._words[f"{head}-{tail}"]
        if closed or hyphenated:
            return "-" if hyphenated > closed else ""
        return "-" if min(len(head), len(tail)) > 2 and self._words[head] and self._words[tail] else ""


def _word_start(text: str) -> str:
    found = _TAIL.match(text)
    return found[0] if found else ""
