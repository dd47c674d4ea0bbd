"""Fit the weights of `robust` by maximum likelihood, and write them into the package.

    python -m research.fit_robust

It takes about a minute of one core. New weights change results: raise `tasks.RESULTS_VERSION`.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp
from tqdm import tqdm

from research.synthetic import Trial, trials
from spreadlab.tasks.localization.locators.robust import posterior
from spreadlab.tasks.localization.locators.robust.screening import Screening, screen
from spreadlab.tasks.localization.locators.robust.shortlist import Shortlist, examine

N_MAPS = 2400
# Keeps a weight finite when its clue never points at the source.
RIDGE = 0.1

Weights = dict[str, float]
Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]


def fit(cases: Sequence[Trial]) -> dict[str, Weights]:
    """Each group of weights in turn, since each stage builds on the ones before."""
    good = [i for i, case in enumerate(cases) if not case.noisy]
    noisy = [i for i, case in enumerate(cases) if case.noisy]
    screenings = [
        screen(case.network, case.report) for case in tqdm(cases, "screening", disable=None)
    ]
    weights = {
        "screening": fit_screening(cases, screenings, good, list(screenings[0].clues)),
        "noisy_clocks": fit_screening(cases, screenings, noisy, ["fit"]),
    }

    def screened(group: str, i: int) -> np.ndarray:
        return posterior.screened(weights[group], screenings[i], cases[i].report)

    shortlists = [
        examine(case.network, case.report, screenings[i], screened("screening", i))
        for i, case in enumerate(tqdm(cases, "filtering", disable=None))
    ]
    weights["shortlist"] = fit_shortlist(
        [(shortlists[i], screened("screening", i), cases[i].source) for i in good]
    )

    doubts, at_source = [], []
    for i, case in enumerate(cases):
        if_good = posterior.shortlisted(
            weights["shortlist"], shortlists[i], screened("screening", i)
        )
        if_noisy = screened("noisy_clocks", i)
        doubts.append(posterior.doubts(screenings[i], shortlists[i], if_good, if_noisy))
        at_source.append((if_good[case.source], if_noisy[case.source]))
    weights["doubt"] = fit_mixture(doubts, *np.transpose(at_source))
    return weights


def fit_screening(
    cases: Sequence[Trial], screenings: Sequence[Screening], used: list[int], names: list[str]
) -> Weights:
    choices = []
    for i in used:
        offsets = np.zeros(cases[i].network.n_nodes)
        offsets[cases[i].report.unreached] = -np.inf
        choices.append((table(screenings[i].clues, names), offsets, cases[i].source))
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
    doubts: Sequence[Mapping[str, float]], if_good: np.ndarray, if_noisy: np.ndarray
) -> Weights:
    """The odds between two answers, given the log-probability that each gave the source."""
    names = list(doubts[0])
    clues = np.array([[doubt[name] for name in names] for doubt in doubts])

    def surprise(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = clues @ weights
        mixed = np.logaddexp(if_good, if_noisy + log_odds) - np.logaddexp(0, log_odds)
        return -mixed.sum(), (expit(log_odds) - expit(if_noisy + log_odds - if_good)) @ clues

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
    Path(posterior.__file__).with_name("weights.toml").write_text(text, "utf-8")
    print(text)
