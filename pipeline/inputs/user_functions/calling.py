"""Calling a user's function with what it names."""

import inspect
from collections.abc import Callable, Iterable, Sequence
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
    return function(**{name: offered[name] for name in offered_to(function, offered)})


def offered_to(function: Callable[..., Any], names: Iterable[str]) -> list[str]:
    parameters = inspect.signature(function).parameters
    kinds = {parameter.kind for parameter in parameters.values()}
    takes_all = kinds - {inspect.Parameter.VAR_POSITIONAL} == {inspect.Parameter.VAR_KEYWORD}
    return [name for name in names if takes_all or name in parameters]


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
            unreached=report.unreached,
            as_of=report.as_of,
            snapshot=report.snapshot,
            beta=report.beta,
            delay=report.delay,
            rng=deepcopy(rng),
        )
        scores[row] = node_values(network, returned, "the method", partial=True)
    return np.where(np.isnan(scores), -np.inf, scores)
