"""The accounts of a spread that the default locator weighs, and effective distance."""

import os
from itertools import permutations
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from research import evaluate_accounts, real_spreads, simulated_spreads
from spreadlab.tasks.graph.network import Arcs, Network
from spreadlab.tasks.localization.locators.effective_distance import (
    effective_distance,
    walk_closeness,
)
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.locators.robust import cascade, credible_set
from spreadlab.tasks.localization.locators.robust.lists import hangs_together, list_evidence
from spreadlab.tasks.localization.locators.robust.order import Order
from spreadlab.tasks.localization.locators.robust.readings import LinkReading, open_readings
from spreadlab.tasks.localization.locators.robust.weighing import weigh
from spreadlab.tasks.localization.observations import Observations

SPREADS = Path(os.environ.get("SPREADLAB_DATA", "absent/networks")).parent / "spreads"
with_real_spreads = pytest.mark.skipif(not SPREADS.is_dir(), reason="needs the real spreads")


def network_of(flows):
    tails, heads = flows.nonzero()
    return Network.from_edges(
        len(flows), tails, heads, given=Arcs(tails, heads, flows[tails, heads])
    )


def random_flows(rng, n, density):
    flows = rng.lognormal(0, 1.5, (n, n)) * (rng.random((n, n)) < density)
    np.fill_diagonal(flows, 0)
    return flows


def shares(flows):
    return flows / np.maximum(flows.sum(axis=1, keepdims=True), 1e-300)


@pytest.mark.parametrize("density", [0.03, 0.2, 1])
def test_walks_add_up_to_the_inverse(density):
    flows = random_flows(np.random.default_rng(1), 70, density)
    z = np.linalg.inv(np.eye(70) - shares(flows) / np.e)
    links = network_of(flows).read_as(True, "strength").outgoing
    np.testing.assert_allclose(walk_closeness(links, np.arange(70)), z / z.diagonal(), 1e-8, 1e-14)


@pytest.mark.parametrize("form", ["shortest_path", "random_walk"])
def test_effective_distance_is_its_definition(form):
    rng = np.random.default_rng(2)
    flows, observers, times = random_flows(rng, 90, 0.2), np.arange(10, 80), rng.random(70)
    if form == "shortest_path":
        lengths = np.where(flows > 0, 1 - np.log(shares(flows) + 1e-300), 0)
        distances = nx.floyd_warshall_numpy(nx.from_numpy_array(lengths, create_using=nx.DiGraph))
    else:
        z = np.linalg.inv(np.eye(90) - shares(flows) / np.e)
        distances = -np.log(z / z.diagonal())
    network_map = NetworkMap(network_of(flows).read_as(True, "strength"))
    found = effective_distance(network_map, [Observations.of(observers, times)], form=form)[0]
    expected = [np.corrcoef(row[observers], times)[0, 1] for row in distances]
    np.testing.assert_allclose(found, expected, atol=1e-8)


def test_lifts_average_one_over_all_orders():
    hazards = np.array([5.0, 1, 0.2, 3, 2])
    products = []
    for times in permutations([0, 1, 2, np.inf, np.inf]):
        order = Order.of(Observations.of(np.arange(5), np.array(times)))
        products.append(order.lifts(hazards[order.nodes], blanks_wait=True).prod())
    assert np.mean(products) == pytest.approx(1)


def test_the_evidence_of_a_list_averages_one_over_all_lists():
    priority = np.array([9, 9, 9, 5, 5, 5, 5, 1, 1, 1])
    lists = {tuple(sorted(nodes)) for nodes in permutations(range(10), 3)}
    assert np.mean(
        [np.exp(list_evidence(np.array(each), priority)) for each in lists]
    ) == pytest.approx(1)


def orders_from_0(n_nodes, n_heard):
    for later in permutations(range(1, n_nodes), n_heard - 1):
        yield Order.of(Observations.of(np.array([0, *later]), np.arange(n_heard)))


@pytest.mark.parametrize("seed", range(3))
def test_after_its_first_report_all_sequels_of_a_cascade_have_a_probability_of_one(seed):
    """By enumeration. Node 0 is the source, and reports first."""
    rng = np.random.default_rng(seed)
    reading = LinkReading(
        network_of(random_flows(rng, 6, 0.3 * (1 + seed))).read_as(True, "strength")
    )
    rates = [tuple(rng.random(2))]
    opening, whole = (
        sum(np.exp(cascade.log_likelihoods(reading, each, rates)[0][0]) for each in orders)
        for orders in (orders_from_0(6, 1), orders_from_0(6, 4))
    )
    assert whole == pytest.approx(opening)


def plain_cascade(flows, heard, source, outside, half_life):
    """The log-probability of the reports, one after another, where no two tie."""
    appeal = flows.sum(axis=0) + flows.sum(axis=0).mean() * cascade._LEAST_APPEAL
    waiting, total = np.ones(len(flows), bool), 0.0
    for place, node in enumerate(heard):
        from_outside = appeal[node] / appeal[waiting].sum()
        exposures, followers = flows[~waiting].sum(axis=0) * waiting, flows[source] * waiting
        from_source = followers[node] / followers.sum() if followers.any() else 0
        if place == 0:
            chance = outside * from_outside + (1 - outside) * (1 if node == source else from_source)
        else:
            passed_on = exposures[node] / exposures.sum() if exposures.any() else from_outside
            share = followers.any() * cascade._FIRST_SHARE / (1 + place / half_life)
            otherwise = outside * from_outside + (1 - outside) * passed_on
            chance = share * from_source + (1 - share) * otherwise
            chance *= outside / len(heard) if node == source else 1
        total += np.log(chance)
        waiting[node] = False
    return total


@pytest.mark.parametrize("seed", range(6))
def test_the_cascade_is_its_plain_twin(seed):
    rng = np.random.default_rng(seed)
    flows, heard = random_flows(rng, 14, 0.08 * (1 + seed)), rng.permutation(14)[:9]
    reading = LinkReading(network_of(flows).read_as(True, "strength"))
    order, outside, half_life = Order.of(Observations.of(heard, np.arange(9))), *rng.random(2)
    (found,) = cascade.log_likelihoods(reading, order, [(outside, half_life)])
    expected = [plain_cascade(flows, heard, source, outside, half_life) for source in range(14)]
    np.testing.assert_allclose(found, expected)


def test_fair_samples_seldom_hang_together_and_followers_do():
    rng = np.random.default_rng(3)
    network = simulated_spreads.contacts(rng, 1000)
    samples = [rng.permutation(network.n_nodes)[:size] for size in [10, 100, 300] * 40]
    assert np.mean([hangs_together(network, nodes) for nodes in samples]) < 0.05
    assert hangs_together(network, network.neighbors(network.degrees.argmax()))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([None, "hops", "travel", "cascade"]))
def test_any_small_case_gives_probabilities_whatever_the_nodes_are_called(seed, account):
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 12)
    flows, names = random_flows(rng, n, rng.random()), rng.permutation(n)
    observers = rng.permutation(n)[: rng.integers(1, n + 1)]
    times = np.append(0, rng.choice([0, 1, 2, 3.5, np.inf], len(observers) - 1))

    def probabilities(flows, observers):
        readings, report = open_readings(network_of(flows)), Observations.of(observers, times)
        return np.exp(weigh(readings, report, account=account).log_probabilities)

    found = probabilities(flows, observers)
    renamed = probabilities(flows[np.ix_(names, names)], np.argsort(names)[observers])
    assert found.sum() == pytest.approx(1)
    np.testing.assert_allclose(renamed, found[names], atol=1e-4)


@pytest.mark.parametrize("account", [None, "hops", "travel", "cascade"])
def test_a_map_without_links_still_gives_probabilities(account):
    readings = open_readings(network_of(np.zeros((4, 4))))
    report = Observations.of(np.arange(3), np.array([0, 1, np.inf]))
    assert np.exp(
        weigh(readings, report, account=account).log_probabilities
    ).sum() == pytest.approx(1)


def taken(draw, count=12):
    rng = np.random.default_rng(4)
    spreads = filter(simulated_spreads.is_informative, (draw(rng) for _ in range(count)))
    best = [weigh(open_readings(each.network), each.report).accounts[0] for each in spreads]
    return [(each.name, each.reading.direction, each.reading.network.weighting) for each in best]


def over_links(weights, directed=False):
    return lambda rng: simulated_spreads.over_links(rng, "normal, 4 ± 1", weights, directed)


@pytest.mark.parametrize(
    ("draw", "truth"),
    [
        (over_links(None), ("hops", "both", None)),
        (over_links("length"), ("hops", "both", "length")),
        (over_links("strength"), ("hops", "both", "strength")),
        (over_links("length", directed=True), ("hops", "along", "length")),
        (evaluate_accounts.travelling, ("travel", "both", "strength")),
        (simulated_spreads.cascade, ("cascade", "both", None)),
    ],
)
def test_it_mostly_takes_the_true_account(draw, truth):
    assert np.mean([each == truth for each in taken(draw)]) >= 2 / 3


def test_shuffled_times_are_not_explained_and_widen_the_set():
    rng = np.random.default_rng(5)
    leads, sizes = np.zeros((2, 2, 10))
    for trial in range(10):
        spread = over_links("length")(rng)
        observers, times = spread.report.observers, spread.report.times
        for row, each in enumerate([times, rng.permutation(times)]):
            weighing = weigh(open_readings(spread.network), Observations.of(observers, each))
            leads[row, trial] = weighing.lead
            sizes[row, trial] = len(credible_set(weighing.log_probabilities, 0.9))
    assert (leads[0] > 1).mean() >= 0.8
    assert (leads[1] < 1).mean() >= 0.8
    assert np.median(sizes[1]) > 10 * np.median(sizes[0])


def test_a_date_less_than_wild_is_discounted_if_the_others_fit_better_without_it():
    network = Network.from_edges(60, np.arange(59), np.arange(1, 60))
    observers = np.arange(1, 60, 3)
    times = np.abs(observers - 20.0)
    times[-1] = -30
    weighing = weigh([LinkReading(network)], Observations.of(observers, times))
    assert weighing.discounted.tolist() == [58]
    assert weighing.log_probabilities.argmax() == 20


@pytest.mark.slow
def test_not_told_what_weights_mean_it_is_as_good_as_pearson_on_the_true_lengths():
    chosen = [
        each
        for each in evaluate_accounts.settings()
        if each[0].startswith(("lengths, g", "strengths, n"))
    ]
    results = [evaluate_accounts.evaluate(*each, 60) for each in chosen]
    assert sum(each["robust"] - each["rival"] for each in results) >= 0


@pytest.mark.slow
@with_real_spreads
def test_the_blind_test():
    draws = list(real_spreads.outbreaks(SPREADS))
    mean = real_spreads.by_outbreak(draws, real_spreads.judged).mean()
    assert mean["1/rank"] >= 0.5
    assert mean["top five"] >= 0.75
    assert mean["set holds it"] >= 0.85
    assert mean["set's share"] <= 0.15


@pytest.mark.slow
@with_real_spreads
def test_with_every_row_it_is_first_as_often_as_the_earliest():
    table = next(real_spreads.outbreak_tables(SPREADS, blind=False))
    assert table.loc["robust", "first"] >= table.loc["earliest", "first"]


@pytest.mark.slow
@with_real_spreads
def test_real_cascades():
    table = real_spreads.cascade_table(SPREADS, most=40)
    spreads = table.drop("christianity")
    assert (spreads["1/rank"] >= 0.95 * spreads["early neighbours' 1/rank"]).all()
    assert (table["set holds it"] >= 0.85).all()
    assert table.loc["christianity", "explained"] < 0.5
