from pathlib import Path

import click

from spreadlab.studies import BUILT_IN, TEMPLATE
from spreadlab.tasks.errors import InputError


@click.command("init")
@click.argument("name", default="study.toml")
def command(name: str) -> None:
    """Write a commented study file to start from.

    NAME is its path. If it is the name of a built-in study, such as benchmark-locators, that study
    is copied to NAME.toml.
    """
    path = Path(f"{name}.toml" if name in BUILT_IN else name)
    try:
        with path.open("xb") as file:
            file.write(b"\n".join(each.read_bytes() for each in BUILT_IN.get(name, [TEMPLATE])))
    except FileExistsError:
        raise InputError(f"{path} exists already: move it, or give another name") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    click.echo(f"Wrote {path}. Edit it, then pass that file to `spreadlab run`.", err=True)
