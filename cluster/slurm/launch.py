"""A SLURM cluster for the length of one run: its keys, its scheduler and its jobs."""

import getpass
import os
import secrets
import shlex
import shutil
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from distributed import Client, Security

from spreadlab.cluster.connection import ClusterError, Connection, Note
from spreadlab.cluster.dask_internals import PrivateScheduler
from spreadlab.cluster.keys import new_certificate_and_key, security_from
from spreadlab.cluster.logs import quiet_logs
from spreadlab.cluster.open_files import make_room_for
from spreadlab.cluster.slurm import script
from spreadlab.cluster.slurm.jobqueue import SLURMCluster
from spreadlab.cluster.slurm.queue import COMMANDS, Queue, Refused
from spreadlab.cluster.slurm.settings import Settings
from spreadlab.cluster.slurm.supervisor import Supervisor
from spreadlab.cluster.tuning import LOOPBACK
from spreadlab.tasks.errors import InputError, unknown_name


@contextmanager
def slurm_cluster(settings: Settings, jobs: int, note: Note) -> Iterator[Connection]:
    """Does not wait for workers: the connection's `tend` tells how that goes."""
    _check_this_machine(settings)
    make_room_for(jobs * settings.worker_processes)
    run = f"{settings.job_name}-{secrets.token_hex(4)}"
    options = script.job_options(settings, run)
    script_file = Path(settings.log_directory, f"{run}.sh")
    with ExitStack() as stack:
        try:
            script_file.parent.mkdir(parents=True, exist_ok=True)
            security = stack.enter_context(_shared_keys(script.keys_folder(settings, run)))
        except OSError as error:
            raise InputError(f"cannot create {error.filename}: {error.strerror}") from None
        scratch = stack.enter_context(TemporaryDirectory(prefix="spreadlab-"))
        stack.enter_context(quiet_logs())
        cluster = stack.enter_context(_start(settings, security, scratch, options))
        client = stack.enter_context(Client(cluster, set_as_default=False, direct_to_workers=False))
        scheduler = cluster.scheduler

        job = script.WorkerJob(scheduler.contact_address or scheduler.address, **options)
        script_file.write_text(job.job_script(), encoding="utf-8")
        note(f"SLURM jobs: up to {jobs}, named {run}. Logs: {settings.log_directory}")
        note(f"To see the dashboard from your computer: {_tunnel(scheduler.http_server.port)}")
        queue = Queue(run, script_file)
        supervisor = Supervisor(queue, jobs, partial(script.log_file, settings, run), note)
        tend = stack.enter_context(_kept(supervisor, queue, scheduler, note))
        yield Connection(client, scheduler.dashboard_link, tend)


def _check_this_machine(settings: Settings) -> None:
    """Not part of reading the settings, so that a dry run works anywhere."""
    for command in COMMANDS:
        if not shutil.which(command):
            raise InputError(f"{command} is not on the PATH: run this on a SLURM cluster")
    listening = {"interface": settings.interface} | settings.scheduler_options
    if "host" not in listening and listening["interface"] not in (None, *psutil.net_if_addrs()):
        raise unknown_name("interface", listening["interface"], psutil.net_if_addrs())


@contextmanager
def _shared_keys(folder: Path) -> Iterator[Security]:
    """One key, made for this run, in a folder that the nodes see and only its owner can open."""
    certificate, key = folder / script.CERTIFICATE, folder / script.KEY
    folder.mkdir(mode=0o700, parents=True)
    try:
        for file, text in zip((certificate, key), new_certificate_and_key(), strict=True):
            file.touch(mode=0o600)
            file.write_text(text, encoding="ascii")
        yield security_from(str(certificate), str(key))
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _start(
    settings: Settings, security: Security, scratch: str, options: dict[str, Any]
) -> SLURMCluster:
    theirs = {key.replace("-", "_"): value for key, value in settings.scheduler_options.items()}
    ours = {"scratch": scratch, "protocol": "tls", "security": security}
    try:
        return SLURMCluster(
            job_cls=script.WorkerJob,  # type: ignore[arg-type]
            scheduler_cls=PrivateScheduler,
            scheduler_options=theirs | ours,
            security=security,
            **options,
        )
    except RuntimeError as error:
        raise ClusterError(f"the scheduler did not start: {error.__cause__}") from None


def _tunnel(port: int) -> str:
    user = getpass.getuser()
    # A driver that is itself a job runs on a node behind the login node.
    login = os.environ.get("SLURM_SUBMIT_HOST")
    jump = ["-J", f"{user}@{login}"] if login else []
    forward = ["-L", f"{port}:{LOOPBACK}:{port}"]
    return shlex.join(["ssh", "-N", *forward, *jump, f"{user}@{socket.gethostname()}"])


@contextmanager
def _kept(
    supervisor: Supervisor, queue: Queue, scheduler: PrivateScheduler, note: Note
) -> Iterator[Callable[[], None]]:
    """Runs the supervisor in a thread, where a slow controller holds up no results."""
    stop = threading.Event()
    errors: list[Exception] = []

    def keep() -> None:
        try:
            while not stop.is_set():
                connected = set(map(script.job_of, list(scheduler.aliases)))
                joined = set(map(script.job_of, list(scheduler.health.joined)))
                supervisor.step(time.monotonic(), connected, joined)
                stop.wait(0.05 if supervisor.short_of_jobs(time.monotonic()) else 0.5)
        except Exception as error:
            errors.append(error)
        finally:
            try:
                queue.cancel()
            except Refused as refusal:
                note(f"Jobs may be left ({refusal}). Remove them with: scancel --name={queue.run}")

    def tend() -> None:
        scheduler.health.check()
        if errors:
            raise errors[0]

    thread = threading.Thread(target=keep, name="spreadlab-slurm")
    thread.start()
    try:
        yield tend
    finally:
        stop.set()
        thread.join()
