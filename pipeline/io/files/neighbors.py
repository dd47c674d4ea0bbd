"""Files in which a row is a node and its neighbours: adjacency lists, and Cytoscape's SIF."""

import re
from collections.abc import Iterable

import numpy as np

from spreadlab.io.files.delimited import Delimited
from spreadlab.io.files.link_header import named_pairs
from spreadlab.io.files.numerals import is_missing, is_number
from spreadlab.io.files.reading import Reading
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Arcs


def read_adjacency_list(file: Delimited) -> Reading:
    """The node may have a colon after it. Below a header, NA is a place left empty."""
    first, *rest = rows = [row.filled for row in file.rows()]
    below = {cell for row in rest for cell in row if not is_missing(cell)}
    is_series = named_pairs(first, [("1", "2")]) and not any(re.search(r"\d", c) for c in first[:1])
    if below and below.isdisjoint(first) and not any(map(is_number, first)):
        is_known = file.has_header or is_series or re.search(r"(?i)neighbou?r", first[-1])
        if is_known or (len(first) > 1 and all(map(is_number, below))):
            rows = [[node, *(c for c in cells if not is_missing(c))] for node, *cells in rest]
    split = (re.split(r":(?:\s+|$)", node, maxsplit=1) + cells for node, *cells in rows)
    return _from_rows(split, "adjacency list")


def read_sif(text: bytes) -> Reading:
    """The kind of interaction follows the node. With tabs in the file, labels may hold spaces."""
    rows = list(Delimited.of(text, "\t" if b"\t" in text else " ").rows())
    for row in (row for row in rows if len(row.filled) == 2):
        raise InputError(f"line {row.line} lacks a node, or the kind of its interaction")
    return _from_rows((row.filled[:1] + row.filled[2:] for row in rows), "SIF")


def _from_rows(rows: Iterable[list[str]], description: str) -> Reading:
    position: dict[str, int] = {}
    ends: list[tuple[int, int]] = []
    for row in rows:
        tail, *heads = (position.setdefault(name, len(position)) for name in row if name)
        ends += [(tail, head) for head in heads]
    arcs = Arcs(*np.array(ends, np.int32).reshape(-1, 2).T)
    return Reading.of_named(list(position), arcs, description)
