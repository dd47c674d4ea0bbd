import bz2
import gzip
import io
import lzma
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graphs import graphs
from hypothesis import given
from hypothesis import strategies as st
from typed_files import RESPELLINGS, links, links_of, saved

import spreadlab as sl
from spreadlab.io.files import cells
from spreadlab.tasks.graph.convert import sorted_labels

NAMED = "source,target,weight\nann,bo,1.5\nbo,São Paulo,2\nSão Paulo,NA,0.25\nNA,007,1\n007,ann,3\n"
NUMBERED = "from,to,weight\n10,20,1.5\n20,30,2\n30,40,0.25\n40,50,1\n50,10,3\n"
PAW = links((1, 2), (2, 3), (3, 1), (3, 4))


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: sl.read_network(saved(tmp_path, text), **options)


@pytest.mark.parametrize("respell", RESPELLINGS.values(), ids=RESPELLINGS)
@pytest.mark.parametrize(
    ("text", "ring"),
    [(NAMED, ["ann", "bo", "São Paulo", "NA", "007"]), (NUMBERED, [10, 20, 30, 40, 50])],
    ids=["named", "numbered"],
)
def test_how_a_table_is_saved_changes_nothing(read, respell, text, ring):
    network = read(respell(text))
    assert links_of(network) == links(*nx.utils.pairwise(ring, cyclic=True))
    assert network.n_nodes == 5
    assert sorted(network.given.weights) == [0.25, 1, 1.5, 2, 3]


WRITERS = {
    "SNAP": "# Undirected graph\n# Nodes: 4 Edges: 4\n# FromNodeId\tToNodeId\n"
    "1\t2\n2\t3\n3\t1\n3\t4\n",
    "SNAP, temporal": "1 2 1082040961\n2 3 1082155839\n3 1 1082414391\n3 4 1082439619\n",
    "KONECT": "% asym positive\n% 4 4 4\n1 2 1\t99\n2 3 4\t99\n3 1\n3 4 1 99 \n",
    "Netzschleuder": "# source, target, label, weight\n1,2,7,1\n2,3,8,1\n3,1,9,1\n3,4,5,2\n",
    "Gephi": "Id,Source,Target,Type,Label,timeset\n0,1,2,Directed,,\n1,2,3,Directed,,\n"
    '2,3,1,Directed,"a, b",\n3,3,4,Directed,,\n',
    "R's write.csv": '"","V1","V2"\n"1",1,2\n"2",2,3\n"3",3,1\n"4",3,4\n',
    "R's write.table": '"from" "to"\n"1" 1 2\n"2" 2 3\n"3" 3 1\n"4" 3 4\n',
    "pandas, with its index": ",lender,borrower\n0,1,2\n1,2,3\n2,3,1\n3,3,4\n",
    "pandas, with no names": ",0,1\n0,1,2\n1,2,3\n2,3,1\n3,3,4\n",
    "pandas, as floats": "u,v\n1,2.0\n2,3.0\n3,1.0\n3,4.0\n",
    "networkx": "1 2 {}\n2 3 {'weight': 2, 'kind': 'a b'}\n3 1 {'kind': 'c'}\n3 4 {}\n",
    "contacts, with a header": "t i j Ci Cj\n20 1 2 A A\n40 2 3 A B\n60 3 1 B A\n80 3 4 B B\n",
    "contacts, with a comment": "# timestamp,user_a,user_b\n20,1,2\n40,2,3\n60,3,1\n80,3,4\n",
    "attributes of the ends": "source_type,source,target_type,target\n"
    "x,1,y,2\nx,2,y,3\nx,3,y,1\nx,3,y,4\n",
    "tabs and spaces": "  1  2\n2\t3\n3 1 \n3 \t4\n",
    "spaces, decimal commas": "1 2 0,5\n2 3 1,5\n3 1 2,5\n3 4 0,5\n",
    "a link commented out": "1 2\n#1 4\n2 3\n3 1\n3 4\n",
    "remarks after links": "1 2 # old friends\n2 3\n3 1  # since May\n3 4\n",
    "a title of two words": "My network\nsource target\n1 2\n2 3\n3 1\n3 4\n",
    "a title and no header": "Who talks to whom\n1 2\n2 3\n3 1\n3 4\n",
    "a title and a plain header": "Network 2024\nu v\n1 2\n2 3\n3 1\n3 4\n",
    "a ruled header": "| from | to |\n|---|---|\n| 1 | 2 |\n| 2 | 3 |\n| 3 | 1 |\n| 3 | 4 |\n",
    "surplus delimiters": "from,to\n1,2,,,\n2,3,,,\n3,1\n3,4,,\n",
    "exponents": "from;to\n1E+00;2\n2E+00;3\n3E+00;1\n3E+00;4\n",
    "a count of nodes": "4\n1 2\n2 3\n3 1\n3 4\n",
}


@pytest.mark.parametrize("text", WRITERS.values(), ids=WRITERS)
def test_what_each_writer_writes(read, text):
    network = read(text)
    assert links_of(network) == PAW
    assert network.labels.tolist() == [1, 2, 3, 4]


def test_numpy_savetxt(read):
    text = io.StringIO()
    np.savetxt(text, [sorted(link) for link in PAW])
    assert links_of(read(text.getvalue())) == PAW


@given(
    graphs(min_nodes=5, connected=True),
    st.sampled_from(["{}", "n{}", "person {}", "é" * 40 + "{}"]),
)
def test_what_pandas_writes_is_the_graph(tmp_path_factory, graph, pattern):
    graph = nx.relabel_nodes(graph, lambda node: node if pattern == "{}" else pattern.format(node))
    path = saved(tmp_path_factory.getbasetemp(), nx.to_pandas_edgelist(graph).to_csv())
    network = sl.read_network(path, quiet=True)
    assert links_of(network) == links(*graph.edges)
    assert network.labels.tolist() == sorted(graph)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_told_by_content(tmp_path, compress):
    path = saved(tmp_path, compress(b"1 2\n2 3\n3 1\n3 4\n"), "EDGES.TXT.GZ")
    assert links_of(sl.read_network(path)) == PAW


@pytest.mark.parametrize(
    "labels",
    [
        ["7", "007", "+7", "7.0", "7e0", "-0"],
        ["NA", "null", "nan", "None", "TRUE", "inf"],
        ["=1+1", "@al", "-5", "$x$", "<b>", "'=x"],
        ["#tag", "%off", "a;b", "x|y", "O'Neil", '5" disk'],
        ["1", "2", "3", "4", "5", "9" * 30],
    ],
)
def test_labels_stay_as_typed(read, labels):
    pairs = list(nx.utils.pairwise(labels, cyclic=True))
    network = read("source,target\n" + "".join(f"{a},{b}\n" for a, b in pairs))
    assert links_of(network) == links(*pairs)


@given(
    st.lists(
        st.integers(-(2**62), 2**62).map(str)
        | st.text("-0017 ", min_size=1, max_size=4)
        | st.just(str(2**63)),
        min_size=1,
        max_size=3,
    )
)
def test_cells_are_integers_exactly_when_python_spells_them_so(typed):
    stripped = [text.strip() for text in typed]
    columns, _ = cells.split("".join(f"{text},x\n" for text in typed).encode(), ",", 1, [0])
    labels, (numbers,) = cells.numbered(columns, absent=())
    are_plain = all(re.fullmatch(r"0|-?[1-9]\d*", text) and text != str(2**63) for text in stripped)
    assert labels[numbers].tolist() == (list(map(int, stripped)) if are_plain else stripped)


@pytest.mark.parametrize("late", ["007", "x" * 20, "x" * 200])
def test_a_label_unlike_those_at_the_top_is_kept_whole(read, late):
    network = read("".join(f"{i},{i + 1}\n" for i in range(9000)) + f"7,{late}\n7,{late}y\n")
    assert {frozenset(["7", late]), frozenset(["7", late + "y"])} < links_of(network)


def test_labels_with_equal_hashes_stay_apart(read, monkeypatch):
    def all_equal_at_first(text, spans, seed, codes, number=cells._number_by_hash):
        return number(text, spans if seed > 1 else spans[:1].repeat(len(spans), 0), seed, codes)

    monkeypatch.setattr(cells, "_number_by_hash", all_equal_at_first)
    assert read("from,to\nann,hub\nbob,hub\n").n_nodes == 3


@given(st.lists(st.text("-01a", min_size=1, max_size=3), min_size=1))
def test_names_in_a_file_are_ordered_as_those_of_a_graph(names):
    labels, numbers = cells.in_node_order(names)
    assert list(map(str, labels)) == sorted_labels(list(set(names))).tolist()
    assert list(map(str, labels[numbers])) == names


@given(st.lists(st.text("ab", max_size=3), min_size=1))
def test_distinct_cells_are_those_of_a_dict(typed):
    (column,), _ = cells.split("".join(f"{text},x\n" for text in typed).encode(), ",", 1, [0])
    values, codes = column.distinct()
    assert (values, [values[code] for code in codes]) == (list(dict.fromkeys(typed)), typed)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("a,b\nb,c\n", 3),
        ("a,b\nc,d\n", 4),
        ("node1,node2\nnode3,node4\nnode4,node5\n", 5),
        ("node1,node2\nann,bo\nbo,cy\n", 3),
        ("Person A,Person B\nann,bo\nbo,cy\n", 3),
        ("0,1\nann,bo\nbo,cy\n", 3),
        ("hub,1\n1,2\n2,3\n", 4),
        ("source,a\na,target\n", 3),
        ("from,to\nfrom,x\nx,to\n", 3),
        ("who,whom,since\nann,bo,2020\nbo,cy,2021\n", 3),
        ("#a,#b\n#b,#c\n", 3),
        ("#a,1\n1,2\n2,#a\n2,3\n", 4),
        ("ann,bo,NA\ncy,di,1\ndi,ann,2\n", 4),
        ("id,boss,name\n2,1,bo\n3,1,cy\n4,2,di\n5,2,ed\n6,4,flo\n", 6),
        ("cat,dog\nparent,child\nchild,toy\ndog,toy\n", 5),
        ("n1,n2\nn3,n4\n1,2\n2,3\n3,1\n", 7),
        ("1 2\n", 2),
    ],
)
def test_a_header_is_told_from_a_link(read, text, count):
    assert read(text).n_nodes == count


CONTACTS = "20 1 2\n40 2 3\n60 3 1\n80 3 4\n"
IN_DOUBT = {
    "time first": (CONTACTS, 'columns="2,3"', "2,3"),
    "with classes": (CONTACTS.replace("\n", " A B\n"), 'columns="2,3"', [2, 3]),
    "time first, in steps": ("1 1 2\n2 2 3\n3 3 1\n4 3 4\n", 'columns="2,3"', "2,3"),
    "several in a step": ("1 1 2\n1 2 3\n2 3 1\n2 3 4\n", 'columns="2,3"', "2,3"),
    "a relation between": ("1 pp 2\n2 pp 3\n3 pp 1\n3 pp 4\n", 'columns="1,3"', "1,3"),
    "unknown names": ("n,a1,b7\n91,1,2\n92,2,3\n93,3,1\n94,3,4\n", 'columns="a1,b7"', "A1,b7"),
    "two named pairs": (
        "from,to,src,dst\n1,2,a,b\n2,3,a,b\n3,1,a,b\n3,4,a,b\n",
        'columns="from,to"',
        "from,to",
    ),
    "uneven rows": ("1 2\n2 3 9\n3 1\n3 4\n", '(?s)line 2 has more cells.*columns="1,2"', "1,2"),
}


@pytest.mark.parametrize(("text", "message", "columns"), IN_DOUBT.values(), ids=IN_DOUBT)
def test_doubt_is_named_and_columns_settle_it(read, text, message, columns):
    with pytest.raises(sl.InputError, match=message):
        read(text)
    assert links_of(read(text, columns=columns)) == PAW


@pytest.mark.parametrize("nodes", [5, 8, 20, 200])
@pytest.mark.parametrize("rows", [6, 30, 500])
@pytest.mark.parametrize("steps", [3, 15, 40])
def test_times_that_look_like_nodes_are_never_read_as_nodes(read, nodes, rows, steps):
    rng = np.random.default_rng([nodes, rows, steps])
    contacts = [(t, *rng.choice(nodes, 2, replace=False)) for t in rng.integers(steps, size=rows)]
    with pytest.raises(sl.InputError, match='columns="2,3"'):
        read("".join(f"{t} {i} {j}\n" for t, i, j in sorted(contacts)))


def test_a_first_row_that_could_be_a_header(read):
    text = "lender,borrower\nann,bo\nbo,cy\n"
    with pytest.raises(sl.InputError, match="line 1 could be a header"):
        read(text)
    assert read(text, columns="lender,borrower").n_nodes == 3
    assert read(text, columns="1,2").n_nodes == 5


LONG = "".join(f"{i},{i + 1}\n" for i in range(9000))
FAULTS = {
    "one end": ("from,to\n1,2\n\n3,\n", "line 4 lacks an end"),
    "cut short": (LONG + "77", "line 9001 lacks an end"),
    "unquoted comma": ("from,to\nann,bo\nDoe, J,ann\n", "line 3 has 3 cells"),
    "late long row": (LONG + "1,2,3,4,5\n", "line 9001 has 5 cells"),
    "spaces in labels": ("Boston Chicago\nNew York Boston\n", "line 2 has more cells"),
    "open quote": ('from,to\nann,bo\n"cy,ann\nbo,di\n', "line 3 has a quote"),
    "two stray quotes": ('from,to\nann,"bo\ncy,di"\nann,cy\n', "line 2 makes one label"),
    "joined files": ("from,to\n1,2\nfrom,to\n2,3\n", "line 3 repeats the header"),
    "a last remark": ("from to\n1 2\n2 3\n(2 rows)\n", "could be a remark"),
    "a title with a number": ("Network 1\n1 2\n2 3\n3 1\n", "could be a title"),
    "counts first": ("13 12\n" + "".join(f"0 {i}\n" for i in range(1, 13)), "count the nodes"),
    "commented or not": ("ann bo\n#bo cy\ncy ann\n", "line 2 could be a link, or a comment"),
    "table of nodes": ("Id,Label\n" + "".join(f"{i},n{i}\n" for i in range(6)), "table of nodes"),
    "observations": ("node,time\nann,1\nbo,2\n", "looks like observations"),
    "only a header": ("source,target\n", "nothing below the header"),
    "only comments": ("# a\n# b\n", "nothing in it but comments"),
    "one column": ("1\n2\n3\n", "no row near its top"),
    "incidence matrix": ("0,1,1\n1,0,1\n1,1,0\n0,0,1\n1,0,0\n", "matrix, but is not square"),
}


@pytest.mark.parametrize(("text", "message"), FAULTS.values(), ids=FAULTS)
def test_faults_are_named(read, text, message):
    with pytest.raises(sl.InputError, match=f"file.csv: .*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("sorce,target", "did you mean 'source'"),
        ("1,9", "unknown column '9'"),
        ("1,1", "differ"),
        ("1", "two ends"),
    ],
)
def test_bad_columns(read, columns, message):
    with pytest.raises(sl.InputError, match=message):
        read(NAMED, columns=columns)


def test_columns_do_not_make_a_link_of_a_second_header(read):
    with pytest.raises(sl.InputError, match="line 3 repeats the header"):
        read(FAULTS["joined files"][0], columns="from,to")


def test_the_sides_of_a_bipartite_konect_file_stay_apart(read):
    network = read("% bip unweighted\n% 3 2 2\n1 1\n1 2\n2 1\n")
    assert links_of(network) == links(("L1", "R1"), ("L1", "R2"), ("L2", "R1"))


def test_one_line_says_what_was_simplified(read, capsys):
    network = read("from,to,weight\n1,2,5\n2,1,2\n2,3,1\n3,3,1\n8,9,1\n")
    assert capsys.readouterr() == (
        "",
        "file.csv: 5 nodes and 3 links (edge list in columns from and to); ignored direction, "
        "weights, 1 self-loop; 2 components, the largest of 3 nodes\n",
    )
    assert network.original()[2][1] == {"weight": 2}
    read("1 2\n", quiet=True)
    assert capsys.readouterr().err == ""


def test_labels_that_look_alike_are_pointed_out(read, capsys):
    assert read("ann,bo\nbo,Ann\n").n_nodes == 3
    assert "kept 'Ann' apart from 'ann'" in capsys.readouterr().err


def test_rows_may_lose_their_weights_late_in_a_konect_file(read):
    rows = "% sym positive\n1 2 5\n" + "2 3\n" * 400_000
    assert read(rows).n_edges == 2
    with pytest.raises(sl.InputError, match="line 3 has no weight"):
        read(rows, weights="strength")


def test_published_files(real_networks):
    folder = real_networks.parent / "formats"
    if not (folder / "expected.tsv").exists():
        pytest.skip("the samples of each format are absent")
    for row in pd.read_csv(folder / "expected.tsv", sep="\t").itertuples():
        columns = "2,3" if row.file.startswith("tij") else None
        network = sl.read_network(folder / row.file, columns=columns)
        largest = network.subgraph(network.largest_component)
        counts = (network.n_nodes, network.n_edges, network.components.max() + 1)
        assert counts == (row.nodes, row.edges, row.components), row.file
        assert (largest.n_nodes, largest.n_edges) == (row.lcc_nodes, row.lcc_edges), row.file
