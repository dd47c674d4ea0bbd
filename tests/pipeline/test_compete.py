import networkx as nx
import numpy as np
import pytest
import xarray as xr
from studies import CONTEST, compete

import spreadlab as sl
from spreadlab.kinds.competition import rounds
from spreadlab.tasks.influence.competition import tolerance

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
    monkeypatch.setattr(rounds, "LANES", 4)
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
    assert seen == [dict(graph.degree(weight="weight"))]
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
    replayed = sl.replay(NETWORK, "k_shell", "degree", repeat=2, sweeps=80, redraw=True, seed=4)
    assert replayed.coverage.iloc[-1] == match.coverage
    assert 100 * (replayed.opinions[target] >= 0.5).mean() == pytest.approx(match.target_coverage)
    other = sl.replay(NETWORK, "k_shell", "degree", repeat=1, sweeps=80, redraw=True, seed=4)
    assert other.network.fingerprint != replayed.network.fingerprint
