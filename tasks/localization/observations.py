"""What the observers report: all that a method learns about a spread."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np


class Delay(NamedTuple):
    """The mean μ and variance σ² of the time that one link takes."""

    mean: float
    variance: float

    @classmethod
    def of_si(cls, beta: float) -> Self:
        """A Geometric(β) number of steps."""
        return cls(1 / beta, (1 - beta) / beta**2)


@dataclass(frozen=True, eq=False)
class Observations:
    """Who heard when. Nodes are given by number, ascending, and the earliest time is 0.

    `beta` is set when times count SI steps; `delay` is set then too, or alone for real time.
    The observers in `unreached` had not heard by the time `as_of`. A `snapshot` has no times:
    it says only who had heard by then, and gives each of them the time 0.
    """

    observers: np.ndarray
    times: np.ndarray
    beta: float | None = None
    delay: Delay | None = None
    unreached: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))
    as_of: float = np.inf
    snapshot: bool = False

    @classmethod
    def of(
        cls,
        nodes: np.ndarray,
        times: np.ndarray,
        *,
        beta: float | None = None,
        delay: Delay | None = None,
        as_of: float | None = None,
    ) -> Self:
        """From distinct nodes in any order. A time of NaN or ∞ means not reached by `as_of`.

        `as_of` is on the clock of `times`, and defaults to the latest of them.
        """
        order = np.argsort(nodes)
        nodes, times = np.asarray(nodes, np.int32)[order], np.asarray(times, np.float64)[order]
        reached = np.isfinite(times)
        heard = times[reached]
        start, end = (heard.min(), heard.max()) if heard.size else (0.0, 0.0)
        observers, shifted, unreached = nodes[reached], heard - start, nodes[~reached]
        for shared in (observers, shifted, unreached):
            shared.flags.writeable = False
        if delay is None and beta is not None:
            delay = Delay.of_si(beta)
        horizon = float((end if as_of is None else as_of) - start)
        return cls(observers, shifted, beta, delay, unreached, horizon)

    @classmethod
    def of_snapshot(cls, nodes: np.ndarray, infected: np.ndarray) -> Self:
        """From distinct nodes in any order, and whether each is infected now."""
        return replace(cls.of(nodes, np.where(infected, 0.0, np.nan)), snapshot=True)

    def without(self, nodes: np.ndarray) -> Self:
        """As if these nodes were not observers. Somebody else must have heard.

        An `as_of` that was just the latest time stays the latest time.
        """
        kept = ~np.isin(self.observers, nodes)
        times = self.times[kept]
        as_of = times.max() if self.as_of == self.times.max() else self.as_of
        return replace(
            self,
            observers=self.observers[kept],
            times=times - times.min(),
            unreached=self.unreached[~np.isin(self.unreached, nodes)],
            as_of=float(as_of - times.min()),
        )
