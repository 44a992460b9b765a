"""How long a text is, for a model and for a reader."""

import re

_CJK = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
_WORD = re.compile(rf"[{_CJK}]|[{_UNSPACED}]{{1,5}}|[^\W{_CJK}][^\s{_CJK}{_UNSPACED}—]*")


def count_tokens(text: str) -> int:
    """An estimate that needs no vocabulary, since no one vocabulary fits every endpoint.

    Four ASCII characters make a token. Beyond ASCII, UTF-8 length follows token cost well: a
    two-byte letter (Cyrillic, Greek, Arabic) is half a token and a three-byte one (CJK) is one.
    """
    if text.isascii():
        return (len(text) + 3) // 4
    plain = len(text.encode("ascii", "ignore"))
    extra_bytes = len(text.encode("utf-8", "replace")) - len(text)
    return (plain + 2 * extra_bytes + 3) // 4


def count_words(text: str) -> int:
    """Words, with each Chinese or Japanese character counted as one, and five Thai letters likewise."""
    return len(_WORD.findall(text))


def counts_characters(language: str) -> bool:
    """Whether readers of this language measure a text in characters."""
    return language.lower().split("-")[0] in ("zh", "ja", "yue")


def same_language(wanted: str, written: str) -> bool:
    """Whether text in `written` serves a reader who asked for `wanted` (both BCP 47 tags).

    Regions do not matter, but the two Chinese scripts do when both tags name one.
    """
    if wanted.lower().split("-")[0] != written.lower().split("-")[0]:
        return False
    return len({_chinese_script(wanted), _chinese_script(written)} - {None}) < 2


def _chinese_script(tag: str) -> str | None:
    language, *subtags = tag.lower().split("-")
    if language != "zh" or not subtags:
        return None
    return "hant" if subtags[0] in ("hant", "tw", "hk", "mo") else "hans"
