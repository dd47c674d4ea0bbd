"""The generators, the spread, the modifications and observer placement.

Each also runs at 100,000 and 1,000,000 nodes: divide those two rows to see how it scales.
"""

import math
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import default_rng

import spreadlab as sl
from benchmarks.cases import Case, Race, command
from benchmarks.localization import grid, model, path
from benchmarks.rankings import to_igraph
from spreadlab.tasks.graph.generators import MODELS
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.fluctuations.ensemble import ensemble_of
from spreadlab.tasks.localization.perturb import MODIFICATIONS
from spreadlab.tasks.localization.propagate import si

D_J = 0.4
SIZES = {1000: "paper", 100_000: "large", 1_000_000: "large"}
# Beyond this the rivals are left out, since they would take most of the benchmark's time.
RIVALS_UP_TO = 100_000

SHAPES: dict[str, Callable[[], Network]] = {
    **{f"er of {n:,}": model("er", N=n) for n in SIZES},
    "ba of 100,000": model("ba", N=100_000),
    "grid of 90,000": partial(grid, 300),
    "path of 100,000": partial(path, 100_000),
    "dense of 1,000": model("er", k=300),
}


def rival_generators(name: str, n: int) -> dict[str, Callable[[], object]]:
    """The nearest model that each library has, with as many links."""
    import igraph
    from networkit import generators

    graph = igraph.Graph
    return {
        "er": {
            "igraph": lambda: graph.Erdos_Renyi(n, p=8 / (n - 1)),
            "NetworKit": lambda: generators.ErdosRenyiGenerator(n, 8 / (n - 1)).generate(),
        },
        "ba": {
            "igraph": lambda: graph.Barabasi(n, 4),
            "NetworKit": lambda: generators.BarabasiAlbertGenerator(4, n, 4).generate(),
        },
        "rand": {"igraph": lambda: graph.Erdos_Renyi(n, m=5 * n)},
        "sw": {"igraph": lambda: graph.Watts_Strogatz(1, n, 2, 0.15)},
        "mesh": {"igraph, close pairs only": lambda: graph.GRG(n, 0.06 * math.sqrt(5000 / n))},
        "sf": {},
    }[name]


def generate(name: str, n: int, scratch: Path) -> Race:
    rng = default_rng(0)
    rivals = rival_generators(name, n) if n <= RIVALS_UP_TO else {}
    return Race(lambda: MODELS[name](rng, N=n), rivals)


def spread(shape: str, beta: float, scratch: Path) -> Race:
    from scipy.sparse.csgraph import dijkstra

    network, rng = SHAPES[shape](), default_rng(0)
    matrix = network.to_scipy()

    def in_scipy() -> object:
        matrix.data[:] = rng.geometric(beta, matrix.nnz)
        return dijkstra(matrix, indices=0)

    return Race(lambda: si(network, 0, beta, rng), {"scipy": in_scipy})


def add_in_igraph(graph: Any, rng: np.random.Generator) -> None:
    """A little short of d_J, since repeats are dropped and not drawn again."""
    modified = graph.copy()
    count = round(graph.ecount() * D_J / (1 - D_J))
    modified.add_edges(rng.integers(graph.vcount(), size=(count, 2)).tolist())
    modified.simplify()


def hide_in_igraph(graph: Any, rng: np.random.Generator) -> None:
    hidden = rng.choice(graph.ecount(), round(graph.ecount() * D_J), replace=False)
    graph.copy().delete_edges(hidden.tolist())


def hide_connected_in_igraph(graph: Any, rng: np.random.Generator) -> None:
    order = rng.permutation(graph.ecount())
    spare = np.ones(graph.ecount(), bool)
    spare[graph.spanning_tree((-np.argsort(order)).tolist(), return_tree=False)] = False
    graph.copy().delete_edges(order[spare[order]][: round(graph.ecount() * D_J)].tolist())


def plain_chain(network: Network) -> None:
    """The Metropolis chain as the paper states it: about N² steps."""
    theta, n, uniform = ensemble_of(network).theta.tolist(), network.n_nodes, random.random
    original, changed, gained = set(map(tuple, network.edges.tolist())), set(), 0
    while len(changed) < D_J * (len(original) + gained):
        i, j = pair = tuple(sorted((int(uniform() * n), int(uniform() * n))))
        sign = -1 if (pair in original) != (pair in changed) else 1
        if i != j and uniform() < math.exp(-sign * (theta[i] + theta[j])):
            changed ^= {pair}
            gained += sign * (pair not in original)


IN_IGRAPH = {
    "add": add_in_igraph,
    "hide": hide_in_igraph,
    "hide_connected": hide_connected_in_igraph,
}


def modify(name: str, shape: str, scratch: Path) -> Race:
    network, rng = SHAPES[shape](), default_rng(0)
    rivals = {}
    if name in IN_IGRAPH and network.n_nodes <= RIVALS_UP_TO:
        rivals["igraph"] = partial(IN_IGRAPH[name], to_igraph(network), rng)
    elif network.n_nodes <= 1000:
        rivals["plain Python"] = partial(plain_chain, network)
    return Race(lambda: MODIFICATIONS[name](network, D_J, rng), rivals)


def dense_k_median(adjacency: Any, budget: int) -> None:
    from scipy.sparse.csgraph import shortest_path

    distances = shortest_path(adjacency, unweighted=True).astype(np.int16)
    nearest = distances.max(axis=0)
    for _ in range(budget):
        nearest = np.minimum(nearest, distances[np.minimum(distances, nearest).sum(1).argmin()])


def place(method: str, shape: str, budget: int, scratch: Path) -> Race:
    network, rivals = SHAPES[shape](), {}
    if method == "k_median" and network.n_nodes <= 1000:
        rivals["scipy and NumPy"] = partial(dense_k_median, network.to_scipy(), budget)
    return Race(
        partial(sl.place, network, budget, method),
        rivals,
        warm_up=partial(sl.place, "er", 9, method),
    )


def _case(work: str, shape: str, prepare: Callable[..., Race], *arguments: object) -> Case:
    size = "paper" if shape == "er of 1,000" else "large"
    return Case(f"{work}, {shape}", size, partial(prepare, *arguments))


CASES = [
    *(
        Case(f"draw {name} of {n:,}", size, partial(generate, name, n))
        for name in MODELS
        for n, size in SIZES.items()
    ),
    *(_case("SI at β = 0.5", shape, spread, shape, 0.5) for shape in SHAPES),
    _case("SI at β = 0.01", "er of 100,000", spread, "er of 100,000", 0.01),
    *(
        _case(f"{name} to d_J = {D_J}", shape, modify, name, shape)
        for name in MODIFICATIONS
        for shape in [f"er of {n:,}" for n in SIZES] + ["ba of 100,000"]
    ),
    *(
        _case(f"place {budget:,} by {method}", shape, place, method, shape, budget)
        for method in ("coverage", "k_median")
        for shape, budget in {
            "er of 1,000": 300,
            "er of 100,000": 1000,
            "grid of 90,000": 1000,
        }.items()
    ),
    Case(
        "spreadlab place, er of 1,000",
        "small",
        lambda scratch: Race(command("place", "er", "--budget", 20)),
    ),
]
