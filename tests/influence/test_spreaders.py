import io

import networkx as nx
import pandas as pd
import pytest
from click.testing import CliRunner

from spreadlab.api.spreaders import spreaders
from spreadlab.commands import main
from spreadlab.tasks.errors import InputError


def test_the_best_set_leaves_the_clique_that_degree_stays_in():
    graph = nx.disjoint_union(nx.complete_graph(10), nx.star_graph(6))
    best = spreaders(graph, 2, spread="sir", infection=0.8, runs=20_000)
    assert best.index[0] < 10
    assert best.index[1] == 10
    assert best.reach.tolist() == pytest.approx([10, 10 + 1 + 6 * 0.8], abs=0.03)
    assert best.reach_se.iloc[1] == pytest.approx((6 * 0.8 * 0.2 / 20_000) ** 0.5, rel=0.05)
    assert best.degree_reach.tolist() == pytest.approx([10, 10], abs=0.01)


def test_another_method_is_measured_in_the_same_outbreaks():
    graph = nx.les_miserables_graph()
    by_degree = spreaders(graph, 3, "degree")
    assert by_degree.reach.equals(by_degree.degree_reach.rename("reach"))
    assert spreaders(graph, 3, {"nodes": by_degree.index}).equals(by_degree)
    assert spreaders(graph, 3, "voterank").index.tolist() == nx.voterank(graph, 3)


def test_the_command_follows_direction_and_weights(tmp_path):
    path = tmp_path / "links.csv"
    path.write_text("source,target,weight\na,x,1\na,y,1\nb,x,9\nb,y,9\n")

    def first(*options):
        line = ["spreaders", str(path), "-k", "1", "--format", "csv", "--directed", *options]
        ran = CliRunner().invoke(main, [*line, "--runs", "20000"])
        row = pd.read_csv(io.StringIO(ran.stdout)).iloc[0]
        return row.node, pytest.approx(row.reach, abs=0.02)

    assert first("--weights", "strength") == ("b", 2.8)
    assert first("--weights", "length") == ("a", 2.8)
    assert first()[1] == 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"k": 35}, "k is 35, but the network has only 34 nodes"),
        ({"k": 0}, "k must be a whole number of at least 1"),
        ({"spread": "sir", "infection": 1.5}, "infection = 1.5, but it should be less than or"),
        ({"spread": "sir", "infection": float("nan")}, "infection = nan"),
        ({"spread": "sir", "duration": 0}, "duration = 0"),
        ({"infection": 0.1}, "weighted_cascade has no setting 'infection'"),
        ({"spread": "treshold"}, "did you mean 'threshold'"),
        ({"runs": 10**12}, "runs = "),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        spreaders(nx.karate_club_graph(), **{"k": 2} | settings)
