"""What a benchmark case is. Each area's module lists its own in `CASES`."""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Race:
    """Ready-to-time calls that do the same work.

    Times are divided by `units`. A rival that is too slow to do all the work is given as
    (call, the number of units that it does).
    """

    ours: Callable[[], object]
    rivals: dict[str, Callable[[], object] | tuple[Callable[[], object], float]] = field(
        default_factory=dict
    )
    units: float = 1
    # Called untimed first, to load the kernels; by default `ours` itself.
    warm_up: Callable[[], object] | None = None


@dataclass(frozen=True)
class Case:
    """One row of the table. `prepare` gets a scratch folder, and is not timed."""

    work: str
    size: Literal["small", "paper", "large"]
    prepare: Callable[[Path], Race]


def command(*arguments: object) -> Callable[[], object]:
    """A call that runs `spreadlab ARGUMENTS` as a whole process."""
    line = [sys.executable, "-m", "spreadlab", *map(str, arguments)]
    return lambda: subprocess.run(line, check=True, capture_output=True)
