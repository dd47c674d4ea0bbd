import logging
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from distributed import Client, Security

from spreadlab import cluster
from spreadlab.cluster.dask_internals import PrivateScheduler

UNGUARDED_SCRIPT = """
import os, sys, time
from spreadlab import cluster

print("once")
sys.path.append("modules")
import mine

with cluster.connect(None, processes={processes}, workers=1, note=print) as connection:
    print(connection.client.submit(mine.pid).result())
    task = connection.client.submit(time.sleep, 600)
    try:
        while not any(connection.client.processing().values()):
            time.sleep(0.01)
        print("busy")
        task.result()
    except KeyboardInterrupt:
        print("interrupted")
"""

HOLDING_THE_GIL = """
from spreadlab import cluster

with cluster.connect(None, processes=True, workers=1, note=print) as connection:
    connection.client.submit(lambda: open("busy", "w") and sum(range(10**12))).result()
"""


def start(processes, workers=None):
    return cluster.connect("local", processes=processes, workers=workers, note=print)


@pytest.fixture
def busy_script(python, tmp_path):
    """Runs the script above until its task is running. Gives it and its worker's process."""
    (tmp_path / "modules").mkdir()
    (tmp_path / "modules" / "mine.py").write_text("import os\ndef pid(): return os.getpid()")

    def run(processes, from_stdin=False):
        code = UNGUARDED_SCRIPT.format(processes=processes)
        (tmp_path / "script.py").write_text(code)
        driver = python("-" if from_stdin else "script.py")
        driver.stdin.write(code if from_stdin else "")
        driver.stdin.close()
        once, pid, busy = (driver.stdout.readline().strip() for _ in range(3))
        assert (once, busy) == ("once", "busy")
        return driver, psutil.Process(int(pid))

    return run


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("processes", [False, True])
def test_it_listens_on_loopback_only(processes, listening_addresses):
    before = listening_addresses(os.getpid())
    with start(processes, workers=1):
        opened = listening_addresses(os.getpid()) - before
    # A port for messages and one for HTTP, for the scheduler and for the worker.
    assert [address.ip for address in opened] == ["127.0.0.1"] * 4
    assert not opened & listening_addresses(os.getpid())


def test_a_client_without_its_keys_is_turned_away():
    with start(False) as connection, pytest.raises(OSError, match=r"TLS|SSL|certificate"):
        Client(connection.client.scheduler.address, security=Security.temporary(), timeout=1)


def test_threads_run_in_this_process_and_leave_the_users_dask_alone():
    level, search_path = logging.getLogger("distributed").level, list(sys.path)
    with start(False, workers=3) as connection:
        assert connection.client.submit(os.getpid).result() == os.getpid()
        assert list(connection.client.nthreads().values()) == [3]
        with pytest.raises(ValueError, match="No clients found"):
            Client.current()
    assert (logging.getLogger("distributed").level, sys.path) == (level, search_path)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_it_uses_only_the_cores_allowed():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        with start(False) as connection:
            assert sum(connection.client.nthreads().values()) == 1
    finally:
        os.sched_setaffinity(0, allowed)


def test_two_clusters_get_a_dashboard_each_and_may_end_in_any_order():
    level = logging.getLogger("distributed").level
    first, second = start(False), start(False)
    with ThreadPoolExecutor(1) as background:
        links = [background.submit(first.__enter__).result().dashboard]
        with second as connection:
            background.submit(first.__exit__, None, None, None).result()
            links.append(connection.dashboard)
            page = HTTPConnection(urlsplit(connection.dashboard).netloc)
            page.request("GET", "/status")
            assert b"Bokeh" in page.getresponse().read()
            page.close()
    assert links[0] != links[1]
    assert logging.getLogger("distributed").level == level


def test_processes_are_single_threaded_and_replaced(monkeypatch, wait_until):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    with start(True, workers=2) as connection:
        client = connection.client
        assert list(client.nthreads().values()) == [1, 1]
        assert set(client.run(os.getenv, "OPENBLAS_NUM_THREADS").values()) == {"1"}
        before = set(client.run(os.getpid).values())
        os.kill(min(before), signal.SIGKILL)
        wait_until(lambda: connection.tend() or len(client.cluster.scheduler.health.joined) == 3)
        client.wait_for_workers(2)
        after = set(client.run(os.getpid).values())
    assert after & before == {max(before)}
    assert not any(map(psutil.pid_exists, after))


def test_processes_that_cannot_start_are_not_started_for_ever(monkeypatch, tmp_path, capfd):
    (tmp_path / "distributed.py").write_text("raise SystemExit('broken install')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(cluster.ClusterError, match="end as they start"), start(True, workers=1):
        pass
    assert "broken install" in capfd.readouterr().err


@pytest.mark.parametrize("processes", [False, True])
def test_ctrl_c_in_a_script_is_prompt_and_quiet(processes, busy_script, tmp_path):
    driver, worker = busy_script(processes)
    os.killpg(driver.pid, signal.SIGINT)
    assert driver.wait(timeout=20) == 0
    assert (driver.stdout.read(), driver.stderr.read()) == ("interrupted\n", "")
    assert is_gone(worker)
    assert not list((tmp_path / "tmp").iterdir())
    assert {path.name for path in tmp_path.iterdir()} == {"modules", "script.py", "tmp"}


def test_a_worker_that_holds_the_gil_dies_with_a_killed_driver(python, tmp_path, wait_until):
    driver = python("-c", HOLDING_THE_GIL)
    wait_until((tmp_path / "busy").exists)
    children = psutil.Process(driver.pid).children()
    driver.kill()
    try:
        wait_until(lambda: all(map(is_gone, children)), 10)
    finally:
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()


def test_no_thread_of_a_worker_waits_on_its_standard_input():
    """On Windows that would hang the loading of OpenBLAS."""

    def places():
        return [frame.f_code.co_filename for frame in sys._current_frames().values()]

    with start(True, workers=1) as connection:
        (innermost,) = connection.client.run(places).values()
    assert innermost
    assert not [file for file in innermost if file.endswith("local_worker.py")]


def test_workers_die_with_a_killed_driver(busy_script, wait_until):
    driver, worker = busy_script(True, from_stdin=True)
    assert worker.pid != driver.pid
    driver.kill()
    wait_until(lambda: is_gone(worker), 10)


def test_ctrl_c_while_it_starts_leaves_nothing_listening(monkeypatch, listening_addresses):
    start_scheduler = PrivateScheduler.start_unsafe

    async def interrupted(scheduler):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
        return await start_scheduler(scheduler)

    monkeypatch.setattr(PrivateScheduler, "start_unsafe", interrupted)
    before = listening_addresses(os.getpid())
    usual = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), start(False):
        pass
    signal.signal(signal.SIGUSR1, usual)
    assert listening_addresses(os.getpid()) == before
