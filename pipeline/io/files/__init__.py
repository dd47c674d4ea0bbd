"""Reading the files that users have: networks, observations, scores and lists of nodes.

`stored` unpacks a file, `delimited` and `table` find the ways in which a table can lie in it, and
`cells` reads its columns. A table is read unasked only if one reading of it survives the checks.
"""

from spreadlab.io.files.formats import read_network
from spreadlab.io.files.node_table import lists_nodes, read_nodes, read_scores

__all__ = ["lists_nodes", "read_network", "read_nodes", "read_scores"]
