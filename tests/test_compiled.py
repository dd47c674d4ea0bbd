import errno
import importlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from spreadlab.tasks.jit import cache
from spreadlab.tasks.jit.bits import lowest_bit
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.jit.prefetch import prefetch

HEADER = "from spreadlab.tasks.jit.compiled import kernel\n"
OUTER = HEADER + "from inner import inner\n@kernel\ndef outer(x):\n    return inner() + x\n"
INNER = HEADER + "@kernel\ndef inner():\n    return {}\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The cache's folder, beside two modules whose kernels call one another."""
    (tmp_path / "outer.py").write_text(OUTER)
    (tmp_path / "inner.py").write_text(INNER.format(1))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(cache, "_root", lambda: tmp_path / "cache")
    return tmp_path / "cache"


def result_and_hits(argument=0):
    """As a new process would get them."""
    cache._digest.cache_clear()
    outer = importlib.import_module("outer").outer
    try:
        return outer(argument), sum(outer.stats.cache_hits.values())
    finally:
        del sys.modules["outer"], sys.modules["inner"]


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_the_cache_is_used_and_never_stale(folder):
    assert [result_and_hits(), result_and_hits()] == [(1, 0), (1, 1)]
    assert [result_and_hits(0.5), result_and_hits(0.5)] == [(1.5, 0), (1.5, 1)]
    (folder.parent / "inner.py").write_text(INNER.format(2))
    assert result_and_hits() == (2, 0)


def test_another_process_uses_it_without_readying_the_compiler(folder):
    code = "from outer import outer; print(outer(0), sum(outer.stats.cache_hits.values()))"
    code += "; import sys; print(int('numba.np.arraymath' in sys.modules))"
    line, environment = [sys.executable, "-c", code], os.environ | {"NUMBA_CACHE_DIR": str(folder)}
    runs = [subprocess.check_output(line, cwd=folder.parent, env=environment) for _ in range(2)]
    assert [run.split() for run in runs] == [[b"1", b"0", b"1"], [b"1", b"1", b"0"]]


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:200] + bytes([content[200] ^ 1]) + content[201:],
    ],
    ids=["emptied", "cut", "a bit flipped"],
)
def test_damage_costs_one_recompile(folder, damage):
    result_and_hits()
    for path in files_in(folder):
        path.write_bytes(damage(path.read_bytes()))
    assert [result_and_hits(), result_and_hits()] == [(1, 0), (1, 1)]


def test_a_full_quota_costs_a_recompile_and_leaves_nothing(folder, monkeypatch):
    def overflow(path, content):
        path.touch()
        raise OSError(errno.EDQUOT, os.strerror(errno.EDQUOT))

    monkeypatch.setattr(Path, "write_bytes", overflow)
    assert [result_and_hits(), result_and_hits()] == [(1, 0), (1, 0)]
    assert not files_in(folder)


def test_a_folder_that_cannot_be_made_costs_a_recompile(folder):
    folder.touch()
    assert [result_and_hits(), result_and_hits()] == [(1, 0), (1, 0)]


@kernel
def lowest_bit_at(words, place):
    prefetch(words, place + 10**12)
    return lowest_bit(words[place])


def test_the_lowest_bit_is_found_and_prefetching_any_place_is_harmless():
    words = np.array([1, 12, 2**63, 0], np.uint64)
    assert [lowest_bit_at(words, place) for place in range(4)] == [0, 2, 63, 64]
