"""Who heard when, or who is infected now, from a file, a dict, a Series, a DataFrame or a list."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from spreadlab.io.files.headers import is_count, is_no_time, is_status, is_time, words
from spreadlab.io.files.node_table import Column, NodeTable, find_cells
from spreadlab.io.files.numerals import FLAGS, BadCell, is_missing, is_number, is_value
from spreadlab.io.files.stored import Stored, naming
from spreadlab.io.files.table import Columns, listed_columns
from spreadlab.io.files.times import Calendar, Times, parse_times
from spreadlab.tasks.errors import InputError, counted, option
from spreadlab.tasks.graph.labels import find_nodes, strangers_listed
from spreadlab.tasks.graph.network import Network

# Whoever has recovered was infected, and so tells of the source.
_WAS_INFECTED = re.compile(
    r"(1(\.0+)?(e\+0+)?|true|t|yes|y|x|i|r|e|\+|pos(itive)?|infect(ed|ious)|recovered|removed"
    r"|exposed|dead|died|ill|sick|case|confirmed|active|reached|adopted)"
    r"|0(\.0+)?(e\+0+)?|false|f|no|n|s|neg(ative)?|susceptible|healthy|well|inactive"
    r"|(un|not[ _]|non-?)(infected|reached)",
    re.IGNORECASE,
)
_TIME_OF_DAY = re.compile(r"[0-9]{1,2}:[0-9]{2}.*")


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
    wanted = listed_columns(columns, "the node, and its time or status or both")
    with naming(source):
        if isinstance(source, str | os.PathLike):
            text = Stored.at(source)._replace(encoding=encoding, sheet=sheet).text("observation_")
            table = NodeTable.read(text, network, wanted)
        else:
            table = _from_python(source, network, wanted)
        table, written, infected = _reports(table, chosen=bool(wanted))
        with table.located():
            nodes = (find_cells if table.lines else find_nodes)(network, table.nodes.cells)
            skipped = _strangers(table, nodes, network, skip_unknown)
            if not table.others:
                everyone = np.arange(network.n_nodes)
                times = Times(np.where(np.isin(everyone, nodes), 0.0, np.nan), "number")
                return Arrivals(everyone, times, skipped, snapshot=True)
            times = parse_times(written, clock, table.delimiter)
        values, snapshot, as_of = times.values, False, None
        if infected is not None:
            dates = np.unique(values[values < np.inf])
            snapshot = len(dates) == 1 and not np.isnan(values).any()
            as_of = float(dates[-1]) if len(dates) > 1 else None
            # Whoever has no status is not observed, and nor is one of the infected with no time.
            nodes[np.isnan(infected) | ((infected == 1) & np.isnan(values))] = -1
            values = np.where(infected == 1, 0 if snapshot else values, np.nan)
        may_differ = keep_earliest or (infected is not None and not snapshot)
        kept = _earliest(table, nodes, values, may_differ)
    times = Times(values[kept], "number") if snapshot else replace(times, values=values[kept])
    return Arrivals(nodes[kept], times, skipped, snapshot, as_of)


def _from_python(source: Any, network: Network, wanted: list[str]) -> NodeTable:
    if hasattr(source, "columns"):
        named = enumerate([(source.index.name or "", source.index), *source.items()])
        columns = [Column(str(name), c, cells.tolist()) for c, (name, cells) in named]
        return NodeTable.of(columns[1:] + columns[:1] if wanted else columns, network, wanted)
    if hasattr(source, "items"):
        told = Column(str(getattr(source, "name", None) or ""), 2, [v for _, v in source.items()])
        return NodeTable(Column("", 1, list(source.keys())), [told])
    if not isinstance(source, Iterable):
        forms = "a path, a dict or Series by node, a DataFrame, or a list of the infected"
        raise InputError(f"observations must be {forms}, not {type(source).__name__}")
    labels = [tuple(each) if isinstance(each, list | np.ndarray) else each for each in source]
    return NodeTable(Column("", 1, labels), [])


def _earliest(table: NodeTable, nodes: np.ndarray, times: np.ndarray, may_differ: bool) -> Any:
    """The row of each known node's earliest time."""
    order = np.lexsort([times, nodes])[np.count_nonzero(nodes < 0) :]
    again, latest = np.diff(nodes[order], prepend=-1) == 0, np.nan_to_num(times[order], nan=np.inf)
    for place in () if may_differ else np.flatnonzero(again & (latest != np.roll(latest, 1))):
        rows = sorted(order[place - 1 : place + 1])
        where = " in lines {} and {}".format(*np.take(table.lines, rows)) if table.lines else ""
        raise InputError(
            f"{table.nodes.cells[rows[0]]!r} has conflicting times{where}. Remove one, or give "
            f"{option('keep_earliest', True)}. If it holds several spreads, give one at a time"
        )
    return order[~again]


def _strangers(table: NodeTable, nodes: np.ndarray, network: Network, skip: bool) -> list[Any]:
    unknown = np.flatnonzero(nodes < 0)
    strangers = list(dict.fromkeys(table.nodes.cells[row] for row in unknown))
    if table.lines and "" in strangers:
        raise BadCell("the node is missing", table.nodes.cells.index(""))
    if not table.others and strangers and all(isinstance(each, tuple) for each in strangers):
        raise InputError("a list of observations names the infected. Give times as a dict")
    if not strangers or (skip and len(unknown) < len(nodes)):
        return strangers
    names = strangers_listed(network, strangers)
    if len(unknown) == len(nodes):
        remedy = f"If the nodes are in another column, give {option('observation_columns')}"
        raise InputError(f"no observer is in the network: {names}. {remedy}")
    line = f" in line {table.lines[unknown[0]]}" if table.lines and len(unknown) == 1 else ""
    fault = f"the network lacks {counted(len(strangers), 'observer')}{line}: {names}"
    raise InputError(f"{fault}. Correct that, or give {option('skip_unknown', True)}")


def _reports(table: NodeTable, chosen: bool) -> tuple[NodeTable, list[Any], np.ndarray | None]:
    """A row for each report, its time, and any status: 1, 0 or NaN. `chosen` is by the user."""
    columns, labels = table.others, table.nodes.cells
    # A column for each date is named by a date or a number, perhaps as X2001 or day_3.
    dated = {re.sub(r"(?i)^(x|t|day|week|year|step|wave)[ _]?", "", c.name): c for c in columns}
    if len(dates := list(filter(is_value, dated))) > 1:
        nodes, lines = table.nodes._replace(cells=labels * len(dates)), [*table.lines] * len(dates)
        table, days = table._replace(nodes=nodes, lines=lines), np.repeat(dates, len(labels))
        return table, days.tolist(), np.concatenate([_statuses(dated[date]) for date in dates])
    if not columns:
        return table, [], None
    if chosen and len(columns) == 2:
        return table, columns[0].cells, _statuses(columns[1])
    statuses = [column for column in columns if _holds_statuses(column)]
    others = [c for c in columns if c not in statuses and (chosen or not is_no_time(c.name))]
    times = [column for column in others if is_time(column.name)]
    times = times or [c for c in others if not statuses or _all(c, is_value)]
    if times and statuses and len(set(map(str, labels))) == len(labels):
        # Beside a node's one date, a count or an outcome says nothing of whether it was reached.
        statuses = [c for c in statuses if is_status(c.name) or not c.name]
    statuses = [c for c in statuses if is_status(c.name)] or statuses
    if len(times) == 2 and _all(times[1], _TIME_OF_DAY.fullmatch):
        pairs = zip(times[0].cells, times[1].cells, strict=True)
        joined = [" ".join(c for c in map(str, pair) if not is_missing(c)) for pair in pairs]
        times = [times[0]._replace(cells=joined)]
    if not times and not statuses:
        raise InputError("it has no times, and no column such as `infected` that says who is")
    if len(times) > 1 or len(statuses) > 1:
        what, rivals = ("time", times) if len(times) > 1 else ("status", statuses)
        likely = ",".join(map(str, [table.nodes, *times[:1], *statuses[:1]]))
        names, example = " or ".join(map(str, rivals[:5])), option("observation_columns", likely)
        raise InputError(f"the {what} could be in column {names}. Say which, as in {example}")
    if not (statuses or chosen) and _could_be_statuses(times[0]):
        doubt = f"the numbers in column {times[0]} could be times, or say who is infected"
        raise InputError(f"{doubt}. Call it `time`, or write True and False")
    written = times[0].cells if times else [0] * len(labels)
    return table, written, _statuses(*statuses) if statuses else None


def _filled(column: Column) -> Iterator[str]:
    return (text for text in map(str, column.cells) if not is_missing(text))


def _all(column: Column, test: Callable[[str], object]) -> bool:
    """Whether it has filled cells, and all of them pass."""
    return any(_filled(column)) and all(map(test, _filled(column)))


def _holds_statuses(column: Column) -> bool:
    if is_count(column.name) and not is_time(words(column.name)[0]):
        return _all(column, lambda text: is_number(text) or _WAS_INFECTED.fullmatch(text))
    if not _all(column, _WAS_INFECTED.fullmatch):
        return False
    is_named = not (is_time(column.name) or is_number(column.name or "0"))
    varies = len(set(_filled(column))) > 1
    return not _all(column, is_number) or (is_named and (varies or is_status(column.name)))


def _could_be_statuses(column: Column) -> bool:
    """By its name, or by several zeros among ones: times that count from the source have one."""
    if is_number(column.name or "0") and all(str(cell) in FLAGS for cell in column.cells):
        return 1 < sum(FLAGS[str(cell)] == 0 for cell in column.cells) < len(column.cells)
    return is_status(column.name) and len(words(column.name)) == 1 and _all(column, is_number)


def _statuses(column: Column) -> np.ndarray:
    """A count of cases above 0 is a status too."""
    meanings = {}
    for text in set(_filled(column)):
        if not ((found := _WAS_INFECTED.fullmatch(text)) or is_number(text)):
            raise InputError(f"{text!r} in column {column} is no status, such as 1, 0, yes or no")
        meanings[text] = bool(found[1] if found else re.match(r"\+?[0,.]*[1-9]", text))
    return np.array([meanings.get(str(cell), np.nan) for cell in column.cells], float)
