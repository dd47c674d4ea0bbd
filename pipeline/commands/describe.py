"""`spreadlab describe`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spreadlab.commands.options import output_options, reading_options

if TYPE_CHECKING:
    import pandas as pd


@click.command("describe")
@click.argument("networks", metavar="NETWORK...", nargs=-1, required=True)
@reading_options
@click.option("--seed", default=0, help="For a network model.")
@output_options
def command(
    networks: tuple[str, ...],
    seed: int,
    output_format: str | None,
    out: Path | None,
    **reading: Any,
) -> None:
    """Give sizes, distances and clustering.

    Each NETWORK is a file, or a name such as email. A table has a column for each; CSV and JSON
    have a row for each.
    """
    import pandas as pd

    from spreadlab.api.describe import describe
    from spreadlab.io.output import check_destination, chosen_format, write_table

    check_destination(out, inputs=list(networks))
    columns = pd.DataFrame({name: describe(name, seed=seed, **reading) for name in networks})
    if chosen_format(output_format, out) == "table":
        write_table(_for_reading(columns), "table", out)
    else:
        write_table(columns.T.rename_axis("network"), output_format, out)


def _for_reading(columns: pd.DataFrame) -> pd.DataFrame:
    """The size of the sample is shown only if there was one."""
    if not columns.loc["sampled_sources"].any():
        columns = columns.drop("sampled_sources")
    return columns.rename(lambda name: name.replace("_", " ")).rename_axis("")
