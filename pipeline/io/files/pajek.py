"""Pajek's .net files. networkx's reader keeps only the first link of each `*Edgeslist` row."""

import io
import re
from collections.abc import Iterator
from html import unescape

import numpy as np

from spreadlab.io.files.reading import Reading
from spreadlab.io.files.stored import check_node_count
from spreadlab.tasks.errors import InputError, unknown_name
from spreadlab.tasks.graph.network import Arcs

_SECTION = re.compile(rb"\n[ \t]*\*([A-Za-z]+)(.*)")
_VERTEX = re.compile(r'\s*([0-9]{1,18})(?:\s+(?:"((?:[^"\\]|\\.)*\\?)"|(\S+))|\s*$)')
_ABOUT_NODES = {"partition", "vector", "permutation", "cluster", "hierarchy"}


def read_pajek(text: bytes, labels: str | None) -> Reading:
    if labels not in (None, "id", "label"):
        raise unknown_name("attribute", labels, ["id", "label"])
    sections = _sections(text)
    name, sizes, body = next(sections, ("", [], b""))
    if name != "vertices" or not sizes or not sizes[0].isdigit():
        raise InputError("a Pajek file must start with `*Vertices` and their number")
    count = int(sizes[0][:30])
    check_node_count(count)
    first_mode = int(sizes[1][:30]) if sizes[1:] and sizes[1].isdigit() else 0
    names = _names(body, count) if labels != "id" else None

    parts = [(name, _links(name, body, first_mode)) for name, _, body in sections]
    parts = [(name, links) for name, links in parts if len(links)]
    directed = any(not name.startswith("edges") for name, _ in parts)
    if directed:
        parts += [(name, links[:, [1, 0, 2]]) for name, links in parts if name.startswith("edges")]
    links = np.concatenate([np.empty((0, 3)), *(links for _, links in parts)])
    weights = links[:, 2].copy() if (links[:, 2] != 1).any() else None
    for node in links[:, :2][~np.isin(links[:, :2], np.arange(count) + 1)][:1]:
        raise InputError(f"a link names node {node:.15g}, but the vertices are 1 to {count:,}")
    tails, heads = links[:, :2].T.astype(np.int32) - 1
    arcs = Arcs(tails, heads, weights, directed, any(name.startswith("arcs") for name, _ in parts))

    if names and len(set(names)) == count:
        return Reading.of_named(names, arcs, "Pajek")
    if names and labels:
        raise InputError("its vertices' labels repeat, so they cannot name the nodes")
    why = ", named by number since labels repeat" if names else ""
    return Reading.of(np.arange(count) + 1, arcs, f"Pajek{why}")


def _sections(text: bytes) -> Iterator[tuple[str, list[bytes], bytes]]:
    """Each section of the network: its name, the words after that, and its rows."""
    parts = _SECTION.split(b"\n" + text)
    names = [name.decode().lower() for name in parts[1::3]]
    if names.count("network") > 1:
        raise InputError("it holds more than one network. Save the one that you mean by itself")
    in_network = True
    for name, arguments, body in zip(names, parts[2::3], parts[3::3], strict=True):
        if name == "network" or name in _ABOUT_NODES:
            in_network = name == "network"
        elif in_network:
            yield name, arguments.split(), body


def _rows(body: bytes) -> Iterator[str]:
    return (row for row in body.decode().split("\n") if row.strip()[:1] not in ("", "%"))


def _names(body: bytes, count: int) -> list[str] | None:
    named = {}
    for row in _rows(body):
        vertex = _VERTEX.match(row)
        if not vertex or not 1 <= int(vertex[1]) <= count:
            raise InputError(f"{row[:60]!r} is not a vertex with a number from 1 to {count:,}")
        if name := (vertex[2] or vertex[3] or "").replace('\\"', '"').strip():
            # Pajek spells quotes and letters beyond ASCII as HTML does, by number.
            named[int(vertex[1])] = re.sub(r"&#[0-9]{1,7};", lambda code: unescape(code[0]), name)
    return [named.get(number, str(number)) for number in range(1, count + 1)] if named else None


def _links(section: str, body: bytes, first_mode: int) -> np.ndarray:
    """(links, 3): two vertices and a weight."""
    if section in ("arcs", "edges"):
        return _pairs(body)
    if section in ("arcslist", "edgeslist"):
        rows = (row.split() for row in _rows(body))
        pairs = "\n".join(f"{row[0]} {neighbor} 1" for row in rows for neighbor in row[1:])
        # A minus sign here only changes how Pajek draws the link.
        return np.abs(_numeric_rows(pairs.encode(), 3))
    if section == "matrix":
        matrix = _numeric_rows(body)
        tails, heads = np.nonzero(matrix)
        return np.column_stack([tails + 1, heads + 1 + first_mode, matrix[tails, heads]])
    raise InputError(f"`*{section.capitalize()}` is not a section of a Pajek network")


def _pairs(body: bytes) -> np.ndarray:
    """Rows may start with the number of a relation, and end with a weight and how to draw them."""
    if b":" in body:
        body = re.sub(rb"\n[ \t]*[0-9]+:", b"\n", body)
    try:
        return _numeric_rows(body, 3)
    except InputError:
        ends = _numeric_rows(body, 2)
    weights = np.ones(len(ends))
    if re.search(rb"\n[ \t]*[0-9]+[ \t]+[0-9]+[ \t]+[^%\s]", body):
        thirds = ([*row.split(), ""][2].replace(",", ".") for row in _rows(body))
        weights[:] = list(map(_weight, thirds))
    return np.column_stack([ends, weights])


def _weight(word: str) -> float:
    """A link has the weight 1 if none follows, or a word on how to draw it does."""
    try:
        return 1 if re.fullmatch(r"[a-z]{0,3}[12]?(?<!nan)(?<!^[12])|%.*", word) else float(word)
    except ValueError:
        return np.nan


def _numeric_rows(body: bytes, columns: int | None = None) -> np.ndarray:
    """Rows of numbers apart by white space; with `columns`, only that many of each."""
    if not re.search(rb"^[ \t]*[^%\s]", body, re.MULTILINE):
        return np.empty((0, columns or 2))
    try:
        used = range(columns) if columns else None
        return np.loadtxt(io.BytesIO(body), comments="%", usecols=used, ndmin=2, encoding="utf-8")
    except ValueError as error:
        reason = str(error).partition(";")[0].removesuffix(".")
        raise InputError(f"its links must be rows of numbers, but among them: {reason}") from None
