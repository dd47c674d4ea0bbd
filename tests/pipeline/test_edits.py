"""An edit to a user's function never lets old results pass for new ones."""

import random
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.sparse import csr_array
from studies import SMALL, compete, contents, spreadlab
from studies import sweep as sweep_of_the_grid

import spreadlab as sl
from spreadlab.inputs.choices import choose


def sweep(**changes):
    one = {"networks": [SMALL], "beta": 0.5, "r": 0.3, "modification": "hide", "d_J": 0.2}
    return sweep_of_the_grid(**one | changes)


# Each makes `method` from files in which VALUE is first 1, and then something else.
SCORES = "def method(network):\n    return {} * network.degrees\n"
EDITS = {
    "its body": {"mine.py": SCORES.format("VALUE")},
    "a constant": {"mine.py": "SIGN = VALUE\n" + SCORES.format("SIGN")},
    "a helper": {"mine.py": "def sign():\n    return VALUE\n" + SCORES.format("sign()")},
    "another file": {
        "helper.py": "def sign():\n    return VALUE\n",
        "mine.py": "import helper\n" + SCORES.format("helper.sign()"),
    },
    "a class attribute": {
        "mine.py": "class Rule:\n    sign = VALUE\n" + SCORES.format("Rule.sign")
    },
    "a global dict": {"mine.py": "RULES = {'sign': VALUE}\n" + SCORES.format("RULES['sign']")},
    "a global array": {"mine.py": "import numpy\nW = numpy.array([VALUE])\n" + SCORES.format("W")},
    "a data file": {
        "sign.txt": "VALUE",
        "mine.py": "import pathlib\nFILE = pathlib.Path(__file__).with_name('sign.txt')\n"
        + SCORES.format("float(FILE.read_text())"),
    },
    "an enclosed dict": {
        "mine.py": "def make(rules):\n    def method(network):\n        seen = {}\n"
        "        seen['x'] = 1\n        return rules['sign'] * network.degrees\n"
        "    return method\nmethod = make({'sign': VALUE})\n"
    },
    "a lambda": {"mine.py": "method = lambda network: VALUE * network.degrees\n"},
    "an object's state": {
        "mine.py": "class Method:\n    def __init__(self, sign):\n        self.sign = sign\n"
        "    def __call__(self, network):\n        return self.sign * network.degrees\n"
        "method = Method(VALUE)\n"
    },
    "a default": {"mine.py": "def method(network, sign=VALUE):\n    return sign * network.degrees"},
}


def written(folder, files, value):
    for name, text in files.items():
        (folder / name).write_text(text.replace("VALUE", value))
    return {"mine": f"{folder}/mine.py:method"}


# Doubling changes no rank, so only the scores themselves show it.
@pytest.mark.parametrize("value", ["-1", "2.0"])
@pytest.mark.parametrize("edit", EDITS)
def test_every_kind_of_edit_is_caught(tmp_path, store, edit, value):
    sweep(methods=written(tmp_path, EDITS[edit], "1"), store=store)
    kept, edited = contents(store), written(tmp_path, EDITS[edit], value)
    with pytest.raises(sl.InputError, match=r"another locator 'mine'.*recompute=\['mine'\]"):
        sweep(methods=edited, store=store, seeds=[8, 9])
    assert contents(store) == kept


@pytest.mark.parametrize("edit", EDITS)
def test_an_unchanged_function_resumes(tmp_path, edit, store, capsys):
    methods = written(tmp_path, EDITS[edit], "1")
    sweep(methods=methods, store=store)
    (tmp_path / "mine.py").write_text("# A remark.\n" + (tmp_path / "mine.py").read_text())
    xr.testing.assert_equal(
        sweep(methods=methods, store=store, seeds=6), sweep(methods=methods, seeds=6)
    )
    assert "Reusing 4 of 6 cells" in capsys.readouterr().err


@pytest.mark.slow
def test_it_resumes_in_a_new_process_and_on_workers(tmp_path):
    (tmp_path / "study.toml").write_text(
        "[localization]\nnetworks = 'er'\nseeds = 9\nmethods = 'mine.py:method'"
    )
    ran = []
    for value in ("1", "1", "-1"):
        written(tmp_path, EDITS["a data file"], value)
        ran.append(spreadlab("run", "study.toml", "--workers", 1, cwd=tmp_path))
    assert [each.returncode for each in ran] == [0, 0, 2]
    assert "Reusing 9 of 9 cells" in ran[1].stderr
    assert ran[1].stdout == ran[0].stdout


def test_an_edit_is_caught_though_the_study_has_moved_to_other_settings(store):
    rules = {0.5: 1, 1: 1}

    def method(network, beta):
        return rules[beta] * network.degrees

    sweep(methods=method, beta=[1, 0.5], store=store)
    rules[0.5] = -1
    with pytest.raises(sl.InputError, match=r"another result at network='small', beta=0\.5"):
        sweep(methods=method, networks={"name": "ba", "N": 40}, beta=1, store=store)


@pytest.mark.parametrize("role", ["spread", "modification", "placement"])
def test_the_other_functions_of_a_sweep_are_audited_and_named_alone(store, role):
    rules = {"n": 1}
    functions = {
        "spread": lambda network, source: (network.labels - source) * rules["n"] % 7,
        "modification": lambda network: network.with_edges(network.edges[20 * rules["n"] :]),
        "placement": lambda network: network.labels * rules["n"] % 7,
    }
    study = {role: functions[role], "store": store}
    study["methods"] = {"pearson": "pearson", "mine": lambda network: network.labels}
    sweep(**study)
    rules["n"] = 2
    name = "lambda" if role == "modification" else role
    with pytest.raises(sl.InputError, match=rf"recompute=\['{name}'\]"):
        sweep(**study)
    xr.testing.assert_equal(sweep(**study, recompute=[name]), sweep(**study | {"store": None}))


def test_an_edited_ranking_is_caught(store):
    rules = {"scale": 1}
    study = {"rankings": ["degree", "k_shell", lambda network: rules["scale"] * network.degrees]}
    compete(**study, store=store)
    compete(**study, store=store, repeats=4)
    rules["scale"] = 2
    with pytest.raises(sl.InputError, match="another ranking 'lambda'"):
        compete(**study, store=store)


@pytest.mark.parametrize(
    "draw",
    [
        np.random.rand,
        lambda n: [random.random() for _ in range(n)],
        lambda n: np.random.default_rng().random(n),
    ],
)
def test_a_function_that_draws_from_elsewhere_is_told_to_use_rng(store, draw):
    def guess(network):
        return draw(network.n_nodes)

    sweep(methods=guess, store=store)
    with pytest.raises(sl.InputError, match="Name the argument `rng`"):
        sweep(methods=guess, store=store)


def test_counting_its_calls_is_no_edit(store):
    class Counting:
        calls = 0

        def __call__(self, network):
            self.calls += 1
            return network.degrees

    calls = 0

    def counting(network):
        nonlocal calls
        calls += 1
        return network.degrees

    methods = [Counting(), counting]
    for seeds in (20, 22):
        sweep(methods=methods, seeds=seeds, store=store)
    assert methods[0].calls == calls == 22 + 3


@pytest.mark.parametrize(
    "make",
    [
        lambda x: pd.Series([1.0, x]),
        lambda x: csr_array([[0, x]]),
        lambda x: nx.Graph([(0, 1, {"weight": x})]),
        lambda x: {"alpha": x},
        lambda x: np.array([x]),
        range,
    ],
)
def test_a_bound_value_is_part_of_the_identity(make):
    def method(value, network):
        return network.degrees

    one, same, other = (choose("method", partial(method, make(x)), {}).identity for x in (2, 2, 3))
    assert one == same != other


@pytest.mark.parametrize("edit", [edit for edit in EDITS if edit != "a data file"])
def test_an_edit_is_caught_though_no_stored_result_can_be_remade(tmp_path, store, edit):
    def on(size, value):
        methods = written(tmp_path, EDITS[edit], value)
        sweep(networks={f"ring{size}": nx.cycle_graph(size)}, methods=methods, store=store)

    on(10, "1")
    on(11, "1")
    with pytest.raises(sl.InputError, match="another locator 'mine'"):
        on(12, "-1")
