"""The parts of the hop-by-hop account, against enumeration, networkx and plain algebra."""

from collections import Counter, defaultdict
from itertools import combinations, islice

import networkx as nx
import numpy as np
import pytest
from graphs import graphs
from hypothesis import given
from hypothesis import strategies as st

from spreadlab.tasks.graph import search
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.jit.lanes import WIDTH, empty_rows
from spreadlab.tasks.localization.locators.robust.correlation import FEW_OBSERVERS, correlations
from spreadlab.tasks.localization.locators.robust.hops import shortlist, updates
from spreadlab.tasks.localization.locators.robust.hops.filtering import Filter, Hypothesis, rates_of
from spreadlab.tasks.localization.locators.robust.hops.hop_by_hop import hop_by_hop
from spreadlab.tasks.localization.locators.robust.hops.likely_links import false_odds, likely_links
from spreadlab.tasks.localization.observations import Observations

STEADY_PACE = 1e9
SEEDS = st.integers(0, 2**16)


def histories(graph, source, beta, real, n_steps):
    """The probability of every way that SI can go, as each node's step or ∞.

    Each link is real with probability `real`. It sums over all sets of real links.
    """
    found = Counter()
    for links in subsets(list(graph.edges)) if real < 1 else [graph.edges]:
        true = nx.empty_graph(graph)
        true.add_edges_from(links)
        start = tuple(0 if node == source else np.inf for node in range(len(graph)))
        ways = {start: real ** len(links) * (1 - real) ** (len(graph.edges) - len(links))}
        for step in range(1, n_steps + 1):
            ways = dict(each for way in ways.items() for each in next_steps(true, *way, beta, step))
        found.update(ways)
    return found


def next_steps(graph, times, probability, beta, step):
    tries = {i: sum(times[j] < step for j in graph[i]) for i in graph if times[i] == np.inf}
    chances = {node: 1 - (1 - beta) ** count for node, count in tries.items() if count}
    for infected in subsets(list(chances)):
        share = np.prod([p if node in infected else 1 - p for node, p in chances.items()])
        yield tuple(step if i in infected else t for i, t in enumerate(times)), probability * share


def subsets(items):
    return (chosen for size in range(len(items) + 1) for chosen in combinations(items, size))


def as_seen(ways, observers):
    seen = Counter()
    for times, probability in ways.items():
        seen[tuple(times[node] for node in observers)] += probability
    return seen


def from_source(graph, source):
    origins = np.zeros((len(graph), WIDTH), np.float32)
    origins[source] = 1
    return origins


def alike_links(graph):
    """All links are as likely to be false, as in `histories`."""
    links = likely_links(to_network(graph))
    return links._replace(oddity=np.ones_like(links.oddity), typical_oddity=np.ones((2, 1)))


def filtered(graph, source, observers, times, hypothesis, n_steps):
    """The filter's probability of these times, if the spread began at step 0."""
    links, times = alike_links(graph), np.array(times)
    spread = Filter(links, np.array(observers)[np.argsort(times, kind="stable")], STEADY_PACE)
    silences = spread.silences(rates_of([hypothesis], links), from_source(graph, source))
    lead = int(min(times.min(), n_steps))
    next(islice(silences, lead, None))
    counts = np.bincount(times[times < np.inf].astype(int), minlength=n_steps + 1)[lead:]
    return np.exp(spread.follow(counts)[0])


@pytest.mark.parametrize("real", [1, 0.6])
@pytest.mark.parametrize("graph", [nx.path_graph(4), nx.diamond_graph(), nx.bull_graph()], ids=str)
def test_the_filter_is_exact_when_every_node_is_watched(graph, real):
    for times, exact in histories(graph, 1, 0.4, real, 3).items():
        found = filtered(graph, 1, list(graph), times, Hypothesis(0.4, real, 0), 3)
        assert found == pytest.approx(exact, rel=2e-3)


def test_observers_behind_one_unwatched_node_are_one_surprise():
    """Taken as independent, the three leaves would all hear at once 25 times too seldom."""
    star, leaves = nx.star_graph(4), [2, 3, 4]
    exact = as_seen(histories(star, 1, 0.2, 1, 2), leaves)[2, 2, 2]
    assert exact == pytest.approx(0.2**4)
    found = filtered(star, 1, leaves, [2, 2, 2], Hypothesis(0.2, 1, 0), 2)
    assert found == pytest.approx(exact, rel=5e-3)


@pytest.mark.parametrize("real", [1, 0.7])
@pytest.mark.parametrize(
    ("graph", "observers"),
    [(nx.balanced_tree(2, 2), [3, 4, 6]), (nx.cycle_graph(6), [1, 3, 4])],
    ids=["tree", "cycle"],
)
def test_with_unwatched_nodes_it_is_close_to_the_exact_answer(graph, observers, real):
    """The distance is total variation over the source, averaged over all possible reports."""
    exact = [as_seen(histories(graph, source, 0.7, real, 3), observers) for source in graph]
    distance = 0
    for times in set().union(*exact):
        true = np.array([of_source[times] for of_source in exact]) / len(graph)
        found = [filtered(graph, s, observers, times, Hypothesis(0.7, real, 0), 3) for s in graph]
        distance += np.abs(found / np.sum(found) * true.sum() - true).sum() / 2
    assert distance < 0.05


@pytest.mark.parametrize(
    ("graph", "observers"),
    [(nx.balanced_tree(2, 2), [1, 3, 5, 6]), (nx.ladder_graph(3), [0, 2, 4])],
    ids=["tree", "ladder"],
)
def test_the_whole_account_does_nearly_as_well_as_the_exact_posterior(graph, observers):
    """Over all reports. Only the posterior knows that map and clocks are true."""
    joint = defaultdict(lambda: np.zeros(len(graph)))
    for source in graph:
        for times, probability in as_seen(histories(graph, source, 0.8, 1, 7), observers).items():
            if max(times) < np.inf:
                joint[tuple(np.subtract(times, min(times)))][source] += probability / len(graph)
    ours = best = 0
    for times, exact in joint.items():
        if exact.sum() > 1e-3:
            report = Observations.of(np.array(observers), np.array(times), beta=0.8)
            found = hop_by_hop(to_network(graph), report).log_probabilities
            ours, best = ours + exact[found > found.max() - 1e-9].mean(), best + exact.max()
    assert best > 2 / len(graph)
    assert ours > 0.85 * best


@pytest.mark.parametrize("real", [1, 0.6])
def test_relays_are_the_chance_that_just_one_neighbor_is_infected_first(real):
    """It is the share of first-step infections that are of that neighbour and no other."""
    graph, network = nx.bull_graph(), to_network(nx.bull_graph())
    rates = rates_of([Hypothesis(0.4, real, 0)], alike_links(graph))[:, 0]
    relays = shortlist._relays(network, alike_links(graph), rates)
    for found, (tail, head) in zip(relays, sorted(graph.to_directed().edges), strict=True):
        after_a_step = as_seen(histories(graph, tail, 0.4, real, 1), list(graph[tail]))
        alone = after_a_step[tuple(1 if node == head else np.inf for node in graph[tail])]
        assert found == pytest.approx(alone / sum(p * t.count(1) for t, p in after_a_step.items()))


@given(graphs(max_nodes=40), SEEDS)
def test_hidden_links(graph, seed):
    links, rng = likely_links(to_network(graph)), np.random.default_rng(seed)
    active, nearby, exposure = empty_rows(3, len(graph))
    active[:], rates = rng.random(active.shape), rng.random((4, WIDTH), np.float32)
    updates.expose(links, rates, active, nearby, exposure)

    linked = nx.to_numpy_array(graph, range(len(graph)), weight=None)
    by_degree = np.outer(links.reach, links.reach) * max(linked.sum(), len(graph))
    by_neighbors = linked / np.maximum(linked.sum(axis=0) - 1, 1) @ linked
    rate = (1 - links.closure) * by_degree + links.closure * by_neighbors
    assert exposure == pytest.approx(rates[updates.HIDDEN] * (rate @ active), rel=1e-4, abs=1e-6)


@given(graphs(min_nodes=4, max_nodes=40, connected=True))
def test_links_are_odd_where_degrees_and_shared_neighbors_do_not_explain_them(graph):
    links = likely_links(to_network(graph))
    arcs = sorted(graph.to_directed().edges)
    by_degree = np.array([links.reach[i] * links.reach[j] * len(arcs) for i, j in arcs])
    shared = np.array(
        [sum(1 / (graph.degree[m] - 1) for m in nx.common_neighbors(graph, *arc)) for arc in arcs]
    )
    assert links.reach.sum() == pytest.approx(1, rel=1e-5)
    if links.closure or not shared.any():
        odd = [np.ones(len(arcs)), by_degree] / (by_degree + (shared - by_degree) * links.closure)
        assert links.oddity == pytest.approx(odd / odd.mean(axis=1, keepdims=True), rel=1e-4)


def test_closure_is_high_only_on_a_clustered_map_and_the_odds_give_the_real_share():
    assert likely_links(to_network(nx.gnm_random_graph(500, 2000, seed=0))).closure == 0
    links = likely_links(to_network(nx.watts_strogatz_graph(500, 8, 0.1, seed=0)))
    assert links.closure == pytest.approx(0.9, abs=0.03)  # The share that was not rewired.
    odds = false_odds(np.array([0.9, 0.5]), links.typical_oddity)
    real = 1 / (1 + odds[:, None] * links.oddity)
    assert real.mean(axis=1) == pytest.approx([0.9, 0.5], abs=0.02)


@given(graphs(min_nodes=8, max_nodes=90), SEEDS, st.booleans())
def test_correlations_are_weighted_and_partial_ones(graph, seed, levelled):
    rng, count, far = np.random.default_rng(seed), len(graph) - 2, 7.5
    times, weights, caps = rng.random(count), rng.random((2, count)), rng.choice([2, np.inf], count)
    blocks = search.distance_blocks(to_network(graph), np.arange(count))
    found = correlations(blocks, np.arange(count), times, weights, far, caps, levelled)

    d = nx.floyd_warshall_numpy(graph, range(len(graph)), weight=None)[:count]
    d[np.isinf(d)] = far
    remoteness, d = d[:, :count].mean(axis=1), np.minimum(d, caps[:, None])
    share = levelled * count / (count + FEW_OBSERVERS)
    for rho, row in zip(found, weights, strict=True):
        covariance = np.cov([remoteness, times, *d.T], aweights=row, bias=True)
        covariance -= share * np.outer(covariance[0], covariance[0]) / (covariance[0, 0] + 1e-9)
        spread = np.sqrt(covariance[1, 1] * covariance.diagonal()[2:] + 1e-15)
        assert rho == pytest.approx(covariance[1, 2:] / spread, abs=1e-4)
