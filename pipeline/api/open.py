"""`open`."""

from spreadlab.kinds.registry import KINDS
from spreadlab.storage.results import Results, dataset
from spreadlab.storage.store import Location, Store


def open(store: Location) -> Results:
    """Read all that a store holds. A run may be writing to it; later changes do not show.

    Args:
        store: the path of a results store, from this release or an earlier one.

    Returns:
        A Dataset for each group, by name and as attributes, with numeric axes in ascending order.
        Large ones stay compressed in memory, and are unpacked as they are used.

    Raises:
        InputError: if there is no store at that path.
        DamagedStore: if a chunk is missing or unreadable. Running the study again mends it.

    Example:
        ```python
        sl.open("results.zarr").localization.precision.sel(locator="gmla").mean("seed")
        ```
    """
    opened, results = Store.to_read(store), Results()
    by_kind = [
        name for kind in KINDS for name, each in opened.manifests.items() if each.kind == kind
    ]
    for name in dict.fromkeys([*by_kind, *opened.manifests]):
        ds, kind = dataset(opened.group(name)), KINDS.get(opened.manifests[name].kind)
        results[name] = kind.finished(ds) if kind else ds
    return results
