"""One localization by `robust`, whose only rival is Y, and by the baselines for snapshots."""

from collections.abc import Callable
from functools import partial
from math import lgamma
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import diags_array
from scipy.sparse.csgraph import breadth_first_order, shortest_path
from scipy.sparse.linalg import eigsh

import spreadlab as sl
from benchmarks.cases import Case, Race
from benchmarks.localization import BETA, grid, model, outbreak, path
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.localize import LOCATORS
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations
from spreadlab.tasks.localization.propagate import si


def heard(network: Network, count: int) -> dict[int, float]:
    observers, times = outbreak(network, count)
    return dict(zip(network.labels[observers].tolist(), times.tolist(), strict=True))


def warm_up() -> object:
    return sl.locate(grid(8), heard(grid(8), 20), quiet=True)


def locating(build: Callable[[], Network], n_observers: int, beta: float | None, _: Path) -> Race:
    network = build()
    ours = partial(sl.locate, network, heard(network, n_observers), beta=beta, quiet=True)
    return Race(ours, warm_up=warm_up)


def from_a_file(n_nodes: int, n_links: int, beta: float | None, folder: Path) -> Race:
    links = np.random.default_rng(0).integers(n_nodes, size=(n_links, 2))
    pd.DataFrame(links).to_csv(folder / "links.txt", sep=" ", header=False, index=False)
    times = heard(sl.read_network(folder / "links.txt", quiet=True), 1000)
    ours = partial(sl.locate, folder / "links.txt", times, beta=beta, quiet=True)
    return Race(ours, warm_up=warm_up)


def jordan_by_scipy(network: Network, infected: np.ndarray) -> object:
    return shortest_path(network.to_scipy()[infected][:, infected], unweighted=True).max(axis=0)


def rumor_centrality_by_scipy(network: Network, infected: np.ndarray) -> object:
    links, found = network.to_scipy()[infected][:, infected], []
    for root in range(len(infected)):
        order, parents = (each.tolist() for each in breadth_first_order(links, root))
        sizes = [1] * len(order)
        for node in order[:0:-1]:
            sizes[parents[node]] += sizes[node]
        found.append(lgamma(len(sizes) + 1) - np.log(sizes).sum())
    return found


def netsleuth_by_scipy(network: Network, infected: np.ndarray) -> object:
    links = network.to_scipy()[infected][:, infected]
    return eigsh(diags_array(network.degrees[infected].astype(float)) - links, 1, which="SA")


SNAPSHOT_RIVALS = {
    "robust": {},
    "jordan": {"scipy": jordan_by_scipy},
    "rumor_centrality": {"scipy": rumor_centrality_by_scipy},
    "netsleuth": {"scipy": netsleuth_by_scipy},
}


def of_a_snapshot(method: str, n_nodes: int, _: Path) -> Race:
    network = model("ba", N=n_nodes)()
    times = si(network, n_nodes // 2, 0.2, np.random.default_rng(0))
    report = Observations.of_snapshot(np.arange(len(times)), times <= np.quantile(times, 0.1))
    rivals = SNAPSHOT_RIVALS[method].items()
    return Race(
        partial(LOCATORS[method], NetworkMap(network), [report]),
        {name: partial(rival, network, report.observers) for name, rival in rivals},
    )


def case(shape: str, size: str, build: Callable[[], Network], count: int, beta=BETA) -> Case:
    work = f"robust, {shape}, {count:,} observers" + ("" if beta else ", without β")
    return Case(work, size, partial(locating, build, count, beta))


CASES = [
    case("ER of 100", "small", model("er", N=100), 30),
    case("ER of 1,000", "paper", model("er"), 300),
    case("ER of 1,000", "paper", model("er"), 300, beta=None),
    case("BA of 1,000", "paper", model("ba"), 100),
    case("grid of 1,024", "paper", partial(grid, 32), 100),
    case("path of 1,000", "paper", partial(path, 1000), 100),
    case("BA of 100,000", "large", model("ba", N=100_000), 1000),
    case("grid of 99,856", "large", partial(grid, 316), 1000),
    Case(
        "robust, a file of a million nodes and 5 million links, 1,000 observers, without β",
        "large",
        partial(from_a_file, 10**6, 5 * 10**6, None),
    ),
    *(
        Case(f"{name}, snapshot of BA of 10,000", "large", partial(of_a_snapshot, name, 10_000))
        for name in SNAPSHOT_RIVALS
    ),
]
