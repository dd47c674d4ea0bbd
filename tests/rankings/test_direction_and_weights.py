"""Rankings, statistics and placements with direction and weights, against networkx."""

import networkx as nx
import numpy as np
import pytest
from click.testing import CliRunner
from graphs import rich_graphs
from hypothesis import assume, given, settings
from numpy.testing import assert_allclose

import spreadlab as sl
from spreadlab.commands import main
from spreadlab.inputs.user_functions.calling import call
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.influence.rankings import LEFT_OUT, RANKINGS

PRECISELY = {"tol": 1e-15, "max_iter": 100_000}


def scores(name, network, **options):
    return call(RANKINGS[name], network=network, rng=np.random.default_rng(0), **options)


def in_order(by_node):
    return [by_node[node] for node in sorted(by_node)]


def leaderrank(graph):
    grounded = nx.DiGraph(graph.to_directed().edges)
    grounded.add_edges_from(link for node in graph for link in [(node, -1), (-1, node)])
    walk = nx.pagerank(grounded, alpha=1, **PRECISELY)
    return {node: len(graph) * walk[node] + walk[-1] for node in graph}


DEFINITIONS = {
    "degree": lambda g: {node: k / (len(g) - 1) for node, k in g.degree(weight="strength")},
    "closeness": lambda g: nx.closeness_centrality(g, distance="length"),
    "betweenness": lambda g: nx.betweenness_centrality(g, weight="length"),
    "pagerank": lambda g: nx.pagerank(g, weight="strength", **PRECISELY),
    "k_shell": nx.core_number,
    "leaderrank": leaderrank,
}


@pytest.mark.parametrize("name", DEFINITIONS)
@settings(max_examples=60)
@given(rich_graphs())
def test_rankings_equal_networkx(name, case):
    graph, network = case
    assert_allclose(scores(name, network), in_order(DEFINITIONS[name](graph)), 1e-10, 1e-15)


@pytest.mark.parametrize("name", ["closeness", "betweenness"])
@pytest.mark.parametrize(
    ("directed", "weights"), [(True, None), (True, "length"), (False, "length")]
)
def test_several_words_and_components(name, directed, weights, monkeypatch):
    monkeypatch.setattr("spreadlab.tasks.influence.rankings.folding._MOST_WORDS_A_PART", 1)
    graph = nx.disjoint_union_all(nx.gnm_random_graph(n, 2 * n, n, directed) for n in (110, 70, 9))
    for place, (*_, link) in enumerate(graph.edges(data=True)):
        link["weight"] = link["length"] = (1 + place % 4) / 10 if weights else 1
    found = scores(name, to_network(graph).read_as(weights=weights))
    assert_allclose(found, in_order(DEFINITIONS[name](graph)), 1e-10, 1e-15)


@given(rich_graphs(min_nodes=3, connected=True))
def test_eigenvector_equals_networkx(case):
    graph, network = case
    if network.directed:
        nx.add_cycle(graph, list(graph), weight=1, strength=1)
        network = to_network(graph).read_as(weights=network.weighting)
    expected = nx.eigenvector_centrality(graph, weight="strength", **PRECISELY)
    assert_allclose(scores("eigenvector", network), in_order(expected), 1e-7, 1e-10)


def test_eigenvector_flows_down_from_a_cycle_and_needs_one():
    found = scores("eigenvector", to_network(nx.DiGraph([(0, 1), (1, 2), (2, 1), (2, 3)])))
    assert_allclose(found, np.array([0, 1, 1, 1]) / 3**0.5)
    with pytest.raises(sl.InputError, match="no cycle"):
        sl.centrality(nx.path_graph(5, nx.DiGraph), "eigenvector")


@given(rich_graphs(min_nodes=4, directed=True))
def test_hubs_and_authorities_equal_networkx(case):
    graph, network = case
    graph = graph.copy()
    nx.set_edge_attributes(graph, nx.get_edge_attributes(graph, "strength"), "weight")
    first, second, *_ = np.linalg.svd(nx.to_numpy_array(graph), compute_uv=False)
    assume(first > 1.001 * second)  # or else networkx's answer is a random one
    for role, expected in zip(["hub", "authority"], nx.hits(graph, 10_000, 1e-14), strict=True):
        assert_allclose(scores("hits", network, role=role), in_order(expected), 1e-8, 1e-10)


@pytest.mark.parametrize("name", [name for name, lost in LEFT_OUT.items() if "direction" in lost])
@settings(max_examples=15)
@given(rich_graphs())
def test_a_ranking_without_such_a_form_takes_the_skeleton(name, case):
    graph, network = case
    plain = nx.from_numpy_array(nx.to_numpy_array(graph.to_undirected(), sorted(graph)) > 0)
    assert scores(name, network).tolist() == scores(name, to_network(plain)).tolist()


@pytest.mark.parametrize("graph", [nx.karate_club_graph(), nx.DiGraph(nx.les_miserables_graph())])
def test_without_options_a_ranking_is_networkxs_default(graph, capsys):
    defaults = {
        "pagerank": nx.pagerank(graph, **PRECISELY),
        "hits": nx.hits(graph, tol=1e-14)[0],
        "degree": nx.degree_centrality(graph),
        "betweenness": nx.betweenness_centrality(graph),
        "eigenvector": nx.eigenvector_centrality(graph, **PRECISELY),
    }
    for name, expected in defaults.items():
        assert_allclose(sl.centrality(graph, name), in_order(expected), 1e-8, 1e-12)
        assert ("ignored weights" in capsys.readouterr().err) == (name not in ("pagerank", "hits"))
    unweighted = in_order(nx.pagerank(graph, weight=None, **PRECISELY))
    assert_allclose(sl.centrality(graph, "pagerank", weights="ignore"), unweighted)


@pytest.mark.parametrize("directed", [False, True])
def test_rankings_take_their_own_settings(directed):
    graph = nx.gnm_random_graph(30, 60, 1, directed)
    found = sl.centrality(graph, {"name": "pagerank", "damping": 0.5})
    assert_allclose(found, in_order(nx.pagerank(graph, 0.5, **PRECISELY)))
    for links, expected in ("in", nx.in_degree_centrality), ("out", nx.out_degree_centrality):
        found = sl.centrality(graph, {"name": "degree", "links": links})
        assert_allclose(found, in_order(expected(graph.to_directed())))
    with pytest.raises(sl.InputError, match="damping = 1"):
        sl.centrality(graph, {"name": "pagerank", "damping": 1})


def test_what_has_no_such_form_says_so(capsys):
    club = nx.DiGraph(nx.karate_club_graph())
    sl.centrality(club, "h_index", weights="strength")
    sl.place(club, 2, "coverage", weights="strength")
    assert capsys.readouterr().err.splitlines() == [
        "h_index has no form with direction or weights, so it goes without.",
        "coverage has no form with weights, so it goes without.",
    ]


def test_an_unweighted_question_about_a_complete_graph_is_refused():
    flows = nx.complete_graph(12)
    nx.set_edge_attributes(flows, {link: sum(link) for link in flows.edges}, "weight")
    for question in (
        lambda: sl.centrality(flows, "betweenness"),
        lambda: sl.centrality(flows, "k_shell", weights="strength"),
        lambda: sl.place(flows, 2),
    ):
        with pytest.raises(sl.InputError, match="only the weights"):
            question()
    assert sl.centrality(flows, "pagerank").idxmax() == 11
    assert sl.centrality(flows, "degree", weights="ignore").nunique() == 1


@pytest.mark.parametrize("weight", [-1, 1e308, 1e-308])
def test_a_bad_weight_stops_only_the_rankings_that_use_it(weight):
    graph = nx.Graph([(0, 1, {"weight": 2}), (1, 2, {"weight": weight})])
    assert sl.centrality(graph, "betweenness").idxmax() == 1
    with pytest.raises(sl.InputError, match=r'the weight -?1.*weights="ignore"'):
        sl.centrality(graph, "pagerank")


def test_the_command_takes_direction_weights_and_settings(tmp_path):
    path = tmp_path / "flows.csv"
    path.write_text("source,target,weight\na,b,4\nb,c,2\na,c,6\n")
    line = f"rank {path} --directed --weights strength --set links=out --format csv"
    output = CliRunner().invoke(main, line.split()).stdout
    assert output.split() == ["node,score,rank", "a,5.0,1", "b,1.0,2", "c,0.0,3"]


@given(rich_graphs())
def test_statistics_equal_networkx(case):
    graph, network = case
    lengths = nx.floyd_warshall_numpy(graph, weight="length")
    lengths = lengths[(lengths > 0) & (lengths < np.inf)]
    expected = {
        "edges": graph.number_of_edges(),
        "mean_degree": np.mean([k for _, k in graph.degree]),
        "max_degree": max(k for _, k in graph.degree),
        "mean_distance": lengths.mean(),
        "diameter": lengths.max(),
        "mean_clustering": nx.average_clustering(graph, weight="strength"),
    }
    assert sl.describe(network)[list(expected)].to_dict() == pytest.approx(expected)


@given(rich_graphs(max_nodes=30))
def test_each_choice_of_k_median_is_a_best_one(case):
    graph, network = case
    # A row for each observer, of the distances to it.
    true = nx.floyd_warshall_numpy(graph, range(len(graph)), weight="length").T
    far = true[true < np.inf].max() + true[true > 0].min()
    placed = sl.place(network, len(graph))
    for count, node in enumerate(placed.index):
        nearest = true[placed.index[:count]].min(axis=0, initial=far)
        gains = np.maximum(nearest - true, 0).sum(axis=1)
        assert gains[node] == pytest.approx(gains.max())
        nearest = true[placed.index[: count + 1]].min(axis=0)
        assert placed.mean_distance[node] == pytest.approx(nearest[nearest < np.inf].mean())


@given(rich_graphs(directed=True))
def test_an_observer_covers_those_that_link_to_it(case):
    graph, network = case
    covered = set()
    for node, row in sl.place(network, len(graph), "coverage").iterrows():
        new = {each: {each, *graph.pred[each]} - covered for each in graph}
        assert len(new[node]) == max(map(len, new.values()))
        covered |= new[node]
        assert row.coverage == pytest.approx(100 * len(covered) / len(graph))
