"""One localization by each of the baseline methods, through `sl.locate` and `spreadlab locate`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse.csgraph import breadth_first_order, shortest_path

import spreadlab as sl
from benchmarks.cases import Case, Race, command
from spreadlab.inputs.networks import as_network
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.build import connected
from spreadlab.tasks.localization.observations import Delay
from spreadlab.tasks.localization.propagate import si

BETA = 0.75
DELAY = Delay.of_si(BETA)
# A rival does about this many link visits or matrix entries, and its time is scaled up.
RIVAL_WORK = 2e7


def model(name: str, **settings: float) -> Callable[[], Network]:
    return lambda: connected(as_network({"name": name, **settings}))


def path(n: int) -> Network:
    return Network.from_edges(n, np.arange(n - 1), np.arange(1, n))


def grid(side: int) -> Network:
    nodes = np.arange(side**2).reshape(side, side)
    tails, heads = np.append(nodes[1:], nodes[:, 1:]), np.append(nodes[:-1], nodes[:, :-1])
    return Network.from_edges(side**2, tails, heads)


def outbreak(network: Network, n_observers: int) -> tuple[np.ndarray, np.ndarray]:
    """Observers by node number, and their times."""
    rng = np.random.default_rng(0)
    times = si(network, int(rng.integers(network.n_nodes)), BETA, rng)
    observers = rng.permutation(network.n_nodes)[:n_observers]
    return observers, times[observers]


def dense_likelihood(adjacency, observers: np.ndarray, times: np.ndarray, suspect: int) -> float:
    """Equation 6 as written, on scipy's breadth-first tree."""
    _, parents = breadth_first_order(adjacency, suspect)
    walkers, nodes, steps = np.arange(len(observers)), observers, []
    while len(nodes):
        walkers, nodes = walkers[nodes != suspect], nodes[nodes != suspect]
        steps.append((walkers, nodes))
        nodes = parents[nodes]
    rows, links = np.concatenate(steps, axis=1)
    used, columns = np.unique(links, return_inverse=True)
    paths = np.zeros((len(observers), len(used)))
    paths[rows, columns] = 1
    paths = paths[1:] - paths[0]
    gap = times[1:] - times[0] - DELAY.mean * paths.sum(axis=1)
    factor = cho_factor(DELAY.variance * (paths @ paths.T))
    return -gap @ cho_solve(factor, gap) - 2 * np.log(factor[0].diagonal()).sum()


def likelihood_rivals(network: Network, observers, times, suspects: np.ndarray) -> dict:
    score = partial(dense_likelihood, network.to_scipy(), observers, times)
    some = suspects[: 1 + int(RIVAL_WORK / (len(observers) ** 2 + 20 * network.n_edges))]
    return {"dense NumPy": (lambda: list(map(score, some)), len(some) / len(suspects))}


def distance_rivals(network: Network, observers, times) -> dict:
    """Distances from the observers, and the sums that Pearson and TRBS make of them."""
    import igraph

    count = 1 + int(RIVAL_WORK / network.n_edges)
    some, share = observers[:count], min(count / len(observers), 1)
    searches = {
        "scipy": partial(shortest_path, network.to_scipy(), unweighted=True, indices=some),
        "igraph": partial(igraph.Graph(network.n_nodes, network.edges).distances, some.tolist()),
    }

    def sums(search):
        distances = np.asarray(search(), float)
        return distances.var(axis=0), times[:count] @ distances

    return {name: (partial(sums, search), share) for name, search in searches.items()}


def rivals_of(method: str, network: Network, observers, times) -> dict:
    if method == "lptva":
        return likelihood_rivals(network, observers, times, np.arange(network.n_nodes))
    if method == "gmla":
        located = locating(method, network, observers, times)()
        visited = network.numbers_of(located.index[np.isfinite(located.score)])
        earliest = np.argsort(times, kind="stable")[: round(network.n_nodes**0.5)]
        return likelihood_rivals(network, observers[earliest], times[earliest], visited)
    return distance_rivals(network, observers, times)


def locating(method: str, network: Network, observers, times) -> Callable[[], pd.DataFrame]:
    heard = dict(zip(network.labels[observers].tolist(), times.tolist(), strict=True))
    return partial(sl.locate, network, heard, method=method, beta=BETA)


def in_python(method: str, build: Callable[[], Network], n_observers: int, scratch: Path) -> Race:
    network = build()
    observations = outbreak(network, n_observers)
    ours = locating(method, network, *observations)
    return Race(ours, rivals_of(method, network, *observations), warm_up=warming(method))


def warming(method: str) -> Callable[[], object]:
    """Loads the kernels on a small job. A long path also takes the one-by-one search."""
    network = path(30_000 if method in ("pearson", "trbs") else 30)
    return locating(method, network, *outbreak(network, 5))


def as_command(method: str, build: Callable[[], Network], n_observers: int, scratch: Path) -> Race:
    network, links, reports = build(), scratch / "links.csv", scratch / "reports.csv"
    observers, times = outbreak(network, n_observers)
    pd.DataFrame(network.edges, columns=["source", "target"]).to_csv(links, index=False)
    pd.DataFrame({"node": observers, "time": times}).to_csv(reports, index=False)
    ours = command("locate", links, reports, "--method", method, "--beta", BETA)
    return Race(ours, warm_up=warming(method))


MILLION = model("er", N=1_000_000, k=10)
IN_PYTHON = [
    ("small", "`er` of 100 nodes", model("er", N=100), 30, ["lptva", "pearson"]),
    ("paper", "`er`", model("er"), 300, ["lptva", "gmla", "pearson", "trbs"]),
    ("paper", "`email`", partial(as_network, "email"), 340, ["lptva"]),
    ("paper", "250,000 links on 1,000 nodes", model("er", k=500), 300, ["lptva"]),
    ("paper", "a path of 1,000 nodes", partial(path, 1000), 300, ["lptva"]),
    ("large", "a 100 × 100 grid", partial(grid, 100), 300, ["lptva"]),
    ("large", "`er` of 30,000 nodes", model("er", N=30_000), 3000, ["lptva"]),
    ("large", "`ba` of 100,000 nodes", model("ba", N=100_000), 1000, ["gmla", "pearson"]),
    ("large", "a 500 × 500 grid", partial(grid, 500), 300, ["pearson"]),
]
AS_COMMAND = [
    ("paper", "`er`", model("er"), 300, ["robust", "lptva"]),
    ("large", "a million nodes and 5 million links", MILLION, 1000, ["gmla", "pearson"]),
]
CASES = [
    Case(
        f"`{interface}`, {method}, {shape}, {count:,} observers",
        size,
        partial(race, method, build, count),
    )
    for interface, race, rows in [
        ("sl.locate", in_python, IN_PYTHON),
        ("spreadlab locate", as_command, AS_COMMAND),
    ]
    for size, shape, build, count, methods in rows
    for method in methods
]
