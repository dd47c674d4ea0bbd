"""Reading the files that users have: networks, observations, scores and lists of nodes.

`text` gives a file's text, `sheet` finds how a table is laid out in it, and `table` reads the
cells. A file that could be read in two ways gets a message that names the option to settle it.
"""

from spreadlab.io.files.formats import read_network
from spreadlab.io.files.node_table import read_nodes, read_scores

__all__ = ["read_network", "read_nodes", "read_scores"]
