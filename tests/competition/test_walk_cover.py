import networkx as nx
import numpy as np
import pytest
from graphs import graphs
from hypothesis import given
from hypothesis import strategies as st

from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.influence.competition.walk_cover import PERSISTENCE, walk_cover


def plain_gains(graph, picked, weight=None):
    """Each node's gain, with the walks solved for by a dense inverse."""
    arcs = nx.to_numpy_array(graph, sorted(graph), weight=weight).T
    totals = arcs.sum(axis=1, keepdims=True)
    step = PERSISTENCE * arcs / np.where(totals, totals, 1)
    free = np.setdiff1d(range(len(graph)), picked)
    among_free = step[np.ix_(free, free)]
    green = np.linalg.inv(np.eye(len(free)) - among_free)
    visits = np.maximum(np.count_nonzero(arcs + arcs.T, axis=1), 1)[free] ** 0.75 @ green
    caught = green @ step[free][:, picked].sum(axis=1)
    gains = np.zeros(len(graph))
    gains[free] = visits * (1 - caught) * (1 - np.diag(among_free @ among_free))
    return gains


def assert_greedy(graph, picks, weight=None):
    """The kernel stops its passes early, so it may swap nodes of nearly equal gain."""
    for turn, node in enumerate(picks):
        gains = plain_gains(graph, picks[:turn], weight)
        assert gains[node] >= 0.95 * gains.max()


@given(graphs(min_nodes=8))
def test_each_pick_has_the_best_gain(graph):
    assert_greedy(graph, walk_cover(to_network(graph), 8))


@given(st.integers(0, 2**16))
def test_picks_follow_direction_and_strength(seed):
    graph = nx.gnp_random_graph(25, 0.15, seed=seed, directed=True)
    rng = np.random.default_rng(seed)
    nx.set_edge_attributes(graph, {arc: rng.lognormal() for arc in graph.edges}, "weight")
    assert_greedy(graph, walk_cover(to_network(graph).read_as(weights="strength"), 8), "weight")


def test_picks_made_between_passes_gain_nearly_as_much():
    graph = nx.powerlaw_cluster_graph(300, 3, 0.5, seed=0)
    picks = walk_cover(to_network(graph), 60)
    gains = [plain_gains(graph, picks[:turn]) for turn in range(60)]
    ours = sum(each[node] for each, node in zip(gains[8:], picks[8:], strict=True))
    assert ours == pytest.approx(sum(each.max() for each in gains[8:]), rel=0.01)


@given(graphs(), st.integers(0, 30))
def test_a_larger_k_adds_to_the_picks_until_all_nodes_are_in(graph, k):
    network = to_network(graph)
    every = walk_cover(network, len(graph))
    assert sorted(every) == list(range(len(graph)))
    assert walk_cover(network, min(k, len(graph))).tolist() == every[:k].tolist()
