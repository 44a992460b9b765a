"""Telling which forms of a name are the same person or place."""

from collections import defaultdict
from dataclasses import dataclass

from bookgist.offline.candidates import Candidate, Keys

_SPELLED_OUT = {"dr": "doctor", "st": "saint"}
_WOMEN = frozenset(["mrs", "miss", "lady", "madame", "mme", "frau", "señora"])


@dataclass(eq=False)
class _Bearer:
    title: str
    name: Keys
    forms: list[Keys]

    def could_be(self, title: str, name: Keys) -> bool:
        if title and self.title and title != self.title:
            return False
        if title != self.title and {title, self.title} & _WOMEN and len(name) == len(self.name) == 1:
            return False  # a bare surname is the man's, in the books that use these titles
        return set(name) <= set(self.name) or set(self.name) <= set(name)


def same_names(names: dict[Keys, Candidate], titles: frozenset[str]) -> list[list[Keys]]:
    """Groups of forms, each led by its commonest.

    "Reed" and "Mr. Reed" are one, and so are "Ann" and "Miss Ann Reed". "Mrs. Reed" is someone else,
    and "the Reeds" are no one in particular.
    """
    parts = {keys: _parts(keys, titles) for keys in sorted(names, key=lambda keys: -names[keys].count)}
    given_names: dict[str, set[str]] = defaultdict(set)
    for _, name in parts.values():
        given_names[name[-1]].update(name[:-1][:1])
    bearers: list[_Bearer] = []
    by_word: dict[str, list[_Bearer]] = defaultdict(list)
    for keys, (title, name) in parts.items():
        surname = name[-1]
        if surname.endswith("s") and (
            by_word[surname[:-1]] or (surname.endswith("ses") and by_word[surname[:-2]])
        ):
            continue
        given = next((b for b in by_word[name[0]] if b.forms and b.could_be(title, name)), None)
        family = [b for b in by_word[surname] if b.forms]
        kin = family[0] if len(family) == 1 and family[0].could_be(title, name) else None
        bearer = given or kin
        if bearer is None:
            bearers.append(bearer := _Bearer(title, name, []))
        elif kin and kin is not bearer and len(given_names[surname]) == 1:  # "Jim Reed" joins "Jim" to "Reed"
            bearer.forms, kin.forms = bearer.forms + kin.forms, []
        bearer.forms.append(keys)
        bearer.title = bearer.title or title
        if len(name) > len(bearer.name) and names[keys].count * 10 >= names[bearer.forms[0]].count:
            bearer.name = name
        for word in bearer.name:
            if bearer not in by_word[word]:
                by_word[word].append(bearer)
    return [sorted(b.forms, key=lambda keys: -names[keys].count) for b in bearers if b.forms]


def _parts(keys: Keys, titles: frozenset[str]) -> tuple[str, Keys]:
    bare = next((index for index, key in enumerate(keys) if key not in titles), len(keys) - 1)
    title = keys[bare - 1] if bare else ""
    return _SPELLED_OUT.get(title, title), keys[bare:]
