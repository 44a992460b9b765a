"""Detects an answer in the wrong language. A doubtful one passes, because a retry costs money."""

import re
import threading
from collections.abc import Iterator

from pydantic import BaseModel

from bookgist.models.answers import strings_of
from bookgist.models.question import Answer, Question

_CODE = re.compile(r"```.*?```|`[^`\n]*`|https?://\S+", re.S)
_UNIT = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]|[^\W\d_]+")
_SHORTEST_PROSE, _FEWEST_BYTES, _SAMPLE = 50, 200, 600  # bytes
_SHARED_WORDS = 0.5
# In log-likelihood a byte. Unrelated languages are 1 or more apart; Danish and Norwegian, or Chinese
# with many English names, about 0.3.
_CLEAR_LEAD = 0.5

_detector_lock = threading.Lock()


def in_wrong_language(answer: BaseModel, question: Question[Answer]) -> bool:
    if question.language is None:
        return False
    prose = " ".join(_prose(answer))
    if len(prose.encode()) < _FEWEST_BYTES:
        return False
    # This settles nearly every answer of a run that does not translate, without loading the detector.
    if not question.translating and _shares_words(prose, question.material):
        return False
    scores = _scores(prose)
    accepted = [question.language.lower().split("-")[0]]
    if accepted[0] not in scores:
        return False
    if not question.translating:
        material = _scores(question.material)
        accepted.append(max(material, key=material.__getitem__))
    return max(scores.values()) - max(scores[language] for language in accepted) > _CLEAR_LEAD


def _prose(answer: BaseModel) -> Iterator[str]:
    """Yield the model's own sentences, leaving out names, terms, code and quotations."""
    for name, value in strings_of(answer):
        if "quot" not in name and len((text := _CODE.sub(" ", value)).encode()) >= _SHORTEST_PROSE:
            yield text


def _shares_words(prose: str, material: str) -> bool:
    words, material = _UNIT.findall(_sample(prose).lower()), material.lower()
    # Splitting at spaces misses a few words, but it is far quicker and is nearly always enough.
    return any(
        sum(map(set(split(material)).__contains__, words)) >= _SHARED_WORDS * len(words)
        for split in (str.split, _UNIT.findall)
    )


def _sample(text: str) -> str:
    """Take five pieces from across the text, since scores are comparable only at similar lengths."""
    data = text.encode("utf-8", "replace")
    if len(data) > _SAMPLE:
        data = b" ".join(data[len(data) * piece // 5 :][: _SAMPLE // 5] for piece in range(5))
    return data.decode("utf-8", "ignore")


def _scores(text: str) -> dict[str, float]:
    sample = _sample(text).encode()
    with _detector_lock:
        import py3langid  # type: ignore[import-untyped, unused-ignore]

        return {language: score / max(1, len(sample)) for language, score in py3langid.rank(sample)}
