"""The labels of axes of durations, counts and switches."""

from numbers import Real
from typing import Any

import numpy as np

from spreadlab.inputs.values import _listed, distinct, whole_number
from spreadlab.tasks.errors import InputError

_LARGEST = 1e12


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
    return distinct(field, [float(f"{float(str(value)):.12g}") for value in listed])


def counts(field: str, values: Any) -> list[int]:
    return distinct(field, [whole_number(field, value, 1) for value in _listed(field, values)])


def flags(field: str, values: Any) -> list[bool]:
    for value in (listed := _listed(field, values)):
        if not isinstance(value, bool | np.bool_):
            raise InputError(f"{field} must be true or false, not {value!r}")
    return distinct(field, list(map(bool, listed)))
