import json

import networkx as nx
import pytest
from graphs import graphs
from hypothesis import example, given

import spreadlab as sl
from spreadlab.tasks.graph import statistics
from spreadlab.tasks.graph.convert import to_network


@given(graphs(max_nodes=80))
@example(nx.empty_graph(1))
@example(nx.empty_graph(3))
def test_statistics_equal_networkx(graph):
    lengths = nx.all_pairs_shortest_path_length(graph)
    distances = [d for _, row in lengths for d in row.values() if d] or [0]
    degrees = [k for _, k in graph.degree]
    expected = {
        "nodes": len(graph),
        "edges": graph.number_of_edges(),
        "mean_degree": sum(degrees) / len(graph),
        "max_degree": max(degrees),
        "mean_distance": sum(distances) / len(distances),
        "diameter": max(distances),
        "mean_clustering": nx.average_clustering(graph),
        "global_clustering": nx.transitivity(graph),
        "components": nx.number_connected_components(graph),
        "largest_component": max(map(len, nx.connected_components(graph))),
        "sampled_sources": 0,
    }
    found = json.loads(json.dumps(statistics.describe(to_network(graph))))
    assert found == pytest.approx(expected, rel=1e-12)


def test_past_the_budget_distances_are_sampled_and_it_says_so(monkeypatch, capsys):
    graph = nx.grid_2d_graph(40, 40)
    exact = sl.describe(graph)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(statistics, "_BUDGET", 5e5)
    sampled = sl.describe(graph)
    assert 0 < sampled["sampled_sources"] < 400
    # A node's own mean distance varies by 16%, which is 2% over the smallest sample.
    assert sampled["mean_distance"] == pytest.approx(exact["mean_distance"], rel=0.06)
    assert sampled["diameter"] == exact["diameter"] == 78
    assert "estimated from a sample" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "max_degree", "mean_distance", "global_clustering"),
    [("facebook", 101, 3.0, 0.24), ("california", 110, 3.0, 0.05)],
)
def test_machura_and_paluchs_table(
    real_networks, name, max_degree, mean_distance, global_clustering
):
    found = sl.describe(name)
    assert found["max_degree"] == max_degree
    assert round(found["mean_distance"], 1) == mean_distance
    assert round(found["global_clustering"], 2) == global_clustering


def test_topirceanus_table(real_networks):
    found = sl.describe("osn")
    assert (found["nodes"], round(found["mean_distance"], 3), found["diameter"]) == (1899, 3.055, 8)
