"""Random network models, one family a file."""

from collections.abc import Callable

from spreadlab.tasks.graph.generators.barabasi_albert import ba
from spreadlab.tasks.graph.generators.erdos_renyi import er, rand
from spreadlab.tasks.graph.generators.mesh import mesh
from spreadlab.tasks.graph.generators.scale_free import sf
from spreadlab.tasks.graph.generators.small_world import sw
from spreadlab.tasks.graph.network import Network

MODELS: dict[str, Callable[..., Network]] = {
    "er": er,
    "ba": ba,
    "rand": rand,
    "mesh": mesh,
    "sw": sw,
    "sf": sf,
}
