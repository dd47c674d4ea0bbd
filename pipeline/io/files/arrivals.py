"""Who heard when, from a file, a dict, a Series or a DataFrame."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from spreadlab.io.files.cells import texts
from spreadlab.io.files.headers import is_node, is_time
from spreadlab.io.files.node_table import (
    find_cells,
    located,
    node_column,
    node_table,
    value_columns,
)
from spreadlab.io.files.numerals import BadCell, is_missing
from spreadlab.io.files.sheet import Sheet
from spreadlab.io.files.table import Columns, Table, header_with, listed_columns
from spreadlab.io.files.text import naming, read_text
from spreadlab.io.files.times import Clock, Times, parse_times
from spreadlab.tasks.errors import InputError, counted
from spreadlab.tasks.graph.labels import find_nodes, strangers_listed
from spreadlab.tasks.graph.network import Network

_TIME_OF_DAY = re.compile(r"[0-9]{1,2}:[0-9]{2}.*")


@dataclass(frozen=True)
class Arrivals:
    """Distinct nodes with their times, and the names that were skipped as unknown."""

    nodes: np.ndarray
    times: Times
    skipped: list[Any]


@dataclass(frozen=True)
class _Reports:
    """Rows as they were given. `place` says where one stands, such as " in line 7"."""

    labels: list[Any]
    nodes: np.ndarray
    given: list[Any]
    times: Times
    place: Callable[[int], str] = lambda row: ""


def read_arrivals(
    source: Any,
    network: Network,
    clock: Clock,
    *,
    columns: Columns | None = None,
    skip_unknown: bool = False,
    keep_earliest: bool = False,
) -> Arrivals:
    wanted = [] if columns is None else listed_columns(columns, [2], "the node and the time")
    if not isinstance(source, str | os.PathLike):
        reports = _from_python(source, network, clock, wanted)
        return _settled(reports, network, skip_unknown, keep_earliest)
    with naming(source):
        reports = _from_file(source, network, clock, wanted)
        return _settled(reports, network, skip_unknown, keep_earliest)


def _from_file(
    path: str | os.PathLike[str], network: Network, clock: Clock, wanted: list[str]
) -> _Reports:
    sheet = Sheet.of(read_text(path))
    header = header_with(sheet, wanted)
    table = Table.under(sheet, header) if header else node_table(sheet, network)
    columns = table.find(wanted) if wanted else _columns(table, network)
    labels, *parts = map(texts, table.read(columns))
    given = [_joined(cells) for cells in zip(*parts, strict=True)]
    with located(table):
        if "" in labels:
            raise BadCell("the node is missing", labels.index(""))
        times = parse_times(given, clock, sheet.delimiter)
    nodes = find_cells(network, labels)
    return _Reports(labels, nodes, given, times, lambda row: f" in line {table.line_of(row)}")


def _joined(cells: tuple[str, ...]) -> str:
    return " ".join(cell for cell in cells if not is_missing(cell))


def _columns(table: Table, network: Network) -> list[int]:
    """The node, then the time, or a date and its time of day."""
    node = node_column(table, network)
    times = value_columns(table, node, is_time)
    if len(times) == 2:
        clocks = [cell for cell in table.sample(times[1]) if not is_missing(cell)]
        if clocks and all(map(_TIME_OF_DAY.fullmatch, clocks)):
            return [node, *times]
    if not times:
        raise InputError("it has no times. Each row must give a node and the time when it heard")
    if len(times) > 1:
        raise InputError(
            f"the time could be in column {' or '.join(map(table.name, times[:5]))}. Say which, "
            f"as in --observation-columns {table.name(node)},{table.name(times[0])}"
        )
    return [node, *times]


def _from_python(source: Any, network: Network, clock: Clock, wanted: list[str]) -> _Reports:
    if hasattr(source, "columns"):
        labels, given = _frame_columns(source, wanted)
    elif hasattr(source, "items"):
        pairs = list(source.items())
        labels, given = [label for label, _ in pairs], [time for _, time in pairs]
    else:
        raise InputError(
            "observations must be a path, a dict or Series of times by node, or a DataFrame, "
            f"not {type(source).__name__}"
        )
    try:
        times = parse_times(given, clock)
    except BadCell as fault:
        raise InputError(f"the time of {labels[fault.row]!r}: {fault}") from None
    return _Reports(labels, find_nodes(network, labels), given, times)


def _frame_columns(frame: Any, wanted: list[str]) -> tuple[list[Any], list[Any]]:
    if frame.index.name is not None or len(frame.columns) == 1:
        frame = frame.reset_index()
    names = list(map(str, frame.columns))
    chosen = wanted or [*filter(is_node, names), *filter(is_time, names)]
    if not wanted and len(names) == 2 and len(chosen) != 2:
        chosen = sorted(names, key=lambda name: is_time(name) - is_node(name))
    if len(chosen) != 2 or not set(chosen) <= set(names):
        raise InputError(
            f"say which of the columns {', '.join(names)} hold the node and the time, "
            "as in observation_columns=('node', 'time')"
        )
    nodes, times = (frame.iloc[:, names.index(name)].tolist() for name in chosen)
    return nodes, times


def _settled(
    reports: _Reports, network: Network, skip_unknown: bool, keep_earliest: bool
) -> Arrivals:
    """One time for each known node."""
    unknown = np.flatnonzero(reports.nodes < 0)
    strangers = list(dict.fromkeys(reports.labels[row] for row in unknown))
    if strangers and len(unknown) == len(reports.nodes):
        raise InputError(
            f"no observer is in the network: {strangers_listed(network, strangers)}. If the nodes "
            "are in another column, give --observation-columns"
        )
    if strangers and not skip_unknown:
        raise InputError(
            f"the network lacks {counted(len(strangers), 'observer')}"
            f"{reports.place(unknown[0]) if len(unknown) == 1 else ''}: "
            f"{strangers_listed(network, strangers)}. Correct that, or give --skip-unknown"
        )
    values = reports.times.values
    rows = np.lexsort([values, reports.nodes])[len(unknown) :]
    nodes, times = reports.nodes[rows], np.nan_to_num(values[rows], nan=np.inf)
    again = nodes[1:] == nodes[:-1]
    conflicts = np.flatnonzero(again & (times[1:] != times[:-1]))
    if len(conflicts) and not keep_earliest:
        pair = sorted(rows[conflicts[0] :][:2].tolist())
        told = [
            f"{'no time' if np.isnan(values[row]) else reports.given[row]}{reports.place(row)}"
            for row in pair
        ]
        raise InputError(
            f"{reports.labels[pair[0]]!r} has conflicting times: {' and '.join(told)}. "
            "Remove one, or give --keep-earliest"
        )
    kept = rows[np.diff(nodes, prepend=-1) != 0]
    times_kept = Times(values[kept], reports.times.kind, reports.times.zoned)
    return Arrivals(reports.nodes[kept], times_kept, strangers)
