"""Log-probabilities as weighted sums of clues, by the weights in weights.toml."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from spreadlab.tasks.localization.locators.robust.order import normalized
from spreadlab.tasks.localization.locators.robust.shortlist import Shortlist

Weights = Mapping[str, float]


@cache
def fitted_weights() -> dict[str, Weights]:
    return tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8"))


def weighted_sum(weights: Weights, clues: Mapping[str, Any]) -> Any:
    return sum(weight * clues[name] for name, weight in weights.items())


def screened(
    weights: Weights, clues: Mapping[str, np.ndarray], ruled_out: np.ndarray
) -> np.ndarray:
    """Log-probabilities from a first look at every node."""
    scores = weighted_sum(weights, clues)
    scores[ruled_out] = -np.inf
    return normalized(scores)


def shortlisted(weights: Weights, shortlist: Shortlist, log_prior: np.ndarray) -> np.ndarray:
    """Log-probabilities after the close look."""
    scores = log_prior.copy()
    scores[shortlist.suspects] += weighted_sum(weights, shortlist.clues)
    return normalized(scores)


def mixed(first: np.ndarray, second: np.ndarray, log_odds_of_second: float) -> np.ndarray:
    return normalized(np.logaddexp(first, second + log_odds_of_second))
