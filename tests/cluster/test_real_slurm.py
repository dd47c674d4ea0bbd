"""Against SLURM's own daemons."""

import time

import pytest

from spreadlab import cluster

pytestmark = pytest.mark.slow


@pytest.fixture
def settings(tmp_path):
    logs = tmp_path / "100% of $(the) 'logs' #1"
    return {"cores": 1, "memory": "2GB", "interface": "lo", "log_directory": str(logs)}


@pytest.fixture
def hopeless(slurm, wait_until):
    """The error that these settings end in."""

    def wait(settings):
        with (
            pytest.raises(cluster.ClusterError) as caught,
            cluster.connect(settings, processes=True, note=print) as connection,
        ):
            wait_until(connection.tend)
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
