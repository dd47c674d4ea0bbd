"""The eigenvector where it is hard: tiny gaps, tiny entries and equal eigenvalues."""

import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.graph.ordering import breadth_first
from spreadlab.tasks.influence.rankings import spectral
from spreadlab.tasks.influence.rankings.spectral import eigenvector


def shuffled_eigenvector(graph):
    """Computed under another numbering, so that symmetric nodes do not round alike."""
    numbers = np.random.default_rng(0).permutation(len(graph))
    renamed = nx.relabel_nodes(graph, dict(zip(graph, numbers.tolist(), strict=True)))
    return eigenvector(to_network(renamed))[numbers]


def assert_proportional(found, expected):
    expected = np.where(expected < 1e-14 * expected.max(), 0, expected)
    np.testing.assert_allclose(found, expected / np.linalg.norm(expected), rtol=1e-11)


def sine(n):
    return np.sin(np.pi * np.minimum(np.arange(1, n + 1), np.arange(n, 0, -1)) / (n + 1))


def power_iteration(graph, steps):
    adjacency, x = nx.to_scipy_sparse_array(graph, dtype=float), np.ones(len(graph))
    for _ in range(steps):
        x += adjacency @ x
        x /= x.max()
    return x


@pytest.mark.parametrize(
    ("rows", "columns"), [(1, 250), (1, 50_000), (2, 1000), (7, 900), (60, 45)]
)
def test_paths_and_grids(rows, columns):
    found = shuffled_eigenvector(nx.grid_2d_graph(rows, columns))
    assert_proportional(found, np.outer(sine(rows), sine(columns)).ravel())


def test_equal_components_share_it():
    graph = nx.disjoint_union_all([nx.grid_2d_graph(20, 30)] * 3)
    assert_proportional(shuffled_eigenvector(graph), np.tile(np.outer(sine(20), sine(30)).flat, 3))


def test_unlike_components_of_one_eigenvalue_share_it_as_power_iteration_does():
    graph = nx.disjoint_union_all([nx.cycle_graph(50), nx.star_graph(4), nx.path_graph(6)])
    assert_proportional(shuffled_eigenvector(graph), power_iteration(graph, 1000))


def test_the_slightly_longer_path_takes_all():
    graph = nx.disjoint_union(nx.path_graph(1000), nx.path_graph(1001))
    assert_proportional(shuffled_eigenvector(graph), np.append(np.zeros(1000), sine(1001)))


def test_an_eigenvalue_larger_in_the_eleventh_digit_takes_all():
    shorter, longer = nx.lollipop_graph(10, 4), nx.lollipop_graph(10, 5)
    expected = np.append(np.zeros(len(shorter)), power_iteration(longer, 200))
    assert_proportional(shuffled_eigenvector(nx.disjoint_union(shorter, longer)), expected)


@pytest.mark.parametrize("bridge", [2, 6, 10, 12, 14, 16, 20, 60])
def test_the_ends_of_a_barbell_stay_level(bridge):
    graph = nx.barbell_graph(10, bridge)
    graph = nx.from_numpy_array(nx.to_numpy_array(graph, sorted(graph)))
    assert_proportional(shuffled_eigenvector(graph), power_iteration(graph, 300))


def test_a_long_ring_shares_with_a_star_and_not_with_a_path():
    graph = nx.disjoint_union_all([nx.cycle_graph(3000), nx.star_graph(4), nx.path_graph(3000)])
    # The limit is the projection of all ones on the eigenvectors of 2.
    assert_proportional(
        by_band(graph), np.concatenate([np.ones(3000), [1.5], [0.75] * 4, np.zeros(3000)])
    )


@pytest.mark.parametrize("bridge", [6, 10, 14, 20, 400])
def test_a_band_keeps_the_ends_of_a_barbell_level(bridge):
    graph = nx.from_numpy_array(nx.to_numpy_array(nx.barbell_graph(10, bridge), range(20 + bridge)))
    assert_proportional(by_band(graph), power_iteration(graph, 300))


def by_band(graph):
    network = to_network(graph)
    rows = np.argsort(breadth_first(network, np.arange(len(graph))))
    x = spectral._by_inverse_iteration(network.outgoing, rows)
    return np.where(x < 1e-14, 0, x) / np.linalg.norm(x)


def test_a_long_path_with_weights():
    graph = nx.path_graph(700)
    nx.set_edge_attributes(graph, {link: 5 + link[0] / 1e4 for link in graph.edges}, "weight")
    expected = np.abs(np.linalg.eigh(nx.to_numpy_array(graph))[1][:, -1])
    found = eigenvector(to_network(graph).read_as(weights="strength"))
    np.testing.assert_allclose(found, expected, atol=1e-11)


def test_a_small_world():
    graph = nx.watts_strogatz_graph(1500, 4, 0.1, seed=1)
    assert_proportional(shuffled_eigenvector(graph), power_iteration(graph, 15_000))


def test_the_smallest_entries_of_a_mesh_have_their_digits():
    graph = nx.random_geometric_graph(1500, 0.035, seed=1)
    expected = power_iteration(graph, 15_000)
    assert expected[expected > 1e-14].min() < 1e-13
    assert_proportional(shuffled_eigenvector(graph), expected)


@pytest.mark.slow
def test_the_bits_do_not_depend_on_blas_threads():
    script = (
        "import hashlib, spreadlab as sl\n"
        "for name in 'eigenvector', 'pagerank':\n"
        "    scores = sl.centrality({'name': 'ba', 'N': 50_000}, name).to_numpy()\n"
        "    print(hashlib.sha256(scores.tobytes()).hexdigest())"
    )
    one, two = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"OPENBLAS_NUM_THREADS": threads}
        )
        for threads in "12"
    )
    assert one == two
