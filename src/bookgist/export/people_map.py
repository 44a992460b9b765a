"""The main people as a ring of names, joined by labelled arrows.

A relation is drawn only where its arrow and label cover no name and no other label. The list of people
has every relation. Points are complex numbers, in pixels.
"""

from cmath import exp, pi
from collections import Counter
from dataclasses import dataclass
from itertools import combinations

from bookgist.export.markup import fill
from bookgist.export.text import direction, language_tag, plain, width, wrap
from bookgist.report.content import Report

_MOST_PEOPLE = 14
_NAME_COLUMNS, _LABEL_COLUMNS = 15, 18
_BENDS = (0, 40, -40, 80, -80, 130, -130, 190, -190, 260, -260)  # A curve's control point, off its middle.
_LABEL_PLACES = (0.5, 0.6, 0.4, 0.7, 0.3, 0.8, 0.2)  # How far along its arrow a label may stand.
_STEPS = 80  # The points at which a curve is tested.
_SANS = "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif"

Pair = tuple[int, int]  # Two people, by rank.


@dataclass
class Box:
    lines: list[str]
    centre: complex
    width: float
    height: float

    def holds(self, point: complex, margin: float = 0) -> bool:
        offset = point - self.centre
        return abs(offset.real) < self.width / 2 + margin and abs(offset.imag) < self.height / 2 + margin

    def overlaps(self, other: "Box") -> bool:
        return Box([], self.centre, self.width + other.width, self.height + other.height).holds(
            other.centre, 5
        )


@dataclass
class Arrow:
    points: list[complex]
    label: Box

    @property
    def head(self) -> list[complex]:
        tip = self.points[-1]
        back = (self.points[-2] - tip) / abs(self.points[-2] - tip)
        return [tip, tip + back * (10 + 4j), tip + back * (10 - 4j)]


@dataclass
class PeopleMap:
    caption: str
    names: dict[str, Box]  # By the anchor of the person's entry.
    arrows: list[Arrow]
    language: str
    direction: str

    @property
    def frame(self) -> tuple[int, int, int, int]:
        """The left, top, width and height."""
        boxes = [*self.names.values(), *(arrow.label for arrow in self.arrows)]
        points = [box.centre + side * complex(box.width, box.height) / 2 for box in boxes for side in (-1, 1)]
        points += [point for arrow in self.arrows for point in arrow.points]
        half = round(max(abs(point.real) for point in points)) + 8
        top, bottom = min(point.imag for point in points) - 12, max(point.imag for point in points) + 12
        return -half, round(top), 2 * half, round(bottom - top)


def person_anchor(rank: int) -> str:
    return f"person-{rank + 1}"


def draw(report: Report) -> bytes | None:
    """Returns the map as an SVG file, or None if no two of the main people are related."""
    drawn = arrange(report)
    return svg(drawn).encode() if drawn else None


def svg(drawn: PeopleMap, fonts: str = _SANS) -> str:
    return fill("people_map.svg", map=drawn, fonts=fonts)


def arrange(report: Report) -> PeopleMap | None:
    relations = _relations(report)
    if not relations:
        return None
    names = {}
    for rank, centre in _places(list(relations)).items():
        lines = wrap(plain(report.people[rank].name), _NAME_COLUMNS, most=3)
        names[rank] = Box(lines, centre, 8 * max(map(width, lines)) + 20, 18 * len(lines) + 14)
    arrows = _arrows(relations, names)
    if left_out := names.keys() - {rank for pair in arrows for rank in pair}:
        first = {pair: text for pair, text in relations.items() if left_out & {*pair}}
        arrows = _arrows(first | relations, names)
    if not arrows:
        return None
    shown = {person_anchor(rank): names[rank] for rank in sorted({rank for pair in arrows for rank in pair})}
    caption = plain(report.labels.completed(report.language).people_map)
    language = language_tag(report.language)
    return PeopleMap(caption, shown, list(arrows.values()), language, direction(language))


def _relations(report: Report) -> dict[Pair, str]:
    """Returns one relation for each related pair. Each person's most important relation comes first."""
    people = report.people[:_MOST_PEOPLE]
    ranks = {person.name: rank for rank, person in enumerate(people)}
    found: dict[Pair, str] = {}
    for rank, person in enumerate(people):
        for relation in person.relations:
            other = ranks.get(relation.to, rank)
            if other != rank and (other, rank) not in found and plain(relation.text):
                found.setdefault((rank, other), plain(relation.text))
    pairs = sorted(found, key=sum)
    firsts = [next((pair for pair in pairs if rank in pair), None) for rank in range(len(people))]
    chosen = list(dict.fromkeys([*filter(None, firsts), *pairs]))[: len(people) + 8]
    return {pair: found[pair] for pair in chosen}


def _places(pairs: list[Pair]) -> dict[int, complex]:
    """Puts related people near each other on a ring, around the best connected one if there are enough."""
    ranks = [rank for rank, _ in Counter(rank for pair in pairs for rank in pair).most_common()]
    places = {ranks.pop(0): 0j} if len(ranks) > 5 else {}
    across, down = (170, 110) if len(ranks) < 4 else (310, 110 + 15 * len(ranks))
    for index, rank in enumerate(ranks):
        point = -exp(2j * pi * index / len(ranks))
        places[rank] = complex(round(across * point.real), round(down * point.imag))

    def length(trial: dict[int, complex]) -> int:
        return sum(round(abs(trial[one] - trial[other])) for one, other in pairs)

    while True:
        swaps = (places | {one: places[other], other: places[one]} for one, other in combinations(ranks, 2))
        best = min(swaps, key=length)
        if length(best) >= length(places):
            return places
        places = best


def _arrows(relations: dict[Pair, str], names: dict[int, Box]) -> dict[Pair, Arrow]:
    """Draws each relation in turn, if the earlier ones leave room for it."""
    arrows: dict[Pair, Arrow] = {}
    for pair, text in relations.items():
        if arrow := _arrow(pair, text, names, list(arrows.values())):
            arrows[pair] = arrow
    return arrows


def _arrow(pair: Pair, text: str, names: dict[int, Box], drawn: list[Arrow]) -> Arrow | None:
    """Returns the straightest arrow that has room for its label, if any has."""
    start, end = names[pair[0]], names[pair[1]]
    obstacles = [box for rank, box in names.items() if rank not in pair] + [arrow.label for arrow in drawn]
    lines = wrap(text, _LABEL_COLUMNS, most=3)
    for bend in _BENDS:
        curve = _curve(start.centre, end.centre, bend)
        points = [point for point in curve if not start.holds(point, 2) and not end.holds(point, 2)]
        if len(points) < 2 or any(box.holds(point, 5) for box in obstacles for point in points):
            continue
        for place in _LABEL_PLACES:
            centre = points[int(place * len(points))]
            label = Box(lines, centre, 6.6 * max(map(width, lines)) + 6, 15 * len(lines) + 2)
            covered = [points[0], points[-1], *(point for arrow in drawn for point in arrow.points)]
            is_clear = not any(map(label.overlaps, [start, end, *obstacles]))
            if is_clear and not label.holds(points[-1], 12) and not any(map(label.holds, covered)):
                return Arrow(points, label)
    return None


def _curve(start: complex, end: complex, bend: float) -> list[complex]:
    control = (start + end) / 2 + bend * 1j * (end - start) / abs(end - start)
    steps = (step / _STEPS for step in range(_STEPS + 1))
    return [(1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end for t in steps]
