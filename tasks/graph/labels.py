"""From the labels that a user gives to node numbers, and what a stray one may have meant."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np

from spreadlab.tasks.errors import InputError, listed
from spreadlab.tasks.graph.convert import is_matrix, to_network
from spreadlab.tasks.graph.network import Network

_MOST_COMPARED = 20_000


def find_nodes(network: Network, labels: Sequence[Any]) -> np.ndarray:
    """The number of each label, or −1. Another Unicode form, or 7.0 for 7, counts as found."""
    numbers = network.numbers_of(labels)
    for form in ("NFC", "NFD"):
        missed = np.flatnonzero(numbers < 0).tolist()
        texts = (re.sub(r"^(-?[0-9]+)\.0+$", r"\1", str(labels[row]).strip()) for row in missed)
        numbers[missed] = network.numbers_of(unicodedata.normalize(form, text) for text in texts)
    return numbers


def node_values(network: Network, values: Any, what: str, *, partial: bool = False) -> np.ndarray:
    """One float a node, from a sequence in node order or a dict or Series by label.

    With `partial`, nodes that a dict or Series leaves out get NaN; without, they are an error.
    """
    if type(values).__name__.endswith("DegreeView"):
        values = dict(values)
    if hasattr(values, "items"):
        return _by_label(network, list(values.items()), what, partial)
    floats = _floats(values, what)
    if floats.shape != (network.n_nodes,):
        raise InputError(
            f"{what} must give one number for each of the {network.n_nodes:,} nodes, "
            f"but gave {type(values).__name__} of shape {floats.shape}"
        )
    return floats


def same_nodes(network: Network, graph: Any, what: str) -> Network:
    """A graph's links on the nodes of `network`: by label, or by number for a matrix."""
    other = to_network(graph)
    numbers = find_nodes(network, other.labels.tolist())
    if is_matrix(graph) and other.n_nodes == network.n_nodes:
        numbers = np.arange(network.n_nodes)
    elif is_matrix(graph) or (numbers < 0).any():
        raise InputError(f"{what} must give a network on the same {network.n_nodes:,} nodes")
    if other.given is None:
        return network.with_edges(numbers[other.edges])
    arcs = other.arcs.renumbered(numbers)
    if is_matrix(graph):  # Its entries may be ones or strengths.
        arcs = arcs._replace(weights=None)
    return Network.from_edges(network.labels, arcs.tails, arcs.heads, given=arcs)


def _by_label(
    network: Network, items: list[tuple[Any, Any]], what: str, partial: bool
) -> np.ndarray:
    labels = [label for label, _ in items]
    numbers = find_nodes(network, labels)
    if (numbers < 0).any():
        strangers = [label for label, number in zip(labels, numbers, strict=True) if number < 0]
        raise InputError(f"{what} names nodes that are not in the network: {listed(strangers)}")
    return values_by_number(network, numbers, [value for _, value in items], what, partial)


def values_by_number(
    network: Network, numbers: np.ndarray, values: Any, what: str, partial: bool = False
) -> np.ndarray:
    """One float a node, from those of the nodes with these numbers."""
    counts = np.bincount(numbers, minlength=network.n_nodes)
    if (counts > 1).any():
        raise InputError(f"{what} names nodes twice: {listed(network.labels[counts > 1].tolist())}")
    if not partial and not counts.all():
        missing = network.labels[counts == 0].tolist()
        raise InputError(f"{what} is missing {len(missing):,} of the nodes: {listed(missing)}")
    floats = np.full(network.n_nodes, np.nan)
    floats[numbers] = _floats(values, what)
    return floats


def _floats(values: Any, what: str) -> np.ndarray:
    try:
        return np.array(values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must give numbers: {error}") from error


def strangers_listed(network: Network, strangers: list[Any], most: int = 5) -> str:
    """Labels that are not in the network, each with its near match, for a message."""
    strangers = list(dict.fromkeys(map(str, strangers)))
    known = {_loose(label): label for label in map(str, network.labels.tolist())}
    matches = {stranger: _near_match(stranger, known) for stranger in strangers[:most]}
    text = ", ".join(
        f"{stranger!r}" + (f" (did you mean {match!r}?)" if match else "")
        for stranger, match in matches.items()
    )
    if len(strangers) > most:
        text += f" and {len(strangers) - most:,} more"
    if not any(matches.values()):
        text += f". The network's nodes are {listed(network.labels.tolist(), 3)}"
    return text


def look_alikes(network: Network) -> tuple[str, str] | None:
    """Any two labels that differ only in case, accents, leading zeros or a last full stop."""
    seen: dict[str, str] = {}
    for label in network.labels[:_MOST_COMPARED].tolist() if network.labels.dtype == object else ():
        if (other := seen.setdefault(_loose(label), label)) != label:
            return other, label
    return None


def _loose(label: str) -> str:
    """Without case, accents, leading zeros and a last full stop."""
    if not label.isascii():
        label = unicodedata.normalize("NFKD", label)
        label = "".join(character for character in label if not unicodedata.combining(character))
    return label.casefold().lstrip("0+").rstrip(".")


def _near_match(stranger: str, known: dict[str, str]) -> str | None:
    loose = _loose(stranger)
    if loose in known:
        return known[loose]
    if loose.isdecimal() or len(loose) > 100:
        return None
    candidates = list(known)
    if len(candidates) > _MOST_COMPARED:
        candidates = [each for each in candidates if each[:2] == loose[:2]][:_MOST_COMPARED]
    return next((known[near] for near in get_close_matches(loose, candidates, n=1)), None)


def node_index(network: Network, nodes: np.ndarray | slice = slice(None)) -> Any:
    """The labels of some nodes, as results are indexed. A label that is a tuple stays whole."""
    import pandas as pd

    return pd.Index(network.labels[nodes], name="node", tupleize_cols=False)
