"""The set that reaches farthest: a greedy cover of reverse-reachable sets.

A set looks better on the sample that picked it than it is, and the more so the smaller the sample.
So the sample is doubled until its new half confirms what the old half promised, after OPIM-C (Tang,
Tang, Xiao and Yuan, 2018).
"""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.pickers.cover import cover, touched
from spreadlab.tasks.influence.spreading.models import (
    Contagion,
    Duration,
    Infection,
    Spread,
    contagion_of,
)
from spreadlab.tasks.influence.spreading.reach import reaches
from spreadlab.tasks.influence.spreading.reverse_sets import sampler
from spreadlab.tasks.threads import in_parts

# The share of the promised reach that new sets must confirm, with two standard errors to spare.
CONFIRMED = 0.94
_FIRST_PARTS = 16
# A sample of more entries is not doubled, which keeps it within about a gigabyte.
_MOST_ENTRIES = 160_000_000
_RUNS_IF_UNCONFIRMED = 1024


class BestSet(NamedTuple):
    """`confirmed` falls short of `CONFIRMED` only if the sample grew as large as it may."""

    nodes: np.ndarray
    confirmed: float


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
    return search(contagion, k, rng).nodes


def search(contagion: Contagion, k: int, rng: np.random.Generator) -> BestSet:
    network, by_size, draw = contagion.network, contagion.mutual, sampler(contagion)
    shuffled = rng.permutation(network.n_nodes)
    # Where the sample cannot tell two nodes apart, the one with more links is the better guess.
    tie_order = shuffled[np.argsort(-network.outgoing.degrees[shuffled], kind="stable")]

    # A bytearray grows in place, where joining arrays would need twice the memory.
    entries = bytearray()

    def sample() -> np.ndarray:
        return np.frombuffer(entries, np.uint32)

    def add(parts: int, chosen: np.ndarray) -> np.ndarray:
        """Gives (parts, 2): the sets of each new part that `chosen` touches, and all its sets."""
        streams = [np.random.default_rng(seed) for seed in rng.integers(2**63, size=parts)]
        counts = []
        for part in in_parts(draw, streams, "sampling"):
            entries.extend(part.data)
            counts.append(touched(part, by_size, chosen))
        return np.array(counts)

    parts, confirmed = _FIRST_PARTS, 0.0
    sets = add(parts, np.zeros(network.n_nodes, bool))[:, 1].sum()
    picked = cover(sample(), by_size, k, tie_order)
    while confirmed < CONFIRMED and len(sample()) <= _MOST_ENTRIES:
        hits, new_sets = add(parts, np.isin(np.arange(network.n_nodes), picked.nodes)).T
        confirmed = _surely_touched(hits, new_sets) / (picked.touched / sets)
        parts, sets = 2 * parts, sets + new_sets.sum()
        picked = cover(sample(), by_size, k, tie_order)
    if confirmed >= CONFIRMED:
        return BestSet(picked.nodes, float(confirmed))
    # Among very many nodes that are much alike, too small a sample can do worse than degree.
    rivals = [picked.nodes, tie_order[:k]]
    farther = reaches(contagion, rivals, _RUNS_IF_UNCONFIRMED, rng).mean[:, -1].argmax()
    return BestSet(rivals[farther], float(confirmed))


def _surely_touched(hits: np.ndarray, sets: np.ndarray) -> float:
    """The share of sets touched, less two standard errors of its gap from a like sample's."""
    share = hits.sum() / sets.sum()
    return share - 2 * np.sqrt(2 * ((hits - share * sets) ** 2).sum()) / sets.sum()
