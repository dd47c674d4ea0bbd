"""Which links are live, in 64 runs at a time: a link has a word, and a run has a bit of it."""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.search import WORD
from spreadlab.tasks.influence.spreading.models import Contagion
from spreadlab.tasks.jit.bits import lowest_bit, without_lowest_bit
from spreadlab.tasks.jit.compiled import inlined, kernel

_DIGITS = 32
CERTAIN = 2**_DIGITS


class Batch(NamedTuple):
    """Up to 64 runs. What happens in them depends on `key` alone, not on who computes them."""

    key: np.uint64
    runs: int

    @property
    def everywhere(self) -> np.uint64:
        return np.uint64(2**self.runs - 1)


def batches(runs: int, rng: np.random.Generator) -> list[Batch]:
    firsts = range(0, runs, WORD)
    keys = rng.integers(2**64, size=len(firsts), dtype=np.uint64)
    return [Batch(key, min(WORD, runs - first)) for key, first in zip(keys, firsts, strict=True)]


class Lottery(NamedTuple):
    """Link i is live if the uniform number `draws[i]` lies from `low[i]` to below `high[i]`."""

    draws: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def take(self, links: np.ndarray) -> "Lottery":
        return Lottery(*(array[links] for array in self))

    def live(self, batch: Batch) -> np.ndarray:
        """uint64, a word for each link."""
        return _live(*self, batch.key, batch.everywhere)


def incoming_lottery(contagion: Contagion) -> Lottery:
    """For `network.incoming`. Links that exclude each other divide their target's one number."""
    links = contagion.network.incoming
    widths = (contagion.chances * CERTAIN).astype(np.int64)
    if not contagion.exclusive:
        return Lottery(np.arange(len(widths), dtype=np.int32), np.zeros_like(widths), widths)
    high = slice_ends(links.indptr, widths)
    return Lottery(links.owners, high - widths, high)


def outgoing_lottery(contagion: Contagion) -> Lottery:
    """For `network.outgoing`."""
    sources = contagion.network.incoming.indices.astype(np.int64)
    by_source = np.sort(sources << 32 | np.arange(len(sources))).astype(np.int32)
    return incoming_lottery(contagion).take(by_source)


def edge_lottery(contagion: Contagion) -> Lottery:
    """For `network.edges`."""
    links = contagion.network.incoming
    return incoming_lottery(contagion).take(np.flatnonzero(links.owners < links.indices))


@kernel
def _live(
    draws: np.ndarray, low: np.ndarray, high: np.ndarray, key: np.uint64, runs: np.uint64
) -> np.ndarray:
    live = np.empty(len(draws), np.uint64)
    for link in range(len(draws)):
        first = key + np.uint64(draws[link]) * np.uint64(_DIGITS)
        under_high = _below(first, high[link], runs)
        live[link] = under_high & ~_below(first, low[link], under_high)
    return live


@inlined
def _below(first: np.uint64, bound: int, runs: np.uint64) -> np.uint64:
    """Those of `runs` in which a uniform number is below `bound`.

    A random word gives one binary digit of the number in every run, the highest first. Each digit
    settles half of the runs, so about eight words settle all 64.
    """
    if bound >= CERTAIN:
        return runs
    below, unsettled, digit = np.uint64(0), runs if bound else np.uint64(0), _DIGITS
    while unsettled and digit:
        # Four digits to a test, since the CPU cannot foresee when the loop ends.
        for _ in range(4):
            digit -= 1
            ones = np.uint64(-(bound >> digit & 1))
            differing = unsettled & (random_word(first + np.uint64(digit)) ^ ones)
            below |= differing & ones
            unsettled ^= differing
    return below


@inlined
def random_word(counter: np.uint64) -> np.uint64:
    """SplitMix64 (Steele, Lea and Flood, 2014), which can start anywhere in its stream."""
    word = counter * np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return word ^ word >> np.uint64(31)


@kernel
def by_run(live: np.ndarray) -> np.ndarray:
    """The same bits turned over: (64, ⌈links / 64⌉), a row for each run."""
    rows, block = np.empty((WORD, -(-len(live) // WORD)), np.uint64), np.empty(WORD, np.uint64)
    for column in range(rows.shape[1]):
        block[:] = 0
        for link in range(column * WORD, min(column * WORD + WORD, len(live))):
            bit, runs = np.uint64(1) << np.uint64(link % WORD), live[link]
            while runs:
                block[lowest_bit(runs)] |= bit
                runs = without_lowest_bit(runs)
        rows[:, column] = block
    return rows


@kernel
def links_in(row: np.ndarray, links: np.ndarray) -> np.ndarray:
    """The live links of one row of `by_run`, ascending, as a view of the buffer `links`."""
    count = 0
    for column, word in enumerate(row):
        while word:
            links[count] = column * WORD + np.int64(lowest_bit(word))
            count += 1
            word = without_lowest_bit(word)
    return links[:count]


@kernel
def slice_ends(indptr: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Lays each node's links end to end from 0, and gives where each one's slice ends."""
    ends = widths.copy()
    for node in range(len(indptr) - 1):
        for link in range(np.int64(indptr[node]) + 1, np.int64(indptr[node + 1])):
            ends[link] += ends[link - 1]
    return ends
