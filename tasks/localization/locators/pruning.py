"""The two terms of equation 6 without a matrix, by Felsenstein's pruning.

Times on a tree are a Brownian motion with drift. Going from the leaves to the suspect, each node
keeps an estimate of when it was infected, and that estimate's variance in units of σ². Whenever
two estimates meet, the gap between them is an independent normal variable. So the misfit
Q = σ² (t′ − μₛ)ᵀ Λ⁻¹ (t′ − μₛ) is a sum over those meetings, and so is L = ln |Λ / σ²|.

A link of length l takes l times as long as one of length 1: its mean is μl and its variance σ²l².
"""

import math

import numpy as np

from spreadlab.tasks.jit.aligned import aligned
from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.localization.locators.trees import Trees

# Up to this many reports go through a tree side by side, as the lanes of vector instructions.
LANES = 16

# L is kept as a product, which is rescaled before this many more bits could overflow it.
_RESCALE_BITS = 500

# A node's row of estimates, and the running totals, are runs of lanes that start here.
_TIME, _VARIANCE = 0, LANES
_MISFIT, _PRODUCT, _EXPONENT, _MEAN_DELAY = range(0, 4 * LANES, LANES)


def prune(trees: Trees, times: np.ndarray, mean_delays: np.ndarray) -> np.ndarray:
    """Q and L, as (suspects, reports, 2).

    `times` is (observers, reports), with NaN where a report lacks that observer. Such a gap
    changes no bit of the report's result.
    """
    terms = np.empty((len(trees.sizes), len(mean_delays), 2))
    estimates, totals = aligned(trees.n_rows, 2 * LANES), aligned(4 * LANES)
    shapes = trees.links, trees.lengths, trees.sizes, _links_between_rescalings(trees)
    for first in range(0, len(mean_delays), LANES):
        lanes = slice(first, first + LANES)
        given = np.ascontiguousarray(times[:, lanes]), mean_delays[lanes]
        terms[:, lanes] = _prune(*shapes, *given, estimates, estimates, totals)
    return terms


def _links_between_rescalings(trees: Trees) -> int:
    """A power of two. Each link brings a variance: a sum of under 2³¹ squares of lengths."""
    bits = 31 + 2 * max(abs(math.log2(length)) for length in trees.length_range)
    return 2 ** int(math.log2(_RESCALE_BITS / bits))


@kernel
def _prune(
    links: np.ndarray,
    lengths: np.ndarray | None,
    sizes: np.ndarray,
    interval: int,
    times: np.ndarray,
    mean_delays: np.ndarray,
    children: np.ndarray,
    parents: np.ndarray,
    totals: np.ndarray,
) -> np.ndarray:
    """Hand estimates up each suspect's tree, a link at a time and all lanes at once.

    `children` and `parents` are one table. Under two names, the compiler's test that two rows do
    not overlap takes a few instructions; under one, more than the arithmetic.
    """
    n_lanes = len(mean_delays)
    terms = np.empty((len(sizes), n_lanes, 2))
    _start_estimates(children, times)
    for suspect in range(len(sizes)):
        _start_totals(totals, mean_delays)
        parent = np.uint32(0)
        for i in range(sizes[suspect]):
            child, parent = links[suspect, i, 0], links[suspect, i, 1]
            length = 1.0 if lengths is None else lengths[suspect, i]
            for lane in range(n_lanes):
                _hand_up(children, child, parents, parent, length, totals, lane)
                _forget(children, child, lane)
            if i & (interval - 1) == 0:
                _rescale(totals, n_lanes)
        for lane in range(n_lanes):
            _forget(parents, parent, lane)  # The last parent is the suspect.
            terms[suspect, lane, 0] = totals[_MISFIT + lane]
            terms[suspect, lane, 1] = _log_of_product(totals, lane)
    return terms


@inlined
def _start_estimates(estimates: np.ndarray, times: np.ndarray) -> None:
    """An observer knows its time exactly; any other node knows nothing."""
    for row in range(len(estimates)):
        for lane in range(times.shape[1]):
            heard = row < len(times) and not np.isnan(times[row, lane])
            estimates[row, _TIME + lane] = times[row, lane] if heard else 0.0
            estimates[row, _VARIANCE + lane] = 0.0 if heard else np.inf


@inlined
def _start_totals(totals: np.ndarray, mean_delays: np.ndarray) -> None:
    for lane in range(len(mean_delays)):
        totals[_MISFIT + lane], totals[_PRODUCT + lane], totals[_EXPONENT + lane] = 0.0, 1.0, 0.0
        totals[_MEAN_DELAY + lane] = mean_delays[lane]


@inlined
def _hand_up(
    children: np.ndarray,
    child: np.uint32,
    parents: np.ndarray,
    parent: np.uint32,
    length: float,
    totals: np.ndarray,
    lane: int,
) -> None:
    """Move the child's estimate back along one link, and merge it into the parent's.

    A node that knows nothing has infinite variance, and so no weight. That needs no branch.
    """
    time = children[child, _TIME + lane] - totals[_MEAN_DELAY + lane] * length
    variance = children[child, _VARIANCE + lane] + length * length
    own_time, own_variance = parents[parent, _TIME + lane], parents[parent, _VARIANCE + lane]
    own_time = own_time if own_variance < np.inf else time

    gap, gap_variance = time - own_time, variance + own_variance
    weight = 1 / gap_variance
    totals[_MISFIT + lane] += gap * gap * weight
    totals[_PRODUCT + lane] *= gap_variance if gap_variance < np.inf else 1.0

    share = _least(own_variance * weight, 1.0)
    parents[parent, _TIME + lane] = own_time + share * gap
    parents[parent, _VARIANCE + lane] = _least(share * variance, own_variance)


@inlined
def _least(value: float, limit: float) -> float:
    """The limit also stands in for NaN, which ∞ × 0 gives."""
    return value if value < limit else limit


@inlined
def _forget(estimates: np.ndarray, node: np.uint32, lane: int) -> None:
    """Reset a variance for the next suspect. Only an observer's is 0, and its time never moves."""
    estimates[node, _VARIANCE + lane] = 0.0 if estimates[node, _VARIANCE + lane] == 0 else np.inf


@inlined
def _rescale(totals: np.ndarray, n_lanes: int) -> None:
    """Dividing by a power of two is exact, so it does not matter after which link it is done."""
    for lane in range(n_lanes):
        if totals[_PRODUCT + lane] > 2.0**_RESCALE_BITS:
            totals[_PRODUCT + lane] *= 2.0**-_RESCALE_BITS
            totals[_EXPONENT + lane] += _RESCALE_BITS
        elif totals[_PRODUCT + lane] < 2.0**-_RESCALE_BITS:
            totals[_PRODUCT + lane] *= 2.0**_RESCALE_BITS
            totals[_EXPONENT + lane] -= _RESCALE_BITS


@inlined
def _log_of_product(totals: np.ndarray, lane: int) -> float:
    fraction, exponent = math.frexp(totals[_PRODUCT + lane])
    return math.log(2 * fraction) + math.log(2) * (totals[_EXPONENT + lane] + exponent - 1)
