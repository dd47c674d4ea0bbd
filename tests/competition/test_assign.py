from dataclasses import replace
from itertools import permutations

import networkx as nx
import numpy as np
import plain_competition as plain
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.random import default_rng

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.influence.competition.assign import alternate, check_size, spreaders
from spreadlab.tasks.influence.competition.overlap import overlaps
from spreadlab.tasks.influence.competition.protocols import PROTOCOLS, Protocol
from spreadlab.tasks.influence.competition.tolerance import coverage, play
from spreadlab.tasks.influence.rankings import TEN

PUBLISHED = replace(PROTOCOLS["published"], p=0.2)


def as_lists(sides):
    return tuple(list(side) for side in sides)


def tied_scores(names, n=40):
    rng = default_rng(0)
    return {name: rng.integers(4, size=n).astype(float) for name in names}


@settings(max_examples=200)
@given(
    n=st.integers(3, 60),
    p=st.sampled_from([0.01, 0.05, 0.1, 0.29, 0.45]),
    likeness=st.sampled_from([0, 0.2, 5]),
    assignment=st.sampled_from(["equal", "as_run"]),
    seed=st.integers(0, 2**16),
)
def test_alternating_equals_striking_picks_from_two_lists(n, p, likeness, assignment, seed):
    rng, protocol = default_rng(seed), Protocol(p=p, assignment=assignment)
    orders = np.argsort(likeness * np.arange(n) + rng.normal(size=(2, n)))
    assert as_lists(alternate(*orders, protocol)) == plain.alternate(*orders, protocol)


def test_as_run_the_first_side_may_end_one_ahead():
    nodes = np.arange(10)
    assert as_lists(alternate(nodes, nodes, PUBLISHED)) == ([0, 2], [1])
    assert as_lists(alternate(nodes, nodes, Protocol(p=0.4))) == ([0, 2], [1, 3])


def test_a_ranking_gets_half_against_its_copy():
    network = to_network(nx.barabasi_albert_graph(200, 2, seed=0))
    scores = dict.fromkeys(["degree", "copy"], network.degrees.astype(float))
    pairs, rng = [("degree", "copy"), ("copy", "degree")], default_rng(0)
    sides = spreaders(scores, pairs, Protocol(), rng.permutation(200))
    first, copy_first = coverage(play(network, sides, Protocol(), rng))
    assert first != 50
    assert (first + (100 - copy_first)) / 2 == 50


def test_chained_ties_follow_one_list_through_all_the_matches():
    scores, nodes, expected = tied_scores(TEN), list(range(40)), {}
    for first, second in permutations(TEN, 2):
        by_first = sorted(nodes, key=scores[first].__getitem__, reverse=True)
        nodes = sorted(by_first, key=scores[second].__getitem__, reverse=True)
        expected[first, second] = plain.alternate(by_first, nodes, PUBLISHED)
    for pairs in (list(expected), [("k_shell", "hits"), ("degree", "clc")]):
        sides = spreaders(scores, pairs, PUBLISHED, default_rng(0).permutation(40))
        assert [as_lists(each) for each in sides] == [expected[pair] for pair in pairs]


def test_ties_outside_the_chain_go_by_node_number_and_otherwise_by_the_shared_order():
    scores, backwards = dict.fromkeys(["degree", "mine"], np.zeros(10)), np.arange(10)[::-1]
    for protocol, expected in [(PUBLISHED, ([0, 2], [1])), (Protocol(p=0.2), ([9], [8]))]:
        (sides,) = spreaders(scores, [("mine", "degree")], protocol, backwards)
        assert as_lists(sides) == expected


@pytest.mark.parametrize(
    ("n_nodes", "protocol", "message"),
    [
        (2, Protocol(), "nobody to convince; use a larger network"),
        (100, Protocol(p=1), "up to 100 would be spreaders"),
        (100, replace(PUBLISHED, p=0.49), "a smaller p"),
        (99, PROTOCOLS["published"], "at least 1/99"),
    ],
)
def test_too_small_a_network_is_refused(n_nodes, protocol, message):
    with pytest.raises(InputError, match=message):
        check_size(n_nodes, protocol)


@pytest.mark.parametrize(("n_nodes", "name"), [(3, "fair"), (100, "published")])
def test_the_smallest_network_allowed_has_two_sides_and_an_audience(n_nodes, name):
    check_size(n_nodes, PROTOCOLS[name])
    first, second = alternate(np.arange(n_nodes), np.arange(n_nodes), PROTOCOLS[name])
    assert len(first) == len(second) == 1


def test_overlap_equals_an_intersection_of_sets():
    scores, ties = tied_scores("abc", 100), default_rng(1).permutation(100)
    pairs = list(permutations(scores, 2))
    best = {name: sorted(ties, key=scores[name].__getitem__, reverse=True) for name in scores}
    expected = [
        [len({*best[a][:size]} & {*best[b][:size]}) / size for size in (1, 10, 29)]
        for a, b in pairs
    ]
    assert overlaps(scores, pairs, [0.001, 0.1, 0.29], Protocol(), ties).tolist() == expected
