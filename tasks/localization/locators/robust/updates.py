"""The equations of one step of the filter, as kernels.

Arrays over nodes are (N, lanes). A lane is one guess at the source and at how the map is wrong, and
all lanes share each pass over the links. `waiting` lists the observers that had not heard before
the step, beginning with the `n_heard` that hear during it.
"""

import numpy as np

from spreadlab.tasks.jit.compiled import inlined, kernel

# No event is taken as surer than SURE, nor as less likely than STRAY.
SURE = 1 - 1e-4
STRAY = 1e-7
# A step's pace has a gamma prior of this shape and mean 1.
PACE_SHAPE = 10.0
# No one neighbour accounts for more than this share of an observer's hazard.
MOST_BLAME = 0.95
# Where a product of likelihood ratios is cut off, since a hub's could overflow.
GREATEST_RATIO = 1e30


@kernel
def exposures(
    active: np.ndarray,
    reach: np.ndarray,
    mapped: np.ndarray,
    hidden: np.ndarray,
    escape: np.ndarray,
    pressure: np.ndarray,
) -> None:
    """Fills `escape`, the chance that each node spares a neighbour on the map, and `pressure`.

    Node i has a share reach[i] of the hidden links, which bring it reach[i]·pressure infections.
    """
    lanes = active.shape[1]
    total = np.zeros(lanes)
    for node in range(len(reach)):
        share = reach[node]
        for lane in range(lanes):
            total[lane] += share * active[node, lane]
            escape[node, lane] = 1 - mapped[lane] * active[node, lane]
    for lane in range(lanes):
        pressure[lane] = hidden[lane] * total[lane]


@kernel
def predict(
    indptr: np.ndarray,
    indices: np.ndarray,
    nodes: np.ndarray,
    reach: np.ndarray,
    escape: np.ndarray,
    pressure: np.ndarray,
    hazard: np.ndarray,
) -> None:
    """Fills `hazard`: the chance that each of the nodes, if susceptible, is infected now."""
    lanes = hazard.shape[1]
    spared = np.empty(lanes)
    for node in nodes:
        share = reach[node]
        for lane in range(lanes):
            spared[lane] = 1 / (1 + STRAY + share * pressure[lane])
        for arc in range(indptr[node], indptr[node + 1]):
            neighbor = indices[arc]
            for lane in range(lanes):
                spared[lane] *= escape[neighbor, lane]
        for lane in range(lanes):
            hazard[node, lane] = SURE * (1 - spared[lane])


@inlined
def _at_pace(hazard: float, pace: float) -> float:
    """The hazard with its odds multiplied by the pace."""
    return pace * hazard / (pace * hazard + 1 - hazard)


@kernel
def refine_pace(waiting: np.ndarray, n_heard: int, hazard: np.ndarray, pace: np.ndarray) -> None:
    """One Newton step towards the likeliest pace, given how many observers heard.

    Luck in the first steps speeds up or slows down all later ones. Without a pace to absorb it,
    every observer would count that one accident against the suspect.
    """
    lanes = hazard.shape[1]
    mean, variance = np.zeros(lanes), np.zeros(lanes)
    for node in waiting:
        for lane in range(lanes):
            chance = _at_pace(hazard[node, lane], pace[lane])
            mean[lane] += chance
            variance[lane] += chance * (1 - chance)
    for lane in range(lanes):
        slope = n_heard - mean[lane] + PACE_SHAPE * (1 - pace[lane])
        move = slope / (variance[lane] + PACE_SHAPE * pace[lane])
        # Both are exp(move) to first order, but do not overshoot.
        pace[lane] *= 1 + move if move > 0 else 1 / (1 - move)


@kernel
def score(
    waiting: np.ndarray,
    n_heard: int,
    hazard: np.ndarray,
    pace: np.ndarray,
    log_likelihood: np.ndarray,
) -> None:
    """Adds the log-probability of the pace, and of what each waiting observer did."""
    lanes = hazard.shape[1]
    product = np.ones(lanes)
    for i in range(len(waiting)):
        node = waiting[i]
        for lane in range(lanes):
            chance = _at_pace(hazard[node, lane], pace[lane])
            product[lane] *= chance if i < n_heard else 1 - chance
        # Logarithms are slow, and sixteen factors cannot underflow.
        if i % 16 == 15:
            for lane in range(lanes):
                log_likelihood[lane] += np.log(product[lane])
                product[lane] = 1
    for lane in range(lanes):
        of_pace = PACE_SHAPE * (np.log(pace[lane]) - pace[lane] + 1)
        log_likelihood[lane] += np.log(product[lane]) + of_pace


@kernel
def blame(
    indptr: np.ndarray,
    indices: np.ndarray,
    waiting: np.ndarray,
    n_heard: int,
    hazard: np.ndarray,
    pace: np.ndarray,
    mapped: np.ndarray,
    escape: np.ndarray,
    ratio: np.ndarray,
) -> None:
    """Multiplies `ratio` by how much likelier the observers' doings are if each node is active."""
    lanes = hazard.shape[1]
    chance = np.empty(lanes)
    for node in waiting[:n_heard]:
        for lane in range(lanes):
            chance[lane] = _at_pace(hazard[node, lane], pace[lane])
        for arc in range(indptr[node], indptr[node + 1]):
            neighbor = indices[arc]
            for lane in range(lanes):
                without = 1 - (1 - chance[lane]) / escape[neighbor, lane]
                without = max(without, (1 - MOST_BLAME) * chance[lane])
                ratio[neighbor, lane] *= 1 + mapped[lane] * (1 - without) / without
    for node in waiting[n_heard:]:
        for arc in range(indptr[node], indptr[node + 1]):
            neighbor = indices[arc]
            for lane in range(lanes):
                ratio[neighbor, lane] *= 1 - mapped[lane]


@kernel
def correct(
    unwatched: np.ndarray, ratio: np.ndarray, susceptible: np.ndarray, active: np.ndarray
) -> None:
    """Bayes' rule, for each node that is not an observer."""
    lanes = active.shape[1]
    for node in unwatched:
        for lane in range(lanes):
            before = SURE * active[node, lane]
            after = before * min(ratio[node, lane], GREATEST_RATIO)
            scale = 1 / (1 - before + after)
            susceptible[node, lane] *= scale
            active[node, lane] = after * scale


@kernel
def infect(
    unwatched: np.ndarray,
    heard: np.ndarray,
    hazard: np.ndarray,
    pace: np.ndarray,
    staying: np.ndarray,
    susceptible: np.ndarray,
    active: np.ndarray,
) -> None:
    """Moves on a step: earlier activity fades, and the newly infected become active."""
    lanes = active.shape[1]
    for node in range(len(active)):
        for lane in range(lanes):
            active[node, lane] *= staying[lane]
    for node in unwatched:
        for lane in range(lanes):
            infected = susceptible[node, lane] * _at_pace(hazard[node, lane], pace[lane])
            susceptible[node, lane] -= infected
            active[node, lane] += infected
    for node in heard:
        for lane in range(lanes):
            active[node, lane] = 1
