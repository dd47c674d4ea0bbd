import networkx as nx
import numpy as np
import pytest
import xarray as xr
from click.testing import CliRunner
from scipy.stats import kendalltau, ttest_rel

import spreadlab as sl
from spreadlab.commands import main
from spreadlab.kinds.influence import jobs
from spreadlab.kinds.influence.tables import printed
from spreadlab.kinds.registry import study_of

KARATE = nx.Graph(nx.karate_club_graph().edges)
QUICK = {"infection": [1, 2], "k": [1, 5], "runs": 100, "repeats": 3}


def judged(networks=KARATE, rankings=("degree", "voterank"), **settings):
    return sl.influence(networks, rankings, **{"client": "serial", "progress": False} | settings)


def test_measures_on_a_network_where_nothing_is_left_to_chance():
    # Under the weighted cascade a tree's links are all live: influence counts descendants.
    tree = nx.DiGraph([(0, 1), (1, 2), (1, 3), (1, 4), (5, 6), (5, 7)])
    influences, degrees = [5, 4, 1, 1, 1, 3, 1, 1], [1, 3, 0, 0, 0, 2, 0, 0]
    rankings = {
        "out": lambda network: network.outgoing.degrees,
        "best": "best_set",
        "given": {"nodes": [0, 1]},
    }
    ds = judged(tree, rankings, spread="weighted_cascade", k=[1, 2], runs=3, repeats=1).squeeze()
    assert ds.reach.values.tolist() == [[4, 7], [5, 8], [5, 5]]
    assert ds.imprecision.values == pytest.approx(np.array([[1 / 5, 2 / 9], [0, 1 / 9], [0, 0]]))
    out = ds.sel(ranking="out")
    assert out.kendall == pytest.approx(kendalltau(degrees, influences).statistic)
    assert (out.kendall_a, out.ceiling_a) == pytest.approx((14 / 28, 18 / 28))
    assert (out.monotonicity, out.ceiling) == pytest.approx(((18 / 28) ** 2, 1))
    assert ds.kendall.sel(ranking=["best", "given"]).isnull().all()


def test_infection_is_in_thresholds_and_the_ceiling_compares_other_runs():
    ds = judged(nx.complete_graph(12), ["degree"], infection=[0.5, 2], k=1, runs=2000).squeeze()
    assert ds.chance.isel(repeat=0).values == pytest.approx([0.05, 0.2])
    # All nodes are alike, so estimates that shared their runs would be the only ones to agree.
    assert abs(ds.ceiling.mean()) < 0.2
    assert abs(ds.imprecision.mean()) < 0.01


def test_rankings_see_the_wrong_map_and_outbreaks_the_true_one():
    seen = []

    def counting(network):
        seen.append(network.n_edges)
        return network.degrees

    rankings = {"counting": counting, "degree": "degree", "fixed": {"nodes": [0, 33, 2, 5, 6]}}
    ds = judged(rankings=rankings, d_J=[0, 0.5], **QUICK)
    assert sorted(seen) == [39, 39, 39, 78]
    for variable in (ds.reach.sel(ranking="fixed"), ds.ceiling):
        assert (variable.sel(d_J=0) == variable.sel(d_J=0.5)).all()
    assert (ds.reach.sel(ranking="counting") == ds.reach.sel(ranking="degree")).all()
    tau = ds.kendall.sel(ranking="degree").mean(["infection", "repeat"]).squeeze()
    assert tau.sel(d_J=0.5) < tau.sel(d_J=0)


def test_best_set_is_told_the_model_unless_it_has_its_own():
    # One node has ten sure followers; the other shares thirty with five rivals.
    graph = nx.DiGraph([("sure", n) for n in range(10)])
    graph.add_edges_from((hub, n) for hub in "abcdef" for n in range(10, 40))
    graph.add_edges_from((n, n + 100) for n in range(40))
    rankings = {"told": "best_set", "own": {"name": "best_set", "spread": "weighted_cascade"}}
    reach = judged(graph, rankings, infection=0.3, k=1, repeats=2).reach.mean("repeat").squeeze()
    assert reach.sel(ranking="told") > 2 * reach.sel(ranking="own")


@pytest.mark.slow
def test_a_result_does_not_depend_on_the_grid_the_parts_or_the_cluster(tmp_path, monkeypatch):
    rankings, store = ["betweenness", "best_set", "random"], tmp_path / "results.zarr"
    whole = judged("ba", rankings, d_J=[0, 0.2], **QUICK)
    monkeypatch.setattr(jobs, "_WORK_A_PART", 1)
    judged("ba", rankings[1:], infection=2, k=1, runs=100, repeats=[2], d_J=0.2, store=store)
    extended = judged("ba", rankings, d_J=[0, 0.2], store=store, client=None, workers=1, **QUICK)
    xr.testing.assert_equal(extended, whole)


@pytest.mark.slow
def test_what_cannot_be_had_costs_only_its_own_results():
    def fussy(network):
        return network.degrees if network.n_edges == 78 else 1 / 0

    with pytest.warns(sl.FailedResultsWarning, match="fussy.*ZeroDivisionError"):
        ds = judged(
            rankings=["degree", fussy],
            modification="hide_connected",
            d_J=[0, 0.3, 0.9],
            client=None,
            workers=1,
            **QUICK,
        )
    done, failed, unreachable = sl.State.DONE, sl.State.FAILED, sl.State.UNREACHABLE
    expected = xr.DataArray(
        [[done] * 2, [done, failed], [unreachable] * 2], dims=["d_J", "ranking"]
    )
    assert (ds.state == expected).all()
    assert (ds.reach.notnull() == (expected == done)).all()


def test_the_estimate_counts_each_call_of_a_ranking(monkeypatch):
    monkeypatch.setattr("spreadlab.kinds.ranking_study.timeit", lambda call, number: 1)
    sections = [{"networks": [KARATE], "rankings": r, **QUICK} for r in ("degree", "best_set")]
    once, each_time = (plan.seconds() for plan in study_of({"influence": sections}).plans)
    assert each_time - once == pytest.approx(2 * 2 * 3 - 1), "for each infection, k and repeat"


def test_an_infection_that_looks_like_a_chance_gets_a_note(capsys):
    judged(infection=0.1, k=1, runs=1, repeats=1)
    assert "0.1 is a chance of 0.015" in capsys.readouterr().err


def test_the_default_k_fits_a_given_set():
    ds = judged(rankings=[{"nodes": [0, 33, 5]}], infection=1, runs=1, repeats=1)
    assert ds.k.values.tolist() == [1, 3]


def test_scorecard_tests_pairs():
    ds = judged(rankings=["pagerank", "degree", "random"], **QUICK)
    card = sl.scorecard(ds).sel(infection=2, k=5).squeeze()
    reach = ds.reach.sel(infection=2, k=5).squeeze()
    expected = ttest_rel(reach.sel(ranking="random"), reach.sel(ranking="degree")).pvalue
    assert card.p_value.sel(ranking="random") == pytest.approx(expected)
    assert card.reach.values == pytest.approx(reach.mean("repeat").values)
    assert card.p_value.sel(ranking="degree").isnull()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"k": [5, 35]}, "k is 35, but 'network' has only 34 nodes"),
        ({"k": 0}, "k must be a whole number of at least 1, not 0"),
        ({"k": 2.5}, "k must be a whole number of at least 1, not 2.5"),
        ({"infection": [1, 7]}, "chance above 1: keep it under 6.7"),
        ({"infection": -1}, "infection must be a number above 0"),
        ({"infection": [1, 1.0]}, "repeated"),
        ({"infection": 1, "spread": "threshold"}, "'sir' alone"),
        ({"spread": {"name": "sir", "infection": 0.1}}, "beside the spread"),
        ({"spread": "si"}, "unknown spread 'si'"),
        ({"rankings": [{"nodes": [1, 99]}], "k": 2}, "not in the network: 99"),
        ({"rankings": [{"nodes": [1, 2, 1]}], "k": 2}, "twice: 1"),
        ({"rankings": [{"nodes": [1, 2]}], "k": 3}, "has 2 nodes, but 3 are needed"),
        ({"rankings": [{"nodes": [1]}], "k": 1, "networks": "ba"}, "rank by a function"),
    ],
)
def test_bad_settings_are_refused_before_a_store_is_made(settings, message, tmp_path):
    with pytest.raises(sl.InputError, match=message):
        judged(store=tmp_path / "results.zarr", **settings)
    assert not any(tmp_path.iterdir())


def test_the_figure_shows_the_means():
    ds = judged(**QUICK)
    (panel,) = sl.plot.influence(ds, "kendall").axes
    means = ds.sel(ranking="degree").mean("repeat").squeeze()
    drawn = [line.get_ydata() for line in panel.lines]
    assert np.array(drawn) == pytest.approx(np.array([means.kendall, means.ceiling]))
    (panel,) = sl.plot.influence(ds, "gain", "k", infection=2, ranking="voterank").axes
    reach = ds.reach.sel(infection=2).squeeze()
    gain = 100 * (reach.sel(ranking="voterank") / reach.sel(ranking="degree") - 1).mean("repeat")
    assert panel.lines[0].get_ydata() == pytest.approx(gain.values)


def test_the_table_marks_what_differs_from_the_baseline():
    ds = judged("mesh", ["degree", "random", "best_set"], spread="threshold", k=20, runs=200)
    rows = {row.split()[0]: row.split()[-1] for row in printed(ds).splitlines()[-3:]}
    assert (rows["random"], rows["best_set"]) == ("−", "+")
    assert "infection" not in printed(ds)


@pytest.mark.slow
def test_from_a_study_file_to_the_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("def last(network, k):\n    return list(range(k, 0, -1))\n")
    (tmp_path / "study.toml").write_text(
        '[influence]\nnetworks = [{name = "ba", N = [100, 200]}]\nrankings = ["degree"]\n'
        'spread = ["threshold", "sir"]\nd_J = [0, 0.3]\nruns = 64\nrepeats = 2\n'
    )
    line = ["run", "study.toml", "--cluster", "serial", "--ranking", "mine.py:last"]
    ran = CliRunner().invoke(main, line, catch_exceptions=False)
    assert ran.exit_code == 0
    assert "last" in ran.stdout
    page = sl.report("study.zarr", "report").read_text("utf-8")
    assert "influence-kept-by-d_j.png" in page
    assert (tmp_path / "report" / "tables" / "influence-summary.csv").exists()
