"""Against SLURM's own daemons."""

import socket
import time

import pytest

from spreadlab import cluster
from spreadlab.cluster import dask_internals

pytestmark = pytest.mark.slow


@pytest.fixture
def settings(tmp_path):
    logs = tmp_path / "100% of $(the) 'logs' #1"
    return {"cores": 1, "memory": "2GB", "interface": "lo", "log_directory": str(logs)}


@pytest.fixture
def hopeless(slurm, wait_until):
    """The error that these settings end in."""

    def wait(settings, work=lambda client: None):
        with cluster.connect(settings, processes=True, note=print) as connection:
            _kept = work(connection.client)
            with pytest.raises(cluster.ClusterError) as caught:
                wait_until(connection.tend, 120)
        wait_until(lambda: not slurm.jobs(), 30)
        return str(caught.value)

    return wait


def test_a_job_that_can_never_start_is_withdrawn(hopeless, settings):
    assert "PartitionTimeLimit" in hopeless(settings | {"walltime": "02:00:00"})


def test_workers_on_the_wrong_interface_show_their_log(hopeless, settings):
    message = hopeless(settings | {"interface": "ib9", "scheduler_options": {"host": "127.0.0.1"}})
    assert "'ib9' is not a valid network interface" in message
    assert settings["log_directory"] in message


def test_a_job_cancelled_in_the_queue_is_replaced(slurm, settings, wait_until):
    notes = []
    with cluster.connect(settings | {"queue": "closed"}, processes=True, note=notes.append):
        wait_until(lambda: "still queued (PartitionDown)" in notes[-1])
        (first,) = slurm.jobs()
        slurm("scancel", first)
        wait_until(lambda: set(slurm.jobs()) - {first})
    assert f"SLURM job {first} was cancelled in the queue." in notes
    assert not slurm.jobs()


def test_a_cancelled_job_is_replaced_and_its_tasks_are_not_blamed(slurm, settings, wait_until):
    with cluster.connect(settings | {"cores": 2}, processes=True, note=print) as connection:
        client = connection.client
        client.wait_for_workers(2, timeout=60)
        (first,) = slurm.jobs()
        time.sleep(3)
        task = client.submit(time.sleep, 600)
        wait_until(lambda: any(client.processing().values()))
        slurm("scancel", first)
        wait_until(lambda: not client.nthreads())
        client.wait_for_workers(2, timeout=60)
        assert slurm.jobs() != [first]
        assert client.cluster.scheduler.tasks[task.key].suspicious == 0


@pytest.fixture
def deaf_address():
    """Where connections are refused, as by a firewall."""
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        yield f"tls://127.0.0.1:{deaf.getsockname()[1]}"


def test_workers_that_the_driver_cannot_reach_end_the_run(
    hopeless, settings, deaf_address, monkeypatch
):
    monkeypatch.setattr(dask_internals, "_SECONDS_TO_REACH", 2)
    arguments = ["--listen-address", "tls://127.0.0.1:0", "--contact-address", deaf_address]
    here = {"interface": None, "scheduler_options": {"host": "127.0.0.1"}, "nanny": False}
    message = hopeless(settings | here | {"worker_extra_args": arguments})
    assert f"{deaf_address} reaches the scheduler, but the scheduler cannot reach" in message


def test_workers_that_cannot_reach_the_driver_end_the_run(hopeless, settings, deaf_address):
    detour = {"scheduler_options": {"contact_address": deaf_address}, "death_timeout": 2}
    assert "timed out on their way to the driver" in hopeless(settings | detour)


def test_workers_that_keep_running_out_of_memory_end_the_run(hopeless, settings):
    def work(client):
        return client.submit(lambda: [b"x" * 500_000_000, time.sleep(600)])

    assert "out of memory: raise `memory`" in hopeless(settings | {"memory": "500MB"}, work)


def test_the_settings_outrank_sbatchs_variables(slurm, settings, monkeypatch, wait_until):
    for name, value in {"PARTITION": "main", "TIMELIMIT": "1", "ACCOUNT": "theirs"}.items():
        monkeypatch.setenv(f"SBATCH_{name}", value)
    ours = {"queue": "closed", "walltime": "00:07:00", "account": "ours"}
    with cluster.connect(settings | ours, processes=True, note=print):
        wait_until(slurm.jobs)
        assert slurm("squeue", "--noheader", "--format=%P %l %a") == ["closed", "7:00", "ours"]
