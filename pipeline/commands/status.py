from pathlib import Path

import click


@click.command("status")
@click.argument("store", type=click.Path(path_type=Path))
def command(store: Path) -> None:
    """Show what a store has done and what is left, also during a run."""
    from spreadlab.api.status import status, totals

    counts = status(store)
    if counts.empty:
        click.echo("Nothing has been asked of this store yet.")
        return
    click.echo(counts.map("{:,}".format).to_string() + "\n")
    for what, total in totals(counts).iterrows():
        left = total["pending"] + total["failed"]
        click.echo(f"{what}: {total['done']:,} of {total['asked']:,} done, {left:,} left")
