"""Time every feature beside its fastest rival: `python -m benchmarks [PATTERN]`.

Each case runs in a process of its own, which also times the yardstick Y, so that every ratio comes
from one run. PATTERN is a regular expression over "area: work (size)".
"""

import gc
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import psutil

from benchmarks.cases import Case

AREAS = [
    path.stem
    for path in sorted(Path(__file__).parent.glob("*.py"))
    if re.search("^CASES", path.read_text(encoding="utf-8"), re.MULTILINE)
]
# The cases of the manual's page on performance, for `python -m benchmarks manual`.
MANUAL = [
    r"competition: .*all of `sl",
    r"files: ",
    r"influence: .*(email|directed ER 10,000|ring lattice|ER 1,000,000)",
    r"localization: `sl.*`er`, 300|localization: .*robust, `er`",
    r"outbreaks: ",
    r"rankings: (closeness|betweenness|pagerank|eigenvector|k_shell), (G\(|100 x)",
    r"robust: robust, (ER of 1,000, 300 observers \(|BA of 100,000|a file|snapshot)",
    r"spreads: (SIR, recovery 0.5|normal)",
    r"sweep: (a cell of|the same|`sl.sweep|`spreadlab)",
    r"weights: .*(ER|BA) 10,000 with lengths",
]
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def cases_of(area: str) -> list[Case]:
    return import_module(f"benchmarks.{area}").CASES


def best_seconds(call: Callable[[], object]) -> float:
    """The least of as many runs as fit in half a second, and at least one."""
    times: list[float] = []
    while sum(times) < 0.5 and len(times) < 50:
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return min(times)


def yardstick() -> float:
    """Y: scipy's unweighted all-pairs shortest paths on an `er` graph."""
    from scipy.sparse.csgraph import shortest_path

    from spreadlab.inputs.networks import as_network

    adjacency = as_network("er").to_scipy()
    return best_seconds(lambda: shortest_path(adjacency, unweighted=True))


@contextmanager
def peak_memory() -> Iterator[list[int]]:
    """Samples the resident memory of this process and its children together."""
    peak, done, me = [0], threading.Event(), psutil.Process()

    def watch() -> None:
        while True:
            with suppress(psutil.Error):
                family = [me, *me.children(recursive=True)]
                peak[0] = max(peak[0], sum(process.memory_info().rss for process in family))
            if done.wait(0.1):
                return

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()


def measure(case: Case) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        race = case.prepare(Path(scratch))
        (race.warm_up or race.ours)()
        gc.collect()
        with peak_memory() as peak:
            ours = best_seconds(race.ours) / race.units
        rivals = {}
        for name, rival in race.rivals.items():
            call, units = rival if isinstance(rival, tuple) else (rival, race.units)
            rivals[name] = best_seconds(call) / units
    return {"ours": ours, "rivals": rivals, "memory": peak[0], "Y": yardstick()}


def duration(seconds: float) -> str:
    units = [("s", 1.0), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9)]
    name, size = next((unit for unit in units if seconds >= unit[1]), units[-1])
    return f"{figure(seconds / size)} {name}"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def row(case: Case, measured: dict[str, Any]) -> str:
    ours, share = measured["ours"], measured["ours"] / measured["Y"]
    in_y = f"{figure(share)} Y" if share >= 1 else f"Y/{figure(1 / share)}"
    rival = ratio = ""
    if measured["rivals"]:
        name, theirs = min(measured["rivals"].items(), key=lambda item: item[1])
        rival, ratio = f"{name}, {duration(theirs)}", f"{figure(theirs / ours)}×"
    memory = f"{measured['memory'] / 1e6:,.0f} MB"
    return (
        f"| {case.work} | {case.size} | {duration(ours)} | {in_y} | {rival} | {ratio} | {memory} |"
    )


def main(pattern: str = "") -> int:
    print(f"{platform.platform()}, {os.cpu_count()} cores, Y = {duration(yardstick())}\n")
    print("| work | size | time | in Y | fastest rival | lead | peak memory |\n" + "|---" * 7 + "|")
    failures, pattern = 0, "|".join(MANUAL) if pattern == "manual" else pattern
    for area in AREAS:
        for index, case in enumerate(cases_of(area)):
            if re.search(pattern, f"{area}: {case.work} ({case.size})"):
                line = [sys.executable, "-m", "benchmarks", "--case", area, str(index)]
                ran = subprocess.run(
                    line, env=os.environ | ONE_THREAD, capture_output=True, text=True
                )
                if ran.returncode:
                    failures += 1
                    print(f"{case.work} failed: {ran.stderr.splitlines()[-1:]}", file=sys.stderr)
                else:
                    print(row(case, json.loads(ran.stdout.splitlines()[-1])), flush=True)
    return failures


if __name__ == "__main__":
    if sys.argv[1:2] == ["--case"]:
        print(json.dumps(measure(cases_of(sys.argv[2])[int(sys.argv[3])])))
    else:
        sys.exit(bool(main(*sys.argv[1:])))
