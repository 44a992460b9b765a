"""The few CSS properties that change what a text says: hiding, raising, lowering and symbol fonts."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import tinycss2

Style = dict[str, str]

_PROPERTIES = ("display", "visibility", "mso-hide", "vertical-align", "font-family", "float")
_SIMPLE_SELECTOR = re.compile(r"([a-z][a-z\d]*)?([.#][\w-]+)?")
LONGEST_CSS = 1_000_000  # No more characters of CSS are read for a book, since parsing takes much memory.


class StyleSheets:
    """Rules that select by one tag, class or id. Rules for certain media are passed over."""

    def __init__(self) -> None:
        self._rules: dict[str, Style] = {}
        self._parsed: dict[str, list[tuple[str, Style]]] = {}
        self._room = LONGEST_CSS

    def clear(self) -> None:
        """Starts a new document, which names its own sheets."""
        self._rules = {}

    def add(self, sheet: str) -> None:
        if sheet not in self._parsed and len(sheet) <= self._room:
            self._room -= len(sheet)
            self._parsed[sheet] = _rules(sheet)
        for selector, style in self._parsed.get(sheet, []):
            self._rules[selector] = self._rules.get(selector, {}) | style

    def style(self, tag: str, attributes: dict[str, str]) -> Style:
        style = {"display": "none"} if "hidden" in attributes else {}
        if self._rules:
            classes = [f".{name}" for name in attributes.get("class", "").split()]
            identifier = f"#{attributes.get('id', '')}"
            for selector in (tag, *classes, *(tag + name for name in classes), identifier, tag + identifier):
                style |= self._rules.get(selector, {})
        if tag == "font" and "face" in attributes:
            style["font-family"] = attributes["face"].partition(",")[0].strip().lower()
        return style | _inline(attributes["style"][:2000]) if "style" in attributes else style


def is_hidden(style: Style) -> bool:
    return (
        style.get("display") == "none"
        or style.get("visibility") == "hidden"
        or style.get("mso-hide") == "all"
    )


def _rules(sheet: str) -> list[tuple[str, Style]]:
    rules = []
    try:
        for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
            if rule.type != "qualified-rule" or not (style := _declared(rule.content)):
                continue
            for selector in map(str.strip, tinycss2.serialize(rule.prelude).split(",")):
                if _SIMPLE_SELECTOR.fullmatch(selector):
                    rules.append((selector, style))
                elif "display" in style and not is_hidden(style) and ":" not in selector:
                    # It may show what a simple rule hides, and no text must be lost to that doubt.
                    names = re.findall(r"[.#][\w-]+", re.split(r"[\s>+~]", selector)[-1])
                    rules += [(name, {"display": style["display"]}) for name in names]
    except RecursionError:
        return []
    return rules


@lru_cache(maxsize=1000)
def _inline(declarations: str) -> Style:
    try:
        return _declared(declarations)
    except RecursionError:
        return {}


def _declared(content: str | Iterable[Any]) -> Style:
    """Returns the properties that matter. Of a list of fonts, only the first counts."""
    style = {}
    for declaration in tinycss2.parse_blocks_contents(content):
        if declaration.type == "declaration" and declaration.lower_name in _PROPERTIES:
            value = tinycss2.serialize(declaration.value).partition(",")[0]
            style[declaration.lower_name] = value.strip(" \t\r\n\"'").lower()
    return style
