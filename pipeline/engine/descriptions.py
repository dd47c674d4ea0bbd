"""Each network's Table 1 statistics, kept in the store so that a report needs nothing else."""

from collections.abc import Iterator
from typing import Any

from dask.delayed import Delayed

from spreadlab.engine.executors import Executor
from spreadlab.engine.job import Job, step
from spreadlab.engine.kind import Plan
from spreadlab.engine.ledger import Failure, Ledger
from spreadlab.tasks.graph.statistics import describe


class _Description(Job):
    def __init__(self, ledger: Ledger, plan: Plan, label: str, graph: Any) -> None:
        self._ledger, self._plan, self._label, self._graph = ledger, plan, label, graph

    def task(self) -> Delayed:
        return step(describe, self._graph)

    def finish(self, result: dict[str, Any]) -> None:
        name = self._plan.chosen["network"][self._label].catalogue_name
        self._ledger.describe(self._plan, self._label, catalogue=name, statistics=result)

    def give_up(self, cause: str) -> None:
        self._ledger.fail(Failure({"network": self._label}, f"its statistics: {cause}"))


def undescribed(plans: list[Plan], ledger: Ledger) -> list[tuple[Plan, str]]:
    wanted = {
        (plan.group, ledger.title(plan, label)): (plan, label)
        for plan in plans
        for label in plan.axes["network"]
        if "statistics" not in ledger.about(plan, label)
    }
    return list(wanted.values())


def description_jobs(plans: list[Plan], ledger: Ledger, executor: Executor) -> Iterator[Job]:
    for plan, label in undescribed(plans, ledger):
        yield _Description(ledger, plan, label, executor.share(plan.samples[label]))
