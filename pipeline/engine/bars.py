"""Progress on standard error: bars for a person, and a line now and then for a log."""

import sys
import time
from collections.abc import Mapping

from tqdm import tqdm

from spreadlab.engine.ledger import Tally
from spreadlab.io.notes import note

_SECONDS_BETWEEN_LINES = 10


class Bars:
    def __init__(self, tallies: Mapping[str, Tally]) -> None:
        self._tallies = {
            what: tally for what, tally in tallies.items() if tally.settled < tally.asked
        }
        watched = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._bars = {
            what: tqdm(
                desc=f"{what:>7}",
                total=tally.asked,
                initial=tally.settled,
                unit="",
                smoothing=0,
                miniters=0,
                file=sys.stderr,
            )
            for what, tally in self._tallies.items()
            if watched
        }
        self._started = self._logged = time.monotonic()

    def refresh(self) -> None:
        for what, bar in self._bars.items():
            if bar.n < bar.total:
                bar.update(self._tallies[what].settled - bar.n)
        if time.monotonic() - self._logged > _SECONDS_BETWEEN_LINES:
            self._log()

    def close(self) -> None:
        self._log()
        self.refresh()
        for bar in self._bars.values():
            bar.close()

    def _log(self) -> None:
        self._logged = time.monotonic()
        if self._tallies and not self._bars:
            counts = ", ".join(f"{tally} {what}" for what, tally in self._tallies.items())
            note(f"[{tqdm.format_interval(self._logged - self._started)}] {counts}")
