"""What is measured of each trial."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from spreadlab.engine.audit import CHECKSUM, checksum
from spreadlab.kinds.localization.products import Answer, Map, World
from spreadlab.storage.schema import Variable
from spreadlab.tasks.localization.locators.robust import credible_set
from spreadlab.tasks.localization.perturb import component_sizes, jaccard_distance
from spreadlab.tasks.ties import lowest_tie

CONFIDENCE = 0.9


@dataclass(frozen=True)
class Metric:
    """`measure(product, world)` gets what its step made. Of an `Answer` it gives a value a row."""

    name: str
    meaning: str
    measure: Callable[[Any, World], Any]
    step: str = "localize"
    optional: bool = False
    on_request: bool = False
    internal: bool = False

    @property
    def variable(self) -> Variable:
        shared = self.step != "localize"
        return Variable(self.meaning, shared, self.optional, self.on_request, self.internal)


METRICS: list[Metric] = []


def _metric(step: str = "localize", **flags: bool) -> Callable[[Any], Any]:
    """Declare one, by the function's name and with its docstring as the meaning."""

    def declare(measure: Any) -> Any:
        name = measure.__name__.lstrip("_")
        METRICS.append(Metric(name, measure.__doc__ or name, measure, step, **flags))
        return measure

    return declare


@_metric()
def precision(answer: Answer, world: World) -> np.ndarray:
    """1 / the number of top suspects if the source is one of them, else 0"""
    return answer.precision_and_rank[0]


@_metric()
def rank(answer: Answer, world: World) -> np.ndarray:
    """suspects that score at least as high as the source; N + 1 if it was not scored"""
    return answer.precision_and_rank[1]


@_metric()
def distance(answer: Answer, world: World) -> np.ndarray:
    """mean hops on the true graph from the top suspects to the source"""
    # Where no node is scored all tie, so that giving no answer is as good as guessing.
    top = answer.scores >= lowest_tie(answer.scores.max(axis=1))[:, np.newaxis]
    return np.array([hops.sum() / len(hops) for hops in map(world.hops.compress, top)])


@_metric(optional=True)
def in_set(answer: Answer, world: World) -> Any:
    """1 if the method's 90% set holds the source, else 0; only where it gives probabilities"""
    return [world.source in each for each in _sets(answer)] or np.nan


@_metric(optional=True)
def set_size(answer: Answer, world: World) -> Any:
    """nodes in the method's 90% set; only where it gives probabilities"""
    return list(map(len, _sets(answer))) or np.nan


def _sets(answer: Answer) -> list[np.ndarray]:
    return [credible_set(row, CONFIDENCE) for row in answer.scores if answer.are_log_probabilities]


@_metric(on_request=True)
def cpu_time(answer: Answer, world: World) -> float:
    """seconds of CPU time that the method took, on its own"""
    return answer.seconds


@_metric("build")
def kept(built: World, world: World) -> float:
    """share of the drawn graph's nodes in its largest component, which the spread runs on"""
    return world.kept


@_metric("propagate")
def reached(times: np.ndarray, world: World) -> float:
    """share of the nodes that the spread reached"""
    return np.count_nonzero(np.isfinite(times)) / len(times)


@_metric("perturb")
def d_J_actual(wrong: Map, world: World) -> float:
    """Jaccard distance reached"""
    return jaccard_distance(world.network, wrong.network)


@_metric("perturb")
def largest_component(wrong: Map, world: World) -> float:
    """share of the nodes in the modified graph's largest component"""
    return component_sizes(wrong.network)[0]


@_metric("perturb")
def other_components(wrong: Map, world: World) -> float:
    """mean size of the other components; 0 if there are none"""
    largest, others = component_sizes(wrong.network)
    return 0.0 if largest == 1 else others


def _checksum(answer: Answer, world: World) -> np.ndarray:
    return checksum(answer.scores)


METRICS.append(
    Metric(CHECKSUM, "of the scores, to notice edits", _checksum, optional=True, internal=True)
)
