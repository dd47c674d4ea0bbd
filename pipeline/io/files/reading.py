"""What each format's reader returns."""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.convert import sorted_labels
from spreadlab.tasks.graph.network import Arcs, Network


class Reading(NamedTuple):
    """A network, and how its file was understood, in words for the user."""

    network: Network
    description: str

    @classmethod
    def of(cls, labels: np.ndarray, arcs: Arcs, description: str) -> "Reading":
        """From labels that are in node order."""
        return cls(Network.from_edges(labels, arcs.tails, arcs.heads, given=arcs), description)

    @classmethod
    def of_named(cls, names: list[str], arcs: Arcs, description: str) -> "Reading":
        """From distinct names in any order, and arcs between positions in that list."""
        typed = as_labels(names)
        labels = sorted_labels(typed)
        number = {label: position for position, label in enumerate(labels.tolist())}
        numbers = np.array([number[label] for label in typed], np.int32)
        renumbered = arcs._replace(tails=numbers[arcs.tails], heads=numbers[arcs.heads])
        return cls.of(labels, renumbered, description)


def as_labels(names: list[str]) -> list[str] | list[int]:
    """Integers, if that loses nothing.

    >>> as_labels(["7", "-5"]), as_labels(["7", "007"])
    ([7, -5], ['7', '007'])
    """
    try:
        integers = list(map(int, names))
    except ValueError:
        return names
    fits = max(map(abs, integers), default=0) < 2**63
    return integers if fits and list(map(str, integers)) == names else names


def two_sided(left: np.ndarray, right: np.ndarray, arcs: Arcs, description: str) -> Reading:
    """A bipartite network whose sides are numbered apart: tails index `left`, heads `right`."""
    names = [f"L{label}" for label in left.tolist()] + [f"R{label}" for label in right.tolist()]
    arcs = arcs._replace(heads=arcs.heads + len(left), directed=False)
    return Reading.of_named(names, arcs, f"{description}, bipartite as L1, ... and R1, ...")
