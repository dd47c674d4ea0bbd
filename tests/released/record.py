"""What each built-in gives, by the public interface alone, so that any release can run this.

python tests/released/record.py pins [NAME ...]    # pins what has no pin yet, and these afresh
python tests/released/record.py store              # writes format-N.zip, in its release's format
"""

import json
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import spreadlab as sl

HERE = Path(__file__).parent
QUIETLY = {"client": "serial", "progress": False}
ER, SF = {"name": "er", "N": 80}, {"name": "sf", "N": 120}
WRONG_MAP = {"beta": 0.5, "r": 0.2, "modification": "hide", "d_J": 0.2}
RANKINGS = [*sl.TEN, "local_centrality", "clusterrank", "k_shell_distance", "random"]
RANKINGS += ["gravity", "sir", "weighted_cascade", "threshold"]


def links(network):
    """Sums that move if any link does."""
    tails, heads = network.edges.astype(np.int64).T
    return [network.n_nodes, network.n_edges, tails.sum(), heads.sum(), (tails * heads).sum()]


def model(name):
    return links(sl.simulate({"name": name, "N": 600}, seed=3).network)


def spread(name):
    return sl.simulate(ER, spread=name, beta=0.4, seed=3).arrival


def delays(name):
    spread = {"name": "delays", "distribution": name, "sd": 1}
    return sl.simulate(ER, spread=spread, seed=3).arrival


def modification(name):
    trials = (sl.simulate(each, modification=name, d_J=0.2, seed=3) for each in (ER, "ba"))
    return [links(trial.modified) for trial in trials]


def placement(name):
    return sl.simulate(ER, placement=name, r=0.2, seed=3).observers


def locator(name):
    ds = sl.sweep(ER, **WRONG_MAP | {"beta": [0.5, 1]}, seeds=12, methods=name, **QUIETLY)
    trial = sl.simulate(ER, **WRONG_MAP)
    scores = sl.locate(trial.modified, trial.observations, name, 0.5, quiet=True).score
    return [*ds["rank"].values.ravel(), *ds.precision.values.ravel(), *scores.sort_index()[:20]]


def snapshot(name):
    trial = sl.simulate(ER, beta=0.3, seed=3)
    infected = trial.arrival <= np.quantile(trial.arrival, 0.3)
    states = pd.DataFrame({"node": trial.network.labels, "infected": infected})
    return sl.locate(trial.network, states, name, quiet=True).score.sort_index()[infected]


def picker(name):
    return sl.spreaders(SF, 6, name, runs=20, seed=3, quiet=True).index


def ranking(name):
    return sl.centrality(SF, name, seed=3).values[::4]


def protocol(name):
    rankings = ["degree", "closeness", "k_shell"]
    ds = sl.compete(SF, rankings, protocol=name, repeats=2, sir_runs=2, sweeps=150, **QUIETLY)
    variables = ("coverage", "overlap", "sir_time", "sir_coverage")
    return np.concatenate([ds[variable].values.ravel() for variable in variables])


CASES = {
    f"{result.__name__} {name}": partial(result, name)
    for result, names in {
        model: ["er", "ba", "rand", "mesh", "sw", "sf"],
        spread: ["si", "sir"],
        delays: ["exponential", "gamma", "normal"],
        modification: ["add", "hide", "hide_connected", "fluctuate"],
        placement: ["random", "coverage", "k_median", "degree"],
        locator: ["lptva", "gmla", "pearson", "trbs", "robust", "effective_distance", "earliest"],
        snapshot: ["robust", "jordan", "rumor_centrality", "netsleuth"],
        picker: ["voterank", "degree_discount", "best_set", "walk_cover"],
        ranking: RANKINGS,
        protocol: ["fair", "stated", "published"],
    }.items()
    for name in names
}


def near_early(network, observers, times):
    early = np.zeros(network.n_nodes)
    early[observers[np.argsort(times, kind="stable")[:5]]] = 1
    return network.to_scipy() @ early


GRID = {
    "networks": [ER, {"name": "ba", "N": 60}],
    "beta": [0.9, 0.5],
    "modification": ["add", "hide_connected"],
    "d_J": [0, 0.2, 0.8],
    "seeds": 6,
    "methods": ["gmla", "pearson", "robust", near_early],
}
LATER_GRID = {"networks": [ER], "beta": 0.5, "d_J": 0.1, "seeds": [0, 7], "methods": "lptva"}
CONTEST = {
    "networks": [SF],
    "rankings": ["degree", "pagerank", "random"],
    "protocol": ["fair", "published"],
    "repeats": 3,
    "sir_runs": 2,
    "sweeps": 100,
}


def write_pins(*renewed):
    pins = json.loads((HERE / "pins.json").read_text())
    for name in [*renewed, *(CASES.keys() - pins.keys())]:
        pins[name] = np.ravel(CASES[name]()).tolist()
    rows = (f"{json.dumps(name)}: {json.dumps(pins[name])}" for name in CASES)
    (HERE / "pins.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")


def write_store():
    """Grown once, so that it has holes and an axis out of order."""
    with tempfile.TemporaryDirectory() as store:
        sl.run({"localization": GRID, "competition": CONTEST}, store=store, **QUIETLY)
        results = sl.run({"localization": LATER_GRID}, store=store, **QUIETLY)
        name = f"format-{results.localization.attrs['format_version']}"
        shutil.make_archive(str(HERE / name), "zip", store)


if __name__ == "__main__":
    {"pins": write_pins, "store": write_store}[sys.argv[1]](*sys.argv[2:])
