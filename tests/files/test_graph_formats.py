import gzip
import io
import tarfile
import zipfile

import networkx as nx
import numpy as np
import pytest
from typed_files import links, links_of, saved

import spreadlab as sl
from spreadlab.io.files import markup, stored

PAW = links((1, 2), (2, 3), (3, 1), (3, 4))
NAMED_PAW = links(("a", "b"), ("b", "c"), ("c", "a"), ("c", "d"))


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: sl.read_network(saved(tmp_path, text, "file"), **options)


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gexf, nx.write_gml, nx.write_pajek])
@pytest.mark.parametrize("labels", [["007", "NA", "São Paulo", "<b>", "x"], [7, -5, 30, 4, 1]])
@pytest.mark.parametrize("respell", [bytes, gzip.compress, lambda raw: raw.replace(b"\n", b"\r")])
def test_what_networkx_writes(read, write, labels, respell):
    graph = nx.cycle_graph(labels[:4])
    graph.add_node(labels[4])
    nx.set_edge_attributes(graph, 2.5, "weight")
    file = io.BytesIO()
    write(graph, file)
    network = read(respell(file.getvalue()))
    assert network.labels.tolist() == sorted(labels)
    assert links_of(network) == links(*graph.edges)
    assert network.original().size("weight") == 10


NUMBERED = {
    "Matrix Market": "%%MatrixMarket matrix coordinate real general\n% a remark\n4 4 5\n"
    "1 2 1.5\n2 3 1\n3 1 1\n3 4 1e3\n1 4 0\n",
    "one percent sign": "%MatrixMarket matrix coordinate pattern symmetric \n"
    "4 4 4\n2 1\n3 2\n3 1\n4 3\n",
    "no banner": "4 4 4\n2 1\n3 2\n3 1\n4 3\n",
    "array": "%%MatrixMarket matrix array integer symmetric\n4 4\n" + "\n".join("0110010010"),
    "Pajek pairs": "% a remark\n*Network paw\n*Vertices 4\n"
    "*Arcs\n1 2 2 c Blue\n2 3\n*Edges\n3 1\n3 4\n",
    "Pajek lists": "*vertices 4\n*Edgeslist\n3 1 2 4\n*ARCSLIST\n1 2\n4\n",
    "Pajek matrix": "*Vertices 4\n*Matrix\n0 1 1 0\n0 0 1 0\n0 0 0 1\n0 0 0 0\n",
    "Pajek project": '*Network x\n*Vertices 4\n*Arcs :1 "likes"\n1 2\n2 3\n*Arcs\n2: 3 1\n2: 3 4\n'
    "*Partition p\n*Vertices 4\n1\n1\n2\n2\n",
    "Pajek, labels repeat": '*Vertices 4\n1 "x"\n2 "x"\n*Edgeslist\n3 1 2 4\n1 2\n',
    "adjacency list": "1: 2 3\n2: 3\n3: 4\n4:\n",
    "GML, links repeat": "graph [ "
    + "".join(f"node [ id {i} ] " for i in range(1, 5))
    + "".join(f"edge [ source {a} target {b} ] " for a, b in [*PAW, (2, 1)])
    + "]",
}


@pytest.mark.parametrize("text", NUMBERED.values(), ids=NUMBERED)
def test_formats_with_numbered_nodes(read, text):
    network = read(text)
    assert links_of(network) == PAW
    assert network.labels.tolist() == [1, 2, 3, 4]


def _xml(node, edge):
    nodes = "".join(node.format(*pair) for pair in enumerate("abcd"))
    return nodes, "".join(edge.format(a - 1, b - 1) for a, b in PAW)


GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">'
NAMED = {
    "igraph's GraphML": GRAPHML
    + '<key id="v" for="node" attr.name="name" attr.type="string"/><graph edgedefault="undirected">'
    + "".join(
        _xml('<node id="n{}"><data key="v">{}</data></node>', '<edge source="n{}" target="n{}"/>')
    )
    + "</graph></graphml>",
    "yEd": GRAPHML
    + '<key for="node" id="d6" yfiles.type="nodegraphics"/><graph edgedefault="directed">'
    + "".join(
        _xml(
            '<node id="n{}"><data key="d6"><y:ShapeNode>'
            "<y:NodeLabel>{}</y:NodeLabel></y:ShapeNode></data></node>",
            '<edge source="n{}" target="n{}" directed="false"/>',
        )
    )
    + "</graph></graphml>",
    "graph-tool's GraphML": GRAPHML
    + '<key id="p" for="node" attr.name="_pos" attr.type="vector_float"/>'
    + '<key id="w" for="edge" attr.name="weight" attr.type="double"/>'
    + '<key id="name" for="node"/><graph edgedefault="undirected">'
    + "".join(
        _xml(
            '<node id="n{}"><data key="name">{}</data><data key="p">0x1p+0, 2</data></node>',
            '<edge source="n{}" target="n{}"><data key="w">0x1.8p+1</data></edge>',
        )
    )
    + "</graph></graphml>",
    "GEXF 1.3": '<?xml version=\'1.0\'?><gexf xmlns="http://gexf.net/1.3" version="1.3">'
    + '<graph mode="dynamic" timeformat="date" defaultedgetype="undirected">'
    + "<nodes>{}</nodes><edges>{}</edges></graph></gexf>".format(
        *_xml(
            '<node id="{}" label="{}" start="2020-01-01">'
            '<attvalues><attvalue for="x" value="1"/></attvalues></node>',
            '<edge source="{}" target="{}" type="directed"/>',
        )
    ),
    "igraph's GML": 'Creator "igraph"\nVersion 1\ngraph\n[\n'
    + "".join(
        _xml(
            'node\n[\nid {}\nname "{}"\nage NaN\n_pos "1, 2"\n]\n',
            "edge\n[\nsource {}\ntarget {}\n]\n",
        )
    )
    + "]\n",
    "Pajek": '*Vertices 4\n 1 "a" 0.1 0.2 ic Red\n 2 &#98;\n 4 "d"\n 3 "c"\n'
    "*Edgeslist\n3 1 2 4\n1 2\n",
    "matrix from pandas": ",a,b,c,d\na,0,1,1,0\nb,1,0,1,0\nc,1,1,0,1\nd,0,0,1,0\n",
    "matrix from Gephi": ";a;b;c;d\nb;;;0,5;\na;;1;1;\nc;;;;2\nd;;;;\n",
    "matrix from R": '"a" "b" "c" "d"\n"a" 0 1 1 0\n"b" 1 0 1 0\n"c" 1 1 0 1\n"d" 0 0 1 0\n',
    "matrix with a header": "a,b,c,d\n0,1,1,0\n1,0,1,0\n1,1,0,1\n0,0,1,0\n",
    "padded matrix": "Title,,,,,\n,a,b,c,d,\na,0,1,1,0,\nb,1,0,1,0,\nc,1,1,0,1,\nd,0,0,1,0,\n",
    "matrix with a title": "Who likes whom\n,a,b,c,d\na,0,1,1,0\nb,1,0,1,0\nc,1,1,0,1\nd,0,0,1,0\n",
}


@pytest.mark.parametrize("text", NAMED.values(), ids=NAMED)
def test_formats_with_named_nodes(read, text):
    network = read(text)
    assert links_of(network) == NAMED_PAW
    assert network.n_nodes == 4


XML_NODES = '<node id="a"/><node id="b"/><node id="c"/>'
# The second link is in line 4.
WEIGHTED = {
    "Pajek": "*Vertices 3\n*Edges\n1 2 5\n2 3 WEIGHT\n",
    "Pajek matrix": "*Vertices 3\n*Matrix\n0 5 0\n0 0 WEIGHT\n0 0 0\n",
    "Matrix Market": "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 5\n2 3 WEIGHT\n",
    "GraphML": f'{GRAPHML}<key id="w" for="edge" attr.name="weight" attr.type="double"/>\n'
    f'<graph>{XML_NODES}\n<edge source="b" target="c"><data key="w">5</data></edge>\n'
    '<edge source="a" target="b"><data key="w">WEIGHT</data></edge></graph></graphml>',
    "GEXF": f'<gexf><graph><nodes>{XML_NODES}</nodes>\n<edges>\n<edge source="b" target="c"/>\n'
    '<edge source="a" target="b" weight="WEIGHT"/></edges></graph></gexf>',
    "GML": "graph [ node [ id 1 value 7 ] node [ id 2 ] node [ id 3 ]\n\n"
    'edge [ source 2 target 3 value 5 ]\nedge [ source 1 target 2 value "WEIGHT" ] ]',
    "JSON": '{"nodes": [{"id": 1}, {"id": 2}, {"id": 3}],\n"links": [\n'
    '{"source": 2, "target": 3, "weight": 5},\n{"weight": "WEIGHT", "source": 1, "target": 2}]}',
}


@pytest.mark.parametrize("bad", ["-2", "NaN", "many", "3x"])
@pytest.mark.parametrize("name", WEIGHTED)
def test_a_bad_weight_names_its_line_when_weights_are_used(read, name, bad):
    network = read(WEIGHTED[name].replace("WEIGHT", bad))
    assert network.n_edges == 2
    with pytest.raises(sl.InputError, match=r"^line 4 has "):
        network.read_as(weights="strength")


@pytest.mark.parametrize("name", [name for name in WEIGHTED if "Pajek" not in name])
def test_a_blank_weight_names_its_line(read, name):
    with pytest.raises(sl.InputError, match=r"[Ll]ine 4"):
        read(WEIGHTED[name].replace("WEIGHT", ""), weights="strength")


def test_a_suffix_names_the_format_of_a_file_that_declares_none(tmp_path):
    with pytest.raises(sl.InputError, match="not valid GML"):
        sl.read_network(saved(tmp_path, "node [\nid 1\nid 2\n", "cut.gml"))
    assert sl.read_network(saved(tmp_path, NAMED["Pajek"], "misnamed.gml")).n_nodes == 4


def test_labels_choose_what_names_the_nodes(read):
    assert read(NAMED["GEXF 1.3"], labels="id").labels.tolist() == [0, 1, 2, 3]
    assert read(NAMED["Pajek"], labels="id").labels.tolist() == [1, 2, 3, 4]
    with pytest.raises(sl.InputError, match="did you mean 'name'"):
        read(NAMED["igraph's GraphML"], labels="nam")
    with pytest.raises(sl.InputError, match="repeated or missing"):
        read(NAMED["igraph's GML"], labels="age")


def test_a_bare_matrix_counts_from_zero(read):
    graph, file = nx.wheel_graph(9), io.StringIO()
    np.savetxt(file, nx.to_numpy_array(graph))
    assert links_of(read(file.getvalue())) == links(*graph.edges)


def test_an_adjacency_list_is_asked_about(read, tmp_path):
    rows = "a b c\nb c\nc d\nd\ne\n"
    with pytest.raises(sl.InputError, match='format="adjlist"'):
        read(rows)
    for network in (
        read(rows, format="adjlist"),
        sl.read_network(saved(tmp_path, rows, "x.ADJLIST")),
    ):
        assert (links_of(network), network.n_nodes) == (NAMED_PAW, 5)


def test_a_rectangular_matrix_is_bipartite(read):
    network = read("%%MatrixMarket matrix coordinate pattern general\n1 2 2\n1 1\n1 2\n")
    assert links_of(network) == links(("L1", "R1"), ("L1", "R2"))


def test_a_two_mode_pajek_matrix(read):
    assert links_of(read("*Vertices 3 1\n*Matrix\n1 1\n")) == links((1, 2), (1, 3))


def _zipped(*names):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in names:
            archive.writestr(name, "1 2\n")
    return file.getvalue()


def _tarred():
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:bz2") as archive:
        archive.addfile(tarfile.TarInfo("out.paw"))
    return file.getvalue()


BANNER = "%%MatrixMarket matrix coordinate pattern general\n"
REFUSED = {
    "empty": (" \n", "is empty"),
    "Latin-1": ("São,bo\n".encode("latin-1"), "not UTF-8"),
    "UTF-16": ("ann,bo\n".encode("utf-16"), "not UTF-8"),
    "UTF-16 with no mark": ("ann,bo\n".encode("utf-16-le"), "not UTF-8"),
    "OpenDocument": (_zipped("mimetype", "opendocument"), "Save it as .xlsx or CSV"),
    "zip": (_zipped("a.csv", "b.csv"), "holds 'a.csv', 'b.csv'"),
    "tar": (_tarred(), "archive"),
    "gzip cut short": (gzip.compress(b"1 2\n" * 99)[:-9], "cannot be read: Compressed file ended"),
    "JSON": ('{"rows": []}', "JSON is not a network"),
    "DOT": ("digraph G {\na -> b\n}", "DOT"),
    "multiline": ("# GMT\n0 1\n1 {'weight': 2}\n1 0\n", "multiline adjacency list"),
    "web page": ("<!DOCTYPE html>\n<p>Not found", "web page"),
    "broken XML": (GRAPHML + "<graph>", "not valid GraphML"),
    "XML entities": ('<!DOCTYPE g [<!ENTITY a "b">]>' + GRAPHML + "</graphml>", "entities"),
    "nested graphs": (
        GRAPHML + '<graph><node id="a"><graph></graph></node></graph></graphml>',
        "inside a node",
    ),
    "matrix cut short": (BANNER + "3 3 2\n1 2\n", "Expected another 1 lines"),
    "node 0": (BANNER + "3 3 1\n0 2\n", "Row index out of bounds"),
    "vast matrix": (BANNER + f"{10**12} {10**12} 1\n1 2\n", "claims 1,000,000,000,000 nodes"),
    "vast count of entries": (BANNER + f"3 3 {10**12}\n1 2\n", "promises"),
    "vast array": ("%%MatrixMarket matrix array real general\n9999999 9999999\n1\n", "promises"),
    "vast Pajek": (f"*Vertices {10**12}\n", "claims 1,000,000,000,000 nodes"),
    "Pajek vertex": ("*Vertices 2\n*Edges\n1 3\n", "names node 3"),
    "Pajek section": ("*Vertices 2\n*Links\n1 2\n", "not a section"),
    "distances": ("0 2 3\n2 0 4\n3 4 0\n", "every pair has a value"),
    "long line": ("1 2\n" + "x" * 2**22, "longer than the limit"),
    "short rows": (("1,2" + ",c" * 98 + "\n") * 200 + "1,2\n" * 50_000, "far shorter"),
    "many columns": ("1 " * 2000 + "\n" + "2 " * 2000, "2,000 columns"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_cause(read, name):
    with pytest.raises(sl.InputError, match=REFUSED[name][1]):
        read(REFUSED[name][0])


def test_a_gzip_that_expands_without_end_is_refused_early(read):
    with pytest.raises(sl.InputError, match="expands more than 100 times"):
        read(gzip.compress(b"1 2\n" * 2**20) * 2000)


def test_limits_on_size(read, monkeypatch):
    monkeypatch.setattr(markup, "MOST_MARKUP_BYTES", 100)
    with pytest.raises(sl.InputError, match="limit for GraphML"):
        read(NAMED["yEd"])
    monkeypatch.setattr(stored, "MOST_BYTES", 100)
    for file in (b"1 2\n" * 50, gzip.compress(b"1 2\n" * 50)):
        with pytest.raises(sl.InputError, match="more than 100 bytes"):
            read(file)


def test_a_missing_file(tmp_path):
    with pytest.raises(sl.InputError, match=r"absent\.csv: cannot be read: No such file"):
        sl.read_network(tmp_path / "absent.csv")
