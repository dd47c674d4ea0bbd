"""A ranking in parts, for threads or a cluster to share."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.progress import steps


@dataclass(frozen=True)
class Split:
    """`combine` takes what `compute` gave for each of `parts`, in their order.

    The parts depend on the network alone, so the bits do not depend on who computed them.
    """

    name: str
    parts: Callable[[Network], list[range]]
    compute: Callable[[Network, range], np.ndarray]
    combine: Callable[[Network, Iterable[np.ndarray]], np.ndarray]

    def __call__(self, network: Network) -> np.ndarray:
        parts = steps(self.parts(network), self.name)
        return self.combine(network, (self.compute(network, part) for part in parts))

    def on_threads(self, network: Network, threads: int) -> np.ndarray:
        parts = self.parts(network)
        pool = ThreadPoolExecutor(threads)
        try:
            results = pool.map(partial(self.compute, network), parts)
            return self.combine(network, (next(results) for _ in steps(parts, self.name)))
        finally:
            pool.shutdown(cancel_futures=True)
