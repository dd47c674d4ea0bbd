"""The spreads, against twins that follow one infection at a time."""

import heapq

import networkx as nx
import numpy as np
import pytest
from graphs import rich_graphs
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng
from samples import assert_frequencies, assert_same_means
from scipy import stats
from scipy.sparse.csgraph import dijkstra

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.localization.observe import stopping_time
from spreadlab.tasks.localization.propagate import MODELS_OF_SPREAD, delays, si, sir
from spreadlab.tasks.localization.quickest_paths import NOBODY, infectors

EXPONENTIAL = {"distribution": "exponential", "mean": 3, "sd": None}
NORMAL = {"distribution": "normal", "mean": 1, "sd": 2}
GAMMA = {"distribution": "gamma", "mean": 4, "sd": 3}
EVERY = [("si", {}), ("sir", {"recovery": 0.3})] + [
    ("delays", settings) for settings in (EXPONENTIAL, NORMAL, GAMMA)
]


def kite(rich):
    """If `rich`, some links go one way, and they are 1 to 3 long."""
    graph = nx.krackhardt_kite_graph().to_directed()
    if rich:
        graph.remove_edges_from([(0, 1), (3, 5), (6, 4), (8, 7)])
    nx.set_edge_attributes(
        graph, {(a, b): 1 + rich * (a + b) % 3 for a, b in graph.edges}, "weight"
    )
    network = to_network(graph).read_as(directed=rich, weights="length" if rich else "ignore")
    return graph, network


def sir_step_by_step(graph, beta, recovery, rng):
    """A link of length l is tried at every l-th step."""
    times, infected, step = {0: 0}, [0], 0
    while infected:
        step += 1
        tries = [
            other
            for node in infected
            for other, link in graph[node].items()
            if (step - times[node]) % link["weight"] == 0
        ]
        caught = {other for other in tries if other not in times and rng.random() < beta}
        times |= dict.fromkeys(caught, step)
        infected = [node for node in infected if rng.random() >= recovery] + sorted(caught)
    return [times.get(node, np.inf) for node in range(len(graph))]


def event_by_event(graph, draws):
    times, events = {}, [(0, 0)]
    while events:
        now, node = heapq.heappop(events)
        if node not in times:
            times[node] = now
            for other, link in graph[node].items():
                heapq.heappush(events, (now + link["weight"] * next(draws), other))
    return [times.get(node, np.inf) for node in range(len(graph))]


def measures(runs):
    times = np.array(runs)
    reached = np.isfinite(times)
    finite = np.where(reached, times, 0)
    sizes = reached.sum(axis=1, keepdims=True)
    return np.hstack([reached, finite, finite**2, times < np.roll(times, 1, axis=1), sizes**2])


@pytest.mark.parametrize("rich", [False, True])
@pytest.mark.parametrize(("beta", "recovery"), [(0.3, 0.25), (0.6, 1)])
def test_sir_matches_the_step_by_step_process(beta, recovery, rich):
    (graph, network), rng = kite(rich), default_rng(0)
    ours = [sir(network, 0, beta, rng, recovery=recovery) for _ in range(3000)]
    plain = [sir_step_by_step(graph, beta, recovery, rng) for _ in range(3000)]
    assert_same_means(measures(ours), measures(plain))


@pytest.mark.parametrize("rich", [False, True])
@pytest.mark.parametrize(
    ("settings", "law"),
    [
        (EXPONENTIAL, stats.expon(scale=3)),
        (NORMAL, stats.truncnorm(-0.5, np.inf, 1, 2)),
        (GAMMA, stats.gamma(16 / 9, scale=9 / 4)),
    ],
)
def test_delays_match_the_event_by_event_process(settings, law, rich):
    (graph, network), rng = kite(rich), default_rng(0)
    draws = iter(law.rvs(2000 * graph.number_of_edges(), rng))
    ours = [delays(network, 0, 0.5, rng, **settings) for _ in range(2000)]
    assert_same_means(measures(ours), measures([event_by_event(graph, draws) for _ in range(2000)]))


@pytest.mark.parametrize(("beta", "recovery"), [(0.15, 1), (0.35, 1), (0.1, 0.3)])
def test_final_sizes_of_sir_agree_with_eon(beta, recovery):
    eon = pytest.importorskip("EoN")
    graph, rng = nx.barabasi_albert_graph(60, 3, seed=0), default_rng(0)
    network = to_network(graph)

    def in_eon():
        if recovery == 1:
            return eon.basic_discrete_SIR(graph, beta, 20, rng=rng)[-1][-1]
        # Half a step more, since EoN lets nothing pass at the moment of recovery.
        waits = {
            "trans_time_fxn": lambda *_: rng.geometric(beta),
            "rec_time_fxn": lambda _: rng.geometric(recovery) + 0.5,
        }
        return eon.fast_nonMarkov_SIR(graph, **waits, initial_infecteds=[20])[-1][-1]

    ours = [np.isfinite(sir(network, 20, beta, rng, recovery=recovery)).sum() for _ in range(4000)]
    theirs = [in_eon() for _ in range(1500)]
    assert_same_means(*(np.c_[each, np.c_[each] <= [1, 5, 20, 40]] for each in (ours, theirs)))


@pytest.mark.parametrize(("name", "settings"), EVERY)
def test_a_spread_tells_the_delay_that_its_links_take(name, settings):
    model, pairs = MODELS_OF_SPREAD[name], nx.DiGraph((i, i + 1) for i in range(0, 40_000, 2))
    taken = model.link_delays(to_network(pairs), 0.4, default_rng(0), **settings)
    taken, told = taken[np.isfinite(taken)], model.delay(0.4, **settings)
    assert_same_means(np.c_[taken, (taken - told.mean) ** 2], [told, told])


@pytest.mark.parametrize(("name", "settings"), EVERY)
def test_a_spread_says_whether_beta_plays_a_part(name, settings):
    model, (_, network) = MODELS_OF_SPREAD[name], kite(False)
    slow, fast = (model.times(network, 0, beta, default_rng(0), **settings) for beta in (0.1, 0.9))
    assert model.uses_beta == (slow != fast).any()


@given(rich_graphs(), st.sampled_from(EVERY))
def test_each_node_is_infected_along_its_quickest_path(drawn, spread):
    (graph, network), model, settings = drawn, MODELS_OF_SPREAD[spread[0]], spread[1]
    times = model.times(network, 0, 0.6, default_rng(1), **settings)
    taken = model.link_delays(network, 0.6, default_rng(1), **settings)
    matrix = network.outgoing.to_scipy(taken)
    np.testing.assert_array_equal(times, dijkstra(matrix, indices=0))
    for node, infector in enumerate(infectors(network, times, taken, default_rng(2))):
        if node == 0 or np.isinf(times[node]):
            assert infector == NOBODY
        else:
            assert graph.has_edge(infector, node)
            assert times[infector] + matrix[infector, node] == times[node]


@given(rich_graphs())
def test_at_beta_1_times_are_lengths_along_the_links(drawn):
    graph, network = drawn
    lengths = nx.single_source_dijkstra_path_length(graph, 0, weight="length")
    expected = [lengths.get(node, np.inf) for node in range(len(graph))]
    assert si(network, 0, 1.0, default_rng(0)).tolist() == pytest.approx(expected)


def test_infections_that_arrive_together_are_equally_likely_to_count():
    square, rng = to_network(nx.cycle_graph(4)), default_rng(0)
    times = si(square, 0, 1.0, rng)
    found = np.array([infectors(square, times, np.ones(8), rng)[2] for _ in range(1000)])
    assert_frequencies(np.c_[found == 1, found == 3], np.array([0.5, 0.5]))


def test_a_spread_stops_at_whichever_comes_first():
    times = np.r_[10 + np.arange(50.0), [np.inf] * 50]
    assert stopping_time(times) == stopping_time(times, share=0.51) == np.inf
    assert stopping_time(times, share=0.07) == stopping_time(times, 9, 0.07) == 16
    assert stopping_time(times, 2.5, 0.07) == 12.5


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"sd": 2}, "is their mean"), ({"distribution": "gamma"}, "need an sd")],
)
def test_delays_refuse_an_sd_that_does_not_fit(settings, message):
    with pytest.raises(InputError, match=message):
        delays(kite(False)[1], 0, 0.5, default_rng(0), **settings)
