"""Checking the numbers of a study."""

from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

import numpy as np

from spreadlab.tasks.errors import InputError

# The labels of an axis are held in memory, at about 100 bytes each.
MOST_TRIALS = 5_000_000
_LARGEST = 1e12


def fractions(field: str, values: Any, interval: str) -> list[float]:
    """Distinct numbers in "(0, 1]" or "[0, 1)", rounded so that 0.1 + 0.2 is 0.3.

    >>> fractions("d_J", [0, 0.1 + 0.2], "[0, 1)")
    [0.0, 0.3]
    """
    excluded = 0 if interval.startswith("(") else 1
    rounded = []
    for value in _listed(field, values):
        # By way of its text, so that a float32 0.1 is 0.1.
        number = (
            round(float(Fraction(str(value))), 12) if _is(value, Real) and abs(value) < 2 else None
        )
        if number is None or not 0 <= number <= 1 or number == excluded:
            raise InputError(f"{field} must be a number in {interval}, not {value!r}")
        rounded.append(number)
    return unrepeated(field, rounded)


def whole_number(field: str, value: Any, least: int = 0) -> int:
    if not _is(value, Integral) or not least <= value < 2**62:
        raise InputError(f"{field} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def trials(field: str, values: Any, least: int = 1) -> list[int]:
    """A count, which stands for 0 to count − 1, or the numbers themselves."""
    if not isinstance(values, Iterable) or isinstance(values, str):
        values = range(whole_number(field, values, least))
    if isinstance(values, range) and len(values) > MOST_TRIALS:
        raise InputError(f"{field}: {len(values):,} is more than the limit of {MOST_TRIALS:,}")
    if isinstance(values, range) and values.start == 0 < values.step and len(values) >= least:
        return list(values)
    numbers = [whole_number(f"each of {field}", value) for value in _listed(field, values)]
    return unrepeated(field, numbers)


def _is(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def _listed(field: str, values: Any) -> list[Any]:
    if hasattr(values, "__array__"):
        values = np.ravel(values)
    several = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
    values = list(values) if several else [values]
    if not values:
        raise InputError(f"{field} is empty: give at least one value")
    return values


def unrepeated(field: str, values: list[Any]) -> list[Any]:
    for value, count in Counter(values).items():
        if count > 1:
            raise InputError(f"{field}: {value} is repeated; give each value once")
    return values


def amounts(field: str, values: Any, may_be_zero: bool = False) -> list[float]:
    """Positive numbers, rounded so that 0.1 + 0.2 is 0.3.

    >>> amounts("stop_time", [2, 0.1 + 0.2])
    [2.0, 0.3]
    """
    for value in (listed := _listed(field, values)):
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        if not (is_number and 0 <= value <= _LARGEST and (value or may_be_zero)):
            least = "of at least 0" if may_be_zero else "above 0"
            raise InputError(f"{field} must be a number {least}, up to 1e12, not {value!r}")
    # By way of its text, so that a float32 0.1 is 0.1.
    return unrepeated(field, [float(f"{float(str(value)):.12g}") for value in listed])


def counts(field: str, values: Any) -> list[int]:
    return unrepeated(field, [whole_number(field, value, 1) for value in _listed(field, values)])


def flags(field: str, values: Any) -> list[bool]:
    for value in (listed := _listed(field, values)):
        if not isinstance(value, bool | np.bool_):
            raise InputError(f"{field} must be true or false, not {value!r}")
    return unrepeated(field, list(map(bool, listed)))
