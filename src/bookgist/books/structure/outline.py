"""Chapters in a book that has an outline or marked headings: the work is to choose the level."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile
from statistics import median

from bookgist.books.cleaning import key
from bookgist.books.draft import NEW_FILE, OutlineEntry
from bookgist.books.structure.labels import NumberLabel, Rank, read_label
from bookgist.books.structure.layout import FoundHeading, Layout, Look, Role, join_title
from bookgist.books.structure.names import BODY, read_name

_ADJACENT = 12  # This many tokens, such as a picture's caption, may stand between a number and its title.
_HEADING_LINES = 4  # A printed heading has no more lines than this.
_DEEPEST = 12  # Deeper levels count as this one, which bounds the recursion.
_DIVIDER = 60  # A page with only a title and an epigraph has no more tokens than this.
_PART_OPENING = 300  # In a flat outline, a part has fewer tokens of its own than this.
_LONG_CHAPTER = 1500  # Files of this many tokens under a bare title are chapters and not sections.
_MOST_PARTS = 8  # More bare titles than this are chapters.
_SLIGHT = 0.01  # An entry with less than this share of the book does not decide the level.
_NEARLY_ALL = 0.85  # An entry with this share of the book stands for the whole book.
_ONLY_CHAPTER = 0.95  # A numbered entry needs this share.
_MANY_SNIPPETS, _SNIPPET = 12, 500  # A part with more entries than this, of fewer tokens, is a chapter.


@dataclass(eq=False)
class _Node:
    heading: FoundHeading
    level: int
    opens_file: bool
    marked_level: int  # of the heading on its page; 0 if none is marked
    length: int = 0  # tokens, with those of its children
    children: list["_Node"] = field(default_factory=list)

    @property
    def label(self) -> NumberLabel | None:
        return read_label(self.heading.title)

    @property
    def rank(self) -> Rank | None:
        return label.rank if (label := self.label) else None


def marked_entries(layout: Layout) -> list[OutlineEntry]:
    return [
        OutlineEntry(at, block.text, block.level) for at, block in enumerate(layout.blocks) if block.level
    ]


def outline_headings(layout: Layout, entries: list[OutlineEntry], book_title: str) -> list[FoundHeading]:
    nodes = _joined(layout, _nodes(layout, entries))
    return list(_choose(_tree(layout, nodes), layout.total, key(book_title)))


def _nodes(layout: Layout, entries: list[OutlineEntry]) -> list[_Node]:
    entries = sorted((e for e in entries if e.at < len(layout.blocks)), key=lambda entry: entry.at)
    nodes: list[_Node] = []
    for entry, following in pairwise([*entries, OutlineEntry(len(layout.blocks), "", 0)]):
        only_matter = layout.blocks[entry.at].matter and not layout.between(entry.at, following.at)
        if only_matter and following.level <= entry.level:
            continue
        if entry.at in layout.bylines and key(entry.title) in key(layout.blocks[entry.at].text):
            continue
        if nodes and nodes[-1].heading.at == entry.at and key(entry.title) in key(nodes[-1].heading.title):
            continue
        start = max(entry.at, nodes[-1].heading.end if nodes else 0)
        stop = following.at if following.at > start else len(layout.blocks)
        heading = printed_heading(layout, start, stop, entry.title)
        if heading.title:
            first = layout.blocks[entry.at]
            nodes.append(_Node(heading, min(entry.level, _DEEPEST), first.gap >= NEW_FILE, first.level))
    return nodes


def printed_heading(layout: Layout, at: int, stop: int, title: str) -> FoundHeading:
    """The heading as the page prints it, where that says what the outline does, or more."""
    label = read_label(title)
    wanted = key(label.title if label and label.title else title)
    printed = ""
    for last in takewhile(layout.is_short, range(at, min(at + _HEADING_LINES, stop))):
        line = layout.blocks[last]
        above_is_plain = not any(
            layout.look(a).type != Look().type or layout.labels[a] for a in range(at, last)
        )
        if line.level and above_is_plain and wanted and wanted in key(line.text):
            at, printed = last, ""  # What stands above it, such as links to other pages, is no title.
        printed = join_title(printed, line.text) if printed else line.text
        own = read_label(printed)
        same_number = bool(label and own and not label.title and own.number == label.number)
        if same_number or wanted in key(printed):
            if own and not own.title and last + 1 < stop and _is_title_line(layout, last + 1):
                return FoundHeading(at, last + 2, join_title(printed, layout.blocks[last + 1].text))
            if read_name(title) == "copyright" and not (read_name(printed) or layout.is_numbered(at)):
                break  # "Copyright 1990 by..." is its text
            if own or layout.is_set_off(last) or key(printed) == key(title):
                return FoundHeading(at, last + 1, max(title, printed, key=lambda text: len(key(text))))
            break
    return FoundHeading(at, at, title)


def _is_title_line(layout: Layout, at: int) -> bool:
    prominent = layout.blocks[at].level or layout.is_large(at)
    return layout.is_short(at) and bool(prominent) and not layout.is_numbered(at)


def _joined(layout: Layout, nodes: list[_Node]) -> list[_Node]:
    """Makes one heading of a number and a title that were marked as two."""
    # Where most numbers have one heading under them, that is a title, even in a chapter that has more.
    under_numbers = [
        _has_sibling(nodes, index + 1)
        for index, (node, inner) in enumerate(pairwise(nodes))
        if (own := node.label) and not own.title and own.rank is not Rank.PART and inner.level > node.level
    ]
    titled = sum(under_numbers) < len(under_numbers) / 2
    joined: list[_Node] = []
    for index, node in enumerate(nodes):
        above = joined[-1] if joined else None
        if (
            above
            and (label := above.label)
            and not label.title
            and not (node.label and node.label.is_certain)
        ):
            between = layout.between(above.heading.end, node.heading.at)
            inside = node.level > above.level
            # What follows a part's number may be its first chapter, which has siblings or text.
            has_text = index + 1 == len(nodes) or layout.between(
                node.heading.end, nodes[index + 1].heading.at
            )
            on_its_own = _has_sibling(nodes, index) if inside else label.rank is Rank.PART and has_text
            on_its_own = on_its_own and not (titled and label.rank is not Rank.PART)
            if between <= _ADJACENT * inside and not on_its_own:
                above.heading.title = join_title(above.heading.title, node.heading.title)
                above.heading.end = above.heading.end if between else node.heading.end
                continue
        joined.append(node)
    return joined


def _has_sibling(nodes: list[_Node], index: int) -> bool:
    level = nodes[index].level
    later = (nodes[other].level for other in range(index + 1, len(nodes)))
    return next((other for other in later if other <= level), 0) == level


def _tree(layout: Layout, nodes: list[_Node]) -> list[_Node]:
    roots: list[_Node] = []
    path: list[_Node] = []
    for node in nodes:
        while path and not _holds(path[-1], node):
            closed = path.pop()
            closed.length = layout.between(closed.heading.at, node.heading.at)
        (path[-1].children if path else roots).append(node)
        path.append(node)
    for node in path:
        node.length = layout.between(node.heading.at, len(layout.blocks))
    return roots


def _holds(outer: _Node, inner: _Node) -> bool:
    """Levels decide, except where the titles' own numbering shows them to be wrong."""
    if outer.rank is inner.rank is Rank.CHAPTER:
        return False
    if inner.rank is Rank.SECTION and outer.level == inner.level and (label := outer.label):
        return label.rank is Rank.CHAPTER or (label.word == "1" and inner.heading.title[0].isdigit())
    return outer.level < inner.level


def _choose(nodes: list[_Node], total: int, book_title: str) -> Iterator[FoundHeading]:
    continued = _numbering_continues(nodes)
    snippets = _hold_snippets([node for node in nodes if node.rank is Rank.PART])
    mixed = any(node.rank is not Rank.PART and not read_name(node.heading.title) for node in nodes)
    ordinary = [node for node in nodes if not read_name(node.heading.title) and node.length > total * _SLIGHT]
    grouping = _only_group_chapters(ordinary)
    inner = _inside_chapters(nodes)
    for node in nodes:
        if _is_whole_book(node, total, book_title, alone=ordinary == [node]):
            yield node.heading
            yield from _choose(node.children, total, book_title)
        elif node in inner:
            yield replace(node.heading, role=Role.SECTION)
        elif _is_part(node, continued, snippets) or (grouping and node in ordinary):
            yield replace(node.heading, role=Role.PART)
            yield from _choose(node.children, total, book_title)
        else:
            # In a flat outline, a part is a title with next to nothing under it.
            divides = (
                node.rank is Rank.PART and mixed and node.length < min(_PART_OPENING, total / len(nodes) / 2)
            )
            yield replace(node.heading, role=Role.PART if divides else Role.CHAPTER)
            for child in node.children:
                # An index is often filed under the last chapter, and a preface under the contents.
                name = read_name(child.heading.title)
                is_last = node is nodes[-1] and child is node.children[-1] and not child.label
                stray = is_last and name in ("index", "licence")
                stray = stray or (name == BODY and read_name(node.heading.title) == "contents")
                yield replace(child.heading, role=Role.CHAPTER if stray else Role.SECTION)


def _inside_chapters(nodes: list[_Node]) -> set[_Node]:
    """In a flat outline, what stands between one numbered chapter and the next is a section."""
    if any(node.rank is Rank.PART for node in nodes):
        return set()
    counts: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for index, node in enumerate(nodes):
        if (label := node.label) and (
            label.rank is Rank.CHAPTER or (label.rank is Rank.OTHER and label.bare and label.title)
        ):
            counts[label.word].append((index, label.number))
    chapters = max(counts.values(), key=len, default=[])
    repeats = Counter(key(node.heading.title) for node in nodes)
    levels = {nodes[index].marked_level for index, _ in chapters} - {0}

    def sections(stretch: list[_Node]) -> list[_Node]:
        return [
            node
            for node in stretch
            if node.rank is not Rank.CHAPTER and not any(child.label for child in node.children)
            if node.length > _DIVIDER or node is not stretch[-1]
            if not (node.opens_file and node.marked_level in levels)  # set as a chapter: an interlude, say
            if not read_name(node.heading.title) or repeats[key(node.heading.title)] > 2
        ]

    found = [
        sections(nodes[start + 1 : end])
        for (start, number), (end, following) in pairwise(chapters)
        if following == number + 1 and len(chapters) > 2
    ]
    if sum(map(bool, found)) > 1:  # then the last chapter may have some too
        found.append(list(takewhile(lambda node: sections([node]), nodes[chapters[-1][0] + 1 :])))
    return {node for stretch in found for node in stretch}


def _only_group_chapters(nodes: list[_Node]) -> bool:
    """Whether these are parts that do not say so: a few bare titles, each over several long, titled files."""
    children = [child for node in nodes for child in node.children]
    if not 1 < len(nodes) <= _MOST_PARTS or any(
        len(node.children) < 2 or node.rank is Rank.CHAPTER for node in nodes
    ):
        return False
    if any(node.length - sum(child.length for child in node.children) > _DIVIDER for node in nodes):
        return False
    labels = filter(None, (child.label for child in children))
    if any(label.rank is Rank.SECTION or (label.bare and not label.title) for label in labels):
        return False
    long = median(child.length for child in children) > _LONG_CHAPTER
    return long and all(child.opens_file for node in nodes for child in node.children[1:])


def _hold_snippets(parts: list[_Node]) -> bool:
    """Whether these parts hold very many short entries, as a reference manual's or a book of poems' do."""
    lengths = [child.length for part in parts for child in part.children]
    return len(lengths) > _MANY_SNIPPETS * len(parts) and median(lengths) < _SNIPPET


def _is_whole_book(node: _Node, total: int, book_title: str, alone: bool) -> bool:
    if not node.children or node.rank in (Rank.CHAPTER, Rank.PART):
        return False
    if node.label and node.label.bare and node.length < total * _ONLY_CHAPTER:
        return False
    return node.length > (
        total / 2 if alone or key(node.heading.title) == book_title else total * _NEARLY_ALL
    )


def _is_part(node: _Node, numbering_continues: bool, snippets: bool) -> bool:
    if not node.children or node.rank is Rank.CHAPTER:
        return False
    ranks = [child.rank for child in node.children]
    if read_name(node.heading.title) and node.rank is None and len(ranks) < 2:
        return False
    if ranks.count(Rank.CHAPTER) + ranks.count(Rank.PART) >= len(ranks) / 2:
        return True
    if node.rank is Rank.PART:
        return not snippets and ranks.count(Rank.SECTION) < len(ranks) / 2
    return numbering_continues and bool(_numbers(node))


def _numbering_continues(nodes: list[_Node]) -> bool:
    """Whether one count runs on through the children of these nodes: then the children are the chapters."""
    counts = [numbers for node in nodes if (numbers := _numbers(node))]
    onward = sum(after[0] == before[-1] + 1 for before, after in pairwise(counts))
    return onward > max(0, len(counts) - 1) / 2


def _numbers(node: _Node) -> list[int]:
    labels = [label for child in node.children if (label := child.label) and label.rank is not Rank.SECTION]
    return [label.number for label in labels] if len(labels) * 2 >= len(node.children) else []
