"""sbatch, squeue and scancel, for the jobs of one run."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

COMMANDS = ("sbatch", "squeue", "scancel")

_SECONDS_TO_ANSWER = 120
_QUEUED = {"PENDING", "EXPEDITING", "REQUEUED", "REQUEUE_FED", "REQUEUE_HOLD", "RESV_DEL_HOLD"}
_STARTED = {"CONFIGURING", "RUNNING", "RESIZING", "SIGNALING", "STOPPED", "SUSPENDED"}

# sbatch lets SBATCH_X in the environment override the script.
# X is the option's name, but for these.
_VARIABLE_OF = {
    **{"A": "ACCOUNT", "C": "CONSTRAINT", "M": "CLUSTERS", "p": "PARTITION", "q": "QOS"},
    **{"t": "TIMELIMIT", "time": "TIMELIMIT", "mem": "MEM_PER_.*", "mem-per-cpu": "MEM_PER_.*"},
}
# A user's default filters would hide our jobs; the others multiply, await or misplace them.
_NEVER_PASSED = r"SQUEUE_.*|SCANCEL_.*|SBATCH_(ARRAY_INX|WAIT|ERROR)"


class Refused(Exception):
    """One of SLURM's commands failed. The message is what it said."""


class SlurmJob(NamedTuple):
    state: str
    partitions: str = ""
    reason: str = "None"

    @property
    def queued(self) -> bool:
        return self.state in _QUEUED

    @property
    def alive(self) -> bool:
        return self.queued or self.state in _STARTED


class Queue:
    """Finds jobs by their shared name, so that one whose id never reached us is not left behind."""

    def __init__(self, run: str, script: Path) -> None:
        self.run, self._script = run, script
        self._clusters: set[str] = set()

    def submit(self) -> str:
        command = "sbatch", "--parsable", f"--job-name={self.run}", str(self._script)
        answer = _call(*command, without=_overriding(self._script.read_text(encoding="utf-8")))
        job, _, cluster = answer.strip().rpartition("\n")[2].partition(";")
        self._clusters.add(cluster)
        return job

    def jobs(self) -> dict[str, SlurmJob]:
        """By id. SLURM remembers those that have ended for a few minutes."""
        options = ("--all", "--states=all", "--noheader", "--format=%A|%T|%P|%r")
        rows = [line.split("|", 3) for line in self._on_each_cluster("squeue", *options)]
        return {row[0]: SlurmJob(*row[1:]) for row in rows if len(row) == 4}

    def cancel(self) -> None:
        self._on_each_cluster("scancel")

    def _on_each_cluster(self, *command: str) -> list[str]:
        """The lines of all answers. A cluster that refuses does not keep the others unasked."""
        lines, refusals = [], []
        for cluster in sorted(self._clusters) or [""]:
            ours = [f"--name={self.run}", f"--user={os.getuid()}"]
            there = [f"--clusters={cluster}"] if cluster else []
            try:
                lines += _call(*command, *ours, *there).splitlines()
            except Refused as refusal:
                refusals.append(f"on {cluster}: {refusal}" if cluster else str(refusal))
        if refusals:
            raise Refused("; ".join(refusals))
        return lines


def _overriding(script: str) -> list[str]:
    """Patterns of the variables that would override this script's directives.

    >>> _overriding("#SBATCH -p long\\n#SBATCH --gres-flags=x")
    ['SBATCH_PARTITION', 'SBATCH_GRES_FLAGS']
    """
    directives = " ".join(re.findall(r"(?m)^#SBATCH( .*)", script))
    options = ("".join(each) for each in re.findall(r" --([\w-]+)| -(\w)", directives))
    return [f"SBATCH_{_VARIABLE_OF.get(o, o.upper().replace('-', '_'))}" for o in options]


def _call(*command: str, without: Sequence[str] = ()) -> str:
    dropped = re.compile("|".join([_NEVER_PASSED, *without]))
    environment = {key: value for key, value in os.environ.items() if not dropped.fullmatch(key)}
    try:
        finished = subprocess.run(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_SECONDS_TO_ANSWER,
            # A second Ctrl-C must not reach the scancel that the first one called for.
            start_new_session=True,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Refused(str(error)) from None
    if finished.returncode:
        raise Refused(finished.stderr.strip() or f"exit status {finished.returncode}")
    return finished.stdout
