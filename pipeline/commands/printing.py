"""A finished run's tables for the terminal."""

import numpy as np
import pandas as pd

from spreadlab.kinds.competition.summary import standings
from spreadlab.storage.group import Group
from spreadlab.storage.results import load
from spreadlab.storage.schema import CELLS, COMPETITION, LOCALIZATION, Axes, State
from spreadlab.storage.store import Store

_NO_VALUE = "-"


def precision_table(store: Store, axes: Axes) -> str:
    """Mean precision, summed a slab at a time so that any number of seeds fits in memory."""
    group, seed = Group(store, LOCALIZATION), CELLS.dims.index("seed")
    shape = [len(axes[axis]) for axis in CELLS.dims if axis != "seed"]
    total, trials = np.zeros(shape), np.zeros(shape)
    for position, network in enumerate(axes["network"]):
        for slab in group.slabs(CELLS, group.box(CELLS, axes | {"network": [network]})):
            done = group.get("state", slab) == State.DONE
            total[position] += group.get("precision", slab).sum(seed, where=done)[0]
            trials[position] += done.sum(seed)[0]
    settings = [axis for axis in CELLS.dims if axis != "seed"]
    index = pd.MultiIndex.from_product([axes[axis] for axis in settings], names=settings)
    mean = pd.Series((total / np.where(trials, trials, np.nan)).ravel(), index)
    table = mean.unstack("d_J").reindex(index.droplevel("d_J").unique(), columns=axes["d_J"])
    text = table.map(lambda value: _NO_VALUE if np.isnan(value) else f"{value:.3f}").to_string()
    return f"Precision, the mean of {len(axes['seed']):,} seeds\n{text}"


def performance_tables(store: Store, axes: Axes) -> str:
    table = standings(load(store, {COMPETITION.name: axes}))
    texts = []
    for protocol in axes["protocol"]:
        under = table.sel(protocol=protocol).transpose("ranking", "network")
        mean, error = under.performance.to_pandas(), under.performance_se.to_pandas()
        cells = mean.map("{:.1f}".format) + error.map(" ± {:.1f}".format).where(error.notna(), "")
        best_first = mean.mean(axis=1).dropna().sort_values(ascending=False, kind="stable").index
        text = cells.where(mean.notna(), _NO_VALUE).loc[best_first].to_string()
        texts.append(
            f"Performance under {protocol}: percent of nodes won, ± standard error\n{text}"
        )
    return "\n\n".join(texts)
