"""`run` and `start`: a whole study from Python, waiting for it or not."""

import atexit
import threading
import time
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from spreadlab.engine.runs import Run
from spreadlab.engine.study import Study
from spreadlab.storage.results import Results

if TYPE_CHECKING:
    from spreadlab.api.monitor import Monitor


def run(study: Any, **how: Any) -> Results:
    """Run a built-in study, a TOML file or a dict of its sections. Both halves share one cluster.

    Takes the `store`, `client`, `workers`, `block_size`, `recompute` and `progress` of `sweep`.
    """
    return Run(Study.of(study), **how).complete()


def start(study: Any, **how: Any) -> "BackgroundRun":
    """As `run`, but returns once the study is under way. A notebook shows it live."""
    return BackgroundRun(Study.of(study), **{"progress": False, **how})


class BackgroundRun(Run):
    """A run in a thread of its own. See `progress`, `dashboard` and `partial` while it goes."""

    def __init__(self, study: Study, **how: Any) -> None:
        super().__init__(study, **how)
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
