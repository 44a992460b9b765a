"""How well a sentence reads when it is lifted out of its page."""

import re

from bookgist.offline.cues import Cues
from bookgist.offline.sentence import Sentence, folded
from bookgist.report.content import Kind

_CLOSERS = r"[\"'”’“」』»«)）\]_*]{0,4}$"
_FULL_STOP = re.compile(r"(?<![. ]\.|\.\ )[.。।۔։።။។]" + _CLOSERS)
ANY_STOP = re.compile(r"[.。।۔։።။។!?！？؟…]" + _CLOSERS)
_CODE = re.compile(r"`[^`]+`|::|[=|{}<>\[\]\\/#$@^~→⇒]+|(?<=\w)_(?=\w)|\w\(|\w\.[a-z]|[a-z][A-Z]")
_ASIDE = re.compile(r"[(\[（*_]|\d+\.\d")


def clarity(sentence: Sentence, cues: Cues, kind: Kind) -> float:
    """Score from 1, for a whole statement of moderate length that needs no context, to 0, for a fragment."""
    text, lower, story = sentence.text, folded(sentence.text), kind == "fiction"
    length, ending = sentence.words / cues.word_length, text[-8:]
    score = min(1, length / 12) ** 2 * min(1, 38 / length) ** 2
    score *= 1 if _FULL_STOP.search(ending) else 0.3 if ANY_STOP.search(ending) else 0.05
    score *= 0.8 ** min(8, len(_CODE.findall(text)))
    score *= (0.96 if story else 0.9) ** min(8, len(cues.pronoun.findall(lower)))
    if sentence.scrap:
        score *= 0.1
    if story and sentence.spoken:
        score *= 0.4 - 0.2 * sentence.spoken
    if _ASIDE.match(text) or text.count("(") != text.count(")"):
        score *= 0.3
    if text[0].islower():  # a broken sentence, or else the name of a command
        score *= 0.8 if kind == "technical" else 0.4
    if cues.leaning.match(lower):
        score *= 0.4
    if cues.signpost.search(lower):
        score *= 0.3
    if kind == "technical" and cues.walkthrough.search(lower):
        score *= 0.6
    return score
