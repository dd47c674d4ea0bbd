"""The set that reaches farthest: a greedy cover of reverse-reachable sets.

A set looks better on the sample that picked it than it is, and the more so the smaller the sample.
So the sample is doubled until its new half confirms what the old half promised, after OPIM-C (Tang,
Tang, Xiao and Yuan, 2018).
"""

from typing import Any, Literal, NamedTuple

import numpy as np

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.pickers.cover import cover, touched
from spreadlab.tasks.influence.spreading.models import SPREADS, Contagion, Duration, Infection
from spreadlab.tasks.influence.spreading.reverse_sets import sampler
from spreadlab.tasks.threads import in_parts

# The share of the promised reach that new sets must confirm, with two standard errors to spare.
CONFIRMED = 0.97
_FIRST_PARTS = 32
# A sample of more entries is not doubled, which keeps it within about a gigabyte.
_MOST_ENTRIES = 160_000_000


class BestSet(NamedTuple):
    """`confirmed` falls short of `CONFIRMED` only if the sample grew as large as it may."""

    nodes: np.ndarray
    confirmed: float


def best_set(
    network: Network,
    k: int,
    rng: np.random.Generator,
    *,
    spread: Literal["sir", "weighted_cascade", "threshold"] = "weighted_cascade",
    infection: Infection | None = None,
    duration: Duration | None = None,
) -> np.ndarray:
    """The best set under the model `spread`. `infection` and `duration` are settings of `sir`."""
    given: dict[str, Any] = {"infection": infection, "duration": duration}
    settings = {name: value for name, value in given.items() if value is not None}
    if settings and spread != "sir":
        raise InputError(f"best_set: {next(iter(settings))} is a setting of spread = 'sir' only")
    return search(SPREADS[spread](network, **settings), k, rng).nodes


def search(contagion: Contagion, k: int, rng: np.random.Generator) -> BestSet:
    network, by_size, draw = contagion.network, contagion.mutual, sampler(contagion)
    shuffled = rng.permutation(network.n_nodes)
    # Where the sample cannot tell two nodes apart, the one with more links is the better guess.
    tie_order = shuffled[np.argsort(-network.outgoing.degrees[shuffled], kind="stable")]

    def more(parts: int) -> list[np.ndarray]:
        seeds = rng.integers(2**63, size=parts).tolist()
        return list(in_parts(lambda seed: draw(np.random.default_rng(seed)), seeds, "sampling"))

    parts, confirmed = _FIRST_PARTS, 0.0
    sample = np.concatenate(more(parts))
    nodes = cover(sample, by_size, k, tie_order)
    while confirmed < CONFIRMED and len(sample) <= _MOST_ENTRIES:
        fresh = more(parts)
        confirmed = _confirmed(nodes, sample, fresh, contagion)
        sample, parts = np.concatenate([sample, *fresh]), 2 * parts
        del fresh
        nodes = cover(sample, by_size, k, tie_order)
    return BestSet(nodes, confirmed)


def _confirmed(
    nodes: np.ndarray, sample: np.ndarray, fresh: list[np.ndarray], contagion: Contagion
) -> float:
    """The reach on the fresh parts over that on the sample, less two standard errors of the gap."""
    chosen = np.zeros(contagion.network.n_nodes, bool)
    chosen[nodes] = True
    promised = np.divide(*touched(sample, contagion.mutual, chosen))
    hits, sets = np.array([touched(part, contagion.mutual, chosen) for part in fresh]).T
    found = hits.sum() / sets.sum()
    error = np.sqrt(2 * ((hits - found * sets) ** 2).sum()) / sets.sum()
    return float((found - 2 * error) / promised)
