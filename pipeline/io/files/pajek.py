"""Pajek's .net files. networkx's reader keeps only the first link of each `*Edgeslist` row."""

import re
from collections.abc import Iterator
from html import unescape

import numpy as np

from spreadlab.io.files.cells import split
from spreadlab.io.files.numerals import number_or_nan
from spreadlab.io.files.reading import Reading
from spreadlab.io.files.stored import Stored, check_node_count, parsing
from spreadlab.tasks.errors import InputError, unknown_name
from spreadlab.tasks.graph.network import Arcs

_SECTION = re.compile(rb"\n[ \t]*\*([A-Za-z]+)(.*)")
_VERTEX = re.compile(r'\s*([0-9]{1,18})(?:\s+(?:"((?:[^"\\]|\\.)*\\?)"|(\S+))|\s*$)')
# A link has the weight 1 if none follows, or a word on how to draw it does.
_UNWEIGHTED = r"([a-z]{1,3}[12]?)?(?<!nan)(?<!inf)|%.*"
_ABOUT_NODES = {"partition", "vector", "permutation", "cluster", "hierarchy"}


def read_pajek(stored: Stored, labels: str | None) -> Reading:
    if labels not in (None, "id", "label"):
        raise unknown_name("attribute", labels, ["id", "label"])
    sections = _sections(stored.text())
    name, sizes, body, _ = next(sections, ("", [], b"", 0))
    if name != "vertices" or not sizes:
        raise InputError("a Pajek file must start with `*Vertices` and their number")
    check_node_count(count := sizes[0])
    names = _names(body, count) if labels != "id" else None

    parts = []
    for name, _, body, line in sections:
        with parsing(f"its `*{name.capitalize()}` in line {line} are not rows of numbers"):
            links = _links(name, body, sum(sizes[1:2])) + np.array([0, 0, 0, line - 1])
        parts += [(name[:4], links)] * bool(len(links))
    if directed := any(kind != "edge" for kind, _ in parts):
        parts += [(kind, links[:, [1, 0, 2, 3]]) for kind, links in parts if kind == "edge"]
    links = np.concatenate([np.empty((0, 4)), *(links for _, links in parts)])
    weights, lines = links[:, 2].copy() if (links[:, 2] != 1).any() else None, links[:, 3]
    for link, end in np.argwhere(~np.isin(links[:, :2], np.arange(count) + 1))[:1]:
        fault = f"line {lines[link]:.0f} names node {links[link, end]:.15g}"
        raise InputError(f"{fault}, but the vertices are 1 to {count:,}")
    tails, heads = links[:, :2].T.astype(np.int32) - 1
    arcs = Arcs(tails, heads, weights, directed, any(kind == "arcs" for kind, _ in parts))

    is_named = names and len(set(names)) == count
    if names and labels and not is_named:
        raise InputError("its vertices' labels repeat, so they cannot name the nodes")
    why = ", named by number since labels repeat" if names and not is_named else ""
    nodes = names if names and is_named else np.arange(count) + 1
    return Reading.of(nodes, arcs, f"Pajek{why}", lines.astype(int))


def _sections(text: bytes) -> Iterator[tuple[str, list[int], bytes, int]]:
    """Each section of the network: its name, the numbers after that, its rows and its line."""
    start, *parts = _SECTION.split(re.sub(rb"\n[ \t]*%.*", b"\n", b"\n" + text))
    names = [name.decode().lower() for name in parts[::3]]
    if names.count("network") > 1:
        raise InputError("it holds more than one network. Save the one that you mean by itself")
    in_network, line = True, start.count(b"\n") + 1
    for name, arguments, body in zip(names, parts[1::3], parts[2::3], strict=True):
        if name == "network" or name in _ABOUT_NODES:
            in_network = name == "network"
        elif in_network:
            yield name, [int(word[:30]) for word in arguments.split() if word.isdigit()], body, line
        line += body.count(b"\n") + 1


def _names(body: bytes, count: int) -> list[str] | None:
    named = {}
    for row in filter(str.strip, body.decode().split("\n")):
        vertex = _VERTEX.match(row)
        if not vertex or not 1 <= int(vertex[1]) <= count:
            raise InputError(f"{row[:60]!r} is not a vertex with a number from 1 to {count:,}")
        if name := (vertex[2] or vertex[3] or "").replace('\\"', '"').strip():
            # Pajek spells quotes and letters beyond ASCII as HTML does, by number.
            named[int(vertex[1])] = re.sub(r"&#[0-9]{1,7};", lambda code: unescape(code[0]), name)
    return [named.get(number, str(number)) for number in range(1, count + 1)] if named else None


def _links(section: str, body: bytes, first_mode: int) -> np.ndarray:
    """(links, 4): two vertices, a weight, and a line that counts the section's heading as 1."""
    if section in ("arcs", "edges"):
        # A row may start with the number of a relation.
        body = re.sub(rb"\n[ \t]*[0-9]+:", b"\n", body) if b":" in body else body
        columns, _ = split(body.replace(b",", b"."), " ", 1, [0, 1, 2])
        ends = (each.texts() if (n := each.integers()) is None else n for each in columns[:2])
        words, codes = columns[2].distinct()
        weights = np.array(list(map(number_or_nan, words)))
        for word in np.flatnonzero(np.isnan(weights)):
            weights[word] = 1 if re.fullmatch(_UNWEIGHTED, words[word]) else np.nan
        return np.array([*ends, weights[codes], columns[0].lines], float).T
    rows = {line: row.split() for line, row in enumerate(body.split(b"\n"), 1) if row.strip()}
    if section in ("arcslist", "edgeslist"):
        links = [(tail, head, 1, line) for line, (tail, *heads) in rows.items() for head in heads]
        # A minus sign here only changes how Pajek draws the link.
        return np.abs(np.array(links, float)).reshape(-1, 4)
    if section == "matrix":
        matrix = np.array([list(map(number_or_nan, row)) for row in rows.values()], ndmin=2)
        tails, heads = np.nonzero(matrix)
        lines = np.array(list(rows))[tails]
        return np.column_stack([tails + 1, heads + 1 + first_mode, matrix[tails, heads], lines])
    raise InputError(f"`*{section.capitalize()}` is not a section of a Pajek network")
