"""`spreadlab locate`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spreadlab.commands.options import output_options, reading_options, top_option

if TYPE_CHECKING:
    import pandas as pd

_FEWEST_ROWS, _MOST_ROWS = 10, 20


@click.command("locate")
@click.argument("network")
@click.argument("observations")
@click.option(
    "--method",
    default="robust",
    show_default=True,
    metavar="NAME",
    help="robust, pearson, lptva, gmla, trbs, effective_distance, earliest, jordan, "
    "rumor_centrality, netsleuth, or your own as FILE.py:FUNCTION.",
)
@click.option(
    "--account",
    type=click.Choice(["hops", "travel", "cascade"], case_sensitive=False),
    help="For robust: it spread hop by hop, by travel between populations, or as a cascade whose "
    "list is everyone reached. [default: whichever explains the reports]",
)
@click.option("--reverse", is_flag=True, help="It spread against the direction of the links.")
@click.option("--beta", type=float, help="If times count steps: a link's chance in each step.")
@click.option("--delay-mean", metavar="TIME", help="Or: the mean time that a link takes, as in 6h.")
@click.option("--delay-spread", metavar="TIME", help="The standard deviation of that time.")
@click.option(
    "--as-of",
    metavar="TIME",
    help="When those with an empty time had still not heard. [default: the latest time]",
)
@click.option("--timezone", metavar="ZONE", help="Of dates that state none, as in Europe/Warsaw.")
@click.option("--day-first/--month-first", default=None, help="How to read 01/02/2024.")
@click.option(
    "--confidence",
    default=0.9,
    show_default=True,
    help="For robust: mark the smallest set that holds the source with this probability.",
)
@click.option("--suspects", metavar="FILE", help="A list of the only nodes that can be the source.")
@click.option("--skip-unknown", is_flag=True, help="Leave out observers that the network lacks.")
@click.option("--keep-earliest", is_flag=True, help="Of several times for a node, take the first.")
@click.option(
    "--observation-columns",
    metavar="NODE,TIME",
    help="The columns of OBSERVATIONS to use, by name or counted from 1.",
)
@click.option("--observation-sheet", metavar="NAME", help="If OBSERVATIONS is a workbook.")
@click.option("--observation-encoding", metavar="NAME", help="[default: that of --encoding]")
@reading_options
@click.option("--seed", default=0, help="For a network model, and for your own method's rng.")
@top_option
@output_options
@click.option("--plot", metavar="FILE", help="Draw the top suspects in a PNG, SVG or PDF file.")
def command(
    network: str,
    observations: str,
    columns: str | None,
    format: str | None,
    labels: str | None,
    top: int | None,
    output_format: str | None,
    out: Path | None,
    **settings: Any,
) -> None:
    """Rank the nodes as the source of a spread.

    NETWORK is a file, or a name such as email. OBSERVATIONS is a table of nodes and the times at
    which they heard, as numbers or dates; an empty time means not reached yet, or unknown. It may
    also be a snapshot of who is infected now.

    The default method works out what direction and weights mean, unless options say.
    """
    from spreadlab.api.locate import locate, network_for
    from spreadlab.io.notes import note
    from spreadlab.io.output import check_destination, chosen_format, write_ranking

    for destination in (out, settings["plot"]):
        check_destination(destination, inputs=[network, observations, settings["suspects"]])
    reading = {name: settings.get(name) for name in ("seed", "directed", "weights", "encoding")}
    reading["sheet"] = settings.pop("sheet", None)
    graph = network_for(
        settings["method"], network, columns=columns, format=format, labels=labels, **reading
    )
    ranking = locate(graph, observations, **settings)

    as_table = chosen_format(output_format, out) == "table"
    if as_table:
        ranking = ranking[ranking["score"] > float("-inf")]
        if top is None and "in_set" in ranking:
            top = min(max(int(ranking["in_set"].sum()), _FEWEST_ROWS), _MOST_ROWS)
    level = f"{100 * settings['confidence']:g}%"
    write_ranking(_for_reading(ranking, level) if as_table else ranking, output_format, out, top)
    if conclusions := _conclusions(ranking, level, top):
        if as_table and out is None:
            click.echo(f"\n{conclusions}")
        else:
            note(conclusions)


def _for_reading(ranking: pd.DataFrame, level: str) -> pd.DataFrame:
    """A score that is the logarithm of the probability would add nothing."""
    from spreadlab.io.output import percent

    if "probability" not in ranking:
        return ranking
    shown = {
        "probability": [f"{percent(each):>11}" for each in ranking["probability"].tolist()],
        f"{level} set": ranking["in_set"].map({True: "yes", False: ""}),
    }
    return ranking[["rank"]].assign(**shown)


def _conclusions(ranking: pd.DataFrame, level: str, top: int | None) -> str:
    lines = []
    tied = int((ranking["rank"] == ranking["rank"].iloc[0]).sum())
    if tied > 1:
        lines.append(f"{tied:,} nodes tie for first place.")
    if "in_set" in ranking:
        size = int(ranking["in_set"].sum())
        nodes = "node" if size == 1 else f"{size:,} nodes"
        lines.append(
            f"The smallest set that holds the source with {level} confidence is the first {nodes}."
        )
        if top and top < size:
            lines.append(f"Give --top {size} to list them all.")
    return "\n".join(lines)
