import itertools
from fractions import Fraction

import networkx as nx
import numpy as np
import plain_spreading as plain
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.influence.gravity import gravity
from spreadlab.tasks.influence.pickers import PICKERS, best_set
from spreadlab.tasks.influence.pickers.cover import among, cover, memberships
from spreadlab.tasks.influence.spreading import models
from spreadlab.tasks.influence.spreading.reach import reaches
from spreadlab.tasks.influence.spreading.reverse_sets import FIRST, LARGE
from spreadlab.tasks.threads import on_threads

rng = np.random.default_rng


def plain_greedy(tie_order, k, worth):
    picked = []
    for _ in range(k):
        untaken = [node for node in tie_order.tolist() if node not in picked]
        picked.append(max(untaken, key=lambda node: worth(node, picked)))
    return picked


@given(plain.networks)
def test_voterank_by_its_definition(network):
    graph, n = plain.digraph(network), network.n_nodes

    def votes(node, picked):
        winners = (sum(graph.has_edge(each, voter) for each in picked) for voter in graph[node])
        abilities = (max(1 - Fraction(n, graph.size()) * count, 0) for count in winners)
        return sum(
            a for a, voter in zip(abilities, graph[node], strict=True) if voter not in picked
        )

    k = min(n, 8)
    expected = plain_greedy(rng(0).permutation(n), k, votes)
    assert PICKERS["voterank"](network, k, rng(0)).tolist() == expected


def test_voterank_is_that_of_networkx():
    graph = nx.barabasi_albert_graph(300, 3, seed=1)
    assert PICKERS["voterank"](to_network(graph), 8, rng(0)).tolist() == nx.voterank(graph, 8)


@given(plain.networks)
def test_degree_discount_by_its_definition(network):
    graph, n = plain.digraph(network), network.n_nodes

    def worth(node, picked):
        d, t = graph.out_degree(node), sum(graph.has_edge(each, node) for each in picked)
        return d - 2 * t - (d - t) * t * 0.02

    picked = PICKERS["degree_discount"](network, n, rng(0), infection=0.02)
    assert picked.tolist() == plain_greedy(rng(0).permutation(n), n, worth)


@given(plain.networks, st.integers(1, 4))
def test_gravity_by_its_definition(network, radius):
    graph = network.to_networkx()
    shell = nx.core_number(graph)
    expected = [
        sum(shell[node] * shell[other] / d**2 for other, d in within.items() if d)
        for node, within in nx.all_pairs_shortest_path_length(graph, radius)
    ]
    assert gravity(network, rng(0), radius=radius) == pytest.approx(expected)


def as_sample(sets):
    flagged = (
        node | FIRST * (not place) | LARGE * large
        for nodes, large in sets
        for place, node in enumerate(nodes)
    )
    return np.fromiter(flagged, np.uint32)


@pytest.mark.parametrize("weight", [1, 3])
@pytest.mark.parametrize("seed", range(5))
def test_cover_is_the_plain_greedy_one(weight, seed):
    stream, n = rng(seed), 300
    # The first hundred nodes fill the shortlist, and are worth little once one of them is picked.
    sets = [(set(range(100)), True)] * 9
    sets += [
        (set(stream.choice(n, size).tolist()), size > 4)
        for size in stream.integers(1, 6, 150).tolist()
    ]
    sample, worth, tie_order = as_sample(sets), stream.integers(2, 4, n), stream.permutation(n)

    def hits(node, picked):
        fresh = [large for nodes, large in sets if node in nodes and nodes.isdisjoint(picked)]
        return [fresh.count(False), fresh.count(True)]

    nodes, counted, _ = cover(sample, memberships(sample, n), weight, worth, 6, tie_order)
    expected = plain_greedy(tie_order, 6, lambda *at: worth[at[0]] * np.dot(hits(*at), [1, weight]))
    assert nodes.tolist() == expected
    assert counted.tolist() == [hits(node, expected[:place]) for place, node in enumerate(expected)]


def test_a_sample_loses_nodes_and_keeps_its_sets_apart():
    sample = as_sample([([1, 2, 4], False), ([3], False), ([0, 5], True), ([7, 6], False)])
    left = as_sample([([2, 4], False), ([0], True), ([6], False)])
    assert among(sample, np.arange(8) % 2 == 0).tolist() == left.tolist()


@pytest.mark.parametrize("spread", models.SPREADS)
def test_the_best_set_against_exhaustive_search(spread):
    sets = [each for k in (1, 2, 3) for each in itertools.combinations(range(8), k)]
    settings, shares = {"infection": 0.4} if spread == "sir" else {}, []
    for seed, directed in enumerate([False, True] * 3):
        graph = nx.gnm_random_graph(8, 11 if directed else 6, seed=seed, directed=directed)
        contagion = models.SPREADS[spread](to_network(graph), **settings)
        picked = best_set.find_best_set(contagion, 3, rng(0)).nodes.tolist()
        exact = dict(zip(map(frozenset, sets), plain.exact_reaches(contagion, sets), strict=True))
        for k in (1, 2, 3):
            ours = exact[frozenset(picked[:k])]
            best_step = max(exact[frozenset([*picked[: k - 1], node])] for node in range(8))
            assert ours >= 0.99 * best_step
            shares.append(ours / max(reach for each, reach in exact.items() if len(each) == k))
    # Greedy picks are sure of only 1 − 1/e of the best, but as a rule come far closer.
    assert min(shares) >= 1 - 1 / np.e
    assert np.mean(shares) >= 0.98


def test_the_best_set_spares_a_hub_whose_neighbours_are_taken():
    graph = nx.DiGraph([(hub, leaf) for hub in (0, 1) for leaf in range(3, 23)])
    graph.add_edges_from((2, leaf) for leaf in range(23, 33))
    picked = PICKERS["best_set"](to_network(graph), 2, rng(0), spread="sir", infection=0.9)
    assert picked[0] in (0, 1)
    assert picked[1] == 2


@pytest.mark.parametrize("name", PICKERS)
@pytest.mark.parametrize(
    "graph", [nx.empty_graph(3), nx.karate_club_graph(), nx.gn_graph(9, seed=1)]
)
def test_a_picker_can_take_every_node_and_threads_change_nothing(name, graph):
    network = to_network(graph)
    picked = PICKERS[name](network, len(graph), rng(0)).tolist()
    assert sorted(picked) == list(range(len(graph)))
    with on_threads(3):
        assert PICKERS[name](network, len(graph), rng(0)).tolist() == picked


def test_above_the_threshold_each_giant_gets_a_pick_and_then_what_they_miss():
    graph = nx.disjoint_union_all([nx.random_regular_graph(8, n, seed=1) for n in (2000, 1000)])
    graph.add_edges_from((3000, leaf) for leaf in range(3001, 3008))
    nodes = PICKERS["best_set"](to_network(graph), 3, rng(0), infection=0.9)
    assert nodes[0] < 2000 <= nodes[1] < 3000 <= nodes[2]


def test_a_search_that_is_short_of_room_drops_only_unlikely_nodes(monkeypatch):
    contagion = models.weighted_cascade(to_network(nx.gnm_random_graph(10_000, 30_000, seed=1)))
    roomy = best_set.find_best_set(contagion, 10, rng(0))
    monkeypatch.setattr(best_set, "_MOST_KEPT", 200_000)
    cramped = best_set.find_best_set(contagion, 10, rng(0))
    reach = reaches(contagion, [roomy.nodes, cramped.nodes], 10_000, rng(1)).mean[:, -1]
    assert cramped.settled
    assert reach[1] > 0.97 * reach[0]
    monkeypatch.setattr(best_set, "_MOST_DRAWN", 300_000)
    assert not best_set.find_best_set(contagion, 10, rng(0)).settled
