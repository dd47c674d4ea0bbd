"""`locate` with no option, where it must work out what the links mean. It has no rival but Y."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import spreadlab as sl
from benchmarks.cases import Case, Race
from research import simulated_spreads as simulated
from research.simulated_spreads import Spread


def locating(draw: Callable[[np.random.Generator], Spread], folder: Path) -> Race:
    """From two files, as a user has them."""
    spread = draw(np.random.default_rng(0))
    arcs, report = spread.network.arcs, spread.report
    links = pd.DataFrame({"source": arcs.tails, "target": arcs.heads, "weight": arcs.weights})
    links.dropna(axis=1).to_csv(folder / "links.csv", index=False)
    times = pd.Series(report.times, report.observers, name="time").rename_axis("node")
    times.to_csv(folder / "times.csv")
    return Race(partial(sl.locate, folder / "links.csv", folder / "times.csv", quiet=True))


DRAWS = {
    "travel between 200 places": lambda rng: simulated.outbreak(
        rng, simulated.gravity_flows(rng, 200)
    ),
    "lengths on 400 nodes": partial(simulated.over_links, delays="normal, 4 ± 1", weights="length"),
    "a cascade on 400 nodes": simulated.cascade,
}
CASES = [
    Case(f"locate from files, {name}", "paper", partial(locating, draw))
    for name, draw in DRAWS.items()
]
