import numpy as np
import pytest
import xarray as xr
from scipy import stats
from studies import CONTEST, SMALL, compete, sweep

import spreadlab as sl


def test_summary_counts_only_finished_trials():
    ds = sweep(networks=[SMALL], beta=0.5, r=0.2, modification="hide", d_J=0.3, seeds=20).squeeze()
    ds.state.loc[{"seed": [0, 1, 2, 3], "locator": "gmla"}] = sl.State.PENDING
    summary = sl.summarize(ds, alpha=[0.5, 0.75], baseline="pearson").sel({"locator": "gmla"})

    kept = ds.isel(seed=slice(4, None))
    precision, ranks = (
        kept.precision.sel({"locator": "gmla"}),
        np.sort(kept["rank"].sel({"locator": "gmla"})),
    )
    difference = precision - kept.precision.sel({"locator": "pearson"})
    assert summary.trials == summary.pairs == 16
    assert summary.precision == pytest.approx(np.mean(precision.values))
    assert summary.precision_se == pytest.approx(stats.sem(precision.values))
    assert summary.css.values.tolist() == [ranks[7], ranks[11]]
    assert summary.difference == pytest.approx(np.mean(difference.values))
    assert summary.difference_se == pytest.approx(stats.sem(difference.values))


def test_summaries_take_a_path_and_refuse_the_other_half(store):
    ds = sweep(store=store)
    xr.testing.assert_identical(sl.summarize(store), sl.summarize(ds))
    with pytest.raises(sl.InputError, match="not competition results"):
        sl.standings(store)


def test_standings_separation_and_fingerprints():
    networks = [*CONTEST["networks"], {"name": "rand", "N": 120}, SMALL]
    ds = compete(networks=networks)
    table, on_sf = sl.standings(ds), ds.sel(network="sf", ranking="degree")
    by_repeat = on_sf.coverage.mean(["opponent", "priority"]).values
    ours = table.sel(network="sf", ranking="degree")
    assert ours.performance == pytest.approx(by_repeat.mean())
    assert ours.performance_se == pytest.approx(stats.sem(by_repeat))

    duel = sl.head_to_head(ds).sel(network="sf", ranking="degree", opponent="k_shell")
    assert duel.coverage == pytest.approx(on_sf.coverage.sel(opponent="k_shell").values.mean())

    worst, second, best = np.sort(table.performance.sel(network="sf"))
    gaps = sl.separation(ds).sel(network="sf", benchmark="competition")
    assert gaps.best_to_worst == pytest.approx(100 * (best - worst) / best)
    assert gaps.best_to_second == pytest.approx(100 * (best - second) / best)

    likeness = sl.fingerprints(ds).likeness
    assert likeness.model.values.tolist() == ["sf", "rand"]
    expected = stats.pearsonr(*table.performance.sel(network=["small", "rand"]).values).statistic
    assert likeness.sel(network="small", model="rand") == pytest.approx(expected)


def test_a_network_is_scored_among_the_rankings_that_played_on_it(store):
    first = compete(store=store)
    compete(store=store, networks=[SMALL], rankings=["degree", "pagerank"])
    performance = sl.open(store).competition.performance
    xr.testing.assert_allclose(performance.sel(first.performance.indexes), first.performance)
    assert performance.sel(network="small").count() == 2
