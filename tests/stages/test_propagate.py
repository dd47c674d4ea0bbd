import networkx as nx
import numpy as np
import pytest
from graphs import graphs
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng
from samples import assert_same_means
from scipy.sparse.csgraph import dijkstra

from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.graph.generators.barabasi_albert import ba
from spreadlab.tasks.localization.propagate import observer_count, si
from spreadlab.tasks.localization.quickest_paths import arrival_times


def step_by_step(adjacency, source, beta, rng):
    times = np.where(np.arange(len(adjacency)) == source, 0, np.inf)
    step = 0
    while np.isinf(times).any():
        step += 1
        tries = adjacency[times < step]
        infected = (tries & (rng.random(tries.shape) < beta)).any(axis=0)
        times[infected & np.isinf(times)] = step
    return times


def assert_quickest_paths(network, delays):
    matrix = network.to_scipy()
    matrix.data = delays
    np.testing.assert_array_equal(arrival_times(network, 1, delays), dijkstra(matrix, indices=1))


@given(graphs(), st.sampled_from([0.9, 0.3, 0.001]))
def test_arrival_times_equal_dijkstra(graph, beta):
    network = to_network(graph)
    assert_quickest_paths(network, default_rng(0).geometric(beta, 2 * network.n_edges) * 1.0)


@pytest.mark.parametrize("power", [1, 8])
def test_arrival_times_equal_dijkstra_on_large_graphs_with_any_delays(power):
    rng = default_rng(0)
    for network in (ba(rng, N=3000), to_network(nx.grid_2d_graph(50, 50))):
        assert_quickest_paths(network, rng.exponential(size=2 * network.n_edges) ** power)


@pytest.mark.parametrize(("beta", "runs"), [(0.1, 500), (0.5, 2000), (0.95, 2000)])
def test_si_matches_the_step_by_step_process(beta, runs):
    def measures(runs):
        times = np.array(runs)
        return np.hstack([times, times**2, times == 1, times < np.roll(times, 1, axis=1)])

    graph, rng = nx.krackhardt_kite_graph(), default_rng(0)
    network, adjacency = to_network(graph), nx.to_numpy_array(graph, dtype=bool)
    ours = [si(network, 0, beta, rng) for _ in range(3000)]
    plain = [step_by_step(adjacency, 0, beta, rng) for _ in range(runs)]
    assert_same_means(measures(ours), measures(plain))


@given(graphs())
def test_at_beta_1_times_are_distances(graph):
    distances = nx.single_source_shortest_path_length(graph, 0)
    times = si(to_network(graph), 0, 1.0, default_rng(0))
    assert times.tolist() == [distances.get(node, np.inf) for node in range(len(graph))]


@pytest.mark.parametrize("beta", [0.5, 0.01, 1e-12])
def test_delays_along_a_path_are_geometric(beta):
    delays = np.diff(si(to_network(nx.path_graph(5000)), 0, beta, default_rng(0)))
    assert (delays >= 1).all()
    assert (delays == delays.round()).all()
    plain = default_rng(1).geometric(beta, 50_000)
    assert_same_means(*(np.c_[each, each > 2 / beta] for each in (delays, plain)))


def test_a_node_without_links_infects_nobody():
    assert si(to_network(nx.empty_graph(2)), 1, 0.5, default_rng(0)).tolist() == [np.inf, 0]


def test_observer_count_rounds():
    assert [observer_count(1133, r) for r in (0.1, 0.3, 1)] == [113, 340, 1133]
