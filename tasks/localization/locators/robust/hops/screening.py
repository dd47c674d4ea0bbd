"""A first look at every node: how well its distances to the observers explain their times."""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph import search
from spreadlab.tasks.graph.neighborhoods import neighbor_sums
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.locators.robust.correlation import (
    correlations,
    significance,
)
from spreadlab.tasks.localization.locators.robust.hops.clock import Clock, read_clock
from spreadlab.tasks.localization.observations import Observations


class Screening(NamedTuple):
    """What the first look found.

    Attributes:
        clues: each one's value at each node.
        correlation: the highest, with mild weights.
        discord: the share of linked observers that heard over 1.5 steps apart.
        assortativity: the correlation of the logarithms of linked nodes' degrees. Where it is high
            the map has a deep fringe, in which a spread lingers before it takes off.
        unevenness: the standard deviation of the logarithm of a node's number of three-link walks.
    """

    clock: Clock
    clues: dict[str, np.ndarray]
    correlation: float
    discord: float
    assortativity: float
    unevenness: float


def screen(network: Network, report: Observations) -> Screening:
    """For a report in which somebody has heard. Time goes as observers × links, memory as N."""
    watchers = np.concatenate([report.observers, report.unreached])
    first = report.observers[report.times == 0]
    from_first = search.totals(network, first)
    hops = (from_first.distance / np.maximum(from_first.reached, 1))[report.observers]
    clock = read_clock(report, hops)

    # Whoever has not heard counts as just late, and so at most just beyond all who have.
    waiting = len(report.unreached)
    times = np.append(clock.times, np.full(waiting, min(clock.as_of, 2 * clock.times.max()) + 1))
    caps = np.append(np.full(len(hops), np.inf), np.full(waiting, hops.max() + 2))
    far = _missing_path(network, watchers[times <= np.sort(times)[: search.WORD][-1]], watchers)
    blocks = search.distance_blocks(network, watchers)
    # Delays add up, so early reports weigh more: mildly in one correlation, steeply in another.
    n_sooner = np.sort(times).searchsorted(times)
    weights = (n_sooner / len(times) + np.array([[0.3], [0.05]])) ** np.array([[-1], [-2]])
    found = correlations(blocks, watchers, times, weights, far, caps)
    fit, early_fit = significance(found, len(watchers))

    is_first, is_watcher, sooner = np.zeros((3, network.n_nodes))
    is_first[first] = is_watcher[watchers] = 1
    sooner[watchers] = n_sooner
    clues = {
        "behind_best_fit": np.log1p(fit.max() - fit),
        "early_fit": early_fit,
        "degree": np.log1p(network.degrees),
        "tied_for_first": is_first * np.log(len(first)),
        "heard_later": is_watcher - is_first,
        "heard_sooner": np.log1p(sooner),
        "hops_to_first": np.log1p(_mean_distance(from_first, len(first), far)),
        "no_path_to_first": (from_first.reached == 0).astype(float),
    }
    discord = _discord(network, report.observers, clock.times)
    walks = neighbor_sums(network, neighbor_sums(network, network.degrees))
    shape = _assortativity(network), np.log1p(walks).std()
    return Screening(clock, clues, found[0].max(), discord, *shape)


def _assortativity(network: Network) -> float:
    logs, degrees = np.log1p(network.degrees), network.degrees
    logs -= (degrees * logs).sum() / max(degrees.sum(), 1)
    # It stays near 0 where degrees hardly vary.
    return (logs * neighbor_sums(network, logs)).sum() / ((degrees * (logs**2 + 0.01)).sum() + 1)


def _discord(network: Network, observers: np.ndarray, times: np.ndarray) -> float:
    """With few links among the observers, it is nearer to 1/4."""
    tails, heads = network.subgraph(observers).edges.T
    return (np.count_nonzero(np.abs(times[tails] - times[heads]) > 1.5) + 0.5) / (len(tails) + 2)


def _missing_path(network: Network, some: np.ndarray, watchers: np.ndarray) -> float:
    """What a missing path counts as. It is probably a long one that the map lacks."""
    if len(network.largest_component) == network.n_nodes:
        return 0.0  # None is missing.
    found = search.totals(network, some)
    pairs = found.reached[watchers].sum() - len(some)
    return 1 + 1.5 * found.distance[watchers].sum() / max(pairs, 1)


def _mean_distance(totals: search.Totals, n_sources: int, far: float) -> np.ndarray:
    return (totals.distance + far * (n_sources - totals.reached)) / n_sources
