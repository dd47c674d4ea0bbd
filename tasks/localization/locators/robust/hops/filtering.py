"""How likely the reports are, if the spread began at a given node.

A filter follows the spread a step at a time, and holds a `Belief` about every node. Each step
predicts who hears next, is scored against the observers, and is corrected by them.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.jit.lanes import WIDTH, empty_rows
from spreadlab.tasks.localization.locators.robust.hops.likely_links import LikelyLinks, false_odds
from spreadlab.tasks.localization.locators.robust.hops.updates import (
    STRAY,
    SURE,
    Belief,
    expose,
    fit_pace,
    infect,
    observe,
    predict,
    score,
)

# A step's pace has a gamma prior of this shape and mean 1.
_PACE_SHAPE = 5.0


class Hypothesis(NamedTuple):
    """A speed, and a way for the map to be wrong."""

    beta: float
    real: float  # q: the share of the map's links that exist
    hidden: float  # h: the links missing from the map, for each one on it
    by_degree: bool = False  # whether false links go by degree, or fall on all pairs alike


def rates_of(hypotheses: Sequence[Hypothesis], links: LikelyLinks) -> np.ndarray:
    """A column for each hypothesis, with the rows that `updates` names."""
    beta, real, hidden, by_degree = np.transpose(hypotheses)
    odds = false_odds(real, links.typical_oddity[by_degree.astype(int)])
    return np.array([beta, hidden * beta, odds * (1 - by_degree), odds * by_degree])


class Filter:
    """Follows `WIDTH` guesses side by side, in lanes. `observers` are in the order of hearing."""

    def __init__(
        self, links: LikelyLinks, observers: np.ndarray, pace_shape: float = _PACE_SHAPE
    ) -> None:
        is_watched = np.zeros(len(links.reach), bool)
        is_watched[observers] = True
        unwatched = np.flatnonzero(~is_watched).astype(np.uint32)
        self._observers = observers[::-1].astype(np.uint32), is_watched, unwatched
        self._links, self._pace_shape, self._rates = links, pace_shape, empty_rows(4)
        self._room = empty_rows(3, len(is_watched))
        self._silent, self._belief = empty_rows(2, 2, len(is_watched))

    def silences(self, rates: np.ndarray, origins: np.ndarray) -> Iterator[np.ndarray]:
        """The log-probability that no observer hears in 0, 1, 2... steps.

        Lane l has the rates in column l, and node i starts its spread with chance origins[i, l].
        """
        self._rates[:], self._origins, self._lead = rates, origins, 0
        self._silent[0], self._silent[1], self._of_silence = 1, 0, np.zeros(WIDTH)
        while True:
            yield self._of_silence
            self._of_silence = self._advanced(self._silent, np.zeros(1, int), is_final=False)
            self._lead += 1

    def follow(self, counts: np.ndarray) -> np.ndarray:
        """The log-likelihood, if the latest silence ends with so many hearing in each step."""
        self._belief[:] = self._silent
        return self._advanced(self._belief, counts, is_final=True)

    def _advanced(self, belief: np.ndarray, counts: np.ndarray, is_final: bool) -> np.ndarray:
        total, is_start = self._of_silence.copy(), self._lead == 0
        if is_start:
            self._room[0] = self._origins * np.float32(SURE) + np.float32(STRAY)
        model = self._links, self._rates, self._pace_shape
        _advance(*model, *self._observers, counts, is_start, is_final, self._room, belief, total)
        return total


@kernel
def _advance(
    links: LikelyLinks,
    rates: np.ndarray,
    pace_shape: float,
    waiting: np.ndarray,
    is_watched: np.ndarray,
    unwatched: np.ndarray,
    counts: np.ndarray,
    is_start: bool,
    is_final: bool,
    room: np.ndarray,
    states: np.ndarray,
    total: np.ndarray,
) -> None:
    """A step for each count of observers that hear. At the start, the hazards are given."""
    hazards, exposure, nearby = room[0], room[1], room[2]
    belief, paces = Belief(states[0], states[1]), np.empty((1, WIDTH), np.float32)
    for step, n_heard in enumerate(counts):
        is_spreading, goes_on = step > 0 or not is_start, step + 1 < len(counts) or not is_final
        if is_spreading:
            expose(links, rates, belief.active, nearby, exposure)
            predict(links, rates, belief, exposure, waiting, hazards)
        fit_pace(waiting, n_heard, hazards, pace_shape, paces)
        if is_spreading:
            observe(links, rates, belief, exposure, waiting, n_heard, is_watched, paces, hazards)
        score(waiting, n_heard, hazards, pace_shape, paces, total)
        still_waiting = len(waiting) - n_heard
        if goes_on:
            if is_spreading:
                predict(links, rates, belief, exposure, unwatched, hazards)
            infect(rates, belief, waiting[still_waiting:], is_watched, hazards, paces)
        waiting = waiting[:still_waiting]
