"""The competition's summaries, tables and figures claim no more than the matches show."""

import numpy as np
import pytest
import xarray as xr
from scipy import stats
from studies import compete

import spreadlab as sl
from spreadlab.kinds.competition.sections import sections
from spreadlab.kinds.competition.tables import printed
from spreadlab.reporting.parts import Picture, Remark, ReportTable

FIVE = ["degree", "leaderrank", "pagerank", "closeness", "k_shell"]


def lowest_degree(network):
    return -network.degrees


@pytest.fixture(scope="module")
def five():
    return compete(rankings=FIVE, repeats=8)


@pytest.fixture(scope="module")
def challenged():
    rankings = ["degree", "closeness", lowest_degree]
    return compete(rankings=rankings, challenger="lowest_degree", repeats=5)


def made_up(like, margins):
    """Results in which `margins[a, b]` is a's coverage less 50, by repeat, with either priority."""
    ds = like.copy(deep=True)
    ds["coverage"] = ds.coverage * 0 + 50
    for (one, other), margin in margins.items():
        ds.coverage.loc[{"ranking": one, "opponent": other}] = 50 + np.array(margin)
        ds.coverage.loc[{"ranking": other, "opponent": one}] = 50 - np.array(margin)
    return ds


def parts(ds, kind):
    found = (part for section in sections(ds) for part in section.parts)
    return {
        part.text if kind is Remark else part.name: part for part in found if isinstance(part, kind)
    }


def in_bold(table):
    return set(table.bold.index.get_level_values("ranking")[table.bold.any(axis=1)])


def test_performance_follows_a_selection(five):
    two = five.sel(ranking=["pagerank", "degree"], opponent=["pagerank", "degree"])
    duel = five.coverage.sel(ranking="pagerank", opponent="degree").mean().item()
    assert two.performance.values.ravel() == pytest.approx([duel, 100 - duel])
    assert abs(duel - five.performance.sel(ranking="pagerank").item()) > 5
    xr.testing.assert_allclose(two["performance"], sl.standings(two).performance)
    one = five.sel(ranking="pagerank", repeat=3, drop=True)
    assert one.performance.item() == pytest.approx(one.coverage.mean().item())
    assert sl.standings(five.sel(ranking="degree")).wins == sl.standings(five).wins[0, 0]


def test_performance_survives_a_netcdf_file(five, tmp_path):
    two = five.sel(ranking=FIVE[1:3], opponent=FIVE[1:3])
    two.to_netcdf(tmp_path / "two.nc")
    read = xr.load_dataset(tmp_path / "two.nc")
    np.testing.assert_array_equal(read.performance, two.performance)
    np.testing.assert_array_equal(sl.standings(read).performance, sl.standings(two).performance)


@pytest.mark.parametrize("picked", [{"priority": "second"}, {"opponent": "k_shell"}, {"top": 0.05}])
@pytest.mark.parametrize("draw", ["ranks", "overlap"])
def test_a_label_picked_beforehand_draws_as_a_keyword_does(five, draw, picked):
    draw = getattr(sl.plot, draw)
    before, keyword = (
        [text.get_text() for panel in figure.axes for text in panel.texts]
        for figure in (draw(five.sel(picked)), draw(five, **picked))
    )
    assert before == keyword != []


def test_standings_against_one_opponent(five):
    table = sl.standings(five.sel(opponent="degree")).sel(network="sf", ranking="k_shell")
    duel = five.coverage.sel(ranking="k_shell", opponent="degree")
    assert (table.performance, table.losses) == (pytest.approx(duel.mean().item()), 1)


def test_selecting_a_challengers_opponent_gives_it_no_performance(challenged):
    assert challenged.sel(ranking="degree").performance.isnull().all()


def test_a_baseline_is_compared_repeat_by_repeat(five):
    table = sl.standings(five, baseline="degree").sel(network="sf")
    by_repeat = five.coverage.sel(network="sf").mean(["opponent", "priority"])
    expected = stats.ttest_rel(*by_repeat.sel(ranking=["pagerank", "degree"]).values)
    assert table.p_value.sel(ranking="pagerank") == pytest.approx(expected.pvalue)
    assert table.difference_low.sel(ranking="pagerank") == pytest.approx(
        expected.confidence_interval().low
    )
    assert table.p_value.sel(ranking="leaderrank") == 1
    assert table.p_value.sel(ranking="degree").isnull()
    with pytest.raises(sl.InputError, match="unknown baseline 'degre'"):
        sl.standings(five, baseline="degre")


def test_wins_can_contradict_the_mean(five):
    noise = np.array([1, -1] * 4) / 10
    narrow = {("degree", other): 2 + noise for other in FIVE[1:]}
    ds = made_up(five, narrow | {("pagerank", "k_shell"): 40 + noise})
    table = sl.standings(ds).sel(network="sf")
    assert table.performance.idxmax() == "pagerank"
    record = table[["wins", "draws", "losses"]].to_dataarray()
    assert record.sel(ranking="degree").values.tolist() == [4, 0, 0]
    assert record.sel(ranking="pagerank").values.tolist() == [1, 2, 1]
    assert parts(ds, ReportTable)["wins-fair"].shown.loc["pagerank", "sf"].item() == "1 / 2 / 1"


def test_a_lead_within_its_error_is_neither_bold_nor_a_place(five):
    noise = np.array([3, -3] * 4)
    close = made_up(five, {("degree", other): 0.05 + noise for other in FIVE[1:]})
    assert sl.standings(close).performance.idxmax("ranking") == "degree"
    assert (sl.standings(close).place == 1).all()
    assert not in_bold(parts(close, ReportTable)["performance-fair"])
    assert {text.get_text() for text in sl.plot.ranks(close).axes[1].texts} == {"1"}
    assert {text.get_weight() for text in sl.plot.head_to_head(close).axes[0].texts} == {"normal"}

    clear = made_up(five, {("degree", other): 9 + noise for other in FIVE[1:]})
    assert sl.standings(clear).place.values.tolist() == [[1, 2, 2, 2, 2]]
    assert in_bold(parts(clear, ReportTable)["performance-fair"]) == {"degree"}


def test_one_repeat_decides_nothing(five):
    table = sl.standings(five.sel(repeat=[0]))
    assert (table.place == 1).all()
    assert (table.draws == 4).all()


def test_rankings_that_are_alike_lead_together(five):
    lead = 9 + np.arange(8)
    ds = made_up(five, {(one, other): lead for one in FIVE[:2] for other in FIVE[2:]})
    assert in_bold(parts(ds, ReportTable)["performance-fair"]) == {"degree", "leaderrank"}


def test_a_challenger_is_shown_against_each_opponent_and_has_no_place(challenged):
    assert sl.standings(challenged).place.isnull().all()
    tables = parts(challenged, ReportTable)
    assert tables["sir-coverage-fair"].shown.index[-1] == ("lowest_degree",)
    assert not in_bold(tables["performance-fair"]) | in_bold(tables["challenger-fair"])
    assert set(tables["challenger-fair"].shown.index) == {
        ("lowest_degree", "degree"),
        ("lowest_degree", "closeness"),
    }
    assert "lowest_degree degree" in printed(challenged)
    (panel,) = sl.plot.performance(challenged).axes
    opponents = [label.get_text() for label in panel.get_yticklabels()]
    won = challenged.coverage.sel(ranking="lowest_degree", opponent=opponents)
    assert panel.containers[0].datavalues == pytest.approx(won.mean(["priority", "repeat"])[0])
    with pytest.raises(sl.InputError, match="no finished"):
        sl.plot.ranks(challenged)


def test_error_bars_are_95_percent_intervals(five):
    (panel,) = sl.plot.performance(five).axes
    by_repeat = five.coverage.sel(ranking=panel.get_yticklabels()[0].get_text())
    by_repeat = by_repeat.mean(["network", "opponent", "priority"]).values
    ends = panel.collections[0].get_segments()[0][:, 0]
    assert ends == pytest.approx(stats.ttest_1samp(by_repeat, 0).confidence_interval())


def test_tables_and_figures_count_the_finished_repeats(five):
    ds = five.copy(deep=True)
    ds.coverage.loc[{"ranking": "degree", "opponent": "k_shell", "repeat": [0, 1, 2]}] = np.nan
    table = parts(ds, ReportTable)["performance-fair"]
    assert "5 to 8 repeats" in table.caption
    assert table.shown.loc["degree", "sf"].item().endswith(" (5)")
    assert table.data.repeats.sf.to_dict() == dict.fromkeys(FIVE, 8) | {"degree": 5}
    for draw in (sl.plot.performance, sl.plot.head_to_head):
        assert "5 to 8 repeats" in draw(ds).get_suptitle()
    assert "Means of 8 repeats" in parts(five, ReportTable)["performance-fair"].caption
    assert "5 to 8 repeats (in brackets)" in printed(ds)


def test_a_saturated_sir_benchmark_ranks_nobody():
    contest = {"networks": {"name": "ba", "N": 300, "m": 3}, "sir_runs": 30, "repeats": 2}
    contest["rankings"] = ["degree", lowest_degree]
    ds = compete(**contest)
    assert ds.sir_coverage.mean("sir_run").idxmax("ranking") == "lowest_degree"
    assert sl.standings(ds).sir_saturated.all()
    table = parts(ds, ReportTable)["sir-coverage-fair"]
    assert not in_bold(table)
    assert table.shown.ba.str.endswith("*").all()
    assert "saturated on ba" in " ".join(parts(ds, Remark))
    assert [text.get_text() for text in sl.plot.ranks(ds).axes[0].texts] == ["saturated"]

    mild = compete(**contest, sir_infection=0.005)
    assert not sl.standings(mild).sir_saturated.any()
    assert in_bold(parts(mild, ReportTable)["sir-coverage-fair"]) == {"degree"}
    assert [text.get_text() for text in sl.plot.ranks(mild).axes[0].texts] == ["1", "2"]


def test_the_featured_match_shows_a_users_challenger_against_each_opponent(challenged):
    pictures = parts(challenged, Picture)
    assert pictures["opinions"].draw().axes[0].get_title().startswith("lowest_degree")
    figure = pictures["course"].draw()
    opponents = [text.get_text() for text in figure.legends[0].texts]
    assert sorted(opponents) == ["closeness", "degree"]
    won = challenged.coverage.sel(network="sf", ranking="lowest_degree", repeat=0)
    for panel, priority in zip(figure.axes, ["first", "second"], strict=True):
        ends = [line.get_ydata()[-1] for line in panel.lines[1:]]
        assert ends == pytest.approx(won.sel(opponent=opponents, priority=priority).values)


def test_the_course_shows_the_target():
    match = sl.replay({"name": "sf", "N": 120}, "degree", "k_shell", target=range(9), sweeps=80)
    assert np.array_equal(
        sl.plot.course(match).axes[0].lines[-1].get_ydata(), match.target_coverage
    )


@pytest.mark.slow
def test_settings_given_as_lists_get_rows_and_curves():
    ds = compete(networks={"name": "sf", "N": [100, 140]}, d_J=[0.2, 0.4])
    table = parts(ds, ReportTable)["performance-fair"]
    at = {"network": "sf", "N": 140, "d_J": 0.4, "ranking": "degree"}
    row = tuple(str(at[axis]) for axis in table.shown.index.names)
    assert table.shown.sf[row].startswith(f"{ds.performance.sel(at):.1f} ± ")
    (panel,) = sl.plot.performance(ds, x="d_J", N=100).axes
    expected = ds.performance.sel(network="sf", N=100, ranking="degree")
    assert panel.lines[0].get_ydata() == pytest.approx(expected.values)
    pictures = parts(ds, Picture)
    assert {"performance-fair-by-d_J-N100", "performance-fair-by-N-d_J0.4", "opinions"} < {
        *pictures
    }
    with pytest.raises(sl.InputError, match="unknown x 'p'"):
        sl.plot.performance(ds, x="p")
