"""The store's lock, on file systems whose `flock` is mocked to be missing or local to a node."""

import errno
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from spreadlab.storage import lock
from spreadlab.storage.lock import locked
from spreadlab.tasks.errors import InputError

fcntl = pytest.importorskip("fcntl")

HOLDER = """
import fcntl, pathlib, socket, sys
folder, host, has_flock = sys.argv[1:]
if host:
    socket.gethostname = lambda: host
if not has_flock:
    fcntl.flock = lambda *arguments: None
from spreadlab.storage import lock
lock._SECONDS_BETWEEN_TOUCHES, lock._SECONDS_TO_EXPIRE = 0.1, 2
try:
    with lock.locked(pathlib.Path(folder)) as check_still_held:
        print("held", flush=True)
        input()
        check_still_held()
except ValueError as error:
    print(error)
"""


@pytest.fixture(autouse=True)
def short_lease(monkeypatch):
    monkeypatch.setattr(lock, "_SECONDS_BETWEEN_TOUCHES", 0.1)
    monkeypatch.setattr(lock, "_SECONDS_TO_EXPIRE", 2)


@pytest.fixture(params=[errno.ENOSYS, errno.ENOLCK], ids=["ENOSYS", "ENOLCK"])
def without_flock(request, monkeypatch):
    def flock(*arguments):
        raise OSError(request.param, os.strerror(request.param))

    monkeypatch.setattr(fcntl, "flock", flock)


@contextmanager
def holder(folder, host="", has_flock=""):
    line = [sys.executable, "-c", HOLDER, folder, host, has_flock]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        try:
            assert run.stdout.readline() == "held\n"
            yield run
        finally:
            run.kill()


def assert_refused(folder):
    with pytest.raises(InputError, match="another run is writing"), locked(folder):
        pass


def test_a_second_writer_is_refused_until_the_first_has_left(tmp_path):
    with locked(tmp_path / "new") as check_still_held:
        assert_refused(tmp_path / "new")
        check_still_held()
        assert all(file.name.startswith(".lock") for file in (tmp_path / "new").iterdir())
    with locked(tmp_path / "new") as check_still_held:
        check_still_held()


def test_another_nodes_run_is_refused_alive_and_replaced_dead(tmp_path, without_flock, capsys):
    with holder(tmp_path, host="node-7"):
        assert_refused(tmp_path)
    with locked(tmp_path) as check_still_held:
        check_still_held()
    assert "Waiting 2 s" in capsys.readouterr().err


def test_a_run_killed_on_this_machine_is_not_waited_for(tmp_path, capsys):
    with holder(tmp_path, has_flock="yes") as run:
        run.send_signal(signal.SIGSTOP)
        assert_refused(tmp_path)
    with locked(tmp_path):
        assert not capsys.readouterr().err


def test_a_suspended_run_learns_that_it_was_replaced(tmp_path):
    with holder(tmp_path, host="node-7") as run:
        run.send_signal(signal.SIGSTOP)
        with locked(tmp_path) as check_still_held:
            run.send_signal(signal.SIGCONT)
            assert "another run took over" in run.communicate("\n")[0]
            check_still_held()


def test_a_lease_emptied_by_a_power_cut_is_replaced(tmp_path):
    (tmp_path / ".lock-lease").touch()
    with locked(tmp_path) as check_still_held:
        check_still_held()


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot write to"), locked(tmp_path / "file" / "store"):
        pass
