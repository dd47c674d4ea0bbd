"""A close look at the likeliest suspects, under the errors of the map that fit best."""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.jit.lanes import WIDTH
from spreadlab.tasks.localization.locators.robust.filtering import Hypothesis
from spreadlab.tasks.localization.locators.robust.likelihood import HearingOrder
from spreadlab.tasks.localization.locators.robust.screening import Screening
from spreadlab.tasks.localization.observations import Observations
from spreadlab.tasks.progress import steps

# (q, h, by degree). The first four stand for all while β is sought.
_MAP_ERRORS = [
    *[(0.99, 0.01, False), (0.6, 0.01, False), (0.99, 0.5, False), (0.57, 0.43, True)],
    *[(0.8, 0.01, False), (0.4, 0.01, False), (0.25, 0.01, False), (0.5, 0.25, False)],
    *[(0.99, 0.2, False), (0.99, 1.0, False), (0.99, 1.8, False), (0.88, 0.12, True)],
    *[(0.75, 0.25, True), (0.4, 0.6, True), (0.7, 0.8, True), (0.4, 1.3, True)],
]
_BETAS = (0.25, 0.5, 0.75, 0.95)
_HYPOTHESES_KEPT = 2
# A filter runs ahead of the typical spread from one node, so β and h are cut to these shares.
_SLOWER, _FEWER_HIDDEN = 0.88, 0.6

_MOST_SUSPECTS = 64
# Suspects times links. A larger network gets fewer suspects, down to one set of lanes.
_MOST_WORK = 20_000_000
# Differences below these come of rounding, which depends on how the nodes are numbered.
_SAME_PRIOR, _SAME_LIKELIHOOD = 1e-6, 1e-3


class Shortlist(NamedTuple):
    """Some nodes, each clue's value at each of them, and the log Bayes factor against chance."""

    suspects: np.ndarray
    clues: dict[str, np.ndarray]
    evidence: float


def examine(
    network: Network, report: Observations, screening: Screening, log_prior: np.ndarray
) -> Shortlist:
    """Filter from a blend of all nodes to choose the hypotheses, then from each suspect."""
    likelihood = HearingOrder(network, report, screening.clock)
    hypotheses, of_blend = _best_hypotheses(likelihood, log_prior, screening.clock.beta)
    room = np.clip(_MOST_WORK // (network.n_edges + 1) // WIDTH * WIDTH, WIDTH, _MOST_SUSPECTS)
    suspects = _likeliest(log_prior, int(room))
    found = _of_suspects(likelihood, hypotheses, suspects, network.n_nodes)

    best = found.max() if len(suspects) else of_blend
    # The filter takes neighbours as independent and so overstates large differences: damp them.
    clues = {
        "listed": np.ones(len(suspects)),
        "explained": np.full(len(suspects), np.arcsinh((best - likelihood.by_chance) / 3)),
        "behind_best": np.log1p((best - found) / 2),
        "ahead_of_blend": np.arcsinh((found - of_blend) / 4),
        "first_look": log_prior[suspects] - log_prior.max(),
    }
    # The filter earns more trust in whole steps or with β, and less where distance explains all.
    for name in ("ahead_of_blend", "first_look"):
        clues[f"{name}_x_beta_known"] = clues[name] * (screening.clock.beta is not None)
    for name in ("listed", "behind_best"):
        clues[f"{name}_x_stepwise"] = clues[name] * screening.clock.stepwise
        clues[f"{name}_x_correlation"] = clues[name] * screening.correlation
    total = np.logaddexp.reduce(found) - np.log(network.n_nodes) if len(suspects) else of_blend
    return Shortlist(suspects, clues, float(total - likelihood.by_chance))


def _best_hypotheses(
    likelihood: HearingOrder, log_prior: np.ndarray, beta: float | None
) -> tuple[list[Hypothesis], float]:
    """And the best one's log-likelihood."""
    blend = np.exp(log_prior).astype(np.float32)[:, None]
    if beta is None:
        rough = [Hypothesis(beta, *errors) for beta in _BETAS for errors in _MAP_ERRORS[:4]]
        beta = _best_first(rough, likelihood.of_blend(rough, blend))[0].beta
    hypotheses = [Hypothesis(beta, *errors) for errors in _MAP_ERRORS]
    found = likelihood.of_blend(hypotheses, blend)
    return _best_first(hypotheses, found)[:_HYPOTHESES_KEPT], found.max()


def _best_first(hypotheses: list[Hypothesis], log_likelihoods: np.ndarray) -> list[Hypothesis]:
    """Each pays its shares of false and of hidden links, so few reports leave the map trusted."""
    errors = np.array([1 - each.real + each.hidden / (1 + each.hidden) for each in hypotheses])
    return [hypotheses[i] for i in np.argsort(_merged(errors - log_likelihoods), kind="stable")]


def _of_suspects(
    likelihood: HearingOrder, hypotheses: list[Hypothesis], suspects: np.ndarray, n_nodes: int
) -> np.ndarray:
    found = np.full(len(suspects), -np.inf)
    runs = [(first, each) for first in range(0, len(suspects), WIDTH) for each in hypotheses]
    for first, (beta, real, hidden, by_degree) in steps(runs, "following the spread"):
        lanes = slice(first, first + WIDTH)
        origins = np.zeros((n_nodes, WIDTH), np.float32)
        origins[np.resize(suspects[lanes], WIDTH), np.arange(WIDTH)] = 1
        slowed = Hypothesis(beta * _SLOWER, real, hidden * _FEWER_HIDDEN, by_degree)
        values = likelihood.of_suspects([slowed] * WIDTH, origins)
        found[lanes] = np.logaddexp(found[lanes], values[: len(found[lanes])])
    return _merged(found) - np.log(len(hypotheses))


def _likeliest(log_prior: np.ndarray, most: int) -> np.ndarray:
    """Nodes that tie for the last place are all left out, so the list may be empty."""
    if len(log_prior) <= most:
        return np.flatnonzero(log_prior > -np.inf)
    first_left_out = np.partition(log_prior, -most - 1)[-most - 1]
    return np.flatnonzero(log_prior > first_left_out + _SAME_PRIOR)


def _merged(log_likelihoods: np.ndarray) -> np.ndarray:
    """Values that differ only by rounding all become the lowest of them."""
    ascending = np.sort(log_likelihoods)
    lowest = ascending[np.diff(ascending, prepend=-np.inf) > _SAME_LIKELIHOOD]
    return lowest[lowest.searchsorted(log_likelihoods, side="right") - 1]
