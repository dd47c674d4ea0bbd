"""Reading networks."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import spreadlab as sl
from benchmarks.cases import Case, Race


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


CASES = [
    Case("read 5,000 links", "paper", partial(reading, 1000, 5000, False)),
    Case("read 500,000 links", "large", partial(reading, 10**5, 500_000, False)),
    Case("read 5 million links", "large", partial(reading, 10**6, 5 * 10**6, False)),
    Case("read 5 million links, text labels", "large", partial(reading, 10**6, 5 * 10**6, True)),
]
