import inspect
from dataclasses import fields

import networkx as nx
import numpy as np
import pytest
import xarray as xr
from studies import CONTEST, compete

import spreadlab as sl
from spreadlab.kinds.competition import jobs
from spreadlab.tasks.influence.competition import tolerance
from spreadlab.tasks.influence.competition.protocols import Protocol

NETWORK = CONTEST["networks"][0]


@pytest.fixture(scope="module")
def whole():
    return compete()


@pytest.fixture
def played(monkeypatch):
    """How many matches each call of the kernel was given."""
    batches, play = [], tolerance.play

    def counted(network, sides, *rest):
        batches.append(len(sides))
        return play(network, sides, *rest)

    monkeypatch.setattr(tolerance, "play", counted)
    return batches


def degree(network):
    return network.degrees


def test_shape_and_symmetry(whole):
    coverage = whole.coverage
    assert coverage.dims == ("network", "ranking", "opponent", "priority", "repeat")
    assert (coverage.isnull() == (whole.ranking == whole.opponent)).all()
    won = coverage.sel(ranking="degree", opponent="k_shell", priority="first")
    lost = coverage.sel(ranking="k_shell", opponent="degree", priority="second")
    np.testing.assert_allclose(won.values + lost.values, 100)
    xr.testing.assert_allclose(whole.performance, coverage.mean(["opponent", "priority", "repeat"]))


def test_several_protocols_add_an_axis_with_their_own_scoring(whole):
    both = compete(protocol=["published", "fair"])
    xr.testing.assert_equal(both.sel(protocol="fair"), whole)
    published = both.sel(protocol="published")
    second = published.coverage.sel(priority="second", drop=True).mean(["opponent", "repeat"])
    xr.testing.assert_allclose(published.performance, second)


def test_partitions_and_clusters_change_nothing(whole, client, monkeypatch):
    monkeypatch.setattr(jobs, "LANES", 4)
    xr.testing.assert_identical(compete(client=client), whole)


@pytest.mark.parametrize("protocol", ["fair", "published"])
def test_other_rankings_change_nothing(protocol):
    pair = ["k_shell", "degree"]
    alone, among = (compete(rankings=each, protocol=protocol) for each in (pair, None))
    within = among.sel(ranking=pair, opponent=pair)
    xr.testing.assert_equal(alone, within)


def test_a_ranking_draws_with_its_copy():
    ds = compete(rankings={"builtin": "degree", "copy": degree})
    np.testing.assert_allclose(ds.performance, 50, atol=1e-12)
    assert (ds.overlap.sel(ranking="builtin", opponent="copy") == 1).all()


def test_adding_a_ranking_plays_only_its_matches(store, played):
    before = compete(store=store)
    assert sum(played) == 3 * 6
    rankings = [*CONTEST["rankings"], "pagerank"]
    after = compete(store=store, rankings=rankings)
    assert sum(played) == 3 * 12
    xr.testing.assert_identical(after, compete(rankings=rankings))
    xr.testing.assert_identical(compete(store=store), before)


def test_a_lone_challenger_meets_the_ten(played):
    ds = compete(rankings={"mine": degree}, challenger="mine")
    assert sum(played) == 3 * 20
    assert ds.performance.dropna("ranking").ranking.values.tolist() == ["mine"]


def test_a_challenger_can_be_given_as_its_function(played):
    compete(rankings=["k_shell", "pagerank", degree], challenger=degree)
    assert sum(played) == 3 * 4


def test_scores_from_a_file_a_series_and_a_callable_agree(tmp_path):
    scores = sl.centrality(NETWORK, "pagerank")
    scores.rename("score").to_csv(tmp_path / "scores.csv")
    forms = {"degree": "degree", "series": scores, "file": tmp_path / "scores.csv"}
    coverage = compete(rankings=forms | {"builtin": "pagerank"}).coverage.sel(opponent="degree")
    for form in ("series", "file"):
        np.testing.assert_array_equal(coverage.sel(ranking=form), coverage.sel(ranking="builtin"))


def test_scores_for_another_network_extend_a_store_but_changed_ones_do_not(store):
    def given(label, sign):
        rankings = {"degree": "degree", "mine": sign * np.arange(120.0)}
        return compete(networks=[NETWORK | {"label": label}], rankings=rankings, store=store)

    given("one", 1)
    given("two", -1)
    with pytest.raises(sl.InputError, match="its scores have changed"):
        given("one", -1)


def test_a_ranking_sees_the_original_weights():
    graph, seen = nx.les_miserables_graph(), []

    def strength(network):
        seen.append(dict(network.original().degree(weight="weight")))
        return seen[-1]

    compete(networks=[graph], rankings=["degree", strength], protocol=["fair", "stated"])
    assert seen == 2 * [dict(graph.degree(weight="weight"))]
    assert list(seen[0]) == sorted(graph)


def test_a_bad_ranking_stops_all_matches_and_can_be_mended(store, played):
    def holed(network):
        return np.where(network.degrees > 1, network.degrees, np.nan)

    with pytest.raises(sl.InputError, match="the ranking 'mine' has NaN"):
        compete(rankings={"a": "degree", "b": "k_shell", "mine": holed}, store=store)
    assert not played
    assert (
        compete(rankings={"a": "degree", "mine": degree}, store=store).performance.notnull().all()
    )


def test_a_ranking_that_raises_fails_only_its_own_matches(client, whole):
    with pytest.warns(sl.FailedResultsWarning, match="'lambda' failed: ZeroDivisionError"):
        ds = compete(rankings=[*CONTEST["rankings"], lambda network: 1 / 0], client=client)
    assert (ds.state.sel(ranking="lambda", opponent="degree") == sl.State.FAILED).all()
    xr.testing.assert_equal(ds.coverage.sel(whole.coverage.indexes), whole.coverage)


def test_replay_takes_a_ranking_against_itself():
    match = sl.replay(NETWORK, "degree", "degree", sweeps=5)
    assert (match.first, match.second) == ("degree", "degree")
    assert match.network.degrees[match.spreaders[0][0]] == match.network.degrees.max()


def test_replay_and_target_agree_with_the_stored_match():
    target = [3, 50, 51, 52, 99]
    ds = compete(target=target, redraw=True, seed=4)
    match = ds.sel(ranking="k_shell", opponent="degree", priority="first", repeat=2).squeeze()
    settings = {"sweeps": 80, "redraw": True, "seed": 4, "target": target}
    replayed = sl.replay(NETWORK, "k_shell", "degree", repeat=2, **settings)
    assert replayed.target_coverage.iloc[-1] == match.target_coverage != match.coverage
    assert replayed.coverage.iloc[-1] == match.coverage
    assert 100 * (replayed.opinions[target] >= 0.5).mean() == pytest.approx(match.target_coverage)
    other = sl.replay(NETWORK, "k_shell", "degree", repeat=1, **settings)
    assert other.network.fingerprint != replayed.network.fingerprint


def test_a_replay_goes_by_label():
    graph = nx.relabel_nodes(nx.barabasi_albert_graph(60, 2, seed=0), lambda node: 3 * node + 1)
    match = sl.replay(graph, "degree", "closeness", p=0.2, sweeps=60)
    assert match.spreaders[0][0] == max(graph, key=graph.degree)
    assert [match.opinions[side].tolist() for side in match.spreaders] == [[1] * 6, [0] * 6]
    grid = sl.replay(nx.grid_2d_graph(6, 6), "degree", "random", p=0.2, sweeps=60)
    assert (grid.opinions[grid.spreaders[0]] == 1).all()


def test_a_store_opens_as_compete_returned_it(store):
    returned = compete(store=store)
    opened = sl.open(store).competition
    xr.testing.assert_identical(opened, returned)
    assert opened.performance.dims == ("network", "ranking")
    xr.testing.assert_identical(sl.standings(store), sl.standings(returned))


@pytest.mark.parametrize("function", [sl.compete, sl.replay])
def test_every_option_of_a_protocol_is_a_keyword(function):
    options = {option.name for option in fields(Protocol)} - {"rankings"}
    assert options < inspect.signature(function).parameters.keys()


# Rankings that draw


def own_random(network, rng):
    return rng.random(network.n_nodes)


def test_two_random_rankings_are_even_within_their_error():
    for seed in (0, 1, 2):
        ds = compete(rankings=["random", own_random], repeats=20, sir_runs=0, seed=seed)
        table = sl.standings(ds).sel(network="sf", ranking="random")
        assert abs(table.performance - 50) < 3.5 * table.performance_se


def test_only_a_ranking_that_draws_is_made_for_each_repeat():
    calls = []

    def drawing(network, rng):
        calls.append(rng.random())
        return network.degrees

    def steady(network):
        calls.append("steady")
        return network.degrees

    compete(rankings=[drawing, steady], repeats=4)
    assert calls.count("steady") == 2, "the second call shows that it draws nothing"
    assert len(set(calls) - {"steady"}) == len(calls) - 2 == 4


def test_a_listed_setting_ranks_nothing_again():
    calls = []

    def counted(network):
        calls.append(network.fingerprint)
        return network.degrees

    compete(rankings=["degree", counted], p=[0.05, 0.1, 0.2], d_J=[0, 0.3])
    assert len(set(calls)) == 1 + 3, "the true map, and a wrong one for each repeat"
    assert len(calls) == 2 + 3


def test_a_ranking_that_draws_without_rng_is_found_out(capsys):
    generator, drawn = np.random.default_rng(0), []

    def mine(network):
        drawn.append(generator.random(network.n_nodes))
        return drawn[-1]

    ds = compete(rankings=["degree", mine], repeats=5)
    assert "'mine' differs from call to call" in capsys.readouterr().err
    assert len(drawn) == 1 + 5
    last = compete(rankings={"degree": "degree", "mine": drawn[-1]}, repeats=[4])
    xr.testing.assert_equal(ds.coverage.sel(repeat=[4]), last.coverage)


def test_a_drawn_ranking_replays_and_resumes(store):
    rankings = ["random", own_random]
    compete(rankings=rankings, repeats=[2], store=store)
    ds = compete(rankings=rankings, store=store)
    xr.testing.assert_identical(ds, compete(rankings=rankings))
    stored = ds.coverage.sel(ranking="own_random", opponent="random", priority="first", repeat=1)
    assert sl.replay(NETWORK, own_random, "random", repeat=1, sweeps=80).coverage.iloc[-1] == stored


# Sets, and settings


def test_a_picker_a_list_and_scores_with_one_order_agree():
    scores, told = sl.centrality(NETWORK, "betweenness").sort_values(ascending=False), []

    def picker(network, k):
        told.append(k)
        return scores.index[:k].tolist()

    forms = {"picker": picker, "list": {"nodes": scores.index[:6].tolist()}, "scores": scores}
    ds = compete(rankings=forms | {"degree": "degree"}).sel(opponent="degree")
    assert set(told) == {6}
    for form in ("picker", "list"):
        for variable in (ds.coverage, ds.sir_time, ds.overlap.sel(top=[0.01, 0.05])):
            np.testing.assert_array_equal(*variable.sel(network="sf", ranking=[form, "scores"]))
        assert (ds.overlap_state.sel(ranking=form, top=0.1) == sl.State.UNASKED).all()


@pytest.mark.parametrize(
    ("nodes", "message"),
    [(range(5), "has 5 nodes, but 6"), ([0, 1, 2, 3, 4, 4], "twice: 4"), ([*range(5), 999], "999")],
)
def test_a_bad_set_is_refused_before_anything_runs(store, nodes, message):
    with pytest.raises(sl.InputError, match=message):
        compete(rankings={"a": "degree", "mine": {"nodes": list(nodes)}}, store=store)
    assert not store.exists()


@pytest.mark.parametrize("protocol", ["fair", "published"])
def test_built_in_pickers_beat_chance(protocol):
    pickers = ["voterank", "degree_discount", "walk_cover"]
    ds = compete(rankings=[*pickers, "random"], challenger="random", protocol=protocol, p=0.05)
    assert (sl.head_to_head(ds).coverage.sel(ranking=pickers, opponent="random") > 70).all()


def test_a_rankings_settings_count_and_can_be_an_axis():
    graph, dampings = nx.gnm_random_graph(120, 200, seed=0), [0.05, 0.99]
    contest = {"networks": [graph], "p": 0.2}
    ds = compete(**contest, rankings=["degree", {"name": "pagerank", "damping": dampings}])
    assert ds.performance.dims == ("network", "damping", "ranking")
    assert len(np.unique(ds.performance)) == 4
    for damping in dampings:
        scores = nx.pagerank(graph, damping, max_iter=10_000, tol=1e-15)
        given = compete(**contest, rankings={"degree": "degree", "pagerank": scores})
        xr.testing.assert_equal(ds.coverage.sel(damping=damping, drop=True), given.coverage)


def test_scoring_can_be_an_axis(whole):
    ds = compete(scoring=["both", "second"])
    xr.testing.assert_equal(ds.performance.sel(scoring="both", drop=True), whole.performance)
    second = whole.coverage.sel(priority="second").mean(["opponent", "repeat"])
    np.testing.assert_allclose(ds.performance.sel(scoring="second"), second)


# Wrong maps


def test_rankings_see_the_wrong_map_and_play_on_the_true_one(whole):
    maps = []

    def spy(network):
        maps.append(network)
        return network.degrees

    ds = compete(rankings=[*CONTEST["rankings"], spy], d_J=[0, 0.5], modification="hide")
    xr.testing.assert_equal(
        ds.coverage.sel(d_J=0, drop=True).sel(whole.coverage.indexes), whole.coverage
    )
    true, _, *wrong = sorted(maps, key=lambda network: -network.n_edges)
    assert len({each.fingerprint for each in wrong}) == len(wrong) == 3
    assert all(each.n_edges == pytest.approx(true.n_edges / 2, abs=1) for each in wrong)
    even = ds.coverage.sel(ranking="spy", opponent="degree").mean("priority")
    np.testing.assert_allclose(even, 50)

    maps.clear()
    match = sl.replay(NETWORK, spy, "k_shell", repeat=1, d_J=0.5, sweeps=80)
    assert match.network.fingerprint == true.fingerprint
    assert maps[0].degrees[match.spreaders[0][0]] == maps[0].degrees.max()
    stored = ds.coverage.sel(ranking="spy", opponent="k_shell", priority="first", repeat=1, d_J=0.5)
    assert match.coverage.iloc[-1] == stored


@pytest.mark.slow
def test_wrong_maps_extend_a_store_alike_on_a_cluster(store, client):
    compete(store=store)
    study = {"d_J": [0, 0.3], "rankings": [*CONTEST["rankings"], "random"]}
    xr.testing.assert_identical(compete(**study, store=store, client=client), compete(**study))


def test_a_map_that_cannot_be_made_leaves_a_gap():
    ds = compete(modification="hide_connected", d_J=[0, 0.9])
    states = ds.state.sel(ranking="degree", opponent="k_shell")
    assert (states.sel(d_J=0.9) == sl.State.UNREACHABLE).all()
    assert ds.performance.notnull().all(["network", "ranking"]).values.tolist() == [True, False]
    with pytest.raises(sl.Unreachable, match="hide_connected cannot take"):
        sl.replay(NETWORK, "degree", "k_shell", modification="hide_connected", d_J=0.9)


def test_given_scores_cannot_keep_the_true_map_to_themselves():
    with pytest.raises(sl.InputError, match="'mine' is given for one graph: with a wrong map"):
        compete(rankings={"a": "degree", "mine": np.arange(120.0)}, d_J=[0, 0.2])


# Direction and weights


@pytest.fixture(scope="module")
def weighted_arcs():
    graph, rng = nx.gnm_random_graph(120, 400, seed=0, directed=True), np.random.default_rng(0)
    nx.set_edge_attributes(graph, {arc: rng.lognormal() for arc in graph.edges}, "weight")
    return graph


@pytest.mark.parametrize("protocol", ["stated", "published"])
def test_the_papers_protocols_drop_direction_and_weights(weighted_arcs, protocol, capsys):
    contest = {"networks": [weighted_arcs], "protocol": protocol}
    rich = compete(**contest, weights="strength")
    assert "ignores the direction and weights" in capsys.readouterr().err
    xr.testing.assert_equal(rich, compete(**contest, directed=False))


def test_fair_matches_follow_direction_and_strength():
    # A has the stronger arcs to all, and B as many weak ones. Nobody hears those who only listen.
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(
        (a, f"{i}", w) for a, w in [("A", 99), ("B", 1)] for i in range(98)
    )
    sides = {"A": {"nodes": ["A", "0"]}, "B": {"nodes": ["B", "1"]}, "0": {"nodes": ["0", "1"]}}
    contest = {"networks": [graph], "rankings": sides, "p": 0.02, "sweeps": 300}
    won = compete(**contest, weights="strength").coverage.sel(ranking="A", opponent="B")
    assert won.min() > 90
    assert 30 < compete(**contest).coverage.sel(ranking="A", opponent="B").mean() < 70
    unheard = sl.replay(graph, sides["0"], {"nodes": ["1", "0"]}, p=0.02)
    start = sl.replay(graph, sides["0"], {"nodes": ["1", "0"]}, p=0.02, sweeps=1)
    assert unheard.opinions[["A", "B"]].equals(start.opinions[["A", "B"]])


def test_masks_and_single_repeats_keep_their_performance(whole):
    first_two = whole.sel(repeat=[0, 1])
    for masked in (whole.where(whole.repeat < 2), whole.where(whole.repeat < 2, drop=True)):
        xr.testing.assert_allclose(masked.performance, first_two.performance)
    xr.testing.assert_equal(whole[["performance"]].performance, whole.performance)
    one, listed = (sl.standings(whole.isel(repeat=each)) for each in (0, [0]))
    xr.testing.assert_equal(one.performance, listed.performance)
