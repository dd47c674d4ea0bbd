"""Keeping a run's jobs in the queue, and saying why it has no workers.

dask-jobqueue's own scaling learns of a job only through its workers. It misses one that is
cancelled while queued or fails to start, and one with several processes is never replaced.
"""

import re
from collections import deque
from collections.abc import Callable, Set
from pathlib import Path

from spreadlab.cluster.connection import ClusterError, Note
from spreadlab.cluster.slurm.queue import Queue, Refused, SlurmJob

# In seconds. Both waits double while nothing changes.
_FIRST_POLL, _LONGEST_POLL = 2, 60
_LONGEST_RETRY = 300
_TIME_TO_CONNECT = 30

# Setbacks in a row. Settings that have worked get long enough to outlast a controller's restart.
_PATIENCE, _PATIENCE_ONCE_PROVEN = 3, 8

# squeue's reasons that waiting cannot clear, each with its remedy.
_NEVER_STARTS = {
    reason: remedy
    for remedy, reasons in {
        "ask for less `walltime`": "PartitionTimeLimit QOSMaxWallDurationPerJobLimit "
        "AssocMaxWallDurationPerJobLimit QOSMaxCpuMinutesPerJobLimit AssocMaxCpuMinutesPerJobLimit",
        "ask for fewer `cores`": "QOSMaxCpuPerJobLimit QOSMaxCpuPerNode AssocMaxCpuPerJobLimit "
        "AssocMaxCpuPerNode",
        "ask for more `cores`": "QOSMinCpuNotSatisfied",
        "ask for less `memory`": "MaxMemPerLimit QOSMaxMemoryPerJob QOSMaxMemoryPerNode "
        "AssocMaxMemPerJob AssocMaxMemPerNode",
        "ask for no more `cores` and `memory` than a node has": "PartitionConfig",
        "use another `account`": "AccountNotAllowed",
    }.items()
    for reason in reasons.split()
}

_CANNOT_REACH_DRIVER = "Timed out starting worker"
_NOT_AN_ERROR = re.compile(r"\s|Traceback|The above exception|During handling|.* - INFO - ")


class Supervisor:
    """Decides from what it is told and the time, so a step never waits but for SLURM."""

    def __init__(self, queue: Queue, wanted: int, log_of: Callable[[str], Path], note: Note):
        self._queue, self._wanted, self._log_of, self._note = queue, wanted, log_of, note
        self._alive: dict[str, SlurmJob] = {}
        self._running_since: dict[str, float] = {}
        self._connected: Set[str] = set()
        self._joined: Set[str] = set()
        self._setbacks, self._last_setback = 0, ""
        self._submit_at = self._poll_at = 0.0
        self._poll_wait = _FIRST_POLL
        self._said: dict[str, str] = {}

    def step(self, now: float, connected: Set[str], joined: Set[str]) -> None:
        """Submits one job at most. `connected` jobs have a worker now; `joined` ones ever had."""
        if connected != self._connected or joined != self._joined:
            # A job has come or has served, so the settings work, whatever else went wrong.
            self._setbacks, self._submit_at = 0, now
            self._said.pop("waiting", None)
            self._poll_soon(now)
        self._connected, self._joined = connected, joined

        # While every job has workers, squeue has nothing to tell.
        if self._alive.keys() - connected and now >= self._poll_at:
            self._poll(now)
        if self._setbacks >= (_PATIENCE_ONCE_PROVEN if joined else _PATIENCE) and not connected:
            if not self._alive:
                raise ClusterError(f"gave up after {self._setbacks} tries. {self._last_setback}")
        elif self.short_of_jobs(now):
            self._submit(now)

    def short_of_jobs(self, now: float) -> bool:
        return len(self._alive) < self._wanted and now >= self._submit_at

    def _submit(self, now: float) -> None:
        try:
            self._alive[self._queue.submit()] = SlurmJob("PENDING")
            self._poll_soon(now)
        except Refused as refusal:
            self._set_back(now, f"sbatch refused a job: {refusal}")

    def _poll_soon(self, now: float) -> None:
        self._poll_at, self._poll_wait = now + _FIRST_POLL, _FIRST_POLL

    def _poll(self, now: float) -> None:
        self._poll_wait = min(2 * self._poll_wait, _LONGEST_POLL)
        self._poll_at = now + self._poll_wait
        try:
            jobs = self._queue.jobs()
        except Refused as refusal:
            self._say("squeue", f"squeue failed, so lost jobs cannot be replaced yet: {refusal}")
            return
        before, self._alive = self._alive, {id_: job for id_, job in jobs.items() if job.alive}
        ended = {id_: jobs.get(id_, SlurmJob("GONE")) for id_ in before if id_ not in self._alive}
        if any(not job.queued for id_, job in self._alive.items() if id_ not in self._connected):
            self._poll_at = min(self._poll_at, now + _TIME_TO_CONNECT)
        self._account_for(ended, now)
        if not self._connected:
            self._explain_the_wait(now)

    def _account_for(self, ended: dict[str, SlurmJob], now: float) -> None:
        if served := [f"{id_} ({job.state})" for id_, job in ended.items() if id_ in self._joined]:
            self._note(f"Replacing SLURM jobs that have ended: {', '.join(served)}.")
        if barren := [id_ for id_ in ended if id_ not in self._joined]:
            self._set_back(now, self._post_mortem(barren[0], ended[barren[0]]))

    def _post_mortem(self, id_: str, job: SlurmJob) -> str:
        log = self._log_of(id_)
        ending = f"SLURM job {id_} ended ({job.state}) before a worker could connect."
        if log.exists() and _CANNOT_REACH_DRIVER in log.read_text(errors="replace"):
            cause = (
                f"the workers of SLURM job {id_} timed out on their way to the driver. Choose an "
                "`interface` that the nodes share with it, or a `port` under [scheduler_options] "
                f"that the firewall lets through, or run the driver as a job. See {log}"
            )
            # Each further try would take as long again to say the same.
            if not self._joined:
                raise ClusterError(cause)
            return f"A node is cut off: {cause}"
        if log.exists():
            return f"{ending} Check `setup` and `interface`. From {log}:{_last_errors(log)}"
        if job.state == "CANCELLED":
            return f"SLURM job {id_} was cancelled in the queue."
        return f"{ending} It left no log: can the nodes write to {log.parent}?"

    def _set_back(self, now: float, cause: str) -> None:
        # Once explained, the same trouble would only fill the screen.
        if not self._setbacks:
            self._note(cause)
        self._setbacks, self._last_setback = self._setbacks + 1, cause
        self._submit_at = now + min(2**self._setbacks, _LONGEST_RETRY)

    def _explain_the_wait(self, now: float) -> None:
        started = [id_ for id_, job in self._alive.items() if not job.queued]
        self._running_since = {id_: self._running_since.get(id_, now) for id_ in started}
        if late := [id_ for id_ in started if now - self._running_since[id_] >= _TIME_TO_CONNECT]:
            self._say(
                "waiting",
                f"No workers: SLURM job {late[0]} has started, but has not connected. "
                f"Check `setup` and `interface`, and see {self._log_of(late[0])}",
            )
        elif self._alive and not started:
            self._explain_the_queue(list(self._alive.values()))

    def _explain_the_queue(self, jobs: list[SlurmJob]) -> None:
        reasons = ", ".join(sorted({job.reason for job in jobs} - {"None"}))
        # With several partitions, the reason may be that of only one of them.
        if all(job.reason in _NEVER_STARTS and "," not in job.partitions for job in jobs):
            raise ClusterError(
                f"SLURM will never start these jobs ({reasons}): "
                f"{_NEVER_STARTS[jobs[0].reason]}, or choose another `queue`"
            )
        why = f" ({reasons})" if reasons else ""
        self._say("waiting", f"No workers: every SLURM job is still queued{why}.")

    def _say(self, topic: str, text: str) -> None:
        if self._said.get(topic) != text:
            self._said[topic] = text
            self._note(text)


def _last_errors(log: Path) -> str:
    with log.open(errors="replace") as lines:
        errors = deque((line for line in lines if not _NOT_AN_ERROR.match(line)), maxlen=5)
    return "".join(f"\n  {line.rstrip()}" for line in errors) or " no errors."
