"""`centrality`, `spreadlab rank` and `spreadlab describe`, as a user meets them."""

import csv
import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from click.testing import CliRunner

import spreadlab as sl
from spreadlab.commands import main
from spreadlab.io.files import read_scores
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.influence.rankings import RANKINGS, SPLIT


@pytest.fixture(autouse=True)
def kite(tmp_path, monkeypatch):
    """A triangle with a tail, and a pair apart from it."""
    monkeypatch.chdir(tmp_path)
    Path("kite.csv").write_text("source,target\n007,=1+1\n=1+1,NA\nNA,007\nNA,@tail\n-5,far\n")


def run(line, exit_code=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == exit_code, result.stderr
    return result


def test_centrality_is_by_label():
    graph = nx.grid_2d_graph(3, 4)
    scores = sl.centrality(graph, "closeness")
    assert scores.name == "closeness"
    assert scores.to_dict() == pytest.approx(nx.closeness_centrality(graph))


def test_own_ranking_sees_the_weights():
    def strength(network):
        return dict(network.original().degree(weight="weight"))

    graph = nx.les_miserables_graph()
    assert sl.centrality(graph, strength).to_dict() == dict(graph.degree(weight="weight"))


@pytest.mark.parametrize(
    ("ranking", "message"),
    [
        ("betweeness", "did you mean 'betweenness'"),
        ("voterank", r"Call spreaders\(network, k, 'voterank'\)"),
        (lambda network, k: [0], "picks a set of k nodes"),
        (lambda network: [0, np.nan, 1], "NaN for 1"),
        (lambda network: {0: 1.0}, "missing 2 of the nodes"),
    ],
)
def test_bad_rankings(ranking, message):
    with pytest.raises(sl.InputError, match=message):
        sl.centrality(nx.path_graph(3), ranking)


def test_seed_settles_random():
    a, b, c = (sl.centrality(nx.path_graph(9), "random", seed=seed) for seed in (1, 1, 2))
    assert a.equals(b)
    assert not a.equals(c)


def test_threads_give_the_bits_of_a_competition():
    network = to_network(nx.circular_ladder_graph(3000))
    assert len(SPLIT["betweenness"].parts(network)) > 1
    assert (sl.centrality(network, "betweenness") == RANKINGS["betweenness"](network)).all()


def test_table_shows_ties():
    rows = [line.split() for line in run("rank kite.csv --top 4").stdout.splitlines()]
    assert rows == [
        ["rank", "node", "score"],
        ["1", "NA", "0.6"],
        ["2-3", "007", "0.4"],
        ["2-3", "=1+1", "0.4"],
        ["4-6", "-5", "0.2"],
    ]


def test_json_is_best_first():
    rows = json.loads(run("rank kite.csv --method k_shell --format json").stdout)
    assert rows[1] == {"node": "=1+1", "score": 2, "rank": 1}
    assert [row["rank"] for row in rows] == [1, 1, 1, 4, 4, 4]


@pytest.mark.parametrize("name", RANKINGS)
def test_csv_reads_back_as_scores(name):
    run(f"rank kite.csv --method {name} --out scores.csv")
    network = sl.read_network("kite.csv")
    assert (read_scores("scores.csv", network) == sl.centrality(network, name)).all()


def test_help_names_every_ranking():
    assert set(RANKINGS) <= set(run("rank --help").stdout.replace(",", " ").split())


@pytest.mark.parametrize(("name", "twin"), [("hits", "eigenvector"), ("leaderrank", "degree")])
def test_twins_are_pointed_out(name, twin):
    assert f"as {twin} does" in run(f"rank kite.csv --method {name}").stderr


def test_own_ranking_from_a_file_with_chosen_columns():
    Path("contacts.txt").write_text("20 1 2\n40 2 3\n")
    Path("mine.py").write_text("def fewest(network):\n    return -network.degrees\n")
    output = run("rank contacts.txt --columns 2,3 --method mine.py:fewest --format csv").stdout
    assert output.split() == ["node,score,rank", "1,-1.0,1", "3,-1.0,1", "2,-2.0,3"]


@pytest.mark.parametrize("command", ["rank", "describe"])
def test_the_network_is_not_written_over(command):
    before = Path("kite.csv").read_text()
    run(f"{command} kite.csv --out kite.csv", exit_code=2)
    assert Path("kite.csv").read_text() == before


def test_describe_has_a_column_for_each_network():
    rows = [line.split() for line in run("describe kite.csv ba").stdout.splitlines()]
    assert rows[:2] == [["kite.csv", "ba"], ["nodes", "6", "1,000"]]
    assert ["components", "2", "1"] in rows


def test_describe_as_csv_has_a_row_for_each_network():
    kite, ba = csv.DictReader(run("describe kite.csv ba --format csv").stdout.splitlines())
    assert (kite["network"], kite["edges"], kite["diameter"]) == ("kite.csv", "5", "2")
    assert float(kite["global_clustering"]) == pytest.approx(3 / 5)
    assert ba["nodes"] == "1000"
