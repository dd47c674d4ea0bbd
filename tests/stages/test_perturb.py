from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from graphs import graphs
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng
from samples import assert_frequencies, links_of

from spreadlab.tasks.errors import InputError, Unreachable
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.graph.generators import MODELS
from spreadlab.tasks.graph.pairs import shuffled
from spreadlab.tasks.localization.perturb import (
    MODIFICATIONS,
    add,
    component_sizes,
    hide,
    hide_connected,
    jaccard_distance,
)

distances = st.sampled_from([0, 0.1, 0.3, 0.6])


def plain_hide_connected(graph, order, count):
    graph = graph.copy()
    for link in order:
        if count == 0:
            break
        graph.remove_edge(*link)
        if nx.has_path(graph, *link):
            count -= 1
        else:
            graph.add_edge(*link)
    return None if count else graph


def presence(modification, network, d_J, pairs):
    rng = default_rng(0)
    results = (links_of(modification(network, d_J, rng)) for _ in range(2000))
    return [[pair in links for pair in pairs] for links in results]


@pytest.mark.parametrize("model", ["er", "ba", "mesh"])
@pytest.mark.parametrize("name", MODIFICATIONS)
@pytest.mark.parametrize("d_J", [0, 0.001, 0.1, 0.4, 0.7])
def test_the_distance_is_reached_to_within_one_link(model, name, d_J):
    network = MODELS[model](default_rng(0), N=1000)
    before, after = links_of(network), links_of(MODIFICATIONS[name](network, d_J, default_rng(1)))
    either = len(before | after)
    assert abs(len(before ^ after) - d_J * either) <= 1


@pytest.mark.parametrize("name", MODIFICATIONS)
def test_the_nodes_keep_their_labels(name):
    network = to_network(nx.les_miserables_graph())
    modified = MODIFICATIONS[name](network, 0.3, default_rng(0))
    assert modified.labels.tolist() == network.labels.tolist()


@pytest.mark.parametrize("name", MODIFICATIONS)
def test_a_graph_without_links_stays_as_it_is(name):
    assert MODIFICATIONS[name](to_network(nx.empty_graph(3)), 0.5, default_rng(0)).n_edges == 0


@given(graphs(), distances)
def test_add_only_adds(graph, d_J):
    network = to_network(graph)
    wanted = network.n_edges + round(network.n_edges * d_J / (1 - d_J))
    if wanted > len(graph) * (len(graph) - 1) / 2:
        with pytest.raises(Unreachable, match="pairs are free"):
            add(network, d_J, default_rng(0))
    else:
        links = links_of(add(network, d_J, default_rng(0)))
        assert links >= links_of(network)
        assert len(links) == wanted


@pytest.mark.parametrize(("d_J", "added"), [(0.1, 2), (0.5, 18)])
def test_add_draws_uniformly(d_J, added):
    network = to_network(nx.krackhardt_kite_graph())
    free = sorted(set(combinations(range(10), 2)) - links_of(network))
    assert_frequencies(presence(add, network, d_J, free), np.array(added / len(free)))


def test_add_refuses_more_links_than_memory_holds():
    with pytest.raises(InputError, match="the limit is"):
        add(to_network(nx.path_graph(30_000)), 0.9998, default_rng(0))


def test_hide_draws_uniformly():
    network = to_network(nx.krackhardt_kite_graph())
    kept = presence(hide, network, 1 / 3, sorted(links_of(network)))
    assert_frequencies(kept, np.array(2 / 3))


@given(graphs(), distances)
def test_hide_connected_equals_trying_the_links_in_turn(graph, d_J):
    network = to_network(graph)
    order = network.edges[shuffled(default_rng(0), np.arange(network.n_edges))].tolist()
    expected = plain_hide_connected(graph, order, round(network.n_edges * d_J))
    if expected is None:
        with pytest.raises(Unreachable, match="without a split"):
            hide_connected(network, d_J, default_rng(0))
    else:
        result = hide_connected(network, d_J, default_rng(0))
        assert links_of(result) == links_of(to_network(expected))


@pytest.mark.parametrize(
    ("name", "graph"),
    [
        ("add", nx.complete_graph(30)),
        ("add", nx.gnp_random_graph(60, 0.9, seed=0)),
        ("hide_connected", nx.path_graph(1000)),
        ("hide_connected", nx.star_graph(1000)),
        ("hide_connected", nx.balanced_tree(3, 4)),
        ("fluctuate", nx.complete_graph(2)),
        ("fluctuate", nx.complete_graph(100)),
        ("fluctuate", nx.star_graph(3)),
        ("fluctuate", nx.star_graph(1000)),
        ("fluctuate", nx.gnp_random_graph(100, 0.9, seed=0)),
    ],
)
def test_a_distance_out_of_reach_is_reported(name, graph):
    with pytest.raises(Unreachable, match=r"d_J = 0\.3"):
        MODIFICATIONS[name](to_network(graph), 0.3, default_rng(0))


@given(graphs(min_nodes=12, max_nodes=12), graphs(min_nodes=12, max_nodes=12))
def test_jaccard_distance_equals_its_definition(one, other):
    a, b = to_network(one), to_network(other)
    either, both = links_of(a) | links_of(b), links_of(a) & links_of(b)
    assert jaccard_distance(a, b) == pytest.approx(1 - len(both) / len(either) if either else 0)


def test_component_sizes():
    parts = nx.disjoint_union_all([nx.path_graph(size) for size in (1, 7, 2)])
    assert component_sizes(to_network(parts)) == (0.7, 1.5)
    np.testing.assert_equal(component_sizes(to_network(nx.path_graph(3))), (1, np.nan))
