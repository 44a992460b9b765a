"""Grouping the mentions of a term or a name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from bookgist.books import Book
from bookgist.steps.results import Mention

_ARTICLE_OR_QUOTES = re.compile(r"^(?:[Tt]he|[Aa]n?)\s+(?=\w)|[`\"“”]")
_WORD_BEFORE = re.compile(r"(\w+),? ?[`\"“(]?\Z")


def name_key(name: str) -> str:
    """Equal across case, Latin accents, hyphens and a leading article; "C" and "C++" stay apart."""
    plain = re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", name.casefold()))
    return re.sub(r"^(?:the|an?)\s+(?=\w)|(?<=\w)[\s.'’·-]+(?=\w)|[`\"“”]", "", plain)


def gather_terms(book: Book, mentions: Iterable[Mention]) -> list[list[Mention]]:
    """Mentions by what they name, each group in the book's order; the most often mentioned first.

    Two spellings are joined only if one is given as the other's alias, or is not the book's own spelling.
    """
    mentions = list(mentions)
    spelling = _book_spellings(book, [name for m in mentions for name in (m.term, *m.aliases)])
    counts = Counter(spelling[mention.term] for mention in mentions)
    claims: defaultdict[str, set[str]] = defaultdict(set)
    for mention in mentions:
        for alias in mention.aliases:
            claims[spelling[alias]] |= {spelling[mention.term]} - {spelling[alias]}

    def owner(name: str) -> str:
        """The name that this one is listed under. Each step leads to a more frequent name, so it ends."""
        # An alias that two names claim ("Miss Bennet") could be either of them.
        others = claims[name] if len(claims[name]) == 1 else ()
        best = max([name, *others], key=lambda each: (counts[each], -len(each), each))
        return name if best == name else owner(best)

    groups: defaultdict[str, list[Mention]] = defaultdict(list)
    for mention in mentions:
        groups[owner(spelling[mention.term])].append(mention)
    return sorted(groups.values(), key=lambda group: (not any(m.evidence for m in group), -len(group)))


def usual_spelling(group: list[Mention]) -> str:
    return Counter(mention.term for mention in group).most_common(1)[0][0]


def _book_spellings(book: Book, names: list[str]) -> dict[str, str]:
    """Map each name to itself or, if the book never spells it so, to a variant that the book does use."""
    bare = {name: _ARTICLE_OR_QUOTES.sub("", name) for name in names}
    variants: defaultdict[str, list[str]] = defaultdict(list)
    for name, _ in Counter(bare[name] for name in names).most_common():
        variants[name_key(name)].append(name)
    respelled: dict[str, str] = {}
    for alike in variants.values():
        if len(alike) > 1 and (used := [name for name in alike if _uses(book, name)]):
            respelled |= {name: used[0] for name in alike if name not in used}
    return {name: respelled.get(plain, plain) for name, plain in bare.items()}


def _uses(book: Book, name: str) -> bool:
    """Whether the book has this spelling. A capital that opens a sentence or is in a title does not count."""
    pattern = re.compile(rf"{re.escape(name)}(?![A-Za-z])")
    for unit in book.units:
        for found in pattern.finditer(unit.text):
            before = unit.text[max(0, found.start() - 40) : found.start()]
            if re.search(r"[A-Za-z]\Z", before):
                continue
            if not name[:1].isupper() or ((word := _WORD_BEFORE.search(before)) and not word[1][0].isupper()):
                return True
    return False
