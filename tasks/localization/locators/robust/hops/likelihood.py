"""The likelihood of the first reports, summed over when the spread began."""

from itertools import islice

import numpy as np

from spreadlab.tasks.graph.neighborhoods import neighbor_sums
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.jit.lanes import WIDTH
from spreadlab.tasks.localization.locators.robust.hops.clock import Clock, step_of
from spreadlab.tasks.localization.locators.robust.hops.filtering import Filter
from spreadlab.tasks.localization.locators.robust.hops.likely_links import likely_links
from spreadlab.tasks.localization.locators.robust.order import log_mean
from spreadlab.tasks.localization.observations import Observations
from spreadlab.tasks.progress import steps

# The lead is the number of steps from the start to the first report.
_LONGEST_LEAD = 10
# Longer leads are not tried once their silence has this log-probability.
_UNLIKELY_SILENCE = -4.0
# A lead whose log-likelihood is this far behind under the blend is not tried for the suspects.
_HOPELESS = 12.0
# The filter stops when this share of the observers has heard; later ones add next to nothing.
_SHARE_FOLLOWED = 0.8
_LAST_STEP = 7


class HearingOrder:
    """Of who heard in which of the first steps, and who went on waiting.

    `by_chance` is its logarithm if, in each step, all waiting observers had the same chance.
    """

    def __init__(self, network: Network, report: Observations, clock: Clock) -> None:
        watchers = np.concatenate([report.observers, report.unreached])
        times = np.append(clock.times, np.full(len(report.unreached), np.inf))
        # The filter goes through a step backwards, and does best if it comes to the hubs last.
        order = np.lexsort((-_centralities(network, watchers, times), times))
        heard_in = step_of(times[order])
        last = min(heard_in[int(_SHARE_FOLLOWED * len(order))], clock.as_of, _LAST_STEP)
        self._counts = np.bincount(heard_in[heard_in <= last].astype(int), minlength=int(last) + 1)
        self.links = likely_links(network)
        self._filter = Filter(self.links, watchers[order])
        self._leads = range(_LONGEST_LEAD + 1)
        self.by_chance = _log_likelihood_by_chance(len(order), self._counts)

    def of_blend(self, rates: np.ndarray, prior: np.ndarray) -> np.ndarray:
        """Its logarithm under each column of rates. It also finds the leads worth trying."""
        silences = self._filter.silences(rates, prior.astype(np.float32)[:, None])
        by_lead: list[np.ndarray] = []
        for silence in steps(islice(silences, _LONGEST_LEAD + 1), "dating the start"):
            if len(by_lead) > 1 and np.median(silence) < _UNLIKELY_SILENCE:
                break
            by_lead.append(self._filter.follow(self._counts))
        best = np.max(by_lead, axis=1)
        likely = np.flatnonzero(best > best.max() - _HOPELESS)
        self._leads = range(likely[0], likely[-1] + 2)
        return np.logaddexp.reduce(by_lead)

    def of_suspects(self, rates: np.ndarray, suspects: np.ndarray) -> np.ndarray:
        """Its logarithm for each suspect, over those leads alone, and over the columns of rates."""
        n_pairs = len(suspects) * rates.shape[1]
        found = np.empty(n_pairs + WIDTH)
        for first in steps(range(0, n_pairs, WIDTH), "following the spread"):
            suspect, column = np.divmod(np.arange(first, first + WIDTH) % n_pairs, rates.shape[1])
            origins = np.zeros((len(self.links.reach), WIDTH), np.float32)
            origins[suspects[suspect], np.arange(WIDTH)] = 1
            silences = self._filter.silences(rates[:, column], origins)
            tried = islice(silences, self._leads.start, self._leads.stop)
            by_lead = [self._filter.follow(self._counts) for _ in tried]
            found[first : first + WIDTH] = np.logaddexp.reduce(by_lead)
        return log_mean(found[:n_pairs].reshape(-1, rates.shape[1]).T)


def _log_likelihood_by_chance(n_observers: int, counts: np.ndarray) -> float:
    groups = np.append(counts, n_observers - counts.sum())
    groups = groups[groups > 0]
    return (groups * np.log(groups / n_observers)).sum()


def _centralities(network: Network, watchers: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Numbers that grow with an observer's degree, and differ unless its surroundings are alike."""
    values = np.ones(network.n_nodes)
    values[watchers] += 1 / (1 + times.round(4))
    for _ in range(3):
        values = np.sqrt(values + neighbor_sums(network, values))
    return values[watchers].round(9)
