"""Finding the passages that answer a question, by BM25 in SQLite's full-text engine."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from itertools import pairwise

from bookgist.text.words import HAN, find_words, simplified, stop_keys

PASSAGE_TOKENS = 250

_UNSPACED = re.compile(f"[{HAN}\u3041-\u30fa\u30fc\u0e00-\u0eff]")
# Porter's stemmer lets "marrying" find "married". Combining marks (M*) belong to their words.
FULL_TEXT = (
    """fts5(words, content='', tokenize="porter unicode61 remove_diacritics 2 categories 'L* N* M*'")"""
)


def best_passages(passages: Sequence[str], query: str, limit: int) -> list[int]:
    """Indexes of the passages that share a telling word with the query, best first.

    A question in either Chinese script finds passages in both.
    """
    phrases = " OR ".join(map(_quoted, telling_words(query)))
    if not phrases or limit < 1:
        return []
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute(f"CREATE VIRTUAL TABLE passages USING {FULL_TEXT}")
        index.executemany(
            "INSERT INTO passages(rowid, words) VALUES (?, ?)", enumerate(map(spaced, passages))
        )
        ranked = "SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY rank, rowid LIMIT ?"
        return [row for (row,) in index.execute(ranked, (phrases, limit))]


def matching_words(text: str, query: str) -> list[str]:
    """Return the words of a text that a search for the query hits, as the text spells them, longest first."""
    words = list(dict.fromkeys(text[word.start : word.end] for word in find_words(text)))
    hits = [words[index] for index in best_passages(words, query, len(words))]
    # The segmenter may cut the text in the middle of a word of the query.
    hits += [word for word in telling_words(query) if _UNSPACED.match(word) and word in text]
    return sorted(dict.fromkeys(hits), key=len, reverse=True)


def search_phrases(query: str) -> list[str]:
    """Return a query's telling words, and each pair of neighbours among them, as quoted FTS5 phrases.

    The pairs put "the black spot" above a passage that has "black" and "spot" apart.
    """
    words = telling_words(query)
    pairs = [
        query[first.start : second.end]
        for first, second in pairwise(find_words(query))
        if query[first.start : first.end] in words and query[second.start : second.end] in words
        if not query[first.end : second.start].strip()
    ]
    return list(dict.fromkeys(_quoted(each.lower()) for each in words + pairs))


def _quoted(words: str) -> str:
    """Inside quotes nothing is query syntax, and `find_words` never puts a quote in a word."""
    return f'"{spaced(words)}"'


def spaced(text: str) -> str:
    """Scripts with no spaces are indexed by character, and a word is looked up as a phrase.

    So a match never depends on the segmenter cutting the question and the passage alike.
    """
    return _UNSPACED.sub(r" \g<0> ", simplified(text))


def telling_words(query: str) -> list[str]:
    stop = stop_keys("en") | stop_keys("zh") | stop_keys("ja")
    words = []
    for word in find_words(query):
        if word.key not in stop:
            spelled = re.sub(r"['’]s$", "", query[word.start : word.end])
            words.append(spelled)
            if len(spelled) > 2 and _UNSPACED.match(spelled):  # a compound also matches by its parts
                words += [spelled[i : i + 2] for i in range(len(spelled) - 1)]
    return list(dict.fromkeys(words))
