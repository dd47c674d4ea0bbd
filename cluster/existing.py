"""A cluster that someone else started, and that we leave running."""

import json
import os
import time
from asyncio import run_coroutine_threadsafe
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from distributed import Client, Security
from distributed.comm import get_address_host_port

from spreadlab.cluster.connection import ClusterError, Connection, Note
from spreadlab.tasks.errors import InputError

_SECONDS_BEFORE_A_NOTE = 5


def checked_client(client: object) -> Client:
    if not isinstance(client, Client):
        raise InputError(
            "a cluster is 'local', a distributed.Client, a scheduler's address or .json file, "
            f"or SLURM settings in a dict or a .toml file, not {client!r}"
        )
    if client.status != "running" or client.asynchronous:
        raise InputError("the Client is closed or asynchronous: pass a running, blocking one")
    return client


def checked_address(address: str) -> str:
    try:
        get_address_host_port(address, strict=True)
    except (ValueError, NotImplementedError):
        raise InputError(f"{address!r} is not an address like tcp://HOST:PORT") from None
    if address.startswith("tls://"):
        try:
            has_keys = Security().get_connection_args("client")["ssl_context"] is not None
        except OSError as error:
            raise InputError(f"cannot load the TLS files in Dask's settings: {error}") from None
        if not has_keys:
            raise InputError(
                f"{address} needs keys: set ca-file, client.cert and client.key under "
                "distributed.comm.tls in Dask's settings, or pass a Client that has them"
            )
    return address


def address_in(scheduler_file: Path) -> str:
    """Dask itself would wait for ever for a file that is not there."""
    try:
        return str(json.loads(scheduler_file.read_bytes())["address"])
    except OSError as error:
        raise InputError(f"cannot read {scheduler_file}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{scheduler_file} is not a scheduler file: it has no address") from None


@contextmanager
def joined_cluster(address: str, note: Note) -> Iterator[Connection]:
    try:
        client = Client(address, set_as_default=False)
    except OSError as error:
        cause = error.__cause__ or error
        raise ClusterError(f"cannot connect to a scheduler at {address}: {cause}") from None
    with client, borrowed(client, note) as connection:
        yield connection


@contextmanager
def borrowed(client: Any, note: Note) -> Iterator[Connection]:
    workers_seen, told = time.monotonic(), False
    greetings: dict[str, Future[bool]] = {}

    def tend() -> None:
        nonlocal workers_seen, told
        workers = client.nthreads()
        for address in workers:
            if address not in greetings:
                call = _answers(client, address)
                greetings[address] = run_coroutine_threadsafe(call, client.loop.asyncio_loop)
            elif greetings[address].done() and not greetings[address].result():
                raise ClusterError(
                    f"the scheduler cannot reach its worker at {address}. Start the workers with "
                    "an --interface or a --worker-port that no firewall blocks"
                )
        if workers:
            workers_seen, told = time.monotonic(), False
        elif not told and time.monotonic() - workers_seen > _SECONDS_BEFORE_A_NOTE:
            told = True
            note(f"The scheduler at {client.scheduler.address} has no workers. Waiting for some.")

    has_dashboard = "dashboard" in client.scheduler_info()["services"]
    try:
        yield Connection(client, client.dashboard_link if has_dashboard else None, tend)
    finally:
        for greeting in greetings.values():
            greeting.cancel()


async def _answers(client: Client, address: str) -> bool:
    """Through the scheduler, as its results would come. Dask would wait for those for ever."""
    answers = await client.run(os.getpid, workers=[address], on_error="return")
    return not isinstance(answers.get(address), OSError)
