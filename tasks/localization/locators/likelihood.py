"""Equation 6, the score that LPTVA and GMLA share, for many reports on one network."""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise

import numpy as np

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import WORD, blocks
from spreadlab.tasks.jit.lanes import WIDTH
from spreadlab.tasks.localization.locators.batches import all_observers, delay_of
from spreadlab.tasks.localization.locators.pruning import LONGEST, prune, prune_by_length
from spreadlab.tasks.localization.locators.trees import trace_trees
from spreadlab.tasks.localization.observations import Observations
from spreadlab.tasks.localization.score import ranks
from spreadlab.tasks.ties import TIE


class Likelihood:
    """`evaluate` suspects for all the reports at once, then ask for each report's `scores`.

    A score means something only if its suspect reaches all of that report's observers.
    """

    def __init__(self, network: Network, reports: Sequence[Observations]) -> None:
        self._network, self._reports = network, reports
        self._observers = all_observers(reports)
        self._shortest, longest = network.outgoing.length_range
        if max(1 / self._shortest, longest) > LONGEST:
            raise InputError(f"equation 6 needs weights from {1 / LONGEST:g} to {LONGEST:g}")
        mean_delays = [_mean_delays(report) for report in reports]
        self._mean_delays = np.array(list(chain(*mean_delays)), float)
        # Each report has a lane for each of its μ.
        bounds = accumulate(map(len, mean_delays), initial=0)
        self._lanes = [slice(start, stop) for start, stop in pairwise(bounds)]
        self._times = np.full((len(self._observers), len(self._mean_delays)), np.nan)
        for report, lanes in zip(reports, self._lanes, strict=True):
            rows = np.searchsorted(self._observers, report.observers)
            self._times[rows, lanes] = report.times[:, None]
        self._terms = np.empty((network.n_nodes, len(self._mean_delays), 2))

    def evaluate(self, suspects: np.ndarray, what: str, *, in_node_order: bool = False) -> None:
        """Suspects that share a search move the last bits of each other's scores.

        They do not if there are no weights and their trees are taken `in_node_order`.
        """
        network, observers, told = self._network, self._observers, (self._times, self._mean_delays)
        for block in blocks(len(suspects), what, WIDTH if network.weighting else WORD):
            some = suspects[block]
            if network.weighting:
                self._terms[some] = prune_by_length(network, some, observers, *told)
            else:
                trees = trace_trees(network, some, observers, in_node_order=in_node_order)
                self._terms[some] = prune(trees, *told)

    def scores(self, report: int, suspects: np.ndarray) -> np.ndarray:
        """For the report with this index. Where σ² is 0, they only rank these suspects."""
        misfits, log_determinants = self._terms[suspects, self._lanes[report]].T
        observations = self._reports[report]
        variance = delay_of(observations).variance
        if variance == 0:
            return _limit_scores(misfits, log_determinants[0], observations, self._shortest)
        n_differences = len(observations.observers) - 1
        return -misfits[0] / variance - log_determinants[0] - n_differences * np.log(variance)


def _mean_delays(report: Observations) -> list[float]:
    """The μ at which Q is needed. At β = 1 so is dQ/dμ, which two more give, Q being a parabola."""
    return [1, 0, 2] if report.beta == 1 else [delay_of(report).mean]


def _limit_scores(
    misfits: np.ndarray, log_determinants: np.ndarray, report: Observations, length: float
) -> np.ndarray:
    """0, −1, −2, … in the order that equation 6 settles on as σ² goes to 0.

    Q/σ² outgrows all else, so Q decides, and what stays finite breaks its ties. That is L, plus
    dQ/dμ under SI, where μ − 1 shrinks at the same pace as σ². The shortest link's `length`
    bounds the rounding error of Q.
    """
    rounding_error = TIE**2 * (delay_of(report).mean + report.times.max() / length) ** 2
    misfit = np.where(misfits[0] > rounding_error, misfits[0], 0)
    rest = log_determinants
    if len(misfits) > 1:
        rest = rest + np.where(misfit > 0, (misfits[2] - misfits[1]) / 2, 0)
    rest = np.where(np.abs(rest) > TIE, rest, 0)
    _, place = np.unique(ranks(-misfit) * (len(misfit) + 1) + ranks(-rest), return_inverse=True)
    return (-place).astype(float)
