"""Writing a report's parts as files, and the page that shows them all."""

import base64
import gc
import re
from contextlib import ExitStack
from datetime import UTC, datetime
from importlib.metadata import version
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from matplotlib import rcParams
from matplotlib.layout_engine import ConstrainedLayoutEngine

from spreadlab.drawing.selection import NothingToDraw
from spreadlab.drawing.style import styled
from spreadlab.io.output import write_table
from spreadlab.reporting.latex import latex_table
from spreadlab.reporting.parts import Part, Picture, Remark, ReportTable, Section
from spreadlab.reporting.provenance import origins
from spreadlab.storage.results import Results
from spreadlab.tasks.progress import steps, watched

_PIXELS_AN_INCH = 125
_LONGEST_NAME = 80


def write_page(
    folder: Path,
    title: str,
    sections: list[Section],
    groups: Results,
    totals: pd.DataFrame,
    citations: dict[str, str],
) -> Path:
    """Fill an empty folder. `totals` count each kind of work by its state."""
    shown: list[list[dict[str, Any]]] = [[] for _ in sections]
    parts = [(number, part) for number, each in enumerate(sections) for part in each.parts]
    with watched(), ExitStack() as stack:
        # Each figure leaves cycles to collect, and each collection would search all the libraries.
        gc.freeze()
        stack.callback(gc.unfreeze)
        for number, part in steps(parts, "figures and tables"):
            if view := _write(part, folder):
                shown[number].append(view)

    contents: dict[str, list[tuple[Section, Any]]] = {}
    for section, views in zip(sections, shown, strict=True):
        if views:
            contents.setdefault(section.chapter, []).append((section, views))
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string((files(__package__) / "page.html").read_text("utf-8"))
    html = template.render(
        title=title,
        made=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        version=version("spreadlab"),
        contents=contents,
        totals=totals.to_dict("index"),
        origins={name: list(origins(ds)) for name, ds in groups.items()},
        citations=citations,
    )
    page = folder / "index.html"
    page.write_text(html, "utf-8")
    return page


def _write(part: Part, folder: Path) -> dict[str, Any] | None:
    """Write a part's files, and return what the page needs; None if it has nothing to show."""
    if isinstance(part, Remark):
        return {"caption": part.text, "files": {}}
    return _write_picture(part, folder) if isinstance(part, Picture) else _write_table(part, folder)


def _write_picture(picture: Picture, folder: Path) -> dict[str, Any] | None:
    try:
        figure = picture.draw()
    except NothingToDraw:
        return None
    png, pdf = _unused(folder, "figures", picture.name, "png", "pdf")
    # Laid out once for both formats. Saving would first draw it all, to lay it out again.
    with styled():
        figure.set_dpi(rcParams["savefig.dpi"])
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)
    figure.savefig(folder / png)
    figure.savefig(folder / pdf, metadata={"CreationDate": None})
    return {
        "caption": picture.caption,
        "files": {"PNG": png, "PDF": pdf},
        "image": base64.b64encode((folder / png).read_bytes()).decode(),
        "size": (figure.get_size_inches() * _PIXELS_AN_INCH).round().astype(int),
    }


def _write_table(table: ReportTable, folder: Path) -> dict[str, Any] | None:
    if table.data.empty:
        return None
    csv, tex = _unused(folder, "tables", table.name, "csv", "tex")
    write_table(table.data, "csv", folder / csv)
    if (shown := table.shown) is None:
        return {"caption": table.caption, "files": {"CSV": csv}}
    bold = pd.DataFrame(False, shown.index, shown.columns) if table.bold is None else table.bold
    caption = f"{table.caption} {table.bold_means}".strip()
    (folder / tex).write_text(latex_table(shown, bold, caption), "utf-8")
    return {
        "caption": caption,
        "files": {"CSV": csv, "LaTeX": tex},
        "heading": (shown.index.names, shown.columns),
        "rows": [
            (labels, list(zip(cells, marks, strict=True)))
            for labels, cells, marks in zip(
                shown.index.to_frame().values, shown.values, bold.values, strict=True
            )
        ],
    }


def _unused(folder: Path, kind: str, name: str, *suffixes: str) -> list[str]:
    """Relative paths that are safe whatever labels the name holds, on any file system."""
    (folder / kind).mkdir(exist_ok=True)
    safe = re.sub(r"(?:[^a-z0-9_.]|(?<!\d)\.|\.(?!\d))+", "-", name.lower())[:_LONGEST_NAME]
    stems = (safe.strip("-") + (f"-{number}" if number > 1 else "") for number in count(1))
    stem = next(stem for stem in stems if not (folder / kind / f"{stem}.{suffixes[0]}").exists())
    return [f"{kind}/{stem}.{suffix}" for suffix in suffixes]
