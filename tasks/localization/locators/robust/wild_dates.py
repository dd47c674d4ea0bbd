"""Dates so far from all the others that they must be slips, such as a wrong year."""

import numpy as np

from spreadlab.tasks.localization.observations import Observations

# A gap is wild at this many times the span of the other reports. Real spreads have long tails.
_EARLY, _LATE = 1.5, 10.0
# Few reports may be close together by luck: the span is widened to what holds at these odds.
_ODDS = 300.0
# At most one report in so many is set aside at each end.
_RARITY = 10


def wild_dates(report: Observations) -> np.ndarray:
    """The observers, ascending, that a wild gap parts from the bulk of the reports.

    >>> wild_dates(Observations.of(np.arange(6), np.array([3, -362, 4, 6, 6, 9]))).tolist()
    [1]
    """
    by_time = np.argsort(report.times, kind="stable")
    times, most = report.times[by_time], max(len(by_time) // _RARITY, 1)
    n_late = _before_a_wild_gap(-times[most:][::-1], most, _LATE)
    end = len(times) - n_late
    n_early = _before_a_wild_gap(times[:end], most, _EARLY)
    return np.sort(report.observers[np.append(by_time[:n_early], by_time[end:])])


def _before_a_wild_gap(times: np.ndarray, most: int, ratio: float) -> int:
    gaps = np.diff(times)
    counts = np.arange(1, min(most, len(times) - 2) + 1)
    if not len(counts) or not gaps.any():
        return 0
    # Times are rounded to some tick, so the true span may be one tick longer.
    spans = times[-1] - times[counts] + gaps[gaps > 0].min()
    widened = spans * _ODDS ** (1 / (len(times) - counts - 1))
    return int(counts[gaps[counts - 1] > ratio * widened].max(initial=0))
