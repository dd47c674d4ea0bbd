import io
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from graphs import graphs
from hypothesis import given
from numpy.random import default_rng

import spreadlab as sl
from spreadlab.commands import main
from spreadlab.inputs.placements import choose_placement
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.graph.generators.barabasi_albert import ba
from spreadlab.tasks.localization.placement import (
    PLACEMENTS,
    by_ranking,
    coverage,
    k_median,
    medians,
)


def assert_greedy(chosen, gains_after):
    for count, node in enumerate(chosen):
        gains = gains_after(chosen[:count])
        gains[chosen[:count]] = -1
        assert gains[node] == gains.max()


def distance_matrix(graph):
    return nx.floyd_warshall_numpy(graph, range(len(graph)))


def mean_distance(network, observers):
    return medians.mean_distances(network, observers)[-1]


@given(graphs())
def test_each_choice_of_coverage_is_a_best_one(graph):
    def gains_after(observers):
        times_covered = nearby[observers].sum(axis=0)
        free = np.delete(nearby, observers, axis=0)
        least = times_covered[free.any(axis=0)].min()
        return nearby[:, times_covered == least].sum(axis=1)

    nearby = distance_matrix(graph) <= 1
    assert_greedy(coverage(to_network(graph), len(graph), default_rng(0)), gains_after)


@given(graphs(max_nodes=80))
def test_each_choice_of_k_median_is_a_best_one(graph):
    def gains_after(observers):
        nearest = distances[observers].min(axis=0, initial=far)
        return np.maximum(nearest - distances, 0).sum(axis=1)

    distances = distance_matrix(graph)
    far = distances[np.isfinite(distances)].max() + 1
    assert_greedy(k_median(to_network(graph), len(graph), default_rng(0)), gains_after)


def test_a_small_budget_does_not_go_to_stray_nodes():
    graph = nx.disjoint_union(nx.cycle_graph(60), nx.empty_graph(10))
    assert k_median(to_network(graph), 5, default_rng(0)).max() < 60


@pytest.mark.parametrize("network", [ba(default_rng(0), N=2500), nx.grid_2d_graph(50, 50)])
def test_k_median_on_a_sample_is_nearly_as_good(network, monkeypatch):
    network = to_network(network)
    exact = k_median(network, 30, default_rng(0))
    monkeypatch.setattr(medians, "EXACT_UP_TO", 1)
    sampled = k_median(network, network.n_nodes, default_rng(0))
    assert sorted(sampled) == list(range(network.n_nodes))
    assert sampled[:30].tolist() == k_median(network, 30, default_rng(0)).tolist() != exact.tolist()
    assert mean_distance(network, sampled[:30]) < 1.05 * mean_distance(network, exact)


@pytest.mark.parametrize("name", [*PLACEMENTS, "degree"])
def test_a_smaller_budget_gets_a_prefix(name):
    placement = pickle.loads(pickle.dumps(choose_placement(name).function))
    network = ba(default_rng(0), N=100)
    everyone = placement(network, 100, default_rng(1)).tolist()
    assert sorted(everyone) == list(range(100))
    for budget in (0, 1, 37):
        assert placement(network, budget, default_rng(1)).tolist() == everyone[:budget]


@pytest.mark.parametrize("name", [*PLACEMENTS, "degree"])
def test_ties_favour_no_node(name):
    placement, ring = choose_placement(name).function, to_network(nx.cycle_graph(6))
    assert {placement(ring, 1, default_rng(seed))[0] for seed in range(100)} == set(range(6))


def test_by_ranking_takes_the_highest():
    assert by_ranking(np.array([1, 5, -np.inf, 3]), 3, default_rng(0)).tolist() == [1, 3, 0]


@given(graphs())
def test_place_reports_how_near_the_observers_are(graph):
    table = sl.place(graph, len(graph), "random")
    nearest = np.minimum.accumulate(distance_matrix(graph)[table.index])
    np.testing.assert_allclose(table["coverage"], 100 * (nearest <= 1).mean(axis=1))
    np.testing.assert_allclose(table["mean_distance"], nearest.mean(axis=1, where=nearest < np.inf))


def test_place_takes_a_users_ranking_and_gives_labels():
    def eastmost(network):
        return {node: node[0] - node[1] / 10 for node in network.original()}

    assert sl.place(nx.grid_2d_graph(3, 3), 2, eastmost).index.tolist() == [(2, 0), (2, 1)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"budget": 0}, "budget must be a whole number"),
        ({"budget": 0.1}, "budget must be a whole number"),
        ({"budget": 6}, "only 5 nodes"),
        ({"budget": 1, "method": "kmedian"}, "did you mean 'k_median'"),
        ({"budget": 1, "method": lambda network: [np.nan] * 5}, "has NaN"),
    ],
)
def test_place_explains_bad_input(arguments, message):
    with pytest.raises(sl.InputError, match=message):
        sl.place(nx.path_graph(5), **arguments)


def test_the_command_writes_the_observers(tmp_path):
    edges = tmp_path / "edges.txt"
    edges.write_text("ann bo\nbo cy\nbo di\ndi ed\n")
    line = ["place", str(edges), "--budget", "1"]
    result = CliRunner().invoke(main, [*line, "--format", "csv"])
    assert pd.read_csv(io.StringIO(result.stdout)).to_numpy().tolist() == [["bo", 1, 80, 1]]
    assert CliRunner().invoke(main, [*line, "--out", str(edges)]).exit_code == 2
    assert edges.read_text().startswith("ann")


def test_a_sweep_places_its_observers():
    star = nx.star_graph(19)
    trial = sl.simulate(star, beta=1, r=0.05, modification="hide", d_J=0, placement="degree")
    assert list(trial.observers) == [0]
