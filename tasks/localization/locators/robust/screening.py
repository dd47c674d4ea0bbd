"""A first look at every node: how well its distances to the observers explain their times."""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph import search
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import UNREACHED
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.localization.locators.robust.clock import Clock, read_clock
from spreadlab.tasks.localization.observations import Observations

# Keeps a variance that is 0 on paper, or a correlation that is 1, clear of rounding errors.
_TINY = 1e-9
# So many nodes' sums stay in the CPU's cache while all the observers are added.
_TILE = 2048


class Screening(NamedTuple):
    """The report's clock, each clue's value at each node, and two measures of the whole report.

    `correlation` is the highest plain one, and `discord` is from `_discord`.
    """

    clock: Clock
    clues: dict[str, np.ndarray]
    correlation: float
    discord: float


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
    plain, early = correlations(network, watchers, times, far, caps)

    is_first, is_watcher, sooner = np.zeros((3, network.n_nodes))
    is_first[first] = is_watcher[watchers] = 1
    sooner[watchers] = np.searchsorted(np.sort(times), times)
    fit = _significance(plain, len(watchers))
    clues = {
        "fit": fit,
        "behind_best_fit": np.log1p(fit.max() - fit),
        "early_fit": _significance(early, len(watchers)),
        "degree": np.log1p(network.degrees),
        "tied_for_first": is_first * np.log(len(first)),
        "heard_later": is_watcher - is_first,
        "heard_sooner": np.log1p(sooner),
        "hops_to_first": np.log1p(_mean_distance(from_first, len(first), far)),
        "no_path_to_first": (from_first.reached == 0).astype(float),
    }
    return Screening(clock, clues, plain.max(), _discord(network, report.observers, clock.times))


def _discord(network: Network, observers: np.ndarray, times: np.ndarray) -> float:
    """The share of linked observers that heard over 1.5 steps apart; with few, nearer to 1/4."""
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


def correlations(
    network: Network,
    watchers: np.ndarray,
    times: np.ndarray,
    far: float,
    caps: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's correlation of time with distance: the plain one, and one for early reports.

    Two letters name a covariance of time t, distance d and remoteness r.
    """
    count = len(times)
    even = np.full(count, 1 / count)
    early = (np.searchsorted(np.sort(times), times) / count + 0.05) ** -2
    early /= early.sum()
    t, early_t, remoteness = _centered(times, even), _centered(times, early), np.empty(count)

    factors = np.column_stack([even, even * t, early, early * early_t, early])
    square_factors = np.column_stack([even, early])
    sums, squares = np.zeros((5, network.n_nodes)), np.zeros((2, network.n_nodes))
    for block, distances in search.distance_blocks(network, watchers):
        among = distances[:, watchers]
        remoteness[block] = np.where(among == UNREACHED, far, among).mean(axis=1)
        factors[block, -1] *= remoteness[block]
        _add_up(distances, far, caps[block], factors[block], square_factors[block], sums, squares)
    mean_d, td, early_mean_d, early_td, rd = sums
    rd -= (early * remoteness).sum() * early_mean_d
    r = _centered(remoteness, early)
    dd, early_dd = (squares + _TINY) * (1 + _TINY) - np.array([mean_d, early_mean_d]) ** 2

    # Remote observers are late wherever the source is. With few, that is only partly taken out.
    taken_out = count / (count + 5) / ((early * r * r).sum() + _TINY)
    tr = (early * early_t * r).sum()
    early_td -= taken_out * tr * rd
    early_dd -= taken_out * rd * rd
    tt, early_tt = (even * t * t).sum(), (early * early_t * early_t).sum() - taken_out * tr * tr
    return td / np.sqrt((tt + _TINY) * dd), early_td / np.sqrt((early_tt + _TINY) * early_dd)


def _centered(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return values - (weights * values).sum()


def _significance(correlation: np.ndarray, count: int) -> np.ndarray:
    """(√K − 1)·artanh ρ, with ρ shrunk, since a few times can fit perfectly by chance."""
    return (np.sqrt(count) - 1) * np.arctanh(correlation * (1 - max(count**-3.0, 1e-5)))


@kernel
def _add_up(
    distances: np.ndarray,
    far: float,
    caps: np.ndarray,
    factors: np.ndarray,
    square_factors: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Adds factorsᵀ·d to `sums` and square_factorsᵀ·d² to `squares`, for (observers, N) distances.

    Unlike a matrix product, it gives the same bits on any CPU and any number of threads.
    """
    room = np.empty(_TILE)
    for first in range(0, distances.shape[1], _TILE):
        tile = slice(first, first + _TILE)
        for observer in range(len(distances)):
            cap, hops = caps[observer], distances[observer, tile]
            row = room[: len(hops)]
            for node in range(len(row)):
                row[node] = min(far if hops[node] == UNREACHED else hops[node], cap)
            for i in range(len(sums)):
                factor, total = factors[observer, i], sums[i, tile]
                for node in range(len(row)):
                    total[node] += factor * row[node]
            for i in range(len(squares)):
                factor, total = square_factors[observer, i], squares[i, tile]
                for node in range(len(row)):
                    total[node] += factor * row[node] * row[node]
