import pytest
from click.testing import CliRunner

import spreadlab as sl
from spreadlab.commands import main
from spreadlab.io.datasets import Unavailable
from spreadlab.kinds.registry import study_of
from spreadlab.studies import BUILT_IN

STUDY = """
[localization]
networks = ["data/ring.csv"]
d_J = [0, 0.2]
seeds = 5
methods = ["pearson", "mine.py:method"]

[competition]
networks = ["data/ring.csv"]
rankings = ["degree", "data/scores.csv"]
repeats = 2
sweeps = 60
"""


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A study with files of its own, run from another folder."""
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "my project"
    (folder / "data").mkdir(parents=True)
    (folder / "data/ring.csv").write_text("".join(f"{n},{(n + 1) % 40}\n" for n in range(40)))
    (folder / "data/scores.csv").write_text(
        "node,score\n" + "".join(f"{n},{n}\n" for n in range(40))
    )
    (folder / "mine.py").write_text("def method(network):\n    return network.degrees\n")
    (folder / "study.toml").write_text(STUDY, encoding="utf-8-sig", newline="\r\n")
    return folder / "study.toml"


def test_run_prints_the_tables_and_status_agrees(study):
    ran = invoke("run", study, "--cluster", "serial")
    assert ran.exit_code == 0
    results = sl.open("study.zarr")
    row = sl.summarize(results).precision.sel(locator="pearson").values.ravel()
    assert f"pearson {row[0]:.3f} {row[1]:.3f}" in " ".join(ran.stdout.split())
    assert f"{results.competition.performance.sel(ranking='scores').item():.1f} ± " in ran.stdout
    status = invoke("status", "study.zarr").stdout
    assert "cells: 10 of 10 done, 0 left" in status
    assert "matches: 4 of 4 done, 0 left" in status


def test_dry_run_touches_nothing(study, tmp_path):
    ran = invoke("run", study, "--dry-run")
    assert "10 cells and 4 matches" in ran.stdout
    assert "Estimated time" in ran.stdout
    assert not (tmp_path / "study.zarr").exists()


def test_bad_input_exits_2_with_one_message(study, tmp_path):
    study.write_text(STUDY.replace("0.2", "1.2"))
    for arguments in (["run", study], ["run", "quickstar"], ["status", "absent.zarr"]):
        ran = invoke(*arguments)
        assert (ran.exit_code, ran.stdout, ran.stderr.count("\n")) == (2, "", 1)
    assert not list(tmp_path.glob("*.zarr"))


def test_init_writes_a_valid_study_once(tmp_path):
    path = tmp_path / "study.toml"
    assert invoke("init", path).exit_code == 0
    assert len(study_of(path).plans) == 3
    path.write_text("mine")
    assert invoke("init", path).exit_code == 2
    assert path.read_text() == "mine"


def test_a_copy_of_a_built_in_study_has_its_seeds_in_one_place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert invoke("init", "benchmark-locators").exit_code == 0
    file = tmp_path / "benchmark-locators.toml"
    text = file.read_text(encoding="utf-8").replace('"email",', "")
    file.write_text(text.replace("seeds = 100", "seeds = 3"), encoding="utf-8")
    plans = study_of(file).plans
    assert len({plan.group for plan in plans}) == 13
    assert all(plan.axes["seed"] == [0, 1, 2] for plan in plans)


def test_a_key_outside_the_sections_holds_for_those_that_take_it_and_lack_it():
    shared = {"networks": {"name": "er", "N": 50}, "seeds": 2, "repeats": 3}
    study = study_of(shared | {"localization": [{}, {"seeds": [7]}], "competition": {}})
    assert [plan.axes[plan.tables[0].trial] for plan in study.plans] == [[0, 1], [7], [0, 1, 2]]


def test_the_papers_have_the_papers_sizes(real_networks):
    sizes = [plan.count(plan.tables[0]) for plan in study_of("papers").plans]
    assert sizes == [1_080_000, 8_000, 2 * 8 * 10 * 90]


def test_a_built_in_study_runs_without_a_network_that_cannot_be_had(tmp_path, monkeypatch):
    def unavailable(name):
        raise Unavailable(f"put {name}.txt in the folder")

    (tmp_path / "small.toml").write_text(
        "[localization]\nnetworks = ['email', 'ba']\nseeds = 2\n[competition]\nnetworks = ['osn']"
    )
    monkeypatch.setitem(BUILT_IN, "small", [tmp_path / "small.toml"])
    monkeypatch.setattr("spreadlab.engine.study_files.load", unavailable)
    ran = invoke("run", "small", "--cluster", "serial", "--out", tmp_path / "small.zarr")
    assert ran.exit_code == 1
    assert "put email.txt in the folder\n  put osn.txt in the folder" in ran.stderr
    assert sl.status(tmp_path / "small.zarr").done.to_dict() == {("cells", "ba", ""): 2}


def test_a_method_can_be_added_to_any_study_from_the_command(study, tmp_path):
    (tmp_path / "here.py").write_text("def other(network):\n    return -network.degrees\n")
    assert invoke("run", study, "--cluster", "serial", "--method", "here.py:other").exit_code == 0
    labels = sl.open("study.zarr").localization.locator.values.tolist()
    assert labels == ["pearson", "method", "other"]
