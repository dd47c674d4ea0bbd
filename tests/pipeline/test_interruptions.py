import os
import random
import signal
import subprocess
import time
from contextlib import suppress

import pytest
import xarray as xr
from studies import CONTEST, GRID, SMALL, command_line, contents, spreadlab, sweep

import spreadlab as sl
from spreadlab.engine.job import SameVersion


def study_file(folder, name, *, beta, seeds, methods=("gmla", "pearson"), rankings=("k_shell",)):
    (folder / name).write_text(f"""
        [localization]
        networks = [{{ name = "er", N = 200 }}]
        beta = {beta}
        d_J = [0, 0.3]
        seeds = {seeds}
        methods = {list(methods)}
        [competition]
        networks = [{{ name = "sf", N = 200 }}]
        rankings = {["degree", *rankings]}
        repeats = 3
    """)
    return folder / name


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_background_run_can_be_watched_cancelled_and_resumed(store, client):
    study = {"localization": GRID | {"seeds": 30}, "competition": CONTEST}
    run = sl.start(study, store=store, client=client, block_size=1)
    wait_for(lambda: run.partial().localization.precision.count() > 0)
    assert run.state == "running"
    run.cancel()
    kept = sl.status(store).loc["cells"].xs("", level="locator").done.sum()
    assert run.state == "cancelled"
    assert 0 < kept == run.progress["cells"].settled < run.progress["cells"].asked

    resumed = sl.start(study, store=store, client=client)
    xr.testing.assert_identical(resumed.result().localization, sweep(seeds=30))
    assert (resumed.state, resumed.progress["cells"].found) == ("done", kept)


def test_workers_of_another_results_version_are_refused(client, store, monkeypatch):
    made = SameVersion.__init__

    def from_a_newer_driver(self, function):
        made(self, function)
        self.versions["locator", "gmla"] = 9

    monkeypatch.setattr(SameVersion, "__init__", from_a_newer_driver)
    with pytest.raises(sl.InputError, match="another results version of gmla"):
        sweep(client=client, store=store)
    assert sl.status(store).done.sum() == 0


@pytest.mark.slow
def test_a_killed_worker_loses_nothing(tmp_path):
    marker = str(tmp_path / "killed")

    def dies_once(network):
        if not os.path.exists(marker):  # noqa: PTH110
            os.close(os.open(marker, os.O_CREAT))
            os.kill(os.getpid(), signal.SIGKILL)
        return network.degrees

    survived = sweep(networks=[SMALL], methods=dies_once, client="local", workers=1)
    assert (tmp_path / "killed").exists()
    xr.testing.assert_identical(survived, sweep(networks=[SMALL], methods=dies_once))


CRASH = """
import os
def crash(network, beta):
    if beta == 1:
        os._exit(1)
    return network.degrees
"""


@pytest.mark.slow
def test_a_cell_that_keeps_killing_workers_is_named_and_the_rest_completes(tmp_path, store):
    (tmp_path / "mine.py").write_text(CRASH)
    (tmp_path / "study.toml").write_text(
        "[localization]\nnetworks = 'er'\nbeta = [0.5, 1]\nseeds = 1\nmethods = 'mine.py:crash'"
    )
    environment = os.environ | {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}
    ran = spreadlab("run", tmp_path / "study.toml", "--out", store, "--workers", 1, env=environment)
    assert ran.returncode == 1
    assert "its worker died" in ran.stderr
    assert "first at network='er', beta=1.0" in ran.stderr
    states = sl.open(store).localization.state.values.ravel().tolist()
    assert states == [sl.State.DONE, sl.State.FAILED]


@pytest.mark.slow
@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_stops_a_run_and_keeps_its_results(tmp_path, store, sent, status):
    study = study_file(tmp_path, "study.toml", beta=[0.5], seeds=50_000)
    with subprocess.Popen(
        command_line("run", study, "--out", store),
        stderr=subprocess.PIPE,
        text=True,
    ) as driver:
        wait_for(lambda: any(store.glob("localization/rank/c.*")))
        driver.send_signal(sent)
        errors = driver.communicate(timeout=60)[1]
    assert driver.returncode == status
    assert "Traceback" not in errors
    assert (sl.open(store).localization.state == sl.State.DONE).any()


@pytest.mark.slow
def test_twenty_kills_during_creation_and_extension_change_nothing(tmp_path, store):
    first = study_file(tmp_path, "first.toml", beta=[0.5], seeds=2000)
    more = {"methods": ["pearson", "gmla", "trbs"], "rankings": ["pagerank", "k_shell"]}
    second = study_file(tmp_path, "second.toml", beta=[0.9, 0.5], seeds=2200, **more)
    moments, killed = random.Random(0), 0

    def locking_time():
        with suppress(FileNotFoundError):
            return (store / ".lock-lease").stat().st_mtime_ns
        return None

    for study in (first, second):
        assert spreadlab("run", study, "--out", tmp_path / "whole.zarr").returncode == 0
        for attempt in range(10):
            before = locking_time()
            with subprocess.Popen(
                command_line("run", study, "--out", store, "--block-size", 1),
                stderr=subprocess.DEVNULL,
            ) as driver:
                wait_for(lambda before=before: locking_time() not in (before, None))
                # The first few land in the rewriting of the layout, the others among the results.
                time.sleep(moments.uniform(0, 0.3 if attempt < 5 else 3))
                driver.kill()
            killed += driver.returncode == -signal.SIGKILL
        assert spreadlab("run", study, "--out", store).returncode == 0
    assert killed == 20
    assert contents(store) == contents(tmp_path / "whole.zarr")
