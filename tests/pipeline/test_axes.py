"""Any setting given as a list is an axis."""

import json

import networkx as nx
import numpy as np
import pytest
import xarray as xr
from studies import compete, contents, stopped_at_writes
from studies import sweep as sweep_of_the_grid

import spreadlab as sl

ER = {"name": "er", "N": 60}
SIZES = {"name": "er", "N": [40, 60]}


def sweep(networks=ER, **changes):
    one = {
        "beta": 0.5,
        "r": 0.3,
        "modification": "hide",
        "d_J": 0.2,
        "methods": ["gmla", "pearson"],
    }
    return sweep_of_the_grid(networks=networks, **one | changes)


def first_few(network, observers, times, count=3):
    return {network.labels[node]: 1 for node in observers[np.argsort(times)[:count]]}


def gmla(K_f):
    return [{"name": "gmla", "K_f": K_f}, "pearson"]


@pytest.mark.parametrize(
    ("axis", "values", "study"),
    [
        ("N", [40, 60], lambda N: {"networks": ER | {"N": N}}),
        ("k", [4, 6.5], lambda k: {"networks": ER | {"k": k}}),
        ("placement", ["random", "degree"], lambda how: {"placement": how}),
        ("spread", ["si", "delays"], lambda how: {"spread": how}),
        ("K_f", [3, 12], lambda K_f: {"methods": gmla(K_f)}),
        ("count", [3, 5], lambda count: {"methods": {"function": first_few, "count": count}}),
    ],
)
def test_a_list_gives_what_its_values_give_one_by_one_and_a_store_gains_it(
    store, axis, values, study
):
    along = sweep(**study(values))
    assert along.precision.dims[:2] == ("network", axis)
    assert along[axis].values.tolist() == values
    for value in values:
        xr.testing.assert_equal(along.sel({axis: value}, drop=True), sweep(**study(value)))
    assert (
        not along["rank"]
        .isel({axis: 0}, drop=True)
        .equals(along["rank"].isel({axis: 1}, drop=True))
    )

    sweep(**study(values[1]), store=store)
    run = sl.start({"localization": section(**study(values))}, store=store, client="serial")
    xr.testing.assert_identical(run.result().localization, along)
    assert run.progress["cells"].found == 4
    plain = xr.open_zarr(store, group="localization").sel({axis: values})
    xr.testing.assert_equal(plain["rank"].load(), along["rank"])
    xr.testing.assert_equal(sweep(**study(values[0]), store=store), sweep(**study(values[0])))


def section(**changes):
    one = {"beta": 0.5, "r": 0.3, "d_J": 0.2, "seeds": 4, "methods": ["gmla", "pearson"]}
    return {"networks": ER} | one | changes


def test_the_competitions_p_and_a_networks_size_are_axes(store):
    compete(store=store)
    ds = compete(p=[0.05, 0.2], networks={"name": "sf", "N": [120, 90]}, store=store)
    for p, N in [(0.05, 120), (0.2, 90)]:
        alone = compete(p=p, networks={"name": "sf", "N": N})
        np.testing.assert_array_equal(ds.coverage.sel(p=p, N=N), alone.coverage)


def test_each_network_lies_at_its_own_size_and_one_without_lies_all_along():
    ds = sweep({"er": SIZES, "ba": {"name": "ba", "N": 50}, "ring": nx.cycle_graph(30)})
    assert ds.precision.count(set(ds.dims) - {"network", "N"}).to_pandas().T.to_dict() == {
        "er": {40: 8, 60: 8, 50: 0}, "ba": {40: 0, 60: 0, 50: 8}, "ring": {40: 8, 60: 8, 50: 8}
    }  # fmt: skip
    sizes = {title: each["statistics"]["nodes"] for title, each in json.loads(ds.networks).items()}
    assert sizes == {"er, N = 40": 40, "er, N = 60": 60, "ba, N = 50": 50, "ring": 30}


def test_an_array_is_an_axis_of_a_built_in_but_goes_whole_to_a_users_function():
    def weighted(network, weights):
        return network.degrees * sum(weights)

    assert sweep(ER | {"k": np.arange(0.1, 0.35, 0.1) * 20}).k.values.tolist() == [2, 4, 6]
    for whole in (np.ones(2), (1, 1), [[1, 1]]):
        assert "weights" not in sweep(methods={"function": weighted, "weights": whole}).dims


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ({"networks": [ER, {"name": "ba", "N": 50}]}, {"networks": SIZES}, "no one value"),
        ({}, {"methods": gmla([3, 5])}, "another locator 'gmla'"),
        ({}, {"networks": SIZES | {"k": 5}}, "k was 8 and is now 5"),
        ({"networks": SIZES}, {"networks": {"name": "er", "N": 70, "k": 5}}, "k was 8"),
        ({"placement": "degree"}, {}, "give a list of both"),
        ({}, {"stop_time": 3}, "use another store; "),
        (
            {"methods": {"function": first_few, "count": [2, 3]}},
            {"methods": {"function": first_few, "count": "all"}},
            "only numbers or only text",
        ),
    ],
)
def test_a_store_that_cannot_gain_an_axis_refuses_and_is_unchanged(store, before, after, message):
    sweep(**before, store=store)
    kept = contents(store)
    with pytest.raises(sl.InputError, match=message):
        sweep(**after, store=store)
    assert contents(store) == kept


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"networks": ER | {"N": []}}, "N is empty"),
        ({"networks": ER | {"N": [50, 50]}}, "N: 50 is repeated"),
        ({"networks": ER | {"N": [50, -1]}}, "N = -1"),
        ({"networks": ER | {"N": [50, "big"]}}, "only numbers or only text"),
        ({"methods": {"function": first_few, "count": [None, 3]}}, "only numbers or only text"),
        ({"methods": {"function": lambda network, r: 0, "r": [1, 2]}}, "that name is taken"),
    ],
)
def test_bad_lists(change, message):
    with pytest.raises(sl.InputError, match=message):
        sweep(**change)


def test_named_sections_are_groups_of_their_own(store):
    sections = [section(name="size", networks=SIZES), section(name="where", placement=["degree"])]
    results = sl.run({"localization": sections}, store=store, client="serial")
    assert list(results) == list(sl.open(store)) == ["size", "where"]
    assert set(results.size.dims) ^ set(results.where.dims) == {"N", "placement"}
    with pytest.raises(sl.InputError, match="several groups of localization results"):
        sl.summarize(store)


def test_gaining_an_axis_can_stop_at_any_write(tmp_path, monkeypatch):
    before = sweep(store=tmp_path / "start")
    for stopped in stopped_at_writes(
        tmp_path, monkeypatch, lambda store: sweep(SIZES, store=store)
    ):
        ds = sl.open(stopped).localization
        xr.testing.assert_equal(ds.sel(N=60, drop=True) if "N" in ds.dims else ds, before)
