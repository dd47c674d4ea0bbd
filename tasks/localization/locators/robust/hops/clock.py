"""The observers' times as steps of a spread, whatever unit they came in."""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.localization.observations import Observations

# A step is shorter than a typical hop, because the filter crosses at most one link in a step.
_STEPS_PER_HOP = 1.4
# Slow SI steps are merged, up to about this β.
_MERGED_BETA = 0.5
# More ticks than this in a step are a clock's resolution, and not the spread's own rhythm.
_MOST_TICKS = 4
# Counts this close to a whole number miss it only by rounding.
_ROUNDING = 1e-4


class Clock(NamedTuple):
    """`times` count steps from the first report, and `as_of` is the last step that was watched.

    `stepwise` says that the spread seems to move in whole steps, as SI does. `beta` is the
    probability that a link transmits within one step, if that is known.
    """

    times: np.ndarray
    as_of: float
    stepwise: bool
    beta: float | None


def read_clock(report: Observations, hops: np.ndarray) -> Clock:
    """`hops` are the observers' distances from those who heard first, or 0 if there is no path.

    >>> report = Observations.of(np.arange(4), np.array([600, 660, 660, 780]))
    >>> read_clock(report, np.array([0, 1, 1, 2]))
    Clock(times=array([0., 1., 1., 3.]), as_of=3.0, stepwise=True, beta=None)
    """
    beta = report.beta if _are_whole(report.times) else None
    tick = _tick(report) if beta is None else 1.0
    step = report.times.mean() / _mean_hops(hops) / _STEPS_PER_HOP
    if not tick:
        return Clock(report.times / step, float(step_of(report.as_of / step)), False, None)

    if beta is not None:
        step = min(step, _MERGED_BETA / beta)
    ticks = max(int(step / tick + _ROUNDING), 1)
    return Clock(
        np.rint(report.times / tick) / ticks,
        float(step_of(report.as_of / tick / ticks)),
        beta is not None or ticks <= _MOST_TICKS,
        None if beta is None else 1 - (1 - beta) ** ticks,
    )


def step_of(times: np.ndarray | float) -> np.ndarray:
    """The step during which each time falls. Step 0 ends with the first report."""
    return np.ceil(np.subtract(times, _ROUNDING))


def _tick(report: Observations) -> float:
    """The shortest gap between reports if every time is a multiple of it, else 0."""
    gaps = np.diff(np.sort(report.times))
    gaps = gaps[gaps > 1e-6 * report.times.max()]
    if not len(gaps):
        return report.as_of if 0 < report.as_of < np.inf else 1.0
    return gaps.min() if _are_whole(report.times / gaps.min()) else 0.0


def _are_whole(counts: np.ndarray) -> bool:
    return bool(np.abs(counts - np.rint(counts)).max() < _ROUNDING)


def _mean_hops(hops: np.ndarray) -> float:
    return hops[hops > 0].mean() if hops.any() else 1.0
