"""`spreadlab run --cluster slurm.toml`, against SLURM's own daemons."""

import json
import os
import signal
import subprocess
import sysconfig
from importlib.resources import files

import networkx as nx
import psutil
import pytest
from studies import contents, spreadlab

import spreadlab as sl

pytestmark = pytest.mark.slow

STUDY = """
[localization]
networks = {networks}
modification = ["add", "hide"]
d_J = [0, 0.3]
seeds = 80
methods = ["lptva", "pearson", "inputs/mine.py:unhurried"]

[competition]
networks = ["inputs/links.txt"]
rankings = ["degree", "betweenness", "k_shell"]
repeats = 4
sir_runs = 2
"""
METHOD = """
import os, time

def unhurried(network, rng):
    if os.path.exists(os.environ.get("BRAKE", "")):
        time.sleep(0.5)
    return rng.random(network.n_nodes)
"""
SETTINGS = """
cores = 2
memory = "4GB"
walltime = "00:01:00"
interface = "lo"
log_directory = "the logs"
setup = ['export BRAKE="$PWD/brake"', "unset SPREADLAB_DATA", "rm -rf inputs"]
"""
RUN = ("run", "study.toml", "--block-size", 4)
ON_SLURM = (*RUN, "--cluster", "slurm.toml", "--out", "slurm.zarr")


@pytest.fixture(autouse=True)
def study(slurm, tmp_path):
    """It takes minutes on SLURM while `brake` exists. A job deletes its inputs as it starts."""
    (tmp_path / "inputs").mkdir()
    nx.write_edgelist(nx.barabasi_albert_graph(150, 3, seed=1), tmp_path / "inputs/links.txt")
    (tmp_path / "inputs/mine.py").write_text(METHOD)
    published = ["email"] if os.environ.get("SPREADLAB_DATA") else []
    networks = json.dumps(["inputs/links.txt", "ba", *published])
    (tmp_path / "study.toml").write_text(STUDY.format(networks=networks))
    (tmp_path / "slurm.toml").write_text(SETTINGS)
    (tmp_path / "brake").touch()


@pytest.fixture
def working_job(slurm, tmp_path, wait_until):
    """Waits until a job other than those given has two workers, and gives its id."""

    def registered(job):
        return sum(
            log.read_text().count("Registered to") for log in tmp_path.glob(f"*/*-{job}.log")
        )

    def wait(*earlier):
        def working():
            return [job for job in slurm.jobs() if job not in earlier and registered(job) == 2]

        return wait_until(working, 180)[0]

    return wait


def test_a_study_outlives_a_cancelled_and_an_expired_job(
    slurm, python, working_job, wait_until, listening_addresses, tmp_path
):
    local = spreadlab(*RUN, "--out", "local.zarr", cwd=tmp_path, check=True)
    driver = python("-m", "spreadlab", *ON_SLURM)

    first = working_job()
    wait_until(lambda: sl.status(tmp_path / "slurm.zarr").done["cells"].sum())
    workers = slurm("scontrol", "listpids", first)[5::5]
    addresses = listening_addresses(driver.pid, *map(int, workers), *slurm.pids)
    # Two ports for the scheduler, three for each worker with its nanny, and SLURM's two.
    assert [address.ip for address in addresses] == ["127.0.0.1"] * 10
    assert "tls://127.0.0.1" in " ".join(psutil.Process(int(min(workers, key=int))).cmdline())
    assert not (tmp_path / "inputs").exists()
    slurm("scancel", first)

    second = working_job(first)
    working_job(first, second)
    assert first in slurm.jobs("cancelled")
    assert second in slurm.jobs("timeout")
    (tmp_path / "brake").unlink()

    tables, notes = driver.communicate(timeout=120)
    assert driver.returncode == 0, notes
    assert tables == local.stdout
    assert contents(tmp_path / "slurm.zarr") == contents(tmp_path / "local.zarr")
    assert "ssh -N -L" in notes
    assert "Traceback" not in notes
    wait_until(lambda: not slurm.jobs(), 30)
    assert not list(tmp_path.rglob("*.pem"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_job_and_no_key(
    number, slurm, python, working_job, wait_until, tmp_path
):
    # One job fills the node, so that the other is still queued.
    (tmp_path / "slurm.toml").write_text(f"{SETTINGS}max_jobs = 2\njob_cpu = 8")
    driver = python("-m", "spreadlab", *ON_SLURM)
    working_job()
    assert slurm.jobs("pending")
    os.killpg(driver.pid, number)
    _, notes = driver.communicate(timeout=30)
    assert driver.returncode == 128 + number, notes
    assert "Traceback" not in notes
    assert not slurm.jobs("pending,running")
    assert not list(tmp_path.rglob("*.pem"))
    wait_until(lambda: not slurm.jobs(), 30)


def test_workers_leave_when_the_driver_is_killed(slurm, python, working_job, wait_until):
    driver = python("-m", "spreadlab", *ON_SLURM)
    job = working_job()
    driver.kill()
    wait_until(lambda: not slurm.jobs(), 30)
    assert job not in slurm.jobs("timeout")


def test_a_driver_that_is_a_job_takes_its_workers_with_it(slurm, working_job, wait_until, tmp_path):
    example = files("spreadlab.cluster") / "examples" / "driver.sbatch"
    driver = subprocess.check_output(
        ["sbatch", "--parsable", "--time=5", example, "study.toml", "slurm.toml", "slurm.zarr"],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}"},
        text=True,
    ).strip()
    workers = working_job()
    slurm("scancel", driver)
    wait_until(lambda: not slurm.jobs(), 30)
    assert workers in slurm.jobs("cancelled")
    assert not list(tmp_path.rglob("*.pem"))


def test_a_refusal_ends_the_command_with_sbatchs_words(tmp_path):
    (tmp_path / "slurm.toml").write_text(f"{SETTINGS}queue = 'absent'")
    finished = spreadlab(*ON_SLURM, cwd=tmp_path)
    assert finished.returncode == 1
    assert "invalid partition specified: absent" in finished.stderr
    assert "Traceback" not in finished.stderr
    assert not list(tmp_path.rglob("*.pem"))


def test_a_function_that_crashes_its_workers_does_not_end_the_study(tmp_path):
    def crash(network):
        os._exit(1)

    settings = {"cores": 2, "memory": "4GB", "interface": "lo", "log_directory": str(tmp_path)}
    with pytest.warns(sl.FailedResultsWarning):
        ds = sl.sweep("er", methods=["pearson", crash], seeds=3, client=settings, progress=False)
    assert ds.precision.sel(locator="pearson").notnull().all()
    assert (ds.state.sel(locator="crash") == sl.State.FAILED).all()
