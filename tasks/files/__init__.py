"""Reading users' files."""

import gzip
import os
from pathlib import Path
from typing import Any

import numpy as np

from spreadlab.tasks.network import Arcs, Network


def read_network(
    path: str | os.PathLike[str], *, columns: Any = None, format: Any = None, quiet: bool = False
) -> Network:
    data = Path(path).read_bytes()
    lines = (gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data).decode().splitlines()
    rows = [line.replace(",", " ").split()[:2] for line in lines if line[:1] not in "#%"]
    ends = np.array(rows[1:] if "MatrixMarket" in lines[0] else rows, np.int64)
    labels, numbers = np.unique(ends, return_inverse=True)
    arcs = Arcs(*numbers.reshape(-1, 2).T.astype(np.int32))
    return Network.from_edges(labels, arcs.tails, arcs.heads, given=arcs)
