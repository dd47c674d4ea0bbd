"""`spreadlab place`."""

from pathlib import Path
from typing import Any

import click

from spreadlab.commands.options import output_options, reading_options, settings_option


@click.command("place")
@click.argument("network")
@click.option("--budget", type=int, required=True, metavar="K", help="How many observers.")
@click.option(
    "--method",
    default="k_median",
    show_default=True,
    metavar="NAME",
    help="k_median, coverage, random, a ranking such as degree, or your own as FILE.py:FUNCTION.",
)
@settings_option
@click.option("--seed", default=0, help="Breaks ties, and draws a model's graph.")
@reading_options
@output_options
def command(
    network: str,
    budget: int,
    method: str,
    settings: dict[str, Any],
    seed: int,
    output_format: str | None,
    out: Path | None,
    **reading: Any,
) -> None:
    """Choose where to put observers.

    NETWORK is a file or a catalogue name. Each row gives the percentage of nodes within one link of
    the observers so far, and the mean distance to the nearest of them.
    """
    from spreadlab.api.place import place
    from spreadlab.io.output import check_destination, write_table

    check_destination(out, inputs=[network])
    observers = place(network, budget, {"name": method, **settings}, seed=seed, **reading)
    write_table(observers, output_format, out)
