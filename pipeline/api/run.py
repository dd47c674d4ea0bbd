"""`run` and `start`: a whole study from Python, waiting for it or not."""

import atexit
import os
import threading
import time
from collections.abc import Collection, Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from spreadlab.engine.runs import Run
from spreadlab.engine.study import Study
from spreadlab.kinds.registry import study_of
from spreadlab.storage.results import Results
from spreadlab.storage.store import Location

if TYPE_CHECKING:
    from spreadlab.api.monitor import Monitor


def run(
    study: str | os.PathLike[str] | Mapping[str, Any],
    *,
    store: Location | None = None,
    client: Any = None,
    workers: int | None = None,
    block_size: int | None = None,
    recompute: Collection[str] = (),
    progress: bool = True,
    methods: Any = None,
    rankings: Any = None,
) -> Results:
    """Run a study, or what is left of it. All its sections share one cluster.

    Args:
        study: the name of a built-in study, the path of a TOML file, or a dict of its sections.
        store: a zarr store to create, resume or extend. Without one, results stay in memory.
        client: None for the current Dask Client or else a local cluster; a Client, an address,
            SLURM settings, or "serial" to run in this thread.
        workers: the most cores to use, here or on SLURM. By default, all that are allowed.
        block_size: the most cells in one chain of tasks. By default, a few seconds' worth.
        recompute: labels whose stored results are to be replaced.
        progress: whether to show a bar and the dashboard's address.
        methods: locators to add to those of each localization section.
        rankings: rankings to add to those of each section that has rankings.

    Returns:
        A Dataset for each group of results, by name and as attributes.

    Raises:
        InputError: if the study is wrong, or the store holds results that were made differently.
        ClusterError: if the cluster cannot do the work. What was finished is kept.

    Example:
        >>> results = run({"localization": {"networks": "er", "seeds": 2}}, client="serial")
        >>> results.localization.sizes["seed"]
        2
    """
    resolved = study_of(study, methods=methods, rankings=rankings)
    return Run(resolved, store, client, workers, block_size, recompute, progress).complete()


def start(
    study: str | os.PathLike[str] | Mapping[str, Any],
    *,
    store: Location | None = None,
    client: Any = None,
    workers: int | None = None,
    block_size: int | None = None,
    recompute: Collection[str] = (),
    progress: bool = False,
    methods: Any = None,
    rankings: Any = None,
) -> "BackgroundRun":
    """Start a study in the background, and return once it is under way. A notebook shows it live.

    Args:
        study: the name of a built-in study, the path of a TOML file, or a dict of its sections.
        store: a zarr store to create, resume or extend.
        client: where it runs, as for `run`.
        workers: the most cores to use.
        block_size: the most cells in one chain of tasks.
        recompute: labels whose stored results are to be replaced.
        progress: whether to show a bar on standard error too.
        methods: locators to add to the study's.
        rankings: rankings to add to the study's.

    Returns:
        The run, with `state`, `progress`, `dashboard`, `partial()`, `cancel()` and `result()`.

    Raises:
        InputError: if the study is wrong, or the store holds results that were made differently.

    Example:
        >>> going = start({"localization": {"networks": "er", "seeds": 2}}, client="serial")
        >>> list(going.result()), going.state
        (['localization'], 'done')
    """
    resolved = study_of(study, methods=methods, rankings=rankings)
    return BackgroundRun(resolved, store, client, workers, block_size, recompute, progress)


class BackgroundRun(Run):
    """A run in a thread of its own. See `progress`, `dashboard` and `partial` while it goes."""

    def __init__(self, study: Study, *how: Any) -> None:
        super().__init__(study, *how)
        self.error: BaseException | None = None
        self._monitor: Monitor | None = None
        # Not Thread.join: after Ctrl-C there, Python before 3.13 takes the thread for ended.
        self._ended = threading.Event()
        threading.Thread(target=self._work, name="spreadlab", daemon=True).start()
        # Leaving Python must leave no jobs behind.
        atexit.register(self.cancel)
        try:
            self.under_way.wait()
        except KeyboardInterrupt:
            self.cancel()
            raise
        if self.error:
            raise self.error

    def _work(self) -> None:
        try:
            self.execute()
        except BaseException as error:
            self.error = error
        finally:
            self._ended.set()
            self.under_way.set()

    @property
    def state(self) -> str:
        """One of "running", "done", "cancelled" and "failed"."""
        if not self._ended.is_set():
            return "running"
        if self.error or self.failures:
            return "failed"
        finished = all(tally.settled == tally.asked for tally in self.progress.values())
        return "done" if finished else "cancelled"

    def cancel(self) -> None:
        """Stop, and release the cluster and the store. What is finished is kept."""
        self.stop.set()
        self._ended.wait()
        atexit.unregister(self.cancel)

    def result(self, timeout: float | None = None) -> Results:
        """Wait for the end, and return what the study asked for."""
        self._wait(timeout)
        atexit.unregister(self.cancel)
        if self.error:
            raise self.error
        return super().result()

    def _wait(self, timeout: float | None) -> None:
        """A notebook's display would stand still while its kernel waits here."""
        started, ended = time.monotonic(), False
        while not ended:
            ended = self._ended.wait(0.5 if timeout is None else min(timeout, 0.5))
            if self._monitor:
                self._monitor.refresh()
            if not ended and timeout is not None and time.monotonic() - started >= timeout:
                raise TimeoutError(f"the study is still running after {timeout} seconds")

    def _ipython_display_(self) -> None:
        from IPython.display import display

        if not find_spec("ipywidgets"):
            print(f"{self!r}\nDashboard: {self.dashboard}\nInstall ipywidgets for a live display.")
            return
        from spreadlab.api.monitor import Monitor

        if not self._monitor:
            self._monitor = Monitor(self)
            self._monitor.follow()
        display(self._monitor.widget)

    def __repr__(self) -> str:
        counts = [f"{tally} {what}" for what, tally in self.progress.items()]
        return f"<Run {self.state}: {', '.join(counts)}>"
