"""What the columns beside the nodes tell: when each heard, or who was infected, or both."""

import re
from typing import Any, NamedTuple

import numpy as np

from spreadlab.io.files.headers import is_index, is_time, is_value, words
from spreadlab.io.files.numerals import is_missing, is_number, parse_numbers
from spreadlab.tasks.errors import InputError, option

# Whoever has recovered was infected, and so tells of the source.
_WAS_INFECTED = re.compile(
    r"(1(\.0)?|true|t|yes|y|x|i|r|e|\+|pos(itive)?|infect(ed|ious)|recovered|removed|exposed|dead"
    r"|died|ill|sick|case|confirmed|active|reached|adopted)"
    r"|0(\.0)?|false|f|no|n|s|neg(ative)?|susceptible|healthy|well|inactive"
    r"|(un|not[ _]|non-?)(infected|reached)"
)
_STATUS = re.compile(r"\b(status|state|infected|positive|sick|ill|case|active|reached|adopted)\b")
_COUNT = re.compile(r"\b(cases|counts?|infections|incidence|prevalence|confirmed|deaths|total)\b")
_NO_TIME = re.compile(r"\b(population|size|age|score|rank|weight|degree|rate|lat\w*de|lon\w*de)\b")
_TIME_OF_DAY = re.compile(r"[0-9]{1,2}:[0-9]{2}.*")


class Column(NamedTuple):
    """`name` is empty where there is no header; `position` counts from 1."""

    name: str
    position: int
    cells: list[Any]

    def __str__(self) -> str:
        return self.name or str(self.position)

    @property
    def filled(self) -> set[str]:
        return {text for text in map(str, self.cells) if not is_missing(text)}

    def is_called(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(" ".join(words(self.name))))


class Told(NamedTuple):
    """Each report's row, time and status (1, 0, or NaN if unknown). One of those may be None."""

    rows: np.ndarray
    times: list[Any] | None
    infected: np.ndarray | None


def told_by(columns: list[Column], labels: list[Any], node: str, *, chosen: bool) -> Told:
    """`node` names the column of labels. `chosen` says that the user picked these columns."""
    rows = np.arange(len(labels))
    if dates := _dated(columns):
        infected = np.concatenate([_statuses(column) for column in dates.values()])
        return Told(np.tile(rows, len(dates)), [date for date in dates for _ in rows], infected)
    if chosen and len(columns) == 2:
        return Told(rows, columns[0].cells, _statuses(columns[1]))
    columns = [c for c in columns if chosen or not (c.name and is_index(c.name))]
    statuses = [column for column in columns if _holds_statuses(column)]
    others = [c for c in columns if c not in statuses and (chosen or not c.is_called(_NO_TIME))]
    times = [column for column in others if is_time(column.name)]
    times = times or [c for c in others if not statuses or all(map(is_value, c.filled or ["x"]))]
    if times and len(set(map(str, labels))) == len(labels):
        # Beside a node's one date, a count or an outcome says nothing of whether it was reached.
        statuses = [c for c in statuses if c.is_called(_STATUS) or not c.name]
    statuses = [c for c in statuses if c.is_called(_STATUS)] or statuses
    if len(times) == 2 and all(map(_TIME_OF_DAY.fullmatch, times[1].filled or [""])):
        pairs = zip(times[0].cells, times[1].cells, strict=True)
        joined = [" ".join(c for c in map(str, pair) if not is_missing(c)) for pair in pairs]
        times = [times[0]._replace(cells=joined)]
    if not times and not statuses:
        raise InputError("it has no times, and no column such as `infected` that says who is")
    if len(times) > 1 or len(statuses) > 1:
        what, rivals = ("time", times) if len(times) > 1 else ("status", statuses)
        example = option(
            "observation_columns", ",".join(map(str, [node, *times[:1], *statuses[:1]]))
        )
        names = " or ".join(map(str, rivals[:5]))
        raise InputError(f"the {what} could be in column {names}. Say which, as in {example}")
    if not (statuses or chosen):
        _check_are_times(times[0])
    return Told(rows, times[0].cells if times else None, _statuses(*statuses) if statuses else None)


def _dated(columns: list[Column]) -> dict[str, Column]:
    """Columns named by a date or a number, perhaps after a word, as in X2001 and day_3."""
    prefix = r"(?i)^(x|t|day|week|year|step|wave)[ _]?"
    dated = {re.sub(prefix, "", column.name): column for column in columns}
    dated = {date: column for date, column in dated.items() if is_value(date)}
    return dated if len(dated) > 1 else {}


def _holds_statuses(column: Column) -> bool:
    filled, starts_with_time = column.filled, is_time("".join(words(column.name)[:1]))
    if column.is_called(_COUNT) and not starts_with_time and all(map(is_number, filled)):
        return True
    if not filled or not all(_WAS_INFECTED.fullmatch(text.lower()) for text in filled):
        return False
    if not all(map(is_number, filled)):
        return True
    is_named = not (is_time(column.name) or is_number(column.name or "0"))
    return is_named and (len(filled) > 1 or column.is_called(_STATUS))


def _check_are_times(column: Column) -> None:
    numbers = [float(text) for text in map(str, column.cells) if re.fullmatch(r"[01](\.0)?", text)]
    bare = is_number(column.name or "0") and len(numbers) == len(column.cells)
    named = _STATUS.fullmatch(column.name.lower()) and all(map(is_number, column.filled))
    # Times that count from the source have one 0.
    if named or (bare and numbers.count(0) > 1 and 1 in numbers):
        raise InputError(
            f"the numbers in column {column} could be times, or say who is infected. "
            "Call it `time`, or write True and False"
        )


def _statuses(column: Column) -> np.ndarray:
    """A count of cases above 0 is a status too."""
    meanings = {}
    for text in column.filled:
        if found := _WAS_INFECTED.fullmatch(text.lower()):
            meanings[text] = bool(found[1])
        elif is_number(text):
            meanings[text] = parse_numbers([re.sub(r"[,.]", "", text)])[0] > 0
        else:
            raise InputError(f"{text!r} in column {column} is no status, such as 1, 0, yes or no")
    return np.array([meanings.get(str(cell), np.nan) for cell in column.cells], float)
