"""Stage 4: score every node as the source, from a map of the network and the observers' reports.

A method takes a `NetworkMap` and any number of `Observations`, which share its searches, and gives
float64 (reports, N). Higher is likelier, and −∞ is unscored, as every node is when a report has too
few observers. A report's scores never depend on the other reports.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from spreadlab.tasks.callables import call, node_values
from spreadlab.tasks.methods.gmla import gmla
from spreadlab.tasks.methods.lptva import lptva
from spreadlab.tasks.methods.network_map import NetworkMap
from spreadlab.tasks.methods.pearson import pearson
from spreadlab.tasks.methods.reports import FEWEST_OBSERVERS
from spreadlab.tasks.methods.robust import robust
from spreadlab.tasks.methods.trbs import trbs
from spreadlab.tasks.observations import Observations


class Needs(NamedTuple):
    """What a method cannot do without, so that `locate` can say what is lacking."""

    fewest_observers: int = FEWEST_OBSERVERS
    delay: bool = False
    largest_component: bool = True
    uses_unreached: bool = False


_BUILT_IN: dict[str, tuple[Callable[..., np.ndarray], Needs]] = {
    "lptva": (lptva, Needs(delay=True)),
    "gmla": (gmla, Needs(delay=True)),
    "pearson": (pearson, Needs()),
    "trbs": (trbs, Needs(delay=True)),
    "robust": (robust, Needs(fewest_observers=1, largest_component=False, uses_unreached=True)),
}
METHODS = {name: method for name, (method, _) in _BUILT_IN.items()}
NEEDS = {name: needs for name, (_, needs) in _BUILT_IN.items()}


def own_method(function: Callable[..., Any]) -> Callable[..., np.ndarray]:
    """A user's function as a method, which takes a random generator after the reports."""
    return partial(_call_own, function)


def _call_own(
    function: Callable[..., Any],
    network_map: NetworkMap,
    reports: Sequence[Observations],
    rng: np.random.Generator,
) -> np.ndarray:
    network = network_map.network
    scores = np.empty((len(reports), network.n_nodes))
    for row, report in enumerate(reports):
        # Each report starts from the same state, so its draws do not depend on the batch.
        returned = call(
            function,
            network=network,
            observers=report.observers,
            times=report.times,
            beta=report.beta,
            rng=deepcopy(rng),
        )
        scores[row] = node_values(network, returned, "the method", partial=True)
    return np.where(np.isnan(scores), -np.inf, scores)
