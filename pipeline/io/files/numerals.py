"""Numbers as people write them: 1234.5, 1,234.5 or 1.234,5."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from spreadlab.tasks.errors import InputError

_MISSING = {"", "-", ":", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n"}
FLAGS = {"0": 0, "0.0": 0, "false": 0, "no": 0, "1": 1, "1.0": 1, "true": 1, "yes": 1}


def _numeral(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}([{group}'’\s][0-9]{{3}})+"
    digits = rf"({whole})([{decimal}][0-9]*)?|[{decimal}][0-9]+"
    return re.compile(rf"[-+−]?(({digits})(e[-+]?[0-9]+)?|inf(inity)?)", re.IGNORECASE)


_NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}
_DATE = re.compile(
    r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}([ T,].*)?|.*[0-9]:[0-9]{2}\b.*"
    r"|([0-9]{1,2}[- ][A-Z][a-z]{2,8}[- ]|[A-Z][a-z]{2,8} [0-9]{1,2}, )[0-9]{2,4}"
)


class BadCell(InputError):
    """A fault in one value of a column, whose reader knows where that value stands."""

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING


def is_number(text: str) -> bool:
    return any(numeral.fullmatch(text) for numeral in _NUMERALS.values())


def is_value(text: str) -> bool:
    """A number or a date, which no header holds."""
    return is_number(text) or bool(_DATE.fullmatch(text))


def number_or_nan(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def parse_numbers(texts: Sequence[str], delimiter: str = ",") -> np.ndarray:
    """A column of numbers, with NaN for missing ones. All of them use one decimal mark.

    >>> parse_numbers(["1,5", "1.200", "NA"]).tolist()
    [1.5, 1200.0, nan]
    """
    if delimiter != ";":
        with suppress(ValueError):
            return np.array(texts, float)
    rows = [row for row, text in enumerate(texts) if not is_missing(text)]
    misfits = {
        mark: next((row for row in rows if not numeral.fullmatch(texts[row])), None)
        for mark, numeral in _NUMERALS.items()
    }
    marks = [mark for mark, misfit in misfits.items() if misfit is None]
    if not marks:
        row = max(misfit for misfit in misfits.values() if misfit is not None)
        fault = "has another decimal mark than those above" if is_number(texts[row]) else None
        raise BadCell(f"{texts[row]!r} {fault or 'is not a number'}", row)
    # Where both fit, semicolons go with decimal commas, and the other mark could be either.
    mark = "," if delimiter == ";" and "," in marks else marks[0]
    for row in (row for row in rows if len(marks) > 1 and ",.".replace(mark, "") in texts[row]):
        whole, fraction = (re.sub("[,.]", point, texts[row]) for point in ("", "."))
        advice = f"Write it as {whole} or {fraction}0"
        raise BadCell(f"{texts[row]!r} could be {whole} or {fraction}. {advice}", row)
    plain = str.maketrans({mark: ".", "−": "-"} | dict.fromkeys(",.'’".replace(mark, "")))
    numbers = np.full(len(texts), np.nan)
    numbers[rows] = [float("".join(texts[row].translate(plain).split())) for row in rows]
    return numbers
