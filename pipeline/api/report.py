"""A store's figures and tables as files, and as one page."""

import os
import tempfile
from pathlib import Path

from spreadlab.kinds.competition import sections as competition
from spreadlab.kinds.localization import sections as localization
from spreadlab.reporting import folder
from spreadlab.reporting.page import write_page
from spreadlab.reporting.parts import Section
from spreadlab.storage import results
from spreadlab.storage.store import Location

_HALVES = {"localization": localization.sections, "competition": competition.sections}


def report(store: Location, out: str | os.PathLike[str] | None = None) -> Path:
    """Draw and tabulate all that a store holds so far, and return the path of the page.

    Args:
        store: a results store. A run may be writing to it.
        out: a folder that is new, empty, or holds only an earlier report, which is replaced.
            By default it is NAME-report, beside the store NAME.zarr.
    """
    # Counted first, so that the page of a growing store never claims more than it shows.
    counts = results.status(store)
    path = Path(store).expanduser().resolve()
    out = path.with_name(f"{path.stem}-report") if out is None else Path(out).expanduser()
    folder.check(out, path)
    halves = results.open(store)
    sections: list[Section] = [
        section for half, ds in halves.items() for section in _HALVES[half](ds)
    ]
    with tempfile.TemporaryDirectory() as draft:
        page = write_page(Path(draft), path.name, sections, halves, counts)
        folder.replace(out, Path(draft), path)
    return out / page.name
