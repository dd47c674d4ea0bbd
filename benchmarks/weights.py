"""Direction and weights: rankings beside igraph, and a cell beside the same cell without them."""

from functools import partial
from pathlib import Path

import numpy as np

import spreadlab as sl
from benchmarks.cases import Case, Race
from benchmarks.rankings import SAMPLE, lattice
from spreadlab.inputs.networks import as_network
from spreadlab.tasks.graph.network import Arcs, Network
from spreadlab.tasks.influence.rankings import RANKINGS

SHAPES = {
    "ER 10,000": lambda: as_network({"name": "er", "N": 10_000}),
    "BA 10,000": lambda: as_network({"name": "ba", "N": 10_000}),
    "100 x 100 grid": lambda: lattice(100, 100),
}


def with_lengths(network: Network, directed: bool) -> Network:
    """Log-normal lengths. With direction, each way of each link is kept with chance 0.7."""
    rng, ends = np.random.default_rng(0), network.edges
    if directed:
        ends = np.concatenate([ends, ends[:, ::-1]])[rng.random(2 * len(ends)) < 0.7]
    arcs = Arcs(*ends.T, rng.lognormal(size=len(ends)), directed, declared=directed)
    return Network.from_edges(network.n_nodes, *ends.T, given=arcs)


def ranking(name: str, shape: str, directed: bool, weights: str, scratch: Path) -> Race:
    """One core. Each call reads the network afresh, so nothing is cached from the one before."""
    import igraph

    network, small = with_lengths(SHAPES[shape](), directed), with_lengths(lattice(9, 9), directed)
    tails, heads, lengths, *_ = network.arcs
    graph = igraph.Graph(network.n_nodes, np.column_stack([tails, heads]).tolist(), directed)
    sources = np.random.default_rng(0).choice(network.n_nodes, SAMPLE, replace=False).tolist()
    given = {"weights": lengths.tolist() if weights == "length" else None}
    if name == "closeness":
        theirs = partial(graph.closeness, sources, mode="in", **given)
    else:
        theirs = partial(graph.betweenness, sources=sources, **given)
    return Race(
        lambda: RANKINGS[name](network.read_as(weights=weights)),
        {"igraph": (theirs, SAMPLE / network.n_nodes)},
        warm_up=lambda: RANKINGS[name](small.read_as(weights=weights)),
    )


def cell(shape: str, directed: bool, scratch: Path) -> Race:
    """LPTVA, GMLA and Pearson with the default observers, on a map with hidden links."""

    def compute(network: Network) -> object:
        return sl.cell(network, d_J=0.1).compute(scheduler="synchronous")

    plain, small = SHAPES[shape](), lattice(9, 9)
    weighted, small_weighted = (
        with_lengths(each, directed).read_as(weights="length") for each in (plain, small)
    )
    return Race(
        partial(compute, weighted),
        {"itself, without them": partial(compute, plain)},
        warm_up=lambda: (compute(small), compute(small_weighted)),
    )


def place(shape: str, scratch: Path) -> Race:
    network, small = (with_lengths(each, False) for each in (SHAPES[shape](), lattice(9, 9)))
    return Race(
        partial(sl.place, network, 300, weights="length"),
        warm_up=partial(sl.place, small, 9, weights="length"),
    )


READINGS = [
    *((shape, "with lengths", False, "length") for shape in SHAPES),
    ("ER 10,000", "with direction and lengths", True, "length"),
]
CASES = [
    *(
        Case(f"{name}, {shape} {how}", "paper", partial(ranking, name, shape, directed, weights))
        for name in ("closeness", "betweenness")
        for shape, how, directed, weights in [*READINGS, ("ER 10,000", "directed", True, "ignore")]
    ),
    *(
        Case(f"a cell, {shape} {how}", "large", partial(cell, shape, directed))
        for shape, how, directed, _ in READINGS
    ),
    Case(
        "place 300 by k_median, 100 x 100 grid with lengths",
        "large",
        partial(place, "100 x 100 grid"),
    ),
]
