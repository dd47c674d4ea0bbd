"""`status`."""

import pandas as pd

from spreadlab.engine.status import counts_of
from spreadlab.storage.store import Location, Store


def status(store: Location) -> pd.DataFrame:
    """Count what a store has done and what is left, also during a run.

    Args:
        store: the path of a results store.

    Returns:
        A row for each kind of work and network, and for each locator where they differ. The
        columns are `asked`, `done`, `pending`, `failed` and `unreachable`.

    Raises:
        InputError: if there is no store at that path.
        DamagedStore: if a chunk is missing or unreadable. Every chunk is read.

    Example:
        ```python
        sl.status("results.zarr").loc["cells"]
        ```
    """
    return counts_of(Store.to_read(store), "locator")
