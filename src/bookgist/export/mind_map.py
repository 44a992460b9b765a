"""The book as a tree: its chapters, and the concepts, people and terms that each one brings in."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from math import ceil

from markupsafe import Markup

from bookgist.export.citations import Citations
from bookgist.export.layout import lay_out, main_people
from bookgist.export.markup import asset, fill
from bookgist.export.text import direction, language_tag, plain, shorten, width, wrap
from bookgist.report.content import Report, Source

_MOST_BRANCHES = 30  # beyond this, a branch is a part of the book or a run of chapters
_RUNS = 16
_LEAVES = 3  # other entries fill a branch up to this many leaves; concepts are never left out

# In pixels and in columns of text; templates/drawing.svg places the columns.
_MARGIN, _LINE, _LEAF, _GAP = 16, 18, 23, 12
_ROOT_COLUMNS, _BRANCH_COLUMNS, _LEAF_COLUMNS = 14, 34, 28


@dataclass
class Leaf:
    text: str
    title: str
    is_concept: bool
    y: float = 0


@dataclass
class Branch:
    title: str
    lines: list[str]
    anchor: str | None
    leaves: list[Leaf] = field(default_factory=list)
    y: float = 0


@dataclass
class MindMap:
    label: str
    title: list[str]
    branches: list[Branch]
    height: float
    language: str
    direction: str


def render(report: Report) -> bytes:
    document = lay_out(report, interactive=True)
    notes = [
        " · ".join(filter(None, (document.title, document.author, document.subtitle))),
        *document.notices,
    ]
    notes += [document.labels["gaps"], *document.gaps] if document.gaps else []
    header = [line for note in notes + document.first_page for line in wrap(note, 116, most=12)]
    return fill("mind_map.svg", map=draw(report), header=header, css=Markup(asset("mind_map.css"))).encode()


def draw(report: Report) -> MindMap:
    branches = _branches(report)
    top: float = _MARGIN
    for branch in branches:
        height = max(len(branch.lines) * _LINE + 14, len(branch.leaves) * _LEAF)
        branch.y = top + height / 2
        for index, leaf in enumerate(branch.leaves):
            leaf.y = branch.y + (index - (len(branch.leaves) - 1) / 2) * _LEAF
        top += height + _GAP
    title = wrap(plain(report.title), _ROOT_COLUMNS, most=5)
    # A map shorter than its root is centred on the root.
    spare = max(0, len(title) * 20 + 28 + 2 * _MARGIN - top)
    for branch in branches:
        branch.y += spare / 2
        for leaf in branch.leaves:
            leaf.y += spare / 2
    language = language_tag(report.language)
    label = plain(report.labels.completed(report.language).mind_map)
    return MindMap(label, title, branches, top + spare, language, direction(language))


def _branches(report: Report) -> list[Branch]:
    citations = Citations(report)
    others = [person.entry for person in main_people(report)]
    others += [entry for output in report.custom for entry in output.entries]
    others += [term.entry for term in report.glossary]
    entries = [(concept.entry, True) for concept in report.concepts] + [(entry, False) for entry in others]
    groups = _groups(report.sources)
    group_of = {source.chapter: index for index, (_, group) in enumerate(groups) for source in group}
    leaves: defaultdict[int | None, list[Leaf]] = defaultdict(list)
    seen = {""}
    for entry, is_concept in entries:
        name = plain(entry.name)
        home = group_of.get(entry.evidence[0].chapter) if entry.evidence else None
        if name.casefold() not in seen and (is_concept or (home is not None and len(leaves[home]) < _LEAVES)):
            seen.add(name.casefold())
            leaves[home].append(Leaf(shorten(name, _LEAF_COLUMNS), name, is_concept))
    branches = []
    for index, (name, group) in enumerate(groups):
        [link] = citations.ranges(source.chapter for source in group)
        if name or len(group) == 1:
            lines = wrap(name or link.text, _BRANCH_COLUMNS, most=2)
        elif width(link.text) <= _BRANCH_COLUMNS:
            lines = [link.text]
        else:
            first, last = (
                shorten(citations.name(group[end].chapter), _BRANCH_COLUMNS - 2) for end in (0, -1)
            )
            lines = [first, f"– {last}"]
        branches.append(Branch(name or link.text, lines, link.anchor, leaves[index]))
    if leaves[None]:  # concepts with no quote to place them by
        name = plain(citations.labels.concepts)
        branches.append(Branch(name, wrap(name, _BRANCH_COLUMNS, most=2), "concepts", leaves[None]))
    return branches


def _groups(sources: list[Source]) -> list[tuple[str, list[Source]]]:
    """Returns the chapters of each branch. A branch that is a part of the book also has a name."""
    if len(sources) <= _MOST_BRANCHES:
        return [("", [source]) for source in sources]
    parts = [(plain(part or ""), list(group)) for part, group in groupby(sources, lambda source: source.part)]
    if 4 <= len(parts) <= _MOST_BRANCHES:
        return parts
    size = ceil(len(sources) / _RUNS)
    return [("", sources[start : start + size]) for start in range(0, len(sources), size)]
