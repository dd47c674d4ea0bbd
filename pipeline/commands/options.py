"""Options that the commands on one network share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _together(*decorators: Decorator) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


# A command collects these in `**reading`, and hands them to `as_network`.
reading_options = _together(
    click.option(
        "--columns",
        metavar="A,B",
        help="The columns of an edge list that hold a link's ends, by name or counted from 1.",
    ),
    click.option(
        "--network-format",
        "format",
        metavar="NAME",
        help="edgelist, adjlist, matrix, mtx, sif, npz, mat, graphml, gexf, gml, json or pajek. "
        "[default: by content or suffix]",
    ),
    click.option(
        "--labels",
        metavar="NAME",
        help="In GraphML, GEXF, GML, JSON or Pajek, what names the nodes: id, or an attribute.",
    ),
    click.option("--sheet", metavar="NAME", help="Of a workbook that has several."),
    click.option("--encoding", metavar="NAME", help="Of text that is not UTF-8, such as cp1252."),
    click.option(
        "--directed/--undirected",
        default=None,
        help="Whether a link leads only from its first end to its second. "
        "[default: if the file declares so]",
    ),
    click.option(
        "--weights",
        type=click.Choice(["strength", "length", "ignore"], case_sensitive=False),
        help="What a larger weight means: closer (strength), or farther (length).",
    ),
)

output_options = _together(
    click.option(
        "--format",
        "output_format",
        type=click.Choice(["table", "csv", "json"], case_sensitive=False),
        help="[default: by the suffix of --out, else table]",
    ),
    click.option(
        "--out",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Write to this file, and not to standard output.",
    ),
)

top_option = click.option(
    "--top",
    type=click.IntRange(min=0),
    metavar="N",
    help="Keep the best N nodes; 0 keeps all. [default: 10 in a table, else all]",
)


def _as_settings(
    context: click.Context, option: click.Parameter, given: list[str]
) -> dict[str, Any]:
    for each in given:
        if "=" not in each:
            raise click.BadParameter(f"write it as NAME=VALUE, not {each!r}")
    return {name: _as_value(text) for name, text in (each.split("=", 1) for each in given)}


def _as_value(text: str) -> Any:
    """A number, true or false where it reads as one."""
    try:
        return json.loads(text)
    except ValueError:
        return text


settings_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_as_settings,
    help="A setting of the method, such as damping=0.5. May be repeated.",
)
