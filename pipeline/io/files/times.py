"""Times and durations as numbers: steps as they are, and real time in seconds.

pandas reads the dates. What it would guess at is refused beforehand.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from numbers import Integral, Real
from typing import Any, Literal
from zoneinfo import ZoneInfo

import numpy as np

from spreadlab.io.files.numerals import BadCell, is_missing, is_number, parse_numbers
from spreadlab.tasks.errors import InputError, option

Kind = Literal["number", "date", "duration"]

_LATEST = 1e100
_SECONDS = {"ms": 0.001, "millisecond": 0.001, "s": 1, "sec": 1, "second": 1}
_SECONDS |= {"m": 60, "min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600}
_SECONDS |= {"d": 86_400, "day": 86_400, "w": 604_800, "week": 604_800}
# M alone could be months.
_AMOUNT = rf"\s*([0-9]+\.?[0-9]*|\.[0-9]+)\s*(?!M\b)(?i:({'|'.join(_SECONDS)})s?(?![a-z]))"
_NEVER = r"(?i)\+?inf(inity)?|not (yet )?reached( yet)?"
_COMPACT_DATE = r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"
_IN_EITHER_ORDER = r"(?i)(?:[a-z]+,?\s+)?(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?!\d)(.*)"
_WHOLE_DATE = (
    r"(?i)([a-z]+,?\s+)?(\d{4}[-/.]\w+[-/.]\d|\d{8}"
    r"|\d\d?[a-z.]*[-\s/]*[a-z]{3,}\W*\d\d(?!:)|[a-z]{3,}\W+\d\d?[a-z.,]*\s+\d{4})"
)
# EST, IST and the like each name several zones.
_ABBREVIATED_ZONE = r":\d\d.*\b(?!UTC|GMT)[A-Z]{3,5}\b"


@dataclass(frozen=True)
class Calendar:
    """How to read dates: the zone of those that state none, and the order of day and month."""

    timezone: str | None = None
    day_first: bool | None = None


@dataclass(frozen=True)
class Times:
    """NaN is not reached yet. `zoned` says whether any date stated its time zone."""

    values: np.ndarray
    kind: Kind
    zoned: bool = False


def parse_times(given: Sequence[Any], clock: Calendar, delimiter: str = ",") -> Times:
    """From text or Python values, all of the kind of the first.

    >>> parse_times(["1970-01-02", "1970-01-01 01:00", ""], Calendar()).values.tolist()
    [86400.0, 3600.0, nan]
    """
    if {*map(type, given)} <= {int, float} and not any(abs(time) > _LATEST for time in given):
        return Times(np.array(given, float), "number")
    values = list(map(_plain, given))
    filled = [value for value in values if value]
    if filled and all(value.endswith(" seconds") for value in filled):
        return Times(parse_numbers([value.partition(" ")[0] for value in values]), "duration")
    if filled and (not is_number(filled[0]) or all(re.fullmatch(_COMPACT_DATE, v) for v in filled)):
        return _dates(values, clock)
    numbers = parse_numbers(values, delimiter)
    for row in np.flatnonzero(np.abs(numbers) > _LATEST)[:1]:
        raise BadCell(f"{given[row]!r} cannot be a time", row)
    return Times(numbers, "number")


def _plain(value: Any) -> str:
    """As text, which is empty for every way of saying that there is no time."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.astype(f"{value.dtype.char}8[us]").item()
    if isinstance(value, timedelta):
        return f"{value.total_seconds()} seconds"
    if isinstance(value, Real) and not isinstance(value, bool | Integral):
        value = float(value)
    text = str(value).strip()
    return "" if is_missing(text) or re.fullmatch(_NEVER, text) else text


def _dates(texts: list[str], clock: Calendar) -> Times:
    """Unless the order of day and month is given, only one order may fit all of them."""
    readings, faults = [], []
    for day_first in (True, False) if clock.day_first is None else (clock.day_first,):
        try:
            readings.append([_date(*cell, day_first, clock) for cell in enumerate(texts)])
        except BadCell as fault:
            faults.append(fault)
    if not readings:
        raise max(faults, key=lambda fault: fault.row)
    zoned, seconds = any(each and each.tzinfo for each in readings[0]), []
    for row, (moment, other) in enumerate(zip(readings[0], readings[-1], strict=True)):
        if moment != other:
            raise _either_order(texts[row], row)
        if moment and not moment.tzinfo and zoned and not clock.timezone:
            raise BadCell(f"{moment} has no zone, but others do. Give {option('timezone')}", row)
        seconds.append(_in_zone(moment, clock.timezone, row).timestamp() if moment else np.nan)
    return Times(np.array(seconds), "date", zoned)


def _either_order(text: str, row: int) -> BadCell:
    options = f"{option('day_first', True)} or {option('day_first', False)}"
    return BadCell(f"{text!r} could be day-first or month-first. Give {options}", row)


def _date(row: int, typed: str, day_first: bool, clock: Calendar) -> datetime | None:
    import pandas as pd

    text, *zone = re.split(r"(?i)\s*\[?([a-z_]+/[a-z][-\w/+]+)\]?$", typed[:100])
    if found := re.fullmatch(_IN_EITHER_ORDER, text):
        day, month, year, rest = found.groups() if day_first else found.group(2, 1, 3, 4)
        if len(year) == 2 and clock.day_first is None:
            raise _either_order(typed, row)
        year = f"{datetime.strptime(year, '%y'):%Y}" if len(year) == 2 else year
        text = f"{year}-{month:0>2}-{day:0>2}{rest}"
    if re.match(_WHOLE_DATE, text) and not re.search(_ABBREVIATED_ZONE, text):
        with suppress(ValueError, OverflowError):
            # pandas takes UTC+3 as POSIX does, for three hours behind.
            stamp = pd.Timestamp(re.sub(r"(?i)(utc|gmt)\s*(?=[-+])", "", text))
            moment = stamp.to_pydatetime(warn=False)
            return _in_zone(moment, zone[0], row) if zone else moment
    if typed:
        advice = "Write it as 2024-03-31 or 2024-03-31T14:30+02:00. Empty is not reached"
        raise BadCell(f"{typed!r} is not a date. {advice}", row)
    return None


def _in_zone(moment: datetime, name: str | None, row: int) -> datetime:
    """A reading of a local clock as a moment, unless it is one already."""
    try:
        zone = ZoneInfo(name) if name else UTC
    except (KeyError, ValueError, OSError):
        raise InputError(f"unknown time zone {name!r}. Give one such as Europe/Warsaw") from None
    local = moment.replace(tzinfo=moment.tzinfo or zone)
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        fault = f"{moment} came twice, or never, in {zone}, when the clocks changed"
        raise BadCell(f"{fault}. Write it with its offset, as in +02:00", row)
    return local


def parse_duration(given: Any, what: str) -> tuple[float, bool]:
    """A length of time, and whether it had a unit, in which case it is in seconds.

    >>> parse_duration("1h 30min", "delay"), parse_duration("2.5", "delay")
    ((5400.0, True), (2.5, False))
    """
    if is_number(text := _plain(given)):
        return float(parse_numbers([text])[0]), False
    if 0 < len(text) < 100 and not re.sub(_AMOUNT, "", text):
        parts = re.findall(_AMOUNT, text)
        return sum(float(count) * _SECONDS[unit.lower()] for count, unit in parts), True
    raise InputError(f"{what} is {given!r}: give a number, with s, min, h, d or w for real time")


def readable_unit(seconds: float) -> tuple[str, int]:
    """The unit, and its seconds, in which to show a span of real time."""
    units = [("days", 86_400), ("hours", 3600), ("minutes", 60)]
    return next((unit for unit in units if seconds >= 3 * unit[1]), ("seconds", 1))
