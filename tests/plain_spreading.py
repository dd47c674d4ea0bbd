"""The models of spreading as their definitions read, and networks to try them on."""

import itertools

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from spreadlab.tasks.graph.convert import to_network


def random_network(n, p, seed, directed=False, weighted=False):
    graph = nx.gnp_random_graph(n, p, seed=seed, directed=directed)
    rng = np.random.default_rng(seed)
    nx.set_edge_attributes(graph, {link: rng.uniform(1, 9) for link in graph.edges}, "weight")
    return to_network(graph).read_as(weights="strength" if weighted and graph.edges else None)


networks = st.builds(
    random_network,
    st.integers(2, 40),
    st.sampled_from([0.02, 0.05, 0.1, 0.3, 0.9]),
    st.integers(0, 2**16),
    st.booleans(),
    st.booleans(),
)


def digraph(network):
    return nx.from_scipy_sparse_array(network.outgoing.to_scipy(), create_using=nx.DiGraph)


def sir(graph, first, rng, infection, duration=1):
    mean = graph.size("weight") / graph.size()
    days_left, reached = dict.fromkeys(first, duration), set(first)
    while days_left:
        for node in list(days_left):
            for other, link in graph[node].items():
                escapes = (1 - infection) ** (link["weight"] / mean)
                if other not in reached and rng.random() > escapes:
                    reached.add(other)
                    days_left[other] = duration
            days_left[node] -= 1
            if not days_left[node]:
                del days_left[node]
    return len(reached)


def weighted_cascade(graph, first, rng):
    active = list(first)
    for node in active:
        for other, link in graph[node].items():
            share = link["weight"] / graph.in_degree(other, "weight")
            if other not in active and rng.random() < share:
                active.append(other)
    return len(active)


def threshold(graph, first, rng):
    active, lacking = list(first), rng.random(len(graph))
    for node in active:
        for other, link in graph[node].items():
            lacking[other] -= link["weight"] / graph.in_degree(other, "weight")
            if other not in active and lacking[other] <= 0:
                active.append(other)
    return len(active)


def exact_reaches(contagion, sets):
    """Over every way in which the links could be live."""
    links, n = contagion.network.incoming, contagion.network.n_nodes
    options = []
    for node in range(n):
        into = range(links.indptr[node], links.indptr[node + 1])
        arcs = [((links.indices[link], node), contagion.chances[link]) for link in into]
        if not contagion.exclusive:
            options += [[(arc, chance), (None, 1 - chance)] for arc, chance in arcs]
        elif arcs:
            options.append(arcs)
    worlds = list(itertools.product(*options))
    reaches = np.tile(np.eye(n, dtype=bool), (len(worlds), 1, 1))
    for matrix, world in zip(reaches, worlds, strict=True):
        for arc, _ in world:
            if arc:
                matrix[arc] = True
    for _ in range(n.bit_length()):
        reaches = reaches @ reaches
    chances = np.array([np.prod([chance for _, chance in world]) for world in worlds])
    return np.array([chances @ reaches[:, list(each)].any(axis=1).sum(axis=1) for each in sets])
