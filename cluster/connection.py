"""What a run gets from a cluster of any kind."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from distributed import Client

Note = Callable[[str], None]


class ClusterError(RuntimeError):
    """The cluster cannot do the work. The message says why, and where to look."""


@dataclass(frozen=True)
class Connection:
    """Call `tend` about once a second: it raises ClusterError when no worker will ever serve."""

    client: "Client"
    dashboard: str | None
    tend: Callable[[], None]
