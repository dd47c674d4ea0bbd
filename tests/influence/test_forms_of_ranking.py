from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import spreadlab as sl
from spreadlab.inputs.rankings import choose_ranking
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.influence.pickers import PICKERS
from spreadlab.tasks.influence.rankings import RANKINGS

rng = np.random.default_rng
NUMBERED = to_network(nx.path_graph(5))
FROM_ONE = to_network(nx.path_graph(range(1, 6)))
LETTERED = to_network(nx.path_graph("abcde"))


def top_two(argument, network, folder=Path()):
    entered = choose_ranking(argument, {"path": network}, folder)
    entered.check_size("path", 2)
    return network.labels[entered.rank("path", network, 2, rng(0)).top(2, np.arange(5))].tolist()


@pytest.mark.parametrize(
    ("argument", "network", "expected"),
    [
        (lambda k: np.array([3, 0, 4, 1, 2]), NUMBERED, [3, 0]),
        (lambda k: [3, 1], FROM_ONE, [3, 1]),
        (lambda network, k: network.labels[::-1][:k], LETTERED, ["e", "d"]),
        (lambda k: iter("ca"), LETTERED, ["c", "a"]),
        ({"nodes": np.array([3, 1, 5])}, FROM_ONE, [3, 1]),
        ({"nodes": {"path": pd.Index(["d", "b"])}}, LETTERED, ["d", "b"]),
        (lambda: np.array([3.0, 0, 4, 1, 2]), NUMBERED, [2, 0]),
        (lambda k=9: [k, 0, 4, 4, 2], NUMBERED, [0, 2]),
        ({"function": lambda k: [k, 0, 4, 4, 2], "k": 1}, NUMBERED, [2, 3]),
        (pd.Series([3, 0, 4, 1, 2], list("abcde")), LETTERED, ["c", "a"]),
    ],
)
def test_sets_and_scores_are_told_apart(argument, network, expected):
    assert top_two(argument, network) == expected


@pytest.mark.parametrize(
    ("argument", "network", "message"),
    [
        (lambda: np.array([3, 0, 4, 1, 2]), NUMBERED, "looks like nodes in order"),
        (lambda: [5, 1, 4, 3, 2], FROM_ONE, "looks like nodes in order"),
        (lambda: np.array([3, 0, 4, 1, 2]), LETTERED, "looks like nodes in order"),
        (["c", "a"], LETTERED, "looks like nodes in order"),
        (lambda k: np.array([3, 1]), FROM_ONE, "node numbers or labels"),
        (lambda k: np.arange(5.0), NUMBERED, "must give a list of nodes"),
        (lambda k: {"a": 1, "b": 2}, LETTERED, "must give a list of nodes"),
        (lambda k: None, LETTERED, "must give a list of nodes"),
        (lambda k: [[1, 2]], NUMBERED, "flat list"),
        (lambda k: {"a", "b"}, LETTERED, "has no order"),
        (lambda k: ["a"], LETTERED, "has 1 node, but 2 are needed"),
        ({"nodes": ["a"]}, LETTERED, "has 1 node, but 2 are needed"),
        ({"nodes": ["a", "z"]}, LETTERED, "not in the network: 'z'"),
        ({"nodes": ["a", "b", "a"]}, LETTERED, "names nodes twice: 'a'"),
        ({"nodes": ["a", "b"], "damping": "low"}, LETTERED, "no other settings"),
    ],
)
def test_what_is_unclear_or_wrong_is_refused(argument, network, message):
    with pytest.raises(InputError, match=message):
        top_two(argument, network)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4\n1\n3\n", [4, 1]),
        ("node,order\n4,1\n1,2\n", [4, 1]),
        ("node,order,reach\n4,1,2.5\n1,2,3.5\n", [4, 1]),
        ("node,score\n4,1\n1,2\n2,5\n3,4\n5,3\n", [2, 3]),
    ],
)
def test_a_file_holds_nodes_in_order_or_scores(text, expected, tmp_path):
    (tmp_path / "mine.csv").write_text(text)
    assert top_two("mine.csv", FROM_ONE, tmp_path) == expected


@pytest.mark.parametrize(("text", "message"), [("d\na\nd\n", "'d'"), ("d\na\nz\n", "'z'")])
def test_a_file_with_a_repeated_or_unknown_node_is_refused(text, message, tmp_path):
    (tmp_path / "picks.txt").write_text(text)
    with pytest.raises(InputError, match=f"line 3.*{message}"):
        top_two("picks.txt", LETTERED, tmp_path)


def test_a_picker_can_place_observers():
    assert sl.place(LETTERED, 2, lambda k: list("dbc")[:k]).index.tolist() == ["d", "b"]


@pytest.mark.parametrize("name", [*RANKINGS, *PICKERS])
def test_a_built_in_draws_just_if_it_says_so(name):
    network, stream = to_network(nx.karate_club_graph()), rng(0)
    entered = choose_ranking(name, {}, Path())
    entered.rank("karate", network, 3, stream)
    assert entered.draws == (stream.random() != rng(0).random())
