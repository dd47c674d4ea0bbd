"""`spreadlab rank`."""

from pathlib import Path
from typing import Any

import click

from spreadlab.commands.options import output_options, reading_options, settings_option, top_option


@click.command("rank")
@click.argument("network")
@click.option(
    "--method",
    default="degree",
    show_default=True,
    metavar="NAME",
    help="degree, closeness, betweenness, hits, pagerank, h_index, leaderrank, k_shell, clc, "
    "eigenvector, local_centrality, clusterrank, k_shell_distance, gravity, sir, weighted_cascade, "
    "threshold, random, or your own as FILE.py:FUNCTION.",
)
@settings_option
@reading_options
@click.option("--seed", default=0, help="For a network model, and for a ranking that draws.")
@top_option
@output_options
def command(
    network: str,
    method: str,
    settings: dict[str, Any],
    seed: int,
    top: int | None,
    output_format: str | None,
    out: Path | None,
    **reading: Any,
) -> None:
    """Rank the nodes as spreaders.

    NETWORK is a file, or a name such as osn. Higher scores are better. The CSV can enter a
    competition as a file of scores.
    """
    from spreadlab.api.centrality import best_first, centrality
    from spreadlab.io.output import check_destination, write_ranking

    check_destination(out, inputs=[network])
    scores = centrality(network, {"name": method, **settings}, seed=seed, **reading)
    write_ranking(best_first(scores), output_format, out, top)
