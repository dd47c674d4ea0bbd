import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
import xarray as xr
from dask.utils import key_split
from studies import GRID, SMALL, sweep

import spreadlab as sl


@pytest.fixture(scope="module")
def whole():
    return sweep()


def test_shape(whole):
    settings = ("network", "beta", "r", "modification", "d_J", "seed")
    assert whole.precision.dims == whole["rank"].dims == whole.state.dims == (*settings, "locator")
    assert whole.d_J_actual.dims == whole.largest_component.dims == settings
    assert (whole.state == sl.State.DONE).all()
    assert abs(whole.d_J_actual - whole.d_J).max() < 0.01


@pytest.mark.parametrize("block_size", [1, 7])
def test_block_size_changes_nothing(whole, block_size):
    xr.testing.assert_identical(sweep(block_size=block_size), whole)


def test_a_cluster_changes_nothing(whole, client):
    xr.testing.assert_identical(sweep(client=client, block_size=20), whole)


def test_the_surrounding_grid_changes_nothing(whole):
    part = {"beta": [1, 0.5], "r": [0.2], "modification": ["fluctuate"], "d_J": [0.1 + 0.3]}
    alone = sweep(
        networks={"renamed": {"name": "er", "N": 60}}, seeds=[3, 1], methods="gmla", **part
    )
    within = whole.sel(network=["small"], seed=[3, 1], **part).sel(locator=["gmla"])
    xr.testing.assert_equal(alone.drop_vars("network"), within.drop_vars("network"))


def test_a_cell_is_a_chain_of_five_stages_with_the_sweeps_result(whole):
    where = {"beta": 0.5, "r": 0.2, "modification": "hide", "d_J": 0.4, "seed": 2}
    task = sl.cell(SMALL, **where)
    stages = {key_split(key) for key in task.__dask_graph__()} - {"share"}
    assert stages == {"build", "propagate", "perturb", "localize", "score"}
    xr.testing.assert_equal(task.compute(), whole.sel(network="small", **where))


@pytest.mark.parametrize("method", ["lptva", "gmla", "pearson"])
def test_locate_on_a_simulation_gives_the_sweeps_rank(whole, method):
    for seed in range(GRID["seeds"]):
        where = {"beta": 0.5, "r": 0.5, "modification": "add", "d_J": 0.4, "seed": seed}
        trial = sl.simulate(SMALL, **where)
        ranking = sl.locate(trial.modified, trial.observations, method=method, beta=0.5)
        scores = ranking.score[np.isfinite(ranking.score)]
        expected = ranking["rank"][trial.source_label] if trial.source_label in scores else 61
        assert whole["rank"].sel(network="small", **where).sel(locator=method) == expected


def test_observers_are_nested_and_the_spread_is_shared():
    few, many = (sl.simulate(SMALL, r=r, d_J=d_J, seed=1) for r, d_J in [(0.2, 0), (0.5, 0.3)])
    assert set(few.observers) < set(many.observers)
    assert (len(few.observers), len(many.observers), few.times.min()) == (12, 30, 0)
    np.testing.assert_array_equal(few.arrival, many.arrival)


def test_a_network_is_known_by_its_content():
    graph = nx.connected_watts_strogatz_graph(40, 4, 0.2, seed=1)
    forms = {"nx": graph, "sparse": nx.to_scipy_sparse_array(graph), "drawn": lambda seed: graph}
    ds = sweep(networks=forms)
    for label in ("sparse", "drawn"):
        xr.testing.assert_equal(ds.sel(network=label, drop=True), ds.sel(network="nx", drop=True))


def test_unreachable_cells_are_marked_and_not_counted(capsys):
    ds = sweep(networks={"tree": nx.path_graph(30)}, modification="hide_connected")
    assert (ds.state.sel(d_J=0.4) == sl.State.UNREACHABLE).all()
    assert ds.precision.sel(d_J=0.4).isnull().all()
    summary = sl.summarize(ds)
    assert (summary.trials.sel(d_J=0) == 4).all()
    assert (summary.trials.sel(d_J=0.4) == 0).all()
    assert "16 cells could not reach" in capsys.readouterr().err


def test_a_disconnected_network_is_cropped_with_a_note(capsys):
    graph = nx.disjoint_union(nx.cycle_graph(20), nx.path_graph(3))
    assert sl.simulate(graph).network.n_nodes == 20
    assert "largest component, 20 of 23" in capsys.readouterr().err


@pytest.mark.parametrize("graph", [nx.path_graph(1000), nx.star_graph(30), nx.complete_graph(20)])
def test_certain_spread_seen_by_everyone_is_always_located(graph):
    ds = sweep(networks=[graph], beta=[1, 0.01], r=1, d_J=0, modification="hide", seeds=3)
    assert (ds.state == sl.State.DONE).all()
    assert (ds.precision.sel(beta=1, locator=["lptva", "pearson"]) == 1).all()


def test_too_few_observers_is_a_miss():
    ds = sweep(networks=[SMALL], r=0.001)
    assert (ds.precision == 0).all()
    assert (ds["rank"] == 61).all()


def test_placement_changes_the_observers():
    trial = sl.simulate(SMALL, r=0.1, placement="degree")
    degrees = trial.network.degrees
    assert sorted(degrees[trial.observers]) == sorted(degrees)[-6:]


SCRIPT = """
import os
import spreadlab as sl

def pid(network):
    if os.getpid() == DRIVER:
        raise RuntimeError("ran in the driver")
    return network.degrees

DRIVER = os.getpid()
print("started")
ds = sl.sweep({"small": {"name": "er", "N": 60}}, seeds=3, methods=[pid], workers=1)
print(int((ds.state == sl.State.DONE).sum()))
"""


def test_a_script_without_a_main_guard_gets_worker_processes(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    ran = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert ran.stdout.split() == ["started", "3"]
    assert "Dashboard: http://127.0.0.1:" in ran.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]


def test_cropping_is_reported_for_every_seed_and_on_a_rerun(store, capsys):
    def model(seed):
        return nx.disjoint_union(nx.cycle_graph(20), nx.empty_graph(5 * (seed % 2)))

    for _ in range(2):
        ds = sweep(networks=model, store=store)
        assert "model is not connected on 2 of 4 seeds" in capsys.readouterr().err
    assert ds.kept.min(set(ds.kept.dims) - {"seed"}).values.tolist() == [1, 0.8, 1, 0.8]


def test_distance_is_on_the_true_graph_and_the_mean_over_ties():
    methods = {
        "ends": lambda network: {0: 1, 19: 1},
        "first": lambda network: -network.labels,
        "none": lambda network: {},
    }
    where = {"beta": 1, "r": 0.5, "modification": "add", "d_J": 0.4}
    ds = sweep(networks=[nx.path_graph(20)], methods=methods, **where)
    for seed in range(GRID["seeds"]):
        source = sl.simulate(nx.path_graph(20), seed=seed, **where).source
        anywhere = np.abs(np.arange(20) - source).mean()
        assert ds.distance.sel(seed=seed).values.ravel().tolist() == [9.5, source, anywhere]
    assert (ds.reached == 1).all()


def test_cpu_time_is_measured_on_request_and_changes_nothing_else(store, whole):
    assert "cpu_time" not in sweep(store=store)
    timed = sweep(store=store, networks=[SMALL], cpu_time=True)
    assert (timed.cpu_time > 0).all()
    ds = sweep(store=store)
    xr.testing.assert_identical(ds.drop_vars("cpu_time"), whole)
    assert ds.cpu_time.sel(network="ba").isnull().all()
