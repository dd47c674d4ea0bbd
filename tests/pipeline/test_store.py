import errno
import json
import os
import pickle
import warnings
from itertools import count
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import xarray as xr
import zarr
from studies import CONTEST, GRID, QUIETLY, SMALL, compete, contents, stopped_at_writes, sweep

import spreadlab as sl
from spreadlab.storage.store import Store
from spreadlab.tasks.versions import RESULTS_VERSIONS

TINY = {"networks": [SMALL], "beta": [0.5], "r": [0.5], "modification": ["hide"], "d_J": [0.2]}

# How many stored results of a user's function each run recomputes, at least.
AUDITED = 3


def counting(calls):
    def degree(network, beta):
        calls.append(beta)
        return network.degrees

    return degree


def test_plain_xarray_opens_both_groups(store):
    ran = sl.run({"localization": GRID, "competition": CONTEST}, store=store, **QUIETLY)
    for name, ds in sl.open(store).items():
        xr.testing.assert_identical(ds, ran[name])
        plain = xr.open_zarr(store, group=name).load()
        for variable in set(plain) - {"checksum"}:
            np.testing.assert_array_equal(plain[variable].squeeze(), ds[variable].squeeze())
        assert plain.attrs["format_version"] == 2
        assert "numba" in json.loads(plain.attrs["packages"])
    networks = json.loads(ran.localization.attrs["networks"])
    assert networks["small"]["catalogue"] == "er"


def test_extending_computes_only_what_is_new_and_never_deletes(store):
    calls = []
    own = {"methods": [counting(calls)], "store": store}
    sweep(**TINY, **own)
    before = xr.open_zarr(store, group="localization")
    expected = before.compute()

    larger = TINY | {"beta": [0.25, 0.5], "seeds": 6}
    extended = sweep(**larger, **own)
    assert sorted(calls) == [0.25] * 6 + [0.5] * (6 + AUDITED)
    assert xr.open_zarr(store, group="localization").beta.values.tolist() == [0.5, 0.25]
    xr.testing.assert_identical(before.compute(), expected)

    sweep(**larger, **own | {"methods": ["pearson", counting(calls)]})
    kept, calls[:] = contents(store), []
    assert sweep(**TINY, **own, seeds=[5]).sizes["seed"] == 1
    assert AUDITED <= len(calls) <= AUDITED + 1  # one more if none of them had the other β
    assert contents(store) == kept
    xr.testing.assert_equal(extended, sweep(**larger, methods=[counting([])]))


def test_growing_past_the_first_chunks(store):
    sweep(**TINY, seeds=2, methods="pearson", store=store)
    larger = TINY | {"d_J": [0, 0.1, 0.2, 0.3, 0.4], "seeds": [300, 0, *range(250, 260)]}
    larger["methods"] = ["trbs", "gmla", "pearson", "lptva"]
    xr.testing.assert_identical(sweep(**larger, store=store), sweep(**larger))


def test_status_counts_what_was_asked_and_not_the_holes(store):
    sweep(**TINY, store=store)
    sweep(**TINY | {"beta": 0.9, "d_J": 0.5}, store=store)
    assert sl.open(store).localization.d_J_actual.size == 16
    assert sl.status(store).loc["cells", "small", ""].to_dict() == {
        "asked": 8, "done": 8, "pending": 0, "failed": 0, "unreachable": 0
    }  # fmt: skip


def high(network):
    return network.degrees


def low(network):
    return -network.degrees


@pytest.mark.parametrize(
    ("change", "label", "message"),
    [
        ({"networks": [SMALL | {"N": 70}]}, "small", "N was 60 and is now 70"),
        ({"methods": {"mine": low, "gmla": "gmla"}}, "mine", "its code has changed"),
        ({"methods": {"mine": {"function": high, "version": 2}}}, "mine", "version was None"),
        ({"placement": "degree"}, "placement", "was 'random'"),
    ],
)
def test_other_settings_are_refused_until_recomputed(store, change, label, message):
    first = TINY | {"methods": {"mine": high, "gmla": "gmla"}}
    sweep(**first, store=store)
    kept = contents(store)
    with pytest.raises(sl.InputError, match=message):
        sweep(**first | change, store=store)
    assert contents(store) == kept

    fewer = first | change | {"seeds": 2}
    xr.testing.assert_equal(sweep(**fewer, store=store, recompute=[label]), sweep(**fewer))
    left_over = xr.open_zarr(store, group="localization").sel(seed=[2, 3], locator="mine")
    assert (left_over.state == sl.State.PENDING).all()
    assert left_over.precision.isnull().all()


def test_recompute_takes_only_what_is_meant(store, capsys):
    study = TINY | {"networks": {"mine": {"name": "er", "N": 60}}, "store": store}
    sweep(**study, methods={"mine": high, "gmla": "gmla"})
    with pytest.raises(sl.InputError, match="recompute 'locator:mine' or 'network:mine'"):
        sweep(**study, methods={"mine": high}, recompute=["mine"])
    for name in ("mine", "locator:mine"):
        sweep(**study, methods={"mine": low}, recompute=[name])
        assert "Dropping all 4 results of the locator 'mine'" in capsys.readouterr().err
    assert (sl.open(store).localization.state == sl.State.DONE).all()


def test_recompute_drops_nothing_if_there_is_no_cluster(store, monkeypatch):
    def refuse(*_, **__):
        raise sl.ClusterError("no scheduler")

    sweep(**TINY, store=store)
    kept = contents(store)
    monkeypatch.setattr("spreadlab.cluster.connect", refuse)
    with pytest.raises(sl.ClusterError):
        sweep(**TINY, store=store, client="local", recompute=["small"])
    assert contents(store) == kept


def test_a_change_of_folder_does_not_move_the_store(tmp_path, monkeypatch):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    monkeypatch.chdir(tmp_path)

    def wander(network):
        os.chdir(str(tmp_path / "elsewhere"))
        return network.degrees

    sweep(**TINY, methods=wander, store="relative.zarr")
    assert sl.status(tmp_path / "relative.zarr").done.sum() == 4
    assert not list(elsewhere.iterdir())


def test_changed_node_attributes_are_a_changed_network(store):
    graph = nx.cycle_graph(12)
    sweep(**TINY | {"networks": graph}, store=store)
    graph.nodes[3]["age"] = 40
    with pytest.raises(sl.InputError, match="its content has changed"):
        sweep(**TINY | {"networks": graph}, store=store)


def test_a_changed_network_file_is_refused_but_shuffled_rows_are_not(store, tmp_path):
    file = tmp_path / "ring.csv"
    rows = [f"{n},{(n + 1) % 12}\n" for n in range(12)]
    study = TINY | {"networks": [file], "store": store}
    file.write_text("".join(rows))
    first = sweep(**study)
    file.write_text("".join(reversed(rows)))
    xr.testing.assert_identical(sweep(**study), first)
    file.write_text("".join([*rows, "0,5\n"]))
    with pytest.raises(sl.InputError, match="'ring': its content has changed"):
        sweep(**study)


def test_other_things_are_never_overwritten(tmp_path):
    (tmp_path / "file").write_text("mine")
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "thesis.tex").write_text("mine")
    zarr.create_group(tmp_path / "other.zarr")
    before = sorted(tmp_path.rglob("*")), contents(tmp_path)
    for name in ("file", "folder", "other.zarr"):
        with pytest.raises(sl.InputError, match="something other than a spreadlab store"):
            sweep(**TINY, store=tmp_path / name)
    assert (sorted(tmp_path.rglob("*")), contents(tmp_path)) == before


def test_a_busy_store_is_refused_but_can_be_read(store):
    sweep(**TINY, store=store)
    with Store.to_write(store):
        with pytest.raises(sl.InputError, match="another run is writing"):
            compete(store=store)
        assert sl.status(store).done.sum() == 4


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize("variable", ["precision", "state", "other_components"])
@pytest.mark.parametrize("harm", [flip_a_bit, lambda p: p.write_bytes(b""), lambda p: p.unlink()])
def test_damage_is_detected_and_recomputed(store, variable, harm):
    sweep(**TINY, store=store)
    whole = contents(store)
    harm(next((store / "localization" / variable).glob("c.*")))
    for look in (sl.open, sl.status):
        with pytest.raises(sl.DamagedStore, match="Run its study again"):
            look(store)
    sweep(**TINY, store=store)
    assert contents(store) == whole


def test_a_damaged_coordinate_is_rewritten(store):
    sweep(**TINY, store=store)
    whole = contents(store)
    flip_a_bit(store / "localization" / "beta" / "c" / "0")
    sweep(**TINY, store=store)
    assert contents(store) == whole


def test_the_disk_can_fill_at_any_write_of_creation_or_extension(tmp_path, monkeypatch):
    def run(store):
        sweep(**TINY, seeds=2, store=store)
        sweep(**TINY | {"beta": [0.9, 0.5]}, seeds=3, store=store)

    (tmp_path / "start").mkdir()
    stopped = stopped_at_writes(tmp_path, monkeypatch, run, every=7)
    next(stopped)  # before the first write, when it is no store yet
    found = [ds for store in stopped for ds in sl.open(store).values()]
    for ds in found:
        np.testing.assert_array_equal(ds.precision.notnull(), ds.state == sl.State.DONE)
    assert len(found) > 6


def test_a_new_version_of_a_built_in_costs_only_its_own_results(store, monkeypatch, capsys):
    first = sweep(**TINY, store=store)
    monkeypatch.setitem(RESULTS_VERSIONS, ("locator", "gmla"), 7)
    with pytest.raises(sl.InputError, match=r"computes it differently.*recompute=\['gmla'\]"):
        sweep(**TINY, store=store)
    xr.testing.assert_identical(sl.open(store).localization, first)
    sweep(**TINY, store=store, methods=["lptva", "pearson"], seeds=5)
    sweep(**TINY, store=store, recompute=["method:gmla"])
    assert "Dropping all 4 results of the locator 'gmla'" in capsys.readouterr().err
    assert sl.open(store).localization.precision.count("seed").values.ravel().tolist() == [5, 4, 5]


def test_numeric_axes_are_read_in_order(store):
    for d_J in ([0, 0.2, 0.4], [0.1]):
        made = sweep(**TINY | {"d_J": d_J}, store=store)
    ds = sl.open(store).localization
    assert ds.sel(d_J=slice(0, 0.2)).d_J.values.tolist() == [0, 0.1, 0.2]
    xr.testing.assert_equal(ds.sel(d_J=[0.1]), made)


@pytest.mark.parametrize("group", [None, "localization", "mine", "mine/deeper"])
def test_what_the_user_saved_into_the_store_is_left_alone(store, group):
    saved = xr.Dataset({"my_mean": sweep(**TINY, store=store).precision.mean("seed")})
    with warnings.catch_warnings(action="ignore"):
        saved.to_zarr(store, group=group, mode="a")
    assert sl.status(store).done.sum() == 4
    xr.testing.assert_identical(sweep(**TINY, seeds=6, store=store), sweep(**TINY, seeds=6))
    assert "my_mean" not in sl.open(store).localization
    np.testing.assert_array_equal(xr.open_zarr(store, group=group).my_mean, saved.my_mean)


def test_a_users_variable_that_an_axis_outgrows_keeps_its_files(store):
    saved = xr.Dataset({"mine": ("seed", [1.0, 2, 3, 4])})
    sweep(**TINY, store=store)
    with warnings.catch_warnings(action="ignore"):
        saved.to_zarr(store, group="localization", mode="a")
    sweep(**TINY, seeds=6, store=store)
    assert xr.open_zarr(store, group="localization").sizes["seed"] == 6
    assert zarr.open_array(store / "localization/mine")[:].tolist() == [1, 2, 3, 4]


def test_a_users_group_is_never_written_over(store):
    sweep(**TINY, store=store)
    with warnings.catch_warnings(action="ignore"):
        xr.Dataset({"state": ("x", [1.0])}).to_zarr(store, group="competition")
    with pytest.raises(sl.InputError, match="'competition' of your own"):
        compete(store=store)
    assert xr.open_zarr(store, group="competition").state.values.tolist() == [1]


def test_losing_every_chunk_of_some_results_is_damage(store):
    sweep(store=store)
    whole = contents(store)
    for chunk in store.glob("localization/*/c.1.*"):
        chunk.unlink()
    for look in (sl.open, sl.status):
        with pytest.raises(sl.DamagedStore, match="missing"):
            look(store)
    sweep(store=store)
    assert contents(store) == whole


def test_an_emptied_root_costs_nothing(store):
    first, whole = sweep(**TINY, store=store), contents(store)
    (store / "zarr.json").write_bytes(b"")
    xr.testing.assert_identical(sl.open(store).localization, first)
    sweep(**TINY, store=store)
    assert contents(store) == whole


def test_each_file_is_on_the_disk_before_it_is_named_and_before_the_next(store, monkeypatch):
    events, rename = [], Path.replace
    monkeypatch.setattr(os, "fsync", lambda file: events.append(os.fstat(file).st_ino))

    def renamed(draft, path):
        events.append((draft.stat().st_ino, path.parent.stat().st_ino))
        return rename(draft, path)

    monkeypatch.setattr(Path, "replace", renamed)
    sweep(**TINY, store=store)
    renames = [place for place, event in enumerate(events) if isinstance(event, tuple)]
    assert len(renames) >= len(contents(store))
    assert all((events[place - 1], events[place + 1]) == events[place] for place in renames)


def test_a_rename_that_windows_refuses_is_tried_again(store, monkeypatch):
    renames, rename = count(), Path.replace

    def now_and_then(draft, path):
        if next(renames) % 25 == 0:
            raise PermissionError(errno.EACCES, "Access is denied")
        return rename(draft, path)

    monkeypatch.setattr(Path, "replace", now_and_then)
    xr.testing.assert_identical(sweep(**TINY, store=store), sweep(**TINY))


def test_large_results_are_unpacked_only_as_they_are_used(store, monkeypatch):
    whole = sweep(store=store)
    monkeypatch.setattr("spreadlab.storage.results.MOST_UNPACKED", 0)
    packed = sl.open(store).localization
    sweep(store=store, methods={"gmla": "pearson"}, recompute=["gmla"])
    part = {"beta": 1, "seed": [3, 0], "d_J": slice(0.1, None), "locator": "gmla"}
    xr.testing.assert_identical(packed.sel(part), whole.sel(part))
    xr.testing.assert_identical(pickle.loads(pickle.dumps(packed)), whole)


def test_memory_follows_the_results_and_not_the_axes(store):
    wide = {"networks": [SMALL], "beta": np.arange(1, 21) / 20, "r": np.arange(1, 21) / 20}
    sweep(**TINY | wide, seeds=1, methods="pearson", store=store)
    sweep(**TINY | {"d_J": [0]}, seeds=150, methods="pearson", store=store)
    sweep(**TINY | {"d_J": np.arange(40) / 50}, seeds=1, methods="pearson", store=store)
    ds = sl.open(store).localization
    assert len(pickle.dumps(ds)) < ds.precision.nbytes / 4


def test_a_variable_saved_with_the_labels_in_another_order_mislabels_nothing(store):
    study = TINY | {"d_J": [0.6, 0]}
    made = sweep(**study, store=store)
    saved = sl.open(store).localization["rank"].mean("seed").rename("mine")
    with warnings.catch_warnings(action="ignore"):
        saved.to_zarr(store, group="localization", mode="a")
    xr.testing.assert_identical(sweep(**study, store=store), made)
    plain = xr.open_zarr(store, group="localization")
    xr.testing.assert_equal(plain["rank"].load(), made["rank"])
    assert "mine" not in plain
    np.testing.assert_array_equal(zarr.open_array(store / "localization/mine")[:], saved)
