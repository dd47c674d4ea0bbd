import json
import socket

import dask
import pytest
from distributed import Client, LocalCluster, Security

from spreadlab import cluster
from spreadlab.cluster import existing
from spreadlab.tasks.errors import InputError


def theirs(tmp_path, **options):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    return LocalCluster(
        **loopback | {"n_workers": 1} | options,
        processes=False,
        threads_per_worker=3,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"scheduler_file": str(tmp_path / "scheduler.json")},
    )


def test_every_way_to_name_a_cluster_uses_it_and_leaves_it_running(tmp_path):
    with theirs(tmp_path) as running, Client(running) as client:
        for where in None, client, running.scheduler_address, tmp_path / "scheduler.json":
            cluster.check(where)
            assert cluster.job_script(where) is None
            with cluster.connect(where, processes=True, note=print) as connection:
                assert connection.client.nthreads() == client.nthreads()
                assert connection.dashboard == running.dashboard_link
                assert Client.current() is client
            assert client.submit(abs, -1, pure=False).result() == 1
        assert cluster.planned_cores(None, None) == 3
        assert cluster.planned_cores(running.scheduler_address, None) is None
        assert cluster.planned_cores("local", 5) == 5
    with pytest.raises(InputError, match="closed"):
        cluster.check(client)


def test_a_tls_cluster_is_joined_with_the_keys_in_dasks_settings(tmp_path):
    security = Security.temporary()
    (tmp_path / "cert").write_text(security.tls_client_cert)
    (tmp_path / "key").write_text(security.tls_client_key)
    files = {"ca-file": "cert", "client.cert": "cert", "client.key": "key"}
    keys = {f"distributed.comm.tls.{key}": str(tmp_path / name) for key, name in files.items()}
    file = tmp_path / "scheduler.json"
    with theirs(tmp_path, security=security, protocol="tls"):
        with pytest.raises(InputError, match="needs keys"):
            cluster.check(file)
        with dask.config.set(keys), cluster.connect(file, processes=True, note=print) as connection:
            assert connection.client.submit(abs, -1).result() == 1


def test_a_cluster_without_workers_is_mentioned_once(tmp_path, monkeypatch):
    monkeypatch.setattr(existing, "_SECONDS_BEFORE_A_NOTE", 0)
    notes = []
    with theirs(tmp_path, n_workers=0) as running:
        address = running.scheduler_address
        with cluster.connect(address, processes=True, note=notes.append) as connection:
            connection.tend()
            connection.tend()
    assert notes == [f"The scheduler at {address} has no workers. Waiting for some."]


def test_an_address_where_nothing_listens_is_named():
    with socket.socket() as ours, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with (
            pytest.raises(cluster.ClusterError, match=f"cannot connect .* {address}"),
            cluster.connect(address, processes=True, note=print),
        ):
            pass


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("slurm", "a cluster is 'local'"),
        (8, "a cluster is 'local'"),
        ("tcp://127.0.0.1", "not an address"),
        ("tpc://127.0.0.1:1", "not an address"),
        ("absent.json", "cannot read absent.json"),
        ("other.json", "not a scheduler file"),
    ],
)
def test_what_is_no_cluster_is_refused(where, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.json").write_text(json.dumps([1]))
    with pytest.raises(InputError, match=message):
        cluster.check(where)


def test_a_worker_that_the_scheduler_cannot_reach_is_named(tmp_path, wait_until):
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "2s"}):
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with (
            theirs(tmp_path, contact_address=address) as running,
            cluster.connect(running.scheduler_address, processes=True, note=print) as connection,
            pytest.raises(cluster.ClusterError, match=f"cannot reach its worker at {address}"),
        ):
            wait_until(connection.tend, 30)
