"""Prints the tables of docs/how-it-works/robust.md.

    python -m research.evaluate_robust paper|reports|snapshots|others [SEEDS]

The trials come from random streams that nothing was fitted on or chosen by.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
from tqdm import trange

from spreadlab.inputs.networks import as_network
from spreadlab.tasks.graph.generators import MODELS
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.build import connected
from spreadlab.tasks.localization.localize import LOCATORS
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.locators.robust import credible_set
from spreadlab.tasks.localization.observations import Observations
from spreadlab.tasks.localization.perturb import MODIFICATIONS
from spreadlab.tasks.localization.propagate import delays, observer_count, si
from spreadlab.tasks.localization.score import score
from spreadlab.tasks.streams import stream

BETA_AND_R = [(0.5, 0.1), (0.75, 0.2), (0.95, 0.3)]
MAPS = [("none", 0), *product(["add", "hide", "fluctuate"], [0.2, 0.4, 0.6])]
RIVALS = ["lptva", "gmla", "pearson"]
BASELINES = ["jordan", "rumor_centrality", "netsleuth"]
BINS = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 1]

Rng = np.random.Generator


class Trial(NamedTuple):
    setting: dict[str, object]
    report: Observations
    source: int


Trials = Callable[[Network, Rng], Iterator[tuple[Network, list[Trial]]]]


def run(
    networks: Mapping[str, object], trials: Trials, rivals: Iterable[str], seeds: int
) -> pd.DataFrame:
    """A row for each trial: its setting, each method's precision, and what `robust` claimed."""
    fixed = {
        name: connected(as_network(given)) for name, given in networks.items() if name not in MODELS
    }
    rows = []
    for seed, name in ((seed, name) for seed in trange(seeds, disable=None) for name in networks):
        rng = stream("judging robust", trials.__name__, name, seed)
        network = fixed[name] if name in fixed else connected(MODELS[name](rng))
        for seen, batch in trials(network, rng):
            on_map, reports = NetworkMap(seen), [trial.report for trial in batch]
            found = {method: LOCATORS[method](on_map, reports) for method in [*rivals, "robust"]}
            for i, (setting, _, source) in enumerate(batch):
                hits = {method: score(found[method][[i]], source)[0][0] for method in found}
                likely = credible_set(found["robust"][i], 0.9)
                claims = {"claimed": np.exp(found["robust"][i].max()), "held": source in likely}
                rows.append({"network": name, **setting, **hits, **claims, "size": len(likely)})
    return pd.DataFrame(rows)


def show(rows: pd.DataFrame, rivals: list[str], *groupings: list[str]) -> None:
    """The best rival is picked afresh in each setting, on these same trials."""
    setting = list(rows.columns[: rows.columns.get_loc(rivals[0])])
    winner = rows.groupby(setting)[rivals].transform("mean").to_numpy().argmax(axis=1)
    rows = rows.assign(best=rows[rivals].to_numpy()[np.arange(len(rows)), winner], all="all")
    for grouping in [*groupings, ["all"]]:
        groups = rows.assign(gain=rows.robust - rows.best).groupby(grouping, sort=False)
        table = groups[[*rivals, "best", "robust", "claimed", "held"]].mean()
        table["misses"] = (1 - table.robust) / (1 - table.best)
        table["error"], table["size"] = groups.gain.sem(), groups["size"].median()
        print(table.round(3).to_string(), end="\n\n")
    bins = rows.groupby(pd.cut(rows.claimed, BINS), observed=True)
    print(bins[["claimed", "robust"]].mean().assign(trials=bins.size()).round(3).to_string())
    thirds = rows.groupby("network").claimed.transform(lambda p: pd.qcut(p, 3, labels=False))
    print((rows.claimed - rows.robust).groupby([rows.network, thirds]).mean().unstack().round(3))


def watched(network: Network, r: float, rng: Rng) -> tuple[int, np.ndarray]:
    """A source, and observers."""
    observers = rng.permutation(network.n_nodes)[: max(observer_count(network.n_nodes, r), 4)]
    return int(rng.integers(network.n_nodes)), observers


def on_wrong_maps(network: Network, rng: Rng) -> Iterator[tuple[Network, list[Trial]]]:
    for modification, d_J in MAPS:
        batch = []
        for beta, r in BETA_AND_R:
            source, observers = watched(network, r, rng)
            report = Observations.of(
                observers, si(network, source, beta, rng)[observers], beta=beta
            )
            batch.append(Trial({"map": modification, "d_J": d_J, "beta": beta}, report, source))
        yield MODIFICATIONS[modification](network, d_J, rng) if d_J else network, batch


def with_slips(network: Network, rng: Rng) -> Iterator[tuple[Network, list[Trial]]]:
    """Steps are days, and β is not told."""
    for r in (0.2, 1):
        source, observers = watched(network, r, rng)
        times = si(network, source, 0.5, rng)[observers]
        told = {
            "exact": times,
            "one a year early": times - 365 * (np.arange(len(times)) == 0),
            "blanks": np.where((rng.random(len(times)) < 0.4) | (times == 0), np.nan, times),
            "incubation": np.rint(times + rng.lognormal(np.log(5), 0.4, len(times))),
        }
        reports = {name: Observations.of(observers, each) for name, each in told.items()}
        yield network, [Trial({"r": r, "times": name}, reports[name], source) for name in told]


def of_snapshots(network: Network, rng: Rng) -> Iterator[tuple[Network, list[Trial]]]:
    """Everybody's state, after the step in which a tenth are infected."""
    for beta in (0.2, 0.5):
        source, observers = watched(network, 1, rng)
        times = si(network, source, beta, rng)[observers]
        report = Observations.of_snapshot(observers, times <= np.quantile(times, 0.1))
        yield network, [Trial({"beta": beta}, report, source)]


def of_other_spreads(network: Network, rng: Rng) -> Iterator[tuple[Network, list[Trial]]]:
    """A fifth of the nodes watch, and β is not told."""
    source, observers = watched(network, 0.2, rng)
    steps = si(network, source, 0.75, rng)
    spreads = {
        "SI, 0.75": steps,
        "SI, 0.1": si(network, source, 0.1, rng),
        "exponential": delays(network, source, 1, rng),
        "gamma, 4 ± 2": delays(network, source, 1, rng, distribution="gamma", mean=4, sd=2),
        "normal, 4 ± 1": delays(network, source, 1, rng, distribution="normal", mean=4, sd=1),
        "clocks off by 1": steps + rng.normal(0, 1, len(steps)),
    }
    reports = {name: Observations.of(observers, each[observers]) for name, each in spreads.items()}
    yield network, [Trial({"spread": name}, reports[name], source) for name in spreads]


def named(*names: str) -> dict[str, object]:
    return dict(zip(names, names, strict=True))


def paper(seeds: int = 40) -> None:
    rows = run(named("er", "ba", "facebook", "email", "california"), on_wrong_maps, RIVALS, seeds)
    show(rows, RIVALS, ["network"], ["map"], ["beta"])


def reports(seeds: int = 30) -> None:
    rows = run(named("er", "ba", "email"), with_slips, ["pearson"], seeds)
    show(rows, ["pearson"], ["r", "times"])


def snapshots(seeds: int = 200) -> None:
    rows = run(named("er", "ba", "email"), of_snapshots, BASELINES, seeds)
    show(rows, BASELINES, ["network", "beta"])


def others(seeds: int = 40) -> None:
    shapes = {"grid": nx.grid_2d_graph(30, 30), "tree": nx.random_labeled_tree(1000, seed=0)}
    rows = run(named("er", "ba", "email") | shapes, of_other_spreads, ["pearson"], seeds)
    show(rows, ["pearson"], ["spread"], ["network"])


if __name__ == "__main__":
    tables = {table.__name__: table for table in (paper, reports, snapshots, others)}
    tables[sys.argv[1]](*map(int, sys.argv[2:]))
