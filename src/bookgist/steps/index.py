"""Decide who is who and what is what, once, for the whole book.

Code puts mentions with related names into the same batch, and the model joins and splits them. With
several batches, the joined entries go round again, so that the main ones meet whatever their names.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from pydantic import BaseModel

from bookgist.books import Book
from bookgist.models.question import Question
from bookgist.steps.chunk import CHUNK
from bookgist.steps.common.asking import Asker
from bookgist.steps.common.names import name_key, without_qualifier
from bookgist.steps.common.picking import even_groups
from bookgist.steps.common.prompts import at_most, instructions
from bookgist.steps.common.sizing import Call, Sizes, expected_call, fitting_groups, room
from bookgist.steps.extract import EXTRACT
from bookgist.steps.model_step import ModelStep
from bookgist.steps.read import READ
from bookgist.steps.results import Fact, Index, IndexEntry, Mention, Note
from bookgist.steps.step import Inputs, if_needed
from bookgist.text import count_tokens

PEOPLE_TASK = """Each numbered line notes a person in a book: a name, the chapters, and what is said there.
Decide who is who. One person may go by several names, titles or descriptions, or be "the narrator". \
Different people may share a name: go by what is said and where, and keep them apart unless that shows \
them to be one. An animal or a thing named after someone is another entry.
Give an entry for each person who has more than one line, and for each who shares a name with another.
items: the numbers of all their lines. name: the fullest name that readers know them by, spelled as in \
the lines, with a word in brackets if another person has the same name. role: who they are, in a few words."""
TERMS_TASK = """Each numbered line notes a term, place or thing in a book: a name, the chapters, \
and a meaning.
Give an entry for each that has more than one line, and for each that shares its name with another. Join \
spellings, plurals and other names of the same thing. Keep apart different things of the same name, and \
related terms that each have a meaning of their own.
items: the numbers of all its lines. name: its usual name, spelled as in the lines, with a word in \
brackets if another entry has the same name. Leave role empty."""

_BATCH_TOKENS = 12_000
_LINE_TOKENS = 45  # for the estimate
_SAID = 220  # bytes of what a line shows of its facts
_LONG_BOOK = 600  # mentions; past this, the same name in neighbouring notes starts as one line
_LONGEST_RUN = 8
_LEAST_GAIN = 0.85  # A round that leaves more than this share of its lines is the last.
_MOST_ALIASES = 6


class Joined(BaseModel):
    items: list[int] = []
    name: str = ""
    role: str = ""


class Decisions(BaseModel):
    entries: list[Joined] = at_most(150)


@dataclass(frozen=True)
class _Group:
    """Facts that are taken to be about one person or thing."""

    name: str
    facts: list[Fact]
    role: str = ""

    @cached_property
    def names(self) -> list[str]:
        """Its other names, the most often used first."""
        used = Counter(name.strip() for fact in self.facts for name in (fact.term, *fact.aliases))
        return [name for name, _ in used.most_common() if name and name != self.name]

    @cached_property
    def words(self) -> set[str]:
        """The parts of all its names."""
        return {word for name in (self.name, *self.names) for word in _words(name)}

    @cached_property
    def places(self) -> set[int]:
        return {fact.place for fact in self.facts}

    @cached_property
    def weight(self) -> float:
        return sum(fact.weight for fact in self.facts)

    @cached_property
    def shown(self) -> str:
        first, last = self.facts[0], self.facts[-1]
        where = "–".join(dict.fromkeys(str(fact.chapter) for fact in (first, last)))
        said = list(dict.fromkeys([self.role or first.definition, last.definition]))
        text = " / ".join(each.encode()[: _SAID // len(said)].decode(errors="ignore") for each in said)
        also = f" ({', '.join(others)})" if (others := self.names[:4]) else ""
        return f"{self.name}{also} | {where} | {text}"


def _index(asker: Asker, inputs: Inputs) -> Index:
    book, notes = inputs[EXTRACT], inputs[READ].notes
    kinds = [(PEOPLE_TASK, _start(notes, lambda n: n.people)), (TERMS_TASK, _start(notes, lambda n: n.terms))]
    people, terms = asker.context.map(lambda kind: _resolve(asker, *kind, book.language), kinds)
    named = {name_key(name) for person in people for name in (person.name, *person.names)}
    # A person's proper name is no term. A common noun is one, even if it is named after someone.
    terms = [term for term in terms if term.name.islower() or name_key(term.name) not in named]
    return Index(people=_entries(people, terms, book), terms=_entries(terms, people, book))


def _start(notes: Sequence[Note], mentions: Callable[[Note], list[Mention]]) -> list[_Group]:
    """Make a group of each mention or, in a long book, of each run of one name in neighbouring notes."""
    longest = _LONGEST_RUN if sum(len(mentions(note)) for note in notes) > _LONG_BOOK else 1
    groups: list[_Group] = []
    before: dict[str, _Group] = {}
    for place, note in enumerate(notes):
        here = {}
        for rank, mention in enumerate(mentions(note)):
            fact = Fact(**dict(mention), chapter=note.chapter, place=place, weight=round(3 / (3 + rank), 3))
            if (group := before.pop(mention.term, None)) and len(group.facts) < longest:
                group.facts.append(fact)
            else:
                groups.append(group := _Group(mention.term, [fact]))
            here[mention.term] = group
        before = here
    return groups


def _resolve(asker: Asker, task: str, groups: list[_Group], language: str) -> list[_Group]:
    batches_asked: list[int] = []

    def decide(batch: Sequence[_Group]) -> list[_Group]:
        if len(batch) == 1:
            return list(batch)
        answer = asker.ask(_question(task, [group.shown for group in batch], language), divisible=True)
        batches_asked.append(len(batch))
        return _apply(batch, answer.entries)

    while True:
        families = sorted(_families(groups), key=lambda family: -sum(group.weight for group in family))
        batches_asked.clear()
        joined = asker.in_groups(_batches(families), decide, lambda group, _: [group])
        count, groups = len(groups), joined
        if len(batches_asked) <= 1 or len(joined) > _LEAST_GAIN * count:
            return _by_name(groups)


def _families(groups: Sequence[_Group]) -> list[list[_Group]]:
    """Gather the groups that share a name, or where one's name is part of another's."""
    parent: dict[str, str] = {}

    def root(key: str) -> str:
        while (above := parent.setdefault(key, key)) != key:
            parent[key] = parent.setdefault(above, above)
            key = parent[key]
        return key

    names = [[without_qualifier(name) for name in (group.name, *group.names)] for group in groups]
    known = {_stem(name) for own in names for name in own}
    for own in names:
        for key in {_stem(part) for name in own for part in _parts(name)} & known:
            parent[root(key)] = root(_stem(own[0]))
    families: defaultdict[str, list[_Group]] = defaultdict(list)
    for group, own in sorted(zip(groups, names, strict=True), key=lambda pair: _stem(pair[1][0])):
        families[root(_stem(own[0]))].append(group)
    return list(families.values())


def _stem(name: str) -> str:
    return name_key(name).removesuffix("s")


def _words(name: str) -> set[str]:
    plain = without_qualifier(name)
    return {_stem(part) for part in (*_parts(plain), *plain.split())}


def _parts(name: str) -> Iterator[str]:
    """Yield the name, and its beginnings and endings: by words, or by characters where it has no spaces."""
    words = name.split() if " " in name or re.search("[A-Za-z]", name) else list(name)
    space = " " if " " in name else ""
    yield name
    for cut in range(1, min(len(words), 8)):
        yield from (part for part in (space.join(words[:cut]), space.join(words[cut:])) if len(part) > 1)


def _batches(families: Iterable[list[_Group]]) -> list[list[_Group]]:
    """Fill batches with whole families. Only a family that is larger than a batch is cut."""
    batches: list[list[_Group]] = []
    left = 0
    for family in families:
        size = sum(count_tokens(group.shown) for group in family)
        if size > left:
            batches += even_groups(family, math.ceil(size / _BATCH_TOKENS), lambda g: count_tokens(g.shown))
            left = _BATCH_TOKENS - sum(count_tokens(group.shown) for group in batches[-1])
        else:
            batches[-1] += family
            left -= size
    return batches


def _question(task: str, lines: Sequence[str], language: str) -> Question[Decisions]:
    material = "\n".join(f"[{number}] {line}" for number, line in enumerate(lines, 1))
    return Question(instructions(task, language), material, Decisions, 60 + 14 * len(lines), urgent=True)


def _apply(batch: Sequence[_Group], entries: Sequence[Joined]) -> list[_Group]:
    """Join what the model joined. A line that it left out goes to the one entry that has its name, if any."""
    free = dict(enumerate(batch, 1))
    decided = [(entry, list[_Group]()) for entry in entries]
    for entry, members in decided:
        for number in entry.items:
            if number in free and not any(_are_two(free[number], member) for member in members):
                members.append(free.pop(number))
    owners: defaultdict[str, list[list[_Group]]] = defaultdict(list)
    for _, members in decided:
        for name in dict.fromkeys(member.name for member in members):
            owners[name].append(members)
    rest = [group for group in free.values() if len(owners[group.name]) != 1]
    for group in free.values():
        if len(owners[group.name]) == 1:
            owners[group.name][0].append(group)
    return [
        _join(members, entry.name.strip(), entry.role.strip()) for entry, members in decided if members
    ] + rest


def _are_two(one: _Group, other: _Group) -> bool:
    """Whether one note lists both, under unrelated proper names. A small model joins even those."""
    if one.places.isdisjoint(other.places) or not one.words.isdisjoint(other.words):
        return False
    return all(group.name.istitle() and not group.name.startswith("The ") for group in (one, other))


def _join(members: Sequence[_Group], name: str = "", role: str = "") -> _Group:
    main = max(members, key=lambda member: member.weight)
    facts = sorted((fact for member in members for fact in member.facts), key=lambda fact: fact.place)
    if all(member.words.isdisjoint(_words(name)) for member in members):  # It is someone else's name.
        name = ""
    return _Group(name or main.name, facts, role or main.role)


def _by_name(groups: Iterable[_Group]) -> list[_Group]:
    """Join the groups that still have exactly the same name, and put the weightiest first."""
    named: defaultdict[str, list[_Group]] = defaultdict(list)
    for group in groups:
        named[group.name].append(group)
    return sorted(map(_join, named.values()), key=lambda group: (-group.weight, group.facts[0].place))


def _entries(groups: Sequence[_Group], others: Sequence[_Group], book: Book) -> list[IndexEntry]:
    """An alias is kept only if the book uses it and no other entry could be meant by it."""

    def keys(group: _Group) -> set[str]:
        return {name_key(without_qualifier(name)) for name in (group.name, *group.names)}

    claims = Counter(key for group in (*groups, *others) for key in keys(group))

    def aliases(group: _Group) -> list[str]:
        distinct = {name_key(name): name for name in reversed(group.names) if claims[name_key(name)] == 1}
        distinct.pop(name_key(group.name), None)
        # A name is nearly always found in its own chapters, which spares a search of the whole book.
        units = [*(book.units[chapter] for chapter in {fact.chapter for fact in group.facts}), *book.units]
        used = (
            name for name in group.names if name in distinct.values() and any(name in u.text for u in units)
        )
        return list(islice(used, _MOST_ALIASES))

    return [IndexEntry(name=g.name, aliases=aliases(g), role=g.role, facts=g.facts) for g in groups]


def _estimate(sizes: Sizes) -> list[Call]:
    def blank(lines: Sequence[int]) -> Question[Decisions]:
        return _question(PEOPLE_TASK, [""] * len(lines), sizes.book.language)

    def fits(lines: Sequence[int]) -> bool:
        return sum(lines) <= room(sizes.window, blank(lines))

    calls, mentions = [], sum(note.names for note in sizes.notes)
    for count in (mentions, mentions):  # There are about as many terms as people.
        batches = even_groups([_LINE_TOKENS] * count, math.ceil(count * _LINE_TOKENS / _BATCH_TOKENS), int)
        parts = [part for batch in batches for part in fitting_groups(batch, fits)]
        parts += parts[: len(parts) // 3]  # the second round
        calls += [expected_call(blank(part), sum(part)) for part in parts]
    return calls


def _prompts() -> list[Question[Decisions]]:
    facts = [Fact(term=f"Name {n}", definition=f"Fact {n}.", chapter=n, place=n, weight=1) for n in (1, 2)]
    return [_question(task, [_Group("Name 1", facts).shown], "en") for task in (PEOPLE_TASK, TERMS_TASK)]


INDEX = ModelStep(
    id="index",
    output=Index,
    needs=(EXTRACT, CHUNK, READ),
    weight=4,
    when=if_needed,
    write=_index,
    offline=lambda _engine, _inputs: Index(),
    prompts=_prompts,
    estimate=_estimate,
)
