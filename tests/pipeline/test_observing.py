"""The settings that decide what methods see of a spread."""

import inspect
import re

import networkx as nx
import numpy as np
import pytest
import xarray as xr
from studies import QUIETLY, SMALL

import spreadlab as sl
from spreadlab.cluster.toml_files import read_toml
from spreadlab.drawing.style import StyledFigure
from spreadlab.kinds.localization.axes import AXES
from spreadlab.kinds.localization.tables import precision_table
from spreadlab.studies import BUILT_IN

NORMAL = {"name": "delays", "distribution": "normal", "mean": 4, "sd": 0.5}


def sweep(**settings):
    return sl.sweep(**{"networks": [SMALL], "seeds": 4, **QUIETLY, **settings})


@pytest.mark.parametrize(
    "settings",
    [
        {"observers": [5, 20]},
        {"clock_noise": [0, 1.5]},
        {"told_beta": [0.1, 0.95]},
        {"told_delay_mean": [0.5, 9]},
        {"told_delay_spread": [0.1, 9]},
        {"stop_time": [1, 2.5]},
        {"stop_share": [0.1, 1]},
        {"snapshot": [False, True]},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_a_list_is_an_axis_whose_labels_give_what_they_give_alone(settings, store):
    ((axis, labels),) = settings.items()
    fixed = {"methods": ["lptva", "robust"], "beta": 0.4, "seeds": 6}
    fixed |= {"stop_share": 0.4} if axis == "snapshot" else {}
    ds = sweep(**fixed, **settings, store=store)
    assert ds.precision.dims[:2] == ("network", axis)
    assert not ds["rank"].isel({axis: 0}, drop=True).equals(ds["rank"].isel({axis: 1}, drop=True))
    xr.testing.assert_equal(sl.open(store).localization, ds)
    xr.testing.assert_equal(
        ds.sel({axis: labels[1]}, drop=True), sweep(**fixed, **{axis: labels[1]})
    )


@pytest.mark.parametrize("function", [sl.sweep, sl.cell, sl.simulate])
def test_each_function_names_every_setting_with_a_studys_default(function):
    named = inspect.signature(function).parameters
    for axis in (axis for axis in AXES if axis.keyword is None):
        assert named[axis.name].default == axis.default


def test_a_count_of_observers_is_the_density_that_gives_as_many():
    xr.testing.assert_equal(sweep(observers=6).drop_vars("r"), sweep(r=0.1).drop_vars("r"))
    assert " r " not in precision_table(sweep(observers=6))


@pytest.mark.parametrize("d_J", [[0], [0.3, 0]])
def test_the_printed_table_has_each_mean_in_its_place(d_J):
    methods = ["pearson", "lptva", "gmla"]
    ds = sweep(spread=["si", NORMAL], beta=[0.9, 0.3], d_J=d_J, methods=methods, seeds=7)
    means = ds.precision.mean("seed").squeeze().transpose(..., "d_J" if any(d_J) else "locator")
    expected = [*means.sel(spread="si").values.flat, *means.sel(spread="delays")[0].values.flat]
    assert re.findall(r"\d\.\d{3}", precision_table(ds)) == [f"{mean:.3f}" for mean in expected]


def test_clock_noise_has_its_size_and_changes_nothing_else():
    exact, noisy = (sl.simulate("er", r=1, clock_noise=sd) for sd in (0, 2))
    assert np.array_equal(exact.arrival, noisy.arrival)
    assert np.std(noisy.times - exact.times) == pytest.approx(2, rel=0.1)
    assert (noisy.times.min(), noisy.times.max()) == (0, noisy.as_of)


def test_a_stopped_spread_is_the_start_of_the_whole_one():
    whole = sl.simulate("er", spread=NORMAL)
    by_time, by_share = (
        sl.simulate("er", spread=NORMAL, **stop)
        for stop in ({"stop_time": 10}, {"stop_share": 0.2})
    )
    assert np.array_equal(by_time.arrival, np.where(whole.arrival <= 10, whole.arrival, np.inf))
    assert np.array_equal(np.isfinite(by_share.arrival), whole.arrival.argsort().argsort() < 200)
    assert by_time.as_of == pytest.approx(10 - whole.arrival[by_time.observers].min())
    assert sorted([*by_time.observers, *by_time.unreached]) == whole.observers.tolist()
    assert (sweep(spread=NORMAL, stop_share=0.25).reached == 0.25).all()


def test_a_snapshot_shows_every_node_to_the_methods_that_can_do_without_times(capsys):
    def timed(network, observers, times):
        raise AssertionError

    def central(network, observers):
        return network.to_scipy()[observers].sum(axis=0)

    where = {"stop_share": 0.3, "snapshot": True}
    ds = sweep(**where, methods=["lptva", timed, central, "jordan"]).squeeze()
    assert (ds.state == [sl.State.UNASKED] * 2 + [sl.State.DONE] * 2).all()
    assert "lptva, timed cannot run where a snapshot" in capsys.readouterr().err
    trial = sl.simulate(SMALL, **where, seed=3)
    assert trial.observations.sort_index().tolist() == np.isfinite(trial.arrival).tolist()
    located = sl.locate(trial.modified, trial.observations, method="jordan")
    assert located["rank"][trial.source_label] == ds["rank"].sel(seed=3, locator="jordan")
    scores = central(trial.modified, trial.observers)
    assert ds["rank"].sel(seed=3, locator="central") == (scores >= scores[trial.source]).sum()


@pytest.mark.parametrize(
    ("settings", "beta", "delay"),
    [
        ({}, 0.5, (2, 2)),
        ({"told_beta": 0.25}, 0.25, (4, 12)),
        ({"told_delay_mean": 5}, 0.2, (5, 2)),
        ({"spread": {"name": "sir", "recovery": 1}}, 0.5, (1, 0)),
        ({"spread": NORMAL}, None, (4, 0.25)),
        ({"spread": NORMAL, "told_delay_spread": 3}, None, (4, 9)),
        ({"spread": NORMAL, "told_beta": 0.25}, 0.25, (4, 12)),
    ],
)
def test_what_methods_are_told(settings, beta, delay):
    trial = sl.simulate(SMALL, beta=0.5, **settings)
    assert (trial.beta, trial.delay) == (beta, pytest.approx(delay))
    truth = {key: value for key, value in settings.items() if not key.startswith("told")}
    assert np.array_equal(trial.arrival, sl.simulate(SMALL, beta=0.5, **truth).arrival)


def test_beta_changes_nothing_in_a_spread_that_has_none():
    ds = sweep(spread=NORMAL, beta=[0.2, 0.9], clock_noise=2)
    xr.testing.assert_equal(ds.isel(beta=0, drop=True), ds.isel(beta=1, drop=True))
    assert "beta" not in precision_table(ds)


def test_a_method_that_needs_a_beta_is_left_out_where_there_is_none(capsys):
    def by_rate(network, beta):
        return network.degrees / beta

    ds = sweep(spread=["si", NORMAL], methods=[by_rate, "pearson"])
    assert sl.summarize(ds).trials.squeeze().values.tolist() == [[4, 4], [0, 4]]
    assert "by_rate cannot run" in capsys.readouterr().err
    with pytest.raises(sl.InputError, match="take `delay`"):
        sweep(spread=NORMAL, methods=by_rate)


def test_a_study_of_weighted_links_gets_its_table_of_methods_by_network(tmp_path, monkeypatch):
    monkeypatch.setattr(StyledFigure, "savefig", lambda figure, path, **_: path.write_bytes(b""))
    ds = sweep(
        networks={"novel": nx.les_miserables_graph()}, weights="strength", modification="none"
    )
    table = (sl.report(ds, tmp_path).parent / "tables/compare-precision.tex").read_text("utf-8")
    assert f"novel & {ds.precision.sel(locator='lptva').mean():.3f}" in table


def test_no_modification_has_results_at_zero_alone():
    ds = sweep(modification=["none", "hide"], d_J=[0, 0.3])
    assert (ds.state.sel(modification="none", d_J=0.3) == sl.State.UNASKED).all()
    assert ds["rank"].sel(d_J=0).std("modification").max() == 0
    assert ds["rank"].sel(d_J=0).notnull().all()


def test_a_simulation_from_a_chosen_source_says_who_infected_whom():
    graph = nx.les_miserables_graph()
    trial = sl.simulate(graph, source="Cosette", spread="sir", beta=0.7, stop_time=3)
    infections = trial.infections
    assert (trial.source_label, infections.index[0]) == ("Cosette", "Cosette")
    assert infections.infector.isna().tolist() == [True] + [False] * (len(infections) - 1)
    assert 10 < len(infections) == np.isfinite(trial.arrival).sum()
    for node, (time, infector) in infections.iloc[1:].iterrows():
        assert graph.has_edge(node, infector)
        assert infections.time[infector] < time <= 3
    with pytest.raises(sl.InputError, match="'Cosete' is no node"):
        sl.simulate(graph, source="Cosete")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"observers": 61}, "60 nodes, too few"),
        ({"observers": 0.5}, "whole number"),
        ({"observers": 5, "r": 0.2}, "give one"),
        ({"clock_noise": -1}, "at least 0"),
        ({"stop_time": float("nan")}, "above 0"),
        ({"snapshot": "yes"}, "true or false"),
        ({"snapshot": True, "stop_time": 2}, "Choose among jordan"),
        ({"snapshot": True, "methods": "jordan"}, "everyone infected"),
        ({"modification": "none", "d_J": 0.2}, "d_J must be 0"),
        ({"spread": {"name": "delays", "distribution": "gamma"}}, "need an sd"),
    ],
)
def test_what_makes_no_sense_is_refused(settings, message):
    with pytest.raises(sl.InputError, match=message):
        sweep(**settings)


@pytest.mark.slow
def test_the_benchmark_asks_each_question_of_a_method_of_ones_own():
    def near(network, observers, times, snapshot):
        return network.to_scipy()[observers[times == 0]].sum(axis=0)

    study = read_toml(BUILT_IN["benchmark-locators"][0]) | {"seeds": 2}
    study["localization"][0]["networks"].remove("email")
    results = sl.run(study, methods=[near], **QUIETLY)
    assert len(results) == len(study["localization"]) > 10
    for ds in results.values():
        assert (ds.state == sl.State.DONE).all()
        assert "near" in ds.locator
        assert ds.precision.size > ds.sizes["seed"] * ds.sizes["locator"]
