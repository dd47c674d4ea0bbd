"""The program that ends local workers when their driver dies.

A worker cannot watch for that itself: a task may hold the GIL, and on Windows a thread that waits
on a pipe hangs the loading of OpenBLAS. Each line of input lists the workers' process ids. The
system closes the input however the driver ends, even by SIGKILL.
"""

import os
import signal
import sys
from contextlib import suppress


def main() -> None:
    latest = ["", *sys.stdin][-1]
    for worker in latest.split():
        with suppress(OSError):
            os.kill(int(worker), signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)


if __name__ == "__main__":
    main()
