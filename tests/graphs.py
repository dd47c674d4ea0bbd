"""Random graphs for property tests."""

import networkx as nx
from hypothesis import strategies as st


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
