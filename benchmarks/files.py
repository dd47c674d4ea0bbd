"""Reading networks, and `locate` from a file or a dict to a ranking."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import spreadlab as sl
from benchmarks.cases import Case, Race, command
from spreadlab.networks import as_network
from spreadlab.tasks.network import Network
from spreadlab.tasks.propagate import si

BETA = 0.5


def _random_links(nodes: int, links: int) -> np.ndarray:
    return np.random.default_rng(0).integers(0, nodes, (links, 2))


def _saved(path: Path, links: np.ndarray, row: str = "%d %d\n", header: str = "") -> Path:
    with path.open("w") as file:
        file.write(header)
        for part in np.array_split(links, len(links) // 100_000 + 1):
            file.write(row * len(part) % tuple(part.ravel().tolist()))
    return path


def _warm_up(folder: Path) -> Callable[[], object]:
    small = _saved(folder / "small.txt", _random_links(10, 40))
    return partial(sl.read_network, small)


def reading(nodes: int, links: int, named: bool, folder: Path) -> Race:
    """Each reader ends with a simple graph. The slow one gets a tenth of a large file."""
    import igraph

    row, ends = "user_%d user_%d\n" if named else "%d %d\n", _random_links(nodes, links)
    path = _saved(folder / "links.txt", ends, row)
    if named:
        part = max(links // 10, min(links, 100_000))
        shorter = _saved(folder / "part.txt", ends[:part], row)
        rival = (
            lambda: igraph.Graph.Read_Ncol(str(shorter), directed=False).simplify(),
            part / links,
        )
    else:
        rival = (lambda: igraph.Graph.Read_Edgelist(str(path), directed=False).simplify(), 1)
    rivals = {"igraph": rival, "pandas and scipy": partial(_by_pandas, path)}
    return Race(partial(sl.read_network, path, quiet=True), rivals, warm_up=_warm_up(folder))


def _by_pandas(path: Path) -> object:
    import pandas as pd
    from scipy.sparse import csr_array

    numbers, labels = pd.factorize(pd.read_csv(path, sep=" ", header=None).to_numpy().ravel())
    links = np.ones(len(numbers) // 2, bool), (numbers[0::2], numbers[1::2])
    matrix = csr_array(links, shape=(len(labels), len(labels)))
    return matrix + matrix.T


def _heard(network: Network, observers: int) -> dict[int, float]:
    rng, nodes = np.random.default_rng(1), network.largest_component
    times = si(network, int(rng.choice(nodes)), BETA, rng)
    chosen = rng.choice(nodes, observers, replace=False)
    return dict(zip(network.labels[chosen].tolist(), times[chosen].tolist(), strict=True))


def locating(model: dict[str, object], observers: int, method: str, folder: Path) -> Race:
    network = as_network(model)
    locate = partial(sl.locate, method=method, beta=BETA, quiet=True)
    small = as_network({"name": "er", "N": 100})
    return Race(
        partial(locate, network, _heard(network, observers)),
        warm_up=partial(locate, small, _heard(small, 20)),
    )


def _locate_command(nodes: int, observers: int, method: str, folder: Path) -> Callable[[], object]:
    links = _random_links(nodes, 5 * nodes)
    heard = np.array(list(_heard(Network.from_edges(nodes, *links.T), observers).items()))
    network = _saved(folder / f"links{nodes}.txt", links)
    times = _saved(folder / f"times{nodes}.csv", heard, "%d,%d\n", "node,time\n")
    return command("locate", network, times, "--method", method, "--beta", BETA)


def locating_from_files(nodes: int, observers: int, method: str, folder: Path) -> Race:
    return Race(
        _locate_command(nodes, observers, method, folder),
        warm_up=_locate_command(200, 20, method, folder),
    )


_ER = {"name": "er"}
CASES = [
    Case("read 5,000 links", "paper", partial(reading, 1000, 5000, False)),
    Case("read 500,000 links", "large", partial(reading, 10**5, 500_000, False)),
    Case("read 5 million links", "large", partial(reading, 10**6, 5 * 10**6, False)),
    Case("read 5 million links, text labels", "large", partial(reading, 10**6, 5 * 10**6, True)),
    Case("sl.locate, robust, N = 100", "small", partial(locating, _ER | {"N": 100}, 30, "robust")),
    *(
        Case(f"sl.locate, {method}, 300 observers", "paper", partial(locating, _ER, 300, method))
        for method in ("lptva", "gmla", "pearson", "robust")
    ),
    Case("spreadlab locate, N = 1,000", "paper", partial(locating_from_files, 1000, 300, "robust")),
    *(
        Case(
            f"spreadlab locate, {method}, 1 million nodes, 1,000 observers",
            "large",
            partial(locating_from_files, 10**6, 1000, method),
        )
        for method in ("pearson", "gmla")
    ),
]
