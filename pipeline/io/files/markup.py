"""GraphML, GEXF, GML and JSON, read by networkx once the dialects that it refuses are smoothed."""

import io
import json
import re
from copy import deepcopy
from itertools import product
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import networkx as nx
import numpy as np

from spreadlab.io.files.cells import in_node_order
from spreadlab.io.files.numerals import number_or_nan
from spreadlab.io.files.reading import Reading, line_of_match, weight_fault
from spreadlab.io.files.stored import Stored, parsing
from spreadlab.tasks.errors import InputError, unknown_name
from spreadlab.tasks.graph.network import Network

# networkx needs some twenty times a file's size in memory.
MOST_MARKUP_BYTES = 2**27

_XML_LINK, _GML_LINK = rb"<(?:\w+:)?edge\b", rb"\bedge(?=\s*\[)"
# networkx forgets the order of links, so a parser also gives the weights as the file lists them.
_Parsed = tuple[nx.Graph, list[Any]]


def read_markup(format: str, stored: Stored, labels: str | None) -> Reading:
    # XML declares its own encoding.
    is_xml = format in ("graphml", "gexf") and not stored.encoding
    content = stored.content if is_xml else stored.text().decode()
    name, parse, link_mark, usual = _FORMATS[format]
    if len(content) > MOST_MARKUP_BYTES:
        raise InputError(f"the limit for {name} is {MOST_MARKUP_BYTES:,} bytes. Use an edge list")
    with parsing(f"it is not valid {name}"):
        graph, weights = parse(content)
    if graph.is_multigraph():
        simple = nx.DiGraph(graph) if graph.is_directed() else nx.Graph(graph)
        graph = simple if simple.number_of_edges() == graph.number_of_edges() else graph
    # igraph and yEd invent the ids n0, n1 and so on. Other writers put the user's own there.
    if format == "graphml" and not all(re.fullmatch(r"n[0-9]+(::n[0-9]+)*", id) for id in graph):
        usual = []
    names, how = _names(graph, labels, usual)
    nodes, numbers = in_node_order(names)
    graph = nx.relabel_nodes(graph, dict(zip(graph, nodes[numbers].tolist(), strict=True)))
    held = nx.get_edge_attributes(graph, "weight") or nx.get_edge_attributes(graph, "value")
    graph.remove_edges_from([link for link, weight in held.items() if weight in (0, "0")])
    text = (content.encode() if isinstance(content, str) else content).replace(b"\0", b"").rstrip()
    numbers = np.array(list(map(number_or_nan, weights if held and b"\n" in text else [])))
    fault = weight_fault(numbers, lambda link: line_of_match(link_mark, text, link))
    return Reading(Network.from_networkx(graph, nodes, fault), name + how)


def _xml(content: bytes | str, namespace: str) -> Element:
    """The root, with the format's own elements in the one namespace that networkx looks for."""
    raw = content.encode() if isinstance(content, str) else content
    if b"<!ENTITY" in raw.replace(b"\0", b""):
        raise InputError("it defines XML entities, which can expand without end. Remove them")
    root = ElementTree.fromstring(content if content[-1:] == b"\0" else content.lstrip())
    own = root.tag[: root.tag.find("}") + 1]
    for element in root.iter():
        if not (name := element.tag.removeprefix(own)).startswith("{"):
            element.tag = f"{{{namespace}}}{name}"
    return root


def _with_one_kind_of_edge(root: Element, default: str, own: str) -> io.BytesIO:
    """networkx has no mixed graphs: beside arcs, a link with no direction becomes two arcs."""
    graph = root.findall("{*}graph")[0]
    edges = [(parent, edge) for parent in root.iter() for edge in parent.findall("{*}edge")]
    kinds = [edge.attrib.pop(own, graph.get(default)) in ("directed", "true") for _, edge in edges]
    graph.set(default, "directed" if any(kinds) else "undirected")
    for (parent, edge), one_way in zip(edges, kinds, strict=True) if any(kinds) else ():
        if not one_way and (tail := edge.attrib["source"]) != (head := edge.attrib["target"]):
            parent.append(back := deepcopy(edge))
            back.attrib.update(source=head, target=tail, id=f"{edge.get('id')} back")
    return io.BytesIO(ElementTree.tostring(root))


def _graphml(content: bytes | str) -> _Parsed:
    root = _xml(content, "http://graphml.graphdrawing.org/xmlns")
    groups = root.findall(".//{*}node[@yfiles.foldertype='group']")
    if len(root.findall(".//{*}graph")) > 1 + len(groups):
        raise InputError("it holds several graphs, or one inside a node. Save one, groups opened")
    # graph-tool has types of its own and writes floats in hexadecimal, and some keys have no name.
    for key in root.findall("{*}key"):
        if key.get("attr.type") not in ("boolean", "int", "long", "float", "double"):
            key.set("attr.type", "string")
        key.attrib.setdefault("attr.name", key.attrib["id"])
    for data in root.findall(".//{*}data"):
        if data.text and re.fullmatch(r"-?0x[0-9a-f.]+p[-+][0-9]+", data.text):
            data.text = repr(float.fromhex(data.text))
    keys = {key.get("attr.name"): key for key in root.findall("{*}key") if key.get("for") != "node"}
    key = keys.get("weight", keys.get("value", Element("key", id="no weight")))
    path, default = f"{{*}}data[@key={key.get('id')!r}]", key.findtext("{*}default")
    weights = [edge.findtext(path, default) for edge in root.findall(".//{*}edge")]
    for data in root.findall(f".//{{*}}edge/{path}"):
        if np.isnan(number_or_nan(data.text)):
            data.text, key.attrib["attr.type"] = "nan", "double"
    graph = nx.read_graphml(_with_one_kind_of_edge(root, "edgedefault", "directed"))
    for *_, attributes in graph.edges(data=True) if "weight" in graph.graph["edge_default"] else ():
        attributes.setdefault("weight", graph.graph["edge_default"]["weight"])
    return graph, weights


def _gexf(content: bytes | str) -> _Parsed:
    # The versions differ in nothing that matters here.
    root = _xml(content, "http://www.gexf.net/1.2draft")
    edges = root.findall(".//{*}edge") if root.findall(".//{*}edge[@weight]") else []
    weights = [number_or_nan(edge.get("weight", 1)) for edge in edges]
    for edge, weight in zip(edges, weights, strict=True):
        edge.set("weight", repr(weight))
    try:
        graph = nx.read_gexf(_with_one_kind_of_edge(root, "defaultedgetype", "type"))
    except (nx.NetworkXError, KeyError, TypeError, ValueError, RuntimeError):
        # It knows only some types of attribute and forms of time. The links need none of them.
        for element in root.iter():
            element[:] = [e for e in element if not re.search(r"}(att\w+s|spells)$", e.tag)]
            for name in ("start", "end", "timeformat"):
                element.attrib.pop(name, None)
        graph = nx.read_gexf(io.BytesIO(ElementTree.tostring(root)))
    return graph, weights


def _gml(text: str) -> _Parsed:
    # graph-tool's keys may start with an underscore, and igraph writes NaN and Inf.
    respelt = {"true": "1", "false": "0", "nan": "NAN", "inf": "INF", "_": "x_"}
    odd = r'(?i)"[^"]*"|(?<!\w)_|(?<=[ \t-])(nan|inf|true|false)\b'
    text = re.sub(odd, lambda found: respelt.get(found[0].lower(), found[0]), text)
    # Repeated links are an error unless the graph is declared to have them.
    source = re.sub(r"(?m)^[ \t]*multigraph +[01] *$", "", text)
    source = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", source, count=1)
    graph = nx.parse_gml(source.split("\n"), label=None)
    weight = "weight" if nx.get_edge_attributes(graph, "weight") else "value"
    links = re.split(_GML_LINK.decode(), text)[1:]
    found = (re.search(rf'\b{weight}\s+"?([^\s"\]]*)', link) for link in links)
    return graph, [each and each[1] for each in found]


def _node_link(text: str) -> _Parsed:
    """As networkx, D3 and Cytoscape write it. A link gives its nodes' ids, or else positions."""
    data = json.loads(text)
    data = data.get("elements", data) if isinstance(data, dict) else {}
    if "nodes" not in data or not {"links", "edges"} & set(data):
        raise InputError("this JSON is not a network with `nodes`, and `links` or `edges`")
    listed = data["nodes"], data["links" if "links" in data else "edges"]
    nodes, links = ([each.get("data", each) for each in part] for part in listed)
    nodes = [{"id": node.get("name", place)} | node for place, node in enumerate(nodes)]
    if not any(str(node["id"]).isdecimal() for node in nodes):
        for link, end in product(links, ("source", "target")):
            link[end] = nodes[link[end]]["id"] if isinstance(link[end], int) else link[end]
    plain = {"nodes": nodes, "edges": links, "directed": data.get("directed") is True}
    graph = nx.node_link_graph(plain, edges="edges")
    for stranger in list(graph)[len(nodes) :]:
        raise InputError(f"a link names the node {stranger!r}, which is not among its nodes")
    if len(graph) != len(nodes):
        raise InputError("two of its nodes have the same id")
    weight = "weight" if any("weight" in link for link in links) else "value"
    return graph, [link.get(weight) for link in links]


# Each format's name, its parser, what marks a link in its text, and what usually names its nodes.
_FORMATS: dict[str, tuple[str, Any, bytes, list[str]]] = {
    "graphml": ("GraphML", _graphml, _XML_LINK, ["name", "label"]),
    "gexf": ("GEXF", _gexf, _XML_LINK, ["label"]),
    "gml": ("GML", _gml, _GML_LINK, ["label", "name"]),
    "json": ("node-link JSON", _node_link, rb'"target"(?=\s*:)', []),
}


def _names(graph: nx.Graph, asked: str | None, usual: list[str]) -> tuple[list[str], str]:
    """By an attribute that tells all nodes apart, or else by their ids; and words that say so."""
    ids, how = [str(node) for node in graph], ""
    for attribute in usual if asked is None else [asked] * (asked != "id"):
        own = (value for _, value in graph.nodes(data=attribute, default=""))
        values = [str(int(v) if isinstance(v, float) and v % 1 == 0 else v).strip() for v in own]
        if all(values) and len(set(values)) == len(values):
            return values, "" if values == ids else f", named by {attribute}"
        if asked and not any(values):
            held = {key for _, attributes in graph.nodes(data=True) for key in attributes}
            raise unknown_name("attribute", asked, ["id", *sorted(held)])
        if asked:
            raise InputError(f"its nodes' {asked!r} is repeated or missing, so it cannot name them")
        if any(values):
            how = f", named by id since a {attribute} is repeated or missing"
    return ids, how
