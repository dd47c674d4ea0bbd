"""Who reports next: the one thing that every account predicts, so that they can be compared.

An account gives each waiting observer a hazard, and the next report comes from one of them in
proportion to it. Probabilities are stated as *lifts*: how many times what chance would give.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.localization.observations import Observations

# The share of reports that come out of turn, which bounds what one bad date can cost.
STRAY = 0.02


class Verdict(NamedTuple):
    """What one account makes of the reports.

    Attributes:
        log_probabilities: of each node being the source, if the account is right.
        evidence: the log of how much likelier it makes the reports than a list of nodes drawn at
            random, in random order.
    """

    log_probabilities: np.ndarray
    evidence: float

    def given(self, more_evidence: float) -> Verdict:
        return self._replace(evidence=self.evidence + more_evidence)

    def at_least(self, evidence: float) -> Verdict:
        return self._replace(evidence=max(self.evidence, evidence))


class Order(NamedTuple):
    """The observers: first those who heard, by time, and then the blanks.

    Attributes:
        nodes: node numbers.
        times: of those who heard.
        tie_start, tie_end: for each who heard, the span of places that share its time.
    """

    nodes: np.ndarray
    times: np.ndarray
    tie_start: np.ndarray
    tie_end: np.ndarray

    @classmethod
    def of(cls, report: Observations) -> Order:
        by_time = np.argsort(report.times, kind="stable")
        nodes = np.concatenate([report.observers[by_time], report.unreached])
        return cls._with_ties(nodes, report.times[by_time])

    @classmethod
    def _with_ties(cls, nodes: np.ndarray, times: np.ndarray) -> Order:
        return cls(nodes, times, times.searchsorted(times), times.searchsorted(times, "right"))

    @property
    def heard(self) -> np.ndarray:
        return self.nodes[: len(self.times)]

    @property
    def blanks(self) -> np.ndarray:
        return self.nodes[len(self.times) :]

    @property
    def meanings_of_blank(self) -> tuple[bool, ...]:
        """Whether blanks are still waiting to hear; if not, nothing is known of them."""
        return (True, False) if len(self.blanks) else (False,)

    def thinned(self, most: int) -> Order:
        """At most so many observers: the earliest, and an even spread of the others."""
        if len(self.nodes) <= most:
            return self
        later = np.linspace(most // 2, len(self.nodes) - 1, most - most // 2).astype(int)
        kept = np.append(np.arange(most // 2), later)
        return self._with_ties(self.nodes[kept], self.times[kept[kept < len(self.times)]])

    def all_tied(self) -> Order:
        """The list of observers alone, as if all had heard at once."""
        return self._with_ties(self.nodes, np.zeros(len(self.nodes)))

    def lifts(self, hazards: np.ndarray, blanks_wait: bool) -> np.ndarray:
        """For hazards (..., observers), each report's hazard over the mean of those waiting.

        Tied observers leave the wait in equal parts, so their order does not matter (Efron, 1977).

        >>> order = Order.of(Observations.of(np.arange(3), np.array([0, 1, 2])))
        >>> order.lifts(np.array([4.0, 1.0, 1.0]), blanks_wait=False).tolist()
        [2.0, 1.0, 1.0]
        """
        n_heard = len(self.times)
        hazards = hazards if blanks_wait else hazards[..., :n_heard]
        waiting = np.zeros((*hazards.shape[:-1], hazards.shape[-1] + 1))
        np.cumsum(hazards[..., ::-1], axis=-1, out=waiting[..., -2::-1])
        places = np.arange(n_heard)
        gone = (places - self.tie_start) / (self.tie_end - self.tie_start)
        total = waiting[..., self.tie_start] * (1 - gone) + waiting[..., self.tie_end] * gone
        # The mean over a tie's places is geometric, as their product is what counts.
        mean = np.exp(self.shared_in_ties(np.log(total / (hazards.shape[-1] - places))))
        return hazards[..., :n_heard] / mean

    def shared_in_ties(self, values: np.ndarray) -> np.ndarray:
        """Values (..., heard) by place, each replaced by the mean over its tie."""
        starts, ties = np.unique(self.tie_start, return_inverse=True)
        if len(starts) == len(ties):
            return values
        return np.add.reduceat(values, starts, axis=-1)[..., ties] / (self.tie_end - self.tie_start)


def log_lift(lifts: np.ndarray) -> np.ndarray:
    """Of a whole sequence of reports, along the last axis."""
    return np.log(STRAY + (1 - STRAY) * lifts).sum(axis=-1)


def log_sum(logs: np.ndarray | list, axis: int = 0) -> np.ndarray:
    """ln Σ exp."""
    logs = np.asarray(logs, float)
    highest = logs.max(axis=axis, keepdims=True, initial=-1e300)
    with np.errstate(divide="ignore"):
        return np.log(np.exp(logs - highest).sum(axis=axis)) + highest.squeeze(axis)


def log_mean(logs: np.ndarray | list) -> np.ndarray:
    """ln of the mean of exp: the likelihood over alternatives that are equally likely."""
    return log_sum(logs) - np.log(len(logs))


def normalized(logs: np.ndarray) -> np.ndarray:
    return logs - log_sum(logs)
