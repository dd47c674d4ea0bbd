"""Influence and spreaders, beside CyNetDiff, PyNetIM and networkx."""

import array
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Literal

import networkx as nx
import numpy as np

from benchmarks.cases import Case, Race
from benchmarks.rankings import lattice, random_graph
from spreadlab.inputs.networks import as_network
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.graph.network import Arcs, Network
from spreadlab.tasks.influence.pickers import PICKERS
from spreadlab.tasks.influence.spreading.models import SPREADS, Contagion
from spreadlab.tasks.influence.spreading.rankings import INFLUENCES
from spreadlab.tasks.influence.spreading.reach import reaches

RUNS, SPREADERS = 1000, 50
rng = np.random.default_rng


def one_way(network: Network) -> Network:
    """Each link leads one way, by the toss of a coin."""
    ends = rng(0).permuted(network.edges, axis=1).T
    return Network.from_edges(network.n_nodes, *ends, given=Arcs(*ends, declared=True))


NETWORKS = {
    **{name: partial(as_network, name) for name in ("email", "sf", "sw", "mesh")},
    "ring lattice 10,000": lambda: to_network(nx.circulant_graph(10_000, [1, 2])),
    "100 x 100 grid": lambda: lattice(100, 100),
    "directed ER 10,000": lambda: one_way(random_graph(10_000, 50_000)),
    "BA 30,000": lambda: as_network({"name": "ba", "N": 30_000}),
    "ER 1,000,000": lambda: random_graph(1_000_000, 5_000_000),
    "directed ER 1,000,000": lambda: one_way(random_graph(1_000_000, 5_000_000)),
}


def cynetdiff(contagion: Contagion, nodes: list[int]) -> Callable[[], object]:
    """Ten runs from each of the nodes."""
    from cynetdiff.models import IndependentCascadeModel, LinearThresholdModel

    by_source = contagion.network.incoming.to_scipy(contagion.chances).T.tocsr()
    lists = [array.array("I", each.tolist()) for each in (by_source.indptr[:-1], by_source.indices)]
    chances = array.array("f", by_source.data.tolist())
    if contagion.exclusive:
        model = LinearThresholdModel(*lists, influence=chances, rng=0)
    else:
        model = IndependentCascadeModel(*lists, activation_probs=chances, rng=0)
    return lambda: [model.compute_marginal_gains([node], [], 10) for node in nodes]


def influence(name: str, spread: str, scratch: Path) -> Race:
    """A million nodes get 128 runs, which is scaled up."""
    network = NETWORKS[name]()
    runs, starts = (RUNS, 500) if network.n_nodes < 10**6 else (128, 10)
    rival = cynetdiff(SPREADS[spread](network), rng(0).choice(network.n_nodes, starts).tolist())
    ours = partial(INFLUENCES[spread], network, rng(0))
    rivals = {"CyNetDiff": (rival, 10 * starts / (RUNS * network.n_nodes))}
    return Race(partial(ours, runs=runs), rivals, runs / RUNS, partial(ours, runs=1))


def imm(contagion: Contagion) -> Callable[[], np.ndarray]:
    from pynetim import IMGraph
    from pynetim.algorithms import IMMAlgorithm

    links, model = contagion.network.incoming, "LT" if contagion.exclusive else "IC"
    arcs = list(zip(links.indices.tolist(), links.owners.tolist(), strict=True))
    graph = IMGraph(arcs, weights=contagion.chances.tolist(), directed=True, renumber=False)
    return lambda: np.array(
        list(IMMAlgorithm(graph, model, epsilon=0.1, random_seed=0).run(SPREADERS))
    )


def best_set(network: Network, spread: str) -> np.ndarray:
    return PICKERS["best_set"](network, SPREADERS, rng(0), spread=spread)


def spreaders(name: str, spread: str, scratch: Path) -> Race:
    """Speed counts only at equal reach, so the case fails if ours is under 0.99 of IMM's."""
    contagion = SPREADS[spread](network := NETWORKS[name]())
    ours, theirs = partial(best_set, network, spread), imm(contagion)
    reach = reaches(contagion, [ours(), theirs()], 10_000, rng(1))
    if (share := reach.mean[0, -1] / reach.mean[1, -1]) < 0.99:
        raise AssertionError(f"the best set reaches only {share:.3f} of what IMM's does")
    return Race(ours, {"PyNetIM's IMM": theirs})


def spreaders_alone(name: str, spread: str, scratch: Path) -> Race:
    ours = partial(best_set, NETWORKS[name](), spread)
    return Race(ours, warm_up=partial(best_set, as_network("er"), spread))


def voterank(scratch: Path) -> Race:
    network = as_network("sf")
    rival = partial(nx.voterank, network.to_networkx(), SPREADERS)
    return Race(partial(PICKERS["voterank"], network, SPREADERS, rng(0)), {"networkx": rival})


def cases(
    race: Callable[..., Race],
    size: Literal["paper", "large"],
    names: list[str],
    spreads: Iterable[str],
) -> list[Case]:
    work = "every node's influence, 1,000 runs" if race is influence else "the best 50 spreaders"
    words = {"sir": "SIR at 1.5 times the threshold", "threshold": "linear threshold"}
    return [
        Case(
            f"{work}, {words.get(spread, 'weighted cascade')}, {name}",
            size,
            partial(race, name, spread),
        )
        for name in names
        for spread in spreads
    ]


CASES = [
    *cases(influence, "paper", ["email", "sf", "sw", "mesh"], ["sir"]),
    *cases(influence, "paper", ["directed ER 10,000"], SPREADS),
    *cases(influence, "large", ["ER 1,000,000", "directed ER 1,000,000"], SPREADS),
    *cases(spreaders, "paper", ["email", "ring lattice 10,000"], SPREADS),
    *cases(spreaders, "paper", ["100 x 100 grid", "BA 30,000"], ["weighted_cascade"]),
    *cases(spreaders_alone, "large", ["ER 1,000,000"], ["weighted_cascade", "sir"]),
    Case("50 spreaders by VoteRank, sf", "paper", voterank),
]
