"""The program of a local worker process. Its standard input says which scheduler to serve."""

import asyncio
import pickle
import sys
from typing import Any

from spreadlab.cluster.dask_internals import PrivateWorker
from spreadlab.cluster.logs import quiet_logs


def main() -> None:
    try:
        address, options = pickle.load(sys.stdin.buffer)
    except EOFError:
        return
    with quiet_logs():
        asyncio.run(_serve(address, options))


async def _serve(address: str, options: dict[str, Any]) -> None:
    worker = await PrivateWorker(address, **options)
    await worker.finished()


if __name__ == "__main__":
    main()
