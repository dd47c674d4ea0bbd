import pickle

import networkx as nx
import numpy as np
import pytest
from graphs import graphs
from hypothesis import given
from hypothesis import strategies as st

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.graph.network import Network


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=60))
def test_neighbor_lists_are_those_of_the_simple_graph(arcs):
    network = Network.from_edges(10, *np.array(arcs, int).reshape(-1, 2).T)
    for node in range(10):
        around = {b for a, b in arcs if a == node} | {a for a, b in arcs if b == node}
        assert network.neighbors(node).tolist() == sorted(around - {node})


@given(graphs())
def test_components_and_subgraphs_equal_networkx(graph):
    network, parts = to_network(graph), sorted(map(sorted, nx.connected_components(graph)))
    assert [np.flatnonzero(network.components == n).tolist() for n in range(len(parts))] == parts
    assert network.largest_component.tolist() == max(parts, key=len)
    odd = np.arange(1, len(graph), 2)
    assert nx.utils.edges_equal(
        network.subgraph(odd).to_networkx().edges, graph.subgraph(odd).edges
    )


def test_the_order_of_input_does_not_matter():
    links = [("b", "a"), ("c", "a"), ("d", "c")]
    one, other = (to_network(nx.Graph(each)) for each in (links, links[::-1]))
    assert one.fingerprint == other.fingerprint
    assert one.numbers_of(["d", "a", "x"]).tolist() == [3, 0, -1]


def test_a_matrix_keeps_its_weights_and_direction():
    graph = nx.DiGraph([(0, 1, {"weight": 2}), (2, 1, {"weight": 5})])
    network = to_network(nx.to_scipy_sparse_array(graph))
    assert network.edges.tolist() == [[0, 1], [1, 2]]
    assert nx.utils.graphs_equal(network.original(), graph)


def test_arrays_stay_read_only_on_a_worker():
    arrived = pickle.loads(pickle.dumps(to_network(nx.path_graph(3)), protocol=4))
    assert not any(each.flags.writeable for each in (arrived.indices, arrived.degrees))


def test_other_objects_are_refused():
    with pytest.raises(InputError, match="not float"):
        to_network(2.5)
