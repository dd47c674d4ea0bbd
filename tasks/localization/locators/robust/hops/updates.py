"""The equations of one step of the filter, as kernels.

Arrays over nodes are (N, lanes). A lane is one guess at the source and at how the map is wrong, and
all lanes share each pass over the links. `waiting` lists the observers that had not heard before
the step, ending with the `n_heard` that hear during it. Sums over nodes are taken in double
precision, so that their order, and with it the nodes' names, leaves no trace.
"""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.jit.lanes import (
    WIDTH,
    Lanes,
    at_least,
    at_most,
    load,
    narrowed,
    store,
    where,
    widened,
)
from spreadlab.tasks.jit.prefetch import prefetch
from spreadlab.tasks.localization.locators.robust.hops.likely_links import LikelyLinks

# No event is taken as surer than SURE, nor as less likely than STRAY.
SURE = 1 - 1e-4
STRAY = 1e-7
# Keeps probabilities clear of denormal numbers, which are slow.
_FLOOR = 1e-12
# On a larger network, a node's neighbours are fetched from memory some nodes before its turn.
_NODES_IN_CACHE, _AHEAD = 50_000, 4

# The rows of `rates`: β, hβ for each arc on the map, and κ for each kind of false link.
BETA, HIDDEN, FALSE_ALIKE, FALSE_BY_DEGREE = range(4)


class Belief(NamedTuple):
    """The probability that each node is susceptible, and that it is *active*.

    An active node is infected, and has yet to pass the infection along a given real link.
    """

    susceptible: np.ndarray
    active: np.ndarray


@kernel
def expose(
    links: LikelyLinks,
    rates: np.ndarray,
    active: np.ndarray,
    nearby: np.ndarray,
    exposure: np.ndarray,
) -> None:
    """Fills `exposure`: how many infections the hidden links bring to each node in this step."""
    indptr, indices, reach, closure, _, _ = links
    nothing = load(rates, HIDDEN) * 0
    in_all = widened(nothing)
    for node in range(len(reach)):
        in_all = in_all + load(active, node) * reach[node]
    by_degree = (1 - closure) * max(len(indices), len(reach))
    pressure = narrowed(in_all) * load(rates, HIDDEN) * by_degree
    for node in range(len(reach)):
        store(exposure, node, pressure * reach[node] + STRAY)
    if closure:
        for node in range(len(reach)):
            others = max(float(indptr[node + 1] - indptr[node]) - 1, 1.0)
            around = _add_neighbors(indptr, indices, active, node, nothing)
            store(nearby, node, around * load(rates, HIDDEN) * (closure / others))
        for node in range(len(reach)):
            total = _add_neighbors(indptr, indices, nearby, node, load(exposure, node))
            store(exposure, node, total)


@inlined
def _add_neighbors(
    indptr: np.ndarray, indices: np.ndarray, rows: np.ndarray, node: int, start: Lanes
) -> Lanes:
    total = widened(start)
    for arc in range(indptr[node], indptr[node + 1]):
        total = total + load(rows, indices[arc])
    return narrowed(total)


@inlined
def _one_in(rates: np.ndarray, oddity: np.ndarray, arc: int) -> Lanes:
    """1/q, where q is the probability that this link is real."""
    alike, by_degree = load(rates, FALSE_ALIKE), load(rates, FALSE_BY_DEGREE)
    return 1 + alike * oddity[0, arc] + by_degree * oddity[1, arc]


@inlined
def _crossing(beta: Lanes, one_in: Lanes, susceptible: Lanes, active: Lanes) -> Lanes:
    """The chance that a link passes the infection on now, given that it has not yet."""
    return at_most(beta * active / (one_in - 1 + susceptible + active), SURE)


@inlined
def _hazard(
    links: LikelyLinks, rates: np.ndarray, belief: Belief, exposure: Lanes, node: int
) -> Lanes:
    """The chance that the node, if susceptible, is infected now."""
    hazard = widened(exposure / (1 + exposure))
    for arc in range(links.indptr[node], links.indptr[node + 1]):
        neighbor = links.indices[arc]
        susceptible, active = load(belief.susceptible, neighbor), load(belief.active, neighbor)
        one_in = _one_in(rates, links.oddity, arc)
        hazard = hazard + _crossing(load(rates, BETA), one_in, susceptible, active) * (1 - hazard)
    return narrowed(hazard) * SURE


@kernel
def predict(
    links: LikelyLinks,
    rates: np.ndarray,
    belief: Belief,
    exposure: np.ndarray,
    nodes: np.ndarray,
    hazards: np.ndarray,
) -> None:
    """Fills `hazards` for these nodes."""
    for place, node in enumerate(nodes):
        if len(hazards) > _NODES_IN_CACHE and place + _AHEAD < len(nodes):
            later = nodes[place + _AHEAD]
            for arc in range(links.indptr[later], links.indptr[later + 1]):
                prefetch(belief.susceptible, links.indices[arc])
                prefetch(belief.active, links.indices[arc])
        store(hazards, node, _hazard(links, rates, belief, load(exposure, node), node))


@inlined
def _at_pace(hazard: Lanes, pace: Lanes) -> Lanes:
    """The hazard with its odds multiplied by the pace."""
    return pace * hazard / (pace * hazard + (1 - hazard))


@kernel
def fit_pace(
    waiting: np.ndarray, n_heard: int, hazards: np.ndarray, shape: float, paces: np.ndarray
) -> None:
    """Two Newton steps towards the likeliest pace, under a gamma prior of this shape and mean 1.

    Luck in the first steps speeds up or slows down all later ones. Without a pace to absorb it,
    every observer would count that one accident against the suspect.
    """
    paces[:] = 1
    pace = load(paces, 0)
    for _ in range(2):
        mean = variance = widened(pace * 0)
        for node in waiting:
            chance = _at_pace(load(hazards, node), pace)
            mean, variance = mean + chance, variance + chance * (1 - chance)
        move = (n_heard - narrowed(mean) + shape * (1 - pace)) / (narrowed(variance) + shape * pace)
        # Both are exp(move) to first order, but do not overshoot.
        pace = pace * where(move > 0, 1 + move, 1 / (1 - move))
    store(paces, 0, pace)


@kernel
def observe(
    links: LikelyLinks,
    rates: np.ndarray,
    belief: Belief,
    exposure: np.ndarray,
    waiting: np.ndarray,
    n_heard: int,
    is_watched: np.ndarray,
    paces: np.ndarray,
    hazards: np.ndarray,
) -> None:
    """Takes the observers one by one: fills in its hazard, then corrects its neighbours by Bayes.

    So two observers that hear from one unlikely neighbour are one surprise, and not two.
    """
    beta, pace = load(rates, BETA), load(paces, 0)
    for place, node in enumerate(waiting):
        hazard = _hazard(links, rates, belief, load(exposure, node), node)
        store(hazards, node, hazard)
        for arc in range(links.indptr[node], links.indptr[node + 1]):
            neighbor = links.indices[arc]
            if is_watched[neighbor]:
                continue
            susceptible, active = load(belief.susceptible, neighbor), load(belief.active, neighbor)
            one_in = _one_in(rates, links.oddity, arc)
            if place < len(waiting) - n_heard:
                passing = beta * SURE / one_in
                scale = 1 / (1 - passing * active)
                susceptible, active = susceptible * scale, active * (1 - passing) * scale
            else:
                crossing = _crossing(beta, one_in, susceptible, active)
                blame = _blame(crossing, hazard, pace)
                scale = (1 - blame) / (1 - crossing)
                susceptible = susceptible * scale
                active = blame + at_least(active - crossing, 0) * scale
                total = at_least(susceptible + active, 1)
                susceptible, active = susceptible / total, active / total
            store(belief.susceptible, neighbor, at_least(susceptible, _FLOOR))
            store(belief.active, neighbor, at_least(active, _FLOOR))


@inlined
def _blame(crossing: Lanes, hazard: Lanes, pace: Lanes) -> Lanes:
    """The probability that an observer heard by one link and no other."""
    others = _at_pace(at_least(hazard - crossing, 0) / (1 - crossing), pace)
    alone = _at_pace(crossing, pace) * (1 - others)
    return alone / (others + alone + _FLOOR)


@kernel
def score(
    waiting: np.ndarray,
    n_heard: int,
    hazards: np.ndarray,
    shape: float,
    paces: np.ndarray,
    total: np.ndarray,
) -> None:
    """Adds to `total` the log-probability of the pace, and of what each waiting observer did."""
    for lane in range(WIDTH):
        pace = np.float64(paces[0, lane])
        total[lane] += shape * (np.log(pace) - pace + 1)
    product, factor = np.ones(WIDTH), np.empty_like(paces)
    for place, node in enumerate(waiting):
        chance = _at_pace(load(hazards, node), load(paces, 0))
        store(factor, 0, at_least(1 - chance if place < len(waiting) - n_heard else chance, _FLOOR))
        for lane in range(WIDTH):
            product[lane] *= factor[0, lane]
        # Logarithms are slow, and 24 factors cannot underflow.
        if place % 24 == 23 or place == len(waiting) - 1:
            for lane in range(WIDTH):
                total[lane] += np.log(product[lane])
                product[lane] = 1


@kernel
def infect(
    rates: np.ndarray,
    belief: Belief,
    heard: np.ndarray,
    is_watched: np.ndarray,
    hazards: np.ndarray,
    paces: np.ndarray,
) -> None:
    """Moves on a step: earlier activity fades, and the newly infected become active."""
    staying, pace = 1 - load(rates, BETA), load(paces, 0)
    for node in range(len(is_watched)):
        active = load(belief.active, node) * staying
        if not is_watched[node]:
            susceptible = load(belief.susceptible, node)
            infected = susceptible * _at_pace(load(hazards, node), pace)
            store(belief.susceptible, node, at_least(susceptible - infected, _FLOOR))
            active = active + infected
        store(belief.active, node, at_least(active, _FLOOR))
    for node in heard:
        belief.susceptible[node], belief.active[node] = 0, 1
