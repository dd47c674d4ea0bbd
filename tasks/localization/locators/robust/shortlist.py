"""A close look at the likeliest suspects, under the errors of the map that fit best."""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.locators.robust.clock import Clock, step_of
from spreadlab.tasks.localization.locators.robust.filtering import Filter, Hypothesis
from spreadlab.tasks.localization.locators.robust.screening import Screening
from spreadlab.tasks.localization.observations import Observations

# (q, h): a right map; two with false links; two with hidden ones; three with both.
_MAP_ERRORS = [
    (0.98, 0.03),
    (0.7, 0.03),
    (0.42, 0.03),
    (0.98, 0.35),
    (0.98, 1.2),
    (0.75, 0.25),
    (0.55, 0.55),
    (0.4, 1.0),
]
_BETAS = (0.25, 0.5, 0.75, 0.95)
_HYPOTHESES_KEPT = 2
_MOST_SUSPECTS = 32

# The filter stops when this share of the observers has heard; later ones add next to nothing.
_SHARE_FOLLOWED = 0.6
_LAST_STEP = 7

# Values this close differ by rounding, which depends on how the nodes are numbered.
_DECIMALS = 6


class Shortlist(NamedTuple):
    """Some nodes, and each clue's value at each of them.

    `explained` grows with how much better than chance the best guess predicts who hears when.
    """

    suspects: np.ndarray
    clues: dict[str, np.ndarray]
    explained: float
    evidence: float


def examine(
    network: Network, report: Observations, screening: Screening, log_prior: np.ndarray
) -> Shortlist:
    """Filter from a blend of all nodes to choose the hypotheses, then from each suspect."""
    observers, counts = _first_reports(report, screening.clock)
    hypotheses = _hypotheses(screening.clock.beta)
    blend = np.broadcast_to(np.exp(log_prior)[:, None], (network.n_nodes, len(hypotheses)))
    of_blend = Filter(network, observers, counts, hypotheses).log_likelihoods(blend)
    by_chance = _log_likelihood_of_random_order(len(observers), counts)

    suspects = _likeliest(log_prior)
    of_suspects = np.full(len(suspects), -np.inf)
    if len(suspects):
        origins = np.zeros((network.n_nodes, len(suspects)))
        origins[suspects, np.arange(len(suspects))] = 1
        for i in np.argsort(-of_blend.round(_DECIMALS), kind="stable")[:_HYPOTHESES_KEPT]:
            spread = Filter(network, observers, counts, [hypotheses[i]] * len(suspects))
            of_suspects = np.logaddexp(of_suspects, spread.log_likelihoods(origins))

    # The filter takes neighbours as independent and so overstates large differences: damp them.
    best = of_suspects.max() if len(suspects) else of_blend.max()
    fit, early_fit = screening.clues["fit"], screening.clues["early_fit"]
    explained = np.arcsinh((best - by_chance) / 3)
    clues = {
        "listed": np.ones(len(suspects)),
        "explained": np.full(len(suspects), explained),
        "behind_best": np.log1p((best - of_suspects) / 2),
        "ahead_of_blend": np.arcsinh((of_suspects - of_blend.max()) / 4),
        "fit": fit[suspects] - fit.max(),
        "early_fit": early_fit[suspects] - early_fit.max(),
    }
    # The filter earns more trust in whole steps, and less where distance alone explains the times.
    for name in ("listed", "behind_best"):
        clues[f"{name}_x_stepwise"] = clues[name] * screening.clock.stepwise
        clues[f"{name}_x_correlation"] = clues[name] * screening.correlation
    total = np.logaddexp.reduce(of_suspects) - np.log(network.n_nodes * _HYPOTHESES_KEPT)
    return Shortlist(
        suspects, clues, explained, float(total if len(suspects) else best) - by_chance
    )


def _first_reports(report: Observations, clock: Clock) -> tuple[np.ndarray, np.ndarray]:
    """All observers in the order that they heard, and how many heard in each step to follow."""
    heard_in = np.append(step_of(clock.times), np.full(len(report.unreached), np.inf))
    order = np.argsort(heard_in, kind="stable")
    last = min(heard_in[order[int(_SHARE_FOLLOWED * len(order))]], clock.as_of, _LAST_STEP)
    counts = np.bincount(heard_in[heard_in <= last].astype(int), minlength=int(last) + 1)
    return np.concatenate([report.observers, report.unreached])[order], counts


def _hypotheses(beta: float | None) -> list[Hypothesis]:
    betas = _BETAS if beta is None else (beta,)
    return [Hypothesis(q, h, beta) for beta in betas for q, h in _MAP_ERRORS]


def _likeliest(log_prior: np.ndarray) -> np.ndarray:
    """Nodes that tie for the last place are all left out, so the list may be empty."""
    if len(log_prior) <= _MOST_SUSPECTS:
        return np.flatnonzero(log_prior > -np.inf)
    first_left_out = np.partition(log_prior, -_MOST_SUSPECTS - 1)[-_MOST_SUSPECTS - 1]
    return np.flatnonzero(log_prior > first_left_out + 10.0**-_DECIMALS)


def _log_likelihood_of_random_order(n_observers: int, counts: np.ndarray) -> float:
    """If, in each step, all waiting observers had the same chance of hearing."""
    groups = np.append(counts, n_observers - counts.sum())
    groups = groups[groups > 0]
    return (groups * np.log(groups / n_observers)).sum()
