"""The folder that a report goes in. Only files that a report wrote are ever replaced."""

import hashlib
import shutil
from pathlib import Path

from spreadlab.io.output import writing
from spreadlab.tasks.errors import InputError

# Lists each file with its digest, in the format of sha256sum.
_RECEIPT = ".spreadlab-report"
# File browsers leave these in any folder that they show.
_LITTER = {".DS_Store", "Thumbs.db"}


def check(out: Path, store: Path | None) -> None:
    """Refuse a folder with anything in it but an earlier report, just as that was written."""
    advice = "Choose a new or empty folder for the report"
    if store and out.resolve().is_relative_to(store):
        raise InputError(f"{out} is in the store. {advice}")
    with writing(out):
        if out.exists() and not out.is_dir():
            raise InputError(f"{out} is a file. {advice}")
        receipt = out / _RECEIPT
        written = set(receipt.read_bytes().splitlines()) if receipt.is_file() else set()
        for path in out.rglob("*"):
            if not path.is_symlink() and (path.is_dir() or path.name in {_RECEIPT, *_LITTER}):
                continue
            if not (written and path.is_file() and _entry(path, out) in written):
                raise InputError(
                    f"{out} holds {path.relative_to(out)}, which a report did not write, or which "
                    f"was edited since. {advice}"
                )


def replace(out: Path, draft: Path, store: Path | None) -> None:
    """Put a finished draft in the place of any earlier report."""
    check(out, store)
    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
        for old in _files(out):
            old.unlink()
        # The receipt goes first, so that a report cut short is still known as one.
        (out / _RECEIPT).write_bytes(b"".join(_entry(new, draft) + b"\n" for new in _files(draft)))
        for new in _files(draft):
            destination = out / new.relative_to(draft)
            destination.parent.mkdir(exist_ok=True)
            try:
                shutil.copyfile(new, destination)
            except BaseException:
                # Half a file would not match the receipt.
                destination.unlink(missing_ok=True)
                raise


def _files(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.name not in {_RECEIPT, *_LITTER})
    return sorted(path for path in found if path.is_file())


def _entry(path: Path, folder: Path) -> bytes:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return f"{digest}  {path.relative_to(folder).as_posix()}".encode(errors="replace")
