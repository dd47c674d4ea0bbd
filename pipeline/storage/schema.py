"""What a group of results is made of: tables of variables, each table with a state."""

from dataclasses import dataclass
from enum import IntEnum
from functools import reduce
from typing import Any

import numpy as np

FORMAT_VERSION = 2

# The labels along each axis.
Axes = dict[str, list[Any]]


class State(IntEnum):
    """What became of one result. Only DONE has values."""

    UNASKED = 0
    PENDING = 1
    DONE = 2
    FAILED = 3
    UNREACHABLE = 4


# A unit of work takes the first of these states that any of its results has.
WORST_FIRST = (State.PENDING, State.FAILED, State.UNREACHABLE, State.DONE)


@dataclass(frozen=True)
class Variable:
    """A float for each result.

    Attributes:
        shared: it lacks the table's last axis, being the same all along it.
        optional: a finished result may lack it.
        on_request: it is measured only when a study asks, since it differs from run to run.
        internal: it is for the store's own checks, and is left out of the results.
    """

    meaning: str
    shared: bool = False
    optional: bool = False
    on_request: bool = False
    internal: bool = False


@dataclass(frozen=True)
class Table:
    """Variables that are computed together, and the state that vouches for them.

    Attributes:
        counts: what progress calls one unit of its work, such as "cells".
        trial: the axis of repetitions. A chunk holds a run of them.
        outer: the axes of which a chunk holds one label.
        mirrored: each unit of work is entered twice, once from either side.
    """

    state: str
    counts: str
    dims: tuple[str, ...]
    variables: dict[str, Variable]
    trial: str
    outer: tuple[str, ...] = ("network",)
    mirrored: bool = False

    @property
    def names(self) -> list[str]:
        """In the order of writing: the state comes last."""
        return [*self.variables, self.state]

    def dims_of(self, name: str) -> tuple[str, ...]:
        return self.dims[:-1] if name != self.state and self.variables[name].shared else self.dims

    def fill(self, name: str) -> Any:
        return np.int8(State.UNASKED) if name == self.state else np.float64(np.nan)

    def attributes(self, name: str) -> dict[str, Any]:
        if name != self.state:
            return {"long_name": self.variables[name].meaning}
        meanings = " ".join(state.name.lower() for state in State)
        return {"flag_values": list(map(int, State)), "flag_meanings": meanings}

    def blank(self, shape: tuple[int, ...]) -> dict[str, np.ndarray]:
        """Its variables and state, before any result is in."""
        return {
            name: np.full(shape[: len(self.dims_of(name))], self.fill(name)) for name in self.names
        }

    def vouched(self, name: str, state: np.ndarray) -> np.ndarray:
        """Where the variable may have a value, given the state."""
        done = state == State.DONE
        return _any_along_last(done) if self.variables[name].shared else done

    @property
    def spans_last(self) -> bool:
        """Whether a unit of work covers the last axis, as a cell does all the methods."""
        return any(variable.shared for variable in self.variables.values())

    def count(self, entries: np.ndarray) -> int:
        """How many units of work a mask marks."""
        marked = _any_along_last(entries) if self.spans_last else entries
        return int(np.count_nonzero(marked)) // (1 + self.mirrored)

    def count_by_state(self, state: np.ndarray) -> np.ndarray:
        """How many units of work have each state of `WORST_FIRST`."""
        sizes = range(len(WORST_FIRST) + 1)
        return np.diff([self.count(np.isin(state, WORST_FIRST[:size])) for size in sizes])


def _any_along_last(mask: np.ndarray) -> np.ndarray:
    # Ten times as fast as `any` over a short last axis.
    return reduce(np.logical_or, np.moveaxis(mask, -1, 0))


def coordinate(labels: list[Any]) -> np.ndarray:
    return np.array(labels, object if labels and isinstance(labels[0], str) else None)


def in_order(labels: list[Any]) -> list[Any]:
    """Numbers ascend, so that slices work. Names keep the order that the user gave them."""
    return labels if labels and isinstance(labels[0], str) else sorted(labels)
