import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import spreadlab as sl

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)

CANCEL_BY_BUTTON = """
import asyncio, spreadlab as sl

run = sl.start({"localization": {"networks": ["er"], "seeds": 20_000}})
run
---
monitor = run._monitor
while not monitor.plots["localization"].value:
    await asyncio.sleep(0.1)
monitor.cancel.click()
while "Cancelled" not in monitor.status.value:
    await asyncio.sleep(0.1)
"""


def executed(notebook, folder):
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}}).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


@each_notebook
def test_it_is_stored_without_outputs_and_uses_public_names(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    code = "\n".join(cell.source for cell in cells)
    assert set(re.findall(r"\bsl\.(\w+)", code)) <= set(sl.__all__)
    assert not re.search(r"from spreadlab|spreadlab\.|\._", code)


@pytest.mark.slow
@each_notebook
def test_it_runs_and_displays_without_warnings(path, tmp_path):
    notebook = nbformat.read(path, 4)
    outputs = executed(notebook, tmp_path)
    assert not re.search("Warning|Traceback", "".join(each.get("text", "") for each in outputs))
    assert re.search("image/png|jupyter.widget-view", str(outputs))


@pytest.mark.slow
def test_the_display_follows_a_run_while_the_kernel_is_idle(tmp_path):
    cells = [nbformat.v4.new_code_cell(code) for code in CANCEL_BY_BUTTON.split("---")]
    outputs = executed(nbformat.v4.new_notebook(cells=cells), tmp_path)
    assert "application/vnd.jupyter.widget-view+json" in outputs[-1].data
