"""Numbers as people write them: 1234.5, 1,234.5 or 1.234,5."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from spreadlab.tasks.errors import InputError

_MISSING = frozenset(["", "-", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none"])
FLAGS = {"0": 0, "0.0": 0, "false": 0, "no": 0, "1": 1, "1.0": 1, "true": 1, "yes": 1}


def _numeral(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}([{group}'’\s][0-9]{{3}})+"
    digits = rf"({whole})([{decimal}][0-9]*)?|[{decimal}][0-9]+"
    return re.compile(rf"[-+−]?(({digits})(e[-+]?[0-9]+)?|inf(inity)?)", re.IGNORECASE)


_NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}


class BadCell(InputError):
    """A fault in one value of a column, whose reader knows where that value stands."""

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING


def is_number(text: str) -> bool:
    return any(numeral.fullmatch(text) for numeral in _NUMERALS.values())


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
    mark = marks[0] if len(marks) == 1 else _usual_mark(texts, delimiter)
    plain = str.maketrans({mark: ".", "−": "-"} | dict.fromkeys(",.'’".replace(mark, "")))
    numbers = np.full(len(texts), np.nan)
    numbers[rows] = [float("".join(texts[row].translate(plain).split())) for row in rows]
    return numbers


def _usual_mark(texts: Sequence[str], delimiter: str) -> str:
    """For a column that reads either way. Semicolons go with decimal commas."""
    usual, other = (",", ".") if delimiter == ";" else (".", ",")
    for row, text in enumerate(texts):
        if other in text:
            whole, fraction = text.replace(other, ""), text.replace(other, ".")
            raise BadCell(
                f"{text!r} could be {whole} or {fraction}. Write it as {whole} or {fraction}0", row
            )
    return usual
