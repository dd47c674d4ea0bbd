"""Summaries, figures and tables that compare methods, on made-up results with extra axes."""

import json

import numpy as np
import pytest
import xarray as xr
from scipy import stats

import spreadlab as sl
from spreadlab.kinds.localization.sections import sections
from spreadlab.reporting.parts import Picture, ReportTable

AXES = {
    "network": ["er", "ba"],
    "N": [100, 200, 400],
    "spread": ["si", "normal"],
    "beta": [0.5, 0.9],
    "r": [0.3],
    "modification": ["hide"],
    "d_J": [0.0],
    "seed": range(40),
    "locator": ["lptva", "mine", "gmla"],
}


@pytest.fixture(scope="module")
def ds():
    """`mine` is far the best. A fifth of the trials are missing, and all of some settings."""
    rng, coords = np.random.default_rng(0), {axis: list(labels) for axis, labels in AXES.items()}
    shape = [len(labels) for labels in AXES.values()]
    rank = xr.DataArray(rng.geometric([0.2, 0.9, 0.2], shape) * 1.0, coords)
    state = rank.copy(data=rng.choice(5, shape, p=[0.05, 0.05, 0.8, 0.05, 0.05]).astype(np.int8))
    state.loc[{"network": "ba", "N": 400}] = sl.State.UNASKED
    values = {
        "precision": (rank == 1) * 1.0,
        "rank": rank,
        "distance": np.log(rank).where(rank < 9),
    }
    made = xr.Dataset(values).where(state == sl.State.DONE).assign(state=state)
    identities = {
        "locator": {"lptva": {"name": "lptva"}, "gmla": {"name": "gmla"}, "mine": {"code": ""}},
        "spread": {"si": {"name": "si"}, "normal": {"name": "delays", "ignores": ["beta"]}},
        "modification": {"hide": {"name": "hide"}},
    }
    return made.assign_attrs(kind="localization", identities=json.dumps(identities), networks="{}")


def words(figure):
    (legend,) = figure.legends
    return [text.get_text() for text in legend.texts], legend.get_title().get_text()


@pytest.mark.parametrize("portion", [10**6, 40])
def test_a_summary_equals_the_plain_one_whatever_the_portions(ds, monkeypatch, portion):
    monkeypatch.setattr("spreadlab.reporting.tallies.PORTION", portion)
    summary = sl.summarize(ds, top=[1, 3], baseline=["mine", "gmla"], metric=["distance"])
    differences = ds.distance - ds.distance.sel(locator="gmla", drop=True)
    against = summary.sel(baseline="gmla", metric="distance", drop=True)
    for ours, plain in [
        (summary.precision, ds.precision.mean("seed")),
        (summary.precision_se, ds.precision.to_series().groupby(list(summary.trials.dims)).sem()),
        (summary.distance_trials, ds.distance.count("seed")),
        (summary.failed, (ds.state == sl.State.FAILED).sum("seed")),
        (summary.top_k.sel(top=3), (ds["rank"] <= 3).where(ds["rank"] > 0).mean("seed")),
        (against.difference, differences.mean("seed")),
        (against.pairs, differences.count("seed")),
    ]:
        plain = plain if isinstance(plain, xr.DataArray) else plain.to_xarray().sel(ours.indexes)
        np.testing.assert_allclose(ours, plain, atol=1e-12)
    on_er = ds["rank"].sel(network="er")
    quantiles = np.nanquantile(on_er, 0.75, on_er.get_axis_num("seed"), method="inverted_cdf")
    np.testing.assert_array_equal(summary.css.sel(network="er"), quantiles)


def test_a_summary_goes_by_the_names_of_the_axes(ds):
    turned = ds.assign(precision=ds.precision.T, note=ds.seed.astype(str))
    xr.testing.assert_identical(sl.summarize(turned), sl.summarize(ds))


def test_p_values_are_corrected_for_the_real_comparisons_alone(ds):
    one = ds.sel(network="er", N=100, spread="si", beta=0.5).squeeze()
    summary = sl.summarize(one, baseline="gmla")
    plain = [
        stats.ttest_rel(*one.precision.sel(locator=[label, "gmla"]).T, nan_policy="omit").pvalue
        for label in ("lptva", "mine")
    ]
    np.testing.assert_allclose(summary.p_value, [*plain, np.nan])
    np.testing.assert_allclose(summary.p_adjusted, [*stats.false_discovery_control(plain), np.nan])


def test_compare_draws_the_methods_with_whole_intervals_and_true_counts(ds):
    figure = sl.plot.compare(ds, spread="si", beta=np.arange(0.1, 1, 0.2)[4])
    assert [panel.get_title() for panel in figure.axes] == ["er", "ba"]
    assert figure.get_suptitle() == "spread = SI, β = 0.9, r = 0.3"
    shown = ds.precision.sel(spread="si", beta=0.9).squeeze()
    counts = shown.count("seed").where(lambda count: count > 0)
    names, note = words(figure)
    assert names == ["LPTVA", "mine", "GMLA"]
    assert f"{counts.min():.0f} to {counts.max():.0f}" in note
    panel, trials = figure.axes[0], shown.sel(network="er", locator="mine").values
    assert panel.lines[1].get_xdata().tolist() == [100, 200, 400]
    ends = np.array(panel.collections[1].get_segments())[:, :, 1]
    interval = stats.ttest_1samp(trials, 0, axis=1, nan_policy="omit").confidence_interval()
    np.testing.assert_allclose(ends.T, interval)
    assert 1 < ends.max() < panel.get_ylim()[1]


def test_no_figure_shows_a_beta_or_a_modification_that_played_no_part(ds):
    assert "β" not in sl.plot.compare(ds, spread="normal").get_suptitle()
    assert "β = 0.9 (where it applies)" in sl.plot.compare(ds).get_suptitle()
    assert len(sl.plot.compare(ds, x="beta", rows="spread", columns=[]).axes) == 1
    with pytest.raises(sl.InputError, match="beta played no part"):
        sl.plot.compare(ds, x="beta", spread="normal")
    assert words(sl.plot.precision(ds, x="N"))[0] == ["unmodified"]


def test_the_report_leads_with_what_varied_and_marks_only_real_leads(ds):
    first = next(sections(ds)).parts
    pictures = [part.name for part in first if isinstance(part, Picture)]
    assert pictures == [f"compare-precision-{axis}" for axis in ("N", "spread", "beta")]
    table = next(part for part in first if isinstance(part, ReportTable))
    assert [row[2:] for row in table.shown.index[:3]] == [
        ("SI", "0.5"),
        ("SI", "0.9"),
        ("normal", "–"),
    ]
    assert len(table.shown) == 5 * 3
    trials = ds.precision.sel(network="ba", N=200, spread="si", beta=0.9, locator="gmla")
    trials = trials.to_series().dropna()
    expected = f"{trials.mean():.3f} ± {trials.sem():.3f} ({len(trials)})†"
    assert table.shown.loc[("ba", "200", "SI", "0.9"), "GMLA"] == expected
    assert table.bold.all().to_dict() == {"LPTVA": False, "mine": True, "GMLA": False}
    even = next(sections(ds.sel(locator=["lptva", "gmla"]))).parts
    assert not next(part for part in even if isinstance(part, ReportTable)).bold.any(axis=None)


@pytest.mark.parametrize(
    ("call", "settings", "message"),
    [
        (sl.plot.compare, {"y": "distanse"}, "did you mean 'distance'"),
        (sl.plot.compare, {"y": "cpu_time"}, "cpu_time=True"),
        (sl.plot.compare, {"x": "N", "rows": "N"}, "only one of"),
        (sl.plot.compare, {"top": [1, 2]}, "one top"),
        (sl.summarize, {"top": 0}, "top must be a whole number"),
        (sl.summarize, {"baseline": "gmla", "metric": "css"}, "unknown metric"),
        (sl.summarize, {"baseline": "lptv"}, "did you mean 'lptva'"),
    ],
)
def test_bad_settings_are_named(ds, call, settings, message):
    with pytest.raises(sl.InputError, match=message):
        call(ds, **settings)
