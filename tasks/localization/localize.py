"""Stage 4: score every node as the source, from a map of the network and the observers' reports.

A method takes a `NetworkMap` and any number of `Observations`, which share its searches, and gives
float64 (reports, N). Higher is likelier, and −∞ is unscored, as every node is when a report has too
few observers. A report's scores never depend on the other reports.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spreadlab.tasks.localization.locators.batches import FEWEST_OBSERVERS
from spreadlab.tasks.localization.locators.earliest import earliest
from spreadlab.tasks.localization.locators.effective_distance import effective_distance
from spreadlab.tasks.localization.locators.gmla import gmla
from spreadlab.tasks.localization.locators.jordan import jordan
from spreadlab.tasks.localization.locators.lptva import lptva
from spreadlab.tasks.localization.locators.netsleuth import netsleuth
from spreadlab.tasks.localization.locators.pearson import pearson
from spreadlab.tasks.localization.locators.robust import robust
from spreadlab.tasks.localization.locators.rumor_centrality import rumor_centrality
from spreadlab.tasks.localization.locators.trbs import trbs


class Needs(NamedTuple):
    """What a method cannot do without, so that `locate` can say what is lacking."""

    fewest_observers: int = FEWEST_OBSERVERS
    delay: bool = False
    largest_component: bool = True
    uses_unreached: bool = False
    probabilities: bool = False  # whether its scores are their logarithms
    snapshots: bool = False  # whether it can do without times
    flows: bool = False  # whether `locate` reads weights as strengths for it, unasked
    weighs: bool = False  # whether it works out what direction and weights mean


_OF_SNAPSHOTS = Needs(
    fewest_observers=1, largest_component=False, uses_unreached=True, snapshots=True
)

_BUILT_IN: dict[str, tuple[Callable[..., np.ndarray], Needs]] = {
    "lptva": (lptva, Needs(delay=True)),
    "gmla": (gmla, Needs(delay=True)),
    "pearson": (pearson, Needs()),
    "trbs": (trbs, Needs(delay=True)),
    "effective_distance": (effective_distance, Needs(largest_component=False, flows=True)),
    "earliest": (earliest, Needs(fewest_observers=1, largest_component=False)),
    "jordan": (jordan, _OF_SNAPSHOTS),
    "rumor_centrality": (rumor_centrality, _OF_SNAPSHOTS),
    "netsleuth": (netsleuth, _OF_SNAPSHOTS),
    "robust": (robust, _OF_SNAPSHOTS._replace(probabilities=True, weighs=True)),
}
LOCATORS = {name: method for name, (method, _) in _BUILT_IN.items()}
NEEDS = {name: needs for name, (_, needs) in _BUILT_IN.items()}
