"""Reading the files that users have: networks, observations, scores and lists of nodes.

`stored` unpacks a file, `delimited` finds how a table is laid out in it, and `cells` reads its
columns. A table is read unasked only if it has one sensible reading; otherwise the user is asked.
"""

from spreadlab.io.files.formats import read_network
from spreadlab.io.files.node_table import lists_nodes, read_nodes, read_scores

__all__ = ["lists_nodes", "read_network", "read_nodes", "read_scores"]
