import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from ipaddress import ip_address
from pathlib import Path

import psutil
import pytest


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.1)
    return result


def listening_addresses(*pids):
    """Where these processes and their descendants listen."""
    addresses = set()
    for parent in map(psutil.Process, pids):
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                sockets = process.net_connections("inet")
                addresses |= {each.laddr for each in sockets if each.status == psutil.CONN_LISTEN}
    return addresses


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(name="wait_until")
def wait_until_fixture():
    return wait_until


@pytest.fixture(name="listening_addresses")
def listening_addresses_fixture():
    return listening_addresses


@pytest.fixture
def python(tmp_path):
    """Starts Python in `tmp_path`, with a terminal's process group and a temporary folder."""
    (tmp_path / "tmp").mkdir()
    with ExitStack() as stack:

        def start(*arguments):
            process = subprocess.Popen(
                [sys.executable, "-u", *map(str, arguments)],
                cwd=tmp_path,
                env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


SLURM_CONF = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
MailProg=/bin/true
NodeName={host} NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES MaxTime=60
PartitionName=closed Nodes=ALL State=DOWN
"""


class Slurm:
    def __init__(self, daemons):
        self.pids = [daemon.pid for daemon in daemons]

    def __call__(self, *command):
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    def jobs(self, states="pending,running,completing"):
        return self("squeue", "--noheader", "--format=%A", f"--states={states}")


@pytest.fixture(scope="session")
def slurm_daemons():
    """munge, slurmctld and slurmd of our own, on loopback."""
    search_path = f"{os.environ['PATH']}:/usr/sbin"
    names = ("mungekey", "munged", "slurmctld", "slurmd", "sbatch")
    programs = {name: shutil.which(name, path=search_path) for name in names}
    if not all(programs.values()) or os.geteuid() != 0:
        pytest.skip("needs SLURM and munge installed, and root")
    host = socket.gethostname().partition(".")[0]
    # The daemons listen wherever the host's name points.
    if not ip_address(socket.gethostbyname(host)).is_loopback:
        pytest.skip("the host name does not resolve to loopback")

    with ExitStack() as stack:
        # A socket's path must be short, and munge insists that all can reach it.
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp")))
        home.chmod(0o755)
        ports = {"controller_port": free_port(), "node_port": free_port()}
        (home / "slurm.conf").write_text(SLURM_CONF.format(host=host, home=home, **ports))
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("SLURM_CONF", f"{home}/slurm.conf")

        def start(name, *arguments):
            log = stack.enter_context((home / f"{name}.log").open("w"))
            command = [programs[name], *arguments]
            daemon = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            stack.callback(daemon.terminate)
            return daemon

        subprocess.run([programs["mungekey"], "-c", "-k", home / "munge.key"], check=True)
        files = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "seed")]
        munge = start("munged", "-F", "-S", home / "munge.socket", *files)
        wait_until((home / "munge.socket").exists)
        slurm = Slurm([munge, start("slurmctld", "-D", "-c"), start("slurmd", "-D")])
        wait_until(lambda: "idle" in subprocess.getoutput("sinfo --noheader --format=%T"))
        assert {address.ip for address in listening_addresses(*slurm.pids)} <= {
            "127.0.0.1",
            socket.gethostbyname(host),
        }
        yield slurm


@pytest.fixture
def slurm(slurm_daemons):
    """Runs a SLURM command when called."""
    yield slurm_daemons
    if left := slurm_daemons.jobs():
        slurm_daemons("scancel", *left)
        wait_until(lambda: not slurm_daemons.jobs())
