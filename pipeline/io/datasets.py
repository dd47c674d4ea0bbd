"""The real networks, by name: where each is published, how it is prepared, and whom to cite."""

import os
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np
import platformdirs

from spreadlab.io.download import download
from spreadlab.io.files import read_network
from spreadlab.io.notes import note
from spreadlab.tasks.errors import InputError, unknown_name
from spreadlab.tasks.graph.network import Arcs, Network
from spreadlab.tasks.graph.pairs import distinct


class Unavailable(InputError):
    """A real network cannot be had. The message says which file to put where."""


def _as_simple_graph(network: Network) -> Network:
    return replace(network, given=None)


def _with_distinct_arcs(network: Network) -> Network:
    """Who wrote to whom, however often."""
    assert isinstance(network.given, Arcs)
    tails, heads = network.given.tails.astype(np.int64), network.given.heads
    tails, heads = np.divmod(distinct(tails * network.n_nodes + heads), network.n_nodes)
    return replace(network, given=Arcs(tails.astype(np.int32), heads.astype(np.int32)))


def _mutual_two_core(network: Network) -> Network:
    """The pairs with a message each way, less nodes of under two links until none is left."""
    assert isinstance(network.given, Arcs)
    tails, heads = network.given.tails.astype(np.int64), network.given.heads.astype(np.int64)
    answered = np.isin(tails * network.n_nodes + heads, heads * network.n_nodes + tails)
    core = Network.from_edges(network.labels, tails[answered], heads[answered])
    while (core.degrees < 2).any():
        core = core.subgraph(np.flatnonzero(core.degrees >= 2))
    return core


class Copy(NamedTuple):
    """An address, the file that it gives once unpacked, and the name that file has here."""

    url: str
    member: str
    file: str

    def __str__(self) -> str:
        """How to get it with a browser."""
        page = re.sub(r"^doi:(.*)/[^/]*$", r"https://doi.org/\1", self.url)
        renamed = "" if self.member == self.file else f" ({self.member}, renamed)"
        return f"{self.file}{renamed} from {page}"


def _at_netzschleuder(name: str) -> Copy:
    url = f"https://networks.skewed.de/net/{name}/files/{name}.csv.zip"
    return Copy(url, "edges.csv", f"{name}.csv")


def _at_network_repository(name: str) -> Copy:
    return Copy(f"https://nrvis.com/download/data/ia/{name}.zip", f"{name}.mtx", f"{name}.mtx")


@dataclass(frozen=True)
class Dataset:
    """`files` are the names that a copy may have; the first is the publisher's.

    Publishers repack their archives, so a copy is known by its counts once prepared.
    """

    citation: str
    url: str
    files: tuple[str, ...]
    n_nodes: int
    n_edges: int
    prepare: Callable[[Network], Network] = _as_simple_graph
    mirrors: tuple[Copy, ...] = ()

    @property
    def copies(self) -> list[Copy]:
        return [Copy(self.url, self.files[0], self.files[0]), *self.mirrors]


_OSN = Dataset(
    citation="Panzarasa, Opsahl and Carley, JASIST 60, 911 (2009)",
    url="https://snap.stanford.edu/data/CollegeMsg.txt.gz",
    files=("CollegeMsg.txt", "CollegeMsg.txt.gz"),
    n_nodes=1899,
    n_edges=13_838,
    prepare=_with_distinct_arcs,
)

DATASETS = {
    "facebook": Dataset(
        citation="Sapiezynski, Stopczynski, Lassen and Lehmann, Sci. Data 6, 315 (2019)",
        url="doi:10.6084/m9.figshare.7267433/fb_friends.csv",
        files=("fb_friends.csv",),
        n_nodes=800,
        n_edges=6418,
    ),
    "email": Dataset(
        citation="Guimerà, Danon, Díaz-Guilera, Giralt and Arenas, Phys. Rev. E 68, 065103 (2003)",
        url="http://konect.cc/files/download.tsv.arenas-email.tar.bz2",
        files=("out.arenas-email",),
        n_nodes=1133,
        n_edges=5451,
        mirrors=(_at_network_repository("ia-email-univ"), _at_netzschleuder("uni_email")),
    ),
    "california": replace(
        _OSN,
        n_nodes=1020,
        n_edges=6205,
        prepare=_mutual_two_core,
    ),
    "osn": _OSN,
    "ego-facebook": Dataset(
        citation="McAuley and Leskovec, NIPS (2012)",
        url="https://snap.stanford.edu/data/facebook_combined.txt.gz",
        files=("facebook_combined.txt", "facebook_combined.txt.gz"),
        n_nodes=4039,
        n_edges=88_234,
    ),
    "email-eu": Dataset(
        citation="Rossi and Ahmed, AAAI (2015)",
        url="https://nrvis.com/download/data/ia/ia-email-EU.zip",
        files=("ia-email-EU.mtx",),
        n_nodes=32_430,
        n_edges=54_397,
    ),
    "slashdot": Dataset(
        citation="Gómez, Kaltenbrunner and López, WWW (2008)",
        url="http://konect.cc/files/download.tsv.slashdot-threads.tar.bz2",
        files=("out.slashdot-threads", "slashdot_threads.txt.gz"),
        n_nodes=51_083,
        n_edges=116_573,
        mirrors=(_at_netzschleuder("slashdot_threads"),),
    ),
}


def load(name: str) -> Network:
    """From the folder `SPREADLAB_DATA` if it has the file, else downloaded once to a cache."""
    if name not in DATASETS:
        raise unknown_name("real network", name, DATASETS)
    dataset, cache = DATASETS[name], cache_folder()
    own = os.environ.get("SPREADLAB_DATA")
    folders = [Path(own).expanduser(), cache] if own else [cache]
    files = [*dataset.files, *(mirror.file for mirror in dataset.mirrors)]
    sources = ", or ".join(map(str, dataset.copies))
    for path in (folder / file for folder in folders for file in files):
        if path.is_file():
            try:
                return _verified(dataset, path)
            except InputError as error:
                raise Unavailable(
                    f"{path} is not the network {name!r}: {error}. "
                    f"Delete it, or replace it with {sources}"
                ) from error
    failures = []
    for copy in dataset.copies:
        try:
            network = _downloaded(dataset, copy, cache)
        except (OSError, InputError) as error:
            failures.append(f"{urlsplit(copy.url).hostname or copy.url}: {error}")
            continue
        if failures:
            note(f"{name} came from {copy.url}, which may number its nodes unlike its publisher.")
        return network
    raise Unavailable(
        f"could not download the network {name!r} ({'; '.join(failures)}). Get {sources}. "
        f"Unpack it if need be, and put it in {folders[0]}"
        + ("" if own else ", or in a folder that SPREADLAB_DATA names")
    )


def cache_folder() -> Path:
    return platformdirs.user_cache_path("spreadlab") / "networks"


def _downloaded(dataset: Dataset, copy: Copy, cache: Path) -> Network:
    """The file gets its place in the cache only once it is whole and verified."""
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        path = download(copy.url, copy.member, Path(scratch)).replace(Path(scratch, copy.file))
        network = _verified(dataset, path)
        path.replace(cache / path.name)
    return network


def _verified(dataset: Dataset, path: Path) -> Network:
    network = dataset.prepare(read_network(path, quiet=True))
    if (network.n_nodes, network.n_edges) != (dataset.n_nodes, dataset.n_edges):
        raise InputError(
            f"it gives {network.n_nodes:,} nodes and {network.n_edges:,} links, "
            f"not {dataset.n_nodes:,} and {dataset.n_edges:,}"
        )
    return network
