"""Random graphs for property tests."""

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from spreadlab.tasks.graph.convert import to_network


@st.composite
def graphs(draw, min_nodes=2, max_nodes=30, connected=False):
    """networkx graphs on 0..N-1: sparse, dense, bipartite and trees, often disconnected."""
    n = draw(st.integers(min_nodes, max_nodes))
    seed = draw(st.integers(0, 2**16))
    p = draw(st.sampled_from([0.05, 0.1, 0.2, 0.5, 0.9]))
    shape = draw(st.sampled_from(["random", "random", "bipartite", "tree"]))
    if shape == "tree":
        return nx.random_labeled_tree(n, seed=seed)
    if shape == "bipartite":
        graph = nx.bipartite.random_graph(n // 2, n - n // 2, p, seed=seed)
    else:
        graph = nx.gnp_random_graph(n, p, seed=seed)
    if connected:
        nx.add_path(graph, [min(part) for part in nx.connected_components(graph)])
    return graph


@st.composite
def rich_graphs(draw, min_nodes=2, max_nodes=20, directed=None, weighted=None, connected=False):
    """A graph with direction or weights, and its `Network`, read so.

    Each link has the `strength` and `length` that it should be read with. Half of the weighted
    graphs have powers of two for weights, so that paths tie, and exactly.
    """
    graph = draw(graphs(min_nodes, max_nodes, connected))
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    directed = draw(st.booleans()) if directed is None else directed
    weighted = (not directed or draw(st.booleans())) if weighted is None else weighted
    if not graph.number_of_edges():
        graph.add_edge(0, 1)
    if directed:
        mutual, graph = draw(st.sampled_from([0, 0.3, 0.8])), graph.to_directed()
        one_way = [link for link in graph.edges if link[0] < link[1] and rng.random() >= mutual]
        graph.remove_edges_from([link[:: rng.choice([1, -1])] for link in one_way])
    weights = draw(st.sampled_from(["strength", "length"])) if weighted else None
    has_ties = draw(st.booleans())
    for *_, link in graph.edges(data=True):
        weight = 2.0 ** rng.integers(3) if has_ties else rng.lognormal()
        link["strength"] = {"strength": weight, "length": 1 / weight, None: 1}[weights]
        link["length"] = 1 / link["strength"] if weights != "length" else weight
        if weighted:
            link["weight"] = weight
    return graph, to_network(graph).read_as(weights=weights)
