"""Small timed samples, from which a study that ranks estimates its time."""

import time
from collections.abc import Callable, Iterable

from spreadlab.inputs.choices import Choice
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.rankings import SPLIT


def warm_seconds(function: Callable[..., object], *arguments: object) -> float:
    """The first call compiles."""
    function(*arguments)
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def ranking_seconds(rankings: Iterable[Choice], network: Network) -> float:
    """Of the costly built-ins, each scaled up from one of its parts."""
    seconds = 0.0
    for split in (SPLIT[each.builtin] for each in rankings if each.builtin in SPLIT):
        parts = split.parts(network)
        seconds += len(parts) * warm_seconds(split.compute, network, parts[0])
    return seconds
