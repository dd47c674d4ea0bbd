"""The nodes that touch the most sets of a sample, picked greedily."""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.influence.pickers.greedy import greedy
from spreadlab.tasks.influence.spreading.reverse_sets import FIRST, LARGE, NODE
from spreadlab.tasks.jit.compiled import kernel


class Cover(NamedTuple):
    """`hits` is (k, 2): the small and the large sets that each pick is the first to touch.

    `promise` says of every node how close it comes to being the first pick, or the next.
    """

    nodes: np.ndarray
    hits: np.ndarray
    promise: np.ndarray


def cover(
    sample: np.ndarray,
    counts: np.ndarray,
    weight: int,
    worth: np.ndarray,
    k: int,
    tie_order: np.ndarray,
) -> Cover:
    """A node gains its `worth` from a set, and `weight` times that from a large one.

    `counts` is the sample's `memberships`. Only likely picks get a list of their entries.
    """
    gains, covered = worth * (counts @ np.array([1, weight])), np.zeros(len(sample), bool)
    at_first = gains / max(gains.max(), 1)
    listed, hits = np.zeros(len(gains), bool), []
    keys = np.empty(0, np.int64)

    def take(node: int) -> None:
        nonlocal keys
        if gains[node] and not listed[node]:
            listed[:] = False
            listed[np.argsort(-gains)[: 2 * k + 64]] = listed[node] = True
            keys = np.sort(_entries(sample, covered, listed, counts[listed].sum()))
        hits.append(_strike(sample, weight, worth, keys, node, covered, gains))

    nodes = greedy(gains, k, tie_order, take)
    return Cover(nodes, np.array(hits), np.maximum(at_first, gains / max(gains.max(), 1)))


@kernel
def among(sample: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The sample with only the nodes of the mask `kept`. It takes the place of the one given."""
    filled = first = 0
    for entry in sample:
        first |= entry & FIRST
        sample[filled], stays = entry | first, kept[entry & NODE]
        filled, first = filled + stays, first * (not stays)
    return sample[:filled]


@kernel
def memberships(sample: np.ndarray, n: int) -> np.ndarray:
    """(N, 2): the small and the large sets that each node is in."""
    counts = np.zeros((n, 2), np.int32)
    for entry in sample:
        counts[entry & NODE, entry // LARGE & 1] += 1
    return counts


@kernel
def _entries(sample: np.ndarray, covered: np.ndarray, listed: np.ndarray, room: int) -> np.ndarray:
    """Of the listed nodes, where not yet covered: each as its node above 32 bits of its place."""
    keys, count = np.empty(room + 1, np.int64), np.uint64(0)
    for place, entry in enumerate(sample):
        if listed[entry & NODE] and not covered[place]:
            keys[count], count = (entry & NODE) << 32 | place, count + np.uint64(1)
    return keys[:count]


@kernel
def _strike(
    sample: np.ndarray,
    weight: int,
    worth: np.ndarray,
    keys: np.ndarray,
    node: int,
    covered: np.ndarray,
    gains: np.ndarray,
) -> tuple[int, int]:
    """Covers the node's sets, takes them off their nodes' gains, and counts the small and large."""
    sets = large = 0
    for key in keys[np.searchsorted(keys, node << 32) : np.searchsorted(keys, node + 1 << 32)]:
        place = key & 2**32 - 1
        if covered[place]:
            continue
        while sample[place] < FIRST:
            place -= 1
        is_large = sample[place] & LARGE != 0
        sets, large = sets + 1, large + is_large
        while True:
            member = sample[place] & NODE
            gains[member] -= worth[member] * (weight if is_large else 1)
            covered[place], place = True, place + 1
            if place == len(sample) or sample[place] >= FIRST:
                break
    return sets - large, large
