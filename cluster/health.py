"""Whether the workers that come to our scheduler can be of any use."""

from collections import Counter
from typing import Any

from spreadlab.cluster.connection import ClusterError

# How often each worker may be lost with no result in between.
_LOSSES_A_WORKER = 3

_MEMORY = "run out of memory: raise `memory`, or lower `processes` so that each gets more"
_STOPPED = "are stopped before they finish anything: check their logs, and `walltime`"
_OPEN_A_WAY = (
    "Choose an `interface` with no firewall between them, or give workers ports that are open "
    "(--worker-port, in `worker_extra_args`)"
)


def unreachable(address: str) -> str:
    return (
        f"the worker at {address} reaches the scheduler, but the scheduler cannot reach its port. "
        + _OPEN_A_WAY
    )


class Health:
    """The scheduler tells it what happens, and the driver calls `check`.

    A worker that dies under a task is not counted: Dask blames the task, and soon fails it.
    """

    def __init__(self) -> None:
        self.joined: set[Any] = set()  # the name of every worker so far, present or gone
        self._most_workers = 1
        self._losses: Counter[str] = Counter()
        self._failed_calls: set[tuple[str, str]] = set()
        self._verdict: str | None = None

    def worker_joined(self, name: Any, present: int) -> None:
        self.joined.add(name)
        self._most_workers = max(self._most_workers, present)

    def worker_unreachable(self, address: str) -> None:
        # Once one has joined, this is a bad node, and its job is replaced.
        if not self.joined:
            self._verdict = unreachable(address)

    def call_failed(self, caller: str, peer: str) -> None:
        """One worker could not fetch from another that is alive. Dask would try for ever."""
        if (caller, peer) in self._failed_calls:
            self._verdict = f"the worker at {caller} cannot reach that at {peer}. {_OPEN_A_WAY}"
        self._failed_calls.add((caller, peer))

    def worker_out_of_memory(self) -> None:
        self._count(_MEMORY)

    def worker_lost_without_blame(self) -> None:
        self._count(_STOPPED)

    def result_delivered(self) -> None:
        self._losses.clear()
        self._failed_calls.clear()

    def check(self) -> None:
        if self._verdict:
            raise ClusterError(self._verdict)

    def _count(self, cause: str) -> None:
        self._losses[cause] += 1
        if self._losses[cause] >= _LOSSES_A_WORKER * self._most_workers:
            # A worker that is stopped for its memory is reported both ways.
            self._verdict = (
                f"workers keep dying. They {_MEMORY if self._losses[_MEMORY] else cause}"
            )
