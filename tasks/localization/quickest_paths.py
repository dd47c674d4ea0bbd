"""When a spread reaches each node, and from where, given the time that each link takes."""

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.stepping import from_one
from spreadlab.tasks.jit.compiled import kernel

NOBODY = -1

# How many links are enough to tell a typical delay.
_SAMPLE = 512


def arrival_times(network: Network, source: int, delays: np.ndarray) -> np.ndarray:
    """The length of the quickest path to each node, or ∞.

    There is a delay for each of `network.outgoing.indices`, which is ∞ if nothing ever passes.
    """
    return from_one(network.outgoing, delays, source, _slack(delays, network.n_nodes), 0.0)


def infectors(
    network: Network, times: np.ndarray, delays: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Who infected each node: a uniform one of those whose infection came first, or NOBODY."""
    tails, heads = network.outgoing.owners, network.outgoing.indices
    first = (times[tails] + delays == times[heads]) & np.isfinite(times[heads])
    # A delay too short to change the sum must not let two nodes infect each other.
    first &= times[tails] < times[heads]
    shuffled = rng.permutation(np.flatnonzero(first))
    infected, chosen = np.unique(heads[shuffled], return_index=True)
    infector = np.full(network.n_nodes, NOBODY)
    infector[infected] = tails[shuffled[chosen]]
    return infector


@kernel
def _slack(delays: np.ndarray, n_nodes: int) -> float:
    """About the delay of a node's quickest link, within which few nodes overtake each other."""
    total, passing, seen = 0.0, 1, 0
    for arc in range(0, len(delays), len(delays) // _SAMPLE + 1):
        passes = delays[arc] < np.inf
        total += delays[arc] if passes else 0.0
        passing, seen = passing + passes, seen + 1
    return total * seen / passing**2 * n_nodes / max(len(delays), 1) / 2
