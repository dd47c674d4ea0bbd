"""The tables of `walk_cover` against the ten in docs/how-it-works/competition-model.md.

Usage: python research/walk_cover.py [unseen]
"""

import sys

import networkx as nx

import spreadlab as sl
from spreadlab.tasks.influence.rankings import TWINS

NETWORKS = ["facebook", "osn", "california", "email", "ego-facebook", "sf", "mesh", "rand", "sw"]


def unseen() -> dict[str, nx.Graph]:
    """Made after the picker was finished, and tried once."""
    return {
        "geometric": nx.random_geometric_graph(3000, 0.033, seed=2027),
        "communities": nx.planted_partition_graph(30, 100, 0.08, 0.0005, seed=2027),
        "duplication": nx.duplication_divergence_graph(3000, 0.45, seed=2027),
    }


def main() -> None:
    networks = unseen() if sys.argv[1:] == ["unseen"] else NETWORKS
    results = sl.compete(networks, "walk_cover", challenger="walk_cover", repeats=30, sir_runs=0)
    duels = sl.head_to_head(results).sel(ranking="walk_cover", opponent=list(sl.TEN))
    table = duels.coverage.drop_sel(opponent=list(TWINS)).to_pandas()
    print("| network |", " | ".join(f"`{name}`" for name in table), "|")
    print("|---|" + "---:|" * table.shape[1])
    for network, row in table.iterrows():
        print(f"| `{network}` |", " | ".join(row.map("{:.1f}".format)), "|")
    wins, error = (duels.outcome == 1).sum().item(), duels.coverage_se.max().item()
    print(f"\nIt clearly wins {wins} of {duels.outcome.size}. The largest error is {error:.1f}.")


if __name__ == "__main__":
    main()
