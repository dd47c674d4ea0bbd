"""What a contest stores."""

from spreadlab.engine.audit import CHECKSUM
from spreadlab.storage.schema import Table, Variable

_OUTER = ("protocol", "network")

MATCHES = Table(
    "state",
    "matches",
    (*_OUTER, "ranking", "opponent", "priority", "repeat"),
    {
        "coverage": Variable("percent of all nodes that end on the ranking's side"),
        "target_coverage": Variable(
            "the same, of the target nodes (all nodes, if there is no target)"
        ),
        CHECKSUM: Variable(
            "of the ranking's scores, to notice edits", optional=True, internal=True
        ),
    },
    trial="repeat",
    outer=_OUTER,
    mirrored=True,
)
OVERLAPS = Table(
    "overlap_state",
    "overlaps",
    (*_OUTER, "ranking", "opponent", "top", "repeat"),
    {"overlap": Variable("share of the top nodes that the two rankings have in common")},
    trial="repeat",
    outer=_OUTER,
    mirrored=True,
)
EPIDEMICS = Table(
    "sir_state",
    "SIR runs",
    (*_OUTER, "ranking", "sir_run"),
    {
        "sir_time": Variable("step at which the epidemic stopped"),
        "sir_coverage": Variable("percent of the nodes recovered by then"),
        "sir_saturation": Variable("how many others random seeds infect, as a share of the hubs'"),
    },
    trial="sir_run",
    outer=_OUTER,
)
