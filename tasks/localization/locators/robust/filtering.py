"""How likely the reports are, if the spread began at a given node.

A filter follows the spread a step at a time, and holds a `Belief` about every node. Each step
predicts who hears next, is scored against the observers, and is corrected by them.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spreadlab.tasks.jit.lanes import WIDTH, empty_rows
from spreadlab.tasks.localization.locators.robust import updates
from spreadlab.tasks.localization.locators.robust.likely_links import LikelyLinks, false_odds
from spreadlab.tasks.localization.locators.robust.updates import STRAY, SURE, Belief

# A step's pace has a gamma prior of this shape and mean 1.
PACE_SHAPE = 5.0


class Hypothesis(NamedTuple):
    """A speed, and a way for the map to be wrong."""

    beta: float
    real: float  # q: the share of the map's links that exist
    hidden: float  # h: the links missing from the map, for each one on it
    by_degree: bool = False  # whether false links go by degree, or fall on all pairs alike


class Progress(NamedTuple):
    """A belief, and the log-likelihood of what led to it. Before the start there is no belief."""

    belief: Belief | None
    log_likelihood: np.ndarray


class Filter:
    """Follows `WIDTH` guesses side by side, in lanes.

    Lane l has hypotheses[l], and node i starts its spread with probability origins[i, l]. The
    `observers` are in the order that they hear.
    """

    def __init__(
        self,
        links: LikelyLinks,
        observers: np.ndarray,
        hypotheses: Sequence[Hypothesis],
        origins: np.ndarray,
        pace_shape: float = PACE_SHAPE,
    ) -> None:
        self._links, self._origins, self._pace_shape = links, origins, pace_shape
        self._waiting = observers[::-1].astype(np.uint32)
        self._is_watched = np.zeros(len(links.reach), bool)
        self._is_watched[observers] = True
        self._unwatched = np.flatnonzero(~self._is_watched).astype(np.uint32)
        self._nearby, self._exposure, self._hazards = empty_rows(3, len(links.reach))

        beta, real, hidden, by_degree = np.transpose(hypotheses)
        odds = false_odds(real, links.typical_oddity[by_degree.astype(int)])
        self._rates = empty_rows(4)
        self._rates[:] = beta, hidden * beta, odds * (1 - by_degree), odds * by_degree

    def silences(self) -> Iterator[Progress]:
        """After 0, 1, 2... steps in which no observer hears. Each overwrites the one before."""
        progress = Progress(None, np.zeros(WIDTH))
        while True:
            yield progress
            progress = self._step(progress, self._waiting, 0)

    def follow(self, before: Progress, counts: np.ndarray) -> np.ndarray:
        """The log-likelihood, if so many observers hear in each of the next steps."""
        belief = before.belief and self._belief(*before.belief)
        progress, waiting = Progress(belief, before.log_likelihood), self._waiting
        for done, count in enumerate(counts.tolist(), 1):
            progress = self._step(progress, waiting, count, is_last=done == len(counts))
            waiting = waiting[: len(waiting) - count]
        return progress.log_likelihood

    def _step(
        self, before: Progress, waiting: np.ndarray, n_heard: int, is_last: bool = False
    ) -> Progress:
        belief, hazards, paces = before.belief, self._hazards, np.ones((1, WIDTH), np.float32)
        if belief is None:
            belief = self._belief(1, 0)
            hazards[:] = self._origins * np.float32(SURE) + np.float32(STRAY)
            updates.fit_pace(waiting, n_heard, hazards, self._pace_shape, paces)
        else:
            updates.expose(self._links, self._rates, belief.active, self._nearby, self._exposure)
            state = self._links, self._rates, belief, self._exposure
            updates.predict(*state, waiting, hazards)
            updates.fit_pace(waiting, n_heard, hazards, self._pace_shape, paces)
            updates.observe(*state, waiting, n_heard, self._is_watched, paces, hazards)
            if not is_last:
                updates.predict(*state, self._unwatched, hazards)

        pace = paces[0].astype(float)
        total = before.log_likelihood + self._pace_shape * (np.log(pace) - pace + 1)
        updates.score(waiting, n_heard, hazards, paces, total)
        if not is_last:
            heard = waiting[len(waiting) - n_heard :]
            updates.infect(self._rates, belief, heard, self._is_watched, hazards, paces)
        return Progress(belief, total)

    def _belief(self, susceptible: np.ndarray | float, active: np.ndarray | float) -> Belief:
        belief = Belief(*empty_rows(2, len(self._is_watched)))
        belief.susceptible[:], belief.active[:] = susceptible, active
        return belief
