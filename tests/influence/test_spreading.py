import networkx as nx
import numpy as np
import plain_spreading as plain
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.graph.links import Arcs
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.spreading import models
from spreadlab.tasks.influence.spreading.descendants import descendant_counts
from spreadlab.tasks.influence.spreading.influence import influences, outbreak_totals
from spreadlab.tasks.influence.spreading.live_links import (
    batches,
    by_run,
    edge_lottery,
    outgoing_lottery,
)
from spreadlab.tasks.influence.spreading.reach import reaches
from spreadlab.tasks.influence.spreading.reverse_sets import FIRST, NODE, Sampler
from spreadlab.tasks.threads import on_threads

rng = np.random.default_rng
MODELS = [
    ("sir", {"infection": 0.2}),
    ("sir", {"infection": 0.1, "duration": 3}),
    ("weighted_cascade", {}),
    ("threshold", {}),
]
models_to_try = st.sampled_from([*MODELS, ("sir", {"infection": 0.6}), ("sir", {"infection": 1})])


def live_graphs(n, ends, lottery, runs, kind):
    """The graph of the live links in each run of the stream 0."""
    for batch in batches(runs, rng(0)):
        live = lottery.live(batch)
        for run in range(batch.runs):
            graph = nx.empty_graph(n, kind)
            graph.add_edges_from(ends[(live >> np.uint64(run)) % 2 == 1].tolist())
            yield graph


def live_digraphs(contagion, runs):
    network = contagion.network
    ends = np.column_stack([network.outgoing.owners, network.outgoing.indices])
    return live_graphs(network.n_nodes, ends, outgoing_lottery(contagion), runs, nx.DiGraph)


@given(plain.networks, models_to_try.filter(lambda model: model[0] != "weighted_cascade"))
def test_influence_counts_what_live_links_reach(network, model):
    contagion, runs = models.SPREADS[model[0]](network, **model[1]), 5
    if contagion.mutual:
        graphs = live_graphs(
            network.n_nodes, network.edges, edge_lottery(contagion), runs, nx.Graph
        )
    else:
        graphs = live_digraphs(contagion, runs)
    sizes = [[1 + len(nx.descendants(graph, node)) for node in graph] for graph in graphs]
    assert influences(contagion, runs, rng(0)).tolist() == np.mean(sizes, axis=0).tolist()


@given(plain.networks, models_to_try, st.sampled_from([2, 66]))
def test_reach_counts_what_live_links_reach(network, model, runs):
    contagion = models.SPREADS[model[0]](network, **model[1])
    order = rng(1).permutation(network.n_nodes)[:3].tolist()
    sizes = [
        [sum(map(len, nx.bfs_layers(graph, order[: k + 1]))) for k in range(len(order))]
        for graph in live_digraphs(contagion, runs)
    ]
    mean, error = reaches(contagion, [np.array(order)], runs, rng(0))
    assert mean[0] == pytest.approx(np.mean(sizes, axis=0))
    assert error[0] == pytest.approx(np.std(sizes, axis=0, ddof=1) / np.sqrt(runs), abs=1e-6)


@pytest.mark.parametrize(("name", "settings"), MODELS)
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_all_three_routes_agree_with_a_plain_simulation(name, settings, directed, weighted):
    network = plain.random_network(12, 0.3, 5, directed, weighted)
    contagion, graph = models.SPREADS[name](network, **settings), plain.digraph(network)
    of_nodes, stream = influences(contagion, 100_000, rng(1)), rng(2)
    sample = Sampler(contagion).sample(10_000, 12, stream)
    sets = np.cumsum(sample >= FIRST)
    for first in ([0], [7], [3, 4, 9]):
        sizes = [getattr(plain, name)(graph, first, stream, **settings) for _ in range(1500)]
        expected = pytest.approx(np.mean(sizes), abs=4 * np.std(sizes) / np.sqrt(len(sizes)))
        forward = reaches(contagion, [np.array(first)], 400_000, rng(3)).mean[0, -1]
        hits = len(np.unique(sets[np.isin(sample & NODE, first)]))
        assert forward == expected
        assert hits / 10_000 == pytest.approx(forward, rel=0.03)
        assert len(first) > 1 or of_nodes[first[0]] == pytest.approx(forward, rel=0.02)


@pytest.mark.parametrize("name", models.SPREADS)
@pytest.mark.parametrize("directed", [False, True])
def test_influence_agrees_with_cynetdiff(name, directed):
    utils = pytest.importorskip("cynetdiff.utils")
    network = plain.random_network(200, 0.03, 1, directed)
    graph, runs = plain.digraph(network), 2000
    contagion = models.SPREADS[name](network)
    for tail, head, link in graph.edges(data=True):
        chance = contagion.chances[0] if name == "sir" else 1 / graph.in_degree(head)
        graph[tail][head].update(link, activation_prob=chance, influence=chance)
    convert = utils.networkx_to_lt_model if name == "threshold" else utils.networkx_to_ic_model
    model, numbers = convert(graph, rng=1)
    ours, deviations = influences(contagion, 20 * runs, rng(0)), []
    for node in range(0, 200, 5):
        model.set_seeds([numbers[node]])
        sizes = []
        for _ in range(runs):
            model.reset_model()
            model.advance_until_completion()
            sizes.append(model.get_num_activated_nodes())
        if np.std(sizes):
            deviations.append((np.mean(sizes) - ours[node]) / np.std(sizes) * np.sqrt(runs))
    assert np.abs(deviations).max() < 4.5
    assert abs(np.mean(deviations)) < 4 / np.sqrt(len(deviations))


@pytest.mark.parametrize("name", models.SPREADS)
def test_threads_change_no_bit(name):
    contagion = models.SPREADS[name](plain.random_network(60, 0.1, 1))

    def everything():
        reach = reaches(contagion, [np.arange(5)], 500, rng(0))
        return influences(contagion, 500, rng(0)).tobytes(), np.array(reach).tobytes()

    alone = everything()
    with on_threads(3):
        assert everything() == alone


@pytest.mark.parametrize("name", models.SPREADS)
def test_a_long_chain_is_exact_and_needs_no_search_from_each_node(name):
    chain = models.SPREADS[name](to_network(nx.path_graph(20_000, nx.DiGraph)))
    assert influences(chain, 2, rng(0)).tolist() == list(range(20_000, 0, -1))


def plain_runs(contagion, batch):
    """(runs, N): each node's descendants, run by run."""
    links = contagion.network.outgoing
    arcs, rows = (
        np.column_stack([links.owners, links.indices]),
        by_run(outgoing_lottery(contagion).live(batch)),
    )
    n = contagion.network.n_nodes
    return np.array([descendant_counts(n, arcs, rows[[run]]) for run in range(batch.runs)])


@pytest.mark.parametrize(
    "graph",
    [
        nx.barabasi_albert_graph(300, 2, seed=1),
        nx.circulant_graph(100, [1, 2]),
        nx.gnm_random_graph(300, 1200, seed=1, directed=True),
    ],
)
def test_the_weighted_cascade_is_right_and_errs_no_more_than_plain_runs(graph):
    contagion, tries = models.weighted_cascade(to_network(graph)), batches(64 * 200, rng(0))
    ours = np.array([outbreak_totals(contagion, [batch]) / 64 for batch in tries])
    runs = np.concatenate([plain_runs(contagion, batch) for batch in tries[:100]])
    error = np.sqrt(ours.var(axis=0) / len(ours) + runs.var(axis=0) / len(runs))
    assert (np.abs(ours.mean(axis=0) - runs.mean(axis=0)) <= 4.5 * error).all()
    # A variance from 200 tries is itself uncertain by a tenth.
    assert (64 * ours.var(axis=0) <= 1.45 * runs.var(axis=0)).all()
    assert 64 * ours.var(axis=0).sum() < runs.var(axis=0).sum()


@pytest.mark.parametrize("giants", [1, 2])
def test_a_giant_outbreak_is_counted_once_only_if_it_is_alone(giants):
    n, stream = 20_000, rng(0)
    ends = stream.integers(n, size=(2, giants, 4 * n)) + n * np.arange(giants)[:, np.newaxis]
    tails, heads = ends.reshape(2, -1)
    network = Network.from_edges(giants * n, tails, heads, given=Arcs(tails, heads, declared=True))
    contagion, (batch,) = models.sir(network, infection=0.5), batches(64 // giants**4, stream)
    runs, ours = plain_runs(contagion, batch), outbreak_totals(contagion, [batch]) / batch.runs
    starts_it = runs.max(axis=0) > n / 2
    assert 0.9 < starts_it.mean() < 0.99 or giants == 2
    assert np.array_equal(ours, runs.mean(axis=0)) == (giants == 2)
    assert np.array_equal(ours[~starts_it], runs.mean(axis=0)[~starts_it])
    assert np.abs(ours - runs.mean(axis=0)).max() < 0.005 * n


@given(plain.networks)
def test_epidemic_threshold(network):
    graph = plain.digraph(network)
    mean = graph.size("weight") / max(graph.size(), 1)
    onward = sum(
        graph[a][b]["weight"] * graph[b][c]["weight"] / mean**2
        for a, b in graph.edges
        for c in graph[b]
        if c != a
    )
    expected = graph.size() / onward if onward else np.inf
    assert models.epidemic_threshold(network) == pytest.approx(expected)
    if network.is_plain and onward:
        k = network.degrees
        assert expected == pytest.approx(k.mean() / ((k**2).mean() - k.mean()))


def test_a_multiple_of_the_threshold_must_be_a_chance():
    assert models.infection_at(1.5, to_network(nx.complete_graph(5))) == pytest.approx(0.5)
    with pytest.raises(InputError, match="chance above 1: keep it under 3"):
        models.infection_at(4, to_network(nx.complete_graph(5)))
    with pytest.raises(InputError, match="no epidemic threshold"):
        models.infection_at(1, to_network(nx.path_graph(2)))
