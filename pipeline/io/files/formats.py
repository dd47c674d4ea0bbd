"""`read_network`: tells a file's format, reads it, and says what it read."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from spreadlab.io.files import sparse
from spreadlab.io.files.adjacency import read_adjacency_list, read_matrix, read_sif
from spreadlab.io.files.delimited import Delimited
from spreadlab.io.files.edge_list import read_edge_list, without_attribute_dicts
from spreadlab.io.files.pajek import read_pajek
from spreadlab.io.files.reading import Doubt, Reading
from spreadlab.io.files.stored import Stored, as_csv, naming, several
from spreadlab.io.files.table import Columns
from spreadlab.io.notes import note
from spreadlab.tasks.errors import InputError, counted, option, unknown_name
from spreadlab.tasks.graph.labels import look_alikes
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.omissions import left_out, size_of

_MARKUP = ("graphml", "gexf", "gml", "json")
FORMATS = ("edgelist", "adjlist", "matrix", "mtx", "sif", "npz", "mat", *_MARKUP, "pajek")

# Of the formats named below, those that are not in FORMATS are refused.
_COMMENTS = rb"(?:\s*+[%#].*+)*+\s*+"
_STARTS = {
    "mtx": rb"\s*%+\s*MatrixMarket",
    "graphml": rb"\s*<(?s:.*?)(?<=<)graphml[\s>]",
    "gexf": rb"\s*<(?s:.*?)(?<=<)gexf[\s>]",
    "pajek": _COMMENTS + rb"\*(vertices|network|partition|vector|permutation|cluster)\b",
    "json": rb'\s*(\{\s*"|\[\s*[\[{])',
    "mat": rb"MATLAB [0-9.]+ MAT-file",
    "gml": _COMMENTS + rb'(\w+[ \t]+("[^"]*"|[0-9.]+)\s+){0,9}graph\s*\[',
    "a web page or XML of another kind": rb"\s*<(\?xml|!doctype|html)",
    "Graphviz's DOT": rb"(?:\s*//.*+|\s*/\*.*+)*+\s*(strict\s+)?(di)?graph\b[^\n{]*\s*\{",
    "UCINET's DL": rb"\s*dl[\s,]+(n|nr|nm|format)\s*[=0-9]",
    "NetDraw's VNA": rb"\s*\*(node|tie) data",
    "DIMACS": rb"(c.*\n)*p [a-z]+ [0-9]+ [0-9]+\s",
    "a multiline adjacency list": _COMMENTS + rb".+ [0-9]+\n[^\s,;]+ \{",
    "GDF": rb"\s*nodedef>",
    "LEDA": _COMMENTS + rb"LEDA\.GRAPH",
}
_SUFFIXES = {f".{name}": name for name in ("adjlist", "mtx", "sif", "npz", *_MARKUP)}
_SUFFIXES |= {".lgl": "LGL", ".metis": "METIS", ".g6": "graph6", ".tgf": "TGF", ".tlp": "Tulip's"}
_SAVE_AS = "Save the network as an edge list or as GraphML"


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
    with naming(source):
        stored = Stored.at(source) if is_file else Stored(as_csv(source), ".csv", has_header=True)
        reading = _read(stored._replace(encoding=encoding, sheet=sheet), format, columns, labels)
        if reading.network.n_nodes == 0:
            raise InputError("it has no nodes")
        if reading.about_weights and weights in ("strength", "length"):
            raise InputError(f"no column is plainly the weight. Give {reading.about_weights}")
        network = reading.network.read_as(directed, weights)
    if not quiet:
        note(f"{Path(source).name if is_file else 'network'}: {_summary(network, reading)}")
    return network


def _read(stored: Stored, format: str | None, columns: Columns | None, labels: Any) -> Reading:
    format = format or _format_of(stored)
    if columns is not None and format not in (None, "edgelist"):
        raise InputError(f"{option('columns')} is for edge lists, and this is read as {format}")
    if format in _MARKUP:
        from spreadlab.io.files.markup import read_markup  # networkx is slow to import.

        return read_markup(format, stored, labels)
    if format == "pajek":
        return read_pajek(stored, labels)
    if labels is not None:
        raise InputError(f"{option('labels')} is for GraphML, GEXF, GML, JSON and Pajek")
    by_library = {"mat": sparse.read_mat, "npz": sparse.read_npz, "mtx": sparse.read_matrix_market}
    if read := (by_library | {"sif": read_sif}).get(format or ""):
        return read(stored)
    if stored.sheet is None and len(sheets := stored.sheets()) > 1:
        readings = {}
        for sheet in sheets:
            with suppress(InputError):
                readings[sheet] = _read(stored._replace(sheet=sheet), format, columns, labels)
        if len(readings) != 1:
            raise several(list(readings or sheets))
        sheet, reading = readings.popitem()
        return reading._replace(description=f"sheet {sheet}, {reading.description}")
    from_networkx = without_attribute_dicts(text := stored.text())
    file = Delimited.of(from_networkx or text)._replace(has_header=stored.has_header)
    if from_networkx and format in (None, "edgelist"):
        return read_edge_list(file, columns, ends_first=True)
    if format is None and columns is None and sparse.starts_with_size_line(file):
        return sparse.read_matrix_market(stored)
    if format is None and columns is None and _is_metis(file, stored.suffix):
        raise InputError(f"this is METIS. {_SAVE_AS}")
    return _read_or_ask(file, format, columns)


def _format_of(stored: Stored) -> str | None:
    """The one that the file starts by declaring, else its suffix's. None is a table."""
    if stored.suffix == ".mat" and b"\0" in stored.content:  # Matrices in text are called so too.
        return "mat"
    start = re.sub(rb"\A(\xef\xbb\xbf|\xff\xfe|\xfe\xff)|\0", b"", stored.content[: 2**16])
    start = re.sub(rb"\r\n?", b"\n", start)
    declared = (name for name, pattern in _STARTS.items() if re.match(pattern, start, re.I))
    if (format := next(declared, _SUFFIXES.get(stored.suffix))) not in (None, *FORMATS):
        raise InputError(f"this is {format}. {_SAVE_AS}")
    return format


def _is_metis(file: Delimited, suffix: str) -> bool:
    """Its first row counts the nodes and links, and each node's row lists its neighbours."""
    sizes = [int(cell[:12]) if cell.isdecimal() else -1 for cell in file.head[0].cells]
    if suffix == ".graph" and 2 <= len(sizes) <= 4:
        return file.text.strip().count(b"\n") <= sizes[0] <= file.text.count(b"\n")
    is_ragged = len(sizes) > 1 and len({len(row.cells) for row in file.head}) > 1
    return is_ragged and len(file.text.split()) == len(sizes) + 2 * sizes[1]


def _read_table(file: Delimited, format: str | None = None, columns: Any = None) -> Reading:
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
        offers = []
        for keyword, value in doubt.offers:
            with suppress(InputError):
                network = _read_table(file, **{keyword: value}).network
                offers.append(f"{option(keyword, value)} gives {size_of(network)}.")
        otherwise = f"If two columns hold the ends of links, name them with {option('columns')}"
        lines = [f"{doubt}. It starts:", file.preview(), *(offers or [otherwise])]
        raise InputError("\n".join(lines)) from None


def _summary(network: Network, reading: Reading) -> str:
    parts = [f"{size_of(network)} ({'directed ' * network.directed}{reading.description})"]
    if losses := left_out(network):
        parts.append(f"ignored {', '.join(losses)}")
    if alike := look_alikes(network):
        parts.append("kept {!a} apart from {!a}".format(*alike))
    if len(sizes := np.bincount(network.components)) > 1:
        parts.append(f"{len(sizes):,} components, the largest of {counted(sizes.max(), 'node')}")
    return "; ".join(parts)
