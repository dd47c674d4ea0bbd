"""Which lost workers end a run, on our own scheduler with workers in its event loop."""

import asyncio
import socket
import time

import pytest
from distributed import KilledWorker

from spreadlab import cluster
from spreadlab.cluster import dask_internals
from spreadlab.cluster.dask_internals import PrivateWorker
from spreadlab.cluster.health import Health


class Site:
    def __init__(self, connection):
        self.client, self.tend = connection.client, connection.tend
        self.scheduler = self.client.cluster.scheduler
        self._workers = []

    def add_worker(self, **options):
        async def start():
            private = {"host": "127.0.0.1", "security": self.client.security, "nthreads": 1}
            self._workers.append(PrivateWorker(self.scheduler.address, **private | options))
            await self._workers[-1]

        self.client.sync(start)

    def replace_the_worker(self, *, expected):
        (address,) = self.scheduler.workers
        self.client.sync(self.scheduler.remove_worker, address, expected=expected, stimulus_id="")
        self.add_worker()

    async def close(self):
        await asyncio.gather(*(worker.close() for worker in self._workers))


@pytest.fixture
def site():
    with cluster.connect("local", processes=False, workers=1, note=print) as connection:
        site = Site(connection)
        yield site
        site.client.sync(site.close)


def test_workers_that_are_stopped_again_and_again_end_the_run(site):
    for _ in range(2):
        site.replace_the_worker(expected=True)
        site.tend()
    site.replace_the_worker(expected=True)
    with pytest.raises(cluster.ClusterError, match=r"keep dying.*`walltime`"):
        site.tend()


def test_workers_that_deliver_may_be_replaced_any_number_of_times(site):
    for number in range(5):
        assert site.client.submit(abs, -number).result() == number
        site.replace_the_worker(expected=True)
        site.tend()


def test_workers_that_die_under_a_task_leave_the_blame_to_it(site, wait_until):
    task = site.client.submit(time.sleep, 2)
    for _ in range(4):
        wait_until(lambda: any(site.client.processing().values()))
        site.replace_the_worker(expected=False)
        site.tend()
    assert isinstance(task.exception(), KilledWorker)


def test_one_unreachable_worker_is_turned_away_and_the_run_goes_on(site, monkeypatch):
    monkeypatch.setattr(dask_internals, "_SECONDS_TO_REACH", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(RuntimeError) as caught:
            site.add_worker(contact_address=f"tls://127.0.0.1:{deaf.getsockname()[1]}")
    assert "cannot reach its port" in str(caught.value.__cause__)
    site.tend()
    assert len(site.client.nthreads()) == 1


def test_workers_that_cannot_reach_each_other_end_the_run(site, monkeypatch, wait_until):
    async def firewall(*arguments, **options):
        raise OSError("timed out")

    monkeypatch.setattr("distributed.worker.get_data_from_worker", firewall)
    site.add_worker()
    first, second = site.scheduler.workers
    _task = site.client.submit(str, site.client.submit(abs, -1, workers=first), workers=second)
    with pytest.raises(cluster.ClusterError, match=f"{second} cannot reach that at {first}"):
        wait_until(site.tend, 20)


def test_an_unreachable_first_worker_ends_the_run():
    health = Health()
    health.worker_unreachable("tls://node:1")
    with pytest.raises(cluster.ClusterError, match=r"tls://node:1.*--worker-port"):
        health.check()


def test_the_nannys_word_on_memory_is_given_as_the_cause(site):
    for _ in range(3):
        site.client.log_event("worker-restart-memory", {})
    with pytest.raises(cluster.ClusterError, match="raise `memory`"):
        site.tend()
