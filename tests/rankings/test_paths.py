"""Closeness and betweenness where their short cuts could go wrong."""

import pickle
from collections import Counter

import networkx as nx
import numpy as np
import pytest

from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.influence.rankings import RANKINGS, SPLIT
from spreadlab.tasks.influence.rankings.folding import Folded, fold
from spreadlab.tasks.threads import on_threads


def dependencies(graph, source):
    """Brandes's δ, with the counts of paths as Python's unbounded integers."""
    before, distance = nx.predecessor(graph, source, return_seen=True)
    paths, delta = {source: 1}, Counter()
    outwards = sorted(distance, key=distance.get)[1:]
    for node in outwards:
        paths[node] = sum(paths[nearer] for nearer in before[node])
    for node in reversed(outwards):
        for nearer in before[node]:
            delta[nearer] += paths[nearer] / paths[node] * (1 + delta[node])
    del delta[source]
    return delta, max(paths.values())


def layers(width, count):
    """Each layer is fully linked to the next, so the paths multiply by `width` at each."""
    return nx.Graph(
        (width * layer + a, width * (layer + 1) + b)
        for layer in range(count - 1)
        for a in range(width)
        for b in range(width)
    )


@pytest.mark.parametrize(("count", "at_least"), [(100, 10**50), (1100, 10**650)], ids=["32", "64"])
def test_betweenness_with_more_paths_than_a_float_holds(count, at_least):
    graph = layers(4, count)
    # A detour of the same length puts one path next to all those.
    nx.add_path(graph, [0, *range(len(graph), len(graph) + count - 2), len(graph) - 1])
    network = to_network(graph)
    nodes = fold(network).core.labels.tolist()
    expected, most = np.zeros(len(nodes)), 0
    for source in nodes[:6]:
        delta, paths = dependencies(graph, source)
        expected, most = expected + [delta[node] for node in nodes], max(most, paths)
    assert most > at_least
    found = SPLIT["betweenness"].compute(network, range(6))
    np.testing.assert_allclose(found, expected, rtol=1e-11, atol=1e-200)


@pytest.mark.parametrize(
    ("name", "oracle"),
    [("closeness", nx.closeness_centrality), ("betweenness", nx.betweenness_centrality)],
)
def test_a_ring_with_trees_on_it(name, oracle):
    graph = nx.circular_ladder_graph(90)
    graph.add_edges_from((leaf, 5) for leaf in range(180, 260))
    nx.add_path(graph, [70, 260, 261, 262])
    expected = oracle(graph)
    found = SPLIT[name](to_network(graph))
    np.testing.assert_allclose(found, [expected[node] for node in sorted(graph)], rtol=1e-12)


@pytest.mark.parametrize("name", SPLIT)
def test_parts_give_the_same_bits_wherever_they_run(name, monkeypatch):
    pieces = [nx.cycle_graph(3), nx.gnm_random_graph(300, 500, seed=0), nx.lollipop_graph(5, 2)]
    network, split = to_network(nx.disjoint_union_all([*pieces, *pieces[::2] * 20])), SPLIT[name]
    in_one_part = split(network)
    parts_of = Folded.parts
    monkeypatch.setattr(Folded, "parts", lambda self, work: parts_of(self, 0))
    parts = split.parts(network)
    assert len(parts) > 3

    sent = (pickle.loads(pickle.dumps((split, network, part))) for part in parts)
    elsewhere = split.combine(network, [each.compute(copy, part) for each, copy, part in sent])
    assert (RANKINGS[name](network) == elsewhere).all()
    with on_threads(3):
        assert (split(network) == elsewhere).all()
    np.testing.assert_allclose(elsewhere, in_one_part, rtol=1e-13)


def test_only_the_two_core_is_searched():
    graph = nx.gnm_random_graph(300, 330, seed=0)
    assert sorted(fold(to_network(graph)).core.labels) == sorted(nx.k_core(graph, 2))
