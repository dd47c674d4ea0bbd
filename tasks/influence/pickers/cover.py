"""The nodes that touch the most sets of a sample, picked greedily.

With `by_size`, a set counts as often as it has nodes; otherwise once.
"""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.influence.pickers.greedy import greedy
from spreadlab.tasks.jit.compiled import inlined, kernel


class Cover(NamedTuple):
    nodes: np.ndarray
    touched: int


def cover(sample: np.ndarray, by_size: bool, k: int, tie_order: np.ndarray) -> Cover:
    """Only likely picks get a list of their sets: all lists would cost more than the sample."""
    n = len(tie_order)
    memberships = _tally(sample, n, False)
    gains = _tally(sample, n, True) if by_size else memberships.copy()
    covered = np.zeros(len(sample), bool)
    sets_of: dict[int, np.ndarray] = {}
    gained: list[int] = []

    def take(node: int) -> None:
        gained.append(int(gains[node]))
        if not gains[node]:
            return
        if node not in sets_of:
            shortlist = np.union1d(np.argsort(-gains)[: 4 * k + 64], [node])
            firsts = 1 + np.cumsum(memberships[shortlist]) - memberships[shortlist]
            ends = np.zeros(n, np.uint32)
            ends[shortlist] = firsts
            lists = _list_sets(sample, covered, ends, 1 + memberships[shortlist].sum())
            sets_of.clear()
            for each, first in zip(shortlist.tolist(), firsts.tolist(), strict=True):
                sets_of[each] = lists[first : ends[each]]
        _strike(sample, by_size, sets_of[node], covered, gains)

    return Cover(greedy(gains, k, tie_order, take), sum(gained))


@kernel
def touched(sample: np.ndarray, by_size: bool, chosen: np.ndarray) -> tuple[int, int]:
    """How many of the sets hold a node that the mask `chosen` marks, and how many there are."""
    hits = total = start = 0
    while start < len(sample):
        size, hit = sample[start], False
        for node in _members(sample, start):
            hit |= chosen[node]
        count = size if by_size else 1
        hits, total, start = hits + hit * count, total + count, start + 1 + size
    return hits, total


@kernel
def _tally(sample: np.ndarray, n: int, by_size: bool) -> np.ndarray:
    counts, start = np.zeros(n, np.int64), 0
    while start < len(sample):
        size = sample[start]
        for node in _members(sample, start):
            counts[node] += size if by_size else 1
        start += 1 + size
    return counts


@kernel
def _list_sets(sample: np.ndarray, covered: np.ndarray, ends: np.ndarray, room: int) -> np.ndarray:
    """Adds where each uncovered set starts to the lists of its nodes.

    Nodes without a list all write to place 0, which is faster than to ask whether they have one.
    """
    lists, start = np.empty(room, np.int32), 0
    while start < len(sample):
        if not covered[start]:
            for node in _members(sample, start):
                lists[ends[node]] = start
                ends[node] += ends[node] > 0
        start += 1 + sample[start]
    return lists


@kernel
def _strike(
    sample: np.ndarray, by_size: bool, starts: np.ndarray, covered: np.ndarray, gains: np.ndarray
) -> None:
    for start in starts:
        if not covered[start]:
            covered[start], size = True, sample[start]
            for node in _members(sample, start):
                gains[node] -= size if by_size else 1


@inlined
def _members(sample: np.ndarray, start: int) -> np.ndarray:
    return sample[start + 1 : start + 1 + sample[start]]
