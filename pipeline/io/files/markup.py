"""GraphML, GEXF, GML and JSON, read by networkx once the dialects that it refuses are smoothed."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Callable
from copy import deepcopy
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from spreadlab.io.files.cells import in_node_order
from spreadlab.io.files.reading import Reading
from spreadlab.io.files.stored import parsing
from spreadlab.tasks.errors import InputError, unknown_name
from spreadlab.tasks.graph.convert import to_network

if TYPE_CHECKING:
    import networkx as nx

# networkx needs some twenty times a file's size in memory.
MOST_MARKUP_BYTES = 2**27


def read_graphml(content: bytes | str, labels: str | None) -> Reading:
    graph = _parsed("GraphML", _graphml, content)
    # igraph and yEd invent the ids n0, n1 and so on. Other writers put the user's own there.
    invented = all(re.fullmatch(r"n[0-9]+(::n[0-9]+)*", node) for node in graph)
    return _named(graph, "GraphML", labels, ["name", "label"] if invented else [])


def read_gexf(content: bytes | str, labels: str | None) -> Reading:
    return _named(_parsed("GEXF", _gexf, content), "GEXF", labels, ["label"])


def read_gml(text: bytes, labels: str | None) -> Reading:
    return _named(_parsed("GML", _gml, text), "GML", labels, ["label", "name"])


def read_json(text: bytes, labels: str | None) -> Reading:
    return _named(_parsed("node-link JSON", _node_link, text), "node-link JSON", labels, [])


def _parsed(format: str, parse: Callable[[Any], nx.Graph], content: bytes | str) -> nx.Graph:
    import networkx as nx

    if len(content) > MOST_MARKUP_BYTES:
        raise InputError(
            f"the limit for {format} is {MOST_MARKUP_BYTES:,} bytes. Save it as an edge list"
        )
    with parsing(f"it is not valid {format}"):
        graph = parse(content)
    if not graph.is_multigraph():
        return graph
    simple = nx.DiGraph(graph) if graph.is_directed() else nx.Graph(graph)
    return simple if simple.number_of_edges() == graph.number_of_edges() else graph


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


def _one_kind_of_edge(root: Element, default: str, own: str) -> None:
    """networkx has no mixed graphs: beside arcs, a link with no direction becomes two arcs."""
    graph = root.findall("{*}graph")[0]
    edges = [(parent, edge) for parent in root.iter() for edge in parent.findall("{*}edge")]
    kinds = [edge.attrib.pop(own, graph.get(default)) in ("directed", "true") for _, edge in edges]
    graph.set(default, "directed" if any(kinds) else "undirected")
    for (parent, edge), one_way in zip(edges, kinds, strict=True) if any(kinds) else ():
        if not one_way and (tail := edge.attrib["source"]) != (head := edge.attrib["target"]):
            parent.append(back := deepcopy(edge))
            back.attrib.update(source=head, target=tail, id=f"{edge.get('id')} back")


def _graphml(content: bytes | str) -> nx.Graph:
    import networkx as nx

    root = _xml(content, "http://graphml.graphdrawing.org/xmlns")
    groups = root.findall(".//{*}node[@yfiles.foldertype='group']")
    if len(root.findall(".//{*}graph")) > 1 + len(groups):
        raise InputError(
            "it holds several graphs, or one inside a node. Save one by itself, with groups opened"
        )
    # graph-tool has types of its own and writes floats in hexadecimal, and some keys have no name.
    for key in root.findall("{*}key"):
        if key.get("attr.type") not in ("boolean", "int", "long", "float", "double"):
            key.set("attr.type", "string")
        key.attrib.setdefault("attr.name", key.attrib["id"])
    for data in root.findall(".//{*}data"):
        if data.text and re.fullmatch(r"-?0x[0-9a-f.]+p[-+][0-9]+", data.text):
            data.text = repr(float.fromhex(data.text))
    _one_kind_of_edge(root, "edgedefault", "directed")
    graph = nx.read_graphml(io.BytesIO(ElementTree.tostring(root)))
    return _with_default_weight(graph, graph.graph["edge_default"].get("weight"))


def _gexf(content: bytes | str) -> nx.Graph:
    import networkx as nx

    # The versions differ in nothing that matters here.
    root = _xml(content, "http://www.gexf.net/1.2draft")
    _one_kind_of_edge(root, "defaultedgetype", "type")
    try:
        graph = nx.read_gexf(io.BytesIO(ElementTree.tostring(root)))
    except (nx.NetworkXError, KeyError, TypeError, ValueError, RuntimeError):
        # It knows only some types of attribute and forms of time. The links need none of them.
        for element in root.iter():
            element[:] = [e for e in element if not re.search(r"}(att\w+s|spells)$", e.tag)]
            for name in ("start", "end", "timeformat"):
                element.attrib.pop(name, None)
        graph = nx.read_gexf(io.BytesIO(ElementTree.tostring(root)))
    return _with_default_weight(graph, 1.0 if nx.get_edge_attributes(graph, "weight") else None)


def _with_default_weight(graph: nx.Graph, weight: float | None) -> nx.Graph:
    for *_, attributes in graph.edges(data=True) if weight is not None else ():
        attributes.setdefault("weight", weight)
    return graph


def _gml(text: bytes) -> nx.Graph:
    import networkx as nx

    def smoothed(token: re.Match[str]) -> str:
        word = token[0]
        plain = {"true": "1", "false": "0"}.get(word.lower(), word.upper())
        return word if word[0] == '"' else f"x{word}" if word[0] == "_" else plain

    # graph-tool's keys may start with an underscore, and igraph writes NaN and Inf.
    odd = r'"[^"]*"|(?<!\w)_\w*|(?<=[ \t-])(NaN|Inf|nan|inf|[Tt]rue|[Ff]alse)\b'
    source = re.sub(odd, smoothed, text.decode())
    # Repeated links are an error unless the graph is declared to have them.
    source = re.sub(r"(?m)^[ \t]*multigraph +[01] *$", "", source)
    source = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", source, count=1)
    return nx.parse_gml(source.split("\n"), label=None)


def _node_link(text: bytes) -> nx.Graph:
    """As networkx, D3 and Cytoscape write it. A link gives its nodes' ids, or else positions."""
    import networkx as nx

    data = json.loads(text)
    data = data.get("elements", data) if isinstance(data, dict) else {}
    if "nodes" not in data or not {"links", "edges"} & set(data):
        raise InputError("this JSON is not a network with `nodes`, and `links` or `edges`")
    nodes, links = (
        [dict(each.get("data", each)) for each in listed]
        for listed in (data["nodes"], data["links" if "links" in data else "edges"])
    )
    ids = [node.pop("id", node.get("name", position)) for position, node in enumerate(nodes)]
    by_end = {str(id): str(id) for id in ids}
    if len(by_end) < len(ids):
        raise InputError("two of its nodes have the same id")
    ends = [link.pop(end) for link in links for end in ("source", "target")]
    if all(isinstance(id, str) for id in ids) and all(isinstance(end, int) for end in ends):
        by_position = {str(position): id for position, id in enumerate(ids)}
        by_end = by_end if set(map(str, ends)) <= set(by_end) else by_position
    for end in set(map(str, ends)) - set(by_end):
        raise InputError(f"a link names the node {end}, which is not among its nodes")
    graph = nx.MultiDiGraph() if data.get("directed") is True else nx.MultiGraph()
    graph.add_nodes_from(zip(map(str, ids), nodes, strict=True))
    ends = [by_end[str(end)] for end in ends]
    graph.add_edges_from(zip(ends[::2], ends[1::2], links, strict=True))
    return graph


def _named(graph: nx.Graph, format: str, asked: str | None, usual: list[str]) -> Reading:
    """Names the nodes by an attribute that tells them all apart, or else by their ids."""
    import networkx as nx

    ids = [str(node) for node in graph]
    names, description = ids, format
    for attribute in usual if asked is None else [asked] * (asked != "id"):
        values = [_as_text(value) for _, value in graph.nodes(data=attribute)]
        if all(values) and len(set(values)) == len(values):
            names = values
            description = format if names == ids else f"{format}, named by {attribute}"
            break
        if asked and not any(values):
            held = {key for _, attributes in graph.nodes(data=True) for key in attributes}
            raise unknown_name("attribute", asked, ["id", *sorted(held)])
        if asked:
            raise InputError(f"its nodes' {asked!r} is repeated or missing, so it cannot name them")
        if any(values):
            description = f"{format}, named by id since a {attribute} is repeated or missing"
    labels, numbers = in_node_order(names)
    renamed = nx.relabel_nodes(graph, dict(zip(graph, labels[numbers].tolist(), strict=True)))
    weight = "weight" if nx.get_edge_attributes(renamed, "weight") else "value"
    weights = nx.get_edge_attributes(renamed, weight)
    renamed.remove_edges_from([link for link, value in weights.items() if value in (0, "0")])
    return Reading(to_network(renamed), description)


def _as_text(value: Any) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return "" if value is None else str(int(value) if whole else value).strip()
