"""Characters whose meaning lies in their look: raised and lowered runs, note marks and symbol fonts."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from itertools import groupby
from operator import itemgetter

from bookgist.books.cleaning import lowered, raised

# These read the same on the baseline: the endings of 1st and Mme, signs, and marks already in brackets.
_PLAIN_WHEN_RAISED = re.compile(
    r"st|nd|rd|th|d?ers?|re|[èe]?mes?|lles?|[][()®©™°′″'’*†‡§¶.,\s]+|\[.*\]", re.I
)
_NUMBER_END = re.compile(r"[IVX\d]")
_LONGEST_SHIFTED = 40  # A longer raised or lowered run is small print, or has lost its end tag.
_ONE_MARK = re.compile(r"[^][()（）〔〕【】{}, ](?:[^][()（）〔〕【】{},]*[^][()（）〔〕【】{}, ])?")

# Each string holds a font's characters from the code before it on.
_SYMBOL = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA0: " ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪",
    0xF1: "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
}
_WINGDINGS = {
    0x20: " ✏✂✁",
    0x28: "☎✆✉",
    0x41: "✌👌👍👎☜☞☝☟✋☺😐☹",
    0x6C: "●❍■□□❑❒⬧⧫◆❖⬥⌧",
    0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
    0x9E: "·•▪○",
    0xA7: "▪◻",
    0xAB: "★",
    0xD8: "➢",
    0xDF: "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳",
    0xFB: "✗✓☒☑",
}
_PRIVATE = 0xF000  # Word moves a symbol font's codes up by this much.
_FONTS = {
    font: {
        base + first + offset: character
        for first, characters in rows.items()
        for offset, character in enumerate(characters)
        for base in (0, _PRIVATE)
    }
    for font, rows in {"symbol": _SYMBOL, "wingdings": _WINGDINGS}.items()
}
_FONT_CODE = re.compile("[\uf021-\uf0ff]")
_OTHER_PICTURE_FONTS = ("wingdings", "webdings", "zapf dingbats", "zapfdingbats")
_BYTE = re.compile("[!-\xff]")


class Position(Enum):
    BASELINE = auto()
    RAISED = auto()
    LOWERED = auto()
    NOTE_MARK = auto()


def joined(runs: Iterable[tuple[str, Position]]) -> str:
    """Writes the runs of a paragraph as one text."""
    pieces = [""]
    for position, group in groupby(runs, itemgetter(1)):
        text = "".join(text for text, _ in group)
        is_ordinal = text.strip() == "e" and _NUMBER_END.fullmatch(pieces[-1][-1:])  # French has XIXe and 2e.
        is_bracketed = position is Position.NOTE_MARK and pieces[-1].endswith("[")
        is_plain = is_ordinal or is_bracketed or len(text) > _LONGEST_SHIFTED
        pieces.append(text if is_plain else positioned(text, position))
    return "".join(pieces)


def positioned(text: str, position: Position) -> str:
    """Writes a run so that it cannot be read as part of the number or the word before it."""
    core = " ".join(text.split())
    if position is Position.BASELINE or not core:
        return text
    if position is Position.NOTE_MARK:
        core = "".join(f"[{mark}]" for mark in _ONE_MARK.findall(core))
    elif position is Position.LOWERED:
        core = lowered(core)
    elif not _PLAIN_WHEN_RAISED.fullmatch(core):
        core = raised(core)
    return f"{' ' * text[0].isspace()}{core}{' ' * text[-1].isspace()}"


def in_font(text: str, font: str) -> str:
    """Returns what a symbol font shows for these codes, with U+FFFD where that is not known."""
    font = font.lower()
    if table := _FONTS.get(font):
        return "".join(table.get(ord(code)) or _unknown(code) for code in text)
    if font.startswith(_OTHER_PICTURE_FONTS):
        return "".join(map(_unknown, text))
    return text if text.isascii() else _FONT_CODE.sub("\ufffd", text)


def _unknown(code: str) -> str:
    return "\ufffd" if _BYTE.match(code) or _FONT_CODE.match(code) else code
