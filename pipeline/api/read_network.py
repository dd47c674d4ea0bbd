"""A network from a file, a table, a catalogue name or another library."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spreadlab.inputs.networks import as_network
from spreadlab.io import files
from spreadlab.io.datasets import DATASETS
from spreadlab.tasks.graph.network import Network


def read_network(
    path: Any,
    *,
    columns: str | Sequence[str | int] | None = None,
    format: str | None = None,
    labels: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    directed: bool | None = None,
    weights: str | None = None,
    quiet: bool = False,
) -> Network:
    """Read a network, and say in one line on standard error what was read and what was left out.

    Args:
        path: a file, which may be compressed or the one network in a zip. Or a catalogue name, a
            DataFrame, a networkx graph, a square matrix, or a list of pairs.
        columns: of an edge list, the two that hold a link's ends and optionally a third with its
            weight, by name or counted from 1: "2,3" or `["from", "to"]`.
        format: edgelist, adjlist, matrix, mtx, sif, npz, mat, graphml, gexf, gml, json or pajek;
            by default, what the file declares or its suffix names.
        labels: what names the nodes of a GraphML, GEXF, GML, JSON or Pajek file: "id", or an
            attribute.
        sheet: the name of a workbook's sheet, or of a .mat file's matrix.
        encoding: of text that is not UTF-8, such as "cp1252".
        directed: whether a link leads only from its first end to its second; by default, if the
            input declares so.
        weights: "strength" (more is closer), "length" (more is farther) or "ignore".
        quiet: leave out the line.

    Returns:
        The network with all of its components, which every other function takes.

    Raises:
        InputError: if the file is damaged or past a limit, has no one sensible reading, or has a
            blank, negative or unreadable weight while weights are in use.

    Example:
        >>> read_network([("ann", "bo", 2), ("bo", "ann", 3)], directed=True, weights="strength")
        <Network of 2 nodes and 2 links, directed, with strengths>
    """
    options: dict[str, Any] = {"columns": columns, "format": format, "labels": labels}
    options |= {"sheet": sheet, "encoding": encoding, "directed": directed, "weights": weights}
    is_name = isinstance(path, str) and path in DATASETS and not Path(path).is_file()
    is_table = isinstance(path, str | os.PathLike) or hasattr(path, "columns")
    read = files.read_network if is_table and not is_name else as_network
    return read(path, quiet=quiet, **options)
