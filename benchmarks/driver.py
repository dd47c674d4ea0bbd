"""How many workers one driver can keep busy: `python -m benchmarks.driver [SEEDS]`.

Runs ten million cells through the real scheduler, chain and store, with stages that do no work.
The scheduler lives in the driver's process, so its time and memory count as the driver's.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.sweep import CELLS_A_SEED, GRID
from spreadlab.engine.block_jobs import Computed
from spreadlab.engine.blocks import Pace
from spreadlab.engine.job import step
from spreadlab.engine.runs import Run
from spreadlab.kinds.localization import plan
from spreadlab.kinds.registry import study_of
from spreadlab.storage.schema import State

WORKERS = 500
# What a real cell of the paper's grid costs, which sets the size of the blocks.
SECONDS_A_CELL = 0.94e-3


def idle_chain(setup, family, block, watch):
    def begin(setup, block):
        return block

    def pass_on(block):
        return block

    def finish(block):
        """Values as hard to compress as real ones."""
        variables, rng = (
            block.table.blank(block.wanted.shape),
            np.random.default_rng(block.axes["seed"]),
        )
        for name, variable in block.table.variables.items():
            if not variable.optional:
                variables[name][...] = rng.geometric(0.02, variables[name].shape)
        variables["state"][...] = np.where(block.wanted, State.DONE, State.UNASKED)
        return Computed(variables, [], block.size * SECONDS_A_CELL)

    task = step(begin, setup, block, family=family)
    for stage in (pass_on, pass_on, pass_on, finish):
        task = step(stage, task, family=family)
    return task


def main(seeds: int = 23_149) -> None:
    plan.chain = idle_chain
    learn = Pace.learn
    Pace.learn = lambda pace, cells, seconds, threads: learn(pace, cells, seconds, WORKERS)
    with tempfile.TemporaryDirectory() as scratch:
        study = study_of({"localization": GRID | {"seeds": seeds}})
        started, cpu = time.perf_counter(), time.process_time()
        Run(study, Path(scratch) / "idle.zarr", "local", workers=1, progress=False).execute()
        wall, cpu = time.perf_counter() - started, time.process_time() - cpu
    cells = seeds * CELLS_A_SEED
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f"{cells:,} cells in {wall:.1f} s; the driver used {cpu:.1f} CPU s, {megabytes:.0f} MB.")
    fed = cells * SECONDS_A_CELL / wall
    print(f"At {1e3 * SECONDS_A_CELL:g} ms a cell, it feeds {fed:.0f} workers.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
