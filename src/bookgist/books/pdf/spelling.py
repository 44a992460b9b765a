"""Mends what typesetting did to words: hyphens at line ends, ligatures, initials and spaces."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cached_property, partial
from itertools import chain, pairwise

from bookgist.books.cleaning import tidy
from bookgist.books.pdf.page import AFTER_INITIAL, BROKEN, Cell, Page, TextLine

# Where TeX's two text encodings keep their ligatures, and what macOS makes of the first one's "ff".
_LIGATURES = {"\x0b": "ff", "\x0c": "fi", "\x0e": "ffi", "\x0f": "ffl", "↵": "ff"}
_LIGATURES |= {"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"}
_LIGATURE = re.compile(f"[{''.join(_LIGATURES)}](?:(?=[a-z])|(?<=[a-z].))")
_SHAPED_FORM = re.compile(
    "[\ufb1d-\ufdef\ufe10-\ufe19\ufe30-\ufe48\ufe70-\ufefc]"
)  # Arabic, Hebrew or vertical.
# Adobe's private codes for old-style figures and small capitals are their Latin-1 codes plus F700.
_ADOBE_VARIANT = re.compile("[\uf730-\uf739\uf761-\uf77a\uf7e0-\uf7f6\uf7f8-\uf7ff]")
_PROOF_SLUG = re.compile(
    r"\.(?:qx[dp]|indd|indb)\b.*\d:\d\d"
)  # A layout file's name, and when it was printed.
_EARLY_VOWEL = re.compile("[\u093f\u09bf\u09c7\u09c8\u0a3f\u0abf\u0b47\u0bc6-\u0bc8\u0d46-\u0d48]")
_WORD_WITH_EARLY_VOWEL = re.compile(f" {_EARLY_VOWEL.pattern}")
_CONSONANT = r"[^\W\d_][\u093c\u09bc\u0a3c\u0abc\u0b3c]?"  # A dot may stand below it.
_VIRAMA = "[\u094d\u09cd\u0a4d\u0acd\u0b4d\u0d4d]"  # It joins two consonants.
_EARLY_SYLLABLE = re.compile(f"({_EARLY_VOWEL.pattern})((?:{_CONSONANT}{_VIRAMA})*{_CONSONANT})")
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1a\x7f-\x9f\ue000-\uf8ff\ufffd]")
_ACCENT_OR_SIGN = re.compile("[\xa1-\xff]")
_NOT_LETTERS = bytes(code for code in range(256) if not ord("a") <= code <= ord("z"))
_LEADER = re.compile(r"\.(?: ?\.){4,}")
_WORD = re.compile(rf"[\w{BROKEN}-]+")
_INITIAL = re.compile(rf"(.){AFTER_INITIAL}(\w*)")
_TAIL = re.compile(r"\w*")


def is_gibberish(lines: list[TextLine]) -> bool:
    """Whether a page's fonts give the wrong characters for their glyphs."""
    lines = [line for line in lines if not line.monospaced] or lines
    prose = " ".join([line.text.lower() for line in lines])
    words = "".join(set(prose.split()))  # once each, or a table's one word would decide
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
    lines = _vowels_after_consonants(lines)
    return [
        line if text == line.text else line._replace(text=text, cells=_mend_cells(line.cells))
        for line in lines
        if (text := _mend(line.text)) and not (":" in text and _PROOF_SLUG.search(text))
    ]


def _vowels_after_consonants(lines: list[TextLine]) -> list[TextLine]:
    """Moves the Indic vowels that are printed before their consonants, if words begin with them."""
    text = " ".join([line.text for line in lines])
    if not _EARLY_VOWEL.search(text):
        return lines
    if len(_WORD_WITH_EARLY_VOWEL.findall(text)) * 10 <= len(_EARLY_VOWEL.findall(text)):
        return lines
    return [_rewritten(line, partial(_EARLY_SYLLABLE.sub, r"\2\1")) for line in lines]


def _rewritten(line: TextLine, rewrite: Callable[[str], str]) -> TextLine:
    cells = tuple(cell._replace(text=rewrite(cell.text)) for cell in line.cells)
    return line._replace(text=rewrite(line.text), cells=cells)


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
        text = _SHAPED_FORM.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = _ADOBE_VARIANT.sub(lambda found: chr(ord(found[0]) - 0xF700), text)
        text = tidy(_LEADER.sub(" ... ", text))
    # PDFium marks only the hyphens that it can see a next line for, so none at the foot of a page.
    if text[-1:] in ("-", "‐") and text[-2:-1].isalpha():
        text, broken = text[:-1], True
    return text + BROKEN if broken and text else text


def join_initials(pages: list[Page]) -> None:
    """Decides by the book's own vocabulary whether a drop capital such as "A" is a word or begins one."""
    places = [
        (page, at) for page in pages for at, line in enumerate(page.lines) if AFTER_INITIAL in line.text
    ]
    if not places:
        return
    words = _TAIL.findall(
        " ".join(line.text for page in pages for line in page.lines if AFTER_INITIAL not in line.text).lower()
    )
    words = list(filter(None, words))
    singles, pairs = Counter(words), Counter(pair for pair in pairwise(words) if len(pair[0]) == 1)

    def joined(found: re.Match[str]) -> str:
        letter, rest = found[1].lower(), found[2].lower()
        apart = (pairs[letter, rest], singles[rest]) > (singles[letter + rest], 0) and len(rest) > 1
        return found[1] + " " * (apart or (found[2].istitle() and len(rest) > 1)) + found[2]

    for page, at in places:
        page.lines[at] = _rewritten(page.lines[at], partial(_INITIAL.sub, joined))


class Hyphens:
    """Decides by the book's own vocabulary whether a hyphen at a line's end belongs to the word."""

    def __init__(self, pages: list[Page]) -> None:
        self._pages = pages

    @cached_property
    def _words(self) -> Counter[str]:
        text = "\n".join([line.text for page in self._pages for line in page.lines])
        # The halves of a broken word are no evidence of anything, so they stay one token.
        lines = text.replace(f"{BROKEN}\n", BROKEN).split("\n")
        words: Counter[str] = Counter()
        # Most lines are ASCII, which Python handles far faster than the whole text.
        for token, count in Counter(chain.from_iterable(line.lower().split() for line in lines)).items():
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
