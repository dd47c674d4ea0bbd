"""The program of a local worker process. It lives as long as its standard input is open."""

import asyncio
import os
import pickle
import sys
import threading
from typing import Any

from spreadlab.cluster.dask_internals import PrivateWorker
from spreadlab.cluster.logs import quiet_logs


def main() -> None:
    try:
        address, options = pickle.load(sys.stdin.buffer)
    except EOFError:
        return
    threading.Thread(target=_exit_with_driver, daemon=True).start()
    with quiet_logs():
        asyncio.run(_serve(address, options))


def _exit_with_driver() -> None:
    # The system closes the pipe however the driver ends, even by SIGKILL.
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


async def _serve(address: str, options: dict[str, Any]) -> None:
    worker = await PrivateWorker(address, **options)
    await worker.finished()


if __name__ == "__main__":
    main()
