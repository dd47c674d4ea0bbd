import re
import threading

import networkx as nx
import numpy as np
import pytest
from studies import compete, sweep

import spreadlab as sl
from spreadlab import cluster


@pytest.fixture(autouse=True)
def no_cluster(monkeypatch):
    monkeypatch.setattr(cluster, "connect", lambda *_, **__: pytest.fail("a cluster started"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"beta": 0}, "beta must be a number in (0, 1], not 0"),
        ({"beta": [0.5, 1.5]}, "not 1.5"),
        ({"beta": float("nan")}, "not nan"),
        ({"beta": "0.5"}, "not '0.5'"),
        ({"r": 0}, "r must be a number in (0, 1]"),
        ({"r": []}, "r is empty"),
        ({"d_J": 1}, "d_J must be a number in [0, 1)"),
        ({"d_J": [0.3, 0.1 + 0.2]}, "d_J: 0.3 is repeated"),
        ({"seeds": 0}, "seeds must be a whole number of at least 1"),
        ({"seeds": [1, 1]}, "seeds: 1 is repeated"),
        ({"seeds": [-1]}, "at least 0"),
        ({"seeds": 10**12}, "more than the limit"),
        ({"methods": ["person"]}, "did you mean 'pearson'"),
        ({"methods": ["gmla", "gmla"]}, "'gmla' is repeated"),
        ({"methods": [{"name": "gmla", "Kf": 3}]}, "did you mean 'K_f'"),
        ({"methods": {"name": "gmla", "K_f": 0}}, "K_f = 0"),
        (
            {"methods": [{"function": lambda lock: 0, "lock": threading.Lock()}]},
            "cannot be sent to the workers",
        ),
        ({"networks": [{"name": ["er"]}]}, "must be a name or a callable"),
        ({"networks": [{"path": 5}]}, "a path must be text"),
        ({"methods": [lambda graph: 0]}, "takes 'graph', but a method may only name: network,"),
        ({"methods": ["absent.py:method"]}, "there is no file"),
        ({"methods": ["mine.py"]}, "as in mine.py:FUNCTION"),
        ({"modification": "hid"}, "did you mean 'hide'"),
        ({"networks": ["facebok"]}, "did you mean 'facebook'"),
        ({"networks": [{"name": "er", "N": -5}]}, "N = -5"),
        ({"networks": [nx.empty_graph(3)]}, "has no links"),
        ({"recompute": ["pearsn"]}, "did you mean 'pearson'"),
        ({"block_size": 0}, "block_size must be"),
    ],
)
def test_bad_sweep(change, message, store):
    with pytest.raises(sl.InputError, match=re.escape(message)):
        sweep(**change, store=store, client=None)
    assert not store.exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rankings": ["degree", "pagerang"]}, "did you mean 'pagerank'"),
        ({"rankings": ["degree"]}, "needs two rankings"),
        ({"rankings": ["degree", np.full(120, np.nan)]}, "has NaN for 0, 1"),
        ({"rankings": {"degree": "degree", "mine": {0: 1.0}}}, "missing 119 of the nodes"),
        ({"networks": [nx.empty_graph(1)]}, "network 'network'"),
        (
            {"networks": [nx.les_miserables_graph()], "rankings": ["degree", np.arange(77.0)]},
            "give a dict or Series by label",
        ),
        ({"protocol": "fare"}, "did you mean 'fair'"),
        ({"p": 2}, "p = 2"),
        ({"protocol": {"name": "fair", "sweps": 3}}, "did you mean 'sweeps'"),
        ({"challenger": "mine"}, "unknown challenger 'mine'"),
        ({"target": [1, "nobody"]}, "'nobody' not in the network"),
    ],
)
def test_bad_contest(change, message, store):
    with pytest.raises(sl.InputError, match=re.escape(message)):
        compete(**change, store=store, client=None)
    assert not store.exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a section: [localization] or [competition]"),
        ("[localisation]\nnetworks = ['er']", "did you mean 'localization'"),
        ("networks = ['er']", "needs a section: [localization]"),
        ("seed = 3\n[localization]\nnetworks = 'er'", "did you mean 'seeds'"),
        ("repeats = 3\n[localization]\nnetworks = 'er'", "unknown key 'repeats'"),
        ("[localization]\nbeta = 0.5", "needs networks"),
        ("[localization]\nnetworks = er", "line 2"),
        ("[localization]\nnetworks = ['er']\ndJ = 0.1", "did you mean 'd_J'"),
        ("[localization]\nnetworks = ['er']\nseed = 3", "did you mean 'seeds'"),
        (
            "[[localization]]\nnetworks = 'er'\n[[localization]]\nnetworks = [{name='er', N=50}]",
            "'er' differs between parts",
        ),
    ],
)
def test_bad_file(text, message, tmp_path):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(sl.InputError, match=rf"study\.toml.*{re.escape(message)}"):
        sl.run(tmp_path / "study.toml")
