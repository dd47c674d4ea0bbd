"""Matches under the tolerance model.

The matches of a repeat share their random draws, and differ only in who is stubborn. So they run
side by side, sixteen to a vector, and none can affect another.

Opinions travel along the links: an agent polls those whose links lead to it, each in proportion to
the link's strength.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import unsigned_lists
from spreadlab.tasks.influence.competition.agents import STUBBORN, sweep_complex, sweep_simple
from spreadlab.tasks.influence.competition.assign import Sides
from spreadlab.tasks.influence.competition.protocols import Protocol
from spreadlab.tasks.influence.spreading.live_links import slice_ends
from spreadlab.tasks.influence.spreading.models import shares_of
from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.jit.lanes import WIDTH, empty_rows
from spreadlab.tasks.progress import steps

# Enough matches to make light of drawing the polls, and for a whole repeat of the ten.
LANES = 6 * WIDTH

# As run, an agent sits out this many sweeps at the start, both included.
_WAITS = 5, 50
# A group of matches stays in the cache for about this many polls before the next has its turn.
_POLLS_AT_ONCE = 1 << 21


class _Voices(NamedTuple):
    """Whom each agent can hear, unsigned for the hot loops, and each one's share of its ear."""

    indptr: np.ndarray
    indices: np.ndarray
    shares: np.ndarray | None

    @classmethod
    def of(cls, network: Network) -> "_Voices":
        links = network.incoming
        return cls(*unsigned_lists(links), shares_of(links) if network.weighting else None)


def play(
    network: Network, sides: Sequence[Sides], protocol: Protocol, rng: np.random.Generator
) -> np.ndarray:
    """Final opinions, float32 (matches, N). The first side's is 1, and the second's 0.

    >>> path = Network.from_edges(4, np.array([0, 2]), np.array([1, 3]))
    >>> play(path, [(np.array([0]), np.array([3]))], Protocol(), np.random.default_rng(0))
    array([[1., 1., 0., 0.]], dtype=float32)
    """
    groups, voices = _starting_agents(network.n_nodes, sides, rng), _Voices.of(network)
    for polls in _polls(voices, protocol, rng):
        for agents in groups:
            _sweep(agents, polls, voices, protocol)
    return _opinions(groups, len(sides))


def replay(
    network: Network,
    sides: Sequence[Sides],
    protocol: Protocol,
    rng: np.random.Generator,
    target: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """What `play` gives, and (matches, 2, sweeps): coverage of all nodes and of the target."""
    groups, voices = _starting_agents(network.n_nodes, sides, rng), _Voices.of(network)
    course = []
    for polls in _polls(voices, protocol, rng):
        for one_sweep in polls[:, np.newaxis]:
            for agents in groups:
                _sweep(agents, one_sweep, voices, protocol)
            opinions = _opinions(groups, len(sides))
            course.append([coverage(opinions), coverage(opinions, target)])
    return opinions, np.transpose(course)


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


def _opinions(groups: np.ndarray, matches: int) -> np.ndarray:
    return groups[:, 0].transpose(0, 2, 1).reshape(-1, groups.shape[2])[:matches]


def _polls(voices: _Voices, protocol: Protocol, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Whom each agent polls, as (sweeps, N) for one short run of sweeps after another."""
    indptr, indices, shares = voices
    n = len(indptr) - 1
    ends = None if shares is None else slice_ends(indptr, shares) * 2.0**32
    waits = rng.integers(*_WAITS, n, endpoint=True) * (protocol.rule == "as_run")
    waits[indptr[1:] == indptr[:-1]] = protocol.sweeps
    heard_in_a_sweep = n if protocol.polling == "simple" else n + len(indices)
    at_once = max(_POLLS_AT_ONCE // heard_in_a_sweep, 1)
    for done in steps(range(0, protocol.sweeps, at_once), "sweeps"):
        # Each word serves two agents; a sweep starts on a new one, wherever its run began.
        shape = min(at_once, protocol.sweeps - done), (n + 1) // 2
        draws = rng.integers(1 << 64, size=shape, dtype=np.uint64).view(np.uint32)
        _choose_neighbors(draws, waits - done, indptr, indices, ends)
        yield draws


def _sweep(agents: np.ndarray, polls: np.ndarray, voices: _Voices, protocol: Protocol) -> None:
    opinions, tolerances, streaks = agents
    rule = protocol.rule == "stated", protocol.epsilons
    if protocol.polling == "simple":
        sweep_simple((opinions, tolerances, streaks), polls, *rule)
    else:
        indptr, indices, shares = voices
        sweep_complex((opinions, tolerances, streaks), polls, *rule, indptr, indices, shares)


@kernel
def _choose_neighbors(
    draws: np.ndarray,
    waits: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    ends: np.ndarray | None,
) -> None:
    """Turn each 32-bit draw into a neighbour, or into the agent itself while that waits."""
    for sweep in range(len(draws)):
        row = draws[sweep]
        for agent in range(np.uint64(len(waits))):
            if sweep < waits[agent]:
                row[agent] = agent
            else:
                start, end = indptr[agent], indptr[agent + np.uint64(1)]
                if ends is None:
                    arc = start + (row[agent] * (end - start) >> np.uint64(32))
                else:
                    arc = _slice_of(row[agent], ends, start, end)
                row[agent] = indices[arc]


@inlined
def _slice_of(draw: float, ends: np.ndarray, link: np.uint64, last: np.uint64) -> np.uint64:
    """The link before `last` whose slice holds the draw. It bisects without a branch to foresee."""
    left = last - link
    while left > 1:
        half = left >> np.uint64(1)
        link += half * np.uint64(ends[link + half - np.uint64(1)] <= draw)
        left -= half
    return link
