"""A user's function that crashes or hangs is named, and holds up nothing else."""

import signal
import subprocess
import time

import pytest
from studies import SMALL, command_line, spreadlab, sweep

import spreadlab as sl
from spreadlab.engine import calls

CRASH = """
import ctypes, pathlib, time
LOG = str(pathlib.Path(__file__).with_name("crashes"))
def crash(network):
    with open(LOG, "a") as log:
        log.write("x")
    ctypes.string_at(0)
def hang(network, beta):
    while beta == 1:
        pass
    return network.degrees
"""


def study(folder, text):
    (folder / "mine.py").write_text(CRASH)
    (folder / "study.toml").write_text(text)
    return folder / "study.toml"


@pytest.mark.slow
def test_a_function_that_always_crashes_is_given_up_after_a_few_tries(tmp_path, store):
    file = study(
        tmp_path,
        "[localization]\nnetworks = {name='er', N=60}\nmethods = ['pearson', 'mine.py:crash']",
    )
    ran = spreadlab("run", file, "--out", store, "--workers", 2)
    assert ran.returncode == 1
    assert "A worker died in the locator 'crash' at seed=" in ran.stderr
    assert "Giving up on the locator 'crash'" in ran.stderr
    assert len((tmp_path / "crashes").read_text()) <= 14
    state = sl.open(store).localization.state
    assert (state.sel(locator="pearson") == sl.State.DONE).all()
    assert (state.sel(locator="crash") == sl.State.FAILED).all()


@pytest.mark.slow
def test_a_ranking_that_crashes_costs_only_its_matches(tmp_path, store):
    file = study(
        tmp_path,
        "[competition]\nnetworks = {name='sf', N=120}\nrepeats = 2\nsweeps = 50\n"
        "rankings = ['degree', 'k_shell', 'mine.py:crash']",
    )
    ran = spreadlab("run", file, "--out", store, "--workers", 1)
    assert ran.returncode == 1
    assert "A worker died in the ranking 'crash' at network='sf'" in ran.stderr
    assert (tmp_path / "crashes").read_text() == "xx"
    assert sl.status(store).loc["matches"].sum()[["done", "failed"]].tolist() == [4, 8]


@pytest.mark.slow
def test_a_call_that_hangs_is_named_as_it_goes_and_on_ctrl_c(tmp_path, store):
    file = study(
        tmp_path, "[localization]\nnetworks='er'\nbeta=[0.5, 1]\nseeds=1\nmethods='mine.py:hang'"
    )
    line = command_line("run", file, "--out", store, "--workers", 1)
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as driver:
        waiting = next(line for line in driver.stderr if "Still waiting" in line)
        driver.send_signal(signal.SIGINT)
        rest = driver.stderr.read()
    assert "the locator 'hang' at seed=0, beta=1.0" in waiting
    assert "Interrupted in the locator 'hang' at seed=0, beta=1.0" in rest
    assert not (store / ".calls").exists()


def test_only_the_slow_call_is_named(monkeypatch, capsys):
    monkeypatch.setattr(calls, "_LEAST_SECONDS", 0.1)
    said = []

    def stalls(network, beta):
        while beta == 1 and "Still waiting" not in "".join(said):
            time.sleep(0.05)
            said.append(capsys.readouterr().err)
        return network.degrees

    sweep(networks=[SMALL], r=0.2, modification="hide", d_J=0, seeds=1, methods=stalls)
    (line,) = "".join(said).splitlines()
    assert line.startswith("Still waiting for the locator 'stalls' at seed=0, beta=1.0, r=0.2")
