"""Influence under the weighted cascade: how many reverse-reachable sets each node is in.

A node has one live link in on average, so outbreaks are mostly small and now and then very large.
Plain runs need many tries to average that out. Sets do not, as each has a run of its own: a node
that a set finds in place j needs only one set in j for the same error. So sets are cut off, the
more of them the later, and what the others find counts for more.
"""

from collections.abc import Callable

import numpy as np

from spreadlab.tasks.influence.spreading.live_links import WORD, Batch
from spreadlab.tasks.influence.spreading.models import Contagion
from spreadlab.tasks.influence.spreading.reverse_sets import DIRECT, FIRST, NODE, Sampler
from spreadlab.tasks.jit.compiled import kernel


def by_reverse_sets(contagion: Contagion) -> Callable[[Batch], np.ndarray]:
    n, sampler = contagion.network.n_nodes, Sampler(contagion)
    # A node and its links need no sampling. In steps of 2⁻¹⁶, their sums are never rounded.
    linked = np.bincount(contagion.network.incoming.indices, contagion.chances, n)
    direct = 1 + np.round(linked * 2**16) / 2**16
    # One set in `thinnings[i]` goes on to place `limits[i]`.
    thinnings = 2 ** np.arange(2, n.bit_length() + 3)
    limits = 3 * thinnings // 2
    counts_for = thinnings[np.searchsorted(limits, np.arange(n), "right")]
    rates = -np.diff(WORD / thinnings, append=0)

    def totals(batch: Batch) -> np.ndarray:
        rng, found = np.random.default_rng(batch.key), np.zeros(n, np.int64)
        for rate, limit in zip(rates.tolist(), limits.tolist(), strict=True):
            for piece in sampler.pieces(rate, limit, rng):
                _credit(piece, counts_for, found)
        return (direct + found / WORD) * batch.runs

    return totals


@kernel
def _credit(sample: np.ndarray, counts_for: np.ndarray, found: np.ndarray) -> None:
    place = 0
    for entry in sample:
        place = (place + 1) * (entry < FIRST)
        found[entry & NODE] += counts_for[place] * (entry & DIRECT == 0)
