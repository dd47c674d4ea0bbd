"""`read_network`: tells a file's format, reads it, and says what it read."""

import os
import re
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from spreadlab.io.files import markup
from spreadlab.io.files.delimited import Delimited
from spreadlab.io.files.edge_list import read_edge_list, without_attribute_dicts
from spreadlab.io.files.matrices import read_matrix
from spreadlab.io.files.neighbors import read_adjacency_list, read_sif
from spreadlab.io.files.pajek import read_pajek
from spreadlab.io.files.reading import Doubt, Reading
from spreadlab.io.files.sparse import read_mat, read_matrix_market, read_npz, starts_with_size_line
from spreadlab.io.files.stored import SeveralSheets, Stored, as_csv, naming
from spreadlab.io.files.table import Columns
from spreadlab.io.notes import note
from spreadlab.tasks.errors import InputError, counted, option, unknown_name
from spreadlab.tasks.graph.labels import look_alikes
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.omissions import left_out

_WITH_ATTRIBUTES: dict[str, Callable[[Any, str | None], Reading]] = {
    "graphml": markup.read_graphml,
    "gexf": markup.read_gexf,
    "gml": markup.read_gml,
    "json": markup.read_json,
    "pajek": read_pajek,
}
FORMATS = ("edgelist", "adjlist", "matrix", "mtx", "sif", "npz", "mat", *_WITH_ATTRIBUTES)

_COMMENTS = rb"(?:\s*+[%#].*+)*+\s*+"
_STARTS = {
    "mtx": rb"\s*%+\s*MatrixMarket",
    "graphml": rb"\s*<(?s:.*?)(?<=<)graphml[\s>]",
    "gexf": rb"\s*<(?s:.*?)(?<=<)gexf[\s>]",
    "pajek": _COMMENTS + rb"\*(vertices|network|partition|vector|permutation|cluster)\b",
    "json": rb'\s*(\{\s*"|\[\s*[\[{])',
    "mat": rb"MATLAB [0-9.]+ MAT-file",
    "gml": _COMMENTS + rb'(\w+[ \t]+("[^"]*"|[0-9.]+)\s+){0,9}graph\s*\[',
}
_SAVE_AS = "Save the network as an edge list or as GraphML"
_NOT_READ = {
    "a web page or XML of another kind": rb"\s*<(\?xml|!doctype|html)",
    "Graphviz's DOT": rb"(?:\s*//.*+|\s*/\*.*+)*+\s*(strict\s+)?(di)?graph\b[^\n{]*\s*\{",
    "UCINET's DL": rb"\s*dl[\s,]+(n|nr|nm|format)\s*[=0-9]",
    "DIMACS": rb"(c.*\n)*p [a-z]+ [0-9]+ [0-9]+\s",
    "a multiline adjacency list": _COMMENTS + rb".+ [0-9]+\n[^\s,;]+ \{",
    "GDF": rb"\s*nodedef>",
    "LEDA": _COMMENTS + rb"LEDA\.GRAPH",
    "NetDraw's VNA": rb"\s*\*(node|tie) data",
    "Tulip's TLP": rb"\s*\(tlp ",
    "graph6 or sparse6": rb">>(di)?(graph|sparse)6<<",
    "a NumPy array": rb"\x93NUMPY",
}
_BY_SUFFIX = {".adjlist": "adjlist", ".sif": "sif", ".npz": "npz"}
_NOT_READ_BY_SUFFIX = {".lgl": "LGL", ".metis": "METIS", ".g6": "graph6", ".tgf": "TGF"}


def read_network(
    source: Any,
    *,
    columns: Columns | None = None,
    format: str | None = None,
    labels: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    directed: bool | None = None,
    weights: str | None = None,
    quiet: bool = False,
) -> Network:
    """From a path or a DataFrame. The public function of this name explains the options."""
    if format is not None and (format := str(format).lower()) not in FORMATS:
        raise unknown_name("network format", format, FORMATS)
    is_file = isinstance(source, str | os.PathLike)
    with naming(source) if is_file else nullcontext():
        if is_file:
            reading = _read(Stored.at(source), format, columns, labels, sheet, encoding)
        else:
            table = replace(Delimited.of(as_csv(source), ","), has_header=True)
            reading = _read_or_ask(table, format, columns)
        if reading.network.n_nodes == 0:
            raise InputError("it has no nodes")
        if reading.about_weights and weights in ("strength", "length"):
            raise InputError(f"no column is plainly the weight. Give {reading.about_weights}")
        network = reading.network.read_as(directed, weights)
    if not quiet:
        note(f"{Path(source).name if is_file else 'network'}: {_summary(network, reading)}")
    return network


def _read(
    stored: Stored,
    format: str | None,
    columns: Columns | None,
    labels: str | None,
    sheet: str | None,
    encoding: str | None,
) -> Reading:
    format = format or _format_of(stored)
    if columns is not None and format not in (None, "edgelist"):
        raise InputError(f"{option('columns')} is for edge lists, and this is read as {format}")
    if format in ("graphml", "gexf"):
        content = stored.text(encoding, sheet).decode() if encoding or sheet else stored.content
        return _WITH_ATTRIBUTES[format](content, labels)
    if format in _WITH_ATTRIBUTES:
        return _WITH_ATTRIBUTES[format](stored.text(encoding, sheet), labels)
    if labels is not None:
        raise InputError(f"{option('labels')} is for GraphML, GEXF, GML, JSON and Pajek")
    if format in ("mat", "npz"):
        return read_mat(stored.content, sheet) if format == "mat" else read_npz(stored.content)
    try:
        text = stored.text(encoding, sheet)
    except SeveralSheets as several:
        readings = {}
        for name in several.names:
            with suppress(InputError):
                readings[name] = _read(stored, format, columns, labels, name, encoding)
        if len(readings) != 1:
            raise SeveralSheets(list(readings) or several.names) from None
        ((name, reading),) = readings.items()
        return reading._replace(description=f"sheet {name}, {reading.description}")
    if format in ("mtx", "sif"):
        return read_matrix_market(text) if format == "mtx" else read_sif(text)
    text, from_networkx = without_attribute_dicts(text)
    file = replace(Delimited.of(text), has_header=stored.is_parquet)
    if from_networkx and format in (None, "edgelist"):
        return read_edge_list(file, columns, ends_first=True)
    if format is None and columns is None:
        if starts_with_size_line(file):
            return read_matrix_market(text)
        if _is_metis(file, stored.suffix):
            raise InputError(f"this is METIS. {_SAVE_AS}")
    return _read_or_ask(file, format, columns)


def _format_of(stored: Stored) -> str | None:
    """None for a table, whose kind shows only in its rows."""
    start = re.sub(rb"\A(\xef\xbb\xbf|\xff\xfe|\xfe\xff)|\0", b"", stored.content[: 2**16])
    start = start.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    for format, pattern in _STARTS.items():
        if re.match(pattern, start, re.IGNORECASE):
            return format
    known = (what for what, pattern in _NOT_READ.items() if re.match(pattern, start, re.I))
    if what := next(known, _NOT_READ_BY_SUFFIX.get(stored.suffix)):
        raise InputError(f"this is {what}. {_SAVE_AS}")
    return _BY_SUFFIX.get(stored.suffix)


def _is_metis(file: Delimited, suffix: str) -> bool:
    """Its first row counts the nodes and links, and each node's row lists its neighbours."""
    sizes = file.head[0].cells
    if not 2 <= len(sizes) <= 4 or not all(size.isdecimal() and len(size) < 12 for size in sizes):
        return False
    if suffix == ".graph":
        return sum(1 for _ in file.rows()) - 1 <= int(sizes[0]) <= file.text.count(b"\n")
    is_ragged = len({len(row.cells) for row in file.head}) > 1
    return is_ragged and len(file.text.split()) == len(sizes) + 2 * int(sizes[1])


def _read_table(file: Delimited, format: str | None, columns: Columns | None) -> Reading:
    unasked = format is None and columns is None
    has_colons = all(re.match(r"[^:]+:(\s|$)", row.filled[0]) for row in file.head)
    if format == "adjlist" or (unasked and has_colons):
        return read_adjacency_list(file)
    matrix = (unasked or format == "matrix") and read_matrix(file, certain=not unasked)
    return matrix or read_edge_list(file, columns)


def _read_or_ask(file: Delimited, format: str | None, columns: Columns | None) -> Reading:
    """In doubt, shows the first rows, and what comes of each option that could be right."""
    try:
        return _read_table(file, format, columns)
    except Doubt as doubt:
        lines = [f"{doubt}. It starts:", file.preview()]
        for offer in doubt.offers:
            with suppress(InputError):
                network = _read_table(file, offer.get("format"), offer.get("columns")).network
                lines.append(f"{option(*next(iter(offer.items())))} gives {_size(network)}.")
        if len(lines) == 2:
            lines.append(
                f"If two columns hold the ends of links, name them with {option('columns')}"
            )
        raise InputError("\n".join(lines)) from None


def _size(network: Network) -> str:
    return f"{counted(network.n_nodes, 'node')} and {counted(network.n_links, 'link')}"


def _summary(network: Network, reading: Reading) -> str:
    parts = [f"{_size(network)} ({'directed ' * network.directed}{reading.description})"]
    if losses := left_out(network):
        parts.append(f"ignored {', '.join(losses)}")
    if alike := look_alikes(network):
        parts.append("kept {!a} apart from {!a}".format(*alike))
    sizes = np.bincount(network.components)
    if len(sizes) > 1:
        parts.append(f"{len(sizes):,} components, the largest of {counted(sizes.max(), 'node')}")
    return "; ".join(parts)
