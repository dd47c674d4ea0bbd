import os

import networkx as nx
import numpy as np
import pytest
from graphs import graphs
from hypothesis import given
from hypothesis import strategies as st

import spreadlab as sl
from spreadlab.io.datasets import DATASETS
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.influence.competition.catching import catching_walks
from spreadlab.tasks.influence.competition.walk_cover import drafts, rehearse, walk_cover

PERSISTENCE = 0.8


def draft(network, k):
    return catching_walks(network, k, PERSISTENCE, np.maximum(network.degrees, 1) ** 0.75)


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
    assert_greedy(graph, draft(to_network(graph), 8))


@given(st.integers(0, 2**16))
def test_picks_follow_direction_and_strength(seed):
    graph = nx.gnp_random_graph(25, 0.15, seed=seed, directed=True)
    rng = np.random.default_rng(seed)
    nx.set_edge_attributes(graph, {arc: rng.lognormal() for arc in graph.edges}, "weight")
    assert_greedy(graph, draft(to_network(graph).read_as(weights="strength"), 8), "weight")


def test_picks_made_between_passes_gain_nearly_as_much():
    graph = nx.powerlaw_cluster_graph(300, 3, 0.5, seed=0)
    picks = draft(to_network(graph), 60)
    gains = [plain_gains(graph, picks[:turn]) for turn in range(60)]
    ours = sum(each[node] for each, node in zip(gains[8:], picks[8:], strict=True))
    assert ours == pytest.approx(sum(each.max() for each in gains[8:]), rel=0.01)


@given(graphs(), st.integers(0, 30))
def test_a_larger_k_adds_to_the_picks_until_all_nodes_are_in(graph, k):
    network = to_network(graph)
    every = draft(network, len(graph))
    assert sorted(every) == list(range(len(graph)))
    assert draft(network, min(k, len(graph))).tolist() == every[:k].tolist()


def test_a_rehearsal_is_even_between_equals_and_routs_the_worst_nodes():
    network = to_network(nx.star_graph(40))
    hub_first, leaves = rehearse(network, [np.array([0, 1]), np.array([1, 2])])
    assert hub_first == pytest.approx([50, 50])
    assert (leaves < 10).all()


def test_the_picker_takes_the_draft_with_the_best_worse_result():
    network = to_network(nx.powerlaw_cluster_graph(200, 2, 0.5, seed=0))
    candidates = drafts(network, 20)
    worse = rehearse(network, candidates).min(axis=1)
    assert worse.max() > worse.min()
    assert rehearse(network, [walk_cover(network, 20)]).min() == worse.max()


@pytest.mark.parametrize(("n", "k"), [(1, 1), (2, 1), (2, 2), (5, 5)])
def test_the_smallest_networks(n, k):
    for graph in (nx.empty_graph(n), nx.path_graph(n)):
        assert len(set(walk_cover(to_network(graph), k))) == k


@pytest.mark.slow
@pytest.mark.parametrize("network", ["sf", "sw", "facebook", "email"])
def test_it_beats_each_of_the_ten(network):
    if network in DATASETS and "SPREADLAB_DATA" not in os.environ:
        pytest.skip("needs the real networks")
    quietly = {"client": "serial", "progress": False, "sir_runs": 0}
    results = sl.compete(network, "walk_cover", challenger="walk_cover", **quietly)
    assert sl.standings(results).wins.sel(ranking="walk_cover") == 10
