"""One localization by `robust`. No other program has the method, so it has no rival but Y."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import spreadlab as sl
from benchmarks.cases import Case, Race
from benchmarks.localization import BETA, grid, model, outbreak, path
from spreadlab.tasks.graph.network import Network


def locating(build: Callable[[], Network], n_observers: int, beta: float | None, _: Path) -> Race:
    def locate(network: Network, count: int) -> Callable[[], object]:
        observers, times = outbreak(network, count)
        heard = dict(zip(network.labels[observers].tolist(), times.tolist(), strict=True))
        return partial(sl.locate, network, heard, beta=beta)

    return Race(locate(build(), n_observers), warm_up=locate(grid(8), 20))


def case(shape: str, size: str, build: Callable[[], Network], count: int, beta=BETA) -> Case:
    work = f"robust, {shape}, {count:,} observers" + ("" if beta else ", without β")
    return Case(work, size, partial(locating, build, count, beta))


CASES = [
    case("ER of 100", "small", model("er", N=100), 30),
    case("ER of 1,000", "paper", model("er"), 300),
    case("ER of 1,000", "paper", model("er"), 300, beta=None),
    case("BA of 1,000", "paper", model("ba"), 100),
    case("grid of 1,024", "paper", partial(grid, 32), 100),
    case("path of 1,000", "paper", partial(path, 1000), 100),
    case("BA of 100,000", "large", model("ba", N=100_000), 1000),
    case("grid of 99,856", "large", partial(grid, 316), 1000),
]
