import networkx as nx
import numpy as np
import plain_competition as plain
import pytest
from graphs import graphs
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng

from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.influence.competition.protocols import Protocol
from spreadlab.tasks.influence.competition.sir import sir


def from_lowest_nodes(network, protocol, rng):
    nodes = np.arange(network.n_nodes)
    return sir(network, -nodes, protocol, nodes, rng)


@given(graphs(), st.sampled_from([0.2, 0.7, 0.95, 1]), st.integers(1, 10), st.booleans())
def test_a_certain_epidemic_equals_the_stepwise_one(graph, stop, duration, as_run):
    assignment = "as_run" if as_run else "equal"
    protocol = Protocol(
        p=0.1, assignment=assignment, sir_infection=1, sir_duration=duration, sir_stop=stop
    )
    seeds = range(len(graph) // 10 + 1 if as_run else max(len(graph) // 10, 1))
    expected = plain.sir(graph, seeds, protocol, default_rng(0))
    assert from_lowest_nodes(to_network(graph), protocol, default_rng(0)) == expected


@pytest.mark.parametrize(
    "protocol", [Protocol(), Protocol(sir_infection=0.4, sir_duration=2, sir_stop=0.6)]
)
def test_a_random_epidemic_has_the_stepwise_ones_means(protocol):
    graph, rng, runs = nx.gnm_random_graph(40, 90, seed=0), default_rng(0), 600
    network = to_network(graph)
    fast = np.array([from_lowest_nodes(network, protocol, rng) for _ in range(runs)])
    slow = np.array([plain.sir(graph, [0, 1], protocol, rng) for _ in range(runs)])
    error = np.sqrt((fast.var(0) + slow.var(0)) / runs)
    assert (abs(fast.mean(0) - slow.mean(0)) < 4 * error).all()


def test_an_epidemic_follows_direction_and_length():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([(0, 1, 2.5), (1, 2, 1), (2, 3, 11), (4, 0, 1)])
    network, protocol = to_network(graph).read_as(weights="length"), Protocol(sir_infection=1)
    assert from_lowest_nodes(network, protocol, default_rng(0)) == (3 + 1 + 11, 60)
