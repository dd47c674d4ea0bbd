"""The blind test on real outbreaks and cascades, beside the baselines.

    python -m research.real_spreads FOLDER [outbreaks | every-row | cascades | left-out]

FOLDER holds networks/NAME.csv; outbreaks/index.csv (case, outbreak, network, source) with a table
of dates for each case; and cascades/NAME.csv (cascade, node, time) with NAME-sources.csv.
"""

import contextlib
import io
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd

import spreadlab as sl
from spreadlab.tasks.graph.network import STRENGTH_IF_GIVEN, Network
from spreadlab.tasks.localization.locators.robust import accounts, travel, weighing
from spreadlab.tasks.localization.locators.robust.readings import totals

CASCADES = ("pheme", "athens", "goettingen", "christianity")
# The constants that simulations cannot settle: two of travel, and the log-odds of chance.
CHOICES = {
    "listed_source": [0.1, 0.25, 1],
    "head_start": [0, 2],
    "chance": [-3, -3.5],
}


class Draw(NamedTuple):
    outbreak: str
    case: str
    network: Network
    rows: pd.DataFrame
    source: str


def busiest(network: Network) -> np.ndarray:
    return totals(network.read_as(weights=STRENGTH_IF_GIVEN).incoming)


def early_neighbors(network: Network, observers: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Σ over a node's listed neighbours of 1/√(their place in the order of hearing)."""
    earliness = np.zeros(network.n_nodes)
    earliness[observers] = (np.sort(times).searchsorted(times) + 1.0) ** -0.5
    return network.to_scipy() @ earliness


METHODS: dict[str, dict[str, Any]] = {
    "robust": {},
    "robust, hops on the bare map": {"account": "hops", "weights": "ignore", "directed": False},
    "effective_distance": {"method": "effective_distance"},
    "effective_distance, random walk": {
        "method": {"name": "effective_distance", "form": "random_walk"}
    },
    "pearson": {"method": "pearson", "weights": "ignore"},
    "earliest": {"method": "earliest", "weights": "ignore"},
    "the busiest node": {"method": busiest},
}


@cache
def _network(folder: Path, name: str) -> Network:
    with contextlib.redirect_stderr(io.StringIO()):
        return sl.read_network(folder / "networks" / f"{name}.csv")


def _table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, keep_default_na=False, na_values=[""])


def _tells_something(times: pd.Series) -> bool:
    return times.count() >= 3 and times.nunique() > 1


def outbreaks(folder: Path, blind: bool = True) -> Iterator[Draw]:
    """If `blind`, eight random halves of each case's rows, without the source's; else all rows."""
    for case, outbreak, name, source in _table(folder / "outbreaks" / "index.csv").to_numpy():
        rows = _table(folder / "outbreaks" / f"{case}.csv")
        halves = (np.random.default_rng(seed).random(len(rows)) < 0.5 for seed in range(8))
        others = rows.iloc[:, 0] != source
        for kept in [rows[half & others] for half in halves] if blind else [rows]:
            if _tells_something(kept.iloc[:, 1]):
                yield Draw(outbreak, case, _network(folder, name), kept, source)


def mistyped(draw: Draw) -> Draw:
    """The date in the middle row is a year early."""
    rows, column = draw.rows.copy(), draw.rows.columns[1]
    in_days = pd.api.types.is_numeric_dtype(rows[column])
    rows[column] = rows[column] if in_days else pd.to_datetime(rows[column])
    middle = rows[column].dropna().index[rows[column].count() // 2]
    rows.loc[middle, column] -= 365 if in_days else pd.Timedelta(days=365)
    return draw._replace(rows=rows)


def cascades(folder: Path, name: str, most: int = 150) -> Iterator[Draw]:
    """An even spread of a set's cascades, each with all rows but the source's."""
    sources = _table(folder / "cascades" / f"{name}-sources.csv").set_index("cascade")["source"]
    groups = list(_table(folder / "cascades" / f"{name}.csv").groupby("cascade"))
    for at in np.unique(np.linspace(0, len(groups) - 1, most).astype(int)):
        cascade, rows = groups[at]
        rows = rows.loc[rows["node"] != sources[cascade], ["node", "time"]]
        if _tells_something(rows["time"]):
            yield Draw(name, str(cascade), _network(folder, name), rows, sources[cascade])


def judged(draw: Draw, unlisted_only: bool = False, **options: Any) -> dict[str, float]:
    """Ties count against the source. The set is always among all nodes."""
    ranking = sl.locate(draw.network, draw.rows, quiet=True, **options)
    rivals = ranking.drop(draw.rows.iloc[:, 0]) if unlisted_only else ranking
    rank = (rivals["rank"] <= ranking.loc[draw.source, "rank"]).sum()
    measures = {"1/rank": 1 / rank, "first": rank == 1, "top five": rank <= 5}
    if "in_set" not in ranking:
        return measures
    return measures | {
        "set holds it": ranking.loc[draw.source, "in_set"],
        "set's share": ranking["in_set"].mean(),
        "ln p": ranking.loc[draw.source, "score"],
        "explained": ranking.attrs["explained"],
    }


def by_outbreak(draws: list[Draw], judge: Callable[[Draw], dict[str, float]]) -> pd.DataFrame:
    """Means over a case's draws, and then over an outbreak's cases."""
    index = pd.MultiIndex.from_tuples([draw[:2] for draw in draws], names=["outbreak", "case"])
    rows = pd.DataFrame(map(judge, draws), index, dtype=float)
    return rows.groupby(["outbreak", "case"]).mean().groupby("outbreak").mean()


def outbreak_tables(folder: Path, blind: bool = True) -> Iterator[pd.DataFrame]:
    draws = list(outbreaks(folder, blind))
    tables = {name: by_outbreak(draws, partial(judged, **each)) for name, each in METHODS.items()}
    tables["robust, one date a year early"] = by_outbreak(list(map(mistyped, draws)), judged)
    yield pd.DataFrame({name: table.mean() for name, table in tables.items()}).T[
        tables["robust"].columns
    ]
    yield tables["robust"]


def cascade_table(folder: Path, most: int = 150) -> pd.DataFrame:
    draws = [draw for name in CASCADES for draw in cascades(folder, name, most)]
    ours = by_outbreak(draws, partial(judged, unlisted_only=True))
    rival = by_outbreak(draws, partial(judged, unlisted_only=True, method=early_neighbors))
    return ours.assign(**{"early neighbours' 1/rank": rival["1/rank"]})


def left_out_tables(folder: Path) -> Iterator[pd.DataFrame]:
    """Judge each outbreak under the constants that make the other nine sources likeliest.

    That is by the mean of ln p in the blind test plus its mean with every row.
    """
    draws = [list(outbreaks(folder, blind)) for blind in (True, False)]
    blind, merits = {}, {}
    for values in product(*CHOICES.values()):
        listed_source, head_start, chance = values
        constants = travel.CONSTANTS._replace(listed_source=listed_source, head_start=head_start)
        with (
            patch.object(accounts, "travel", partial(travel.travel, constants=constants)),
            patch.object(weighing, "_CHANCE", chance),
        ):
            blind[str(values)], whole = (by_outbreak(each, judged) for each in draws)
        merits[str(values)] = blind[str(values)]["ln p"] + whole["ln p"]
    merit = pd.DataFrame(merits)
    yield pd.DataFrame({key: table.mean() for key, table in blind.items()}).T.assign(
        merit=merit.mean()
    )
    chosen = (merit.sum() - merit).idxmax(axis=1)
    judgements = pd.DataFrame([blind[key].loc[outbreak] for outbreak, key in chosen.items()])
    judgements.loc["mean"] = judgements.mean()
    yield judgements.assign(chosen=chosen)


TABLES = {
    "outbreaks": outbreak_tables,
    "every-row": partial(outbreak_tables, blind=False),
    "cascades": lambda folder: [cascade_table(folder)],
    "left-out": left_out_tables,
}

if __name__ == "__main__":
    for part in sys.argv[2:] or list(TABLES)[:3]:
        for table in TABLES[part](Path(sys.argv[1])):
            print(f"{part}\n{table.round(3).to_string(na_rep='')}\n", flush=True)
