"""Rankings and statistics, beside igraph and NetworKit."""

import os
import subprocess
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import spreadlab as sl
from benchmarks.cases import Case, Race, command
from spreadlab.inputs.networks import as_network
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.rankings import RANKINGS

# The rivals search from this many nodes, where we search from all.
SAMPLE = 100


def lattice(rows: int, columns: int, *, ring: bool = False) -> Network:
    import igraph

    tails, heads = np.array(igraph.Graph.Lattice([rows, columns], circular=ring).get_edgelist()).T
    return Network.from_edges(rows * columns, tails, heads)


def random_graph(nodes: int, links: int) -> Network:
    return as_network({"name": "er", "N": nodes, "k": 2 * links / nodes})


SHAPES: dict[str, Callable[[], Network]] = {
    "ER 1,000": lambda: as_network("er"),
    "G(10,000, 50,122)": lambda: as_network({"name": "rand", "N": 10_000}),
    "100 x 100 grid": lambda: lattice(100, 100),
    "path of 10,000": lambda: lattice(10_000, 1),
    "ring of 10,000": lambda: lattice(10_000, 1, ring=True),
    "BA 10,000": lambda: as_network({"name": "ba", "N": 10_000}),
    "dense 1,500": lambda: random_graph(1500, 340_000),
    "ER 300,000": lambda: random_graph(300_000, 1_500_000),
    "mesh": lambda: as_network("mesh"),
    "sw": lambda: as_network("sw"),
}


def shape(name: str) -> Network:
    return SHAPES[name]() if name in SHAPES else as_network(name)


def to_igraph(network: Network) -> Any:
    import igraph

    return igraph.Graph(network.n_nodes, network.edges.tolist())


def afresh(network: Network) -> Network:
    """A copy that has nothing cached from an earlier call."""
    return Network(network.indptr, network.indices, network.labels)


def warm_up(name: str) -> Callable[[], object]:
    return lambda: [RANKINGS[name](small) for small in (lattice(9, 9), shape("ER 1,000"))]


def all_pairs(name: str, shape_name: str, folder: Path) -> Race:
    """One core, so not through `centrality`, which takes them all. A unit is the whole ranking."""
    import networkit

    networkit.setNumberOfThreads(1)
    network = shape(shape_name)
    graph, share = to_igraph(network), SAMPLE / network.n_nodes
    sources = np.random.default_rng(0).choice(network.n_nodes, SAMPLE, replace=False).tolist()
    theirs = networkit.Graph(network.n_nodes)
    for tail, head in network.edges.tolist():
        theirs.addEdge(tail, head)
    # NetworKit's own two classes take no sample of sources, so these run the same searches.
    if name == "closeness":
        igraph_call = partial(graph.closeness, sources)
        sampled = partial(networkit.distance.SPSP, theirs, sources)
    else:
        igraph_call = partial(graph.betweenness, sources=sources)
        sampled = partial(networkit.centrality.EstimateBetweenness, theirs, SAMPLE)
    return Race(
        lambda: RANKINGS[name](afresh(network)),
        {"igraph": (igraph_call, share), "NetworKit": (lambda: sampled().run(), share)},
        warm_up=warm_up(name),
    )


def eigenvector(graph: Any) -> object:
    with warnings.catch_warnings(action="ignore"):
        return graph.eigenvector_centrality()


# Where igraph lacks a ranking, it is timed on the costliest ingredient.
IGRAPH: dict[str, Callable[[Any], object]] = {
    "degree": lambda graph: graph.degree(),
    "leaderrank": lambda graph: graph.degree(),
    "h_index": lambda graph: graph.knn(),
    "pagerank": lambda graph: graph.pagerank(),
    "eigenvector": eigenvector,
    "hits": eigenvector,
    "k_shell": lambda graph: graph.coreness(),
    "clc": lambda graph: graph.neighborhood_size(order=2),
    "local_centrality": lambda graph: graph.neighborhood_size(order=2),
    "clusterrank": lambda graph: graph.transitivity_local_undirected(),
}


def other(name: str, shape_name: str, folder: Path) -> Race:
    network = shape(shape_name)
    rivals = {"igraph": partial(IGRAPH[name], to_igraph(network))} if name in IGRAPH else {}
    return Race(
        lambda: sl.centrality(afresh(network), name),
        dict(rivals),
        warm_up=lambda: sl.centrality("er", name),
    )


def describe(shape_name: str, folder: Path) -> Race:
    network = shape(shape_name)
    graph, share = to_igraph(network), SAMPLE / network.n_nodes
    return Race(
        lambda: sl.describe(afresh(network)),
        {"igraph": (partial(graph.closeness, range(SAMPLE)), share)},
    )


def from_a_file(line: str, in_igraph: str, shape_name: str, folder: Path) -> Race:
    path = folder / "links.txt"
    np.savetxt(path, shape(shape_name).edges, "%d")
    script = f"import sys, igraph; igraph.Graph.Read_Edgelist(sys.argv[1], False).{in_igraph}"
    rival = partial(subprocess.run, [sys.executable, "-c", script, path], check=True)
    return Race(command(*line.split(), path), {"igraph": rival})


PAPER, LARGE = "G(10,000, 50,122)", "ER 300,000"
UNTUNED = ["100 x 100 grid", "path of 10,000", "ring of 10,000", "BA 10,000", "dense 1,500"]
REAL = {"osn": "paper", "ego-facebook": "paper", "email-eu": "large", "slashdot": "large"}

# Without a folder that holds them, the real networks would have to be downloaded.
SIZES: dict[str, Any] = {"ER 1,000": "small", **dict.fromkeys([PAPER, *UNTUNED], "paper")}
SIZES |= REAL if os.environ.get("SPREADLAB_DATA") else {}

CASES = [
    *(
        Case(f"{name}, {each}", size, partial(all_pairs, name, each))
        for name in ("closeness", "betweenness")
        for each, size in SIZES.items()
    ),
    *(
        Case(f"{name}, {PAPER}", "paper", partial(other, name, PAPER))
        for name in [*IGRAPH, "k_shell_distance"]
    ),
    *(
        Case(f"eigenvector, {each}", "paper", partial(other, "eigenvector", each))
        for each in ("100 x 100 grid", "mesh", "sw")
    ),
    *(
        Case(f"{name}, {LARGE}", "large", partial(other, name, LARGE))
        for name in ("pagerank", "eigenvector", "k_shell", "clc")
    ),
    *(
        Case(f"{name}, {each}", "paper", partial(other, name, each))
        for name, each in [("k_shell_distance", "ring of 10,000"), ("k_shell", "100 x 100 grid")]
    ),
    Case(f"describe, {PAPER}", "paper", partial(describe, PAPER)),
    Case(
        f"spreadlab rank, closeness, {PAPER}",
        "paper",
        partial(from_a_file, "rank --method closeness", "closeness()", PAPER),
    ),
    Case(
        "spreadlab describe, ER 1,000",
        "small",
        partial(from_a_file, "describe", "average_path_length()", "ER 1,000"),
    ),
]
