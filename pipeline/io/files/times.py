"""Times and durations as numbers: steps as they are, and real time in seconds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from numbers import Real
from typing import Any, Literal
from zoneinfo import ZoneInfo

import numpy as np

from spreadlab.io.files.dates import in_zone, parse_dates
from spreadlab.io.files.numerals import BadCell, is_missing, is_number, parse_numbers
from spreadlab.tasks.errors import InputError, option

Kind = Literal["number", "date", "duration"]

_SECONDS = {
    "ms|millisecond": 0.001,
    "s|sec|second": 1,
    "m|min|minute": 60,
    "h|hr|hour": 3600,
    "d|day": 86_400,
    "w|week": 604_800,
}
_PART = r"\s*([0-9]+\.?[0-9]*|\.[0-9]+)\s*([a-zA-Z]+)"
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_NEVER = re.compile(r"\+?inf(inity)?|not (yet )?reached( yet)?", re.IGNORECASE)


@dataclass(frozen=True)
class Calendar:
    """How to read dates: the zone of those that state none, and the order of day and month."""

    timezone: str | None = None
    day_first: bool | None = None

    def zone(self) -> ZoneInfo | None:
        try:
            return ZoneInfo(self.timezone) if self.timezone else None
        except (KeyError, ValueError, OSError):
            raise InputError(
                f"unknown time zone {self.timezone!r}. Give a name such as UTC or Europe/Warsaw"
            ) from None


@dataclass(frozen=True)
class Times:
    """NaN is not reached yet. `zoned` says whether any date stated its time zone."""

    values: np.ndarray
    kind: Kind
    zoned: bool = False


def parse_times(given: Sequence[Any], clock: Calendar, delimiter: str = ",") -> Times:
    """From text or Python values, all of one kind.

    >>> parse_times(["1970-01-02", "1970-01-01 01:00", ""], Calendar()).values.tolist()
    [86400.0, 3600.0, nan]
    """
    values = [_native(value) for value in given]
    kinds = {row: _kind(value, row) for row, value in enumerate(values) if value is not None}
    if kinds and all(_is_compact_date(values[row]) for row in kinds):
        return _dates(values, clock)
    kind: Kind = next(iter(kinds.values()), "number")
    for row in (row for row in kinds if kinds[row] != kind):
        # Text that is no date at all is the likelier fault.
        _dates(
            [value if kinds.get(row) == "date" else None for row, value in enumerate(values)], clock
        )
        raise BadCell(f"{given[row]!r} is a {kinds[row]}, but the first time is a {kind}", row)
    if kind == "date":
        return _dates(values, clock)
    if kind == "duration":
        seconds = [np.nan if value is None else value.total_seconds() for value in values]
        return Times(np.array(seconds), kind)
    numbers = parse_numbers([v if isinstance(v, str) else "" for v in values], delimiter)
    native = [row for row in kinds if not isinstance(values[row], str)]
    numbers[native] = [values[row] for row in native]
    for row in np.flatnonzero(np.abs(numbers) > 1e100)[:1]:
        raise BadCell(f"{given[row]!r} cannot be a time", row)
    return Times(numbers, kind)


def _native(value: Any) -> Any:
    """None for every way of saying that there is no time."""
    if isinstance(value, str):
        value = value.strip()
        return None if is_missing(value) or _NEVER.fullmatch(value) else value
    if isinstance(value, np.datetime64 | np.timedelta64):
        return value.astype(f"{value.dtype.char}8[us]").item()
    if isinstance(value, float | np.floating):
        return value if value < np.inf else None
    return None if type(value).__name__ in ("NaTType", "NAType") else value


def _kind(value: Any, row: int) -> Kind:
    if isinstance(value, str):
        if not is_number(value) and not re.search(
            r"[0-9].*[-/. ].*[0-9]|[0-9][A-Za-z]+[0-9]", value
        ):
            raise BadCell(
                f"{value!r} is not a number or a date. Leave it empty for not reached yet", row
            )
        return "number" if is_number(value) else "date"
    if isinstance(value, date):
        return "date"
    if isinstance(value, timedelta):
        return "duration"
    if isinstance(value, Real) and not isinstance(value, bool):
        return "number"
    raise BadCell(f"{value!r} is not a number or a date", row)


def _is_compact_date(value: Any) -> bool:
    return isinstance(value, str) and bool(_COMPACT_DATE.fullmatch(value))


def _dates(values: list[Any], clock: Calendar) -> Times:
    texts = [value.isoformat() if isinstance(value, date) else value for value in values]
    dates, zone = parse_dates(texts, clock.day_first), clock.zone()
    zoned = any(each.tzinfo for each in dates if each)
    seconds = np.full(len(dates), np.nan)
    for row, moment in enumerate(dates):
        if moment is not None:
            try:
                seconds[row] = _timestamp(moment, zone, zoned)
            except BadCell as fault:
                raise BadCell(str(fault), row) from None
    return Times(seconds, "date", zoned)


def _timestamp(moment: datetime, zone: ZoneInfo | None, others_are_zoned: bool) -> float:
    if moment.tzinfo is not None:
        return moment.timestamp()
    if zone is not None:
        return in_zone(moment, zone).timestamp()
    if others_are_zoned:
        raise BadCell(f"{moment} has no time zone, but other times do. Give {option('timezone')}")
    return moment.replace(tzinfo=UTC).timestamp()


def parse_duration(given: Any, what: str) -> tuple[float, bool]:
    """A length of time, and whether it had a unit, in which case it is in seconds.

    >>> parse_duration("1h 30min", "delay"), parse_duration("2.5", "delay")
    ((5400.0, True), (2.5, False))
    """
    value = _native(given)
    if isinstance(value, timedelta):
        return value.total_seconds(), True
    if isinstance(value, Real) or (isinstance(value, str) and is_number(value)):
        return float(parse_numbers([str(value)])[0]), False
    if isinstance(value, str) and len(value) < 100 and not re.sub(_PART, "", value):
        parts = [(float(count), _unit(unit)) for count, unit in re.findall(_PART, value)]
        if all(seconds for _, seconds in parts):
            return sum(count * seconds for count, seconds in parts), True
    raise InputError(f"{what} is {given!r}: give a number, with s, min, h, d or w for real time")


def _unit(name: str) -> float:
    """0 if unknown, as M is: it could be months."""
    known = (s for names, s in _SECONDS.items() if re.fullmatch(f"({names})s?", name.lower()))
    return 0 if name == "M" else next(known, 0)


def readable_unit(seconds: float) -> tuple[str, int]:
    """The unit, and its seconds, in which to show a span of real time."""
    units = [("days", 86_400), ("hours", 3600), ("minutes", 60)]
    return next((unit for unit in units if seconds >= 3 * unit[1]), ("seconds", 1))
