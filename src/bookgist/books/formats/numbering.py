"""The numbers and bullets that Word puts before paragraphs, which a document does not hold as text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from bookgist.books.formats.archive import Element, attribute

_LEVELS = 9
_LONGEST_LABEL = 100
_ROMAN = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40}
_ROMAN |= {"X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}
_ALPHABETS = {
    "lowerLetter": "abcdefghijklmnopqrstuvwxyz",
    "upperLetter": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "russianUpper": "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "chicago": "*†‡§",
}
_CHINESE_DIGITS = ("", *"一二三四五六七八九")


class _Level(NamedTuple):
    start: int
    format: str
    pattern: str  # such as "Chapter %1" or "%1.%2"
    style: str  # the paragraph style that is tied to this level
    is_legal: bool  # The levels above are shown in digits, whatever their own format.
    restarts_after: int  # The count starts again after any of this many top levels.


class Numbering:
    def __init__(self, root: Element) -> None:
        definitions = {attribute(each, "abstractNumId"): each for each in root.iterfind("{*}abstractNum")}
        styled = {value(each, "{*}styleLink"): name for name, each in definitions.items()}
        levels = {name: _levels(each.iterfind("{*}lvl")) for name, each in definitions.items()}
        self._lists: dict[str, tuple[str, dict[int, _Level]]] = {}
        self._restarts: dict[str, dict[int, int]] = {}
        self._counts: dict[str, dict[int, int]] = {}  # Lists with one definition count on from each other.
        for each in root.iterfind("{*}num"):
            name, identifier = value(each, "{*}abstractNumId") or "", attribute(each, "numId")
            if link := value(definitions.get(name), "{*}numStyleLink"):
                name = styled.get(link, name)
            self._lists[identifier] = (
                name,
                levels.get(name, {}) | _levels(each.iterfind("{*}lvlOverride/{*}lvl")),
            )
            self._restarts[identifier] = {
                integer(attribute(override, "ilvl")): integer(start)
                for override in each.iterfind("{*}lvlOverride")
                if (start := value(override, "{*}startOverride"))
            }

    def next_label(self, identifier: str, depth: int | None, style: str) -> str:
        """Counts a paragraph of this list, and returns its label. A bullet is "-"."""
        if identifier in ("", "0"):
            return ""
        name, levels = self._lists.get(identifier, ("", {}))
        if depth is None:
            depth = next((depth for depth, level in levels.items() if level.style == style), 0)
        if not (level := levels.get(depth)):
            return "-"
        counts = self._counts.setdefault(name, {})
        counts[depth] = self._restarts[identifier].pop(depth, counts.get(depth, level.start - 1) + 1)
        for other, its_level in levels.items():
            if other < depth:
                counts.setdefault(other, its_level.start)
            elif other > depth and depth < its_level.restarts_after:
                counts.pop(other, None)

        def number(found: re.Match[str]) -> str:
            shown = levels.get(index := int(found[1]) - 1, level)
            return written(counts.get(index, shown.start), "decimal" if level.is_legal else shown.format)

        return (
            "-" if level.format == "bullet" else re.sub(r"%([1-9])", number, level.pattern)[:_LONGEST_LABEL]
        )


def written(number: int, format: str) -> str:
    """Writes a number in one of Word's formats. One that is spelled out or unknown gives digits."""
    if format == "none":
        return ""
    if format.endswith("Roman") and 0 < number < 4000:
        roman = ""
        for letters, worth in _ROMAN.items():
            count, number = divmod(number, worth)
            roman += letters * count
        return roman if format == "upperRoman" else roman.lower()
    if (alphabet := _ALPHABETS.get(format)) and 0 < number <= len(alphabet) * 10:
        rounds, place = divmod(number - 1, len(alphabet))
        return alphabet[place] * (rounds + 1)
    if format.startswith(("chineseCounting", "japaneseCounting", "taiwaneseCounting")) and 0 < number < 100:
        tens, ones = divmod(number, 10)
        return _CHINESE_DIGITS[tens] * (tens > 1) + "十" * (tens > 0) + _CHINESE_DIGITS[ones]
    return f"{number:02}" if format == "decimalZero" else str(number)


def value(parent: Element | None, path: str) -> str | None:
    """Returns the setting at this path, as Word writes it: in the attribute `val`."""
    found = None if parent is None else parent.find(path)
    return None if found is None else attribute(found, "val")


def integer(text: str | None, default: int = 0) -> int:
    return int(text) if text and re.fullmatch(r"-?[0-9]{1,9}", text) else default


def _levels(elements: Iterable[Element]) -> dict[int, _Level]:
    return {
        depth: _Level(
            integer(value(element, "{*}start")),
            value(element, ".//{*}numFmt") or "decimal",
            (value(element, "{*}lvlText") or "")[:_LONGEST_LABEL],
            value(element, "{*}pStyle") or "",
            value(element, "{*}isLgl") not in (None, "0", "false"),
            integer(value(element, "{*}lvlRestart"), _LEVELS),
        )
        for element in elements
        if 0 <= (depth := integer(attribute(element, "ilvl"))) < _LEVELS
    }
