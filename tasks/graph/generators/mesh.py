"""Topîrceanu's mesh: points in the unit square, with chance arcs between those that lie close."""

import math
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from spreadlab.tasks.graph.network import Arcs, Network
from spreadlab.tasks.graph.pairs import MOST_LINKS, check_size, distinct
from spreadlab.tasks.progress import steps

_RADIUS_AT_5000 = 0.06
_LINKS_PER_NODE = 5.4
_TAILS_AT_ONCE = 2048


def mesh(rng: np.random.Generator, *, N: Annotated[int, Ge(2), Le(MOST_LINKS)] = 5000) -> Network:
    """Within a radius, the arc i→j has probability a_i·b_j. The radius is 0.06·√(5000/N)."""
    check_size(N * _LINKS_PER_NODE, "mesh")
    positions = rng.random((N, 2))
    a, b = _bounded_normal(rng, 0.1, N), _bounded_normal(rng, 0.6, N)
    arcs = close_arcs(rng, positions, _RADIUS_AT_5000 * math.sqrt(5000 / N), a, b)
    return Network.from_edges(N, arcs.tails, arcs.heads, given=arcs, positions=positions)


def close_arcs(
    rng: np.random.Generator, positions: np.ndarray, radius: float, a: np.ndarray, b: np.ndarray
) -> Arcs:
    """Each arc i→j no longer than `radius`, with probability a_i·b_j."""
    order, starts, stops = _strips(positions, radius)
    x, y, a, b = positions[order, 0], positions[order, 1], a[order], b[order]
    blocks = []
    for first in steps(range(0, len(order), _TAILS_AT_ONCE), "drawing the mesh"):
        block = slice(first, first + _TAILS_AT_ONCE)
        tails, heads = _picks(rng, starts[block], stops[block], a[block])
        tails += first
        close = (x[tails] - x[heads]) ** 2 + (y[tails] - y[heads]) ** 2 <= radius**2
        picked = distinct((tails << 32 | heads)[close & (tails != heads)])
        tails, heads = picked >> 32, picked & 0xFFFF_FFFF
        accepted = np.flatnonzero(rng.random(len(heads)) < b[heads])
        blocks.append((order[tails[accepted]], order[heads[accepted]]))
    tails, heads = map(np.concatenate, zip(*blocks, strict=True))
    return Arcs(tails, heads)


def _bounded_normal(rng: np.random.Generator, mean: float, count: int) -> np.ndarray:
    """Normal(mean, 1/6), redrawn until it lies between 0 and 1."""
    values = np.empty(0)
    while len(values) < count:
        drawn = rng.normal(mean, 1 / 6, count - len(values))
        values = np.append(values, drawn[(drawn >= 0) & (drawn < 1)])
    return values


def _strips(positions: np.ndarray, radius: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sort the points along strips as wide as the radius, laid end to end with gaps between.

    Returns that order, and for each point in it the (N, 3) starts and stops of the runs that hold
    all its close points: in the strip below, its own, and the strip above.
    """
    stride = 2 + 2 * radius
    along = positions[:, 1] // radius * stride + positions[:, 0]
    order = np.argsort(along).astype(np.int32)
    along = along[order]
    centres = along + np.array([[-stride], [0], [stride]])
    starts, stops = (np.searchsorted(along, centres + reach).T for reach in (-radius, radius))
    return order, starts, stops


def _picks(
    rng: np.random.Generator, starts: np.ndarray, stops: np.ndarray, a: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(i, j), with repeats, such that each j in the runs of i comes up with probability a_i."""
    lengths = stops - starts
    counts = rng.poisson(-np.log1p(-a)[:, None] * lengths)
    tails = np.repeat(np.arange(len(a)), counts.sum(axis=1))
    offsets = rng.random(len(tails)) * np.repeat(lengths, counts.ravel())
    return tails, np.repeat(starts, counts.ravel()) + offsets.astype(np.int64)
