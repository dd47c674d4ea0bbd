import errno
import json
import os
from itertools import count

import networkx as nx
import numpy as np
import pytest
import xarray as xr
import zarr
from studies import CONTEST, GRID, QUIETLY, SMALL, compete, contents, sweep

import spreadlab as sl
from spreadlab.storage import admission
from spreadlab.storage.store import Store

TINY = {"networks": [SMALL], "beta": [0.5], "r": [0.5], "modification": ["hide"], "d_J": [0.2]}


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
        xr.testing.assert_equal(plain, ds.drop_vars(["performance", "scoring"], errors="ignore"))
        assert (plain.attrs["format_version"], plain.attrs["results_version"]) == (1, 1)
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
    assert sorted(calls) == [0.25] * 6 + [0.5] * 6
    assert sl.open(store).localization.beta.values.tolist() == [0.5, 0.25]
    xr.testing.assert_identical(before.compute(), expected)

    sweep(**larger, **own | {"methods": ["pearson", counting(calls)]})
    kept = contents(store)
    assert sweep(**TINY, **own, seeds=[5]).sizes["seed"] == 1
    assert len(calls) == 12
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
    left_over = xr.open_zarr(store, group="localization").sel(seed=[2, 3]).sel({"locator": "mine"})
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


def test_another_results_version_is_refused_but_still_opens(store, monkeypatch):
    first = sweep(**TINY, store=store)
    monkeypatch.setattr(admission, "RESULTS_VERSION", 2)
    with pytest.raises(sl.InputError, match="results version 1"):
        sweep(**TINY, store=store)
    xr.testing.assert_identical(sl.open(store).localization, first)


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


def test_the_disk_can_fill_at_any_write(tmp_path, monkeypatch):
    """Creation and extension are each stopped at writes spread over their whole course."""
    studies = [TINY | {"seeds": 2}, TINY | {"beta": [0.9, 0.5], "seeds": 3}]
    for study in studies:
        sweep(**study, store=tmp_path / "whole")
    write = zarr.storage.LocalStore.set

    for allowed in count(0, 5):
        store, writes = tmp_path / f"full-{allowed}", count()

        async def set_or_fail(self, key, value, allowed=allowed, writes=writes):
            if next(writes) >= allowed:
                raise OSError(errno.ENOSPC, "No space left on device")
            await write(self, key, value)

        with monkeypatch.context() as patched:
            patched.setattr(zarr.storage.LocalStore, "set", set_or_fail)
            try:
                for study in studies:
                    sweep(**study, store=store)
            except OSError:
                pass
            else:
                break
        if allowed and "localization" in (stopped := sl.open(store)):
            ds = stopped.localization
            np.testing.assert_array_equal(ds.precision.notnull(), ds.state == sl.State.DONE)
        for study in studies:
            sweep(**study, store=store)
        assert contents(store) == contents(tmp_path / "whole")
    assert allowed > 50
