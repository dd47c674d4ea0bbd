"""Workbooks, archives, matrices in binary, JSON, encodings, and declared direction."""

import io
import json
import pickle
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from typed_files import links, links_of, saved

import spreadlab as sl
from spreadlab.cluster.toml_files import read_toml

FLOWS = nx.DiGraph([("007", "NA", {"weight": 2.5}), ("NA", "Zoë", {"weight": 1.0})])
FLOWS.add_edge("NA", "007", weight=4.0)
FRAME = nx.to_pandas_edgelist(FLOWS)
MATRIX = nx.to_scipy_sparse_array(FLOWS)


def _zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("flows/README.txt", "Three flows")
        archive.writestr("__MACOSX/flows/._flows.csv", "\0")
        archive.writestr("flows/flows.csv", FRAME.to_csv())


WRITERS = {
    "a.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "b.xlsx": lambda path: nx.to_pandas_adjacency(FLOWS).to_excel(path),
    "a.parquet": FRAME.to_parquet,
    "a.zip": _zip,
    "a.json": lambda path: path.write_text(json.dumps(nx.node_link_data(FLOWS, edges="links"))),
    "a.graphml": lambda path: nx.write_graphml(FLOWS, path, encoding="utf-16"),
    "a.gexf": lambda path: nx.write_gexf(FLOWS, path, encoding="iso-8859-1"),
    "a.gml": lambda path: nx.write_gml(FLOWS, path),
    "a.net": lambda path: nx.write_pajek(FLOWS, path),
    "a.npz": lambda path: scipy.sparse.save_npz(path, MATRIX),
    "a.mtx": lambda path: scipy.io.mmwrite(path, MATRIX),
    "b.mat": lambda path: scipy.io.savemat(path, {"A": MATRIX}, format="4"),
    "a.mat": lambda path: scipy.io.savemat(
        path, {"Problem": {"A": MATRIX}, "ages": np.ones((3, 2))}
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_direction_and_weights_survive_each_format(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    assert sl.read_network(path).directed == name.endswith(("json", "ml", "gexf", "net"))
    network = sl.read_network(path, directed=True, weights="strength")
    assert network.outgoing.to_scipy().toarray().tolist() == MATRIX.toarray().tolist()
    first = {"a.npz": [0, 1, 2], "a.mtx": [1, 2, 3], "a.mat": [1, 2, 3], "b.mat": [1, 2, 3]}
    assert network.labels.tolist() == first.get(name, list(FLOWS))


def test_a_sheet_is_asked_for_only_if_several_hold_links(tmp_path):
    def workbook(**sheets):
        with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
            for name, frame in sheets.items():
                frame.to_excel(book, sheet_name=name, index=False)
        return path

    people = pd.DataFrame({"name": list(FLOWS)})
    assert sl.read_network(workbook(people=people, ties=FRAME)).n_edges == 2
    path = workbook(people=people, may=FRAME, june=FRAME[:1])
    with pytest.raises(sl.InputError, match=r"holds 'may', 'june'\. Choose one with sheet="):
        sl.read_network(path)
    assert sl.read_network(path, sheet="june").n_edges == 1


def test_an_encoding(tmp_path):
    path = saved(tmp_path, FRAME.to_csv().encode("cp1252"))
    assert links_of(sl.read_network(path, encoding="cp1252")) == links(*FLOWS.edges)
    with pytest.raises(sl.InputError, match="'zip' is not a text encoding"):
        sl.read_network(path, encoding="zip")


def test_sif_and_json_by_position(tmp_path):
    network = sl.read_network(saved(tmp_path, "a b\tpp\tc\td\ne\n", "genes.sif"))
    assert (links_of(network), network.n_nodes) == (links(("a b", "c"), ("a b", "d")), 4)
    d3 = {"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 1, "target": 0}]}
    for ends in d3["links"], [{"source": "b", "target": "a"}]:
        path = saved(tmp_path, json.dumps(d3 | {"links": ends}))
        assert links_of(sl.read_network(path)) == links("ab")


def test_a_mixed_graph_keeps_each_direction_and_loses_links_of_weight_0(tmp_path):
    edges = '<edge source="a" target="b" type="directed" weight="3"/><edge source="b" target="c"/>'
    edges += '<edge source="a" target="c" weight="0"/>'
    nodes = "".join(f'<node id="{node}"/>' for node in "abc")
    text = f"<gexf><graph><nodes>{nodes}</nodes><edges>{edges}</edges></graph></gexf>"
    network = sl.read_network(saved(tmp_path, text), weights="strength")
    assert network.outgoing.to_scipy().toarray().tolist() == [[0, 3, 0], [0, 0, 1], [0, 1, 0]]


def test_nothing_is_unpickled_and_no_index_is_believed(tmp_path):
    with pytest.raises(sl.InputError, match="a pickle"):
        sl.read_network(saved(tmp_path, pickle.dumps(FLOWS)))
    parts = {"format": "csr", "shape": (2, 2), "indptr": [0, 1, 1]}
    for data, index, message in (np.array([{}]), 1, "allow_pickle"), ([1], 10**9, "must be < 2"):
        np.savez(file := io.BytesIO(), data=data, indices=[index], **parts)
        with pytest.raises(sl.InputError, match=message):
            sl.read_network(saved(tmp_path, file.getvalue()))


@pytest.mark.parametrize("text", ["a = " + "[" * 5000 + "]" * 5000, "a." * 2000 + "a = 1"], ids=len)
def test_a_deeply_nested_study_file(tmp_path, text):
    with pytest.raises(sl.InputError, match="nests lists or tables"):
        read_toml(saved(tmp_path, text))
