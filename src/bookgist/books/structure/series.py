"""Series of numbered headings. A line is believed when it continues a count."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from bookgist.books.structure.labels import NumberLabel, Rank, read_label
from bookgist.books.structure.layout import Layout, reads_as_title

# A chain of headings is scored. Each heading with text under it is worth 1.
_EMPTY_WORTH = 0.3  # A line with no text under it is more likely an entry in a list.
_GAP_WORTH = 0.1  # Each blank line above a heading adds this.
_SKIP_COST = 0.6  # Each missing number costs this.
_RESTART_COST = 1.2  # So a lone "1" does not start a new run.
_LONGEST_STEP = 4  # A count does not jump further than this.
_FEW_WORDS = 5  # This many tokens under a line do not count as text.
_SMALLEST = 0.85  # A numbered line in type smaller than this is a note.
_LONGEST_ENTRY = 400  # A preface that outlines the chapters gives each no more tokens than this.
_MINOR = 1 / 8  # What has less than this share of the usual length is no chapter.


@dataclass
class Series:
    label: NumberLabel  # of its first member
    runs: list[list[int]]  # the members' blocks; the count restarts with each run

    @property
    def members(self) -> list[int]:
        return [at for run in self.runs for at in run]


def find_series(layout: Layout) -> list[Series]:
    groups: dict[object, dict[int, NumberLabel]] = defaultdict(dict)
    for at, label in enumerate(layout.labels):
        if label and could_be_heading(layout, at, label):
            block = layout.blocks[at]
            # A bare number says little, so its lines must also look alike.
            dashes = len(block.text) - len(block.text.lstrip("-"))
            look = (
                bool(label.title),
                round(block.size, 1),
                block.level,
                block.bold,
                label.title.isupper(),
                dashes,
                block.text[0] == "[",
            )
            groups[label.word, look if label.bare else layout.is_large(at)][at] = label
    found = []
    for group in groups.values():
        members = _best_chain(layout, group)
        if group[members[0]].rank is Rank.CHAPTER:
            members = _with_misnumbered(layout, group, members)
        runs = _without_lists(layout, _runs(group, members))
        found.append(Series(group[runs[0][0]], runs))
    return found


def could_be_heading(layout: Layout, at: int, label: NumberLabel) -> bool:
    block = layout.blocks[at]
    bulleted = block.text[:2] in ("* ", "- ", "• ") and block.text[-1] != block.text[0]
    if block.matter or block.link or block.size < _SMALLEST or bulleted:
        return False
    named = label.rank is not Rank.OTHER and not label.bare
    if not label.title:
        return block.gap > 0 or named
    if label.title[0].islower():  # "Chapter 6. grep" is a heading, and "Chapter 6 shows" is not
        stopped = block.text.partition(f" {label.title}")[0].endswith((".", ":"))
        return layout.is_short(at) and bool(layout.is_large(at) or block.level or (named and stopped))
    if not layout.is_short(at):  # such as "Chapter 1. In which..." at some length
        return named and (layout.is_set_off(at) or (layout.stands_alone(at) and ". " not in label.title))
    if named:
        return not label.title.endswith((",", ";", "，")) or layout.is_set_off(at)
    return block.gap > 0 and (reads_as_title(label.title) or layout.is_set_off(at))


def _best_chain(layout: Layout, group: dict[int, NumberLabel]) -> list[int]:
    """The members that count up best, in one pass: each extends the best chain that ends just below it."""
    ending: dict[int, tuple[float, int]] = {}  # by number: the best chain's score and last member
    before: dict[int, int] = {}
    best = (0.0, -1)
    for (at, label), length in zip(group.items(), layout.lengths(list(group)), strict=True):
        worth = (1.0 if length > layout.tokens[at] + _FEW_WORDS else _EMPTY_WORTH) + _GAP_WORTH * layout.look(
            at
        ).gap
        options = [(0.0 if label.number <= 1 else -1.0, -1)]
        if label.number <= 1:
            options.append((best[0] - _RESTART_COST, best[1]))
        for step in range(1, _LONGEST_STEP + 1):
            if chain := ending.get(label.number - step):
                options.append((chain[0] - (step - 1) * _SKIP_COST, chain[1]))
        score, before[at] = max(options)
        if label.number not in ending or score + worth > ending[label.number][0]:
            ending[label.number] = score + worth, at
        if best[1] < 0 or score + worth > best[0]:
            best = score + worth, at
    members = [best[1]]
    while before[members[-1]] >= 0:
        members.append(before[members[-1]])
    return members[::-1]


def _with_misnumbered(layout: Layout, group: dict[int, NumberLabel], chain: list[int]) -> list[int]:
    """Printers skip and repeat numbers. A line that says "Chapter" and looks like the rest is one."""
    gap = min(2, median(layout.blocks[at].gap for at in chain))
    lengths = dict(zip(group, layout.lengths(list(group)), strict=True))
    usual = median(lengths[at] for at in chain)
    model = chain[len(chain) // 2]
    chained = set(chain)
    members: list[int] = []
    for at, label in group.items():
        block = layout.blocks[at]
        alike = block.gap >= gap and layout.same_size(at, model) and lengths[at] > usual * _MINOR
        repeat = bool(members) and _repeats(label, group[members[-1]], block.gap)
        # A chapter's first words may cite its number, or the one before.
        echo = (
            bool(members)
            and lengths[members[-1]] < usual * _MINOR
            and label.number <= group[members[-1]].number
        )
        titled = not label.title or block.gap > 1 or reads_as_title(label.title)
        if at in chained or (alike and titled and not (repeat or echo)):
            members.append(at)
    return members


def _repeats(label: NumberLabel, previous: NumberLabel, gap: int) -> bool:
    """A running head, or an act that is named again before each of its scenes."""
    inner = read_label(label.title)
    is_scene = inner is not None and inner.rank is Rank.SECTION
    return label.number == previous.number and (is_scene or (label == previous and gap < 2))


def _runs(group: dict[int, NumberLabel], members: list[int]) -> list[list[int]]:
    runs = [[members[0]]]
    for previous, at in pairwise(members):
        if group[at].number <= min(1, group[previous].number):
            runs.append([])
        runs[-1].append(at)
    return runs


def _without_lists(layout: Layout, runs: list[list[int]]) -> list[list[int]]:
    """A preface that outlines the chapters counts up too, as do notes, but in far less room."""
    strides = [median(layout.lengths(run)[: max(1, len(run) - 1)]) for run in runs]
    longest = max(zip(runs, strides, strict=True), key=lambda pair: len(pair[0]) * pair[1])[1]
    least = min(longest * _MINOR, _LONGEST_ENTRY)
    return [run for run, stride in zip(runs, strides, strict=True) if stride >= least]
