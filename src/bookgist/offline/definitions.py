"""Finding the sentence in which the book says what something is."""

import re
from dataclasses import dataclass

from bookgist.offline.corpus import Corpus
from bookgist.offline.sentence import Sentence, folded

DEFINES = 0.8  # a strength from which a sentence is a definition, and not just a good use
EXPLAINS = 0.6  # and one from which it at least says what the thing does
_SEARCHED = 800  # uses: a book explains a term long before it has used it this often
_BRACKETED = re.compile(r"\s?[(（]([^()（）]{10,80})[)）]")
_CLAUSE_END = re.compile(r"[\"'”」`_*]*(?:[.,;:。，；：)）]|\s?[(（]|$| (?:and|or|because|which|that|in)\b)")


@dataclass(frozen=True)
class Explanation:
    sentence: Sentence
    strength: float  # how plainly it explains the term, from 0 to 1
    score: float  # the same, allowing for how well it reads and how early it comes
    meaning: str = ""  # the Y of "X is Y"


def explanations(
    corpus: Corpus, term: re.Pattern[str], uses: list[Sentence], is_name: bool
) -> list[Explanation]:
    """The sentences that use a term, the most helpful first."""
    found = []
    for order, sentence in enumerate(uses[:_SEARCHED]):
        if sentence.heading or not (match := term.search(sentence.text)):
            continue
        meaning = ""
        if sentence.text.startswith(": “", match.end()):  # in a play, a speaker's label says nothing of him
            match = term.search(sentence.text, match.end()) or match
        if is_name and corpus.kind == "fiction":
            strength = _introduces(corpus, sentence, match)
            score = strength * (1 + 1.5 / (1 + order / 3)) * sentence.clarity**0.4
        else:
            strength, meaning = _defines(corpus, sentence, match)
            if corpus.kind == "fiction" and sentence.spoken:
                strength /= 2
            readable = sentence.clarity ** (0.5 if strength >= EXPLAINS else 1)
            score = strength * (1 + 0.3 / (1 + order / 5)) * readable
        found.append(Explanation(sentence, strength, score, meaning))
    return sorted(found, key=lambda explanation: -explanation.score)


def _defines(corpus: Corpus, sentence: Sentence, term: re.Match[str]) -> tuple[float, str]:
    cues, text = corpus.cues, folded(sentence.text)
    start, end = term.span()
    subject = start < 40 and cues.subject.fullmatch(text, 0, start)
    if subject and (copula := cues.copula.match(text, end)):
        meaning = sentence.text[copula.end() :].lstrip()
        if corpus.kind != "technical":
            return 1, meaning
        if sentence.text[0].islower() and cues.datatype.search(meaning, 0, 40):
            return 0.3, ""
        # "The draw method is a..." is more often about one example than about a kind of thing.
        return (EXPLAINS if cues.definite.search(text, 0, start) else 1), meaning
    if cues.naming.search(text, max(0, start - 40), start) and _CLAUSE_END.match(text, end):
        return 0.9, ""
    if term[0].isupper() and _is_spelled_out(text, start, end):
        return 0.8, ""
    if cues.apposition.match(text, end):
        return (0.8 if subject else 0.3), ""
    if subject and cues.predicate.match(text, end):
        return (0.4 if cues.definite.search(text, 0, start) else EXPLAINS), ""
    return (0.25 if subject else 0.12), ""


def _is_spelled_out(text: str, start: int, end: int) -> bool:
    """Find an abbreviation explained as "maximum transmission unit (MTU)", or the other way round."""
    if text.endswith(("(", "（"), 0, start) and text.startswith((")", "）"), end):
        return True
    long_form = _BRACKETED.match(text, end)
    return bool(long_form and long_form[1].startswith(text[start]))


def _introduces(corpus: Corpus, sentence: Sentence, name: re.Match[str]) -> float:
    """In a story, "Jane was a little tired" defines nothing: it takes a word like "sister" or "owner"."""
    cues, text = corpus.cues, folded(sentence.text)
    start, end = name.span()
    if cues.naming.search(text, max(0, start - 40), start) and _CLAUSE_END.match(text, end):
        return 0.9
    if text.startswith(("'s", "的", ": “"), end):
        return 0.15
    described = cues.copula.match(text, end) or cues.apposition.match(text, end)
    if described and cues.role.search(text, end, end + 60):
        return 1
    before = max(0, start - 30)
    if any(not text[role.end() : start].strip(", ，") for role in cues.role.finditer(text, before, start)):
        return 0.8
    if described:
        return 0.5
    return 0.25 + 0.1 * bool(cues.role.search(text, before, end + 60)) + 0.05 * (start < 5)
