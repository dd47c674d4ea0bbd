"""The ways to read a network: which way its links lead, and what their weights mean."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from spreadlab.tasks.graph.links import Links, fault_in_weights
from spreadlab.tasks.graph.network import Network

Direction = Literal["both", "along", "against"]


class LinkReading(NamedTuple):
    """A network whose options are all set, and whether the spread runs against its links."""

    network: Network
    against: bool = False

    @property
    def direction(self) -> Direction:
        return "against" if self.against else "along" if self.network.directed else "both"

    @property
    def onward(self) -> Links:
        """For each node, the links over which it passes the spread on."""
        return self.network.incoming if self.against else self.network.outgoing

    @property
    def backward(self) -> Links:
        """For each node, the links over which the spread can come to it."""
        return self.network.outgoing if self.against else self.network.incoming

    def as_followed(self) -> Network:
        """The network with its links turned, if need be, to lead the way of the spread."""
        if not self.against:
            return self.network
        arcs = self.network.arcs
        return replace(self.network, given=arcs._replace(tails=arcs.heads, heads=arcs.tails))


def open_readings(network: Network, against: bool = False) -> list[LinkReading]:
    """Every reading that the input allows and that the user has not ruled out, the plainest first.

    >>> from spreadlab.tasks.graph.links import Arcs
    >>> arcs = Arcs(np.array([0, 1]), np.array([1, 2]), np.array([4.0, 2.0]))
    >>> path = Network.from_edges(3, arcs.tails, arcs.heads, given=arcs)
    >>> len(open_readings(path)), len(open_readings(path.read_as(True, "length")))
    (9, 1)
    """
    meanings: list[str | None] = [None]
    if network.asked.weights is None and _weights_differ(network):
        meanings += ["strength", "length"]
    weighted = [network.read_as(weights=meaning) for meaning in meanings]
    if network.asked.directed is not None or network.given is None:
        return [LinkReading(each, against) for each in weighted]
    readings = [LinkReading(each.read_as(False) if each.directed else each) for each in weighted]
    for each in weighted if network.arcs.directed else []:
        if _ways_differ(each):
            directed = each.read_as(True)
            readings += [LinkReading(directed), LinkReading(directed, against=True)]
    return readings


def totals(links: Links) -> np.ndarray:
    """Each node's number of links, or the sum of their strengths."""
    if links.strengths is None:
        return links.degrees.astype(float)
    return np.bincount(links.owners, links.strengths, len(links.degrees))


def _weights_differ(network: Network) -> bool:
    """Weights that are all alike, or that cannot be used, say nothing."""
    if not network.has_weights or fault_in_weights(network.arcs, network.labels):
        return False
    weights = network.arcs.weights
    return weights is not None and len(weights) > 0 and bool(np.ptp(weights))


def _ways_differ(network: Network) -> bool:
    """False if every link is also given the other way round, with the same weight."""
    if len(network.arcs.tails) < 2 * network.n_edges:
        return True
    directed = network.read_as(True)
    return (directed.outgoing.to_scipy() != directed.incoming.to_scipy()).nnz > 0
