"""What is seen of a spread: until when, and how well."""

import math
from dataclasses import replace

import numpy as np

from spreadlab.tasks.localization.observations import Observations


def stopping_time(times: np.ndarray, after: float | None = None, share: float = 1) -> float:
    """The earlier of `after` from the start, and the moment when `share` of the nodes are infected.

    It is ∞ if the spread runs its course.

    >>> stopping_time(np.array([0, 1, 1, 2, np.inf]), share=0.4)
    1.0
    """
    end = np.inf if after is None else float(np.fmin.reduce(times)) + after
    if share == 1:
        return end
    # Rounded, since 0.07 × 100 is a little over 7.
    last = max(math.ceil(round(share * len(times), 9)), 1) - 1
    return float(np.fmin(end, np.partition(times, last)[last]))


def stopped(times: np.ndarray, after: float | None = None, share: float = 1) -> np.ndarray:
    """Without the infections that would have come later. The last step counts whole."""
    end = stopping_time(times, after, share)
    return times if end == np.inf else np.where(times <= end, times, np.inf)


def with_clock_noise(seen: Observations, sd: float, rng: np.random.Generator) -> Observations:
    """Each time is off by an independent normal error. Who has heard stays the same."""
    if seen.snapshot or not len(seen.times):
        return seen
    noisy = seen.times + sd * rng.standard_normal(len(seen.times))
    times = noisy - noisy.min()
    times.flags.writeable = False
    # With no stop of its own, the record ends at its last time.
    end = noisy.max() if seen.as_of == seen.times.max() else max(seen.as_of, noisy.max())
    return replace(seen, times=times, as_of=float(end - noisy.min()))
