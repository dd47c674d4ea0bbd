"""The account that says nothing of the source: reports come at random, or busy nodes' first."""

import numpy as np

from spreadlab.tasks.localization.locators.robust.order import (
    Order,
    Verdict,
    log_lift,
    log_mean,
    normalized,
)

_POWERS = np.array([0, 0.5, 1])


def chance(traffic: np.ndarray, order: Order, busy_source: float) -> Verdict:
    """A hazard is a power of the traffic.

    The source is any node, or with the probability `busy_source`, one drawn by its traffic.
    """
    traffic = traffic / (traffic.mean() or 1) + 1e-4
    hazards = traffic[order.nodes] ** _POWERS[:, None]
    fits = [log_lift(order.lifts(hazards, wait)) for wait in order.meanings_of_blank]
    beforehand = normalized(np.log(busy_source * traffic + (1 - busy_source)))
    return Verdict(beforehand, float(log_mean(np.concatenate(fits))))
