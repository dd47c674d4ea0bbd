from pathlib import Path

import click

from spreadlab.tasks.errors import InputError


@click.command("init")
@click.argument("path", default="study.toml", type=click.Path(path_type=Path))
def command(path: Path) -> None:
    """Write a commented study file to start from."""
    template = Path(__file__).parents[1] / "studies" / "template.toml"
    try:
        with path.open("xb") as file:
            file.write(template.read_bytes())
    except FileExistsError:
        raise InputError(f"{path} exists already: give another name") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    click.echo(f"Wrote {path}. Edit it, then pass it to `spreadlab run`.", err=True)
