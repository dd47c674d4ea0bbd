"""Dates as people write them, read by pandas. What it would guess at is refused beforehand."""

import re
from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from spreadlab.io.files.numerals import BadCell
from spreadlab.tasks.errors import option

_IN_EITHER_ORDER = re.compile(r"^([a-z]+,?\s+)?(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?!\d)", re.I)
_WHOLE_DATE = re.compile(
    r"([a-z]+,?\s+)?(\d{4}[-/.]\w+[-/.]\d|\d{8}"
    r"|\d\d?[a-z.]*[-\s/]*[a-z]{3,}\W*\d\d(?!:)|[a-z]{3,}\W+\d\d?[a-z.,]*\s+\d{4})",
    re.I,
)
# EST, IST and the like each name several zones.
_ABBREVIATED_ZONE = re.compile(r":\d\d.*\b(?!UTC|GMT)[A-Z]{3,5}\b")
_NAMED_ZONE = re.compile(r"\s*\[?([a-z_]+/[a-z][-\w/+]+)\]?$", re.I)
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
        f"Give {option('day_first', True)} or {option('day_first', False)}, or write 2024-03-31"
    )


def _column(texts: Sequence[str | None], day_first: bool, certain: bool) -> list[datetime | None]:
    dates = []
    for row, text in enumerate(texts):
        try:
            dates.append(None if text is None else _date(text, day_first, certain))
        except BadCell as fault:
            raise BadCell(str(fault), row) from None
        except (ValueError, KeyError, OSError, OverflowError):
            raise BadCell(f"{text!r} is not a date. {_USE_ISO}", row) from None
    return dates


def _date(text: str, day_first: bool, certain: bool) -> datetime:
    import pandas as pd

    if len(text) > 100:
        raise ValueError
    if found := _IN_EITHER_ORDER.match(text):
        day, month = found.group(2, 3) if day_first else found.group(3, 2)
        if len(year := found[4]) == 2 and not certain:
            raise BadCell(_either_order(text))
        year = f"{datetime.strptime(year, '%y'):%Y}" if len(year) == 2 else year
        text = f"{year}-{month:0>2}-{day:0>2}{text[found.end() :]}"
    text, *zone = _NAMED_ZONE.split(text)
    if not _WHOLE_DATE.match(text) or _ABBREVIATED_ZONE.search(text):
        raise ValueError
    # pandas takes UTC+3 as POSIX does, for three hours behind.
    moment = pd.Timestamp(re.sub(r"(?i)(utc|gmt)\s*(?=[-+])", "", text)).to_pydatetime(warn=False)
    return in_zone(moment, ZoneInfo(zone[0])) if zone and not moment.tzinfo else moment


def in_zone(moment: datetime, zone: ZoneInfo) -> datetime:
    """A reading of a local clock as a moment."""
    local = moment.replace(tzinfo=zone)
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise BadCell(
            f"{moment} came twice, or never, in {zone}, when the clocks changed. "
            "Write it with its offset, as in +02:00"
        )
    return local
