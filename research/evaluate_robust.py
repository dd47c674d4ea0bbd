"""How `robust` compares with the first paper's methods: prints the tables of its docs page.

Usage: python -m research.evaluate_robust paper STORE [MODIFICATION ...]
       python -m research.evaluate_robust unfitted STORE [NETWORK_FILE ...]

Results are kept in the zarr store STORE, so a run can be stopped and resumed.
"""

import sys
from functools import lru_cache
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import spreadlab as sl
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.locators.robust import credible_set, robust
from spreadlab.tasks.localization.observations import Observations
from spreadlab.tasks.localization.propagate import arrival_times, si
from spreadlab.tasks.localization.score import credible_set_size

NETWORKS = ["er", "ba", "facebook", "email", "california"]
BETA_AND_R = [(0.5, 0.1), (0.75, 0.2), (0.95, 0.3)]
RIVALS = ["lptva", "gmla", "pearson"]
SETTING = ["network", "beta", "r", "modification", "d_J"]
WITHOUT_BETA = {"name": "robust", "use_beta": False}
CONFIDENCE = 0.9


def trials(store, networks, beta_and_r=BETA_AND_R, **grid) -> pd.DataFrame:
    """A row for each setting and seed, with each method's precision and rank."""
    found = [
        sl.sweep(networks, beta=beta, r=r, store=store, client="serial", **grid)
        for beta, r in beta_and_r
    ]
    rows = pd.concat(results[["precision", "rank"]].to_dataframe() for results in found)
    rows = rows.unstack("locator", sort=False).dropna()
    # The unmodified network is the same under every modification: count it once.
    modification, d_J = map(rows.index.get_level_values, ["modification", "d_J"])
    return rows[(d_J > 0) | (modification == grid["modification"][0])]


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(3).to_string()}", flush=True)


# A sweep records only the source's rank. Ranking the credible set first, and then last, tells both
# its size and whether it holds the source. The three methods below share one localization.


@lru_cache(maxsize=1024)
def _located(network, observers: bytes, times: bytes, beta: float) -> np.ndarray:
    report = Observations.of(np.frombuffer(observers, np.int32), np.frombuffer(times), beta=beta)
    return robust(NetworkMap(network), [report])[0]


def with_beta(network, observers, times, beta):
    return _located(network, observers.tobytes(), times.tobytes(), beta)


def set_first(network, observers, times, beta):
    inside = np.zeros(network.n_nodes)
    inside[credible_set(with_beta(network, observers, times, beta), CONFIDENCE)] = 1
    return inside


def set_last(network, observers, times, beta):
    return -set_first(network, observers, times, beta)


def paper(store: str, *modifications: str) -> None:
    methods = {name: name for name in RIVALS} | {"without β": WITHOUT_BETA, "robust": with_beta}
    rows = trials(
        store,
        NETWORKS,
        modification=list(modifications or ["add", "hide", "fluctuate"]),
        d_J=[0, 0.2, 0.4, 0.6],
        seeds=300,
        methods=methods | {"set_first": set_first, "set_last": set_last},
    )
    precision = rows["precision"][list(methods)].copy()
    winner = precision[RIVALS].groupby(SETTING).transform("mean").to_numpy().argmax(axis=1)
    precision["best"] = precision[RIVALS].to_numpy()[np.arange(len(rows)), winner]
    moderate = rows.index.get_level_values("d_J") <= 0.4

    show("Precision", by_network(precision))
    show("Misses, over the best rival's", miss_ratios(by_network(precision)))
    show("The same for d_J ≤ 0.4", miss_ratios(by_network(precision[moderate])))
    for levels in (["beta", "r"], ["modification", "d_J"]):
        show(f"The same by {levels}", miss_ratios(precision.groupby(levels).mean()))
    for method in ("robust", "without β"):
        gains = (precision[method] - precision["best"]).groupby(SETTING).agg(["mean", "sem"])
        gains["margin"] = gains["mean"] + 0.02 + 3 * gains["sem"]
        behind = f"behind in {(gains['mean'] < 0).sum()} of {len(gains)} settings"
        show(f"{method} − best: {behind}; least gains", gains.nsmallest(3, "mean"))
        show("Least margins", gains.nsmallest(3, "margin"))
    show("Credible sets, d_J ≤ 0.4", rows["rank"][moderate].groupby("network").apply(set_sizes))


def by_network(precision: pd.DataFrame) -> pd.DataFrame:
    means = precision.groupby("network", sort=False).mean()
    means.loc["all"] = precision.mean()
    return means


def miss_ratios(precision: pd.DataFrame) -> pd.DataFrame:
    return (1 - precision[["robust", "without β"]]).div(1 - precision["best"], axis=0)


def set_sizes(ranks: pd.DataFrame) -> pd.Series:
    """Coverage and size, and the fixed size that each rival needs for that coverage."""
    n_nodes = ranks[["set_first", "set_last"]].max(axis=1)
    holds = ranks["set_last"] == n_nodes
    size = ranks["set_first"].where(holds, n_nodes - ranks["set_last"])
    fixed = {name: credible_set_size(ranks[name].to_numpy(), holds.mean()) for name in RIVALS}
    return pd.Series(
        {"coverage": holds.mean(), "mean": size.mean(), "median": size.median()} | fixed
    )


def exponential_delays(network, source, rng):
    return arrival_times(network, source, rng.exponential(size=len(network.indices)))


def normal_delays(network, source, rng):
    return arrival_times(network, source, np.abs(rng.normal(4, 1, len(network.indices))))


def noisy_clocks(network, source, beta, rng, sigma, whole):
    errors = rng.normal(0, sigma, network.n_nodes)
    return si(network, source, beta, rng) + (np.rint(errors) if whole else errors)


SPREADS = {"exponential": exponential_delays, "normal": normal_delays} | {
    f"noise {sigma}{' rounded' * whole}": {"function": noisy_clocks, "sigma": sigma, "whole": whole}
    for whole in (False, True)
    for sigma in (0.5, 1, 2)
}


def unfitted(store: str, *files: str) -> None:
    def compare(title, networks, by=("network",), d_J=0, **grid):
        rows = trials(
            Path(store, title),
            networks,
            modification=["add", "hide"] if d_J else ["add"],
            d_J=d_J,
            seeds=100,
            methods=["pearson", "robust"],
            **grid,
        )["precision"]
        gain = (rows["robust"] - rows["pearson"]).groupby(list(by), sort=False)
        show(title, rows.groupby(list(by), sort=False).mean().assign(error=gain.sem()))

    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(30, 30))
    shapes = {"grid": grid, "tree": nx.random_labeled_tree(1000, seed=0)}
    shapes |= {"path": nx.path_graph(500), "karate": nx.karate_club_graph()}
    shapes |= {Path(file).name: file for file in files}
    compare("unmodified", shapes)
    for title, spread in SPREADS.items():
        compare(title, {"er": "er", "email": "email", "grid": grid}, spread=spread)
    extremes = [(0.1, 0.2), (1.0, 0.05), (0.75, 0.005), (0.5, 1.0)]
    compare("extremes", {"er": "er", "grid": grid}, ("network", "beta", "r"), beta_and_r=extremes)
    compare("modified", shapes, ("network", "modification"), 0.2, beta_and_r=BETA_AND_R[1:2])


if __name__ == "__main__":
    {"paper": paper, "unfitted": unfitted}[sys.argv[1]](*sys.argv[2:])
