"""Tables with a row for each node: scores, lists of nodes, and observations."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from spreadlab.io.files.delimited import SPACES, WHOLE_LINES, Delimited, Row
from spreadlab.io.files.headers import is_index, is_node, is_time, words
from spreadlab.io.files.numerals import BadCell, is_number, is_value, parse_numbers
from spreadlab.io.files.spreadsheets import unguarded
from spreadlab.io.files.stored import Stored, naming
from spreadlab.io.files.table import find_columns, layouts
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.labels import find_nodes, strangers_listed, values_by_number
from spreadlab.tasks.graph.network import Network

_ROWS_COMPARED = 200


class Column(NamedTuple):
    """`name` is empty where there is no header; `position` counts from 1."""

    name: str
    position: int
    cells: list[Any]

    def __str__(self) -> str:
        return self.name or str(self.position)


class NodeTable(NamedTuple):
    """The column of nodes, and the others but for row numbers. Only a file has `lines`."""

    nodes: Column
    others: list[Column]
    lines: Sequence[int] = ()
    delimiter: str = ","

    @classmethod
    def of(cls, columns: list[Column], network: Network, wanted: Sequence[str]) -> "NodeTable":
        """`wanted` holds the columns that the user chose, with that of the nodes first."""
        if wanted:
            nodes, *others = (columns[c] for c in find_columns([c.name for c in columns], wanted))
            return cls(nodes, others)
        columns = [c for c in columns if c.name or any(cell != "" for cell in c.cells)]
        nodes, has_header = _node_column(columns, network), any(c.name for c in columns)
        others = [c for c in columns if c is not nodes and not (has_header and is_index(c.name))]
        return cls(nodes, others)

    @classmethod
    def read(cls, text: bytes, network: Network, wanted: Sequence[str] = ()) -> "NodeTable":
        file = _delimited(text, network)
        line, cells = file.head[0].line, file.head[0].filled
        if len(file.head) == 1 and (not is_value(cells[-1]) or _count_known(network, cells[-1:])):
            return cls(Column("", 1, cells), [], [line] * len(cells))
        table = layouts(file, wanted, _names_columns, partial(_starts_with_node, network))[0]
        read = table.read(range(len(table.names)))
        columns = [Column(table.names[c], c + 1, each.texts()) for c, each in enumerate(read)]
        lines = read[0].lines.tolist()
        return cls.of(columns, network, wanted)._replace(lines=lines, delimiter=file.delimiter)

    @contextmanager
    def located(self) -> Iterator[None]:
        """Says where a bad cell is, before the message about it."""
        try:
            yield
        except BadCell as fault:
            node = self.nodes.cells[fault.row]
            where = f"line {self.lines[fault.row]}" if self.lines else f"the time of {node!r}"
            raise InputError(f"{where}: {fault}") from None


def read_scores(path: str | os.PathLike[str], network: Network) -> np.ndarray:
    """A score for each node, higher first, from a table of nodes and scores, or else ranks."""
    with naming(path), (table := NodeTable.read(Stored.at(path).text(), network)).located():
        columns = [c for c in table.others if "score" in words(c.name)] or table.others
        columns = [c for c in columns if words(c.name) != ["rank"]] or columns
        if len(columns) != 1:
            raise InputError("it must have a column of nodes and one of scores, called `score`")
        nodes = _known_nodes(network, table.nodes.cells)
        scores = parse_numbers(columns[0].cells, table.delimiter)
        for row in np.flatnonzero(np.isnan(scores))[:1]:
            raise BadCell(f"{table.nodes.cells[row]!r} has no score. Give one; -inf is last", row)
        sign = -1 if words(columns[0].name) == ["rank"] else 1
        return values_by_number(network, nodes, sign * scores, "it")


def read_nodes(path: str | os.PathLike[str], network: Network, *, once: bool = False) -> np.ndarray:
    """Distinct node numbers in the file's order. With `once`, a repeat is an error."""
    with naming(path), (table := NodeTable.read(Stored.at(path).text(), network)).located():
        unnamed = [column.cells for column in table.others if not column.name]
        if any(len(cells) in (1, _count_known(network, cells)) for cells in unnamed):
            raise InputError("it has nodes in several columns. Put one on each line")
        nodes = _known_nodes(network, table.nodes.cells)
        firsts = np.sort(np.unique(nodes, return_index=True)[1])
        for row in np.setdiff1d(range(len(nodes)), firsts)[:1] if once else ():
            raise BadCell(f"{table.nodes.cells[row]!r} is listed twice", row)
        return nodes[firsts]


def lists_nodes(path: str | os.PathLike[str], network: Network) -> bool:
    """Whether a file holds nodes with no numbers beside them, or with their `order`."""
    with naming(path):
        others = NodeTable.read(Stored.at(path).text(), network).others
    scored = any(is_number(cell) for column in others for cell in column.cells[:_ROWS_COMPARED])
    return not scored or any(words(column.name) == ["order"] for column in others)


def _delimited(text: bytes, network: Network) -> Delimited:
    """As whole lines or as cells, whichever gives more nodes: a label may hold spaces or commas."""
    text = re.sub(rb"(?m)^[,; \t]+$", b"", text)
    whole, split = Delimited.of(text, WHOLE_LINES), Delimited.of(text)
    if _count_known(network, [c for _, (c, *_) in whole.head if re.search(r"[\s,;|]", c)]):
        known = [_count_known(network, [r.filled[0] for r in each.head]) for each in (whole, split)]
        return whole if split.delimiter == SPACES or known[0] >= known[1] else split
    spaced = sum(len(row.cells) > 1 for row in split.head)
    return whole if split.delimiter == SPACES and 2 * spaced < len(split.head) else split


def _starts_with_node(network: Network, row: Row) -> bool:
    return _count_known(network, row.filled[:1]) > 0


def _names_columns(row: Row, is_data: bool) -> bool:
    """By a word such as `node`, or by dates: the last two names differ only in their digits."""
    first, *others = names = row.filled
    if not others:
        return not is_data and (is_node(first) or first.lower() in ("infected", "cases"))
    if not any(map(is_value, names)):
        return any(map(is_node, names)) or is_time(names[-1])
    dates = set(list(filter(is_value, names))[-2:])
    is_dated = len({re.sub(r"[0-9]+", "0", date) for date in dates}) < len(dates)
    is_wide = is_dated and (any(map(is_node, names)) or not is_value(row.cells[0]))
    # pandas calls a Series with no name 0.
    return (is_wide or (is_node(first) and others == ["0"])) and not (is_data and row.cells[0])


def _node_column(columns: list[Column], network: Network) -> Column:
    """Of those that could hold the nodes by their names, the one that the network knows best."""

    def known(column: Column) -> tuple[int, int, bool]:
        """Times and scores can be labels by chance, so words count first. Row numbers come last."""
        cells = list(map(str, column.cells[:_ROWS_COMPARED]))
        found = [cells[row] for row in np.flatnonzero(find_cells(network, cells) >= 0)]
        return sum(not is_value(cell) for cell in found), len(found), not is_index(column.name)

    if named := [column for column in columns if is_node(column.name)]:
        best = max(named, key=known) if len(named) > 1 else named[0]
        rivals = [c for c in named if c.cells != best.cells and known(c) == known(best) > (0, 1)]
        if rivals:
            raise InputError(f"columns {best} and {rivals[0]} could each be the nodes. Keep one")
        return best
    possible = [c for c in columns if not (is_time(c.name) or is_value(c.name))] or columns
    if len(columns) > 2 and len(possible) > 1 and possible[1].name and is_index(possible[0].name):
        return possible[0] if known(possible[0])[0] else possible[1]
    return max(possible, key=lambda column: known(column)[0] > 0)


def find_cells(network: Network, cells: list[str]) -> np.ndarray:
    """`find_nodes` for a column of a file, which may be one that spreadlab wrote."""
    numbers = find_nodes(network, unguarded(cells))
    missed = np.flatnonzero(numbers < 0)
    numbers[missed] = network.numbers_of(cells[row] for row in missed)
    return numbers


def _count_known(network: Network, cells: list[str]) -> int:
    return int((find_cells(network, cells) >= 0).sum())


def _known_nodes(network: Network, labels: list[str]) -> np.ndarray:
    nodes = find_cells(network, labels)
    if len(rows := np.flatnonzero(nodes < 0)):
        strangers = strangers_listed(network, [labels[row] for row in rows])
        raise BadCell(f"not in the network: {strangers}", rows[0])
    return nodes
