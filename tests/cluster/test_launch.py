"""Starting and ending a SLURM cluster, with stand-ins for sbatch, squeue and scancel."""

import os
import stat
import sys
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509

from spreadlab import cluster
from spreadlab.tasks.errors import InputError

SETTINGS = {"cores": 1, "memory": "1GB", "interface": "lo", "log_directory": "logs"}

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="SLURM runs on Linux")


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    """Installs the commands with these bodies. Gives a function that lists their calls."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    calls = tmp_path / "calls"
    calls.touch()

    def install(**bodies):
        for name, body in ({"sbatch": "echo 7", "squeue": "", "scancel": ""} | bodies).items():
            (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >> {calls}\n{body}\n')
            (tmp_path / name).chmod(0o700)
        return lambda: [line.split() for line in calls.read_text().splitlines()]

    return install


def test_keys_are_private_and_go_with_the_jobs_after_a_failure(stand_ins, tmp_path, wait_until):
    calls = stand_ins(sbatch="echo '7;north'")

    def fail():
        with cluster.connect(SETTINGS, processes=True, note=print) as connection:
            assert connection.client.scheduler.address.startswith("tls://")
            (keys,) = tmp_path.glob("logs/*-keys")
            modes = [stat.S_IMODE(path.stat().st_mode) for path in (keys, *keys.iterdir())]
            assert modes == [0o700, 0o600, 0o600]
            wait_until(calls)
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        fail()
    (script,) = (tmp_path / "logs").iterdir()
    ours = [f"--name={script.stem}", f"--user={os.getuid()}", "--clusters=north"]
    assert calls()[0] == ["sbatch", "--parsable", f"--job-name={script.stem}", str(script)]
    assert calls()[-1] == ["scancel", *ours]


def test_the_dashboard_stays_on_loopback_behind_an_ssh_command(stand_ins, monkeypatch):
    stand_ins()
    monkeypatch.setenv("SLURM_SUBMIT_HOST", "login1")
    notes = []
    settings = SETTINGS | {"scheduler_options": {"dashboard_address": ":0"}}
    with cluster.connect(settings, processes=True, note=notes.append) as connection:
        server = connection.client.cluster.scheduler.http_server
    assert server.address == "127.0.0.1"
    assert connection.dashboard == f"http://127.0.0.1:{server.port}/status"
    assert f"ssh -N -L {server.port}:127.0.0.1:{server.port} -J " in notes[1]


def test_jobs_that_cannot_be_cancelled_are_pointed_out(stand_ins):
    stand_ins(scancel="echo controller down >&2; exit 1")
    notes = []
    with cluster.connect(SETTINGS, processes=True, note=notes.append):
        pass
    assert "(controller down). Remove them with: scancel --name=spreadlab-" in notes[-1]


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"interface": "ib9"}, InputError, "unknown interface 'ib9'"),
        ({"log_directory": "calls/logs"}, InputError, "cannot create"),
        ({"scheduler_options": {"prot": 1}}, cluster.ClusterError, "did not start.*'prot'"),
    ],
)
def test_what_this_machine_cannot_do_submits_nothing(settings, error, message, stand_ins, tmp_path):
    calls = stand_ins()
    with (
        pytest.raises(error, match=message),
        cluster.connect(SETTINGS | settings, processes=True, note=print),
    ):
        pass
    assert not calls()
    assert not list(tmp_path.rglob("*.pem"))


def test_a_machine_without_slurm_says_so(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with (
        pytest.raises(InputError, match="sbatch is not on the PATH"),
        cluster.connect(SETTINGS, processes=True, note=print),
    ):
        pass


def test_jobs_on_several_clusters_are_all_counted_and_cancelled(stand_ins, wait_until):
    calls = stand_ins(
        sbatch='n=$(grep -c ^sbatch calls); echo "$n;c$((n % 2))" | tee -a jobs',
        squeue='for last; do :; done; grep "${last#*=}" jobs | sed "s/;.*/|PENDING|main|Priority/"',
        scancel='case "$*" in *=c0) exit 1;; esac',
    )
    notes = []
    with cluster.connect(SETTINGS | {"max_jobs": 4}, processes=True, note=notes.append):
        wait_until(lambda: "still queued" in notes[-1])
    assert sum(call[0] == "sbatch" for call in calls()) == 4
    cancelled = [call[-1] for call in calls() if call[0] == "scancel"]
    assert cancelled == ["--clusters=c0", "--clusters=c1"]
    assert "on c0" in notes[-1]


def test_the_environment_only_fills_in_what_the_settings_leave_out(
    stand_ins, monkeypatch, tmp_path, wait_until
):
    for name in "ACCOUNT", "PARTITION", "TIMELIMIT", "QOS", "MEM_PER_CPU", "ARRAY_INX", "WCKEY":
        monkeypatch.setenv(f"SBATCH_{name}", "1")
    stand_ins(sbatch="env | grep ^SBATCH_ | sort > listing; mv listing seen; echo 7")
    settings = SETTINGS | {"queue": "long", "job_extra_directives": ["--qos=low"]}
    with cluster.connect(settings, processes=True, note=print):
        wait_until((tmp_path / "seen").exists)
    assert (tmp_path / "seen").read_text().split() == ["SBATCH_ACCOUNT=1", "SBATCH_WCKEY=1"]


def test_a_node_whose_clock_is_behind_accepts_the_certificate(stand_ins, tmp_path):
    stand_ins()
    with cluster.connect(SETTINGS, processes=True, note=print):
        (file,) = tmp_path.rglob("certificate.pem")
        certificate = x509.load_pem_x509_certificate(file.read_bytes())
    assert certificate.not_valid_before_utc < datetime.now(UTC) - timedelta(days=30)


MANY_CONNECTIONS = """
import resource, socket
from spreadlab import cluster

resource.setrlimit(resource.RLIMIT_NOFILE, (256, 3000))
settings = {settings} | dict(cores=50, memory="50GB", max_jobs=10)
with cluster.connect(settings, processes=True, note=str):
    print(len([socket.socket() for _ in range(5 * 500)]))
cluster.connect(settings | dict(max_jobs=20), processes=True, note=str).__enter__()
"""


def test_the_driver_makes_room_for_500_workers_and_refuses_what_cannot_fit(stand_ins, python):
    stand_ins()
    output, errors = python("-c", MANY_CONNECTIONS.format(settings=SETTINGS)).communicate()
    assert output == "2500\n"
    assert "need 5,100 open files, and this machine allows 3,000" in errors
