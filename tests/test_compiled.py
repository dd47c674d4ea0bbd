import os
import subprocess
import sys

HEADER = "from spreadlab.tasks.jit.compiled import kernel\n"
USE = "from outer import outer; print(outer(), sum(outer.stats.cache_hits.values()))"


def result_and_cache_hits(folder, cache):
    environment = {**os.environ, "XDG_CACHE_HOME": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    environment.pop("NUMBA_CACHE_DIR", None)
    line = [sys.executable, "-c", USE]
    return subprocess.check_output(line, cwd=folder, env=environment, text=True).split()


def test_the_cache_is_used_never_stale_and_optional(tmp_path):
    outer = "from inner import inner\n@kernel\ndef outer():\n    return inner()\n"
    (tmp_path / "outer.py").write_text(HEADER + outer)
    (tmp_path / "inner.py").write_text(HEADER + "@kernel\ndef inner():\n    return 1\n")
    assert result_and_cache_hits(tmp_path, tmp_path / "cache") == ["1", "0"]
    assert result_and_cache_hits(tmp_path, tmp_path / "cache") == ["1", "1"]
    (tmp_path / "inner.py").write_text(HEADER + "@kernel\ndef inner():\n    return 2\n")
    assert result_and_cache_hits(tmp_path, tmp_path / "cache") == ["2", "0"]
    assert result_and_cache_hits(tmp_path, tmp_path / "inner.py" / "no folder") == ["2", "0"]
