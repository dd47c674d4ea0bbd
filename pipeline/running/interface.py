"""`run` and `start`: a whole study from Python, waiting for it or not."""

import atexit
import threading
from typing import Any

from spreadlab.results import Results
from spreadlab.running.runs import Run
from spreadlab.study import Study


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
        self._thread = threading.Thread(target=self._work, name="spreadlab", daemon=True)
        self._thread.start()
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
            self.under_way.set()

    @property
    def state(self) -> str:
        """One of "running", "done", "cancelled" and "failed"."""
        if self._thread.is_alive():
            return "running"
        if self.error or self.failures:
            return "failed"
        finished = all(tally.settled == tally.asked for tally in self.progress.values())
        return "done" if finished else "cancelled"

    def cancel(self) -> None:
        """Stop, and release the cluster and the store. What is finished is kept."""
        self.stop.set()
        self._thread.join()
        atexit.unregister(self.cancel)

    def result(self, timeout: float | None = None) -> Results:
        """Wait for the end, and return what the study asked for."""
        self._thread.join(timeout)
        if self._thread.is_alive():
            raise TimeoutError(f"the study is still running after {timeout} seconds")
        atexit.unregister(self.cancel)
        if self.error:
            raise self.error
        return super().result()

    def __repr__(self) -> str:
        counts = [f"{tally} {what}" for what, tally in self.progress.items()]
        return f"<Run {self.state}: {', '.join(counts)}>"
