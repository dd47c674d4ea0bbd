from dataclasses import replace
from fractions import Fraction

import networkx as nx
import numpy as np
import plain_methods as plain
import pytest
from graphs import graphs, rich_graphs
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.localization.localize import LOCATORS, NEEDS
from spreadlab.tasks.localization.locators import network_map
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Delay, Observations
from spreadlab.tasks.localization.score import ranks

BASELINES = ["lptva", "gmla", "pearson", "trbs"]
seeds = st.integers(0, 2**16)


def scores_of(name, graph, report, **options):
    return LOCATORS[name](NetworkMap(to_network(graph)), [report], **options)[0]


def random_report(graph, seed, beta=None, count=None):
    """Whole times under `beta`; without it, real ones with a delay in some odd unit."""
    rng = np.random.default_rng(seed)
    observers = rng.permutation(len(graph))[: count or rng.integers(1, len(graph) + 1)]
    if beta:
        return Observations.of(observers, rng.integers(6, size=len(observers)), beta=beta)
    unit = 10 ** rng.uniform(-6, 9)
    delay = Delay(unit * rng.uniform(0.5, 2), unit**2 * rng.uniform(0.1, 2))
    return Observations.of(observers, unit * rng.uniform(0, 6, len(observers)), delay=delay)


def exact_report(graph, source, observers):
    """What a spread with β = 1 gives."""
    distance = nx.single_source_shortest_path_length(graph, source)
    return Observations.of(observers, [distance[node] for node in observers], beta=1)


def assert_matches_plain_form(name, graph, report, **options):
    expected = getattr(plain, name)(graph, report, **options)
    unit = report.delay.mean**2 if name == "trbs" else 1
    assert_allclose(scores_of(name, graph, report, **options), expected, 1e-10, 1e-10 * unit)


@pytest.mark.parametrize("name", BASELINES)
@given(graphs(), seeds, st.sampled_from([0.01, 0.5, 0.75, 0.95, None]))
def test_scores_match_the_plain_form(name, graph, seed, beta):
    assert_matches_plain_form(name, graph, random_report(graph, seed, beta))


@pytest.mark.parametrize("name", BASELINES)
@settings(max_examples=80)
@given(rich_graphs(max_nodes=16), seeds)
def test_scores_follow_direction_and_each_links_own_delay(name, case, seed):
    graph, network = case
    report = random_report(graph, seed)
    unit = report.delay.mean**2 if name == "trbs" else 1
    expected = getattr(plain, name)(graph, report)
    assert_allclose(scores_of(name, network, report), expected, 1e-9, 1e-9 * unit)


def with_lengths(graph, lengths, directed=None):
    graph = graph.copy()
    nx.set_edge_attributes(graph, dict(zip(graph.edges, lengths, strict=False)), "weight")
    return to_network(graph).read_as(directed, "length")


@pytest.mark.parametrize("name", BASELINES)
@pytest.mark.parametrize("length", [1e-69, 0.1, 1e69])
def test_equal_lengths_only_change_the_unit_of_time(name, length):
    graph = nx.gnm_random_graph(150, 400, seed=1)
    report = random_report(graph, 3, 0.75, count=60)
    per_length = Delay(report.delay.mean / length, report.delay.variance / length**2)
    scaled = replace(report, beta=None, delay=per_length)
    found = scores_of(name, with_lengths(graph, [length] * 400), scaled)
    assert_allclose(found, scores_of(name, graph, report), 1e-9, 1e-9)


@pytest.mark.parametrize("name", ["lptva", "pearson", "trbs"])
def test_exact_times_along_directed_lengths_give_the_source_away(name):
    graph = nx.gnm_random_graph(300, 1200, seed=1, directed=True)
    network = with_lengths(graph, np.random.default_rng(0).lognormal(size=1200))
    arrivals = nx.single_source_dijkstra_path_length(network.original(), 7)
    observers = sorted(arrivals)[::3]
    report = Observations.of(observers, [arrivals[node] for node in observers], delay=Delay(1, 0))
    assert np.flatnonzero(ranks(scores_of(name, network, report)) == 1).tolist() == [7]


@given(graphs(min_nodes=10, connected=True), seeds, st.integers(2, 40))
def test_gmla_takes_any_number_of_earliest_observers(graph, seed, K_f):
    assert_matches_plain_form("gmla", graph, random_report(graph, seed, 0.5), K_f=K_f)


@pytest.mark.parametrize("name", BASELINES)
@pytest.mark.parametrize(
    ("graph", "count"),
    [
        (nx.path_graph(300), 5),
        (nx.star_graph(80), 12),
        (nx.complete_graph(70), 8),
        (nx.convert_node_labels_to_integers(nx.grid_2d_graph(9, 11)), 15),
        (nx.gnm_random_graph(150, 200, seed=1), 20),
        (nx.barabasi_albert_graph(40, 2, seed=1), 40),
    ],
    ids=["path", "star", "complete", "grid", "disconnected", "all observe"],
)
def test_other_shapes_match_the_plain_form(name, graph, count):
    assert_matches_plain_form(name, graph, random_report(graph, 1, 0.75, count))


def test_a_determinant_too_large_for_a_float():
    # With every other node of a path observing, Λ/σ² has determinant 2 to the power K − 1.
    observers = np.arange(0, 2501, 2)
    report = Observations.of(observers, observers, delay=Delay(1, 1))
    assert scores_of("lptva", nx.path_graph(2501), report)[0] == pytest.approx(-1250 * np.log(2))


@pytest.mark.parametrize("name", BASELINES)
def test_the_source_is_found_on_a_long_path(name):
    graph = nx.path_graph(1000)
    scores = scores_of(name, graph, exact_report(graph, 703, np.arange(0, 1000, 10)))
    assert np.flatnonzero(ranks(scores) == 1).tolist() == [703]


@pytest.mark.parametrize("name", ["lptva", "pearson", "trbs"])
@pytest.mark.parametrize("beta", [None, 0.75, 1])
def test_suspects_beyond_the_last_observer_tie(name, beta):
    report = random_report(nx.path_graph(20), 3, beta, count=6)
    beyond = ranks(scores_of(name, nx.path_graph(1000), report))[report.observers[-1] :]
    assert beyond.min() == beyond.max() <= 1000


@pytest.mark.parametrize("name", ["lptva", "trbs"])
def test_perfect_fits_tie_in_a_unit_that_floats_cannot_hold(name):
    # Opposite nodes of a ring both explain these times exactly.
    report = Observations.of([0, 7], [0.0, 0.1 * 3], delay=Delay(0.1, 0))
    assert ranks(scores_of(name, nx.cycle_graph(14), report))[[2, 12]].tolist() == [2, 2]


def exact_equation_6(graph, suspect, times, beta):
    """In fractions, which keep the digits that rank the suspects when σ² is tiny."""
    mean, variance = 1 / beta, (1 - beta) / beta**2
    reference, *others = plain.paths_to_suspect(graph, suspect, times)
    first_time, *other_times = map(Fraction, times.values())
    links = [path ^ reference for path in others]
    rows = [
        [Fraction(len(own & other)) for other in links]
        + [time - first_time - mean * (len(path) - len(reference))]
        for own, path, time in zip(links, others, other_times, strict=True)
    ]
    score = Fraction(0)
    for i, pivot in enumerate(rows):
        score -= pivot[-1] ** 2 / pivot[i] / variance + Fraction(np.log(float(pivot[i])))
        for row in rows[i + 1 :]:
            row[:] = [a - b * row[i] / pivot[i] for a, b in zip(row, pivot, strict=True)]
    return score


@given(graphs(min_nodes=8, max_nodes=25, connected=True), seeds)
def test_beta_of_one_ranks_by_the_limit(graph, seed):
    report = random_report(graph, seed, 1, count=2 + seed % 4)
    _, times = plain.cropped(graph, report)
    beta = 1 - Fraction(1, 10**15)
    near = [exact_equation_6(graph, suspect, times, beta) for suspect in sorted(graph)]
    expected = [sum(other - own > -1e-9 for other in near) for own in near]
    scores = scores_of("lptva", graph, report)
    assert np.isfinite(scores).all()
    assert ranks(scores).tolist() == expected


@given(graphs(min_nodes=8, connected=True), seeds)
def test_gmla_climbs_at_beta_of_one_as_just_below_it(graph, seed):
    report = random_report(graph, seed, 1, count=6)
    climbed = scores_of("gmla", graph, report, K_f=6)
    visited = np.isfinite(climbed)
    near = replace(report, beta=1 - 1e-5, delay=Delay.of_si(1 - 1e-5))
    assert_array_equal(visited, np.isfinite(plain.gmla(graph, near, K_f=6)))
    assert_array_equal(ranks(climbed[visited]), ranks(scores_of("lptva", graph, report)[visited]))


@pytest.mark.parametrize("name", BASELINES)
@pytest.mark.parametrize(
    "graph",
    [
        nx.gnm_random_graph(400, 500, seed=2),
        nx.barabasi_albert_graph(400, 3, seed=2),
        nx.random_labeled_tree(1500, seed=2),
        with_lengths(nx.gnm_random_graph(200, 500, seed=2), np.arange(500) % 3 + 1),
        with_lengths(nx.gnm_random_graph(200, 400, seed=2, directed=True), np.arange(1, 401) / 7),
    ],
    ids=["sparse", "hubs", "tree", "weighted", "directed"],
)
def test_a_report_scores_the_same_bits_in_any_batch(name, graph, monkeypatch):
    network = to_network(graph)
    graph, betas = range(network.n_nodes), [None, 0.3, 0.95, 1] * 5
    reports = [random_report(graph, seed, beta) for seed, beta in enumerate(betas)]
    reports.insert(3, random_report(graph, 0, 0.5, count=1))
    alone = np.array([LOCATORS[name](NetworkMap(network), [report])[0] for report in reports])
    assert LOCATORS[name](NetworkMap(network), reports).tobytes() == alone.tobytes()
    monkeypatch.setattr(network_map, "_MOST_DISTANCES_KEPT", 0)
    assert LOCATORS[name](NetworkMap(network), reports[::-2]).tobytes() == alone[::-2].tobytes()


@pytest.mark.parametrize("name", LOCATORS)
def test_needs_tell_the_truth(name):
    graph, needs = nx.disjoint_union(nx.path_graph(9), nx.path_graph(3)), NEEDS[name]

    def report(observers, beta=0.5):
        return Observations.of(np.array(observers, int), np.arange(len(observers)), beta=beta)

    enough = list(range(needs.fewest_observers))
    assert np.isfinite(scores_of(name, graph, report(enough))).any()
    assert (scores_of(name, graph, report(enough[:-1])) == -np.inf).all()
    outside = scores_of(name, graph, report([9, 10, 11]))
    assert (outside == -np.inf).all() == needs.largest_component
    if needs.delay:
        with pytest.raises(InputError, match="give beta or a delay"):
            scores_of(name, graph, report(enough, beta=None))
    else:
        assert np.isfinite(scores_of(name, graph, report(enough, beta=None))).any()
