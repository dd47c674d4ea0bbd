"""The nodes that touch the most sets of a sample, picked greedily.

With `by_size`, a set counts as often as it has nodes; otherwise once.
"""

import numpy as np

from spreadlab.tasks.influence.pickers.greedy import greedy
from spreadlab.tasks.jit.compiled import kernel


def cover(sample: np.ndarray, by_size: bool, k: int, tie_order: np.ndarray) -> np.ndarray:
    """Only likely picks get a list of their sets: all lists would cost more than the sample."""
    n = len(tie_order)
    memberships = _tally(sample, n, False)
    gains = _tally(sample, n, True) if by_size else memberships.copy()
    covered = np.zeros(len(sample), bool)
    sets_of: dict[int, np.ndarray] = {}

    def take(node: int) -> None:
        if not gains[node]:
            return
        if node not in sets_of:
            shortlist = np.union1d(np.argsort(-gains)[: 4 * k + 64], [node])
            firsts = np.cumsum(memberships[shortlist]) - memberships[shortlist]
            ends = np.full(n, -1, np.int32)
            ends[shortlist] = firsts
            lists = _list_sets(sample, covered, ends, memberships[shortlist].sum())
            sets_of.clear()
            for each, first in zip(shortlist.tolist(), firsts.tolist(), strict=True):
                sets_of[each] = lists[first : ends[each]]
        _strike(sample, by_size, sets_of[node], covered, gains)

    return greedy(gains, k, tie_order, take)


@kernel
def touched(sample: np.ndarray, by_size: bool, chosen: np.ndarray) -> tuple[int, int]:
    """How many of the sets hold a node that the mask `chosen` marks, and how many there are."""
    hits = total = start = 0
    while start < len(sample):
        size, hit = sample[start], False
        for place in range(start + 1, start + 1 + size):
            hit |= chosen[sample[place]]
        count = size if by_size else 1
        hits, total, start = hits + hit * count, total + count, start + 1 + size
    return hits, total


@kernel
def _tally(sample: np.ndarray, n: int, by_size: bool) -> np.ndarray:
    counts, start = np.zeros(n, np.int64), 0
    while start < len(sample):
        size = sample[start]
        for place in range(start + 1, start + 1 + size):
            counts[sample[place]] += size if by_size else 1
        start += 1 + size
    return counts


@kernel
def _list_sets(sample: np.ndarray, covered: np.ndarray, ends: np.ndarray, room: int) -> np.ndarray:
    """Adds where each uncovered set starts to the lists of its nodes. An end of −1 is no list."""
    lists, start = np.empty(room, np.int32), 0
    while start < len(sample):
        if not covered[start]:
            for place in range(start + 1, start + 1 + sample[start]):
                node = sample[place]
                if ends[node] >= 0:
                    lists[ends[node]] = start
                    ends[node] += 1
        start += 1 + sample[start]
    return lists


@kernel
def _strike(
    sample: np.ndarray, by_size: bool, starts: np.ndarray, covered: np.ndarray, gains: np.ndarray
) -> None:
    for start in starts:
        if not covered[start]:
            covered[start], size = True, sample[start]
            for place in range(start + 1, start + 1 + size):
                gains[sample[place]] -= size if by_size else 1
