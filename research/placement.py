"""What each way of placing observers gains: the table of docs/how-it-works/placement.md.

Usage: python research/placement.py [METHOD ...]
"""

import sys

import xarray as xr

import spreadlab as sl

NETWORKS = ["er", "ba", "facebook", "email", "california"]
PLACEMENTS = ["random", "degree", "betweenness", "coverage", "k_median"]
PAPER_METHODS = ["pearson", "gmla", "lptva"]
SEEDS = 300


def precision(placement: str, methods: list[str]) -> xr.DataArray:
    """By network, method and seed, as a mean over the settings."""
    results = sl.sweep(
        networks=NETWORKS,
        beta=[0.5, 0.95],
        r=[0.05, 0.1],
        modification="fluctuate",
        d_J=[0, 0.3],
        seeds=SEEDS,
        methods=methods,
        placement=placement,
    )
    return results.precision.mean(["beta", "r", "modification", "d_J"], skipna=False)


def main(methods: list[str]) -> None:
    trials = xr.concat([precision(placement, methods) for placement in PLACEMENTS], "placement")
    # A seed has the same graph, source and spread under every placement, so gains are paired.
    gains = trials[1:] - trials[0]
    print("| method | network | " + " | ".join(PLACEMENTS) + " |")
    print("|---|---|" + "---:|" * len(PLACEMENTS))
    for method in methods:
        for network in NETWORKS:
            row = {"locator": method, "network": network}
            cells = [f"{trials[0].sel(row).mean().item():.2f}"]
            cells += [f"{gain:+.2f}" for gain in gains.sel(row).mean("seed").values]
            print(f"| {method} | {network} | " + " | ".join(cells) + " |")
    error = gains.std("seed", ddof=1).max().item() / SEEDS**0.5
    print(f"\nThe largest standard error of a gain is {error:.3f}.")


if __name__ == "__main__":
    main(sys.argv[1:] or PAPER_METHODS)
