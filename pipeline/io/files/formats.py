"""`read_network`: tells a file's format by its content, reads it, and says what it read."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from spreadlab.io.files import matrices
from spreadlab.io.files.edge_list import read_edge_list, without_attribute_dicts
from spreadlab.io.files.markup import read_gexf, read_gml, read_graphml
from spreadlab.io.files.pajek import read_pajek
from spreadlab.io.files.reading import Reading
from spreadlab.io.files.sheet import Sheet
from spreadlab.io.files.table import Columns
from spreadlab.io.files.text import naming, read_text
from spreadlab.tasks.errors import InputError, counted, unknown_name
from spreadlab.tasks.graph.labels import look_alikes
from spreadlab.tasks.graph.network import Arcs, Network
from spreadlab.tasks.progress import watched

_WITH_ATTRIBUTES: dict[str, Callable[[bytes, str | None], Reading]] = {
    "graphml": read_graphml,
    "gexf": read_gexf,
    "gml": read_gml,
    "pajek": read_pajek,
}
FORMATS = ("edgelist", "adjlist", "matrix", "mtx", *_WITH_ATTRIBUTES)

_COMMENTS = rb"(?:\s*+[%#].*+)*+\s*+"
_STARTS = {
    "mtx": rb"\s*%+\s*MatrixMarket",
    "graphml": rb"\s*<(?s:.*?)(?<=<)graphml[\s>]",
    "gexf": rb"\s*<(?s:.*?)(?<=<)gexf[\s>]",
    "pajek": _COMMENTS + rb"\*(vertices|network)\b",
    "gml": _COMMENTS + rb'(\w+[ \t]+("[^"]*"|[0-9.]+)\s+){0,9}graph\s*\[',
}
_SAVE_AS = "Save the network as an edge list or as GraphML"
_NOT_READ = {
    "a web page or XML of another kind": rb"\s*<(\?xml|!doctype|html)",
    "JSON": rb'\s*(\{\s*"|\[\s*[\[{])',
    "Graphviz's DOT": rb"(?:\s*//.*+|\s*/\*.*+)*+\s*(strict\s+)?(di)?graph\b[^\n{]*\s*\{",
    "UCINET's DL": rb"\s*dl[\s,]+(n|nr|format)\s*=",
    "DIMACS": rb"(c.*\n)*p [a-z]+ [0-9]+ [0-9]+\s",
    "a multiline adjacency list": _COMMENTS + rb".+ [0-9]+\n[^\s,;]+ \{",
    "GDF": rb"\s*nodedef>",
}


def read_network(
    path: str | os.PathLike[str],
    *,
    columns: Columns | None = None,
    format: str | None = None,
    labels: str | None = None,
    quiet: bool = False,
) -> Network:
    """Read a network from a file, which may be compressed with gzip, bzip2 or xz.

    Args:
        columns: of an edge list, the two that hold a link's ends and optionally a third with its
            weight, by name or counted from 1: "2,3" or ["from", "to"].
        format: edgelist, adjlist, matrix, mtx, graphml, gexf, gml or pajek; by default, what the
            content shows.
        labels: what names the nodes of a GraphML, GEXF, GML or Pajek file: "id", or an attribute.
        quiet: leave out the line on standard error that says what was read and simplified.

    Raises:
        InputError: if the file is damaged or past a limit, or could be read in two ways.
    """
    if format is not None and format.lower() not in FORMATS:
        raise unknown_name("network format", format, FORMATS)
    with naming(path), watched():
        text = read_text(path)
        reading = _read(text, format.lower() if format else _format_of(text, path), columns, labels)
        if reading.network.n_nodes == 0:
            raise InputError("it has no nodes")
    if not quiet:
        print(f"{Path(path).name}: {_summary(reading)}", file=sys.stderr)
    return reading.network


def _format_of(text: bytes, path: str | os.PathLike[str]) -> str | None:
    """None for a table, whose kind shows only in its rows."""
    start = text[: 2**16]
    for format, pattern in _STARTS.items():
        if re.match(pattern, start, re.IGNORECASE):
            return format
    for what, pattern in _NOT_READ.items():
        if re.match(pattern, start, re.IGNORECASE):
            raise InputError(f"this is {what}. {_SAVE_AS}")
    suffixes = [suffix.lower() for suffix in Path(path).suffixes]
    if ".lgl" in suffixes:
        raise InputError(f"this is LGL. {_SAVE_AS}")
    return "adjlist" if ".adjlist" in suffixes else None


def _read(text: bytes, format: str | None, columns: Columns | None, labels: str | None) -> Reading:
    if columns is not None and format not in (None, "edgelist"):
        raise InputError(f"--columns is for edge lists, and this is read as {format}")
    if format in _WITH_ATTRIBUTES:
        return _WITH_ATTRIBUTES[format](text, labels)
    if labels is not None:
        raise InputError("--labels is for GraphML, GEXF, GML and Pajek; a table takes --columns")
    if format == "mtx":
        return matrices.read_matrix_market(text)

    text, from_networkx = without_attribute_dicts(text)
    sheet = Sheet.of(text)
    if format is None and columns is None and not from_networkx:
        if matrices.starts_with_size_line(sheet):
            return matrices.read_matrix_market(text)
        if all(re.match(r"[^:]+:(\s|$)", row.filled[0]) for row in sheet.head):
            return matrices.read_adjacency_list(sheet)
        if reading := matrices.adjacency_matrix(sheet, certain=False):
            return reading
    if format == "adjlist":
        return matrices.read_adjacency_list(sheet)
    if format == "matrix":
        if reading := matrices.adjacency_matrix(sheet, certain=True):
            return reading
        raise InputError("an adjacency matrix must be square, with the same labels on both edges")
    return read_edge_list(sheet, columns, ends_first=from_networkx)


def _summary(reading: Reading) -> str:
    network = reading.network
    parts = [f"{counted(network.n_nodes, 'node')} and {counted(network.n_edges, 'link')}"]
    parts[0] += f" ({reading.description})"
    if simplified := _simplified(network):
        parts.append(f"ignored {', '.join(simplified)}")
    if alike := look_alikes(network):
        parts.append("kept {!a} apart from {!a}".format(*alike))
    sizes = np.bincount(network.components)
    if len(sizes) > 1:
        parts.append(f"{len(sizes):,} components, the largest of {counted(sizes.max(), 'node')}")
    return "; ".join(parts)


def _simplified(network: Network) -> list[str]:
    given = network.given
    if isinstance(given, Arcs):
        links, loops = len(given.tails), int((given.tails == given.heads).sum())
        directed, weighted = given.directed, given.weights is not None
    else:
        assert given is not None
        links, loops = given.number_of_edges(), sum(u == v for u, v in given.edges())
        directed = given.is_directed()
        weighted = any("weight" in held or "value" in held for *_, held in given.edges(data=True))
    repeats = links - loops - network.n_edges
    losses = {
        "direction": directed,
        "weights": weighted,
        counted(repeats, "repeat"): repeats,
        counted(loops, "self-loop"): loops,
    }
    return [loss for loss, happened in losses.items() if happened]
