"""The vector kernels against a model that moves one agent at a time."""

from dataclasses import replace

import networkx as nx
import numpy as np
import plain_competition as plain
import pytest
from graphs import graphs
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.random import default_rng

from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.influence.competition import tolerance
from spreadlab.tasks.influence.competition.protocols import Protocol
from spreadlab.tasks.influence.competition.tolerance import coverage, play, replay

KARATE = to_network(nx.karate_club_graph())

every_model = pytest.mark.parametrize(
    "model",
    [
        Protocol(rule=rule, polling=polling, sweeps=150)
        for rule in ("as_run", "stated")
        for polling in ("simple", "complex")
    ],
    ids=lambda model: f"{model.rule}-{model.polling}",
)


def random_sides(network, count, seed=0):
    rng, each = default_rng(seed), max(network.n_nodes // 8, 1)
    return [
        tuple(rng.permutation(network.n_nodes)[: 2 * each].reshape(2, -1)) for _ in range(count)
    ]


def assert_same(fast, slow):
    """To the bit, except that the kernel rounds opinions below 1e-20 to 0."""
    np.testing.assert_allclose(fast, slow, rtol=0, atol=1e-18)


@every_model
@settings(max_examples=15)
@given(
    graph=graphs(max_nodes=20),
    seed=st.integers(0, 2**16),
    epsilons=st.sampled_from([(None, 0.01), (None, 0.01), (0.0001, 0.2), (0, 0), (0.3, 0.001)]),
)
def test_play_equals_the_plain_model(model, graph, seed, epsilons):
    network, model = to_network(graph), replace(model, epsilon_0=epsilons[0], epsilon_1=epsilons[1])
    sides = random_sides(network, 20, seed)
    match = seed % len(sides)
    *_, expected = plain.match(network, *sides[match], model, default_rng(seed))
    assert_same(play(network, sides, model, default_rng(seed))[match], expected)


@every_model
@settings(max_examples=10)
@given(
    seed=st.integers(0, 2**16),
    reading=st.sampled_from([(True, None), (True, "strength"), (False, "length")]),
)
def test_play_follows_direction_and_strength_as_the_plain_model(model, seed, reading):
    graph, rng = nx.gnp_random_graph(14, 0.25, seed=seed, directed=True), default_rng(seed)
    nx.set_edge_attributes(graph, {arc: rng.lognormal() for arc in graph.edges}, "weight")
    network = to_network(graph).read_as(*reading)
    (sides,) = random_sides(network, 1, seed)
    *_, expected = plain.match(network, *sides, model, default_rng(seed))
    assert_same(play(network, [sides], model, default_rng(seed))[0], expected)


def test_opinions_travel_along_arcs_only():
    network, sides = (
        to_network(nx.DiGraph([(0, 1), (1, 2), (2, 3)])),
        (np.array([0]), np.array([3])),
    )
    assert play(network, [sides], Protocol(), default_rng(0)).tolist() == [[1, 1, 1, 0]]


def test_neighbors_are_polled_by_strength():
    hubs, strengths = 3000, np.array([1, 2, 5])
    graph = nx.Graph()
    graph.add_weighted_edges_from(
        (i, 3 + hub, strengths[i]) for i in range(3) for hub in range(hubs)
    )
    network = to_network(graph).read_as(weights="strength")
    sides = [(np.array([leaf]), np.setdiff1d(range(3), leaf)) for leaf in range(3)]
    polled = play(network, sides, Protocol(rule="stated", sweeps=1), default_rng(0))[:, 3:].mean(1)
    assert polled == pytest.approx(strengths / 8, abs=4 * (0.25 / hubs) ** 0.5)


@every_model
def test_a_replay_of_full_length_equals_the_plain_model_after_every_sweep(model):
    model, sides = replace(model, sweeps=2001), (np.array([0]), np.array([33]))
    expected = np.array(list(plain.match(KARATE, *sides, model, default_rng(1))))
    target = np.array([4, 20, 31])
    (opinions,), ((course, on_target),) = replay(KARATE, [sides], model, default_rng(1), target)
    assert np.array_equal(on_target, coverage(expected, target))
    assert_same(opinions, expected[-1])
    assert np.array_equal(course, coverage(expected))
    assert np.array_equal(opinions, play(KARATE, [sides], model, default_rng(1))[0])


@every_model
def test_a_match_does_not_depend_on_its_lane_or_its_companions(model):
    sides = random_sides(KARATE, 37)
    together = play(KARATE, sides, model, default_rng(2))
    alone = [play(KARATE, [each], model, default_rng(2))[0] for each in sides]
    assert np.array_equal(together, alone)
    assert len(np.unique(together, axis=0)) == len(sides)


@pytest.mark.parametrize("polls_at_once", [1, 250])
def test_the_length_of_a_run_of_sweeps_changes_nothing(monkeypatch, polls_at_once):
    network = to_network(nx.gnm_random_graph(33, 80, seed=0))
    match = network, random_sides(network, 3), Protocol(sweeps=100)
    expected = play(*match, default_rng(3))
    monkeypatch.setattr(tolerance, "_POLLS_AT_ONCE", polls_at_once)
    assert np.array_equal(play(*match, default_rng(3)), expected)


def test_neighbors_are_polled_evenly():
    # A fresh agent is wholly tolerant, so the hub of a star adopts the opinion that it polls.
    star, model = to_network(nx.star_graph(3)), Protocol(rule="stated", sweeps=1)
    sides = [(np.array([leaf]), np.setdiff1d([1, 2, 3], leaf)) for leaf in (1, 2, 3)]
    polled = np.mean([play(star, sides, model, default_rng(seed))[:, 0] for seed in range(1500)], 0)
    assert polled == pytest.approx([1 / 3] * 3, abs=4 * (2 / 9 / 1500) ** 0.5)


def test_as_run_agents_sit_out_5_to_50_sweeps():
    star = to_network(nx.star_graph(3000))
    sides = [(np.array([0]), np.array([1]))]
    _, ((course, _),) = replay(star, sides, Protocol(sweeps=60), default_rng(0))
    sweeps_with_converts = np.flatnonzero(np.diff(course)) + 2
    assert sweeps_with_converts.tolist() == list(range(6, 52))


def test_hearing_exactly_one_half_moves_an_agent_only_as_run():
    path, sides = to_network(nx.path_graph(3)), [(np.array([0]), np.array([2]))]
    start = default_rng(0).random(3, np.float32)[1]
    for rule, expected in [("stated", start), ("as_run", 0.5)]:
        model = Protocol(rule=rule, polling="complex", sweeps=60)
        assert play(path, sides, model, default_rng(0))[0, 1] == expected


def test_no_opinion_becomes_denormal():
    path, sides = to_network(nx.path_graph(5)), (np.array([], int), np.array([0, 4]))
    model = Protocol(rule="stated", polling="complex", epsilon_0=0, sweeps=130)
    *_, unrounded = plain.match(path, *sides, model, default_rng(0))
    assert 0 < unrounded.max() < np.finfo(np.float32).tiny
    assert not play(path, [sides], model, default_rng(0)).any()


def test_coverage_of_a_target_set():
    assert coverage(np.array([1, 0.5, 0.49, 0]), np.array([1, 2, 3])) == pytest.approx(100 / 3)
