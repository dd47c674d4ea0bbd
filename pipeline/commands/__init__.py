"""The command line: a module a command. Each imports its heavy libraries when it runs."""

import atexit
import gc
from importlib import import_module
from typing import Any

import click

from spreadlab.tasks.errors import InputError, options_as_flags

_COMMANDS = ("run", "init", "status", "report", "locate", "rank", "spreaders", "place", "describe")


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        return import_module(f"{__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _BadInput(str(error)) from error
        except KeyboardInterrupt:
            raise SystemExit(130) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="spreadlab")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Locate the source of a spread, and benchmark influence rankings."""
    # Collecting garbage while libraries load, and again at exit, is a quarter of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    params = import_module(f"{__name__}.{ctx.invoked_subcommand}").command.params
    ctx.with_resource(options_as_flags({p.name: p.opts + p.secondary_opts for p in params}))
