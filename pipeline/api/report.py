"""A store's figures and tables as files, and as one page."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from spreadlab.api.open import open as open_store
from spreadlab.drawing.selection import with_all_axes
from spreadlab.kinds.registry import KINDS
from spreadlab.reporting import folder
from spreadlab.reporting.page import write_page
from spreadlab.reporting.parts import Remark, Section
from spreadlab.reporting.provenance import citations
from spreadlab.reporting.tallies import portions
from spreadlab.storage.results import Results
from spreadlab.storage.schema import WORST_FIRST
from spreadlab.storage.store import Location
from spreadlab.tasks.errors import InputError


def report(
    store: Location | xr.Dataset | Results, out: str | os.PathLike[str] | None = None
) -> Path:
    """Draw and tabulate results, as files and as one page.

    Args:
        store: a results store, to which a run may be writing. Or what `sweep`, `compete`, `run` or
            `open` returned, or a selection from it.
        out: a folder that is new, empty, or holds only an earlier report, which is replaced.
            By default it is NAME-report beside the store NAME.zarr, or else results-report here.

    Returns:
        The path of the page.

    Raises:
        InputError: if these are no results, or the folder holds anything else.

    Example:
        >>> import spreadlab as sl
        >>> ds = sl.sweep("er", seeds=3, client="serial", progress=False)
        >>> with tempfile.TemporaryDirectory() as empty:
        ...     report(ds, empty).name
        'index.html'
    """
    if isinstance(store, xr.Dataset | Results):
        path, kept, groups = Path("results").resolve(), None, _as_results(store)
    else:
        path = kept = Path(store).expanduser().resolve()
        groups = open_store(store)
    out = path.with_name(f"{path.stem}-report") if out is None else Path(out).expanduser()
    folder.check(out, kept)
    kinds = {name: KINDS[ds.attrs["kind"]] for name, ds in groups.items()}
    sections: list[Section] = [
        section if name == kind.name else _in_chapter(section, name)
        for name, kind in kinds.items()
        for section in kind.sections(groups[name])
    ]
    cited = {what: paper for kind in kinds.values() for what, paper in kind.citations.items()}
    cited |= citations(groups)
    with tempfile.TemporaryDirectory() as draft:
        page = write_page(Path(draft), path.name, sections, groups, _totals(groups), cited)
        folder.replace(out, Path(draft), kept)
    return out / page.name


def _in_chapter(section: Section, name: str) -> Section:
    parts = [
        part if isinstance(part, Remark) else replace(part, name=f"{name}-{part.name}")
        for part in section.parts
    ]
    return replace(section, chapter=f"{section.chapter}: {name}", parts=parts)


def _as_results(given: xr.Dataset | Results) -> Results:
    groups = given if isinstance(given, Results) else {given.attrs.get("kind"): given}
    for ds in groups.values():
        kind = KINDS.get(ds.attrs.get("kind", ""))
        if not kind or not {kind.tables[0].state, kind.tables[0].trial} <= set(ds.variables):
            raise InputError("a report needs the trials that a study returned, or some of them")
    return Results({str(name): with_all_axes(ds) for name, ds in groups.items()})


def _totals(groups: Results) -> pd.DataFrame:
    """How much is done."""
    rows = {}
    for name, ds in groups.items():
        kind = KINDS[ds.attrs["kind"]]
        for table in (table for table in kind.tables if table.state in ds):
            states, counts = ds[table.state].rename("state"), np.zeros(len(WORST_FIRST), int)
            for _, portion in portions(states.to_dataset(), table.trial, ["network"]):
                state = portion.state.transpose(..., table.dims[-1], missing_dims="ignore").values
                counts += table.count_by_state(state)
            pending, failed, unreachable, done = counts
            what = table.counts if name == kind.name else f"{table.counts} of {name}"
            rows[what] = counts.sum(), done, pending, failed, unreachable
    frame = pd.DataFrame(rows, ["asked", "done", "pending", "failed", "unreachable"]).T
    return frame[frame.asked > 0]
