"""A background run as a notebook shows it: progress, the dashboard link, live plots and cancel."""

import asyncio
import io
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from html import escape
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets
from tqdm import tqdm

from spreadlab.drawing.selection import NothingToDraw
from spreadlab.engine.ledger import Tally
from spreadlab.storage.results import Results

if TYPE_CHECKING:
    from spreadlab.api.run import BackgroundRun

_SECONDS_BETWEEN_REFRESHES = 0.5
_READER = ThreadPoolExecutor(1, "spreadlab-monitor")
_BAR_STYLES = {"running": "info", "done": "success", "cancelled": "warning", "failed": "danger"}
_SIDE_BY_SIDE = {"flex_flow": "row wrap", "align_items": "flex-start"}


class Monitor:
    """Refreshed from the kernel's own thread, since matplotlib's settings are global."""

    def __init__(self, run: "BackgroundRun") -> None:
        self._run = run
        self.status = widgets.HTML()
        self.cancel = widgets.Button(description="Cancel", tooltip="What is finished is kept")
        self.cancel.on_click(lambda _: run.stop.set())
        self.bars = {what: _Bar(what, tally) for what, tally in run.progress.items() if tally.asked}
        self.plots = {name: widgets.Image(layout={"display": "none"}) for name in run.study.groups}
        self.widget = widgets.VBox(
            [
                widgets.HBox([self.cancel, self.status]),
                *(bar.widget for bar in self.bars.values()),
                widgets.Box(list(self.plots.values()), layout=_SIDE_BY_SIDE),
            ]
        )
        self.final = False  # whether it shows how the run ended, plots included
        self._reading: Future[tuple[Results, float]] | None = None
        self._read_at, self._last_reading = 0.0, False

    def follow(self) -> None:
        """Refresh now, and whenever the kernel is idle until the run ends."""
        self.refresh()
        if not self.final:
            asyncio.get_running_loop().call_later(_SECONDS_BETWEEN_REFRESHES, self.follow)

    def refresh(self) -> None:
        if self.final:
            return
        state = self._run.state
        self.status.value = self._describe(state)
        self.cancel.disabled = state != "running" or self._run.stop.is_set()
        for bar in self.bars.values():
            bar.refresh(state)
        self._refresh_plots(ended=state != "running")

    def _describe(self, state: str) -> str:
        run = self._run
        parts = [f"<b>{state.capitalize()}</b>"]
        if state == "running" and run.dashboard:
            address = escape(run.dashboard)
            parts.append(f'Dashboard: <a href="{address}" target="_blank"><u>{address}</u></a>')
        troubles = [str(run.error)] if run.error else []
        troubles += [f"Still waiting for {call}" for call in run.calls.slow if state == "running"]
        troubles += [run.failure_report()] if run.failures else []
        return " · ".join(parts) + "".join(f"<pre>{escape(text)}</pre>" for text in troubles)

    def _refresh_plots(self, ended: bool) -> None:
        """Reading a large store takes seconds, so another thread does that."""
        if self._reading is None:
            anything = any(tally.settled for tally in self._run.progress.values())
            if ended or (anything and time.monotonic() >= self._read_at):
                self._last_reading = ended
                self._reading = _READER.submit(_timed, self._run.partial)
        elif self._reading.done():
            read, self._reading, self.final = self._reading, None, self._last_reading
            results, reading = read.result()
            _, drawing = _timed(lambda: self._draw(results))
            # The driver shares this process, so the plots get a tenth of the time at most.
            self._read_at = time.monotonic() + max(9 * (reading + drawing), 2)

    def _draw(self, results: Results) -> None:
        for name, image in self.plots.items():
            try:
                figure = self._run.study.groups[name].kind.live_figure(results[name])
            except NothingToDraw:
                continue
            if figure is None:
                continue
            png = io.BytesIO()
            figure.savefig(png, format="png", dpi=100)
            image.value, image.layout.display = png.getvalue(), None


def _timed(function: Callable[[], Any]) -> tuple[Any, float]:
    started = time.monotonic()
    return function(), time.monotonic() - started


class _Bar:
    def __init__(self, what: str, tally: Tally) -> None:
        self._what, self._tally = what, tally
        self._since, self._settled_then = time.monotonic(), tally.settled
        self.progress, self.text = widgets.IntProgress(max=tally.asked), widgets.HTML()
        self.widget = widgets.HBox([self.progress, self.text])

    def refresh(self, state: str) -> None:
        tally = self._tally
        done, left = tally.settled - self._settled_then, tally.asked - tally.settled
        text = f"{tally} {self._what}"
        if state == "running" and done and left:
            seconds = (time.monotonic() - self._since) * left / done
            text += f", about {tqdm.format_interval(seconds)} left"
        self.progress.value, self.progress.bar_style = tally.settled, _BAR_STYLES[state]
        self.text.value = text
