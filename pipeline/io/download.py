"""Fetching one published file, which may come compressed or inside an archive."""

import gzip
import sys
import tarfile
import warnings
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from spreadlab.tasks.errors import InputError

_TIMEOUT_SECONDS = 20
# Far more than any of the files holds. What an archive has beyond it is not unpacked.
_MOST_BYTES = 64 * 2**20


def download(url: str, destination: Path) -> None:
    """Write the file at `url`, or the member of that archive which has the destination's name."""
    packed = destination.with_name("download")
    _fetch(url, packed)
    try:
        destination.write_bytes(_unpacked(packed, url, destination.name))
    except (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError("what arrived is not a whole archive") from error


def _fetch(url: str, destination: Path) -> None:
    import pooch
    import requests

    kind = pooch.DOIDownloader if url.startswith("doi:") else pooch.HTTPDownloader
    downloader = kind(progressbar=sys.stderr.isatty(), timeout=_TIMEOUT_SECONDS)
    try:
        with warnings.catch_warnings():
            # Any version will do, since the graph is verified.
            warnings.filterwarnings("ignore", "The Figshare DOI .* version")
            downloader(url, str(destination), None)
    except (requests.ConnectionError, requests.Timeout) as error:
        raise InputError("its server cannot be reached") from error
    except (requests.RequestException, ValueError, LookupError) as error:
        raise InputError(str(error)) from error


def _unpacked(packed: Path, url: str, name: str) -> bytes:
    """Only the member's bytes are read, so no path in an archive is ever written to."""
    if url.endswith(".zip"):
        with (
            zipfile.ZipFile(packed) as zipped,
            zipped.open(_member(zipped.namelist(), name)) as file,
        ):
            return file.read(_MOST_BYTES)
    if url.endswith(".tar.bz2"):
        with tarfile.open(packed) as tar:
            member = tar.extractfile(_member([each.name for each in tar if each.isfile()], name))
            assert member is not None
            return member.read(_MOST_BYTES)
    with gzip.open(packed) if url.endswith(".gz") else packed.open("rb") as stream:
        return stream.read(_MOST_BYTES)


def _member(members: list[str], name: str) -> str:
    for member in members:
        if PurePosixPath(member).name == name:
            return member
    raise InputError(f"the archive holds no {name}")
