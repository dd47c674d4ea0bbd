"""Influence and spreaders, beside CyNetDiff, PyNetIM and networkx."""

import array
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.cases import Case, Race
from spreadlab.inputs.networks import as_network
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.pickers import PICKERS
from spreadlab.tasks.influence.spreading import models
from spreadlab.tasks.influence.spreading.rankings import INFLUENCES
from spreadlab.tasks.influence.spreading.reach import reaches

RUNS, SPREADERS = 1000, 50
NETWORKS = {
    "sf": "sf",
    "sw": "sw",
    "mesh": "mesh",
    "email": "email",
    "BA 30,000": {"name": "ba", "N": 30_000},
    "BA 1,000,000": {"name": "ba", "N": 1_000_000},
}
rng = np.random.default_rng


def influence(name: str, scratch: Path) -> Race:
    """CyNetDiff makes ten runs from each of 500 nodes, where we make 1,000 from each node."""
    from cynetdiff.models import IndependentCascadeModel

    network = as_network(NETWORKS[name])
    infection = models.infection_at(1.5, network)
    lists = (array.array("I", each.tolist()) for each in (network.indptr[:-1], network.indices))
    model = IndependentCascadeModel(*lists, activation_prob=infection, rng=0)
    nodes = rng(0).choice(network.n_nodes, 500, replace=False).tolist()

    def cynetdiff() -> None:
        for node in nodes:
            model.compute_marginal_gains([node], [], 10)

    ours = partial(INFLUENCES["sir"], network, rng(0), infection=infection)
    rivals = {"CyNetDiff": (cynetdiff, 10 * len(nodes) / (RUNS * network.n_nodes))}
    return Race(partial(ours, runs=RUNS), rivals, warm_up=partial(ours, runs=1))


def best_set(network: Network) -> np.ndarray:
    return PICKERS["best_set"](network, SPREADERS, rng(0))


def imm(network: Network) -> partial[np.ndarray]:
    from pynetim import IMGraph
    from pynetim.algorithms import IMMAlgorithm

    arcs = list(
        zip(network.incoming.indices.tolist(), network.incoming.owners.tolist(), strict=True)
    )
    chances = models.weighted_cascade(network).chances.tolist()
    graph = IMGraph(arcs, weights=chances, directed=True, renumber=False)

    def run() -> np.ndarray:
        return np.array(list(IMMAlgorithm(graph, "IC", epsilon=0.1, random_seed=0).run(SPREADERS)))

    return partial(run)


def spreaders(name: str, scratch: Path) -> Race:
    """Speed counts only at equal reach, so the case fails if ours is under 0.99 of IMM's."""
    network = as_network(NETWORKS[name])
    ours, theirs = partial(best_set, network), imm(network)
    reach = reaches(models.weighted_cascade(network), [ours(), theirs()], 10_000, rng(1))
    if (share := reach.mean[0, -1] / reach.mean[1, -1]) < 0.99:
        raise AssertionError(f"the best set reaches only {share:.3f} of what IMM's does")
    return Race(ours, {"PyNetIM's IMM": theirs})


def spreaders_alone(name: str, scratch: Path) -> Race:
    ours = partial(best_set, as_network(NETWORKS[name]))
    return Race(ours, warm_up=partial(best_set, as_network("er")))


def voterank(scratch: Path) -> Race:
    import networkx as nx

    network = as_network("sf")
    rival = partial(nx.voterank, network.to_networkx(), SPREADERS)
    return Race(partial(PICKERS["voterank"], network, SPREADERS, rng(0)), {"networkx": rival})


_INFLUENCE = "every node's SIR influence, 1,000 runs at 1.5 times the threshold, {}"
CASES = [
    *(
        Case(_INFLUENCE.format(name), "paper", partial(influence, name))
        for name in ("email", "sf", "sw", "mesh")
    ),
    Case(_INFLUENCE.format("BA 1,000,000"), "large", partial(influence, "BA 1,000,000")),
    *(
        Case(f"the best 50 spreaders, {name}", "paper", partial(spreaders, name))
        for name in ("email", "mesh", "BA 30,000")
    ),
    Case("the best 50 spreaders, BA 1,000,000", "large", partial(spreaders_alone, "BA 1,000,000")),
    Case("50 spreaders by VoteRank, sf", "paper", voterank),
]
