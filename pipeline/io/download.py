"""Fetching one published file, which may come compressed or inside an archive."""

import gzip
import sys
import tarfile
import warnings
import zipfile
import zlib
from pathlib import Path

from spreadlab.tasks.errors import InputError

_TIMEOUT_SECONDS = 20
# Far more than any of the files holds.
_MOST_BYTES = 64 * 2**20


def download(url: str, name: str, folder: Path) -> Path:
    """Fetch `url` into the empty `folder`, and give the file `name` that it is or holds."""
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    kind = pooch.DOIDownloader if url.startswith("doi:") else pooch.HTTPDownloader
    downloader = kind(progressbar=sys.stderr.isatty(), timeout=_TIMEOUT_SECONDS)
    packed = folder / "download"
    try:
        with warnings.catch_warnings():
            # Any version will do, since the graph is verified.
            warnings.filterwarnings("ignore", "The Figshare DOI .* version")
            downloader(url, str(packed), None)
        if url.endswith(".zip"):
            pooch.Unzip()(str(packed), "download", None)
        elif url.endswith(".gz"):
            pooch.Decompress("gzip", name)(str(packed), "download", None)
        elif url.endswith(".tar.bz2"):
            _untar(packed, name)
        else:
            packed.rename(folder / name)
    except (requests.ConnectionError, requests.Timeout) as error:
        raise InputError("its server cannot be reached") from error
    except (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError("what arrived is not a whole archive") from error
    except (requests.RequestException, ValueError, LookupError) as error:
        raise InputError(str(error)) from error
    for path in folder.rglob(name):
        return path
    raise InputError(f"the archive holds no {name}")


def _untar(packed: Path, name: str) -> None:
    """On Python 3.11 `pooch.Untar` writes wherever a member's path says, "../" included."""
    with tarfile.open(packed) as tar:
        for member in tar:
            content = tar.extractfile(member) if member.isfile() else None
            if content and Path(member.name).name == name:
                packed.with_name(name).write_bytes(content.read(_MOST_BYTES))
