"""Locate the source of a spread and benchmark influence rankings, on Dask.

Names load on first use, so that importing the package loads neither Dask nor numba.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    # Studies
    "sweep": "api.sweep",
    "cell": "api.cell",
    "simulate": "api.simulate",
    "compete": "api.compete",
    "replay": "api.replay",
    "influence": "api.influence",
    "run": "api.run",
    "start": "api.run",
    # Their results
    "open": "api.open",
    "status": "api.status",
    "summarize": "kinds.localization.summary",
    "standings": "kinds.competition.summary",
    "head_to_head": "kinds.competition.summary",
    "separation": "kinds.competition.summary",
    "fingerprints": "kinds.competition.summary",
    "scorecard": "kinds.influence.summary",
    "report": "api.report",
    # One network
    "read_network": "api.read_network",
    "locate": "api.locate",
    "centrality": "api.centrality",
    "spreaders": "api.spreaders",
    "describe": "api.describe",
    "place": "api.place",
    # Types and constants
    "Network": "tasks.graph.network",
    "State": "storage.schema",
    "TEN": "tasks.influence.rankings",
    "InputError": "tasks.errors",
    "Unreachable": "tasks.errors",
    "DamagedStore": "storage.group",
    "ClusterError": "cluster",
    "FailedResultsWarning": "engine.runs",
}

__all__ = sorted([*_HOMES, "plot"])


def __getattr__(name: str) -> Any:
    if name == "plot":
        return import_module("spreadlab.plot")
    if name not in _HOMES:
        raise AttributeError(f"module 'spreadlab' has no attribute {name!r}")
    return getattr(import_module(f"spreadlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
