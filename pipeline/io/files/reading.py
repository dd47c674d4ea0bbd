"""What each format's reader returns, or raises if it cannot tell."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spreadlab.io.files.cells import in_node_order
from spreadlab.tasks.errors import InputError, counted
from spreadlab.tasks.graph.network import Arcs, Network


class Doubt(InputError):
    """A table has no one sensible reading. Each offer holds options that may settle it."""

    def __init__(self, message: str, *offers: dict[str, str]) -> None:
        super().__init__(message)
        self.offers = offers


class Reading(NamedTuple):
    """A network, how its file was understood, and how to get weights that were left unread."""

    network: Network
    description: str
    about_weights: str = ""

    @classmethod
    def of(
        cls, labels: np.ndarray, arcs: Arcs, description: str, lines: np.ndarray | None = None
    ) -> "Reading":
        """From labels that are in node order, and perhaps the line of each arc."""
        if (weights := arcs.weights) is not None:
            unusable = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
            if len(unusable) and lines is not None and not arcs.fault:
                weight = weights[unusable[0]]
                held = "no weight" if np.isnan(weight) else f"the weight {weight:g}"
                arcs = arcs._replace(fault=f"line {lines[unusable[0]]} has {held}")
            if zeros := len(weights) - np.count_nonzero(weights):
                description += f", less {counted(int(zeros), 'pair')} of weight 0"
                arcs = arcs.take(weights != 0)
        return cls(Network.from_edges(labels, arcs.tails, arcs.heads, given=arcs), description)

    @classmethod
    def of_named(
        cls, names: list[str], arcs: Arcs, description: str, lines: np.ndarray | None = None
    ) -> "Reading":
        """From names in any order, and arcs between positions in that list."""
        labels, numbers = in_node_order(names)
        return cls.of(labels, arcs.renumbered(numbers), description, lines)


def two_sided(left: Sequence, right: Sequence, arcs: Arcs, description: str) -> Reading:
    """A bipartite network whose sides are numbered apart: tails index `left`, heads `right`."""
    names = [f"L{label}" for label in left] + [f"R{label}" for label in right]
    arcs = arcs._replace(heads=arcs.heads + len(left), directed=False)
    return Reading.of_named(names, arcs, f"{description}, bipartite as L1, ... and R1, ...")
