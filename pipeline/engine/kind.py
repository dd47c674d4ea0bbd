"""What a kind of study declares, and what the engine hands to it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from spreadlab.inputs.entries import Entry
from spreadlab.storage.schema import Axes, Table
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.versions import RESULTS_VERSIONS

if TYPE_CHECKING:
    import xarray as xr

    from spreadlab.engine.executors import Executor
    from spreadlab.engine.job import Job
    from spreadlab.engine.ledger import Ledger


@dataclass(frozen=True)
class Axis:
    """One setting of a study.

    If no table has it among its `dims` it is optional: a dimension only when given as a list. The
    kind's code then sees one label of it at a time.

    Attributes:
        default: as a user would write it. Results from before the axis count as made with it.
        keyword: what a study calls it, if not by its name. "" if a study cannot set it.
        read: `read(keyword, given)` gives its labels. None as the default needs no reading.
        choose: in place of `read`, for an axis of labelled things such as networks:
            `choose(argument, request)` gives one, with a `label`, an `identity`, `defaults` and
            `data`, as a `Choice` has.
        settings: keys of the study that are settings of each of those things.
        same_as: another axis, whose labels this one repeats.
        stage: where it enters the kind's computation.
        apply: `apply(product, label, rng)` gives what that stage made, changed. It is not called
            at the default.
    """

    name: str
    default: Any = None
    keyword: str | None = None
    read: Callable[[str, Any], list[Any]] | None = None
    choose: Callable[[Any, Request], Any] | None = None
    settings: tuple[str, ...] = ()
    same_as: str | None = None
    stage: str = ""
    apply: Callable[[Any, Any, np.random.Generator], Any] | None = None

    @property
    def key(self) -> str:
        return self.name if self.keyword is None else self.keyword


@dataclass
class Request:
    """One section of a study, checked. Its axes are read in the order that they are declared.

    Attributes:
        group: where its results go in a store.
        folder: what its paths are relative to.
        labels: along every declared axis.
        entries: for the axes of labelled things, what stands behind each label.
        listed: the axes that were given as lists.
    """

    kind: Kind
    group: str
    folder: Path
    options: dict[str, Any]
    labels: Axes = field(default_factory=dict)
    entries: dict[str, dict[str, Entry]] = field(default_factory=dict)
    listed: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Variant:
    """A request at one label of each axis that its kind's tables lack: a plain grid.

    Attributes:
        axes: the labels along the tables' own dimensions.
        at: the one label of every other axis.
        chosen: for the axes of labelled things, each label's thing with those settings.
    """

    request: Request
    axes: Axes
    at: dict[str, Any]
    chosen: dict[str, dict[str, Any]]


class Plan(ABC):
    """A variant as its kind will compute it. Making one refuses what cannot be computed."""

    # The variables that are measured only on request, and were requested.
    requested: frozenset[str] = frozenset()
    # How much it holds the GIL. Once a study's plans add up to 1, processes beat threads.
    weight = 0.0

    def __init__(self, variant: Variant) -> None:
        self.variant, self.kind, self.group = variant, variant.request.kind, variant.request.group
        self.axes, self.at, self.chosen = variant.axes, variant.at, variant.chosen
        self.options = variant.request.options

    @abstractmethod
    def jobs(self, ledger: Ledger, executor: Executor) -> Iterator[Job | None]:
        """For what `ledger.pending` gives. Yield None while waiting for earlier jobs."""

    def seconds(self) -> float:
        """An estimate of the time on one core."""
        return 0.0

    def wanted(self, table: Table) -> np.ndarray | bool:
        """A mask that broadcasts against the table, whatever the labels of its trials."""
        return True

    def remarks(self, ledger: Ledger) -> Iterator[str]:
        """What the user should know about the results, once a run has ended."""
        return iter(())

    @cached_property
    def samples(self) -> dict[str, Network]:
        """A graph of each network, whose statistics the store keeps."""
        return {label: source.draw(0) for label, source in self.chosen["network"].items()}

    @cached_property
    def tables(self) -> list[Table]:
        return [
            replace(
                table,
                variables={
                    name: variable
                    for name, variable in table.variables.items()
                    if not variable.on_request or name in self.requested
                },
            )
            for table in self.kind.tables
        ]

    @cached_property
    def identities(self) -> dict[str, dict[str, Any]]:
        """Axis → label → all that its results depend on."""
        return {
            axis: {label: self.identity(axis, label) for label in things}
            for axis, things in self.chosen.items()
        }

    def identity(self, axis: str, label: str) -> dict[str, Any]:
        return versioned(axis, self.chosen[axis][label].identity)

    @cached_property
    def own(self) -> list[tuple[str, str]]:
        """The axis and label of each function that is the user's."""
        return [
            (axis, label)
            for axis, by_label in self.identities.items()
            for label, identity in by_label.items()
            if "code" in identity
        ]

    def count(self, table: Table) -> int:
        """How many of the table's cells, matches or runs it asks for."""
        shape = [1 if axis == table.trial else len(self.axes[axis]) for axis in table.dims]
        return table.count(np.broadcast_to(self.wanted(table), shape)) * len(self.axes[table.trial])


def versioned(axis: str, identity: dict[str, Any]) -> dict[str, Any]:
    version = RESULTS_VERSIONS.get((axis, identity.get("name", "")))
    return identity | {"results_version": version} if version else identity


class Kind(ABC):
    """A kind of study. It must have an axis `network`, among the outer ones of each table."""

    name: ClassVar[str]
    # What the report credits: what was used, and its reference.
    citations: ClassVar[Mapping[str, str]] = {}
    # The keys of a study that are no axes, with their defaults.
    options: ClassVar[Mapping[str, Any]] = {}
    axes: tuple[Axis, ...]
    tables: tuple[Table, ...]

    @abstractmethod
    def plan(self, variant: Variant) -> Plan: ...

    def complete(self, request: Request) -> None:  # noqa: B027
        """Check or fill in a request, once its axes are read."""

    def finished(self, ds: xr.Dataset) -> xr.Dataset:
        """The results as users get them, with whatever is derived on reading."""
        return ds

    def printed(self, ds: xr.Dataset) -> str:
        """What the command prints at the end of a run."""
        return ""

    def sections(self, ds: xr.Dataset) -> Iterator[Any]:
        """Its chapter of the report."""
        return iter(())

    def live_figure(self, ds: xr.Dataset) -> Any:
        """What a notebook shows during a run, if anything."""
        return None

    @property
    def dims(self) -> list[str]:
        return list(dict.fromkeys(axis for table in self.tables for axis in table.dims))

    @property
    def keys(self) -> list[str]:
        """All that a section of this kind may hold."""
        of_axes = [key for axis in self.axes for key in (axis.key, *axis.settings) if key]
        return [*of_axes, *self.options, "name"]

    def with_twins(self, name: str) -> list[str]:
        """An axis, and those that repeat its labels."""
        return [name, *(axis.name for axis in self.axes if axis.same_as == name)]

    def axis(self, name: str) -> Axis:
        return next(axis for axis in self.axes if axis.name == name)
