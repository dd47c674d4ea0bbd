"""What is drawn is read back from the axes, and compared with the raw results."""

import matplotlib
import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.stats import spearmanr

import spreadlab as sl
from spreadlab.drawing.layout import layout
from spreadlab.drawing.style import TWO_SIDES, series_style
from spreadlab.tasks.graph.convert import to_network

ONE_CURVE = {"network": "ba", "locator": "pearson", "modification": "hide", "beta": 0.5, "r": 0.5}


def labels(ticks):
    return [tick.get_text() for tick in ticks]


def cells(panel):
    """The numbers written in a heat map, by row and column."""
    rows, columns = labels(panel.get_yticklabels()), labels(panel.get_xticklabels())
    places = {text.get_position(): int(text.get_text()) for text in panel.texts}
    return {(rows[int(y)], columns[int(x)]): number for (x, y), number in places.items()}


def test_precision_has_a_row_a_method_and_a_column_a_network(results):
    figure = sl.plot.precision(results)
    assert figure.get_suptitle() == "β = 1, r = 0.5"
    assert [panel.get_title() for panel in figure.axes] == ["small", "ba", "", ""]
    assert [panel.get_ylabel().split("\n")[0] for panel in figure.axes[::2]] == ["GMLA", "Pearson"]
    assert labels(figure.legends[0].texts) == ["add", "hide"]
    trials = results.localization.precision.sel(
        {"network": "small", "locator": "pearson", "modification": "hide", "beta": 1, "r": 0.5}
    )
    expected = trials.sel(d_J=[0, 0.3, 0.6]).mean("seed")
    assert figure.axes[2].lines[1].get_ydata() == pytest.approx(expected.values)


def test_error_bars_reach_three_standard_errors(results):
    (panel,) = sl.plot.precision(results, **ONE_CURVE).axes
    trials = results.localization.precision.sel(ONE_CURVE).sel(d_J=[0, 0.3, 0.6]).values
    reach = 3 * trials.std(1, ddof=1) / 8**0.5
    assert reach.any()
    assert panel.lines[0].get_xdata().tolist() == [0, 0.3, 0.6]
    ends = np.array(panel.collections[0].get_segments())[:, :, 1]
    assert ends == pytest.approx(trials.mean(1)[:, None] + reach[:, None] * [-1, 1])


def test_css_along_beta_from_a_selection_made_beforehand(results):
    chosen = results.localization.sel({**ONE_CURVE, "beta": [0.5, 1], "d_J": 0.3})
    (panel,) = sl.plot.css(chosen, alpha=1, x="beta").axes
    assert panel.lines[0].get_xydata().T.tolist() == [
        [0.5, 1],
        chosen["rank"].max("seed").values.tolist(),
    ]


def test_components_count_each_seed_once(results):
    figure = sl.plot.components(results, network="ba")
    assert figure.get_suptitle() == "Components after hide"
    where = {"network": "ba", "modification": "hide", "beta": 1, "r": 0.5, "d_J": 0.6}
    shares = results.localization.largest_component.sel(where).values
    (_, low), (_, high) = figure.axes[1].collections[0].get_segments()[-1]
    assert (low + high) / 2 == pytest.approx(shares.mean())
    assert high - low == pytest.approx(6 * shares.std(ddof=1) / 8**0.5)


def test_hiding_finds_where_both_schemes_ran(results):
    figure = sl.plot.hiding(results)
    assert figure.get_suptitle() == "β = 0.5, r = 0.5"
    assert [panel.get_title() for panel in figure.axes] == ["ba, GMLA", "ba, Pearson"]
    assert labels(figure.legends[0].texts) == ["hide", "hide_connected"]


def test_heat_maps_put_the_ranking_in_the_row(results):
    pair = results.competition.sel(network="sw", ranking="degree")
    pair = pair.sel(opponent="k_shell")
    won = cells(sl.plot.head_to_head(results).axes[1])
    assert won["degree", "k_shell"] == round(float(pair.coverage.mean())) != 50
    assert len(won) == 6
    shared = cells(sl.plot.overlap(results, network="sw").axes[0])
    assert shared["degree", "k_shell"] == round(100 * float(pair.overlap.sel(top=0.1).mean()))


def test_performance_and_ranks_follow_table_3(results):
    table = results.competition.performance.to_pandas()
    (panel,) = sl.plot.performance(results).axes
    bars = dict(zip(labels(panel.get_yticklabels()), panel.containers[0].datavalues, strict=True))
    assert bars == pytest.approx(table.mean().to_dict())
    assert list(bars.values()) == sorted(bars.values(), reverse=True)
    places = cells(sl.plot.ranks(results).axes[1])
    assert places[table.loc["sf"].idxmax(), "sf"] == 1
    assert places[table.loc["sf"].idxmin(), "sf"] == 3


def test_an_opinion_map_shows_each_node_where_it_lies():
    match = sl.replay({"name": "mesh", "N": 200}, "degree", "k_shell", sweeps=80)
    nodes, first, second = sl.plot.opinions(match).axes[0].collections
    assert np.array_equal(nodes.get_array(), match.opinions)
    assert np.array_equal(nodes.get_offsets(), match.network.positions)
    for marks, side in zip((first, second), match.spreaders, strict=True):
        assert np.array_equal(marks.get_offsets(), match.network.positions[side])
    assert np.array_equal(sl.plot.course(match).axes[0].lines[-1].get_ydata(), match.coverage)
    with pytest.raises(sl.InputError, match=r"shape \(200, 2\)"):
        sl.plot.opinions(match, positions=np.zeros((2, 200)))


def test_a_layout_keeps_near_nodes_near():
    grid = to_network(nx.grid_2d_graph(15, 15))
    positions, true = layout(grid), np.array(grid.labels.tolist())
    drawn, real = (
        np.linalg.norm(each[:, None] - each, axis=2).ravel() for each in (positions, true)
    )
    assert spearmanr(drawn, real).statistic > 0.95


@pytest.mark.parametrize("graph", [nx.empty_graph(3), nx.path_graph(3), nx.Graph([(0, 1), (2, 3)])])
def test_any_graph_has_a_layout(graph):
    positions = layout(to_network(graph))
    assert np.isfinite(positions).all()
    assert len(np.unique(positions, axis=0)) == len(graph)


def test_drawing_in_the_callers_axes(results):
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert sl.plot.precision(results, ax=left, **ONE_CURVE) is figure
    assert sl.plot.performance(results, ax=right) is figure
    assert labels(left.get_legend().texts) == ["hide"]
    with pytest.raises(sl.InputError, match="4 panels, but ax holds 2"):
        sl.plot.precision(results, ax=[left, right])


@pytest.mark.parametrize(
    ("draw", "where", "message"),
    [
        ("precision", {"netwrk": "ba"}, "did you mean 'network'"),
        ("precision", {"beta": 0.7}, r"Choose from: 0\.5, 1\.0"),
        ("css", {"x": "seed"}, "unknown x"),
        ("precision", {"network": "small", "modification": "hide_connected"}, "no finished"),
        ("hiding", {"modification": "hide"}, "needs the modifications"),
        ("components", {"modification": "add"}, "no finished"),
        ("overlap", {"protocol": "published"}, "unknown protocol"),
    ],
)
def test_a_bad_selection_is_named(results, draw, where, message):
    with pytest.raises(sl.InputError, match=message):
        getattr(sl.plot, draw)(results, **where)


def test_nothing_is_told_by_hue_alone():
    assert (
        len({(style["marker"], style["linestyle"]) for style in map(series_style, range(30))}) == 30
    )
    greys = TWO_SIDES(np.linspace(0, 1, 11))[:, :3] @ [0.299, 0.587, 0.114]
    assert (np.diff(greys) > 0.03).all()


def test_the_users_settings_neither_apply_nor_change(results):
    with matplotlib.rc_context({"text.usetex": True, "text.latex.preamble": r"\undefined"}):
        before = dict.copy(matplotlib.rcParams)
        assert sl.plot.precision(results, **ONE_CURVE)._repr_png_().startswith(b"\x89PNG")
        assert dict.copy(matplotlib.rcParams) == before


def test_lone_points_do_not_hide_each_other(results):
    (panel,) = sl.plot.precision(results, network="ba", method="gmla", d_J=0.3).axes
    assert len({line.get_xdata()[0] for line in panel.lines}) == 2
    assert labels(panel.get_xticklabels()) == ["0.3"]
