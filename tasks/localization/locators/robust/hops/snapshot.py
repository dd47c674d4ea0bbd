"""Clues to the source of a snapshot: how deep each node lies among the infected."""

import math

import numpy as np

from spreadlab.tasks.graph import search
from spreadlab.tasks.graph.neighborhoods import neighbor_sums
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import UNREACHED
from spreadlab.tasks.localization.locators.robust.correlation import correlations
from spreadlab.tasks.localization.observations import Observations

# Distances are measured to at most this many of the infected, evenly picked.
_MOST_SEARCHES = 1024


def snapshot_clues(network: Network, report: Observations) -> dict[str, np.ndarray]:
    """Each clue's value at each node. Paths avoid the uninfected.

    A node that has spared many of its neighbours was infected late, so that stands in for a time.
    """
    status = np.zeros((2, network.n_nodes))
    status[0, report.observers] = status[1, report.unreached] = 1
    caught, spared = (neighbor_sums(network, row) for row in status)
    spared_share = (spared + status[1].sum() / status.sum() / 2) / (caught + spared + 0.5)

    nodes = np.flatnonzero(status[1] == 0)
    infected = report.observers[:: math.ceil(len(report.observers) / _MOST_SEARCHES)]
    passable, targets = network.subgraph(nodes), nodes.searchsorted(infected)
    reached, _, farthest = search.totals(passable, targets)
    far, uncapped = float(farthest.max() + 1), np.full(len(targets), np.inf)
    farthest[reached < reached.max()] = far
    blocks = search.distance_blocks(passable, targets)
    lateness = np.array([spared[infected], spared_share[infected]])
    by_count, by_share = math.sqrt(len(targets)) * correlations(
        blocks, targets, lateness, np.ones_like(lateness), far, uncapped, levelled=False
    )
    by_paths = {
        "fit": by_count,
        "behind_best_fit": np.log1p(by_share.max() - by_share),
        "jordan_centre": farthest == farthest.min(),
        "off_centre": np.log1p(farthest - farthest.min()),
    }
    clues = {"spared": np.log1p(spared), "surroundings": _surroundings(network, status)}
    for name, values in by_paths.items():
        clues[name] = np.zeros(network.n_nodes)
        clues[name][nodes] = values
    return clues


def _surroundings(network: Network, status: np.ndarray) -> np.ndarray:
    """The log-odds that a short random walk from each node ends among the infected."""
    floors = 0.01 * status.mean(axis=1, keepdims=True) + 1e-12
    for _ in range(2):
        ahead = [neighbor_sums(network, row) / np.maximum(network.degrees, 1) for row in status]
        status = (status + 3 * np.array(ahead)) / 4
    return np.subtract(*np.log(status + floors))


def snapshot_evidence(network: Network, report: Observations, suspect: int) -> float:
    """The log Bayes factor of a share of infected for each distance from the suspect, against one.

    The suspect was picked from N, and pays for it.
    """
    hops = search.distances(network, np.array([suspect]))[0] - UNREACHED
    infected, uninfected = (
        np.bincount(hops[group], minlength=hops.max() + 1)
        for group in (report.observers, report.unreached)
    )
    by_distance = sum(map(_log_likelihood, infected, uninfected))
    pooled = _log_likelihood(infected.sum(), uninfected.sum())
    return by_distance - pooled - math.log(network.n_nodes)


def _log_likelihood(infected: int, uninfected: int) -> float:
    """Of these states in a given order, if the share of infected has Jeffreys' prior."""
    numerator = math.lgamma(infected + 0.5) + math.lgamma(uninfected + 0.5)
    return numerator - math.lgamma(infected + uninfected + 1) - math.log(math.pi)
