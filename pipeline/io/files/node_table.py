"""Tables with a row for each node: scores, lists of nodes, and observations."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from spreadlab.io.files.delimited import SPACES, TITLE_ROWS, WHOLE_LINES, Delimited, Row
from spreadlab.io.files.headers import is_index, is_node, is_time, is_value, words
from spreadlab.io.files.numerals import BadCell, is_missing, parse_numbers
from spreadlab.io.files.spreadsheets import unguarded
from spreadlab.io.files.stored import Stored, naming
from spreadlab.io.files.table import TextTable
from spreadlab.tasks.errors import InputError, listed
from spreadlab.tasks.graph.labels import find_nodes, node_values, strangers_listed
from spreadlab.tasks.graph.network import Network


def read_scores(path: str | os.PathLike[str], network: Network) -> np.ndarray:
    """A score for each node, higher first, from a table of nodes and scores, or else ranks."""
    with naming(path):
        table = node_table(Delimited.of(Stored.at(path).text()), network)
        node = node_column(table, network)
        columns = [c for c in table.used_columns if c != node]
        columns = [c for c in columns if not (table.names and is_index(table.names[c]))]
        columns = [c for c in columns if "score" in words(table.name(c))] or columns
        columns = [c for c in columns if words(table.name(c)) != ["rank"]] or columns
        if len(columns) != 1:
            raise InputError("it must have a column of nodes and one of scores, called `score`")
        named, values = table.read([node, columns[0]])
        labels, cells = named.texts(), values.texts()
        with located(named.lines.tolist()):
            nodes = _known_nodes(network, labels)
            scores = parse_numbers(cells, table.file.delimiter)
            for row in np.flatnonzero(np.isnan(scores))[:1]:
                raise BadCell(f"{labels[row]!r} has no score. Give one; -inf is last", row)
        counts = np.bincount(nodes)
        if counts.max() > 1:
            twice = network.labels[np.flatnonzero(counts > 1)].tolist()
            raise InputError(f"it has more than one row for {listed(twice)}")
        sign = -1 if words(table.name(columns[0])) == ["rank"] else 1
        by_label = dict(zip(network.labels[nodes].tolist(), sign * scores, strict=True))
        return node_values(network, by_label, "it")


def read_nodes(path: str | os.PathLike[str], network: Network, *, once: bool = False) -> np.ndarray:
    """Distinct node numbers in the file's order. With `once`, a repeat is an error."""
    with naming(path):
        labels, lines, _ = listed_nodes(Stored.at(path).text(), network)
        with located(lines):
            nodes = _known_nodes(network, labels)
            firsts = np.sort(np.unique(nodes, return_index=True)[1])
            for row in np.setdiff1d(range(len(nodes)), firsts)[:1] if once else ():
                raise BadCell(f"{labels[row]!r} is listed twice", row)
        return nodes[firsts]


def lists_nodes(path: str | os.PathLike[str], network: Network) -> bool:
    """Whether a file holds nodes with nothing beside them, or with their `order`."""
    with naming(path):
        others = listed_nodes(Stored.at(path).text(), network, strict=False)[2]
    return not others or ["order"] in map(words, others)


def listed_nodes(
    text: bytes, network: Network, *, strict: bool = True
) -> tuple[list[str], list[int], list[str]]:
    """The labels in a list or in a table's column of nodes, their lines, and any other columns."""
    file = _as_list(text, network)
    line, cells = file.head[0].line, file.head[0].filled
    if len(file.head) == 1 and len(cells) > 1 and (strict or _count_known(network, cells[-1:])):
        return cells, [line] * len(cells), []
    table = node_table(file, network)
    column = node_column(table, network)
    others = [other for other in table.used_columns if other != column]
    samples = map(table.sample, others if strict and not table.names else [])
    if any(_count_known(network, sample) == len(sample) for sample in samples):
        raise InputError("it has nodes in several columns. Put one on each line")
    (nodes,) = table.read([column])
    names = [table.name(c) for c in others if not (table.names and is_index(table.names[c]))]
    return nodes.texts(), nodes.lines.tolist(), names


def _as_list(text: bytes, network: Network) -> Delimited:
    """A label on a line of its own may hold spaces and commas."""
    text = re.sub(rb"(?m)^[,; \t]+$", b"", text)
    whole, split = Delimited.of(text, WHOLE_LINES), Delimited.of(text)
    lines = [row.cells[0] for row in whole.head if re.search(r"[\s,;|]", row.cells[0])]
    if not _count_known(network, lines):
        spaced = sum(len(row.cells) > 1 for row in split.head)
        return whole if split.delimiter == SPACES and 2 * spaced < len(split.head) else split
    cells = [row.filled[0] for row in split.head]
    in_lines = _count_known(network, [row.cells[0] for row in whole.head])
    return whole if split.delimiter == SPACES or in_lines >= _count_known(network, cells) else split


@contextmanager
def located(lines: list[int]) -> Iterator[None]:
    """Puts a bad cell's line before the message about it."""
    try:
        yield
    except BadCell as error:
        raise InputError(f"line {lines[error.row]}: {error}") from None


def node_table(file: Delimited, network: Network) -> TextTable:
    """The table, without any title and header."""
    head = file.head
    width = max(len(row.filled) for row in head[len(head) // 2 :])
    top = head[:TITLE_ROWS]
    starts_with_node = find_cells(network, [row.filled[0] for row in top]) >= 0
    # Whatever stands above the first known node, and that row too, may be a title or a header.
    top = top[: starts_with_node.argmax() + 1] if starts_with_node.any() else top
    for row in top:
        if _names_columns(row, width) and (len(row.filled) > 1 or row is not top[-1]):
            return TextTable.under(file, row)
    header = None
    for position, row in enumerate(top):
        if _could_be_header(row, network, width, head[position + 1 : position + 6]):
            header = row
        elif header or width == 1 or len(row.filled) > 1 or starts_with_node[position]:
            break
    if header:
        return TextTable.under(file, header)
    comment = file.commented_header(row)
    named = comment and _names_columns(comment, width)
    return TextTable(file, comment.cells if comment and named else [], row.line)


def _names_columns(row: Row, width: int) -> bool:
    """By the usual words, such as `node` and `time`."""
    if not any(map(is_node, row.filled)):
        return False
    if any(map(is_value, row.filled)):
        return _names_dates(row.filled)
    return len(row.filled) >= width or (len(row.filled) > 1 and any(map(is_time, row.filled)))


def _names_dates(names: list[str]) -> bool:
    """As above a status for each date: the last two differ, but only in their digits."""
    forms = {re.sub(r"[0-9]+", "0", name) for name in names[-2:]}
    return len(names) > 2 and names[-1] != names[-2] and len(forms) == 1


def _could_be_header(row: Row, network: Network, width: int, below: list[Row]) -> bool:
    """By its form: words, above each column."""
    has_index = row.cells[0] == "" and all(other.cells[0] for other in below)
    # pandas calls a Series with no name 0.
    is_series = row.cells[1:] == ["0"] and (has_index or is_node(row.cells[0]))
    is_list = width == 1 and words(row.filled[0]) in (["infected"], ["cases"])
    if is_series or is_list or (_names_dates(row.cells) and not is_value(row.cells[0])):
        return not _count_known(network, row.cells[:1])
    named = [cell for cell in row.filled if not is_missing(cell)]
    if len(row.cells) < width or len(named) + has_index < 2 or any(map(is_value, named)):
        return False
    return any(map(is_time, named[1:])) or not _count_known(network, named[:1])


def find_cells(network: Network, cells: list[str]) -> np.ndarray:
    """`find_nodes` for a column of a file, which may be one that spreadlab wrote."""
    numbers = find_nodes(network, unguarded(cells))
    missed = np.flatnonzero(numbers < 0)
    numbers[missed] = network.numbers_of(cells[row] for row in missed)
    return numbers


def _count_known(network: Network, cells: list[str]) -> int:
    return int((find_cells(network, cells) >= 0).sum())


def node_column(table: TextTable, network: Network) -> int:
    """The column of nodes: by its name, else the first unless another must be it."""
    columns = table.used_columns
    if table.names:
        is_wide = _names_dates(table.names)
        named = [c for c in columns if is_node(table.names[c])]
        columns = named or [c for c in columns if not is_time(table.names[c])] or columns
        if len(columns) > 2 and is_index(table.names[columns[0]]) and not is_wide:
            del columns[0]
        if len(named) > 1:
            return _among_names(table, named, network)
    # Times and scores can be labels by chance; words cannot.
    first = table.sample(columns[0])
    for column in columns[1:] if all(map(is_value, first)) else ():
        cells = [cell for cell in table.sample(column) if not is_value(cell)]
        if _count_known(network, cells):
            return column
    return columns[0]


def _among_names(table: TextTable, named: list[int], network: Network) -> int:
    """Of columns such as `id` and `name`, the one that the network knows best."""
    known = [_count_known(network, table.sample(column)) for column in named]
    best = [column for column, count in zip(named, known, strict=True) if count == max(known)]
    best = [column for column in best if not is_index(table.names[column])] or best
    if max(known) and any(table.sample(column) != table.sample(best[0]) for column in best):
        names = " and ".join(map(table.name, best))
        raise InputError(f"the columns {names} could each hold the nodes. Keep one of them")
    return best[0]


def _known_nodes(network: Network, labels: list[str]) -> np.ndarray:
    nodes = find_cells(network, labels)
    rows = np.flatnonzero(nodes < 0)
    if len(rows):
        strangers = strangers_listed(network, [labels[row] for row in rows])
        raise BadCell(f"not in the network: {strangers}", rows[0])
    return nodes
