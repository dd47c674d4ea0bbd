"""Every ranking against networkx, or against the paper's equation written out."""

import math
import pickle

import networkx as nx
import numpy as np
import pytest
from graphs import graphs
from hypothesis import example, given

from spreadlab.inputs.user_functions.calling import call
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.influence.rankings import RANKINGS, TEN, TWINS
from spreadlab.tasks.influence.spreading.rankings import INFLUENCES
from spreadlab.tasks.ties import places


def scores(name, graph):
    return call(RANKINGS[name], network=to_network(graph), rng=np.random.default_rng(0))


def converged(step, start):
    """Apply a matrix 2^40 times, by squaring."""
    for _ in range(40):
        step = step @ step
        step /= step.max()
    return step @ start


def eigenvector(graph):
    """Component by component: over 2^40 steps, rounding would decide between equal ones."""
    x, growth = np.zeros(len(graph)), np.zeros(len(graph))
    for nodes in map(list, nx.connected_components(graph)):
        step = nx.to_numpy_array(graph, nodes) + np.eye(len(nodes))
        unit = converged(step, np.ones(len(nodes)))
        unit /= np.linalg.norm(unit)
        x[nodes], growth[nodes] = unit * unit.sum(), unit @ step @ unit
    x[growth < growth.max() - 1e-12] = 0
    return np.where(x < 1e-14 * x.max(), 0, x / np.linalg.norm(x))


def leaderrank(graph):
    n = len(graph)
    grounded = nx.to_numpy_array(nx.compose(graph, nx.star_graph([n, *range(n)])), range(n + 1))
    s = converged(grounded / grounded.sum(axis=0), np.append(np.ones(n), 0))
    s *= n / s.sum()
    return s[:n] + s[n] / n


def h_index(graph):
    return {
        i: max(h for h in range(k + 1) if sum(graph.degree[j] >= h for j in graph[i]) >= h)
        for i, k in graph.degree
    }


def local_centrality(graph):
    near = {k: len(nx.single_source_shortest_path_length(graph, k, 2)) - 1 for k in graph}
    q = {j: sum(near[k] for k in graph[j]) for j in graph}
    return {i: sum(q[j] for j in graph[i]) for i in graph}


def clc(graph):
    return {i: math.exp(-nx.clustering(graph, i)) * lc for i, lc in local_centrality(graph).items()}


def clusterrank(graph):
    clustering = nx.clustering(graph)
    return {i: 10 ** -clustering[i] * sum(graph.degree[j] + 1 for j in graph[i]) for i in graph}


def k_shell_distance(graph):
    shells = nx.core_number(graph)
    deepest = max(shells.values())
    theta = {}
    for i, distance in nx.all_pairs_shortest_path_length(graph):
        to_core = [d for j, d in distance.items() if shells[j] == deepest]
        theta[i] = -(deepest - shells[i] + 1) * sum(to_core) if to_core else -math.inf
    return theta


DEFINITIONS = {
    "degree": nx.degree_centrality,
    "closeness": nx.closeness_centrality,
    "betweenness": nx.betweenness_centrality,
    "hits": lambda graph: eigenvector(graph) / eigenvector(graph).sum(),
    "pagerank": lambda graph: nx.pagerank(graph, tol=1e-15, max_iter=1000),
    "h_index": h_index,
    "leaderrank": leaderrank,
    "k_shell": nx.core_number,
    "clc": clc,
    "eigenvector": eigenvector,
    "local_centrality": local_centrality,
    "clusterrank": clusterrank,
    "k_shell_distance": k_shell_distance,
}


def assert_as_defined(name, graph):
    expected, found = DEFINITIONS[name](graph), scores(name, graph)
    assert found.dtype == np.float64
    np.testing.assert_allclose(found, [expected[i] for i in range(len(graph))], rtol=1e-11)


@pytest.mark.parametrize("name", DEFINITIONS)
@given(graph=graphs())
@example(graph=nx.empty_graph(1))
@example(graph=nx.empty_graph(4))
@example(graph=nx.path_graph(2))
@example(graph=nx.complete_graph(5))
@example(graph=nx.disjoint_union(nx.cycle_graph(7), nx.empty_graph(2)))
def test_small_graphs(name, graph):
    assert_as_defined(name, graph)


@pytest.mark.parametrize("name", DEFINITIONS)
@pytest.mark.parametrize(
    "graph",
    [
        nx.gnm_random_graph(220, 290, seed=1),
        nx.powerlaw_cluster_graph(140, 3, 0.5, seed=2),
        nx.convert_node_labels_to_integers(nx.grid_2d_graph(9, 15)),
        nx.lollipop_graph(12, 70),
        nx.disjoint_union_all([nx.tadpole_graph(71, 9), nx.ladder_graph(20), nx.path_graph(4)]),
    ],
    ids=["trees on a core", "hubs", "grid", "lollipop", "ring, ladder and path"],
)
def test_graphs_of_several_words(name, graph):
    assert_as_defined(name, graph)


@given(graphs(max_nodes=80))
def test_k_shell_distance_on_a_folded_network(graph):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("spreadlab.tasks.influence.rankings.shells._NOT_WORTH_FOLDING", 0)
        patch.setattr("spreadlab.tasks.influence.rankings.folding._MOST_WORDS_A_PART", 1)
        assert_as_defined("k_shell_distance", nx.disjoint_union(graph, nx.cycle_graph(5)))


def test_the_table_is_the_papers():
    assert list(RANKINGS) == [*DEFINITIONS, "gravity", *INFLUENCES, "random"]
    assert tuple(DEFINITIONS)[:10] == TEN


def test_random_follows_its_stream():
    network = to_network(nx.path_graph(50))
    a, b, c = (RANKINGS["random"](network, np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert (a == b).all()
    assert (a != c).all()


@pytest.mark.parametrize(("name", "twin"), TWINS.items())
@given(graph=graphs())
def test_twins_give_the_same_places(name, twin, graph):
    assert (places(scores(name, graph)) == places(scores(twin, graph))).all()


@pytest.mark.parametrize("name", DEFINITIONS)
def test_symmetric_nodes_tie(name):
    half = nx.barabasi_albert_graph(80, 2, seed=3)
    graph = nx.disjoint_union(half, half)
    graph.add_edge(79, 159)
    shuffled = np.random.default_rng(0).permutation(160)
    place = places(scores(name, nx.relabel_nodes(graph, dict(enumerate(shuffled)))))[shuffled]
    assert (place[:80] == place[80:]).all()


@pytest.mark.parametrize("name", RANKINGS)
def test_rankings_pickle(name):
    graph = nx.karate_club_graph()
    copy = pickle.loads(pickle.dumps(RANKINGS[name]))
    found = call(copy, network=to_network(graph), rng=np.random.default_rng(0))
    assert (found == scores(name, graph)).all()
