"""Choosing and grouping without favouring the beginning or the end."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def spread(items: Sequence[Item], count: int) -> list[Item]:
    if len(items) <= count:
        return list(items)
    return [items[(2 * index + 1) * len(items) // (2 * count)] for index in range(count)]


def best_of_each(rankings: Sequence[Sequence[Item]], count: int) -> list[Item]:
    """Take the first of every ranking, then the second, and so on. The result keeps the rankings' order."""
    picks: list[tuple[int, int]] = []
    for rank in range(max(map(len, rankings), default=0)):
        having = [index for index, ranking in enumerate(rankings) if rank < len(ranking)]
        picks += [(index, rank) for index in spread(having, count - len(picks))]
    return [rankings[index][rank] for index, rank in sorted(picks)]


def even_groups(items: Sequence[Item], count: int, weight: Callable[[Item], int]) -> list[list[Item]]:
    """At most `count` runs of consecutive items, about equal in weight."""
    groups: list[list[Item]] = [[] for _ in range(count)]
    whole, before = sum(map(weight, items)) + 1, 0
    for item in items:
        groups[(before + weight(item) // 2) * count // whole].append(item)
        before += weight(item)
    return [group for group in groups if group]
