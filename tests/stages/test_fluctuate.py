import math
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from graphs import graphs
from hypothesis import given
from numpy.random import default_rng
from samples import assert_same_means, links_of

from spreadlab.tasks.errors import Unreachable
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.graph.generators.barabasi_albert import ba
from spreadlab.tasks.graph.generators.erdos_renyi import er
from spreadlab.tasks.localization.fluctuations.chain import HORIZON, fluctuate
from spreadlab.tasks.localization.fluctuations.ensemble import (
    Ensemble,
    ensemble_of,
    link_probability,
)
from spreadlab.tasks.localization.perturb import jaccard_distance


def plain_chain(network, theta, d_J, draws):
    """The links when the distance first reaches d_J, or None."""
    pairs = list(combinations(range(network.n_nodes), 2))
    original, links = links_of(network), links_of(network)
    for _ in range(round(HORIZON * len(pairs))):
        i, j = pair = draws.choice(pairs)
        change = (theta[i] + theta[j]) * (-1 if pair in links else 1)
        if change <= 0 or draws.random() < math.exp(-change):
            links ^= {pair}
            if len(links ^ original) / len(links | original) >= d_J:
                return links
    return None


def fast_chain(network, d_J, rng):
    try:
        return links_of(fluctuate(network, d_J, rng))
    except Unreachable:
        return None


def expected_degrees(theta):
    p = link_probability(theta[:, None] + theta)
    return p.sum(axis=1) - p.diagonal()


@given(graphs())
def test_theta_solves_equation_20(graph):
    network = to_network(graph)
    degrees = expected_degrees(ensemble_of(network).theta)
    np.testing.assert_allclose(degrees, network.degrees, atol=1e-6)


@pytest.mark.parametrize(
    "graph",
    [
        nx.star_graph(500),
        nx.complete_graph(50),
        nx.wheel_graph(200),
        nx.lollipop_graph(60, 300),
        nx.complete_bipartite_graph(3, 300),
        nx.Graph((i, j) for i, j in combinations(range(60), 2) if i + j >= 59),
    ],
)
def test_theta_is_found_where_the_degrees_force_links(graph):
    network = to_network(graph)
    degrees = expected_degrees(ensemble_of(network).theta)
    np.testing.assert_allclose(degrees, network.degrees, rtol=1e-7)


def test_er_has_the_theta_of_equation_21():
    p = 8 / 999
    np.testing.assert_allclose(ensemble_of(er(default_rng(0))).theta, np.log((1 - p) / p) / 2)


def test_a_models_graphs_share_one_solution():
    assert ensemble_of(ba(default_rng(0), N=300)) is ensemble_of(ba(default_rng(1), N=300))


def test_mean_degrees_that_no_graph_has_are_an_error():
    with pytest.raises(ArithmeticError, match="no solution"):
        Ensemble(np.array([5.0, 1.0, 1.0]))


@pytest.mark.parametrize(
    ("graph", "d_J", "runs"),
    [
        (nx.cycle_graph(9), 0.6, 1000),
        (nx.krackhardt_kite_graph(), 0.2, 1000),
        (nx.barabasi_albert_graph(10, 2, seed=1), 0.5, 1000),
        # Near where the chain settles, so that it takes long, and at times never gets there.
        (nx.gnp_random_graph(9, 0.7, seed=1), 0.45, 400),
    ],
)
def test_the_chain_matches_plain_metropolis(graph, d_J, runs):
    def measures(links):
        found = links or set()
        return [links is None, len(found), *(pair in found for pair in pairs)]

    network, rng, draws = to_network(graph), default_rng(0), random.Random(0)
    pairs, theta = list(combinations(range(len(graph)), 2)), ensemble_of(network).theta.tolist()
    ours = [measures(fast_chain(network, d_J, rng)) for _ in range(runs)]
    plain = [measures(plain_chain(network, theta, d_J, draws)) for _ in range(2 * runs)]
    assert_same_means(ours, plain)


@pytest.mark.parametrize("model", [er, ba])
def test_a_models_mean_degrees_are_kept(model):
    rng, by_age = default_rng(0), [0, 8, 32, 128, 512]
    networks = [model(rng) for _ in range(150)]
    before = np.mean([network.degrees for network in networks], axis=0)
    after = np.mean([fluctuate(network, 0.7, rng).degrees for network in networks], axis=0)
    np.testing.assert_allclose(*np.add.reduceat([after, before], by_age, axis=1), rtol=0.04)


def test_a_fixed_graphs_mean_degrees_are_kept():
    """Nearly: short of equilibrium, pairs that are likelier to be linked have changed more."""
    network, rng = to_network(nx.barabasi_albert_graph(1000, 4, seed=0)), default_rng(0)
    after = np.mean([fluctuate(network, 0.7, rng).degrees for _ in range(200)], axis=0)
    by_degree = np.digitize(network.degrees, [6, 12, 24, 48])
    totals = (np.bincount(by_degree, degrees) for degrees in (after, network.degrees))
    np.testing.assert_allclose(*totals, rtol=0.02)


@pytest.mark.parametrize("graph", [nx.path_graph(1000), nx.balanced_tree(3, 5)])
def test_a_tree_can_fluctuate_far(graph):
    network = to_network(graph)
    reached = jaccard_distance(network, fluctuate(network, 0.9, default_rng(0)))
    assert 0.9 <= reached <= 0.9 + 1 / network.n_edges


def test_threads_get_what_one_thread_gets():
    def fingerprint(seed):
        return fluctuate(ba(default_rng(seed), N=123), 0.4, default_rng(seed)).fingerprint

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fingerprint, range(24))) == list(map(fingerprint, range(24)))
