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
from spreadlab.tasks.influence.pickers.cover import cover
from spreadlab.tasks.influence.spreading import models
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


@pytest.mark.parametrize("by_size", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_cover_is_the_plain_greedy_one(by_size, seed):
    stream, n = rng(seed), 300
    # The first hundred nodes fill the shortlist, and are worth little once one of them is picked.
    sets = [set(range(100))] * 9
    sets += [set(stream.choice(n, stream.integers(1, 6)).tolist()) for _ in range(150)]
    sample = np.array([entry for each in sets for entry in (len(each), *each)], np.uint32)

    def gain(node, picked):
        fresh = (each for each in sets if node in each and each.isdisjoint(picked))
        return sum(len(each) if by_size else 1 for each in fresh)

    tie_order = stream.permutation(n)
    nodes, touched = cover(sample, by_size, 6, tie_order)
    assert nodes.tolist() == plain_greedy(tie_order, 6, gain)
    assert touched == sum(gain(node, nodes[:place]) for place, node in enumerate(nodes))


@pytest.mark.parametrize("spread", models.SPREADS)
def test_the_best_set_against_exhaustive_search(spread):
    sets = [each for k in (1, 2, 3) for each in itertools.combinations(range(8), k)]
    settings, shares = {"infection": 0.4} if spread == "sir" else {}, []
    for seed, directed in enumerate([False, True] * 3):
        graph = nx.gnm_random_graph(8, 11 if directed else 6, seed=seed, directed=directed)
        contagion = models.SPREADS[spread](to_network(graph), **settings)
        picked = best_set.search(contagion, 3, rng(0)).nodes.tolist()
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


def test_a_search_that_runs_out_of_room_says_how_far_it_got(monkeypatch):
    contagion = models.weighted_cascade(to_network(nx.random_regular_graph(4, 5000, seed=1)))
    monkeypatch.setattr(best_set, "_MOST_ENTRIES", 300_000)
    assert 0 < best_set.search(contagion, 5, rng(0)).confirmed < best_set.CONFIRMED
