"""Effective distance, for flows between populations: a link is short if it takes a large share.

P_ij is the share of node i's outflow that goes to j. The shortest-path form (Brockmann and Helbing,
2013) adds up 1 − ln P_ij. The random-walk form (Iannelli and others, 2017) counts every route.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from spreadlab.tasks.graph import paths, search
from spreadlab.tasks.graph.links import Links
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations

Form = Literal["shortest_path", "random_walk"]

# Sweeps end when no sum over walks grows by more than this share.
_SETTLED = 1e-11
# Below this, a variance is rounding error.
_FLAT = 1e-12


def effective_distance(
    network_map: NetworkMap, reports: Sequence[Observations], *, form: Form = "shortest_path"
) -> np.ndarray:
    """The correlation of the times with the effective distances from each suspect.

    Observers that a suspect cannot reach are left out, and only the suspects that reach the most
    observers are scored.

    >>> from spreadlab.tasks.graph.network import Network
    >>> path = Network.from_edges(4, np.arange(3), np.arange(1, 4))
    >>> report = Observations.of(np.array([0, 2, 3]), np.array([6, 6, 8]))
    >>> int(effective_distance(NetworkMap(path), [report]).argmax())
    1
    """
    links = network_map.network.outgoing
    scores = np.full((len(reports), len(links.degrees)), -np.inf)
    for row, report in zip(scores, reports, strict=True):
        if len(report.observers) < 2 or not np.ptp(report.times):
            continue
        times = (report.times - report.times.mean()) / report.times.std()
        sums = np.zeros((6, len(row)))
        for block, distances in _distances(links, report.observers, form):
            reached = np.isfinite(distances)
            d, t = np.where(reached, distances, 0), reached * times[block, None]
            sums += [each.sum(axis=0) for each in (reached, d, t, d * d, t * t, d * t)]
        d, t, dd, tt, dt = sums[1:] / np.maximum(sums[0], 1)
        of_d, of_t = dd - d * d, tt - t * t
        scored = (sums[0] == sums[0].max()) & (of_d > _FLAT * dd) & (of_t > _FLAT)
        row[scored] = (dt - d * t)[scored] / np.sqrt((of_d * of_t)[scored])
    return scores


def walk_closeness(links: Links, targets: np.ndarray) -> np.ndarray:
    """exp(−R) from every node to each target, as (N, targets), where R is the random-walk form.

    It is the chance that a walker gets there, if each step kills it with probability 1 − 1/e. That
    equals Z_sj/Z_jj, with Z = (I − P/e)⁻¹.
    """
    steps = _shares(links) / math.e
    closeness = np.zeros((len(links.degrees), len(targets)))
    for block in search.blocks(len(targets), "random walks"):
        part = np.zeros_like(closeness[:, block])
        column_of = np.full(len(part), -1)
        column_of[targets[block]] = np.arange(part.shape[1])
        while _walk_further(links.indptr, links.indices, steps, column_of, part):
            pass
        closeness[:, block] = part
    return closeness


def effective_links(links: Links) -> Links:
    """With the lengths 1 − ln P."""
    return links._replace(lengths=1 - np.log(_shares(links)))


def _shares(links: Links) -> np.ndarray:
    flows = np.ones(len(links.indices)) if links.strengths is None else links.strengths
    return flows / np.bincount(links.owners, flows)[links.owners]


def _distances(links: Links, targets: np.ndarray, form: Form) -> Iterator[tuple[slice, np.ndarray]]:
    """Slices of the targets, each with the distances (targets, N) to them; ∞ if there is no way."""
    turned = links.to_scipy(effective_links(links).lengths).T.tocsr()
    backward = Links(turned.indptr.astype(np.int64), turned.indices, lengths=turned.data)
    for block in search.blocks(len(targets), "distances"):
        if form == "shortest_path":
            yield block, paths.distances(backward, targets[block])
        else:
            with np.errstate(divide="ignore"):
                distances = -np.log(walk_closeness(links, targets[block]).T)
            yield block, distances


@kernel
def _walk_further(
    indptr: np.ndarray,
    indices: np.ndarray,
    steps: np.ndarray,
    column_of: np.ndarray,
    closeness: np.ndarray,
) -> bool:
    """One Gauss–Seidel sweep, which says whether anything still grew.

    Unlike a matrix inverse, it stays sparse, and gives the same bits on any CPU.
    """
    row, growing = np.empty(closeness.shape[1]), False
    for node in range(len(closeness)):
        row[:] = 0
        for arc in range(indptr[node], indptr[node + 1]):
            step, beyond = steps[arc], closeness[indices[arc]]
            for column in range(len(row)):
                row[column] += step * beyond[column]
        if column_of[node] >= 0:
            row[column_of[node]] = 1
        for column in range(len(row)):
            growing |= row[column] > closeness[node, column] * (1 + _SETTLED)
            closeness[node, column] = row[column]
    return growing
