"""Getting a network ranked, as it is or on a wrong map of it, before anything is measured."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from dask.delayed import Delayed

from spreadlab.engine.calls import Watch
from spreadlab.engine.executors import Executor
from spreadlab.engine.job import Job, literal, new_family, step
from spreadlab.inputs.rankings import Ranking
from spreadlab.inputs.stage_functions import Modification
from spreadlab.tasks.errors import Unreachable
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.ranked import Ranked
from spreadlab.tasks.influence.rankings import SPLIT
from spreadlab.tasks.streams import stream

Key = Sequence[Any]  # of a random stream


class Awaited(Job):
    """A job whose `result` later jobs need. With no `task` that result is there already.

    `at` holds its labels, and `failure` says why it has no result.
    """

    def __init__(
        self,
        task: Callable[[Watch], Delayed] | None,
        what: str = "",
        at: Mapping[str, Any] | None = None,
        result: Any = None,
    ) -> None:
        self._task, self._what, self._at = task, what, at or {}
        self.result, self.sent, self.settled = result, task is None, task is None
        self.failure: str | None = None

    def task(self) -> Delayed:
        assert self._task
        return self._task(self.watch)

    def finish(self, result: Any) -> None:
        self.result, self.settled = result, True

    def give_up(self, cause: str) -> None:
        self.failure, self.settled = f"{self._what} failed: {cause}", True

    def without(self, labels: Mapping[str, Any], cause: str) -> Job | None:
        if not labels.items() <= self._at.items():
            return self
        self.give_up(cause)
        return None


def awaiting(needed: Iterable[Awaited]) -> Iterator[Job | None]:
    """Those that nobody has sent yet, and then None until all are settled."""
    needed = list(needed)
    for each in needed:
        if not each.sent:
            each.sent = True
            yield each
    for each in needed:
        while not each.settled:
            yield None


class RankedMap:
    """A network as the rankings see it. `at` holds its labels, among them that of its `network`."""

    def __init__(self, network: Network, at: Mapping[str, Any], executor: Executor) -> None:
        self.network, self.at, self._executor = network, at, executor
        self._drawless: dict[Hashable, Awaited] = {}

    @cached_property
    def shared(self) -> Any:
        return self._executor.share(self.network)

    def wrong(self, label: str, modification: Modification, d_J: float, key: Key) -> Awaited:
        """Its result is a `RankedMap`, or None if the modification cannot get so far.

        `key` names the graph and the repeat.
        """
        if d_J == 0 and modification.nothing_at_zero:
            return Awaited(None, result=self)
        at = {**self.at, "modification": label, "d_J": d_J}
        key = (*key, modification.builtin or "own", d_J)

        def task(watch: Watch) -> Delayed:
            return step(perturb, self.shared, literal((modification, d_J, key, watch, at)))

        return _WrongMap(task, at, partial(RankedMap, at=at, executor=self._executor))

    def ranked(self, label: str, entrant: Ranking, k: int, key: Key) -> Awaited:
        """Its result is a `Ranked`. An entrant that draws nothing is asked once, whatever `key`."""
        if entrant.given:
            return Awaited(None, result=entrant.given[self.at["network"]])
        at = {**self.at, "ranking": label}
        job = Awaited(partial(self._task, entrant, k, key, at), f"the ranking {label!r}", at)
        return job if entrant.draws else self._drawless.setdefault((label, k * entrant.picks), job)

    def _task(
        self, entrant: Ranking, k: int, key: Key, at: Mapping[str, Any], watch: Watch
    ) -> Delayed:
        name = entrant.builtin
        if name not in SPLIT or len(parts := SPLIT[name].parts(self.network)) < 2:
            return step(rank, self.shared, literal((entrant, k, key, watch, at)))
        family = new_family()
        results = [step(rank_part, self.shared, name, part, family=family) for part in parts]
        return step(rank_whole, self.shared, name, *results)


class _WrongMap(Awaited):
    def __init__(
        self,
        task: Callable[[Watch], Delayed],
        at: Mapping[str, Any],
        as_map: Callable[[Network], RankedMap],
    ) -> None:
        super().__init__(task, f"the modification {at['modification']!r}", at)
        self._as_map = as_map

    def finish(self, result: Network | None) -> None:
        super().finish(None if result is None else self._as_map(result))


def perturb(network: Network, order: tuple[Modification, float, Key, Watch, Any]) -> Network | None:
    modification, d_J, key, watch, at = order
    try:
        with watch.opened() as recorder, recorder.call(["modification"], at):
            return modification.function(network, d_J, stream("wrong map", *key))
    except Unreachable:
        return None


def rank(network: Network, order: tuple[Ranking, int, Key, Watch, Any]) -> Ranked:
    entrant, k, key, watch, at = order
    with watch.opened() as recorder, recorder.call(["ranking"], at):
        return entrant.rank(at["network"], network, k, stream(*key))


def rank_part(network: Network, name: str, part: range) -> np.ndarray:
    return SPLIT[name].compute(network, part)


def rank_whole(network: Network, name: str, *parts: np.ndarray) -> Ranked:
    return Ranked(scores=SPLIT[name].combine(network, parts))
