"""`spreadlab spreaders`."""

from pathlib import Path
from typing import Any

import click

from spreadlab.commands.options import output_options, reading_options


@click.command("spreaders")
@click.argument("network")
@click.option("-k", "--k", type=int, required=True, metavar="K", help="How many spreaders.")
@click.option(
    "--method",
    default="best_set",
    show_default=True,
    metavar="NAME",
    help="Or voterank, degree_discount, a ranking, FILE.py:FUNCTION, or a file of nodes.",
)
@click.option(
    "--spread",
    default="weighted_cascade",
    show_default=True,
    metavar="NAME",
    help="weighted_cascade, threshold or sir.",
)
@click.option(
    "--infection",
    type=float,
    metavar="CHANCE",
    help="Under sir, the chance to infect a neighbour in one step. "
    "[default: 1.5 times the epidemic threshold]",
)
@click.option(
    "--duration",
    type=int,
    metavar="STEPS",
    help="Under sir, how long a node stays infected. [default: 1]",
)
@click.option(
    "--runs", default=1000, show_default=True, metavar="N", help="Outbreaks that measure the reach."
)
@click.option("--seed", default=0, metavar="N", help="For the sampling, and a model's graph.")
@reading_options
@output_options
def command(
    network: str,
    k: int,
    method: str,
    spread: str,
    infection: float | None,
    duration: int | None,
    runs: int,
    seed: int,
    output_format: str | None,
    out: Path | None,
    **reading: Any,
) -> None:
    """Pick the nodes that together spread farthest.

    NETWORK is a file or a catalogue name. Each row gives the mean number of nodes that the
    spreaders so far reach, with its standard error, beside that of as many nodes of the highest
    degree.
    """
    from spreadlab.api.spreaders import spreaders
    from spreadlab.inputs.networks import as_network
    from spreadlab.io.output import check_destination, write_table

    check_destination(out, inputs=[network, method])
    graph = as_network(network, seed=seed, **reading)
    best = spreaders(
        graph,
        k,
        method,
        spread=spread,
        infection=infection,
        duration=duration,
        runs=runs,
        seed=seed,
    )
    write_table(best, output_format, out)
