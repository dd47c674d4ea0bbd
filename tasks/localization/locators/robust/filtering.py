"""How likely the first reports are, if the spread began at a given node.

A filter follows the spread a step at a time. For each node it holds the probability of being
*susceptible*, and of being *active*: infected, and yet to pass the infection along a given link.
Each step predicts who hears next, is scored against the observers, and is corrected by them.
"""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import unsigned_lists
from spreadlab.tasks.localization.locators.robust import updates
from spreadlab.tasks.localization.locators.robust.updates import STRAY, SURE
from spreadlab.tasks.progress import steps

LONGEST_LEAD = 10
# Earlier starts are not tried once the silence before the first report has this log-probability.
UNLIKELY_SILENCE = -4.0
# This share of the hidden links falls on all nodes alike, and the rest by degree.
EVENLY_HIDDEN = 0.2


class Hypothesis(NamedTuple):
    """A way for the map to be wrong, and a speed."""

    real: float  # q: the share of the map's links that exist
    hidden: float  # h: the links missing from the map, for each one on it
    beta: float


class _Step(NamedTuple):
    """The observers that had not heard before a step. The first `n_heard` hear during it."""

    waiting: np.ndarray
    n_heard: int


class _Belief(NamedTuple):
    susceptible: np.ndarray
    active: np.ndarray
    log_likelihood: np.ndarray


class Filter:
    """Follows the reports once for each hypothesis, in lanes side by side.

    `observers` are in the order that they heard, and `counts` says how many did in each step.
    """

    def __init__(
        self,
        network: Network,
        observers: np.ndarray,
        counts: np.ndarray,
        hypotheses: list[Hypothesis],
    ) -> None:
        self._lists = unsigned_lists(network)
        observers = observers.astype(np.uint32)
        starts = np.cumsum(counts) - counts
        self._steps = [_Step(observers[i:], int(n)) for i, n in zip(starts, counts, strict=True)]
        self._silence = _Step(observers, 0)
        self._unwatched = np.delete(np.arange(network.n_nodes, dtype=np.uint32), observers)

        arcs = max(2 * network.n_edges, network.n_nodes)
        self._reach = (1 - EVENLY_HIDDEN) * network.degrees / arcs + EVENLY_HIDDEN / network.n_nodes
        real, hidden, beta = np.transpose(hypotheses)
        self._mapped, self._hidden, self._staying = real * beta, hidden * beta * arcs, 1 - beta

        self._hazard, self._escape, self._ratio = np.empty((3, network.n_nodes, len(hypotheses)))
        self._pressure = np.empty(len(hypotheses))

    def log_likelihoods(self, origins: np.ndarray) -> np.ndarray:
        """For each lane, summed over start times. Node i starts it with chance origins[i, lane]."""
        start, lanes = SURE * origins + STRAY, origins.shape[1]

        # The lead is the number of steps from the start to the first report. Each lead's silent
        # steps are the last one's and one more, so they are taken only once.
        silent = _Belief(np.ones(start.shape), np.zeros(start.shape), np.zeros(lanes))
        total = np.full(lanes, -np.inf)
        for lead in steps(range(LONGEST_LEAD + 1), "following the spread"):
            starting = None if lead else start
            total = np.logaddexp(total, self._follow_reports(silent, starting))
            pace = self._score(silent, self._silence, starting)
            if lead and np.median(silent.log_likelihood) < UNLIKELY_SILENCE:
                break
            self._advance(silent, self._silence, pace, starting)
        return total

    def _follow_reports(self, before: _Belief, start: np.ndarray | None) -> np.ndarray:
        belief = _Belief(*(array.copy() for array in before))
        for step in self._steps[:-1]:
            self._advance(belief, step, self._score(belief, step, start), start)
            start = None
        self._score(belief, self._steps[-1], start)
        return belief.log_likelihood

    def _score(self, belief: _Belief, step: _Step, start: np.ndarray | None) -> np.ndarray:
        """Adds the step's log-likelihood, and returns its pace."""
        self._predict(belief, step.waiting, start)
        pace = np.ones_like(self._pressure)
        for _ in range(2):
            updates.refine_pace(*step, self._hazard, pace)
        updates.score(*step, self._hazard, pace, belief.log_likelihood)
        return pace

    def _advance(
        self, belief: _Belief, step: _Step, pace: np.ndarray, start: np.ndarray | None
    ) -> None:
        """Learns from the step that was just scored, and takes it."""
        susceptible, active, _ = belief
        if start is None:
            self._ratio.fill(1)
            updates.blame(
                *self._lists, *step, self._hazard, pace, self._mapped, self._escape, self._ratio
            )
            updates.correct(self._unwatched, self._ratio, susceptible, active)
        self._predict(belief, self._unwatched, start)
        heard = step.waiting[: step.n_heard]
        updates.infect(
            self._unwatched, heard, self._hazard, pace, self._staying, susceptible, active
        )

    def _predict(self, belief: _Belief, nodes: np.ndarray, start: np.ndarray | None) -> None:
        """The nodes' hazards. In the step that starts the spread, they are given as `start`."""
        if start is not None:
            self._hazard[nodes] = start[nodes]
            return
        exposed = self._escape, self._pressure
        updates.exposures(belief.active, self._reach, self._mapped, self._hidden, *exposed)
        updates.predict(*self._lists, nodes, self._reach, *exposed, self._hazard)
