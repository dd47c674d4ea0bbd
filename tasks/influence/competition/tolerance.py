"""Matches under the tolerance model.

The matches of a repeat share their random draws, and differ only in who is stubborn. So they run
side by side, sixteen to a vector, and none can affect another.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import unsigned_lists
from spreadlab.tasks.influence.competition.agents import STUBBORN, sweep_complex, sweep_simple
from spreadlab.tasks.influence.competition.assign import Sides
from spreadlab.tasks.influence.competition.protocols import Protocol
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.jit.lanes import WIDTH, empty_rows
from spreadlab.tasks.progress import steps

# Enough matches to make light of drawing the polls, and for a whole repeat of the ten.
LANES = 6 * WIDTH

# As run, an agent sits out this many sweeps at the start, both included.
_WAITS = 5, 50
# A group of matches stays in the cache for about this many polls before the next has its turn.
_POLLS_AT_ONCE = 1 << 21


def play(
    network: Network, sides: Sequence[Sides], protocol: Protocol, rng: np.random.Generator
) -> np.ndarray:
    """Final opinions, float32 (matches, N). The first side's is 1, and the second's 0.

    >>> path = Network.from_edges(4, np.array([0, 2]), np.array([1, 3]))
    >>> play(path, [(np.array([0]), np.array([3]))], Protocol(), np.random.default_rng(0))
    array([[1., 1., 0., 0.]], dtype=float32)
    """
    groups = _starting_agents(network.n_nodes, sides, rng)
    for polls in _polls(network, protocol, rng):
        for agents in groups:
            _sweep(agents, polls, network, protocol)
    return groups[:, 0].transpose(0, 2, 1).reshape(-1, network.n_nodes)[: len(sides)]


def replay(
    network: Network, sides: Sides, protocol: Protocol, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """One match of `play`: its final opinions, and the first side's coverage after each sweep."""
    (agents,) = _starting_agents(network.n_nodes, [sides], rng)
    opinions, course = agents[0, :, 0], []
    for polls in _polls(network, protocol, rng):
        for one_sweep in polls[:, np.newaxis]:
            _sweep(agents, one_sweep, network, protocol)
            course.append(coverage(opinions))
    return opinions.copy(), np.array(course)


def coverage(opinions: np.ndarray, nodes: np.ndarray | None = None) -> np.ndarray:
    """The percentage of all nodes, or of the given ones, on the first side, along the last axis.

    >>> coverage(np.array([[1, 0.5, 0.2, 0], [1, 0, 0, 0]])).tolist()
    [50.0, 25.0]
    """
    counted = opinions if nodes is None else opinions[..., nodes]
    return 100 * np.count_nonzero(counted >= 0.5, axis=-1) / counted.shape[-1]


def _starting_agents(n_nodes: int, sides: Sequence[Sides], rng: np.random.Generator) -> np.ndarray:
    """(groups, 3, N, WIDTH): opinions, tolerances and streaks. Spare lanes have no spreader."""
    groups = empty_rows(-(-len(sides) // WIDTH), 3, n_nodes)
    groups[:, 0] = rng.random((n_nodes, 1), np.float32)
    groups[:, 1:] = 1
    for match, (first, second) in enumerate(sides):
        opinions, tolerances, _ = groups[match // WIDTH, :, :, match % WIDTH]
        opinions[first], opinions[second] = 1, 0
        tolerances[first] = tolerances[second] = STUBBORN
    return groups


def _polls(network: Network, protocol: Protocol, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Whom each agent polls, as (sweeps, N) for one short run of sweeps after another."""
    n = network.n_nodes
    waits = rng.integers(*_WAITS, n, endpoint=True) * (protocol.rule == "as_run")
    waits[network.degrees == 0] = protocol.sweeps
    heard_in_a_sweep = n if protocol.polling == "simple" else n + len(network.indices)
    at_once = max(_POLLS_AT_ONCE // heard_in_a_sweep, 1)
    for done in steps(range(0, protocol.sweeps, at_once), "sweeps"):
        # Each word serves two agents; a sweep starts on a new one, wherever its run began.
        shape = min(at_once, protocol.sweeps - done), (n + 1) // 2
        draws = rng.integers(1 << 64, size=shape, dtype=np.uint64).view(np.uint32)
        _choose_neighbors(draws, waits - done, *unsigned_lists(network))
        yield draws


def _sweep(agents: np.ndarray, polls: np.ndarray, network: Network, protocol: Protocol) -> None:
    opinions, tolerances, streaks = agents
    rule = protocol.rule == "stated", protocol.epsilons
    if protocol.polling == "simple":
        sweep_simple((opinions, tolerances, streaks), polls, *rule)
    else:
        sweep_complex((opinions, tolerances, streaks), polls, *rule, *unsigned_lists(network))


@kernel
def _choose_neighbors(
    draws: np.ndarray, waits: np.ndarray, indptr: np.ndarray, indices: np.ndarray
) -> None:
    """Turn each 32-bit draw into a neighbour, or into the agent itself while that waits."""
    for sweep in range(len(draws)):
        row = draws[sweep]
        for agent in range(np.uint64(len(waits))):
            if sweep < waits[agent]:
                row[agent] = agent
            else:
                start, end = indptr[agent], indptr[agent + np.uint64(1)]
                row[agent] = indices[start + (row[agent] * (end - start) >> np.uint64(32))]
