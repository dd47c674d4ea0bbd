"""Dates and timestamps as people write them. Nothing is guessed, and no local setting is used."""

import re
from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from spreadlab.io.files.numerals import BadCell

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = r"(?P<month>[a-z]{3})[a-z]{0,6}\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_CLOCK = (
    r"(?:(?:t|,?\s+(?:at\s+)?)(?P<hour>\d{1,2})(?P<minute>:\d\d)?(?P<second>:\d\d(?:[.,]\d+)?)?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?)?"
    r"\s*(?P<utc>z|utc|gmt)?\s*(?:(?P<offset>[-+]\d\d?)(?P<offset_minute>:?\d\d)?)?"
    r"\s*(?:\[?(?P<zone>[a-z_]+/[-\w/+]+)\]?)?"
)
_FORMS = [
    re.compile(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?{date}{_CLOCK}", re.I | re.ASCII)
    for date in (
        r"(?P<year>\d{4})[-/.](?P<month>\d{1,2})[-/.](?P<day>\d{1,2})",
        r"(?P<first>\d{1,2})[-/.](?P<middle>\d{1,2})[-/.](?P<year>\d{4}|\d\d)",
        rf"{_DAY}[-\s/]{_MONTH},?[-\s/](?P<year>\d{{4}}|\d\d)",
        rf"{_MONTH}\s{_DAY},?\s(?P<year>\d{{4}})",
    )
]
_USE_ISO = "Write it as 2024-03-31, 2024-03-31T14:30 or 2024-03-31T14:30+02:00"


def parse_dates(texts: Sequence[str | None], day_first: bool | None) -> list[datetime | None]:
    """A column of dates. Unless `day_first` is given, only one order may fit all of them.

    >>> [date.isoformat() for date in parse_dates(["01/02/2024", "13/02/2024 2:30 pm"], None)]
    ['2024-02-01T00:00:00', '2024-02-13T14:30:00']
    """
    readings, faults = [], []
    for order in (True, False) if day_first is None else (day_first,):
        try:
            readings.append(_column(texts, order, certain=day_first is not None))
        except BadCell as fault:
            faults.append(fault)
    if not readings:
        raise max(faults, key=lambda fault: fault.row)
    for row, (one, other) in enumerate(zip(readings[0], readings[-1], strict=True)):
        if one != other:
            raise BadCell(_either_order(str(texts[row])), row)
    return readings[0]


def _either_order(text: str) -> str:
    return (
        f"{text!r} could be day-first or month-first. "
        "Give --day-first or --month-first, or write dates as 2024-03-31"
    )


def _column(texts: Sequence[str | None], day_first: bool, certain: bool) -> list[datetime | None]:
    dates = []
    for row, text in enumerate(texts):
        try:
            dates.append(None if text is None else _date(text, day_first, certain))
        except BadCell as fault:
            raise BadCell(str(fault), row) from None
        except (ValueError, KeyError, OSError):
            raise BadCell(f"{text!r} is not a date. {_USE_ISO}", row) from None
    return dates


def _date(text: str, day_first: bool, certain: bool) -> datetime:
    """Spells it as ISO 8601, for the standard library to check and read."""
    found = next(filter(None, (form.fullmatch(" ".join(text.split())) for form in _FORMS)), None)
    if found is None:
        return datetime.fromisoformat(text)
    parts = found.groupdict(default="")
    if "first" in parts:
        if len(parts["year"]) == 2 and not certain:
            raise BadCell(_either_order(text))
        ordered = parts["first"], parts["middle"]
        parts["day"], parts["month"] = ordered if day_first else ordered[::-1]
    year, month = parts["year"], parts["month"].lower()
    date = "{}-{:0>2}-{:0>2}".format(
        datetime.strptime(year, "%y").year if len(year) == 2 else year,
        month if month.isdecimal() else _MONTHS.index(month) + 1,
        parts["day"],
    )
    moment = datetime.fromisoformat(f"{date}T{_clock(parts)}{_offset(parts)}")
    if parts["zone"] and moment.tzinfo is None:
        return in_zone(moment, ZoneInfo(parts["zone"]))
    return moment


def _clock(parts: dict[str, str]) -> str:
    hour = int(parts["hour"] or 0)
    if parts["half"] and 1 <= hour <= 12:
        hour = hour % 12 + 12 * (parts["half"].lower() == "p")
    return f"{hour:02}{parts['minute'] or ':00'}{parts['second']}"


def _offset(parts: dict[str, str]) -> str:
    if offset := parts["offset"]:
        return f"{offset[0]}{offset[1:]:0>2}:{parts['offset_minute'][-2:] or '00'}"
    return "+00:00" if parts["utc"] else ""


def in_zone(moment: datetime, zone: ZoneInfo) -> datetime:
    """A reading of a local clock as a moment."""
    local = moment.replace(tzinfo=zone)
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise BadCell(
            f"{moment} came twice, or never, in {zone}, when the clocks changed. "
            "Write it with its offset, as in +02:00"
        )
    return local
