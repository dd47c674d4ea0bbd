"""The supervisor's decisions, on an imitation of the queue and of the clock."""

import pytest

from spreadlab.cluster import ClusterError
from spreadlab.cluster.slurm.queue import Refused, SlurmJob
from spreadlab.cluster.slurm.supervisor import Supervisor


class Site:
    def __init__(self, logs):
        self.table, self.connected, self.joined, self.notes = {}, set(), set(), []
        self.now, self.polls = 0, 0
        self.new_job, self.most_jobs, self.down = SlurmJob("PENDING", "main", "Priority"), 99, False
        self.supervisor = Supervisor(self, 2, lambda id_: logs / f"{id_}.log", self.notes.append)

    def submit(self):
        if self.down or len(self.alive) >= self.most_jobs:
            raise Refused("not now")
        id_ = str(len(self.table) + 1)
        self.table[id_] = self.new_job
        return id_

    def jobs(self):
        self.polls += 1
        if self.down:
            raise Refused("no controller")
        return dict(self.table)

    @property
    def alive(self):
        return [id_ for id_, job in self.table.items() if job.alive]

    def connect(self, *ids):
        self.table |= dict.fromkeys(ids, SlurmJob("RUNNING"))
        self.connected |= set(ids)
        self.joined |= set(ids)

    def end(self, id_, state):
        self.table[id_] = SlurmJob(state)
        self.connected.discard(id_)

    def wait(self, seconds):
        for _ in range(seconds):
            self.now += 1
            self.supervisor.step(self.now, set(self.connected), set(self.joined))


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def test_a_long_wait_in_the_queue_is_explained_once_and_polled_sparingly(site):
    site.wait(3600)
    assert site.alive == ["1", "2"]
    assert site.notes == ["No workers: every SLURM job is still queued (Priority)."]
    assert site.polls < 70


def test_squeue_is_left_alone_while_every_job_has_workers(site):
    site.wait(2)
    site.connect("1", "2")
    site.wait(3600)
    assert (site.polls, site.notes) == (0, [])


def test_jobs_that_have_served_are_replaced_any_number_of_times(site):
    for _ in range(20):
        site.wait(5)
        assert len(site.alive) == 2
        site.connect(*site.alive)
        site.wait(100)
        site.end(site.alive[0], "TIMEOUT")
    assert len(site.table) == 21


def test_jobs_cancelled_in_the_queue_are_replaced(site):
    site.wait(600)
    site.end("1", "CANCELLED")
    site.end("2", "CANCELLED")
    site.wait(70)
    assert site.alive == ["3", "4"]


def test_jobs_that_always_fail_are_given_up_with_their_errors(site, tmp_path):
    site.new_job = SlurmJob("FAILED")
    for id_ in range(9):
        log = "Traceback (most recent call last):\n  File 'x'\nOSError: no route\n"
        (tmp_path / f"{id_}.log").write_text(log)
    with pytest.raises(ClusterError, match=r"FAILED.*5\.log:\n  OSError: no route$"):
        site.wait(60)
    assert len(site.table) == 6


def test_jobs_that_leave_no_log_point_at_the_folder(site, tmp_path):
    site.new_job = SlurmJob("FAILED")
    with pytest.raises(ClusterError, match=f"can the nodes write to {tmp_path}"):
        site.wait(60)


def test_a_job_that_starts_and_stays_silent_is_reported(site, tmp_path):
    site.new_job = SlurmJob("RUNNING")
    site.wait(20)
    assert not site.notes
    site.wait(600)
    (note,) = site.notes
    assert "has started, but has not connected" in note
    assert str(tmp_path / "1.log") in note


def test_a_limit_on_jobs_does_not_end_the_run(site):
    site.most_jobs = 1
    site.wait(3600)
    site.connect("1")
    site.wait(3600)
    site.end("1", "TIMEOUT")
    site.wait(5)
    assert site.alive == ["2"]
    assert "sbatch refused a job: not now" in site.notes


def test_a_bad_node_does_not_end_a_run_that_has_workers(site):
    site.wait(2)
    site.connect("1")
    site.end("2", "FAILED")
    site.new_job = SlurmJob("FAILED")
    site.wait(3600)
    assert 5 < len(site.table) < 25


def test_a_controller_that_restarts_is_waited_for(site):
    site.wait(2)
    site.connect("1", "2")
    site.wait(1)
    site.down = True
    site.end("1", "TIMEOUT")
    site.end("2", "TIMEOUT")
    site.wait(600)
    site.down = False
    site.wait(70)
    assert site.alive == ["3", "4"]
    assert sum("no controller" in note for note in site.notes) == 1


def test_a_limit_of_one_partition_among_several_is_waited_out(site):
    site.new_job = SlurmJob("PENDING", "short,long", "PartitionTimeLimit")
    site.wait(600)
    site.table = dict.fromkeys(site.table, SlurmJob("PENDING", "short", "PartitionTimeLimit"))
    with pytest.raises(ClusterError, match="never start"):
        site.wait(70)


@pytest.mark.parametrize(
    ("reason", "remedy"),
    [
        ("PartitionConfig", "than a node has"),
        ("QOSMaxCpuPerJobLimit", "fewer `cores`"),
        ("QOSMaxMemoryPerJob", "less `memory`"),
        ("MaxMemPerLimit", "less `memory`"),
        ("QOSMaxWallDurationPerJobLimit", "less `walltime`"),
    ],
)
def test_a_reason_that_never_clears_ends_the_run_with_its_remedy(site, reason, remedy):
    site.new_job = SlurmJob("PENDING", "main", reason)
    with pytest.raises(ClusterError, match=f"{reason}.*{remedy}"):
        site.wait(10)


@pytest.mark.parametrize(
    "job", [SlurmJob("PENDING", "main", "PartitionNodeLimit"), SlurmJob("EXPEDITING", "main")]
)
def test_a_job_that_may_yet_start_is_waited_for(site, job):
    site.new_job = job
    site.wait(3600)
    assert list(site.table) == ["1", "2"]
    assert "still queued" in site.notes[-1]


TIMED_OUT = "2027-01-02 10:00:00,000 - distributed.dask_worker - INFO - Timed out starting worker\n"


def test_workers_that_cannot_reach_the_driver_end_the_run_promptly(site, tmp_path):
    site.new_job = SlurmJob("RUNNING")
    site.wait(125)
    (tmp_path / "1.log").write_text(TIMED_OUT)
    site.end("1", "FAILED")
    with pytest.raises(ClusterError, match=r"timed out on their way to the driver.*firewall"):
        site.wait(30)


def test_one_node_that_cannot_reach_the_driver_does_not(site, tmp_path):
    site.wait(2)
    site.connect("1")
    (tmp_path / "2.log").write_text(TIMED_OUT)
    site.end("2", "FAILED")
    site.wait(30)
    assert site.alive == ["1", "3"]
    assert "cut off" in site.notes[0]
