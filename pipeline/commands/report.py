from pathlib import Path

import click


@click.command("report")
@click.argument("store", type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="New, empty, or an earlier report.  [default: NAME-report, beside NAME.zarr]",
)
def command(store: Path, out: Path | None) -> None:
    """Make figures, tables and one HTML page from a store, finished or not."""
    from spreadlab.api.report import report

    click.echo(report(store, out))
