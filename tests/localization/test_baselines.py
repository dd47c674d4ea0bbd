"""The baselines that ignore times, against their definitions in networkx and dense algebra."""

import math
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from graphs import graphs
from hypothesis import given
from hypothesis import strategies as st

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.localization.localize import LOCATORS
from spreadlab.tasks.localization.locators import rumor_centrality
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations


@st.composite
def snapshots(draw):
    """A graph, and whether each of some nodes is infected. At least one is."""
    graph, rng = draw(graphs(max_nodes=40)), np.random.default_rng(draw(st.integers(0, 2**16)))
    known = rng.permutation(len(graph))[: draw(st.sampled_from([len(graph), len(graph) // 2]))]
    infected = rng.random(len(known)) < draw(st.sampled_from([0.3, 0.7, 1]))
    infected[0] = True
    return graph, Observations.of_snapshot(known, infected)


def scored(name, graph, report):
    scores = LOCATORS[name](NetworkMap(to_network(graph)), [report])[0]
    return {node: value for node, value in enumerate(scores) if value > -np.inf}


def all_infected(graph):
    return Observations.of_snapshot(np.arange(len(graph)), np.ones(len(graph), bool))


def largest_group(graph, report):
    groups = nx.connected_components(graph.subgraph(report.observers.tolist()))
    return sorted(max(groups, key=lambda group: (len(group), -min(group))))


@given(snapshots())
def test_jordan(snapshot):
    graph, report = snapshot
    allowed = nx.restricted_view(graph, report.unreached.tolist(), [])
    to_infected = {
        node: [hops for other, hops in lengths.items() if other in report.observers]
        for node, lengths in nx.all_pairs_shortest_path_length(allowed)
    }
    most = max(map(len, to_infected.values()))
    expected = {node: -max(hops) for node, hops in to_infected.items() if len(hops) == most}
    assert scored("jordan", graph, report) == expected


@given(snapshots())
def test_rumor_centrality(snapshot):
    graph, report = snapshot
    group, expected = graph.subgraph(largest_group(graph, report)), {}
    for root in group:
        tree = nx.bfs_tree(group, root, sort_neighbors=sorted)
        sizes = [len(nx.descendants(tree, node)) + 1 for node in tree]
        expected[root] = math.log(math.factorial(len(tree)) // math.prod(sizes))
    assert scored("rumor_centrality", graph, report) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("seed", range(3))
def test_rumor_centrality_counts_the_orders_in_which_a_tree_can_be_infected(seed):
    tree, counts = nx.random_labeled_tree(7, seed=seed), np.zeros(7)
    for order in permutations(tree):
        counts[order[0]] += all(set(tree[order[i]]) & set(order[:i]) for i in range(1, 7))
    found = scored("rumor_centrality", tree, all_infected(tree))
    assert np.exp(list(found.values())) == pytest.approx(counts)


def test_rumor_centrality_refuses_too_much_work(monkeypatch):
    monkeypatch.setattr(rumor_centrality, "_MOST_WORK", 89)
    with pytest.raises(InputError, match="10 with 9 links among them are too many"):
        scored("rumor_centrality", nx.path_graph(10), all_infected(nx.path_graph(10)))


@given(snapshots())
def test_netsleuth(snapshot):
    graph, report = snapshot
    group = largest_group(graph, report)
    laplacian = nx.laplacian_matrix(graph, range(len(graph)), weight=None).toarray()
    _, vectors = np.linalg.eigh(laplacian[np.ix_(group, group)])
    expected = dict(zip(group, np.abs(vectors[:, 0]), strict=True))
    assert scored("netsleuth", graph, report) == pytest.approx(expected, abs=1e-9)


def test_netsleuth_converges_on_a_long_path():
    nodes = np.arange(1002)
    report = Observations.of_snapshot(nodes, (nodes > 0) & (nodes < 1001))
    sine = np.sin(np.pi * nodes[1:-1] / 1001) * math.sqrt(2 / 1001)
    found = scored("netsleuth", nx.path_graph(1002), report)
    assert list(found.values()) == pytest.approx(sine, abs=1e-8)


def test_earliest_scores_only_those_who_heard():
    report = Observations.of(np.array([4, 0, 2, 3]), np.array([7, 9, 7, np.nan]))
    assert scored("earliest", nx.path_graph(5), report) == {0: -2, 2: 0, 4: 0}
