import io
import json
import os
import subprocess
import sys
from datetime import datetime, timedelta
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from typed_files import saved

import spreadlab as sl
from spreadlab.commands import main
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.localization.localize import LOCATORS
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations

GRID = nx.relabel_nodes(nx.grid_2d_graph(7, 7), lambda node: f"{'abcdefg'[node[0]]}{node[1]}")
# Two steps a link from c2, after a start at step 10.
TIMES = {
    node: 10 + 2 * nx.shortest_path_length(GRID, "c2", node)
    for node in ["a0", "a6", "g0", "g6", "b2", "c1", "c4", "e2", "d3", "f5"]
}
DATES = {node: datetime(2024, 3, 1) + timedelta(hours=3 * time) for node, time in TIMES.items()}


def as_csv(times):
    return "node,time\n" + "".join(f"{node},{time}\n" for node, time in times.items())


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_edgelist(GRID, "grid.txt")
    saved(tmp_path, as_csv(TIMES), "times.csv")
    return lambda *options, files=("grid.txt", "times.csv"): CliRunner().invoke(
        main, ["locate", *files, *options], catch_exceptions=False
    )


@pytest.mark.parametrize("method", LOCATORS)
def test_it_gives_the_methods_scores_by_label_and_best_first(method):
    network = to_network(GRID)
    report = Observations.of(network.numbers_of(TIMES), np.array([*TIMES.values()]), beta=0.5)
    scores = LOCATORS[method](NetworkMap(network), [report])[0]
    ranking = sl.locate(GRID, TIMES, method, 0.5)
    assert ranking["score"].to_dict() == dict(zip(network.labels, scores, strict=True))
    assert ranking["rank"].is_monotonic_increasing
    assert ("probability" in ranking) == (method == "robust")
    if method in ("lptva", "gmla", "pearson", "trbs", "effective_distance"):
        assert (ranking.index[0], ranking["rank"].iloc[0]) == ("c2", 1)


@pytest.mark.parametrize("method", ["lptva", "gmla", "trbs"])
def test_dates_and_a_delay_rank_as_steps_and_beta_do(method):
    # At beta = 0.5 a link takes 2 ± √2 steps, and a step here is three hours.
    real = sl.locate(GRID, DATES, method, delay_mean="6h", delay_spread=f"{3 * 2**0.5}h")
    assert real["rank"].equals(sl.locate(GRID, TIMES, method, 0.5)["rank"])


def test_the_default_needs_no_unit_of_time():
    pd.testing.assert_frame_equal(sl.locate(GRID, DATES), sl.locate(GRID, TIMES))


@pytest.mark.parametrize("confidence", [0.5, 0.9, 0.999])
def test_the_set_is_the_smallest_with_that_probability(confidence):
    ranking = sl.locate(GRID, TIMES, confidence=confidence)
    assert ranking["probability"].sum() == pytest.approx(1)
    inside = ranking.iloc[: ranking["in_set"].sum()]
    assert inside["in_set"].all()
    assert inside["probability"].sum() >= confidence
    assert inside["probability"][inside["rank"] < inside["rank"].max()].sum() < confidence


def test_suspects_share_all_the_probability():
    everyone, few = sl.locate(GRID, TIMES), sl.locate(GRID, TIMES, suspects=["g6", "b2", "d2"])
    shares = everyone["probability"][few.index]
    assert set(few.index) == {"g6", "b2", "d2"}
    assert few["rank"].iloc[-1] == 3
    np.testing.assert_allclose(few["probability"], shares / shares.sum())


def test_silence_is_evidence():
    path = nx.path_graph(9)
    chances = sl.locate(path, {4: 0, 3: 1, 5: 1, 7: None, 8: None}, beta=0.5, as_of=9)[
        "probability"
    ]
    assert chances[2] > chances[6]


def test_an_own_method_gets_what_it_names():
    def earliest(network, observers, times):
        return dict(zip(network.labels[observers], -times, strict=True))

    ranking = sl.locate(GRID, TIMES, earliest)
    assert ranking["rank"].iloc[:3].to_dict() == {"b2": 2, "c1": 2, "c4": 5}
    assert ranking["rank"].iloc[-1] == len(GRID) + 1


def test_labels_of_any_kind():
    assert sl.locate(nx.grid_2d_graph(1, 3), {(0, 0): 1, (0, 2): 3}, "trbs", 1).index[0] == (0, 0)


@pytest.mark.parametrize(("method", "is_said"), [("robust", True), ("trbs", False)])
def test_it_says_when_a_delay_goes_unused(method, is_said, capsys):
    sl.locate(GRID, TIMES, method, delay_mean=1, delay_spread=0.5)
    assert ("ignores the delay" in capsys.readouterr().err) == is_said


def test_it_says_when_the_earliest_lie_outside_the_component_searched(capsys):
    split = nx.union(GRID, nx.path_graph("xy"))
    ranking = sl.locate(split, TIMES | {"x": 1, "a1": None, "zed": 3}, "pearson", skip_unknown=True)
    notes = capsys.readouterr().err
    assert "The earliest observers ('x') lie outside" in notes
    assert "ignores the 1 observer not reached yet" in notes
    assert "Skipped 1 unknown observer: 'zed'" in notes
    assert ranking.loc["x", "score"] == -np.inf
    sl.locate(split, TIMES | {"x": 99}, "pearson")
    assert "earliest" not in capsys.readouterr().err
    with pytest.raises(sl.InputError, match="only the largest component, which holds 1 of the 3"):
        sl.locate(split, {"x": 1, "y": 2, "a0": 3}, "pearson")


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        ({"a0": 1}, {}, "too few observers"),
        ({}, {}, "too few observers"),
        ({"a0": None, "a1": None}, {}, "too few observers"),
        ({"a0": 1, "a1": None}, {"method": "pearson"}, "too few observers"),
        ({"a0": 1, "g6": 1, "c2": 1}, {}, "all times are equal"),
        ([("a0", 1)], {}, "Give times as a dict"),
        ({"a0": "soon"}, {}, "the time of 'a0'"),
        (TIMES, {"method": "lptv"}, "did you mean 'lptva'"),
        (TIMES, {"method": "gmla"}, "Give beta="),
        (TIMES, {"beta": 1.5}, "at most 1"),
        (TIMES, {"beta": 1e-200}, "beta is"),
        (TIMES, {"beta": 0.5, "delay_mean": 2}, "not both"),
        (TIMES, {"delay_mean": 2}, "needs both"),
        (TIMES, {"delay_mean": 0, "delay_spread": 1}, "above 0"),
        (TIMES, {"delay_mean": "6h", "delay_spread": "1h"}, "plain numbers"),
        (DATES, {"delay_mean": 6, "delay_spread": 1}, "needs a unit"),
        (DATES, {"beta": 0.5}, "the times are dates"),
        (DATES, {"as_of": 99}, "must be a date"),
        (DATES, {"as_of": "2025-01-01T00:00Z"}, "Give timezone="),
        (TIMES, {"as_of": 25}, "1 observer heard after that"),
        (TIMES, {"account": "travle"}, "did you mean 'travel'"),
        (TIMES, {"account": "hops", "method": "pearson"}, "weighs no accounts"),
        (TIMES, {"reverse": True}, "none is in use"),
        (TIMES, {"weights": "length"}, "no weights"),
        (TIMES, {"confidence": 90}, "between 0 and 1"),
        (TIMES, {"suspects": ["C2"]}, "did you mean 'c2'"),
        (TIMES, {"method": "gmla", "beta": 0.5, "suspects": ["g6"]}, "none of the suspects"),
        (TIMES, {"plot": "plot.docx"}, "must end in"),
    ],
)
def test_what_is_lacking_is_named(times, options, message):
    with pytest.raises(sl.InputError, match=message):
        sl.locate(GRID, times, **options)


def one_way_grid():
    """Links lead away from c2."""
    hops = nx.shortest_path_length(GRID, "c2")
    return nx.DiGraph([(u, v) if hops[u] < hops[v] else (v, u) for u, v in GRID.edges])


def test_it_says_which_account_it_took(capsys):
    ranking = sl.locate(GRID, TIMES)
    assert (ranking.attrs["account"], ranking.attrs["explained"]) == ("hops", True)
    assert "it spread hop by hop" in capsys.readouterr().err
    assert sum(each["probability"] for each in ranking.attrs["accounts"]) == pytest.approx(1)
    assert json.loads(json.dumps(ranking.attrs)) == ranking.attrs
    sl.locate(one_way_grid(), TIMES, quiet=True)
    assert capsys.readouterr().err == ""


def test_options_fix_the_choice():
    graph = one_way_grid()
    nx.set_edge_attributes(graph, {link: 1 + i % 3 for i, link in enumerate(graph.edges)}, "weight")

    def tried(**options):
        accounts = sl.locate(graph, TIMES, **options).attrs["accounts"]
        return {
            key: {each[key] for each in accounts} for key in ("account", "direction", "weights")
        }

    assert tried()["direction"] == {"both", "along", "against"}
    assert tried()["weights"] == {"ignore", "strength", "length"}
    assert tried(account="cascade", directed=False, weights="length") == {
        "account": {"cascade"},
        "direction": {"both"},
        "weights": {"length"},
    }
    assert tried(directed=True)["direction"] == {"along"}
    assert tried(reverse=True)["direction"] == {"against"}


@pytest.mark.parametrize("method", ["robust", "pearson", "effective_distance"])
def test_reverse_is_the_same_as_turning_the_links(method):
    graph = one_way_grid()
    turned = sl.locate(graph.reverse(), TIMES, method, reverse=True)
    pd.testing.assert_frame_equal(turned, sl.locate(graph, TIMES, method, directed=True))


def test_what_the_default_weighs_is_not_called_ignored(capsys):
    graph = nx.Graph((u, v, {"weight": 1 + i % 3}) for i, (u, v) in enumerate(GRID.edges))
    sl.locate(graph, TIMES)
    assert "ignored" not in capsys.readouterr().err
    sl.locate(graph, TIMES, "pearson")
    assert "ignored weights" in capsys.readouterr().err


def test_the_command_fixes_the_choice(run, tmp_path):
    rows = "".join(f"{u},{v},{1 + i % 3}\n" for i, (u, v) in enumerate(GRID.edges))
    saved(tmp_path, "source,target,weight\n" + rows, "weighted.csv")
    options = ["--weights", "length", "--account", "hops", "--reverse"]
    notes = run(*options, files=("weighted.csv", "times.csv")).stderr
    assert "hop by hop (it ran against the links' direction; weights are lengths)" in notes


def test_a_wild_date_is_named_and_drawn(tmp_path, capsys):
    slip = DATES | {"g6": DATES["g6"] - timedelta(days=365)}
    ranking = sl.locate(GRID, slip, plot=tmp_path / "plot.svg")
    without = sl.locate(GRID, {node: day for node, day in DATES.items() if node != "g6"})
    pd.testing.assert_frame_equal(ranking, without)
    assert ranking.attrs["discounted"] == ["g6"]
    assert "Discounted 1 time far out of line with the others: 'g6'" in capsys.readouterr().err
    assert "time discounted: g6" in (tmp_path / "plot.svg").read_text(encoding="utf-8")


def test_a_snapshot_is_named_and_drawn(run, tmp_path):
    hops = nx.shortest_path_length(GRID, "d3")
    rows = "".join(f"{node},{int(distance <= 2)}\n" for node, distance in hops.items())
    saved(tmp_path, "node,infected\n" + rows, "status.csv")
    files = ("grid.txt", "status.csv")
    result = run("--plot", "plot.svg", "--format", "json", files=files)
    assert json.loads(result.stdout)[0]["node"] == "d3"
    assert "a snapshot, with 13 infected and 36 not" in result.stderr
    assert "share infected" in (tmp_path / "plot.svg").read_text(encoding="utf-8")
    assert "needs times" in run("--method", "pearson", files=files).stderr


def test_a_series_may_carry_its_as_of():
    path, times = nx.path_graph(9), pd.Series({4: 0, 3: 1, 5: 1, 7: np.nan, 8: np.nan})
    soon, later = (sl.locate(path, times, beta=0.5, as_of=as_of) for as_of in (None, 9))
    times.attrs["as_of"] = 9
    assert not soon.equals(later)
    assert sl.locate(path, times, beta=0.5).equals(later)
    assert sl.locate(path, times, beta=0.5, as_of=1).equals(soon)


def test_an_own_method_may_declare_probabilities():
    def anyone(network):
        return np.ones(network.n_nodes)

    ranking = sl.locate(GRID, TIMES, {"function": anyone, "probabilities": True})
    np.testing.assert_allclose(ranking["probability"], 1 / len(GRID))


def test_the_table_shows_ties(run, tmp_path):
    saved(tmp_path, "hub a\nhub b\nhub c\nc d\nd e\n", "star.txt")
    saved(tmp_path, "hub,0\nc,1\ne,3\n", "heard.csv")
    result = run("--method", "pearson", files=("star.txt", "heard.csv"))
    rows = [line.split() for line in result.stdout.splitlines()]
    assert rows[:4] == [["rank", "node", "score"], *(["1-3", n, "1"] for n in ["a", "b", "hub"])]
    assert "3 nodes tie for first place." in result.stdout


def test_the_table_shows_the_set(run):
    size = sl.locate(GRID, TIMES, confidence=0.8)["in_set"].sum()
    result = run("--confidence", "0.8", "--top", "0")
    assert result.stdout.count("yes") == size
    assert "80% confidence" in result.stdout
    assert "times.csv: 10 observers heard" in result.stderr


def test_csv_and_json_hold_what_python_gives(run, tmp_path):
    expected = sl.locate("grid.txt", TIMES).reset_index()
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(run("--format", "csv").stdout)), expected)
    assert run("--out", "top.json", "--top", "2").stdout == ""
    assert json.loads((tmp_path / "top.json").read_text()) == expected[:2].to_dict("records")


def test_its_own_output_is_a_list_of_suspects(run):
    run("--out", "top.csv", "--top", "3")
    assert len(json.loads(run("--suspects", "top.csv", "--format", "json").stdout)) == 3


def test_an_own_method_from_a_file(run, tmp_path):
    saved(tmp_path, "def last(network):\n    return range(network.n_nodes)\n", "mine.py")
    assert json.loads(run("--method", "mine.py:last", "--format", "json").stdout)[0]["node"] == "g6"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "lptva"], "--beta"),
        (["--out", "times.csv"], "is an input"),
        (["--plot", "absent/plot.png"], "no folder"),
    ],
)
def test_bad_input_exits_with_2(run, options, message):
    result = run(*options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_labels_stay_text_in_the_plot(tmp_path):
    labels = ["$x$", "<b>", r"$\oops{", "_hidden", "=1+1"]
    graph = nx.union(nx.path_graph(labels), nx.path_graph("yz"))
    times = {"$x$": 1, "<b>": 2, "=1+1": 9, "y": 12, "z": None}
    sl.locate(graph, times, suspects=labels, plot=tmp_path / "plot.svg")
    shown = " ".join(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    assert all(label in shown for label in labels)
    assert "in another component" in shown


def test_a_whole_process_loads_no_dask(run):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    line = [sys.executable, "-m", "spreadlab", "locate", "grid.txt", "times.csv"]
    imports = subprocess.run(line, env=environment, capture_output=True, text=True, check=True)
    loaded = {row.split("|")[-1].strip() for row in imports.stderr.splitlines()}
    assert "numba" in loaded
    assert loaded.isdisjoint(["dask", "distributed", "xarray", "matplotlib", "networkx"])
