"""Each network's Table 1 statistics, kept in the store so that a report needs nothing else."""

from collections.abc import Iterator
from typing import Any

from dask.delayed import Delayed

from spreadlab.engine.executors import Executor
from spreadlab.engine.job import Job, step
from spreadlab.engine.ledger import Failure, Ledger
from spreadlab.kinds.competition.contest import Contest
from spreadlab.kinds.localization.grid import Grid
from spreadlab.storage.schema import Schema
from spreadlab.tasks.graph.statistics import describe


class _Description(Job):
    def __init__(self, ledger: Ledger, schema: Schema, label: str, name: str | None, graph: Any):
        self._ledger, self._schema, self._label = ledger, schema, label
        self._name, self._graph = name, graph

    def task(self) -> Delayed:
        return step(describe, self._graph)

    def finish(self, result: dict[str, Any]) -> None:
        about = {"catalogue": self._name, "statistics": result}
        self._ledger.describe(self._schema, self._label, about)

    def give_up(self, cause: str) -> None:
        self._ledger.fail(Failure(f"the statistics of {self._label!r}", cause))


def undescribed(part: Grid | Contest, ledger: Ledger) -> list[str]:
    described = ledger.groups[part.schema.name].manifest.networks
    return [label for label in part.networks if label not in described]


def description_jobs(
    parts: list[Grid | Contest], ledger: Ledger, executor: Executor
) -> Iterator[Job]:
    wanted = {
        (part.schema.name, label): part for part in parts for label in undescribed(part, ledger)
    }
    for (_, label), part in wanted.items():
        name, graph = part.networks[label].catalogue_name, executor.share(part.samples[label])
        yield _Description(ledger, part.schema, label, name, graph)
