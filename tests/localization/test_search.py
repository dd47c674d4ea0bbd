import networkx as nx
import numpy as np
import pytest
from graphs import graphs, rich_graphs
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from spreadlab.tasks.graph import paths, search
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.jit.lanes import WIDTH


def check_against_scipy(network, sources):
    expected = shortest_path(network.to_scipy(), unweighted=True, indices=sources)
    reached = np.isfinite(expected)
    found = search.distances(network, sources)
    assert np.array_equal(found, np.where(reached, expected, search.UNREACHED))
    totals = search.totals(network, sources)
    assert np.array_equal(totals.reached, reached.sum(axis=0))
    assert np.array_equal(totals.distance, expected.sum(axis=0, where=reached))
    assert np.array_equal(totals.farthest, expected.max(axis=0, where=reached, initial=0))


@given(graphs(max_nodes=90), st.integers(1, 140), st.integers(0, 99))
def test_any_sources_even_repeated(graph, count, seed):
    sources = np.random.default_rng(seed).integers(len(graph), size=count)
    check_against_scipy(to_network(graph), sources)


@pytest.mark.parametrize(
    "graph",
    [
        nx.path_graph(700),
        nx.convert_node_labels_to_integers(nx.grid_2d_graph(20, 30)),
        nx.star_graph(200),
        nx.complete_graph(70),
        nx.lollipop_graph(40, 300),
        nx.empty_graph(1),
    ],
    ids=["path", "grid", "star", "complete", "lollipop", "one node"],
)
def test_every_node_as_a_source(graph):
    check_against_scipy(to_network(graph), np.arange(len(graph)))


@pytest.mark.parametrize("side", [0, 1], ids=["high diameter", "low diameter"])
def test_a_large_network_whole_and_in_blocks(side):
    n = 21_000
    network = to_network(nx.disjoint_union(nx.path_graph(n), nx.star_graph(n)))
    sources = side * n + np.random.default_rng(0).permutation(n)[:70]
    whole = search.distances(network, sources)
    expected = shortest_path(network.to_scipy(), unweighted=True, indices=sources)
    assert np.array_equal(whole, np.nan_to_num(expected, posinf=search.UNREACHED))
    assert np.array_equal(
        whole, np.vstack([rows for _, rows in search.distance_blocks(network, sources)])
    )


def test_no_sources():
    assert search.distances(to_network(nx.path_graph(3)), np.arange(0)).shape == (0, 3)


@given(rich_graphs(max_nodes=80))
def test_distances_by_direction_and_length_are_dijkstras_to_the_bit(case):
    _, network = case
    sources = np.arange(network.n_nodes).repeat(2)[::-1]
    expected = shortest_path(network.outgoing.to_scipy(network.outgoing.lengths), "D")[sources]
    np.testing.assert_array_equal(paths.distances(network.outgoing, sources), expected)
    found, finite = paths.totals(network, sources), np.where(expected < np.inf, expected, 0)
    assert found.reached.tolist() == (expected < np.inf).sum(axis=0).tolist()
    np.testing.assert_allclose([found.distance, found.farthest], [finite.sum(0), finite.max(0)])


@given(rich_graphs(max_nodes=40, weighted=True))
def test_only_links_on_no_shortest_path_are_detours(case):
    _, network = case
    whole = network.outgoing.to_scipy(network.outgoing.lengths).toarray()
    fewer = paths.without_detours(network).outgoing
    kept = fewer.to_scipy(fewer.lengths).toarray()
    is_shortest = whole == shortest_path(whole)
    assert np.array_equal(kept[is_shortest], whole[is_shortest])
    assert np.array_equal(kept[kept > 0], whole[kept > 0])
    if network.n_nodes <= WIDTH:  # Then every node is a hub.
        assert not kept[whole > shortest_path(whole) + 1e-6].any()


@pytest.mark.parametrize("shortest", [0.5, 1e-20])
def test_sources_far_apart_get_the_distances_that_they_get_alone(shortest):
    graph, rng = nx.ladder_graph(300), np.random.default_rng(0)
    lengths = [shortest, *rng.lognormal(size=graph.number_of_edges() - 1)]
    nx.set_edge_attributes(graph, dict(zip(graph.edges, lengths, strict=True)), "weight")
    links, sources = to_network(graph).read_as(weights="length").outgoing, np.arange(0, 600, 30)
    found = paths.distances(links, sources)
    assert np.array_equal(found, [paths.distances(links, one)[0] for one in sources[:, None]])
    np.testing.assert_allclose(found, shortest_path(links.to_scipy(links.lengths))[sources])


def test_a_link_too_short_to_change_a_sum_still_leads_onward():
    graph = nx.Graph([(0, 3, {"weight": 1e30}), (3, 2, {"weight": 1}), (2, 1, {"weight": 1})])
    links = paths.links_on_paths(to_network(graph).read_as(weights="length"), np.array([0]))
    assert links[:, :2].tolist() == [[1, 2], [2, 3], [3, 0]]
