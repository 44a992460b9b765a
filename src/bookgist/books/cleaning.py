"""Text as a reader sees it, without the marks that only steer typesetting."""

import re
import unicodedata
from operator import add

CJK = "\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003134f"

_FIRST_CJK = CJK[0]
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff\ufffe\uffff\ud800-\udfff]"
)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_PRESENTATION_FORM = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")  # ligatures, and radicals set for characters
_UNSPACED = re.compile(f"[{CJK}]")
_SPACE_IN_CJK = re.compile(f"(?<=[{CJK}]) (?=[{CJK}])")
_ACCENT = re.compile("[\u0300-\u036f]")
_SUPERSCRIPTS = dict(zip("0123456789+-−–=()in", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁱⁿ", strict=True))
_SUBSCRIPTS = dict(
    zip("0123456789+-−–=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)
)
_ASCII_NOT_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())


def visible(text: str) -> str:
    if text.isprintable() and unicodedata.is_normalized("NFKC", text):
        return text
    text = _INVISIBLE.sub("", _COLOUR_CODE.sub("", text))
    text = _PRESENTATION_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text)
    return unicodedata.normalize("NFC", text)


def tidy(text: str) -> str:
    """Visible text on one line."""
    return " ".join(visible(text).split())


def raised(text: str) -> str:
    """Writes a raised run in superscripts if every character has one, and otherwise as ^(…)."""
    return _shifted(text, _SUPERSCRIPTS, "^")


def lowered(text: str) -> str:
    """Writes a lowered run in subscripts if every character has one, and otherwise as _(…)."""
    return _shifted(text, _SUBSCRIPTS, "_")


def _shifted(text: str, forms: dict[str, str], sign: str) -> str:
    plain = unicodedata.normalize("NFKC", text)  # A formula's italic letters have codes of their own.
    return "".join(map(forms.__getitem__, plain)) if set(plain) <= forms.keys() else f"{sign}({text})"


def joint(before: str, after: str) -> str:
    """What stands between two lines of a paragraph once it is unwrapped."""
    last = before[-1:]
    if (last >= _FIRST_CJK or after >= _FIRST_CJK) and (_UNSPACED.match(last) or _UNSPACED.match(after)):
        return ""
    return "" if last in ("-", "—") and before[-2:-1].strip() else " "


def unwrap(lines: list[str]) -> str:
    """Lines of visible text as one."""
    return " ".join("".join(map(add, lines, map(joint, lines, [*lines[1:], ""]))).split())


def close_up_cjk(text: str) -> str:
    return text if text.isascii() else _SPACE_IN_CJK.sub("", text)


def fold(text: str) -> str:
    """Lower case without accents or width variants."""
    if text.isascii():
        return text.lower()
    text = text.casefold()
    if unicodedata.is_normalized("NFKD", text) and not _ACCENT.search(text):
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


def key(text: str) -> str:
    """Equal for two printings of one title."""
    if text.isascii():
        return text.lower().encode().translate(None, _ASCII_NOT_ALPHANUMERIC).decode()
    return "".join(filter(str.isalnum, fold(text)))
