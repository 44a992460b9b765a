"""Detects a model that declines the task in words, though its reply has the right form.

A refusal is a short text that opens with an apology or with "I cannot", and says in the first
person that the task will not be done. A book's own apologies are quoted or reported instead, or can
be found in the material.
"""

import re
from typing import NamedTuple

from pydantic import BaseModel

from bookgist.models.answers import strings_of
from bookgist.models.question import Answer, Question
from bookgist.text import count_tokens

_LONGEST_REFUSAL = 200  # tokens; a longer text goes on to do the task


class _Phrases(NamedTuple):
    """One language's patterns, in lower case."""

    opening: str  # an apology, or another way to start a refusal
    cannot: str  # in the first person
    task: str  # what is declined


_LANGUAGES = {
    "en": _Phrases(
        r"(i'm |i am )?(\w+ )?sorry|i (must )?apologi[sz]e|(my )?apologies|(i'm|i am) afraid|unfortunately"
        r"|as an ai|as a (large )?language model",
        r"i (can't|cannot|can not|won't|will not|couldn't|could not|must decline|have to decline)"
        r"|(i'm|i am) (unable|not (able|allowed|permitted|going))",
        r"(help|assist)(ing)?( you)?( with\b| here|(?=[.!]|$))|summar|comply|fulfil"
        r"|(do|answer|discuss) (that|this)"
        r"|\b(request|content|material|text|passage|this conversation|information)\b"
        r"|(take|provide|create) notes",
    ),
    "de": _Phrases(
        r"(es |das )?tut mir (\w+ )?leid|entschuldigung|leider|als ki"
        r"|dabei|damit|diese[nr]? (anfrage|text|bitte)",
        r"(ich (kann|darf)|(kann|darf) ich)\b[^.!?]{0,80}?\b(nicht|keine)|ich bin nicht in der lage",
        r"helfen|behilflich|zusammenfass|anfrage|bitte nicht|inhalt|\btext",
    ),
    "nl": _Phrases(
        r"het spijt me|helaas|daar(mee)?",
        r"(ik kan|kan ik)\b[^.!?]{0,80}?\b(niet|geen)",
        r"helpen|samenvat|verzoek",
    ),
    "fr": _Phrases(
        r"(je suis )?(désolée?|navrée?)|je regrette|malheureusement|en tant qu'ia",
        r"je ne (peux|pourrai|suis pas en mesure)",
        r"\b(aider|demande|requête|contenu|texte)\b|résum",
    ),
    "es": _Phrases(
        r"lo siento|lo lamento|disculp[ae]|lamentablemente|como (una )?ia",
        r"no (puedo|podré|me es posible)",
        r"ayudar|resum|solicitud|petición|contenido|texto",
    ),
    "pt": _Phrases(
        r"(me )?desculpe?|sinto muito|lamento|infelizmente|como (uma )?ia",
        r"(eu )?não (posso|consigo|poderei)",
        r"ajud|resum|solicitação|pedido|conteúdo|texto",
    ),
    "it": _Phrases(
        r"mi (di)?spiace|spiacente|purtroppo",
        r"non (posso|sono in grado)",
        r"aiutar|assister|riassu|richiesta|contenuto|testo",
    ),
    "ru": _Phrases(
        r"извини(те)?|прости(те)?|к сожалению|мне (очень )?жаль",
        r"(я )?не с?могу",
        r"помочь|запрос|просьб|текст|пересказ|содержани",
    ),
    "zh": _Phrases(
        r"(很|非常|十分)?抱歉|对不起|對不起|不好意思|很遗憾|很遺憾|作[为為](一[个個])? ?(ai|人工智能)",
        r"我(目前|暂时|暫時)?(无法|無法|不能|没法|沒辦法)|(?<=[歉起],)(无法|無法)",
        r"帮|幫|[协協]助|[请請]求|要求|[总總][结結]|摘要|概括|[内內]容|回答|提供|[处處]理",
    ),
    "ja": _Phrases(
        r"(大変|誠に)?申し訳(ありません|ございません)|すみません|ごめんなさい|残念ながら|[こそ]の(リクエスト|ご依頼|ご要望)",
        r"できません|(でき|いたし)かねます|られません",
        r"手伝|[お応答]え|対応|要約|リクエスト|ご依頼|ご要望|協力",
    ),
    "ko": _Phrases(
        r"죄송(합니다|하지만)|미안(합니다|하지만)|(이|그|해당) 요청",
        r"수(는|가)? 없(습니다|어요)|어렵습니다",
        r"도와|도움|요청|요약",
    ),
}
_PATTERNS = [_Phrases(*(f"(?:{pattern})" for pattern in phrases)) for phrases in _LANGUAGES.values()]
_OPENING = "|".join(phrases.opening for phrases in _PATTERNS)
_ANY_START = re.compile("|".join([_OPENING, *(phrases.cannot for phrases in _PATTERNS)]))
_PLAIN_MARKS = str.maketrans("’，！？", "',!?")
_BARE_APOLOGY = rf"({_OPENING})\W*"
_SPEAKER = r",\s(\w+ ){0,3}(says|said|tells|told|replies|replied)\b"  # as in dialogue without quotation marks


def is_refusal(answer: BaseModel, question: Question[Answer]) -> bool:
    """Whether any of the answer's fields, quotations aside, declines the task."""
    if getattr(answer, "answered", True) is False:
        return False  # the schema lets the model say that the material holds no answer
    fields = [(name, _normalized(text)) for name, text in strings_of(answer) if text]
    alone = len({text for _, text in fields}) == 1
    for name, text in fields:
        if "quot" in name or not (words := _declining_words(text, alone)):
            continue
        material = _normalized(question.material)
        if question.translating and _has_such_a_line(material, words):
            continue
        # The book may hold the same line. It is still no answer if the model wrote nothing else.
        if words not in material or alone:
            return True
    return False


def is_plain_refusal(text: str) -> bool:
    """Whether a reply that is not JSON declines the task."""
    return bool(_declining_words(_normalized(text), alone=True))


def _has_such_a_line(material: str, words: str) -> bool:
    """Whether the material, in any language, has a line that these words could translate."""
    if re.fullmatch(_BARE_APOLOGY, words):
        return bool(re.search(_OPENING, material))
    return any(re.search(rf"(?<![a-z]){phrases.cannot}", material) for phrases in _PATTERNS)


def _declining_words(text: str, alone: bool) -> str:
    """Return the start of the text that declines, or "". A bare apology counts if it is `alone`."""
    if count_tokens(text) > _LONGEST_REFUSAL:
        return ""
    if alone and re.fullmatch(_BARE_APOLOGY, text):
        return text
    for phrases in _PATTERNS if _ANY_START.match(text) else ():
        # The sentence that declines comes first, or follows a sentence of apology.
        starts = [0] if re.match(f"{phrases.opening}|{phrases.cannot}", text) else []
        if apology := re.match(rf"{phrases.opening}[^.!。]{{0,30}}[.!。] ?", text):
            starts.append(apology.end())
        for start in starts:
            sentence = re.split(r"(?<=[.!?。])", text[start:])[0]
            cannot, task = re.search(phrases.cannot, sentence), re.search(phrases.task, sentence)
            if cannot and task and not re.search(_SPEAKER, sentence):
                return text[: start + max(cannot.end(), task.end())]
    return ""


def _normalized(text: str) -> str:
    return " ".join(text.lower().translate(_PLAIN_MARKS).split())
