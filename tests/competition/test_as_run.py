import networkx as nx
import numpy as np
import plain_competition as plain
import pytest
from graphs import graphs
from hypothesis import given, settings

from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.graph.network import Arcs, Network
from spreadlab.tasks.influence.competition.as_run import AS_RUN
from spreadlab.tasks.influence.rankings import RANKINGS
from spreadlab.tasks.ties import places


def as_run(name, network):
    return AS_RUN[name](network, RANKINGS[name](network)).tolist()


def test_degree_counts_each_distinct_arc_at_both_ends():
    arcs = [(0, 1), (1, 0), (1, 2), (1, 2), (3, 3)]
    tails, heads = np.transpose(arcs)
    listed = Network.from_edges(4, tails, heads, given=Arcs(tails, heads))
    for network in (listed, to_network(nx.MultiDiGraph(arcs))):
        assert as_run("degree", network) == [2, 3, 1, 0]
        assert as_run("hits", network) == [1, 2, 1, 0]


def test_degree_is_the_textbooks_without_arcs():
    tails, heads = np.array([[0, 1, 2], [1, 0, 3]])
    for links in (None, Arcs(tails, heads, directed=False)):
        assert places(as_run("degree", Network.from_edges(4, tails, heads, given=links))).max() == 1


@given(graphs())
def test_closeness_ignores_the_size_of_the_component(graph):
    expected = nx.closeness_centrality(graph, wf_improved=False)
    assert as_run("closeness", to_network(graph)) == pytest.approx(
        [expected[node] for node in sorted(graph)]
    )


@settings(max_examples=150)
@given(graphs())
def test_k_shell_equals_peeling_wave_by_wave(graph):
    assert as_run("k_shell", to_network(graph)) == plain.k_shell_as_run(graph)


def test_the_hub_of_a_star_misses_its_shell():
    assert as_run("k_shell", to_network(nx.star_graph(3))) == [0, 1, 1, 1]
