"""The random trials that the weights of `robust` are fitted on. No grid, tree or real network."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from spreadlab.tasks.errors import Unreachable
from spreadlab.tasks.graph.generators import MODELS
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.build import connected
from spreadlab.tasks.localization.observations import Observations
from spreadlab.tasks.localization.perturb import MODIFICATIONS
from spreadlab.tasks.localization.propagate import arrival_times, observer_count, si
from spreadlab.tasks.streams import stream

SPREADS_PER_MAP = 4
# Exact times; times off by a clock's error or an incubation; blanks that mean unknown; no times.
KINDS = {"exact": 0.66, "noisy": 0.1, "incubation": 0.07, "blanks": 0.04, "snapshot": 0.13}


class Trial(NamedTuple):
    network: Network
    report: Observations
    source: int
    kind: str


def uniform(rng: np.random.Generator, n: int, mean_degree: float) -> Network:
    return Network.from_edges(n, *rng.integers(n, size=(2, int(n * mean_degree / 2))))


def social(rng: np.random.Generator, n: int) -> Network:
    """Heavy-tailed degrees with many leaves, in up to 20 communities, with closed triangles."""
    appeal = rng.lognormal(0, rng.uniform(0.6, 1.3), n)
    shares = np.cumsum(np.minimum(appeal, 12 * appeal.mean()))
    links, closing, groups = n * rng.uniform(2, 8), rng.uniform(0, 0.5), rng.integers(1, 21)
    tails, heads, leaving = rng.random((3, int(links * (1 - closing))))
    within = (np.floor(tails * groups) + heads) / groups
    heads = np.where(leaving < rng.uniform(0.1, 0.6), heads, within)
    network = Network.from_edges(n, *np.searchsorted(shares / shares[-1], [tails, heads]))

    middles = rng.choice(network.indices, int(links * closing))
    picks = rng.integers(network.degrees[middles], size=(2, len(middles)))
    return network.with_edges(
        np.vstack([network.edges, network.indices[network.indptr[middles] + picks].T])
    )


def spatial(rng: np.random.Generator, n: int) -> Network:
    """Points in a square, linked to some of the twelve or so that lie nearest."""
    close = KDTree(rng.random((n, 2))).query_pairs(np.sqrt(12 / np.pi / n), output_type="ndarray")
    close = np.unique(close, axis=0)
    return Network.from_edges(n, *close[rng.random(len(close)) < rng.uniform(0.3, 0.7)].T)


def ring(rng: np.random.Generator, n: int) -> Network:
    """Links to the next two nodes, of which 0.5% to 20% become shortcuts."""
    tails = np.tile(np.arange(n), 2)
    heads = (tails + np.repeat([1, 2], n)) % n
    rewired = rng.random(2 * n) < 10 ** rng.uniform(-2.3, -0.7)
    return Network.from_edges(n, tails, np.where(rewired, rng.integers(n, size=2 * n), heads))


def introductions(rng: np.random.Generator, n: int) -> Network:
    """Each newcomer meets somebody or two, and some of their friends (Toivonen and others, 2006).

    Its fringe is deep: nodes with few links are mostly linked to others with few.
    """
    friends: list[set[int]] = [{1}, {0}]
    second, sociable = rng.uniform(0.1, 0.7), rng.uniform(0.7, 2.5)
    for newcomer in range(2, n):
        met = set(rng.integers(newcomer, size=1 + (rng.random() < second)).tolist())
        for host in sorted(met):
            count = rng.geometric(1 / (1 + sociable)) - 1
            met |= set(rng.permutation(sorted(friends[host]))[:count].tolist())
        friends.append(met)
        for each in met:
            friends[each].add(newcomer)
    return Network.from_edges(n, *np.transpose([(i, j) for i in range(n) for j in friends[i]]))


def village(rng: np.random.Generator, n: int) -> Network:
    """Everybody meets all of their household, and many meet some or all of a class."""
    homes = rng.integers(n / rng.uniform(2.5, 5), size=n)
    classes = rng.integers(max(n / rng.uniform(12, 50), 2), size=n)
    attends, mixing = rng.random(n) < rng.uniform(0.5, 0.9), rng.choice([0.2, 0.5, 1])
    in_class = (classes[:, None] == classes) & np.outer(attends, attends)
    meet = (homes[:, None] == homes) | in_class & (rng.random((n, n)) < mixing)
    return Network.from_edges(n, *np.triu(meet, 1).nonzero())


FAMILIES: list[Callable[[np.random.Generator, int], Network]] = [
    *[lambda rng, n: uniform(rng, n, rng.uniform(5, 14))] * 2,
    lambda rng, n: uniform(rng, n, rng.uniform(1.8, 3)),
    *[lambda rng, n: MODELS["ba"](rng, N=n, m=int(rng.integers(2, 7)))] * 2,
    *[social] * 3,
    *[introductions] * 2,
    village,
    spatial,
    ring,
]


def trials(n_maps: int) -> Iterator[Trial]:
    """A few spreads on each of so many networks. Their streams are of a kind that no sweep uses."""
    for number in range(n_maps):
        rng = stream("fitting robust", number)
        size = int(rng.choice([60, 300, 1000], p=[0.1, 0.3, 0.6]))
        network = connected(FAMILIES[number % len(FAMILIES)](rng, size))
        modification = rng.choice(["none", "add", "hide", "fluctuate"], p=[0.16, 0.28, 0.28, 0.28])
        try:
            seen = network
            if modification != "none":
                seen = MODIFICATIONS[modification](network, rng.uniform(0, 0.6), rng)
        except Unreachable:
            continue
        for _ in range(SPREADS_PER_MAP):
            source = int(rng.integers(network.n_nodes))
            kind = str(rng.choice(list(KINDS), p=list(KINDS.values())))
            told = report(network, source, kind, rng)
            yield Trial(seen, told, source, "blanks" if source in told.unreached else kind)


def report(network: Network, source: int, kind: str, rng: np.random.Generator) -> Observations:
    """Mostly of SI, often without β; some are made while the spread is under way."""
    beta = rng.choice([0.15, 0.3, 0.5, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0])
    known = rng.random() < 0.6
    if rng.random() < 0.15:
        shape = 10 ** rng.uniform(0, 1.2)
        delays = rng.gamma(shape, 1 / shape / beta, len(network.indices))
        times, known = arrival_times(network, source, delays), False
        if rng.random() < 0.25:  # A clock as coarse as a link's mean delay.
            times = np.floor(times * beta + rng.random())
    else:
        times = si(network, source, beta, rng)
    if kind in ("noisy", "incubation"):
        errors = rng.triangular(-1, 0, 1, len(times)) * 7 ** rng.uniform(0.1, 1)
        if kind == "incubation":
            errors = rng.uniform(1.5, 8) * rng.lognormal(0, rng.uniform(0.2, 0.6), len(times))
        times = times + (np.rint(errors) if rng.random() < 0.6 else errors)
        known &= rng.random() < 0.5

    r = rng.choice([0.01, 0.05, 0.1, 0.1, 0.15, 0.2, 0.2, 0.3, 0.3, 0.4, 0.8])
    # A contact study or a survey often lists everybody.
    r = 1 if rng.random() < {"exact": 0.03, "snapshot": 0.6}.get(kind, 0.25) else r
    observers = rng.permutation(network.n_nodes)[: max(observer_count(network.n_nodes, r), 3)]
    if kind == "snapshot":
        now = max(np.quantile(times, 10 ** rng.uniform(-1.7, -0.3)), times[observers].min())
        snapshot = Observations.of_snapshot(observers, times[observers] <= now)
        return replace(snapshot, beta=beta if known else None)
    times = times[observers]
    if rng.random() < 0.12:
        times[times > np.quantile(times, rng.uniform(0.05, 0.6))] = np.inf
    if kind == "blanks":
        lost = rng.random(len(times)) < rng.uniform(0.1, 0.6)
        lost[rng.choice(np.flatnonzero(times < np.inf))] = False
        times[lost] = np.inf
    return Observations.of(observers, times, beta=beta if known else None)
