"""Simulated spreads that are no plain hops: between populations, over weighted links, cascades."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from research.synthetic import social, spatial, uniform
from spreadlab.tasks.graph.generators import MODELS
from spreadlab.tasks.graph.network import Arcs, Network
from spreadlab.tasks.localization.build import connected
from spreadlab.tasks.localization.observations import Observations
from spreadlab.tasks.localization.propagate import si


class Spread(NamedTuple):
    """`network` says nothing of what its weights mean; `truth` is read as the spread took it."""

    network: Network
    truth: Network
    report: Observations
    source: int


DELAYS: dict[str, Callable[[np.random.Generator, int], np.ndarray]] = {
    "exponential": lambda rng, count: rng.exponential(1, count),
    "geometric, 0.5": lambda rng, count: rng.geometric(0.5, count),
    "normal, 4 ± 1": lambda rng, count: np.abs(rng.normal(4, 1, count)),
    "normal, 10 ± 0.5": lambda rng, count: rng.normal(10, 0.5, count),
}


def gravity_flows(rng: np.random.Generator, n: int) -> np.ndarray:
    """Travellers between places in a square, by their sizes and distance; small flows are cut."""
    sizes, points = rng.lognormal(0, rng.uniform(0.9, 1.8), n), rng.random((n, 2))
    apart = np.linalg.norm(points[:, None] - points, axis=2) + 0.02
    flows = np.triu(
        np.outer(sizes, sizes) / apart ** rng.uniform(1, 3) * rng.lognormal(0, 1, (n, n)), 1
    )
    flows += flows.T
    kept = flows >= np.sort(flows)[:, [-int(rng.choice([4, 15, 60]))]]
    return flows * (kept | kept.T)


def outbreak(rng: np.random.Generator, flows: np.ndarray) -> Spread:
    """Cases grow in each place and travel at random. The map is a noisy copy of the flows.

    A place reports once it notices a case, and places differ in how well they look. It starts in a
    place in proportion to its traffic.
    """
    n, traffic = len(flows), flows.sum(axis=1)
    people = 1e6 * traffic / traffic.mean() * rng.lognormal(0, 0.7, n)
    moves = flows / traffic.mean() * 1e6 * 10 ** rng.uniform(-3.5, -2)
    growth = rng.uniform(0.1, 0.3) * rng.lognormal(0, 0.15, n)
    vigilance = 10 ** rng.uniform(-3, -1) * rng.lognormal(0, rng.uniform(0.5, 2), n)
    source = int(rng.choice(n, p=traffic / traffic.sum()))
    cases, times, enough = np.zeros(n), np.full(n, np.inf), rng.uniform(0.3, 0.95)
    cases[source] = 10
    for day in range(400):
        imports = rng.poisson((cases / people) @ moves)
        cases = np.minimum(cases + rng.poisson(growth * cases) + imports, people / 10)
        times[np.isinf(times) & (rng.exponential(1, n) < vigilance * cases)] = day
        if np.isfinite(times).mean() > enough:
            break
    tails, heads = flows.nonzero()
    arcs = Arcs(tails, heads, flows[tails, heads] * rng.lognormal(0, 0.7, len(tails)))
    network = Network.from_edges(n, tails, heads, given=arcs)
    rows = rng.random(n) < rng.uniform(0.25, 0.8)
    rows &= np.isfinite(times) | (rng.random() < 0.5)
    report = Observations.of(np.flatnonzero(rows), times[rows])
    return Spread(network, network.read_as(False, "strength"), report, source)


def contacts(rng: np.random.Generator, n: int = 400) -> Network:
    families = [lambda: uniform(rng, n, 7), lambda: MODELS["ba"](rng, N=n, m=3)]
    families += [lambda: social(rng, n), lambda: spatial(rng, n)]
    return connected(families[rng.integers(len(families))]())


def over_links(
    rng: np.random.Generator, delays: str, weights: str | None, directed: bool = False
) -> Spread:
    """A link takes its length times a random delay. `weights` is what the map's numbers are."""
    plain = contacts(rng)
    ends = rng.permuted(plain.edges, axis=1)
    if directed:
        ends = np.vstack([ends, ends[rng.random(len(ends)) < 0.4, ::-1]])
    lengths = rng.lognormal(0, rng.uniform(0.4, 1.2), len(ends))
    given = {"length": lengths, "strength": 1 / lengths, None: None}[weights]
    network = Network.from_edges(plain.n_nodes, *ends.T, given=Arcs(*ends.T, given))
    truth = network.read_as(directed, weights)
    links = truth.outgoing
    taken = DELAYS[delays](rng, len(links.indices)) * (1 if weights is None else links.lengths)
    source = int(rng.integers(plain.n_nodes))
    times = dijkstra(links.to_scipy(taken.astype(float)), indices=source)
    observers = rng.permutation(plain.n_nodes)[: rng.choice([15, 40, 80])]
    return Spread(network, truth, Observations.of(observers, times[observers]), source)


def plain(rng: np.random.Generator, watch: str, told_beta: bool) -> Spread:
    """SI on a plain graph. `watch` says who has a row; the last two kinds depend on the spread."""
    network, beta = contacts(rng, rng.choice([200, 400])), rng.choice([0.3, 0.5, 0.75, 0.95])
    source, count = int(rng.integers(network.n_nodes)), rng.choice([15, 40, 80])
    times, shuffled = si(network, source, beta, rng), rng.permutation(network.n_nodes)
    reached = shuffled[times[shuffled] <= np.quantile(times, 0.25)]
    observers = {
        "at random": shuffled[:count],
        "by degree": np.argsort(-network.degrees, kind="stable")[:count],
        "those reached": reached[: len(reached) // 4],
        "everyone reached": reached[reached != source],
    }[watch]
    report = Observations.of(observers, times[observers], beta=beta if told_beta else None)
    return Spread(network, network, report, source)


def cascade(rng: np.random.Generator, hidden: float = 0, missing: float = 0) -> Spread:
    """Each link has one small chance. The list has all but the source and a `missing` share."""
    network, listed = connected(social(rng, 400)), np.empty(0, int)
    links, degrees = network.outgoing, network.degrees
    while len(listed) < 10:
        passes = rng.random(len(links.indices)) < 1.1 * degrees.mean() / (degrees**2).mean()
        delays = np.where(passes, rng.lognormal(0, 1.5, len(passes)), np.inf)
        source = int(rng.integers(network.n_nodes))
        times = dijkstra(links.to_scipy(delays), indices=source)
        kept = rng.random(len(times)) >= missing
        listed = np.flatnonzero(np.isfinite(times) & (times > 0) & kept)
    seen = network.with_edges(network.edges[rng.random(network.n_edges) >= hidden])
    return Spread(seen, seen, Observations.of(listed, times[listed]), source)


def is_informative(spread: Spread) -> bool:
    return len(spread.report.times) >= 3 and bool(np.ptp(spread.report.times))
