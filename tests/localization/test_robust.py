from dataclasses import replace
from typing import NamedTuple

import networkx as nx
import numpy as np
import pytest
from graphs import graphs
from hypothesis import given
from hypothesis import strategies as st

from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.graph.generators import MODELS
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.build import connected
from spreadlab.tasks.localization.localize import LOCATORS
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.locators.pearson import pearson
from spreadlab.tasks.localization.locators.robust import credible_set, robust
from spreadlab.tasks.localization.locators.robust.hops.clock import read_clock
from spreadlab.tasks.localization.locators.robust.hops.hop_by_hop import hop_by_hop
from spreadlab.tasks.localization.locators.robust.wild_dates import wild_dates
from spreadlab.tasks.localization.observations import Delay, Observations
from spreadlab.tasks.localization.perturb import MODIFICATIONS
from spreadlab.tasks.localization.propagate import si
from spreadlab.tasks.localization.score import ranks, score
from spreadlab.tasks.streams import stream


def locate(network, nodes, times, **known):
    report = Observations.of(np.array(nodes), np.array(times, float), **known)
    return robust(NetworkMap(network), [report])[0]


def watch(network, beta, n_observers, rng):
    source = int(rng.integers(network.n_nodes))
    observers = rng.permutation(network.n_nodes)[:n_observers]
    return source, observers, si(network, source, beta, rng)[observers]


@st.composite
def outbreaks(draw):
    """A network, observers and times: in steps or not, and some not reached. One has heard."""
    network = to_network(draw(graphs(max_nodes=60)))
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    _, observers, times = watch(network, 0.6, draw(st.integers(1, network.n_nodes)), rng)
    times[0] = min(times[0], 3)
    if draw(st.booleans()):
        times += rng.normal(0, 0.4, len(times))
    return network, observers, times


@given(outbreaks(), st.sampled_from([None, 0.01, 0.6, 1.0]))
def test_probabilities_add_up_and_no_node_is_ruled_out(outbreak, beta):
    found = locate(*outbreak, beta=beta)
    assert np.exp(found).sum() == pytest.approx(1)
    assert np.isfinite(found).all()


@given(outbreaks(), st.sampled_from([None, 0.01, 0.6, 1.0]))
def test_a_snapshot_rules_out_only_the_uninfected(outbreak, beta):
    network, observers, times = outbreak
    report = replace(Observations.of_snapshot(observers, times <= max(times[0], 2)), beta=beta)
    found = hop_by_hop(network, report).log_probabilities
    assert np.exp(found).sum() == pytest.approx(1)
    assert np.array_equal(np.flatnonzero(~np.isfinite(found)), report.unreached)


@given(outbreaks(), st.sampled_from([1e-9, 0.1, 7, 86400]), st.sampled_from([0, -3.3, 1e4]))
def test_neither_the_unit_nor_the_origin_of_time_matters(outbreak, unit, shift):
    network, observers, times = outbreak
    expected = locate(*outbreak)
    assert locate(network, observers, (times + shift) * unit) == pytest.approx(expected, abs=1e-6)


@given(outbreaks(), st.sampled_from([None, 0.6]), st.randoms())
def test_renaming_nodes_changes_nothing(outbreak, beta, random):
    network, observers, times = outbreak
    names = np.array(random.sample(range(network.n_nodes), network.n_nodes))
    renamed = locate(network.with_edges(names[network.edges]), names[observers], times, beta=beta)
    assert renamed[names] == pytest.approx(locate(*outbreak, beta=beta), abs=1e-7)


def test_nodes_in_like_positions_tie_even_if_the_shortlist_cannot_hold_them_all():
    star = to_network(nx.star_graph(100))
    assert len(set(ranks(locate(star, [1, 2, 3], [2, 2, 3]))[4:])) == 1
    grid = to_network(nx.convert_node_labels_to_integers(nx.grid_2d_graph(9, 9)))
    rank = ranks(locate(grid, [0, 8, 72, 80, 40], [8, 8, 8, 8, 3])).reshape(9, 9)
    assert (rank == rank.T).all()
    assert (rank == rank[::-1]).all()


def test_a_report_does_not_depend_on_its_batch():
    rng = np.random.default_rng(0)
    network = MODELS["ba"](rng, N=200)
    reports = [Observations.of(*watch(network, 0.5, k, rng)[1:], beta=0.5) for k in (70, 0, 9)]
    together = robust(NetworkMap(network), reports)
    for row, report in zip(together, reports, strict=True):
        assert np.array_equal(row, robust(NetworkMap(network), [report])[0])
    assert np.isneginf(together[1]).all()


def test_use_beta_off_is_the_same_as_not_knowing_it():
    rng = np.random.default_rng(0)
    network_map = NetworkMap(MODELS["er"](rng, N=200))
    told = Observations.of(*watch(network_map.network, 0.4, 40, rng)[1:], beta=0.4)
    untold = [replace(told, beta=None, delay=delay) for delay in (None, Delay(2.5, 1))]
    ignoring = robust(network_map, [told], use_beta=False)
    assert (robust(network_map, untold) == ignoring).all()
    assert not np.allclose(robust(network_map, [told]), ignoring)


def test_it_finds_a_source_outside_the_largest_component():
    network = to_network(nx.disjoint_union(nx.path_graph(50), nx.star_graph(6)))
    found = locate(network, [10, 20, 30, 51, 52, 53], [25, 15, 25, 1, 1, 1])
    assert found.argmax() == 50


def test_those_not_reached_push_suspicion_away():
    path = to_network(nx.path_graph(21))
    left, right = np.s_[:10], np.s_[11:]
    alone = np.exp(locate(path, [10], [0]))
    assert alone[left].sum() == pytest.approx(alone[right].sum())
    warned = np.exp(locate(path, [10, 12, 14], [0, np.nan, np.nan]))
    # Each node on the silent side is now less likely than its mirror image.
    assert (warned[right] < warned[left][::-1]).all()


def test_a_longer_silence_says_more():
    """Node 10 has heard and 16 has not. Simulations say how that shifts the odds, step by step."""
    path, left, between = to_network(nx.path_graph(21)), range(5, 9), range(12, 16)
    rng, found, simulated = np.random.default_rng(0), [], []
    lags = {
        s: [np.diff(si(path, s, 0.75, rng)[[10, 16]]) for _ in range(200)] for s in range(5, 16)
    }
    for as_of in (0, 2, 4):
        ours = np.exp(locate(path, [10, 16], [0, np.nan], beta=0.75, as_of=as_of))
        silent = {source: np.mean(np.array(lags[source]) > as_of) for source in lags}
        for odds, each in [(found, ours), (simulated, silent)]:
            odds.append(sum(each[s] for s in between) / sum(each[s] for s in left))
    assert 1 > simulated[0] > simulated[1] > simulated[2]
    assert 1 > found[0] > found[1] > found[2]
    # It allows for hidden links and for blanks that mean unknown, so it must not go farther.
    assert (np.array(found) > simulated).all()


@pytest.mark.parametrize("n_nodes", [1, 2, 40])
def test_a_map_without_links_points_at_who_heard_first(n_nodes):
    nothing = np.empty(0, int)
    everyone = np.arange(n_nodes)
    assert locate(Network.from_edges(n_nodes, nothing, nothing), everyone, everyone).argmax() == 0


def test_a_hub_among_thousands_of_observers_overflows_nothing():
    star = to_network(nx.star_graph(5000))
    times = si(star, 0, 0.5, np.random.default_rng(0))
    found = np.exp(locate(star, np.arange(1, 4000), times[1:4000], beta=0.5))
    assert found.sum() == pytest.approx(1)
    # Even if clocks may be off, one that heard late is less likely than a leaf that nobody watches.
    late = found[1:4000][times[1:4000] > 1]
    assert 0 < late.min() <= late.max() < found[4000:].min()


def test_a_certain_spread_along_a_long_path_is_traced_exactly():
    path = to_network(nx.path_graph(3000))
    observers = np.arange(0, 3000, 97)
    assert locate(path, observers, np.abs(observers - 1234), beta=1.0).argmax() == 1234


@pytest.mark.parametrize(
    ("times", "beta", "steps", "stepwise", "beta_of_step"),
    [
        ([0, 2, 2, 4], 0.5, [0, 2, 2, 4], True, 0.5),
        ([0, 2, 2, 4], None, [0, 1, 1, 2], True, None),
        ([0, 9, 10, 21], 0.1, [0, 1.8, 2, 4.2], True, 1 - 0.9**5),
        ([0, 0.55, 1, 1.25], 0.5, [0, 1.1, 2, 2.5], False, None),
        ([0, 700, 701, 1399], None, [0, 1.4, 1.402, 2.798], False, None),
    ],
)
def test_the_clock(times, beta, steps, stepwise, beta_of_step):
    report = Observations.of(np.arange(4), np.array(times), beta=beta)
    clock = read_clock(report, np.array([0, 1, 1, 1]))
    assert clock.times == pytest.approx(steps)
    assert (clock.stepwise, clock.beta) == (stepwise, pytest.approx(beta_of_step))


@pytest.mark.parametrize(
    ("probabilities", "confidence", "expected"),
    [
        ([0.2, 0.7, 0.1], 0.9, [1, 0]),
        ([0.2, 0.7, 0.1], 0.91, [1, 0, 2]),
        ([0.25] * 4, 0.1, [0, 1, 2, 3]),
        ([0.4, 0, 0.6], 1, [2, 0]),
        ([0, 0], 0.9, []),
    ],
)
def test_credible_set(probabilities, confidence, expected):
    with np.errstate(divide="ignore"):
        assert credible_set(np.log(probabilities), confidence).tolist() == expected


class Tally(NamedTuple):
    """For each trial: the precision, the top suspect's probability, and if the 90% set holds."""

    hits: np.ndarray
    claimed: np.ndarray
    covered: np.ndarray


def tally(trials, method=robust):
    rows = []
    for network, report, source in trials:
        found = method(NetworkMap(network), [report])
        covered = method is robust and source in credible_set(found[0], 0.9)
        rows.append((score(found, source)[0][0], np.exp(min(found.max(), 0)), covered))
    return Tally(*np.transpose(rows))


def spreads(count, n_nodes=300, betas=(0.5, 0.75, 0.95)):
    """On ER and BA in turn: the network, β, the source, all the times, and the random stream."""
    for seed in range(count):
        rng, beta = stream("testing robust", seed), betas[seed // 2 % len(betas)]
        network = connected(MODELS[["er", "ba"][seed % 2]](rng, N=n_nodes))
        source = int(rng.integers(network.n_nodes))
        yield network, beta, source, si(network, source, beta, rng), rng


def on_wrong_maps(count):
    for network, beta, source, times, rng in spreads(count):
        modify = MODIFICATIONS[rng.choice(["add", "hide", "fluctuate"])]
        observers = rng.permutation(network.n_nodes)[: rng.choice([30, 60, 90])]
        report = Observations.of(observers, times[observers], beta=beta)
        yield modify(network, rng.choice([0, 0.2, 0.4, 0.6]), rng), report, source


def test_on_wrong_maps_it_beats_pearson():
    trials = list(on_wrong_maps(300))
    ours, rival = tally(trials), tally(trials, pearson)
    assert 1 - ours.hits.mean() < 0.65 * (1 - rival.hits.mean())
    assert ours.covered.mean() > 0.85


@pytest.fixture(scope="module")
def many_trials():
    return tally(on_wrong_maps(3600))


@pytest.mark.slow
@pytest.mark.parametrize("model", ["er", "ba"])
def test_the_top_suspect_is_right_as_often_as_its_probability_says(many_trials, model):
    hits, claimed, _ = np.array(many_trials)[:, ["er", "ba"].index(model) :: 2]
    for alike in np.array_split(np.argsort(claimed), 3):
        assert hits[alike].mean() == pytest.approx(claimed[alike].mean(), abs=0.07)


@pytest.mark.slow
@pytest.mark.parametrize("sixth", range(6))
def test_it_is_so_in_finer_bins_of_both_models_together(many_trials, sixth):
    hits, claimed, _ = many_trials
    alike = np.array_split(np.argsort(claimed), 6)[sixth]
    assert hits[alike].mean() == pytest.approx(claimed[alike].mean(), abs=0.07)


@pytest.mark.parametrize("slip", [-365, 365])
def test_one_wild_date_is_named_and_costs_next_to_nothing(slip):
    right, slipped = [], []
    for network, _, source, times, rng in spreads(60):
        observers = rng.permutation(network.n_nodes)[:60]
        right.append((network, Observations.of(observers, times[observers]), source))
        times[observers[0]] += slip
        slipped.append((network, Observations.of(observers, times[observers]), source))
        assert wild_dates(right[-1][1]).tolist() == []
        assert wild_dates(slipped[-1][1]).tolist() == [observers[0]]
    ours = tally(slipped)
    assert ours.hits.mean() >= tally(right).hits.mean() - 0.05
    assert ours.covered.mean() >= 0.85


@pytest.mark.parametrize(
    ("times", "wild"),
    [
        ([0], []),
        ([0, 365], []),
        ([0, 10, 11], []),
        ([0, 1, 1, 1, 1, 1, 1, 1], []),
        ([0, 365, 365, 365, 366], [0]),
        ([0, 365, 366, 368, 370, 371, 800], [0, 6]),
        ([0, 1, *range(365, 385)], [0, 1]),
    ],
)
def test_wild_dates(times, wild):
    assert wild_dates(Observations.of(np.arange(len(times)), np.array(times))).tolist() == wild


def test_a_report_without_some_observers_starts_at_zero_again():
    nodes, times = np.arange(5), np.array([-300, 2, 5, 400, np.nan])
    for as_of, expected in [(None, 3), (500, 498)]:
        rest = Observations.of(nodes, times, as_of=as_of).without(np.array([0, 3]))
        assert (rest.observers.tolist(), rest.times.tolist()) == ([1, 2], [0, 3])
        assert (rest.unreached.tolist(), rest.as_of) == ([4], expected)


def test_blanks_may_mean_unknown():
    trials = []
    for network, _, source, times, rng in spreads(80, 150):
        times[(rng.random(len(times)) < 0.4) | (times == 0)] = np.nan
        trials.append((network, Observations.of(np.arange(len(times)), times), source))
    found = tally(trials)
    assert found.covered.mean() >= 0.85
    assert found.hits.mean() > 0.7


def test_onsets_may_lag_by_an_incubation():
    trials = []
    for network, _, source, times, rng in spreads(200, 150):
        onsets = np.rint(times + rng.lognormal(np.log(5), 0.4, len(times)))
        trials.append((network, Observations.of(np.arange(len(times)), onsets), source))
    found = tally(trials)
    assert found.covered.mean() >= 0.85
    assert found.claimed.mean() < found.hits.mean() + 0.07


def test_on_snapshots_it_beats_the_baselines():
    trials = []
    for network, _, source, times, _ in spreads(200, 500, betas=(0.2, 0.5)):
        infected = times <= np.quantile(times, 0.1)
        trials.append((network, Observations.of_snapshot(np.arange(len(times)), infected), source))
    names = ["jordan", "rumor_centrality", "netsleuth"]
    ours, best = tally(trials), max(tally(trials, LOCATORS[name]).hits.mean() for name in names)
    assert 1 - ours.hits.mean() <= 0.8 * (1 - best)
    assert ours.covered.mean() >= 0.85
