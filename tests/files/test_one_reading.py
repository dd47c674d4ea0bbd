"""Tables that have one sensible reading, tables that do not, and what becomes of their weights."""

import csv
import io
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from typed_files import links, links_of, saved

import spreadlab as sl
from spreadlab.commands import main
from spreadlab.io.files.cells import split

PAW = [("ann", "bo"), ("bo", "cy"), ("cy", "ann"), ("cy", "di")]
NAMES = ["ann", "bo", "cy", "di"]


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: sl.read_network(saved(tmp_path, text), **options)


def rows(header, row):
    return header + "\n" + "".join(row.format(*link, n) + "\n" for n, link in enumerate(PAW, 2))


def all_pairs(header, row, marks=(0, 1)):
    pairs = ((a, b, marks[frozenset([a, b]) in links(*PAW)]) for a in NAMES for b in NAMES)
    return header + "\n" + "".join(row.format(*pair) + "\n" for pair in pairs)


def matrix(marks, corner="", top=NAMES):
    cells = ([a, *(marks[frozenset([a, b]) in links(*PAW)] for b in NAMES)] for a in NAMES)
    return "".join(",".join(row) + "\n" for row in [[corner, *top]] * bool(top) + list(cells))


ONE_READING = {
    "a date first": rows("day,buyer,seller,amount", "2024-01-0{2},{0},{1},{2}.5"),
    "a date first, no header": rows("", "2024-01-0{2},{0},{1}"),
    "a carrier first": rows("carrier,origin_city,dest_city", "x{2},{0},{1}"),
    "a score first": rows("score,gene,partner", "0.{2},{0},{1}"),
    "an index with no name": rows(",lender,borrower", "{2},{0},{1}"),
    "row numbers": rows("id,gene1,gene2", "{2},{0},{1}"),
    "flags named as ends": rows("speaker,listener,to_all,from_all", "{0},{1},1,0"),
    "dates named as ends": rows("boss,clerk,from,to", "{0},{1},2020-01-0{2},2021-01-0{2}"),
    "remarks of several lines": rows("from,to,note", '{0},{1},"one\ntwo, ""{2}"""'),
    "a multigraph's key": rows("source,target,key", "{0},{1},0"),
    "every pair": all_pairs("from,to,weight", "{},{},{}"),
    "every pair, any name": all_pairs("ego,alter,likes", "{},{},{}"),
    "every pair, no header": all_pairs("", "{} {} {}", (0.0, 2.5)),
    "True and False": matrix(["False", "True"]),
    "crosses": matrix(["", "x"], "who"),
    "NA for no link": matrix(["NA", "3"]),
    "labels only at the side": matrix("01", top=[]),
    "labels respelt on top": matrix("01", top=[name.upper() for name in NAMES]),
    "a title above an index": "Loans,,\n,,\n" + rows(",lender,borrower", "{2},{0},{1}"),
    "R's names for rows": rows('"from" "to"', '"{2}0" "{0}" "{1}"'),
    "numbered columns": matrix("01", top="1234"),
}


@pytest.mark.parametrize("text", ONE_READING.values(), ids=ONE_READING)
def test_one_reading_needs_no_option(read, text):
    network = read(text)
    assert (links_of(network), network.labels.tolist()) == (links(*PAW), NAMES)


IN_DOUBT = {
    "a relation between": (rows("", "{0} knows {1}"), {"columns": "1,3"}),
    "nominations": (
        "who,pal1,pal2,pal3\nann,bo,,\nbo,cy,ann,\ncy,ann,di,bo\ndi,,,\n",
        {"format": "adjlist"},
    ),
    "an index case": (
        rows("case,contact,n", "{0},{1},{2}") + "ann,,1\n",
        {"columns": "case,contact"},
    ),
    "a row left out": (matrix("01").rpartition("di,")[0], {"format": "matrix"}),
    "every pair, in words": (
        all_pairs("ego,alter,likes", "{},{},{}", ("no", "yes")),
        {"columns": "ego,alter,likes"},
    ),
}


@pytest.mark.parametrize(("text", "right"), IN_DOUBT.values(), ids=IN_DOUBT)
def test_a_question_shows_the_rows_and_offers_the_right_option_first(read, text, right):
    with pytest.raises(sl.InputError, match=r"\(1\) +\(2\)") as asked:
        read(text)
    assert (
        dict(re.findall(r'(\w+)="(.*)" gives 4 nodes and 4 links', str(asked.value))[:1]) == right
    )
    assert links_of(read(text, **right)) == links(*PAW)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,score,kind,name\n71,4,pp,a-b\n72,6,pp,b-c\n73,6,pp,c-d\n", "not plain which"),
        (matrix("01", top=["ann", "bo", "cy", "dy"]), "'di', 'dy' along one edge only"),
        (matrix("01") + "Total,2,2,3,1\n", "holds totals"),
        ("a,b,c,\n0,2,3,a\n2,0,0,b\n3,0,0,c\n", "not plain which"),
        ("Red Hill Oak {}\nOak Elm {}\n", "line 1 has a label with a space"),
        ("New York Boston\nBoston Chicago\n", "line 1 has more cells"),
        ("p,q,r,s,k\n2,2,1,3,2\n1,3,3,3,3\n3,3,2,2,2\n", "not plain which"),
        (rows("from,to,n", "{},{},{}") + "Source: census,,\n", "line 6 could be a remark"),
        (rows("from,to,n", "{},{},{}") + "ann,Total,9\n", "line 6 could hold a total"),
        ("Exported,2024-03-01\n" + rows("gene,partner", "{},{}"), "line 1 could be a title"),
        ("4 4\n2 3\n1 3\n1 2 4\n3\n", "METIS"),
        ("node,ill\na,1\nb,0\nc,1\n", "looks like observations"),
    ],
)
def test_no_option_is_offered_that_the_file_speaks_against(read, text, message):
    with pytest.raises(sl.InputError, match=message) as refused:
        read(text)
    assert "gives" not in str(refused.value)


@pytest.mark.parametrize(
    ("header", "row", "right"),
    [
        ("", "{n}00 {u} {v} {a} {b}", ["2,3"]),
        ("", "XY,{n}7,P{u},{u},P{v},{v},,0", ["3,5", "4,6"]),
        ("home1,member1,home2,member2", "{a},{u},{b},{v}", ["member1,member2"]),
        ("id,Gene A,Gene B,Sign A,Sign B,Taxon A,Taxon B", "{n},{u},{v},g{u},g{v},9606,9606", None),
    ],
    ids=["contacts", "routes", "households", "proteins"],
)
def test_every_offer_gives_the_graph(read, header, row, right):
    graph = nx.relabel_nodes(nx.karate_club_graph(), lambda node: 1000 + 37 * node)
    cells = ({"n": n, "u": u, "v": v} for n, (u, v) in enumerate(graph.edges, 1))
    lines = (row.format(**each, a="ABC"[each["u"] % 3], b="ABC"[each["v"] % 3]) for each in cells)
    with pytest.raises(sl.InputError) as asked:
        read("\n".join([header, *lines]))
    offers = re.findall(r'columns="(.*)" gives (.*)\.', str(asked.value))
    expected = right or ["Gene A,Gene B", "Sign A,Sign B"]
    assert offers == [(columns, "34 nodes and 78 links") for columns in expected]


def test_a_command_names_flags_and_python_keywords(tmp_path):
    path = saved(tmp_path, "900 1 2\n920 2 3\n940 3 1\n")
    assert "--columns 2,3 gives 3 nodes" in CliRunner().invoke(main, ["describe", str(path)]).stderr
    with pytest.raises(sl.InputError, match='columns="2,3" gives 3 nodes'):
        sl.read_network(path)


def test_two_modes(read):
    expected = links(("p", "x"), ("p", "y"), ("q", "y"), ("q", "z"))
    assert links_of(read("person,x,y,z\np,1,1,0\nq,0,1,1\n")) == expected
    assert links_of(read(",x,y,z\np,5,2,\nq,,1,7\n")) == expected
    tall = "".join(f"p{n},{n % 2},{1 - n % 2}\n" for n in range(500))
    assert read(",x,y\n" + tall).n_edges == 500


def test_a_lone_column_of_numbers_is_the_weight(read):
    text = rows("year,origin,dest,id,passengers", "2020,{0},{1},7{2},{2}")
    assert read(text, weights="strength").original()["cy"]["di"] == {"weight": 5}
    text = rows("origin,dest,seats,miles", "{0},{1},9,{2}")
    assert not read(text).has_weights
    with pytest.raises(sl.InputError, match=r'origin,dest,seats" or columns="origin,dest,miles'):
        read(text, weights="length")


@pytest.mark.parametrize("bad", ["", "-2", "many", "inf"])
def test_a_bad_weight_names_its_line_only_when_weights_are_used(read, bad):
    text = f"from,to,trips\nann,bo,1\n\nbo,cy,{bad}\ncy,ann,2\ncy,di,3\nann,di,0\n"
    assert links_of(read(text)) == links(*PAW)
    with pytest.raises(sl.InputError, match="line 4"):
        read(text, weights="strength")


def test_a_flag_that_is_0_at_some_links_is_asked_about(read):
    text = "from,to,kin\n" + "".join(f"{n},{n + 1},{n % 2}\n" for n in range(10))
    with pytest.raises(sl.InputError, match="0 in column kin could mean no link"):
        read(text)
    assert [read(text, columns=c).n_edges for c in ("from,to", "from,to,kin")] == [10, 5]


def test_na_among_integers_is_no_node(read):
    text = "case,infector\n1,NA\n2,1\n3,1\n4,NA\n"
    with pytest.raises(sl.InputError, match="line 2 lacks an end"):
        read(text)
    network = read(text, columns="infector,case")
    assert (network.labels.tolist(), links_of(network)) == ([1, 2, 3, 4], links((1, 2), (1, 3)))


def test_unicode_forms_are_one_node_and_a_full_stop_is_pointed_out(read, capsys):
    assert read("from,to\nZo\u00eb,Inc\nZoe\u0308,Inc.\n").n_nodes == 3
    assert "kept 'Inc' apart from 'Inc.'" in capsys.readouterr().err


def test_weights_that_could_pass_for_nothing_else_need_no_header(read):
    graph, text = nx.karate_club_graph(), io.BytesIO()
    nx.write_weighted_edgelist(graph, text)
    assert read(text.getvalue()).original().size("weight") == graph.size("weight")


@given(
    st.lists(st.lists(st.text('ab1 ,;"\né', max_size=4), min_size=3, max_size=3), max_size=5),
    st.sampled_from(",;\t"),
)
def test_cells_and_lines_are_those_of_the_csv_module(table, delimiter):
    csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator="\n").writerows(table)
    reader, line, expected = csv.reader(io.StringIO(text.getvalue()), delimiter=delimiter), 1, []
    for row in reader:
        if any(cell.strip(" ") for cell in row):
            expected.append((line, row[2].strip(), row[0].strip()))
        line = reader.line_num + 1
    (last, first), _ = split(text.getvalue().encode(), delimiter, 1, [2, 0])
    assert list(zip(last.lines, last.texts(), first.texts(), strict=True)) == expected


def test_python_objects():
    frame = pd.DataFrame(PAW, columns=["lender", "borrower"])
    square = nx.to_pandas_adjacency(nx.Graph(PAW))
    for source in PAW, np.array(PAW), frame, frame.set_index("lender"), pd.DataFrame(PAW), square:
        assert links_of(sl.read_network(source)) == links(*PAW)
        assert sl.centrality(source, "degree").idxmax() == "cy"
    numbered = links((0, 1), (1, 2), (2, 0), (2, 3))
    for source in square.to_numpy(), pd.DataFrame(square.to_numpy()), [[*p, 2.5] for p in numbered]:
        assert links_of(sl.read_network(source)) == numbered
    with pytest.raises(sl.InputError, match="could be a matrix or links"):
        sl.read_network(np.array([[0, 1, 5], [1, 2, 5], [2, 0, 5]]))
    with pytest.raises(sl.InputError, match="each link must be a pair"):
        sl.read_network([(1, 2), (3,)])


def test_a_catalogue_name(real_networks):
    assert sl.read_network("email").n_nodes == 1133


def test_files_that_were_misread(real_networks):
    folder = real_networks.parent / "misread"
    options = {
        "line_list.csv": {"columns": "infector,case_id"},
        "nominations.csv": {"format": "adjlist"},
        "windows_1252.csv": {"encoding": "cp1252"},
    }
    for name, right, _ in pd.read_csv(folder / "expected.tsv", sep="\t").to_numpy():
        if right.startswith("locate"):
            ranking = sl.locate(folder / "snapshot_towns.csv", folder / name)
            assert ranking.index[0] in re.findall(r"t\d", right)
            continue
        try:
            network = sl.read_network(folder / name, **options.get(name, {}))
            counts = [(str(network.n_nodes), str(network.n_edges))]
        except sl.InputError as error:
            assert re.search("refused|message", right), error  # noqa: PT017
            counts = re.findall(r"gives (\d+) nodes and (\d+)", str(error))
        assert set(counts) <= set(re.findall(r"(\d+) nodes, (\d+) link", right)), name
    for path in (folder.parent / "spreads" / "networks").iterdir():
        pairs = pd.read_csv(path, keep_default_na=False).to_numpy()[:, :2]
        assert sl.read_network(path).n_nodes == len(set(pairs.ravel()))
