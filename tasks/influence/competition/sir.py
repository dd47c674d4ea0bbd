"""The classic benchmark, in which each ranking spreads alone: the paper's Table 2."""

import math

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.competition.assign import best_first, top_size
from spreadlab.tasks.influence.competition.protocols import Protocol
from spreadlab.tasks.localization.propagate import geometric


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
    infected = _infection_steps(network, seeds, protocol, rng)
    recoveries = np.sort(infected[np.isfinite(infected)]) + protocol.sir_duration + 1
    enough = max(math.ceil(round(protocol.sir_stop * n, 6)), 1)
    stop = recoveries[:enough][-1]
    return int(stop), 100 * int(np.count_nonzero(recoveries <= stop)) / n


def _infection_steps(
    network: Network, seeds: np.ndarray, protocol: Protocol, rng: np.random.Generator
) -> np.ndarray:
    """As in SI, except that a link which would take more than δ steps never transmits.

    A link of length l takes l times as long as a plain one, rounded up to whole steps.
    """
    from scipy.sparse.csgraph import dijkstra

    links = network.outgoing
    delays = geometric(rng, protocol.sir_infection, len(links.indices))
    if links.lengths is not None:
        delays = np.ceil(delays * links.lengths)
    delays[delays > protocol.sir_duration] = np.inf
    return dijkstra(links.to_scipy(delays), indices=seeds, min_only=True)
