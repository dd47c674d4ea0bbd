"""What each format's reader returns, or raises if it cannot tell."""

import re
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from spreadlab.io.files.cells import in_node_order
from spreadlab.tasks.errors import InputError, counted
from spreadlab.tasks.graph.network import Arcs, Network


class Doubt(InputError):
    """A table has no one sensible reading. Each offer is an option and its value."""

    def __init__(self, message: str, *offers: tuple[str, str]) -> None:
        super().__init__(message)
        self.offers = offers


class Reading(NamedTuple):
    """A network, how its file was understood, and how to get weights that were left unread."""

    network: Network
    description: str
    about_weights: str = ""

    @classmethod
    def of(cls, nodes: Any, arcs: Arcs, description: str, lines: Any = None) -> "Reading":
        """From an array of labels in node order, or a list of names in any; and each arc's line."""
        if (weights := arcs.weights) is not None:
            if lines is not None and not arcs.fault:
                arcs = arcs._replace(fault=weight_fault(weights, lines.item))
            if zeros := len(weights) - np.count_nonzero(weights):
                description += f", less {counted(int(zeros), 'pair')} of weight 0"
                arcs = arcs.take(weights != 0)
        if isinstance(nodes, list):
            nodes, numbers = in_node_order(nodes)
            arcs = arcs.renumbered(numbers)
        return cls(Network.from_edges(nodes, arcs.tails, arcs.heads, given=arcs), description)


def two_sided(left: Sequence, right: Sequence, arcs: Arcs, kind: str, lines: Any = None) -> Reading:
    """A bipartite network whose sides are numbered apart: tails index `left`, heads `right`."""
    names = [f"L{label}" for label in left] + [f"R{label}" for label in right]
    arcs = arcs._replace(heads=arcs.heads + len(left), directed=False)
    return Reading.of(names, arcs, f"{kind}, bipartite as L1, ... and R1, ...", lines)


def weight_fault(weights: np.ndarray, line_of: Callable[[int], int]) -> str | None:
    for link in np.flatnonzero(~np.isfinite(weights) | (weights < 0))[:1].tolist():
        held = "no weight that is a number" if np.isnan(weights[link]) else None
        return f"line {line_of(link)} has {held or f'the weight {weights[link]:g}'}"
    return None


def line_of_match(pattern: bytes, text: bytes, count: int) -> int:
    """The line of a pattern's match, after `count` others."""
    return text.count(b"\n", 0, next(islice(re.finditer(pattern, text), count, None)).end()) + 1
