"""The table of `walk_cover` against the ten in docs/how-it-works/competition-model.md.

Usage: python research/walk_cover.py [NETWORK ...]
"""

import sys

import spreadlab as sl
from spreadlab.tasks.influence.rankings import TWINS

NETWORKS = ["facebook", "osn", "california", "email", "ego-facebook", "sf", "mesh", "rand", "sw"]


def main() -> None:
    networks = sys.argv[1:] or NETWORKS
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
