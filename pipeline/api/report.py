"""A store's figures and tables as files, and as one page."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

from spreadlab.api.open import open as open_store
from spreadlab.api.status import status
from spreadlab.engine.status import totals
from spreadlab.kinds.table import KINDS
from spreadlab.reporting import folder
from spreadlab.reporting.page import write_page
from spreadlab.reporting.parts import Section
from spreadlab.reporting.provenance import citations
from spreadlab.storage.store import Location


def report(store: Location, out: str | os.PathLike[str] | None = None) -> Path:
    """Draw and tabulate all that a store holds so far, and return the path of the page.

    Args:
        store: a results store. A run may be writing to it.
        out: a folder that is new, empty, or holds only an earlier report, which is replaced.
            By default it is NAME-report, beside the store NAME.zarr.
    """
    # Counted first, so that the page of a growing store never claims more than it shows.
    counts = status(store)
    path = Path(store).expanduser().resolve()
    out = path.with_name(f"{path.stem}-report") if out is None else Path(out).expanduser()
    folder.check(out, path)
    halves = open_store(store)
    kinds = {name: KINDS[ds.attrs["kind"]] for name, ds in halves.items()}
    sections: list[Section] = [
        section if name == kind.name else replace(section, half=f"{section.half}: {name}")
        for name, kind in kinds.items()
        for section in kind.sections(halves[name])
    ]
    cited = {what: paper for kind in kinds.values() for what, paper in kind.citations.items()}
    cited |= citations(halves)
    with tempfile.TemporaryDirectory() as draft:
        page = write_page(Path(draft), path.name, sections, halves, totals(counts), cited)
        folder.replace(out, Path(draft), path)
    return out / page.name
