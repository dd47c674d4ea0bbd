"""Finding the nodes that a user names, and suggesting what a stray name may have meant."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np

from spreadlab.io.files.spreadsheets import unguarded
from spreadlab.tasks.errors import listed
from spreadlab.tasks.graph.network import Network

_MOST_COMPARED = 20_000


def find_nodes(network: Network, labels: Sequence[Any]) -> np.ndarray:
    """The number of each label, or −1. Forms that look the same, or 7.0 for 7, count as found."""
    numbers = network.numbers_of(labels)
    missed = np.flatnonzero(numbers < 0)
    plain = [_plain(labels[row]) for row in missed.tolist()]
    numbers[missed] = network.numbers_of(plain)
    if network.labels.dtype == object and (numbers < 0).any():
        by_plain = {_plain(label): node for node, label in enumerate(network.labels.tolist())}
        if len(by_plain) == network.n_nodes:
            numbers[missed] = [by_plain.get(label, -1) for label in plain]
    return numbers


def find_cells(network: Network, cells: list[str]) -> np.ndarray:
    """`find_nodes` for a column of a file, which may be one that spreadlab wrote."""
    numbers = find_nodes(network, unguarded(cells))
    missed = np.flatnonzero(numbers < 0)
    numbers[missed] = network.numbers_of(cells[row] for row in missed)
    return numbers


def _plain(label: Any) -> str:
    text = unicodedata.normalize("NFC", str(label).strip())
    return text.partition(".")[0] if re.fullmatch(r"-?[0-9]+\.0+", text) else text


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
    """Two labels that differ only in case, accents or leading zeros, if there are any."""
    seen: dict[str, str] = {}
    for label in network.labels[:_MOST_COMPARED].tolist() if network.labels.dtype == object else ():
        if (other := seen.setdefault(_loose(label), label)) != label:
            return other, label
    return None


def _loose(label: str) -> str:
    """Without case, accents and leading zeros."""
    if not label.isascii():
        label = unicodedata.normalize("NFKD", label)
        label = "".join(character for character in label if not unicodedata.combining(character))
    return label.casefold().lstrip("0+")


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
