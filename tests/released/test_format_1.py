"""The store that release 0.1.0 wrote opens whole, reports and extends."""

import shutil
import warnings

import numpy as np
import pytest
import xarray as xr
from released.record import CONTEST, GRID, HERE, QUIETLY, near_early
from studies import contents, stopped_at_writes

import spreadlab as sl

UNCHANGED = GRID | {"methods": ["gmla", "pearson", near_early]}


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(HERE / "format-1.zip", tmp_path / "start")
    return tmp_path / "start"


def as_released(store):
    groups = {
        name: xr.open_zarr(store, group=name).load() for name in ("localization", "competition")
    }
    return groups | {"localization": groups["localization"].rename(method="locator")}


def assert_holds(store, released):
    for name, ds in sl.open(store).items():
        ds = ds if "protocol" in ds.dims or name == "localization" else ds.expand_dims("protocol")
        ours = ds.sel(released[name].indexes)
        for variable, values in released[name].items():
            stored = values.notnull() & (values != 0 if "state" in variable else True)
            np.testing.assert_array_equal(ours[variable].where(stored), values.where(stored))


def test_it_opens_whole_and_is_not_touched(old):
    before, released = contents(old), as_released(old)
    assert released["localization"].precision.count() > 400
    assert_holds(old, released)
    assert sl.open(old).localization.d_J.values.tolist() == [0, 0.1, 0.2, 0.8]
    assert sl.status(old).loc["matches"].done.sum() == 36
    assert sl.summarize(old).trials.max() == 6
    assert contents(old) == before


@pytest.mark.slow
def test_it_reports(old):
    assert "near_early" in sl.report(old).read_text(encoding="utf-8")


def test_it_extends_and_gains_the_new_metrics(old):
    released = as_released(old)
    contest = CONTEST | {"rankings": ["degree", "pagerank", "k_shell"], "repeats": 4}
    study = {"localization": UNCHANGED | {"seeds": 8, "placement": ["random", "degree"]}}
    study["competition"] = contest
    extended, fresh = sl.run(study, store=old, **QUIETLY), sl.run(study, **QUIETLY)
    for name in fresh:
        xr.testing.assert_equal(extended[name], fresh[name])
    plain = xr.open_zarr(old, group="localization")
    assert "method" not in plain.coords
    kept = plain["rank"].sel(placement="random", drop=True).sel(released["localization"].indexes)
    robust = released["localization"]["rank"].sel(locator="robust")
    np.testing.assert_array_equal(kept.sel(locator="robust"), robust)


def test_only_robust_must_be_recomputed(old):
    with pytest.raises(sl.InputError, match=r"another locator 'robust'.*recompute=\['robust'\]"):
        sl.sweep(**GRID, store=old, **QUIETLY)
    ds = sl.sweep(**GRID, store=old, recompute=["robust"], **QUIETLY)
    xr.testing.assert_equal(ds, sl.sweep(**GRID, **QUIETLY))


def test_an_edited_function_is_caught_there_too(old):
    def edited(network, observers, times):
        return -near_early(network, observers, times)

    with pytest.raises(sl.InputError, match="'near_early': it now gives another result"):
        sl.sweep(**GRID | {"methods": {"near_early": edited}}, store=old, **QUIETLY)


@pytest.mark.parametrize("group", ["mine", "localization"])
def test_it_opens_after_the_user_saved_into_it(old, group):
    released = as_released(old)
    with warnings.catch_warnings(action="ignore"):
        xr.Dataset({"mine": ("method", [1.0, 2, 3, 4, 5])}).to_zarr(old, group=group, mode="a")
    assert_holds(old, released)
    sl.compete(**CONTEST | {"rankings": ["degree", "pagerank"]}, store=old, **QUIETLY)
    assert_holds(old, released)
    assert xr.open_zarr(old, group=group).mine.sum() == 15


def test_a_group_whose_attributes_xarray_wiped_extends_once_it_is_recomputed_alike(old):
    with warnings.catch_warnings(action="ignore"):
        xr.Dataset({"mine": ("x", [1.0])}).to_zarr(old, group="localization", mode="a")
    with pytest.raises(sl.InputError, match="gives another result"):
        sl.sweep(**UNCHANGED, placement="degree", store=old, **QUIETLY)
    with pytest.raises(sl.InputError, match="locator 'robust'"):
        sl.sweep(**GRID, store=old, **QUIETLY)
    more = UNCHANGED | {"seeds": 7}
    xr.testing.assert_equal(sl.sweep(**more, store=old, **QUIETLY), sl.sweep(**more, **QUIETLY))


def test_the_migration_can_stop_at_any_write(old, tmp_path, monkeypatch):
    def run(store):
        sl.sweep(**GRID | {"methods": "pearson", "beta": 0.5, "seeds": 2}, store=store, **QUIETLY)

    released = as_released(old)
    for stopped in stopped_at_writes(tmp_path, monkeypatch, run, every=9):
        assert_holds(stopped, released)
        assert xr.open_zarr(stopped, group="localization").precision.count() > 400
