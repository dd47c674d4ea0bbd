"""The classic benchmark, in which each ranking spreads alone: the paper's Table 2."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.competition.assign import best_first, top_size
from spreadlab.tasks.influence.competition.protocols import Protocol
from spreadlab.tasks.localization.propagate import geometric
from spreadlab.tasks.ties import order

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def sir(
    network: Network,
    scores: np.ndarray,
    protocol: Protocol,
    tie_order: np.ndarray,
    rng: np.random.Generator,
) -> tuple[int, float]:
    """τ, the step at which the epidemic from the top pN stops, and ρ, the percentage recovered.

    A node infected at step t transmits in the δ steps after it, and has recovered at t + δ + 1.
    """
    n = network.n_nodes
    seeds = best_first(scores, protocol, tie_order)[: top_size(n, protocol)]
    infected = _infection_steps(_delays(network, protocol, rng), seeds)
    recoveries = np.sort(infected) + protocol.sir_duration + 1
    enough = max(math.ceil(round(protocol.sir_stop * n, 6)), 1)
    stop = recoveries[:enough][-1]
    return int(stop), 100 * int(np.count_nonzero(recoveries <= stop)) / n


def saturation(network: Network, protocol: Protocol, rng: np.random.Generator) -> float:
    """How many others random seeds infect, as a share of those that as many hubs infect; at most 1.

    Near 1 the outbreak is the same wherever it starts, and its size says nothing of a ranking.
    """
    delays, size = _delays(network, protocol, rng), top_size(network.n_nodes, protocol)
    shuffled = rng.permutation(network.n_nodes)
    hubs = order(network.outgoing.degrees, shuffled)
    by_chance, by_hubs = (
        len(_infection_steps(delays, each[:size])) - size for each in (shuffled, hubs)
    )
    return by_chance / by_hubs if by_chance < by_hubs else 1.0


def _delays(network: Network, protocol: Protocol, rng: np.random.Generator) -> csr_array:
    """As in SI, except that a link which would take more than δ steps never transmits.

    A link of length l takes l times as long as a plain one, rounded up to whole steps.
    """
    links = network.outgoing
    delays = geometric(rng, protocol.sir_infection, len(links.indices))
    if links.lengths is not None:
        delays = np.ceil(delays * links.lengths)
    delays[delays > protocol.sir_duration] = np.inf
    return links.to_scipy(delays)


def _infection_steps(delays: csr_array, seeds: np.ndarray) -> np.ndarray:
    """Of the nodes that are ever infected."""
    from scipy.sparse.csgraph import dijkstra

    steps = dijkstra(delays, indices=seeds, min_only=True)
    return steps[np.isfinite(steps)]
