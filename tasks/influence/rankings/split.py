"""A ranking in parts, for threads or a cluster to share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.threads import in_parts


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
        compute = partial(self.compute, network)
        return self.combine(network, in_parts(compute, self.parts(network), self.name))
