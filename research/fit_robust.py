"""Fit the weights of `robust` by maximum likelihood, and write them into the package.

    python -m research.fit_robust

New weights change results: raise robust's entry in tasks/versions.py.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp
from tqdm import tqdm

from research.synthetic import Trial, trials
from spreadlab.tasks.localization.locators.robust import clues as weights_module
from spreadlab.tasks.localization.locators.robust.clues import screened, shortlisted
from spreadlab.tasks.localization.locators.robust.hop_by_hop import (
    blank_clues,
    noise_clues,
    of_times,
)
from spreadlab.tasks.localization.locators.robust.screening import screen
from spreadlab.tasks.localization.locators.robust.shortlist import Shortlist, examine
from spreadlab.tasks.localization.locators.robust.snapshot import snapshot_clues

N_MAPS = 2000
# The clues of the first look that are weighed, if times are exact and if they are noisy.
EXACT = ["fit", "early_fit", "degree", "tied_for_first", "heard_later"]
EXACT += ["hops_to_first", "no_path_to_first"]
NOISY = ["fit", "behind_best_fit", "early_fit", "degree", "heard_later", "heard_sooner"]
# Keeps a weight finite when its clue never points at the source.
RIDGE = 0.1

Weights = dict[str, float]
Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]


def fit(cases: Sequence[Trial]) -> dict[str, Weights]:
    """Each group of weights in turn, since each stage builds on the ones before."""
    weights = fit_times([case for case in cases if case.kind not in ("blanks", "snapshot")])
    blank = [case for case in cases if case.kind != "snapshot" and len(case.report.unreached)]
    weights["unknown_blanks"] = fit_blanks(weights, blank)
    looks = [(snapshot_clues(c.network, c.report), c) for c in cases if c.kind == "snapshot"]
    return weights | {"snapshot": fit_screening(looks, list(looks[0][0]))}


def fit_times(cases: Sequence[Trial]) -> dict[str, Weights]:
    screenings = [screen(case.network, case.report) for case in shown(cases, "screening")]
    looks = [(screening.clues, case) for screening, case in zip(screenings, cases, strict=True)]
    weights = {
        "screening": fit_screening([each for each in looks if each[1].kind == "exact"], EXACT),
        "noisy_times": fit_screening([each for each in looks if each[1].kind != "exact"], NOISY),
    }
    priors = [screened(weights["screening"], clues, case.report.unreached) for clues, case in looks]
    shortlists = [
        examine(case.network, case.report, screenings[i], priors[i])
        for i, case in enumerate(shown(cases, "filtering"))
    ]
    weights["shortlist"] = fit_shortlist(
        [(shortlists[i], priors[i], c.source) for i, c in enumerate(cases) if c.kind == "exact"]
    )

    doubts, at_source = [], []
    for i, (clues, case) in enumerate(looks):
        if_exact = shortlisted(weights["shortlist"], shortlists[i], priors[i])
        if_noisy = screened(weights["noisy_times"], clues, case.report.unreached)
        doubts.append(noise_clues(screenings[i], shortlists[i], if_exact, if_noisy))
        at_source.append((if_exact[case.source], if_noisy[case.source]))
    return weights | {"noise": fit_mixture(doubts, *np.transpose(at_source))}


def fit_blanks(weights: dict[str, Weights], cases: Sequence[Trial]) -> Weights:
    doubts, at_source = [], []
    for network, report, source, _ in shown(cases, "blanks"):
        both = [of_times(weights, network, r) for r in (report, report.without(report.unreached))]
        doubts.append(blank_clues(*both))
        at_source.append([each.log_probabilities[source] for each in both])
    return fit_mixture(doubts, *np.transpose(at_source))


def shown(items: Sequence[Any], what: str) -> Iterable[Any]:
    return tqdm(items, what, disable=None)


def fit_screening(
    looks: Sequence[tuple[Mapping[str, np.ndarray], Trial]], names: list[str]
) -> Weights:
    choices = []
    for clues, case in looks:
        possible = np.delete(np.arange(case.network.n_nodes), case.report.unreached)
        place = possible.searchsorted(case.source)
        choices.append((table(clues, names)[possible], np.zeros(len(possible)), place))
    return fit_choices(choices, names)


def fit_shortlist(cases: Sequence[tuple[Shortlist, np.ndarray, int]]) -> Weights:
    """All nodes off the list keep their prior, so they can stand together as one last choice."""
    names, choices = list(cases[0][0].clues), []
    for (suspects, clues, _), log_prior, source in cases:
        others = logsumexp(np.append(np.delete(log_prior, suspects), -np.inf))
        place = np.append(suspects, source).tolist().index(source)
        rows = np.vstack([table(clues, names), np.zeros(len(names))])
        choices.append((rows, np.append(log_prior[suspects], others), place))
    return fit_choices(choices, names)


def fit_choices(choices: Sequence[tuple[np.ndarray, np.ndarray, int]], names: list[str]) -> Weights:
    """A conditional logit. Each choice is (clues of its options, their offsets, the right one)."""
    tables, offsets_by_choice, places = zip(*choices, strict=True)
    clues, offsets = np.concatenate(tables), np.concatenate(offsets_by_choice)
    sizes = np.array([len(rows) for rows in tables])
    starts = np.cumsum(sizes) - sizes
    right = starts + places

    def surprise(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = clues @ weights + offsets
        scores -= np.maximum.reduceat(scores, starts).repeat(sizes)
        odds = np.exp(scores)
        totals = np.add.reduceat(odds, starts)
        slope = (odds / totals.repeat(sizes)) @ clues - clues[right].sum(axis=0)
        return (np.log(totals) - scores[right]).sum(), slope

    return least(surprise, names)


def fit_mixture(
    doubts: Sequence[Mapping[str, float]], if_first: np.ndarray, if_second: np.ndarray
) -> Weights:
    """The odds between two answers, given the log-probability that each gave the source."""
    names = list(doubts[0])
    clues = np.array([[doubt[name] for name in names] for doubt in doubts])

    def surprise(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = clues @ weights
        mixed = np.logaddexp(if_first, if_second + log_odds) - np.logaddexp(0, log_odds)
        return -mixed.sum(), (expit(log_odds) - expit(if_second + log_odds - if_first)) @ clues

    return least(surprise, names)


def least(objective: Objective, names: list[str]) -> Weights:
    def with_ridge(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = objective(weights)
        return value + RIDGE * weights @ weights / 2, slope + RIDGE * weights

    found = minimize(with_ridge, np.zeros(len(names)), jac=True, method="L-BFGS-B")
    if not found.success:
        raise RuntimeError(f"the fit of {', '.join(names)} failed: {found.message}")
    return dict(zip(names, found.x.round(2).tolist(), strict=True))


def table(clues: Mapping[str, Any], names: list[str]) -> np.ndarray:
    return np.column_stack([clues[name] for name in names])


def as_toml(weights: dict[str, Weights]) -> str:
    lines = ["# Written by `python -m research.fit_robust`."]
    for group, values in weights.items():
        lines += ["", f"[{group}]", *(f"{name} = {value}" for name, value in values.items())]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    text = as_toml(fit(list(trials(N_MAPS))))
    Path(weights_module.__file__).with_name("weights.toml").write_text(text, "utf-8")
    print(text)
