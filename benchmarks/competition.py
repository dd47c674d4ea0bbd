"""Matches through `sl.compete` and the command line, and SIR beside NDlib."""

import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

import spreadlab as sl
from benchmarks.cases import Case, Race, command
from spreadlab.inputs.networks import as_network
from spreadlab.tasks.influence.competition.protocols import Protocol
from spreadlab.tasks.influence.competition.sir import sir
from spreadlab.tasks.influence.competition.walk_cover import walk_cover

RANDOM = {"name": "rand", "N": 10_000}
UPDATES = 140e6

_stores = itertools.count()


def updates(
    make: Callable[[], Any], scratch: Path, *, repeats: int = 1, matches: int = 90, **options: Any
) -> Race:
    """A unit is 140 million visits to an agent, in real matches: spare lanes do not count."""
    network, rng = as_network(make()), np.random.default_rng(0)
    nodes = pd.Index(network.labels, tupleize_cols=False)
    given = {f"ranking {i}": pd.Series(rng.random(network.n_nodes), nodes) for i in range(10)}
    run = partial(
        sl.compete, rankings=given, sir_runs=0, client="serial", progress=False, **options
    )
    sweeps = options.get("sweeps", Protocol.sweeps)
    return Race(
        partial(run, {"network": network}, repeats=repeats),
        units=repeats * matches * sweeps * network.n_nodes / UPDATES,
        warm_up=partial(run, {"network": network}, repeats=1, sweeps=1),
    )


def paper_contest(scratch: Path) -> Race:
    run = partial(sl.compete, client="serial", progress=False)
    return Race(
        partial(run, [RANDOM]),
        units=10 * 90 * Protocol.sweeps * RANDOM["N"] / UPDATES,
        warm_up=partial(run, [{"name": "rand", "N": 200}], repeats=1),
    )


def one_replay(scratch: Path) -> Race:
    return Race(partial(sl.replay, "mesh", "degree", "pagerank"))


def picking(n_nodes: int, scratch: Path) -> Race:
    network, small = (as_network({"name": "sf", "N": size}) for size in (n_nodes, 200))
    return Race(partial(walk_cover, network, n_nodes // 20), warm_up=partial(walk_cover, small, 10))


def weighted_random_graph() -> nx.Graph:
    graph, rng = as_network(RANDOM).to_networkx(), np.random.default_rng(0)
    nx.set_edge_attributes(graph, {link: rng.lognormal() for link in graph.edges}, "weight")
    return graph


def study_file(scratch: Path) -> Race:
    study = scratch / "study.toml"
    study.write_text('[competition]\nnetworks = ["sf"]\n')
    return Race(lambda: command("run", study, "--out", scratch / f"{next(_stores)}.zarr")())


def epidemics(n_nodes: int, scratch: Path, runs: int = 10) -> Race:
    """NDlib's nodes recover at random, after the same mean of ten steps."""
    from ndlib.models.epidemics import SIRModel
    from ndlib.models.ModelConfig import Configuration

    network, protocol = as_network({"name": "rand", "N": n_nodes}), Protocol()
    graph, nodes, rng = network.to_networkx(), np.arange(n_nodes), np.random.default_rng(0)
    seeds = np.argsort(-network.degrees, kind="stable")[: n_nodes // 20].tolist()

    def ours() -> None:
        for _ in range(runs):
            sir(network, network.degrees, protocol, nodes, rng)

    def ndlib() -> None:
        model, settings = SIRModel(graph, seed=0), Configuration()
        settings.add_model_parameter("beta", protocol.sir_infection)
        settings.add_model_parameter("gamma", 1 / protocol.sir_duration)
        settings.add_model_initial_configuration("Infected", seeds)
        model.set_initial_status(settings)
        while True:
            counts = model.iteration(node_status=False)["node_count"]
            if counts[1] == 0 or counts[2] >= protocol.sir_stop * n_nodes:
                return

    return Race(ours, {"NDlib": (ndlib, 1)}, units=runs)


def _updates(shape: str, size: Any, make: Callable[[], Any], **options: Any) -> Case:
    return Case(f"140 million agent updates, {shape}", size, partial(updates, make, **options))


CASES = [
    Case(
        "140 million agent updates, G(10,000, 50,122), all of `sl.compete`", "paper", paper_contest
    ),
    _updates("G(10,000, 50,122), matches alone", "paper", lambda: RANDOM, repeats=3),
    _updates("the same, stated rule", "paper", lambda: RANDOM, rule="stated"),
    _updates("the same, complex polling", "paper", lambda: RANDOM, polling="complex"),
    _updates("the same, polled by strength", "paper", weighted_random_graph, weights="strength"),
    _updates(
        "the same, one challenger",
        "paper",
        lambda: RANDOM,
        repeats=3,
        matches=18,
        challenger="ranking 0",
    ),
    _updates("`sf` of 300 nodes", "small", lambda: {"name": "sf", "N": 300}, repeats=10),
    _updates("a grid of 10,000", "paper", partial(nx.grid_2d_graph, 100, 100)),
    _updates("a path of 10,000", "paper", partial(nx.path_graph, 10_000)),
    _updates("dense, G(2,000, 0.25)", "paper", lambda: {"name": "er", "N": 2000, "k": 500}),
    _updates("`slashdot`", "large", lambda: "slashdot"),
    _updates("`ba` of 300,000", "large", lambda: {"name": "ba", "N": 300_000}, sweeps=250),
    Case("`walk_cover`, 500 of `sf` of 10,000", "paper", partial(picking, 10_000)),
    Case("`sl.replay` on `mesh`", "paper", one_replay),
    Case("`spreadlab run`, the ten on `sf`, 900 matches", "paper", study_file),
    *(
        Case(f"one SIR run, `rand` of {n_nodes:,}", size, partial(epidemics, n_nodes))
        for n_nodes, size in [(500, "small"), (10_000, "paper"), (100_000, "large")]
    ),
]
