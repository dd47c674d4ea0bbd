"""GraphML, GEXF and GML, read by networkx once the dialects that it refuses are smoothed over."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from spreadlab.io.files.reading import Reading, as_labels
from spreadlab.tasks.errors import InputError, unknown_name
from spreadlab.tasks.graph.convert import to_network

if TYPE_CHECKING:
    import networkx as nx

# networkx needs some twenty times a file's size in memory.
MOST_MARKUP_BYTES = 2**27

_GEXF_NAMESPACE = b'<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2"'


def read_graphml(text: bytes, labels: str | None) -> Reading:
    graph = _parsed("GraphML", _graphml, text)
    # igraph and yEd invent the ids n0, n1 and so on. Other writers put the user's own there.
    invented = all(re.fullmatch(r"n[0-9]+(::n[0-9]+)*", node) for node in graph)
    return _named(graph, "GraphML", labels, ["name", "label"] if invented else [])


def read_gexf(text: bytes, labels: str | None) -> Reading:
    return _named(_parsed("GEXF", _gexf, text), "GEXF", labels, ["label"])


def read_gml(text: bytes, labels: str | None) -> Reading:
    return _named(_parsed("GML", _gml, text), "GML", labels, ["label", "name"])


def _parsed(format: str, parse: Callable[[bytes], nx.Graph], text: bytes) -> nx.Graph:
    if len(text) > MOST_MARKUP_BYTES:
        raise InputError(
            f"the limit for {format} is {MOST_MARKUP_BYTES:,} bytes. Save it as an edge list"
        )
    if b"<!ENTITY" in text:
        raise InputError("it defines XML entities, which can expand without end. Remove them")
    try:
        with warnings.catch_warnings(action="ignore"):
            return parse(text)
    except InputError:
        raise
    except Exception as error:  # networkx lets whatever a bad file causes through.
        raise InputError(f"it is not valid {format}: {str(error)[:200]}") from None


def _as_xml(text: bytes) -> bytes:
    """Without a declaration, since the text is decoded already."""
    return re.sub(rb"\A\s*<\?xml[^>]*>", b"", text)


def _graphml(text: bytes) -> nx.Graph:
    import networkx as nx

    graphs = len(re.findall(rb"<graph[\s>]", text))
    if graphs > 1 + text.count(b'yfiles.foldertype="group"'):
        raise InputError(
            "it holds several graphs, or one inside a node. Save one by itself, with groups opened"
        )
    # graph-tool has types of its own, and some writers give a key no name.
    text = re.sub(rb"<key\s[^>]*>", _plain_key, _as_xml(text))
    # graph-tool writes floats in hexadecimal.
    hexadecimal = rb">(-?0x[0-9a-f.]+p[-+][0-9]+)<"
    text = re.sub(hexadecimal, lambda found: b">%r<" % float.fromhex(found[1].decode()), text)
    return nx.read_graphml(io.BytesIO(_one_kind_of_edge(text, b"directed")))


def _plain_key(key: re.Match[bytes]) -> bytes:
    known = rb"""attr\.type=["'](?!(boolean|int|long|float|double|string)["'])[^"']*["']"""
    plain = re.sub(known, b'attr.type="string"', key[0])
    if b"attr.name" in plain or b"yfiles.type" in plain:
        return plain
    return re.sub(rb"""\sid=("[^"]*"|'[^']*')""", rb" id=\1 attr.name=\1", plain)


def _gexf(text: bytes) -> nx.Graph:
    import networkx as nx

    # The versions differ in nothing that matters here.
    root = re.search(rb"<gexf[^>]*(?=>)", text)
    others = re.sub(rb"""\s(xmlns|version)=("[^"]*"|'[^']*')""", b"", root[0][5:]) if root else b""
    text = re.sub(rb"<gexf[^>]*(?=>)", lambda _: _GEXF_NAMESPACE + others, _as_xml(text), count=1)
    text = _one_kind_of_edge(text, b"type")
    try:
        return nx.read_gexf(io.BytesIO(text))
    except (nx.NetworkXError, KeyError, TypeError, ValueError):
        # It knows only some types of attribute and forms of time. The links need none of them.
        extras = rb"<(attributes|attvalues|spells)\b[^>]*(?<!/)>.*?</\1>"
        text = re.sub(extras, b"", text, flags=re.DOTALL)
        return nx.read_gexf(io.BytesIO(re.sub(rb'\s(start|end|timeformat)="[^"]*"', b"", text)))


def _one_kind_of_edge(text: bytes, attribute: bytes) -> bytes:
    """networkx refuses an edge whose direction is not the graph's."""
    return re.sub(rb"(<edge\b[^>]*?)\s" + attribute + rb"""=["']\w*["']""", rb"\1", text)


def _gml(text: bytes) -> nx.Graph:
    import networkx as nx

    def smoothed(token: re.Match[str]) -> str:
        word = token[0]
        return word if word[0] == '"' else f"x{word}" if word[0] == "_" else word.upper()

    # graph-tool's keys may start with an underscore, and igraph writes NaN and Inf.
    source = re.sub(r'"[^"]*"|(?<!\w)_\w*|(?<=[ \t-])(NaN|Inf|nan|inf)\b', smoothed, text.decode())
    # Repeated links are an error unless the graph is declared to have them.
    source = re.sub(r"(?m)^[ \t]*multigraph +[01] *$", "", source)
    source = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", source, count=1)
    graph = nx.parse_gml(source.split("\n"), label=None)
    simple = nx.DiGraph(graph) if graph.is_directed() else nx.Graph(graph)
    return simple if simple.number_of_edges() == graph.number_of_edges() else graph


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
    renamed = nx.relabel_nodes(graph, dict(zip(graph, as_labels(names), strict=True)))
    return Reading(to_network(renamed), description)


def _as_text(value: Any) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return "" if value is None else str(int(value) if whole else value).strip()
