"""Who heard when, or who is infected now, from a file, a dict, a Series, a DataFrame or a list."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from spreadlab.io.files.delimited import Delimited
from spreadlab.io.files.headers import is_node, is_time
from spreadlab.io.files.node_table import find_cells, listed_nodes, node_column, node_table
from spreadlab.io.files.numerals import BadCell
from spreadlab.io.files.statuses import Column, Told, told_by
from spreadlab.io.files.stored import Stored, naming
from spreadlab.io.files.table import Columns, TextTable, header_with, listed_columns
from spreadlab.io.files.times import Calendar, Times, parse_times
from spreadlab.tasks.errors import InputError, counted, option, unknown_name
from spreadlab.tasks.graph.labels import find_nodes, strangers_listed
from spreadlab.tasks.graph.network import Network


@dataclass(frozen=True)
class Arrivals:
    """Distinct nodes with their times, and the names that were skipped as unknown.

    Attributes:
        snapshot: there are no times: the infected have 0, and the others NaN.
        as_of: of a status for each date, the last date.
    """

    nodes: np.ndarray
    times: Times
    skipped: list[Any]
    snapshot: bool = False
    as_of: float | None = None


class _Rows(NamedTuple):
    """As they were given. A bare list of nodes has no `told`, and only a file has `lines`."""

    labels: list[Any]
    told: Told | None = None
    lines: list[int] | None = None
    delimiter: str = ","

    def place(self, row: int) -> str:
        return f" in line {self.lines[row]}" if self.lines else ""


def read_arrivals(
    source: Any,
    network: Network,
    clock: Calendar,
    *,
    columns: Columns | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    skip_unknown: bool = False,
    keep_earliest: bool = False,
) -> Arrivals:
    what = "the node, and its time or status or both"
    wanted = [] if columns is None else listed_columns(columns, (2, 3), what)
    if not isinstance(source, str | os.PathLike):
        rows = _from_python(source, wanted)
        return _arrivals(rows, network, clock, skip_unknown, keep_earliest)
    with naming(source):
        rows = _from_text(Stored.at(source).text(encoding, sheet, "observation_"), network, wanted)
        return _arrivals(rows, network, clock, skip_unknown, keep_earliest)


def _from_text(text: bytes, network: Network, wanted: list[str]) -> _Rows:
    if not wanted:
        labels, lines, others = listed_nodes(text, network, strict=False)
        if not others:
            return _Rows(labels, None, lines)
    file = Delimited.of(text)
    header = header_with(file, wanted)
    table = TextTable.under(file, header) if header else node_table(file, network)
    node, *rest = table.find(wanted) if wanted else [node_column(table, network)]
    # A first column with no name numbers the rows.
    rest = rest or [c for c in table.used_columns if c != node and table.names[c:][:1] != [""]]
    nodes, *cells = table.read([node, *rest])
    labels, lines, names = nodes.texts(), nodes.lines.tolist(), table.names or [""] * table.width
    if "" in labels:
        raise InputError(f"line {lines[labels.index('')]}: the node is missing")
    columns = [Column(names[c], c + 1, each.texts()) for c, each in zip(rest, cells, strict=True)]
    told = told_by(columns, labels, table.name(node), chosen=bool(wanted))
    return _Rows(labels, told, lines, file.delimiter)


def _from_python(source: Any, wanted: list[str]) -> _Rows:
    if hasattr(source, "columns"):
        node, *columns = _frame_columns(source, wanted)
    elif hasattr(source, "items"):
        pairs = list(source.items())
        node = Column("", 1, [label for label, _ in pairs])
        columns = [Column(str(getattr(source, "name", None) or ""), 2, [v for _, v in pairs])]
    elif isinstance(source, Iterable):
        return _Rows([tuple(x) if isinstance(x, list | np.ndarray) else x for x in source])
    else:
        raise InputError(
            "observations must be a path, a dict or Series by node, a DataFrame, or a list of "
            f"the infected, not {type(source).__name__}"
        )
    if not columns:
        return _Rows(node.cells)
    return _Rows(node.cells, told_by(columns, node.cells, str(node), chosen=bool(wanted)))


def _frame_columns(frame: Any, wanted: list[str]) -> list[Column]:
    """The nodes first. They are the index if that has a name, or holds more than row numbers."""
    named = any(is_node(str(name)) for name in frame.columns)
    is_labelled = len(frame.columns) == 1 or frame.index.dtype.kind not in "iu"
    if frame.index.name is not None or (is_labelled and not named):
        frame = frame.reset_index()
    columns = [Column(str(name), c, x.tolist()) for c, (name, x) in enumerate(frame.items(), 1)]
    by_name = {column.name: column for column in columns}
    for name in set(wanted) - set(by_name):
        raise unknown_name("column", name, by_name)
    nodes = [column for column in columns if is_node(column.name)]
    if not wanted and len(nodes) > 1:
        raise InputError(
            f"the columns {' and '.join(map(str, nodes))} could each hold the nodes. "
            f"Say which, with {option('observation_columns')}"
        )
    columns.sort(key=lambda column: is_time(column.name) - is_node(column.name) > 0)
    return [by_name[name] for name in wanted] or nodes + [c for c in columns if c not in nodes]


def _arrivals(
    given: _Rows, network: Network, clock: Calendar, skip_unknown: bool, keep_earliest: bool
) -> Arrivals:
    """One time for each known node."""
    nodes = (find_cells if given.lines else find_nodes)(network, given.labels)
    skipped = _strangers(given, nodes, network, skip_unknown)
    if given.told is None:
        values = np.where(np.isin(np.arange(network.n_nodes), nodes), 0.0, np.nan)
        return Arrivals(np.arange(network.n_nodes), Times(values, "number"), skipped, True)
    rows, written, infected = given.told
    try:
        times = parse_times(written or [0] * len(rows), clock, given.delimiter)
    except BadCell as fault:
        row = rows[fault.row]
        where = f"line {given.lines[row]}" if given.lines else f"the time of {given.labels[row]!r}"
        raise InputError(f"{where}: {fault}") from None
    nodes, values, dates = nodes[rows], times.values, np.unique(times.values[times.values < np.inf])
    snapshot = infected is not None and len(dates) == 1 and not np.isnan(values).any()
    if infected is not None:
        # Whoever has no status is not observed, and nor is one of the infected with no time.
        nodes[np.isnan(infected) | ((infected == 1) & np.isnan(values))] = -1
        values = np.where(infected == 1, 0 if snapshot else values, np.nan)
    order = np.lexsort([values, nodes])[np.count_nonzero(nodes < 0) :]
    again = np.diff(nodes[order], prepend=-1) == 0
    latest = np.nan_to_num(values[order], nan=np.inf)
    conflicts = np.flatnonzero(again & (latest != np.roll(latest, 1)))
    if len(conflicts) and not keep_earliest and (infected is None or snapshot):
        pair = sorted(order[conflicts[0] - 1 :][:2].tolist())
        said = [
            ("no time" if np.isnan(values[row]) else str(written[row]) if written else "infected")
            + given.place(rows[row])
            for row in pair
        ]
        raise InputError(
            f"{given.labels[rows[pair[0]]]!r} has conflicting times: {' and '.join(said)}. "
            f"Remove one, or give {option('keep_earliest', True)}"
        )
    kept = order[~again]
    times = Times(values[kept], "number") if snapshot else replace(times, values=values[kept])
    as_of = float(dates[-1]) if infected is not None and len(dates) > 1 else None
    return Arrivals(nodes[kept], times, skipped, snapshot, as_of)


def _strangers(given: _Rows, nodes: np.ndarray, network: Network, skip_unknown: bool) -> list[Any]:
    unknown = np.flatnonzero(nodes < 0)
    strangers = list(dict.fromkeys(given.labels[row] for row in unknown))
    if given.told is None and all(isinstance(each, tuple) for each in strangers or [0]):
        raise InputError("a list of observations names the infected. Give times as a dict")
    if strangers and len(unknown) == len(nodes):
        raise InputError(
            f"no observer is in the network: {strangers_listed(network, strangers)}. If the nodes "
            f"are in another column, give {option('observation_columns')}"
        )
    if strangers and not skip_unknown:
        raise InputError(
            f"the network lacks {counted(len(strangers), 'observer')}"
            f"{given.place(unknown[0]) if len(unknown) == 1 else ''}: "
            f"{strangers_listed(network, strangers)}. "
            f"Correct that, or give {option('skip_unknown', True)}"
        )
    return strangers
