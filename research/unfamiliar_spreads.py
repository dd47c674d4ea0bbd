"""Simulated data of other kinds than the accounts were fitted on, for a blind test.

As in the test on real outbreaks, the source has no row.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import Delaunay

from research.simulated_spreads import Spread
from research.synthetic import village
from spreadlab.tasks.graph.network import Arcs, Network
from spreadlab.tasks.localization.build import connected
from spreadlab.tasks.localization.observations import Observations


def epidemic(
    rng: np.random.Generator, n: int, days: int = 1, seen: str = "flows", anywhere: bool = False
) -> Spread:
    """Between towns in clusters, with flows by the radiation model, and dates to so many `days`.

    The map is of "flows", of "borders", or of the "distances" between neighbours. The source is
    drawn by its people, or `anywhere` alike.
    """
    people = 1e4 * (1 + rng.pareto(1.1, n)).clip(max=1000)
    points = rng.random((n // 10 + 1, 2))[rng.integers(n // 10 + 1, size=n)]
    points += rng.normal(0, 0.1, (n, 2))
    flows = _radiation(people, points) * 10 ** rng.uniform(-3, -2)
    source = int(rng.choice(n, p=None if anywhere else people / people.sum()))

    # Cases grow exponentially, so the first to travel a link leaves after a Gumbel time.
    growth, links = rng.uniform(0.08, 0.25), flows.tocoo()
    waits = rng.exponential(1, links.nnz) * growth * people[links.row] / links.data
    arrivals = dijkstra(csr_array((np.log1p(waits) / growth, links.coords)), indices=source)
    dates = (arrivals + rng.gamma(3, 1 / growth, n) + rng.uniform(0, days)) // days
    dates[dates > np.quantile(dates, rng.uniform(0.4, 1), method="lower")] = np.inf

    if seen == "flows":
        arcs = Arcs(links.row, links.col, links.data * rng.lognormal(0, 0.5, links.nnz))
    else:
        corners = Delaunay(points).simplices
        ends = np.column_stack([corners.ravel(), np.roll(corners, 1, axis=1).ravel()])
        tails, heads = np.unique(np.sort(ends), axis=0).T
        apart = np.linalg.norm(points[tails] - points[heads], axis=1)
        arcs = Arcs(tails, heads, apart if seen == "distances" else None)
    network = Network.from_edges(n, arcs.tails, arcs.heads, given=arcs)
    truth = network.read_as(False, "strength" if seen == "flows" else None)
    return Spread(network, truth, _some_rows(rng, dates, source, 0.5), source)


def _radiation(people: np.ndarray, points: np.ndarray) -> csr_array:
    """Trips (Simini and others, 2012) and their returns; a town keeps its 25 largest flows."""
    rows, columns, trips = [], [], []
    for town, own in enumerate(people):
        others = np.argsort(np.linalg.norm(points - points[town], axis=1))[1:]
        within = own + np.cumsum(people[others])
        flows = own * own * people[others] / within / (within - people[others])
        largest = np.argsort(-flows)[:25]
        rows += [town] * len(largest)
        columns += others[largest].tolist()
        trips += flows[largest].tolist()
    one_way = csr_array((trips, (rows, columns)), shape=(len(people), len(people)))
    return one_way + one_way.T


def retweets(rng: np.random.Generator, listed: float = 1, backwards: bool = False) -> Spread:
    """Among 1,000 users who follow the famous. A share of the retweets is `listed`."""
    n, fame = 1000, 1 + rng.pareto(1.3, 1000)
    followed, follower = rng.choice(n, 8 * n, p=fame / fame.sum()), rng.integers(n, size=8 * n)
    ends = (follower, followed) if backwards else (followed, follower)
    network = Network.from_edges(n, *ends, given=Arcs(*ends))
    truth = Network.from_edges(n, *ends, given=Arcs(followed, follower)).read_as(True)
    links = truth.outgoing
    while True:
        source = int(rng.choice(followed))
        passes = rng.random(len(links.indices)) < rng.uniform(0.04, 0.14)
        delays = np.where(passes, rng.weibull(0.6, len(passes)), np.inf)
        times = dijkstra(links.to_scipy(delays), indices=source)
        rows = np.flatnonzero(np.isfinite(times) & (times > 0) & (rng.random(n) < listed))
        if len(rows) >= 8:
            return Spread(network, truth, Observations.of(rows, times[rows]), source)


def measles(rng: np.random.Generator, share: float) -> Spread:
    """In homes and classes, with a long latent period, days of onset, and contacts off the map."""
    network = connected(village(rng, int(rng.choice([100, 200, 400]))))
    n, latent = network.n_nodes, rng.gamma(40, 0.2, network.n_nodes)
    links = network.with_edges(np.vstack([network.edges, rng.integers(n, size=(n // 2, 2))]))
    tails, heads = links.outgoing.owners, links.indices
    crowd = np.sqrt(links.degrees[tails] * links.degrees[heads])
    while True:
        waits = rng.exponential(crowd / rng.uniform(0.8, 2.5))
        delays = np.where(waits < 6, latent[tails] + waits, np.inf)
        source = int(rng.integers(n))
        times = dijkstra(links.outgoing.to_scipy(delays), indices=source)
        if np.isfinite(times).mean() > 0.3:
            break
    onsets = np.rint(times + latent + rng.gamma(2, 1, n))
    report = _some_rows(rng, onsets, source, share)
    return Spread(network, network, report.without(report.unreached), source)


def _some_rows(
    rng: np.random.Generator, times: np.ndarray, source: int, share: float
) -> Observations:
    rows = np.flatnonzero((rng.random(len(times)) < share) & (np.arange(len(times)) != source))
    return Observations.of(rows, times[rows])
