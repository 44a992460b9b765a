"""The index's names, as the writing steps are told them."""

import re
import unicodedata
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import cached_property

from bookgist.steps.results import Index, IndexEntry, Names
from bookgist.text import count_tokens


def name_key(name: str) -> str:
    """Equal across case, Latin accents, hyphens and a leading article; "C" and "C++" stay apart."""
    plain = re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", name.casefold()))
    return re.sub(r"^(?:the|an?)\s+(?=\w)|(?<=\w)[\s.'’·-]+(?=\w)|[`\"“”]", "", plain)


def without_qualifier(name: str) -> str:
    """Turn "Tom (seaman)" into "Tom"."""
    return re.sub(r"(?<=\S)(?: \([^()]+\)|（[^（）]+）)$", "", name)


@dataclass(frozen=True)
class Naming:
    """Lists names ahead of a prompt's material, the most important first, so that all calls use the same."""

    index: Index
    names: Names
    tokens: int = 400

    def of(self, entry: IndexEntry) -> str:
        """Return the entry's name in the report's language."""
        return self.names.translated.get(entry.name, entry.name)

    def cast(self, chapters: Set[int]) -> str:
        """List who is who in these chapters, with the other names that they go by there."""

        def line(person: IndexEntry) -> str:
            facts = [fact for fact in person.facts if fact.chapter in chapters]
            others = [name for name in dict.fromkeys(fact.term for fact in facts) if name != self.of(person)]
            also = f" (also called {', '.join(others[:4])})" if others else ""
            return f"{self.of(person)}{also}: {person.role}".removesuffix(": ")

        present = sorted({rank for chapter in chapters for rank in self._ranks_by_chapter.get(chapter, ())})
        return self._listed(
            "Who is who; use the name that begins each line, or a short form of it",
            (line(self.index.people[rank]) for rank in present),
        )

    @cached_property
    def _ranks_by_chapter(self) -> dict[int, list[int]]:
        ranks: dict[int, list[int]] = {}
        for rank, person in enumerate(self.index.people):
            for fact in person.facts:
                ranks.setdefault(fact.chapter, []).append(rank)
        return ranks

    def translations(self, material: str) -> str:
        """List the translation of each name and term that the material uses."""
        lines = (
            f"{', '.join(used)} = {translated}"
            for name, translated in self.names.translated.items()
            if (used := [n for n in (without_qualifier(name), *self.names.aliases[name]) if n in material])
        )
        return self._listed("Translate these names and terms as follows", lines)

    def _listed(self, heading: str, lines: Iterable[str]) -> str:
        text = ""
        for line in filter(None, lines):
            if count_tokens(text + line) > self.tokens:
                break
            text += f"{line}\n"
        return f"{heading}:\n{text}\n" if text else ""
