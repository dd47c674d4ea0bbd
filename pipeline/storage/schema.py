"""Every axis and variable of a store, declared once."""

from dataclasses import dataclass
from enum import IntEnum
from functools import reduce
from typing import Any

import numpy as np

FORMAT_VERSION = 1

Axes = dict[str, list[Any]]


class State(IntEnum):
    """What became of one result. Only DONE has values."""

    UNASKED = 0
    PENDING = 1
    DONE = 2
    FAILED = 3
    UNREACHABLE = 4


@dataclass(frozen=True)
class Table:
    """Values that are computed together, and the state that vouches for them.

    `values` have all the `dims`, and `shared` values all but the last. Both map names to meanings.
    """

    state: str
    counts: str
    dims: tuple[str, ...]
    values: dict[str, str]
    shared: dict[str, str]

    @property
    def variables(self) -> dict[str, tuple[str, ...]]:
        """Each variable's dims, in the order of writing: the state comes last."""
        return {
            **dict.fromkeys(self.values, self.dims),
            **dict.fromkeys(self.shared, self.dims[:-1]),
            self.state: self.dims,
        }

    def fill(self, name: str) -> Any:
        return np.int8(State.UNASKED) if name == self.state else np.float64(np.nan)

    def attributes(self, name: str) -> dict[str, Any]:
        if name != self.state:
            return {"long_name": (self.values | self.shared)[name]}
        meanings = " ".join(state.name.lower() for state in State)
        return {"flag_values": list(map(int, State)), "flag_meanings": meanings}

    def vouched(self, name: str, state: np.ndarray) -> np.ndarray:
        """Where the variable must have a value, given the state."""
        done = state == State.DONE
        return _any_along_last(done) if name in self.shared else done

    def count(self, entries: np.ndarray) -> int:
        """How many of what it `counts` a mask marks: a cell spans methods, a match both sides."""
        marked = _any_along_last(entries) if self.shared else entries
        return int(np.count_nonzero(marked)) // (2 if "opponent" in self.dims else 1)


def _any_along_last(mask: np.ndarray) -> np.ndarray:
    # Ten times as fast as `any` over a short last axis.
    return reduce(np.logical_or, np.moveaxis(mask, -1, 0))


@dataclass(frozen=True)
class Schema:
    """One group of the store.

    `identified` maps each kind of labelled thing to the axes that it labels; a kind with no axes
    is a setting of the whole group.
    """

    name: str
    tables: tuple[Table, ...]
    identified: dict[str, tuple[str, ...]]


# Each chunk holds one label of these axes, and a run of the trial axes.
OUTER_AXES = ("protocol", "network")
TRIAL_AXES = ("seed", "repeat", "sir_run")
NUMBER_AXES = ("beta", "r", "d_J", "top")

CELLS = Table(
    state="state",
    counts="cells",
    dims=("network", "beta", "r", "modification", "d_J", "seed", "locator"),
    values={
        "precision": "1 / the number of top suspects if the source is one of them, else 0",
        "rank": "suspects that score at least as high as the source; N + 1 if it was not scored",
    },
    shared={
        "d_J_actual": "Jaccard distance reached",
        "largest_component": "share of the nodes in the modified graph's largest component",
        "other_components": "mean size of the other components; 0 if there are none",
    },
)
MATCHES = Table(
    state="state",
    counts="matches",
    dims=("protocol", "network", "ranking", "opponent", "priority", "repeat"),
    values={
        "coverage": "percent of all nodes that end on the ranking's side",
        "target_coverage": "the same, of the target nodes (all nodes, if there is no target)",
    },
    shared={},
)
OVERLAPS = Table(
    state="overlap_state",
    counts="overlaps",
    dims=("protocol", "network", "ranking", "opponent", "top", "repeat"),
    values={"overlap": "share of the top nodes that the two rankings have in common"},
    shared={},
)
EPIDEMICS = Table(
    state="sir_state",
    counts="SIR runs",
    dims=("protocol", "network", "ranking", "sir_run"),
    values={
        "sir_time": "step at which the epidemic stopped",
        "sir_coverage": "percent of the nodes recovered by then",
    },
    shared={},
)

LOCALIZATION = Schema(
    "localization",
    (CELLS,),
    {
        "network": ("network",),
        "modification": ("modification",),
        "locator": ("locator",),
        "setting": (),
    },
)
COMPETITION = Schema(
    "competition",
    (MATCHES, OVERLAPS, EPIDEMICS),
    {"protocol": ("protocol",), "network": ("network",), "ranking": ("ranking", "opponent")},
)
SCHEMAS = {schema.name: schema for schema in (LOCALIZATION, COMPETITION)}


def coordinate(axis: str, labels: list[Any]) -> np.ndarray:
    dtype = np.int64 if axis in TRIAL_AXES else np.float64 if axis in NUMBER_AXES else object
    return np.array(labels, dtype)
