"""What a block carries from one stage to the next."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from spreadlab.engine.job import cause_of
from spreadlab.engine.ledger import Failure
from spreadlab.inputs.choices import Choice
from spreadlab.inputs.networks import NetworkSource
from spreadlab.kinds.localization.blocks import Block
from spreadlab.storage.schema import CELLS, State
from spreadlab.tasks.errors import Unreachable
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.observations import Observations


@dataclass(frozen=True)
class Setup:
    """What all the blocks of one network have in common. With `raises`, nothing is caught."""

    source: NetworkSource
    spread: Choice
    placement: Choice
    modifications: dict[str, Choice]
    methods: dict[str, Choice]
    raises: bool


class World(NamedTuple):
    """What one seed draws. `key` starts the key of each of its random streams."""

    key: tuple[str, int]
    network: Network
    source: int
    observers: np.ndarray


class Map(NamedTuple):
    """A modified graph, and the (modification, d_J) positions that it stands for."""

    seed: int
    key: tuple[Any, ...]
    network: Network
    slots: list[tuple[int, int]]


class Scores(NamedTuple):
    """One method's scores on one map: a row for each (β, r) position."""

    map: Map
    method: int
    rows: list[tuple[int, int]]
    values: np.ndarray


@dataclass
class Trials:
    """Everything is indexed by position along the block's axes."""

    setup: Setup
    block: Block
    state: np.ndarray
    seconds: float = 0.0
    failures: list[Failure] = field(default_factory=list)
    worlds: dict[int, World] = field(default_factory=dict)
    times: dict[tuple[int, int], np.ndarray] = field(default_factory=dict)
    reports: dict[tuple[int, int, int], Observations] = field(default_factory=dict)
    maps: list[Map] = field(default_factory=list)
    scores: list[Scores] = field(default_factory=list)

    def pending(self, *axes: str, **positions: Any) -> list[Any]:
        """The positions along `axes`, named in the table's order, that have work left."""
        left = self.state[at(**positions)] == State.PENDING
        free = [axis for axis in CELLS.dims if axis not in positions]
        left = left.any(axis=tuple(dim for dim, axis in enumerate(free) if axis not in axes))
        return list(map(tuple, np.argwhere(left).tolist()))

    @contextmanager
    def attempt(self, *places: tuple[Any, ...]) -> Iterator[None]:
        """If the work fails, settle the results that depend on it, and let the rest go on."""
        try:
            yield
        except Unreachable:
            self.state[self._pending_at(places)] = State.UNREACHABLE
        except Exception as error:
            if self.setup.raises:
                raise
            lost = self._pending_at(places)
            self.state[lost] = State.FAILED
            where = self.block.name_of_first(lost)
            self.failures.append(Failure(where, cause_of(error), int(lost.sum())))

    def _pending_at(self, places: tuple[tuple[Any, ...], ...]) -> np.ndarray:
        marked = np.zeros(self.state.shape, bool)
        for place in places:
            marked[place] = True
        return marked & (self.state == State.PENDING)


_ALL = slice(None)


def at(**positions: Any) -> tuple[Any, ...]:
    """An index into a block's arrays; axes that are not named are taken whole."""
    return tuple([positions.get(axis, _ALL) for axis in CELLS.dims])
