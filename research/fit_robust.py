"""Fit the weights of `robust` by maximum likelihood, and write them into the package.

    python -m research.fit_robust

New weights change results: raise robust's entry in tasks/versions.py.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from tqdm import tqdm

from research.synthetic import Trial, trials
from spreadlab.tasks.localization.locators.robust.hops import hop_by_hop
from spreadlab.tasks.localization.locators.robust.hops.hop_by_hop import (
    blank_clues,
    mixed,
    noise_clues,
    of_times,
    screened,
    shortlisted,
    sureness_clues,
    weighted_sum,
)
from spreadlab.tasks.localization.locators.robust.hops.screening import Screening, screen
from spreadlab.tasks.localization.locators.robust.hops.shortlist import Shortlist, examine
from spreadlab.tasks.localization.locators.robust.hops.snapshot import snapshot_clues

N_MAPS = 3250
# The clues of the first look that are weighed, if times are exact and if they are noisy.
EXACT = ["behind_best_fit", "early_fit", "degree", "tied_for_first", "heard_later"]
EXACT += ["hops_to_first", "no_path_to_first"]
NOISY = ["behind_best_fit", "early_fit", "degree", "heard_later", "heard_sooner"]
# Keeps a weight finite when its clue never points at the source.
RIDGE = 0.1

Weights = dict[str, float]
Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]


class Examined(NamedTuple):
    """A trial after both looks."""

    case: Trial
    screening: Screening
    shortlist: Shortlist
    log_prior: np.ndarray
    if_noisy: np.ndarray

    def if_exact(self, weights: Weights) -> np.ndarray:
        return shortlisted(weights, self.case.network, self.shortlist, self.log_prior)


class Choice(NamedTuple):
    """Some options: their clues, their log-odds before those, and the source's share of each."""

    clues: np.ndarray
    offsets: np.ndarray
    right: np.ndarray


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
    examined = []
    for case, screening in zip(shown(cases, "filtering"), screenings, strict=True):
        log_prior, if_noisy = (
            screened(each, screening.clues, case.report.unreached) for each in weights.values()
        )
        shortlist = examine(case.network, case.report, screening, log_prior)
        examined.append(Examined(case, screening, shortlist, log_prior, if_noisy))
    weights |= fit_shortlist_and_noise(examined)
    return weights | {"sureness": fit_sureness(weights, examined)}


def fit_shortlist_and_noise(examined: Sequence[Examined]) -> dict[str, Weights]:
    """In turns, since each answer need only cover the cases that the other misses."""
    names = [*examined[0].shortlist.clues, "relayed"]
    choices = [shortlist_choice(each) for each in examined]
    doubts = [noise_clues(each.screening, each.shortlist) for each in examined]
    if_noisy = np.array([each.if_noisy[each.case.source] for each in examined])
    log_odds = np.array([-9.0 if each.case.kind == "exact" else 9 for each in examined])
    for _ in range(3):
        covered = zip(choices, np.exp(log_odds + if_noisy), strict=True)
        shortlist = fit_choices([a._replace(right=a.right + b) for a, b in covered], names)
        if_exact = np.array([each.if_exact(shortlist)[each.case.source] for each in examined])
        noise = fit_mixture(doubts, if_exact, if_noisy)
        log_odds = np.array([weighted_sum(noise, doubt) for doubt in doubts])
    return {"shortlist": shortlist, "noise": noise}


def fit_sureness(weights: dict[str, Weights], examined: Sequence[Examined]) -> Weights:
    """The choice is between the best suspect and all the others."""
    choices = []
    for each in examined:
        log_odds = weighted_sum(weights["noise"], noise_clues(each.screening, each.shortlist))
        found = mixed(each.if_exact(weights["shortlist"]), each.if_noisy, log_odds)
        clues = sureness_clues(each.screening, each.shortlist, found)
        claimed, is_right = min(np.exp(found.max()), 1 - 1e-6), found.argmax() == each.case.source
        rows, offsets = np.outer([1, 0], list(clues.values())), np.log([claimed, 1 - claimed])
        choices.append(Choice(rows, offsets, np.array([is_right, not is_right])))
    return fit_choices(choices, list(clues))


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
        nodes = np.delete(np.arange(case.network.n_nodes), case.report.unreached)
        choices.append(Choice(table(clues, names)[nodes], 0 * nodes, nodes == case.source))
    return fit_choices(choices, names)


def shortlist_choice(examined: Examined) -> Choice:
    """Where the spread seems to start, and whether it was relayed there from a neighbour.

    All nodes off the list keep their prior, so they can stand together as one option.
    """
    case, shortlist, prior = examined.case, examined.shortlist, np.exp(examined.log_prior)
    count = len(shortlist.suspects)
    option = np.full(len(prior), count)
    option[shortlist.suspects] = np.arange(count)
    tails, heads = case.network.outgoing.owners, case.network.indices
    options = np.append(option, option[heads] + count + 1)
    odds = np.append(prior, prior[heads] * shortlist.relays)
    is_right = np.append(np.arange(len(prior)), tails) == case.source
    in_all, right = (np.bincount(options, each, 2 * count + 2) for each in (odds, odds * is_right))
    clues = np.zeros((2, count + 1, len(shortlist.clues) + 1))
    for column, values in enumerate(shortlist.clues.values()):
        clues[:, :count, column] = values
    clues[1, :, -1] = 1
    possible = in_all > 0
    return Choice(
        np.vstack(clues)[possible], np.log(in_all[possible]), right[possible] / in_all[possible]
    )


def fit_choices(choices: Sequence[Choice], names: list[str]) -> Weights:
    """A conditional logit."""
    clues, offsets, right = map(np.concatenate, zip(*choices, strict=True))
    sizes = np.array([len(choice.offsets) for choice in choices])
    starts = np.cumsum(sizes) - sizes

    def surprise(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = clues @ weights + offsets
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
        in_all, of_source = (np.add.reduceat(each, starts) for each in (odds, odds * right))
        slope = (odds * (1 / in_all.repeat(sizes) - right / of_source.repeat(sizes))) @ clues
        return np.log(in_all / of_source).sum(), slope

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
    Path(hop_by_hop.__file__).with_name("weights.toml").write_text(text, "utf-8")
    print(text)
