"""The set that reaches farthest: a greedy cover of reverse-reachable sets.

The smaller the sample, the more of the picks owe their place to luck. So it grows until luck in
the last picks' gains is a small part of the reach. Where nodes are much alike that takes long, and
it stops at a size that follows IMM's bound (Tang, Shi and Xiao, 2015).
"""

import math
from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.pickers.cover import Cover, among, cover, memberships
from spreadlab.tasks.influence.spreading.models import (
    Contagion,
    Duration,
    Infection,
    Spread,
    contagion_of,
)
from spreadlab.tasks.influence.spreading.reverse_sets import FIRST, LARGE, SMALL, Sampler
from spreadlab.tasks.threads import in_parts

_LUCK = 0.02
# The small or the large sets to touch, for each unit of ln C(N, k).
_HITS = 85, 60
_FIRST_PARTS = 4
# In entries. Past the first the sample stops, and past the second it loses its unlikely nodes.
_MOST_DRAWN, _MOST_KEPT = 800_000_000, 25_000_000


class BestSet(NamedTuple):
    """`settled` is false if the sample grew as large as it may, and wanted to grow on."""

    nodes: np.ndarray
    settled: bool


def best_set(
    network: Network,
    k: int,
    rng: np.random.Generator,
    *,
    spread: Spread | None = None,
    infection: Infection | None = None,
    duration: Duration | None = None,
) -> np.ndarray:
    """The best set under the model `spread`. `infection` and `duration` are settings of `sir`.

    With none of the three it is the weighted cascade, but a study of influence passes its own.
    """
    spread = spread or ("sir" if infection or duration else "weighted_cascade")
    contagion = contagion_of(network, spread, infection=infection, duration=duration)
    return find_best_set(contagion, k, rng).nodes


def find_best_set(contagion: Contagion, k: int, rng: np.random.Generator) -> BestSet:
    n, degrees = contagion.network.n_nodes, contagion.network.outgoing.degrees
    shuffled = rng.permutation(n)
    # Where the sample cannot tell two nodes apart, the one with more links is the better guess.
    tie_order = shuffled[np.argsort(-degrees[shuffled], kind="stable")]
    sample = _Sample(contagion, rng)
    goal: float = _FIRST_PARTS
    while True:
        sample.grow_towards(goal)
        counts, worth = sample.tallies.sum(axis=0), _without_luck(sample, degrees)
        picked = cover(sample.entries, counts, sample.weight, worth, k, tie_order)
        growth = _growth_needed(picked.hits, sample.weight, n)
        # Where the nodes differ by luck alone, half the sample does as well.
        totals = counts.sum(axis=1)
        growth *= min(0.5 + np.var(totals * worth / 1024) / max(np.var(totals), 1), 1)
        if growth <= 1 or sample.parts >= sample.most_parts:
            return BestSet(picked.nodes, bool(growth <= 1))
        if len(sample.entries) >= _MOST_KEPT:
            sample.keep_the_better_half(picked)
        goal = sample.parts * min(1.2 * growth, 16 if sample.weight == 1 else 3)


def _growth_needed(hits: np.ndarray, weight: int, n: int) -> float:
    """By what factor the sample is too small, given the small and large sets of each pick."""
    k, reach, variances = len(hits), (hits @ [1, weight]).sum(), hits * [1, weight**2]
    # One large set is added, since to have seen none escape does not show that none does.
    luck = k * np.sqrt(np.maximum(variances[3 * k // 4 :].sum(axis=1), 1)).mean() + weight
    sets_of_k = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
    bound = (round(sets_of_k) + 40) * (variances * _HITS).sum()
    return min((luck / _LUCK) ** 2, bound) / float(reach) ** 2


class _Sample:
    """Sets drawn in parts of one size, with `tallies` of the even parts and of the odd ones.

    Above the threshold nearly all entries would be the giant outbreak over and over. So large sets
    are drawn more rarely, until they cost about what the small ones do, and count `weight` times.
    """

    def __init__(self, contagion: Contagion, rng: np.random.Generator) -> None:
        self._sampler, self._rng, n = Sampler(contagion), rng, contagion.network.n_nodes
        # A bytearray grows in place, where joining arrays would need twice the memory.
        self._bytes, self._kept = bytearray(), np.ones(n, bool)
        self.parts, self.tallies, rate = 0, np.zeros((2, n, 2), np.int32), 4 / n
        while len(trial := self._sampler.sample(rate, n, rng)) < max(n, 2**12):
            rate *= 4
        large = np.count_nonzero(trial & LARGE)
        cut_off = len(trial) - large + SMALL * np.count_nonzero(trial[trial >= FIRST] & LARGE)
        self.weight = int(large // (2 * cut_off)) if large >= 16 * cut_off else 1
        entries = (len(trial) if self.weight == 1 else cut_off + large / self.weight) / rate
        self._rate = 2.0 ** math.frexp(max(4 * n, 2**16) / entries)[1]
        self.most_parts = 2 * max(int(_MOST_DRAWN / (2 * self._rate * entries)), _FIRST_PARTS)

    @property
    def entries(self) -> np.ndarray:
        return np.frombuffer(self._bytes, np.uint32)

    def grow_towards(self, goal: float) -> None:
        """To so many parts, but to no more than twice the entries that may be kept."""
        room = 2 * _MOST_KEPT * self.parts / len(self.entries) if self.parts else goal
        parts = min(goal, max(room, self.parts + 1), self.most_parts)
        seeds = self._rng.integers(2**63, size=2 * math.ceil(parts / 2) - self.parts).tolist()
        for part, counts in in_parts(self._part, seeds, "sampling"):
            self._bytes.extend(part.data)
            self.tallies[self.parts % 2] += counts
            self.parts += 1

    def _part(self, seed: int) -> tuple[np.ndarray, np.ndarray]:
        rng, n = np.random.default_rng(seed), len(self._kept)
        part = self._sampler.sample(self._rate / self.weight, n, rng)
        if self.weight > 1:
            cut_off = self._sampler.sample(self._rate, SMALL + 1, rng)
            part = np.concatenate([part[part & LARGE != 0], cut_off[cut_off & LARGE == 0]])
        part = part if self._kept.all() else among(part, self._kept)
        return part, memberships(part, n)

    def keep_the_better_half(self, picked: Cover) -> None:
        self._kept &= picked.promise > np.median(picked.promise[self._kept])
        self._kept[picked.nodes] = True
        self.tallies[:, ~self._kept] = 0
        left = among(self.entries, self._kept).nbytes
        del self._bytes[left:]


def _without_luck(sample: _Sample, degrees: np.ndarray) -> np.ndarray:
    """What each node's hits are worth, in 1024ths, once they are drawn towards its degree's mean.

    That is by the share of their spread which is luck, as the two tallies show it (James and
    Stein, 1961), but for no node by more than luck could explain.
    """
    even, odd = sample.tallies @ np.array([1, sample.weight]) * 1.0
    counts, kinds = even + odd, np.where(even + odd, degrees, degrees.max() + 1)

    def usual(values: np.ndarray) -> np.ndarray:
        return np.bincount(kinds, values)[kinds] / np.bincount(kinds)[kinds]

    excess, luck = counts - usual(counts), usual((even - odd - usual(even - odd)) ** 2)
    lucky = excess * np.minimum(luck / np.maximum(usual(excess**2), 1), 1)
    lucky = lucky.clip(-5 * np.sqrt(luck), 5 * np.sqrt(luck))
    return np.round(1024 * (1 - lucky / np.maximum(counts, 1))).astype(np.int64)
