"""Direction and weights: when they are used, what is said of them, and what keeps them."""

import pickle

import networkx as nx
import numpy as np
import pytest
from graphs import rich_graphs
from hypothesis import given
from hypothesis import strategies as st

from spreadlab.inputs.networks import as_network, network_source
from spreadlab.tasks.errors import InputError, Unreachable
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.graph.network import Arcs, Network
from spreadlab.tasks.graph.rewiring import with_links_of
from spreadlab.tasks.localization.build import connected
from spreadlab.tasks.localization.perturb import MODIFICATIONS

PATH = nx.Graph([(0, 1, {"weight": 2}), (1, 2, {"weight": 3})])


def strengths(network):
    """By the labels of each link's ends, as the network uses them."""
    links, labels = network.outgoing, network.labels
    ends = zip(labels[links.owners].tolist(), labels[links.indices].tolist(), strict=True)
    return dict(zip(ends, links.to_scipy().data.tolist(), strict=True))


def listed(*rows):
    tails, heads, weights = map(np.array, zip(*rows, strict=True))
    return Network.from_edges(3, tails, heads, given=Arcs(tails, heads, weights.astype(float)))


@given(rich_graphs())
def test_links_are_those_given_also_when_cropped_or_sent_away(case):
    graph, network = case
    expected = nx.get_edge_attributes(graph.to_directed(), "strength")
    assert strengths(pickle.loads(pickle.dumps(network))) == expected
    assert (network.incoming.to_scipy() != network.outgoing.to_scipy().T).nnz == 0
    for part in connected(network), network.subgraph(np.arange(0, len(graph), 2)):
        inside = set(part.labels.tolist())
        assert strengths(part) == {link: w for link, w in expected.items() if set(link) <= inside}


def test_repeats_add_their_strengths_or_keep_their_least_length():
    network = listed((0, 1, 1), (0, 1, 4), (1, 0, 2), (1, 1, 9), (1, 2, 0))
    assert strengths(network.read_as(True, "strength")) == {(0, 1): 5, (1, 0): 2}
    assert strengths(network.read_as(True, "length")) == {(0, 1): 1, (1, 0): 0.5}
    assert strengths(network.read_as(False, "strength")) == {(0, 1): 7, (1, 0): 7}
    assert network.read_as(weights="length").original()[0][1] == {"weight": 1}


@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
def test_a_multigraphs_repeats_add_up_too(kind):
    graph = kind()
    graph.add_weighted_edges_from([("b", "a", 1), ("b", "a", 4), ("a", "a", 9), ("b", "c", 2)])
    found = strengths(to_network(graph).read_as(False, "strength"))
    assert found == {("a", "b"): 5, ("b", "a"): 5, ("b", "c"): 2, ("c", "b"): 2}


def test_a_weight_of_zero_is_no_link_while_weights_are_used():
    weighted = listed((0, 1, 1), (1, 2, 0)).read_as(weights="length")
    assert (weighted.n_edges, weighted.read_as(weights="ignore").n_edges) == (1, 2)


@pytest.mark.parametrize(
    ("network", "options", "message"),
    [
        (listed((0, 1, 1), (1, 2, -2)), {"weights": "length"}, "from 1 to 2 has the weight -2"),
        (nx.compose(PATH, nx.path_graph(4)), {"weights": "length"}, "from 2 to 3 has no number"),
        (nx.path_graph(3), {"weights": "strength"}, "no weights"),
        (PATH, {"weights": "strenght"}, "did you mean 'strength'"),
        (PATH, {"directed": "no"}, "true or false"),
        ("er", {"directed": True}, "no direction"),
        ({"graph": PATH, "weight": "length"}, {}, "did you mean 'weights'"),
        ("emial", {"quiet": True}, "did you mean 'email'"),
        ({0: 1.0, 5: 2.0}, {}, "the network must come before"),
        ({"name": "ba", "N": 10**400}, {}, "less than or equal"),
    ],
)
def test_a_reading_that_cannot_be_had_is_refused(network, options, message):
    with pytest.raises(InputError, match=message):
        as_network(network, **options)


def test_a_network_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr("spreadlab.tasks.graph.pairs._memory", lambda: 10**9)
    with pytest.raises(InputError, match=r"this machine has 1\.0 GB"):
        as_network({"name": "sw", "N": 10**7})


def test_a_graph_object_is_told_what_was_left_out(capsys):
    as_network(nx.DiGraph(PATH), directed=False)
    as_network(nx.DiGraph(PATH), weights="length")
    as_network(nx.path_graph(3))
    assert capsys.readouterr().err == "network: 3 nodes and 2 links; ignored direction, weights\n"


def test_a_study_refuses_to_drop_the_weights_of_a_complete_graph_unasked():
    flows = nx.complete_graph(12)
    nx.set_edge_attributes(flows, {link: sum(link) for link in flows.edges}, "weight")
    for argument in flows, lambda seed: flows:
        with pytest.raises(InputError, match="only the weights"):
            _ = network_source(argument).identity
        assert network_source(argument, weights="ignore").draw(0).is_plain
    assert network_source(nx.complete_graph(12)).draw(0).n_edges == 66


def test_an_entry_goes_before_the_study_and_a_generator_keeps_its_own_setting():
    source = network_source({"graph": PATH, "weights": "length"}, directed=True, weights="strength")
    assert (source.network.directed, source.network.weighting) == (True, "length")

    def ring(seed, directed):
        return nx.cycle_graph(5, nx.DiGraph if directed else nx.Graph)

    assert as_network({"function": ring, "directed": True}).n_links == 5


def test_identities_are_those_of_release_0_1_0_unless_the_reading_is_new(tmp_path):
    path = tmp_path / "links.csv"
    path.write_text("source,target,weight\n1,2,3\n2,1,4\n2,3,1\n3,4,2\n")
    arcs = nx.DiGraph([(0, 1), (1, 2)])
    released = [path, PATH, {"graph": arcs, "directed": False}]
    found = [network_source(each).identity["fingerprint"] for each in released]
    assert found == ["e79458fedea4a29e", "8c0dded08725cd7f", "14cbf79e46a41b1a"]
    new = [{"path": path, "directed": True}, arcs, "sw", {"name": "sw", "directed": True}]
    new += [{"path": path, "weights": weights} for weights in ("strength", "length")]
    assert len({str(network_source(each).identity) for each in released + new}) == 9


@given(rich_graphs(min_nodes=6), st.sampled_from(list(MODIFICATIONS)))
def test_modifications_keep_the_links_that_stay_and_copy_new_ones(case, name):
    graph, network = case
    plain = network.with_edges(network.edges)
    try:
        changed, twin = (
            MODIFICATIONS[name](g, 0.3, np.random.default_rng(1)) for g in (network, plain)
        )
    except Unreachable:
        return
    assert (changed.directed, changed.weighting) == (network.directed, network.weighting)
    assert changed.edges.tolist() == twin.edges.tolist()
    before, after = strengths(network), strengths(changed)
    assert {tuple(sorted(link)) for link in after} == set(map(tuple, changed.edges.tolist()))
    patterns = {(before.get(link), before.get(link[::-1])) for link in before}
    for link in after:
        pattern = after[link], after.get(link[::-1])
        if link in before or link[::-1] in before:
            assert pattern == (before.get(link), before.get(link[::-1]))
            assert changed.original().edges[link].get("weight") == graph.edges[link].get("weight")
        assert pattern in patterns


def test_weights_that_a_study_does_not_use_are_kept_for_a_users_method():
    club = nx.karate_club_graph()
    more = MODIFICATIONS["add"](to_network(club), 0.5, np.random.default_rng(0))
    weights = nx.get_edge_attributes(more.original(), "weight")
    assert more.is_plain
    assert len(weights) == 156
    assert weights.items() >= nx.get_edge_attributes(club, "weight").items()
    assert len({weights[link] for link in weights if not club.has_edge(*link)}) > 3


def test_what_a_users_modification_says_of_links_stands():
    network = to_network(nx.DiGraph([(0, 1, {"weight": 2}), (1, 2, {"weight": 2})]))
    network, rng = network.read_as(weights="strength"), np.random.default_rng(0)
    own = nx.DiGraph([(1, 0, {"weight": 7}), (1, 2), (2, 0)])
    assert strengths(with_links_of(network, to_network(own), rng)) == {
        (1, 0): 7,
        (1, 2): 2,
        (2, 0): 2,
    }
    assert strengths(with_links_of(network, network.with_edges([[2, 1]]), rng)) == {(1, 2): 2}
