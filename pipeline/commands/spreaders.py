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
    network: str, method: str, output_format: str | None, out: Path | None, **settings: Any
) -> None:
    """Pick the nodes that together spread farthest.

    NETWORK is a file or a catalogue name. Each row gives the mean number of nodes that the
    spreaders so far reach, with its standard error, beside that of as many nodes of the highest
    degree.
    """
    from spreadlab.api.spreaders import spreaders
    from spreadlab.io.output import check_destination, write_table

    check_destination(out, inputs=[network, method])
    write_table(spreaders(network, method=method, **settings), output_format, out)
