"""Runs the examples of the manual and of the docstrings."""

import doctest
import importlib
import pkgutil
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from spreadlab.commands import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# A block under a line such as `links.csv`: is that file.
BLOCK = re.compile(r"^(?:`([\w.-]+)`:\n+)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    names = {"__name__": "example"}
    for file, language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file:
            Path(file).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, f"<{page.name}>", "exec"), names)
        elif language == "console":
            for line in re.findall(r"^\$ spreadlab (.*)", text.replace("\\\n", ""), re.MULTILINE):
                arguments = shlex.split(line, comments=True)
                ran = CliRunner().invoke(main, arguments, catch_exceptions=False)
                assert ran.exit_code == 0, f"{line}\n{ran.output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_docstring_examples():
    folders = {"spreadlab": "pipeline", "spreadlab.tasks": "tasks", "spreadlab.cluster": "cluster"}
    names = [
        module.name
        for package, folder in folders.items()
        for module in pkgutil.walk_packages([str(ROOT / folder)], f"{package}.")
    ]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(result.attempted for result in results) > 10
    assert sum(result.failed for result in results) == 0
