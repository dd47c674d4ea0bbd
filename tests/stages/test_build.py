import pickle

import networkx as nx
import numpy as np
import pytest
from numpy.random import default_rng
from samples import assert_frequencies, assert_same_means, links_of
from scipy.sparse.csgraph import shortest_path

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.graph.generators import MODELS
from spreadlab.tasks.graph.generators.barabasi_albert import ba, mean_degrees
from spreadlab.tasks.graph.generators.erdos_renyi import binomial_links, er, rand
from spreadlab.tasks.graph.generators.mesh import close_arcs, mesh
from spreadlab.tasks.graph.generators.scale_free import sf
from spreadlab.tasks.graph.generators.small_world import sw
from spreadlab.tasks.graph.network import Arcs, Network
from spreadlab.tasks.localization.build import connected


def plain_ba_degrees(rng, n, m):
    degrees = np.zeros(n)
    degrees[: m + 1] = m
    for node in range(m + 1, n):
        degrees[rng.choice(n, m, replace=False, p=degrees / degrees.sum())] += 1
        degrees[node] = m
    return degrees


def plain_sf_degrees(rng, n):
    degrees = np.zeros(n)
    while not degrees.any():
        first = np.triu(rng.random((20, 20)) < 0.1, k=1)
        degrees[:20] = (first | first.T).sum(axis=0)
    for node in range(20, n):
        while not (linked := rng.random(n) < degrees / degrees.sum()).any():
            pass
        degrees += linked
        degrees[node] = linked.sum()
    return degrees


@pytest.mark.parametrize("name", MODELS)
def test_a_model_follows_its_stream_and_pickles(name):
    first, again, other = (MODELS[name](default_rng(seed), N=200) for seed in (0, 0, 1))
    assert first.n_nodes == 200
    assert pickle.loads(pickle.dumps(first)).fingerprint == again.fingerprint != other.fingerprint


@pytest.mark.parametrize("name", MODELS)
def test_a_model_too_large_for_memory_is_refused(name):
    with pytest.raises(InputError, match="the limit is 100,000,000"):
        MODELS[name](default_rng(0), N=10**8)


@pytest.mark.parametrize(("model", "settings"), [(er, {"N": 8}), (ba, {"N": 4})])
def test_too_few_nodes_for_the_degree_are_refused(model, settings):
    with pytest.raises(InputError, match="or raise N"):
        model(default_rng(0), **settings)


def test_er_is_connected_with_mean_degree_8():
    networks = [er(default_rng(seed)) for seed in range(40)]
    assert all(len(network.largest_component) == 1000 for network in networks)
    assert np.mean([network.degrees for network in networks]) == pytest.approx(8, abs=0.08)


def test_er_gives_up_on_a_connected_draw_where_there_is_no_hope():
    network = er(default_rng(0), N=2000, k=2)
    assert network.n_nodes == 2000 > len(network.largest_component)


def test_er_can_be_complete():
    assert er(default_rng(0), N=9).n_edges == 36


@pytest.mark.parametrize("p", [0.05, 0.6])
def test_each_pair_is_linked_with_probability_p(p):
    rng, linked = default_rng(0), np.zeros((3000, 9, 9), bool)
    for matrix in linked:
        matrix[binomial_links(rng, 9, p)] = True
    assert_frequencies(linked, np.triu(np.full((9, 9), p), k=1))


@pytest.mark.parametrize(("n", "m"), [(1000, 4), (2, 1), (50, 1), (5, 4), (40, 30)])
def test_ba_links_each_node_to_m_older_ones(n, m):
    network = ba(default_rng(0), N=n, m=m)
    assert np.bincount(network.edges[:, 1]).tolist() == [min(node, m) for node in range(n)]


def test_ba_matches_plain_preferential_attachment():
    rng = default_rng(0)
    ours = np.array([ba(rng, N=16, m=3).degrees for _ in range(3000)])
    plain = np.array([plain_ba_degrees(rng, 16, 3) for _ in range(1000)])
    assert_same_means(np.hstack([ours, ours**2]), np.hstack([plain, plain**2]))


@pytest.mark.parametrize(("n", "m"), [(1000, 4), (4000, 2)])
def test_ba_knows_its_mean_degrees(n, m):
    rng = default_rng(0)
    averaged = np.mean([ba(rng, N=n, m=m).degrees for _ in range(400)], axis=0)
    by_age = [0, 8, 32, 128, 512]
    known = mean_degrees(n, m)
    np.testing.assert_allclose(*np.add.reduceat([known, averaged], by_age, axis=1), rtol=0.03)
    assert known.sum() == pytest.approx(averaged.sum())


def test_sf_matches_a_coin_for_each_older_node():
    def measures(degrees):
        return degrees.sum(), degrees.max(), degrees[:20].sum(), *np.bincount(degrees, None, 5)[:5]

    rng = default_rng(0)
    ours = [measures(sf(rng, N=60).degrees) for _ in range(4000)]
    plain = [measures(plain_sf_degrees(rng, 60).astype(int)) for _ in range(1500)]
    assert_same_means(ours, plain)


@pytest.mark.parametrize("radius", [0.2, 0.45, 3])
def test_mesh_arcs_have_their_probabilities(radius):
    rng, n = default_rng(0), 14
    positions, (a, b) = rng.random((n, 2)), rng.uniform(0.2, 0.9, (2, n))
    lengths = np.linalg.norm(positions[:, None] - positions, axis=2)
    counts = np.zeros((600, n, n))
    for matrix in counts:
        np.add.at(matrix, close_arcs(rng, positions, radius, a, b)[:2], 1)
    assert_frequencies(counts, np.outer(a, b) * ((lengths > 0) & (lengths <= radius)))


def test_sw_rewires_its_share_of_arcs():
    tails, heads, *_ = sw(default_rng(0)).given
    assert np.bincount(tails).tolist() == [4] * 5000
    assert_frequencies(~np.isin((heads - tails) % 5000, [1, 2, 4998, 4999]), np.array(0.15))


# Topîrceanu's Table 1. No generator is known that has its clustering for the scale-free network.
@pytest.mark.parametrize(
    ("model", "links", "mean_distance", "clustering"),
    [
        (rand, 25_061, 3.94, 0.002),
        (mesh, 26_800, 11.5, 0.148),
        (sw, 12_770, 6.7, 0.30),
        (sf, 7_900, 5.3, 0.004),
    ],
)
def test_the_competition_models_have_the_papers_statistics(model, links, mean_distance, clustering):
    network = model(default_rng(0))
    assert network.n_edges == pytest.approx(links, rel=0.03)
    core = connected(network)
    sources = default_rng(1).choice(core.n_nodes, 100, replace=False)
    distances = shortest_path(core.to_scipy(), unweighted=True, indices=sources)
    assert distances.mean() == pytest.approx(mean_distance, rel=0.06)
    assert nx.average_clustering(network.to_networkx()) == pytest.approx(clustering, abs=0.01)


@pytest.mark.parametrize("model", [rand, mesh, sw, sf])
def test_the_mean_degree_stays_as_n_grows(model):
    small, large = (model(default_rng(0), N=n).degrees.mean() for n in (5000, 20_000))
    assert large == pytest.approx(small, rel=0.06)


def test_connected_keeps_what_is_known_of_the_component():
    arcs = Arcs(np.array([0, 3, 4]), np.array([1, 2, 3]), np.array([5.0, 6.0, 7.0]))
    whole = Network.from_edges(
        np.arange(10, 15),
        arcs.tails,
        arcs.heads,
        given=arcs,
        mean_degrees=lambda: np.arange(5.0),
        positions=np.arange(10.0).reshape(5, 2),
    )
    part = pickle.loads(pickle.dumps(connected(whole)))
    assert links_of(part) == {(0, 1), (1, 2)}
    assert list(part.original().edges(data="weight")) == [(13, 12, 6), (14, 13, 7)]
    assert part.mean_degrees() == pytest.approx(np.array([2, 3, 4]) * 4 / 9)
    assert part.positions[0].tolist() == [4, 5]
    assert connected(part) is part


def test_connected_crops_a_users_graph():
    graph = nx.Graph([("a", "b"), ("x", "y", {"weight": 2}), ("y", "z")])
    original = connected(to_network(graph)).original()
    assert sorted(original) == ["x", "y", "z"]
    assert original["x"]["y"] == {"weight": 2}
