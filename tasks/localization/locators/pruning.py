"""The two terms of equation 6 without a matrix, by Felsenstein's pruning.

Times on a tree are a Brownian motion with drift. Going from the leaves to the suspect, each node
keeps an estimate of when it was infected, and that estimate's variance in units of σ². Whenever
two estimates meet, the gap between them is an independent normal variable. So the misfit
Q = σ² (t′ − μₛ)ᵀ Λ⁻¹ (t′ − μₛ) is a sum over those meetings, and so is L = ln |Λ / σ²|.

A link of length l takes l times as long as one of length 1: its mean is μl and its variance σ²l².
"""

import math

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.paths import links_on_paths
from spreadlab.tasks.jit.aligned import aligned
from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.jit.lanes import (
    HALF,
    WIDTH,
    Lanes,
    at_least,
    at_most,
    load,
    load_half,
    store,
    truths,
    where,
)
from spreadlab.tasks.localization.locators.trees import Trees

# L is kept as a product, which is rescaled before this many more bits could overflow it.
_RESCALE_BITS = 500
# Without lengths a variance is below 2³¹, so the product is safe for this many links.
_LINKS_BETWEEN_RESCALINGS = 16
# Past this, the square of one length would overflow it.
LONGEST = 1e70


def prune(trees: Trees, times: np.ndarray, mean_delays: np.ndarray) -> np.ndarray:
    """Q and L, as (suspects, reports, 2).

    `times` is (observers, reports), with NaN where a report lacks that observer. Such a gap
    changes no bit of the report's result.
    """
    terms = np.empty((len(trees.sizes), len(mean_delays), 2))
    _prune(trees.links, trees.sizes, times, mean_delays, aligned(2 * trees.n_rows, HALF), terms)
    return terms


def prune_by_length(
    network: Network,
    suspects: np.ndarray,
    observers: np.ndarray,
    times: np.ndarray,
    mean_delays: np.ndarray,
) -> np.ndarray:
    """The same where links have lengths, for at most `WIDTH` suspects."""
    links, lengths = links_on_paths(network, suspects, observers), network.incoming.lengths
    assert lengths is not None
    terms, estimates = np.empty((WIDTH, len(mean_delays), 2)), aligned(2 * network.n_nodes, WIDTH)
    _prune_side_by_side(links, lengths, observers, times, mean_delays, estimates, terms)
    return terms[: len(suspects)]


@kernel
def _prune(
    links: np.ndarray,
    sizes: np.ndarray,
    times: np.ndarray,
    mean_delays: np.ndarray,
    estimates: np.ndarray,
    terms: np.ndarray,
) -> None:
    """One tree after another, with a lane for each report.

    Rows 2i and 2i + 1 of `estimates` hold the time of node i and its variance.
    """
    means, totals = np.zeros((1, HALF)), np.zeros((3, HALF))
    zeros = load_half(totals, 0)
    for first in range(0, len(mean_delays), HALF):
        n_lanes = min(HALF, len(mean_delays) - first)
        for node in range(len(estimates) // 2):
            _know(estimates, node, zeros + np.nan)
        for observer in range(len(times)):
            for lane in range(HALF):
                totals[0, lane] = times[observer, first + min(lane, n_lanes - 1)]
            _know(estimates, observer, load_half(totals, 0))
        for lane in range(n_lanes):
            means[0, lane] = mean_delays[first + lane]
        mean = load_half(means, 0)
        for suspect in range(len(sizes)):
            misfit, product, exponent, parent = zeros, zeros + 1, zeros, 0
            for i in range(sizes[suspect]):
                child, parent = 2 * links[suspect, i, 0], 2 * links[suspect, i, 1]
                time, variance = load_half(estimates, child), load_half(estimates, child + 1)
                own = load_half(estimates, parent), load_half(estimates, parent + 1)
                store(estimates, child + 1, _forgotten(variance))
                term, factor = _merge(estimates, parent, own, time - mean, variance + 1)
                misfit, product = misfit + term, product * factor
                if i % _LINKS_BETWEEN_RESCALINGS == 0:
                    product, exponent = _rescaled(product, exponent)
            # The last parent is the suspect.
            store(estimates, parent + 1, _forgotten(load_half(estimates, parent + 1)))
            _write_terms(misfit, product, exponent, totals, terms[suspect, first : first + n_lanes])


@kernel
def _prune_side_by_side(
    links: np.ndarray,
    lengths: np.ndarray,
    observers: np.ndarray,
    times: np.ndarray,
    mean_delays: np.ndarray,
    estimates: np.ndarray,
    terms: np.ndarray,
) -> None:
    """One report after another, with a lane for each tree: trees by length share most links."""
    totals = np.zeros((3, WIDTH))
    zeros = load(totals, 0)
    for report, mean in enumerate(mean_delays):
        for node in range(len(estimates) // 2):
            _know(estimates, node, zeros + np.nan)
        for row, observer in enumerate(observers):
            _know(estimates, observer, zeros + times[row, report])
        misfit, product, exponent = zeros, zeros + 1, zeros
        for i in range(len(links)):
            child, parent, length = 2 * links[i, 0], 2 * links[i, 1], lengths[links[i, 2]]
            time = load(estimates, child) - mean * length
            variance = where(truths(links[i, 3]), load(estimates, child + 1), np.inf)
            own = load(estimates, parent), load(estimates, parent + 1)
            term, factor = _merge(estimates, parent, own, time, variance + length * length)
            misfit = misfit + term
            product, exponent = _rescaled(product * factor, exponent)
        _write_terms(misfit, product, exponent, totals, terms[:, report])


@inlined
def _know(estimates: np.ndarray, node: int, heard: Lanes) -> None:
    """An observer knows its time exactly. Any other node, with NaN, knows nothing."""
    known = where(heard < np.inf, heard, 0.0)
    store(estimates, 2 * node, known)
    store(estimates, 2 * node + 1, where(heard < np.inf, known - known, np.inf))


@inlined
def _merge(
    estimates: np.ndarray, parent: int, own: tuple[Lanes, Lanes], time: Lanes, variance: Lanes
) -> tuple[Lanes, Lanes]:
    """Merge an estimate into the parent's `own`, and return the gap's misfit and its variance.

    One that knows nothing has infinite variance, and so no weight. That needs no branch, since
    `at_most` gives its bound for the NaN of ∞ × 0.
    """
    own_time, own_variance = where(own[1] < np.inf, own[0], time), own[1]
    gap, gap_variance = time - own_time, variance + own_variance
    weight = 1 / gap_variance
    share = at_most(own_variance * weight, 1.0)
    store(estimates, parent, own_time + share * gap)
    store(estimates, parent + 1, at_most(share * variance, own_variance))
    return gap * gap * weight, where(gap_variance < np.inf, gap_variance, 1.0)


@inlined
def _forgotten(variance: Lanes) -> Lanes:
    """For the next suspect: ∞, but for an observer's 0. Its time never moves."""
    return at_least(variance * np.inf, 0.0)


@inlined
def _rescaled(product: Lanes, exponent: Lanes) -> tuple[Lanes, Lanes]:
    """Dividing by a power of two is exact, so it does not matter after which link it is done."""
    large, small = 2.0**_RESCALE_BITS, 2.0**-_RESCALE_BITS
    is_large, is_small = product > large, product < small
    scaled = where(is_large, product * small, where(is_small, product * large, product))
    up, down = exponent + _RESCALE_BITS, exponent - _RESCALE_BITS
    return scaled, where(is_large, up, where(is_small, down, exponent))


@inlined
def _write_terms(
    misfit: Lanes, product: Lanes, exponent: Lanes, scratch: np.ndarray, terms: np.ndarray
) -> None:
    """Q and L for each lane, where L is the logarithm of product × 2^exponent."""
    store(scratch, 0, misfit)
    store(scratch, 1, product)
    store(scratch, 2, exponent)
    for lane in range(len(terms)):
        fraction, power = math.frexp(scratch[1, lane])
        terms[lane, 0] = scratch[0, lane]
        terms[lane, 1] = math.log(2 * fraction) + math.log(2) * (scratch[2, lane] + power - 1)
