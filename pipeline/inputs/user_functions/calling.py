"""Calling a user's function with what it names."""

import inspect
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

from spreadlab.tasks.graph.labels import node_values
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations


def call(function: Callable[..., Any], **offered: Any) -> Any:
    """Call `function` with those of the offered keywords that it names; with all, if only `**`.

    >>> call(lambda times: max(times), times=[1, 2], beta=0.5)
    2
    """
    parameters = inspect.signature(function).parameters
    kinds = {parameter.kind for parameter in parameters.values()}
    if kinds - {inspect.Parameter.VAR_POSITIONAL} == {inspect.Parameter.VAR_KEYWORD}:
        return function(**offered)
    return function(**{name: value for name, value in offered.items() if name in parameters})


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
