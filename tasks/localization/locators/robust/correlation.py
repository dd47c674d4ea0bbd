"""How well each node's distances to the observers explain their times."""

from collections.abc import Iterable

import numpy as np

from spreadlab.tasks.jit.compiled import kernel

# With this many observers, half of what their remoteness explains is taken out.
FEW_OBSERVERS = 5
# Keeps a variance that is 0 on paper clear of rounding errors.
_TINY = 1e-9
# So many nodes' sums stay in the CPU's cache while all the observers are added.
_TILE = 2048


def correlations(
    blocks: Iterable[tuple[slice, np.ndarray]],
    observers: np.ndarray,
    times: np.ndarray,
    weights: np.ndarray,
    far: float,
    caps: np.ndarray,
    levelled: bool = True,
) -> np.ndarray:
    """Each node's correlation of time with distance, for each row of weights and of times.

    Args:
        blocks: slices of the observers, each with the distances (observers, N) to them.
        far: what a missing path counts as.
        caps: the most that a distance to each observer counts as.
        levelled: take out of both sides what an observer's mean distance from the others explains.
            Remote observers are late wherever the source is.
    """
    weights = weights / weights.sum(axis=1, keepdims=True)
    count = len(observers)

    def mean(values: np.ndarray) -> np.ndarray:
        return (weights * values).sum(axis=1, keepdims=True)

    # Two letters name a covariance of time t, distance d and remoteness r.
    t, r, sums = times - mean(times), np.empty(count), np.empty(0)
    for block, distances in blocks:
        if not block.start:
            sums = np.zeros((len(weights), 4, distances.shape[1]))
        among = distances[:, observers]
        r[block] = np.where((among < 0) | (among == np.inf), far, among).mean(axis=1)
        _add_up(distances, far, caps[block], weights[:, block], t[:, block], r[block], sums)
    d, dd, td, rd = sums.transpose(1, 0, 2)
    dd, rd, r = (dd + _TINY) * (1 + _TINY) - d * d, rd - mean(r) * d, r - mean(r)

    taken_out = levelled * count / (count + FEW_OBSERVERS) / (mean(r * r) + _TINY)
    tr = mean(t * r)
    tt = mean(t * t) - taken_out * tr * tr + _TINY
    return (td - taken_out * tr * rd) / np.sqrt(tt * (dd - taken_out * rd * rd))


def significance(correlation: np.ndarray, count: int) -> np.ndarray:
    """(√K − 1)·artanh ρ, with ρ shrunk, since a few times can fit perfectly by chance."""
    return (np.sqrt(count) - 1) * np.arctanh(correlation * (1 - max(count**-3.0, 1e-5)))


@kernel
def _add_up(
    distances: np.ndarray,
    far: float,
    caps: np.ndarray,
    weights: np.ndarray,
    times: np.ndarray,
    remoteness: np.ndarray,
    sums: np.ndarray,
) -> None:
    """For each row of weights, adds to the weighted sums of d, d², t·d and r·d.

    Unlike a matrix product, it gives the same bits on any CPU and any number of threads.
    """
    room = np.empty(_TILE)
    for first in range(0, distances.shape[1], _TILE):
        tile = slice(first, first + _TILE)
        for observer in range(len(distances)):
            cap, found = caps[observer], distances[observer, tile]
            row = room[: len(found)]
            for node in range(len(row)):
                row[node] = min(found[node] if 0 <= found[node] < np.inf else far, cap)
            for i in range(len(sums)):
                weight, t, r = weights[i, observer], times[i, observer], remoteness[observer]
                d, dd = sums[i, 0, tile], sums[i, 1, tile]
                td, rd = sums[i, 2, tile], sums[i, 3, tile]
                for node in range(len(row)):
                    weighted = weight * row[node]
                    d[node] += weighted
                    dd[node] += weighted * row[node]
                for node in range(len(row)):
                    weighted = weight * row[node]
                    td[node] += weighted * t
                    rd[node] += weighted * r
