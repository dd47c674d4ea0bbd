import gzip
import io
import socket
import tarfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests

from spreadlab.io import datasets
from spreadlab.io.datasets import DATASETS, Copy, Dataset, Unavailable, load
from spreadlab.tasks.errors import InputError

EDGES = b"% sym unweighted\n1 2\n2 3\n3 1\n3 4\n"
TOY = Dataset("nobody", "", ("out.toy",), n_nodes=4, n_edges=4)


def tarred(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    monkeypatch.setattr(datasets, "cache_folder", lambda: folder)
    return folder


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Serves a file on loopback, and makes it the address of the network "toy"."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.delenv("SPREADLAB_DATA", raising=False)

    def publish(name, content, dataset=TOY):
        (site / name).write_bytes(content)
        url = f"http://127.0.0.1:{server.server_port}/{name}"
        monkeypatch.setitem(DATASETS, "toy", replace(dataset, url=url))
        return site / name

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield publish
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("toy.txt", EDGES),
        ("toy.txt.gz", gzip.compress(EDGES)),
        ("toy.zip", zipped({"readme.html": b"", "out.toy": EDGES})),
        ("toy.tar.bz2", tarred({"toy/README": b"", "toy/out.toy": EDGES})),
    ],
    ids=["plain", "gzip", "zip", "tar"],
)
def test_a_network_is_downloaded_once(publish, cache, name, content):
    published = publish(name, content)
    assert load("toy").labels.tolist() == [1, 2, 3, 4]
    published.unlink()
    assert load("toy").n_edges == 4
    assert list(cache.iterdir()) == [cache / "out.toy"]


def test_a_doi_is_looked_up_at_its_repository(publish, monkeypatch):
    def repository_of(doi, **options):
        assert doi == "10.6084/m9.figshare.7267433"
        return SimpleNamespace(download_url={"fb_friends.csv": url}.get)

    publish("12345", EDGES)
    url = DATASETS["toy"].url
    monkeypatch.setattr("pooch.downloaders.doi_to_repository", repository_of)
    monkeypatch.setitem(DATASETS, "toy", replace(TOY, url=DATASETS["facebook"].url))
    assert load("toy").n_edges == 4


def test_downloads_at_the_same_time_do_not_collide(publish, cache):
    publish("toy.txt", EDGES)
    with ThreadPoolExecutor(4) as pool:
        assert [network.n_edges for network in pool.map(load, ["toy"] * 4)] == [4] * 4
    assert list(cache.iterdir()) == [cache / "out.toy"]


@pytest.mark.parametrize(("name", "pack"), [("toy.zip", zipped), ("toy.tar.bz2", tarred)])
def test_an_archives_paths_are_not_written_to(publish, cache, tmp_path, name, pack):
    published = publish(name, pack({"../../stray": b"", "../../out.toy": EDGES}))
    load("toy")
    assert set(filter(Path.is_file, tmp_path.rglob("*"))) == {published, cache / "out.toy"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("toy.txt", EDGES[:-4], "3 nodes and 3 links, not 4 and 4"),
        ("toy.txt", b"", "could not download"),
        ("toy.txt.gz", gzip.compress(EDGES)[:-12], "not a whole archive"),
        ("toy.txt.gz", b"<html>Moved</html>", "not a whole archive"),
        ("toy.zip", b"<html>Moved</html>", "not a whole archive"),
        ("toy.tar.bz2", tarred({"out.toy": EDGES})[:-30], "not a whole archive"),
        ("toy.tar.bz2", tarred({"other": EDGES}), "holds no out.toy"),
    ],
    ids=["short", "empty", "cut gzip", "not gzip", "not zip", "cut tar", "other member"],
)
def test_a_bad_download_is_not_kept(publish, cache, name, content, cause):
    publish(name, content)
    with pytest.raises(InputError, match=cause):
        load("toy")
    assert not list(cache.iterdir())


def test_a_missing_page_is_reported(publish):
    publish("toy.txt", EDGES).unlink()
    with pytest.raises(InputError, match="404"):
        load("toy")


def test_offline_the_message_says_which_file_to_put_where(monkeypatch, tmp_path):
    monkeypatch.setenv("SPREADLAB_DATA", str(tmp_path))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/toy.zip"
        monkeypatch.setitem(DATASETS, "toy", replace(TOY, url=url))
        with pytest.raises(Unavailable, match="cannot be reached") as caught:
            load("toy")
    assert f"Get out.toy from {url}" in str(caught.value)
    assert f"put it in {tmp_path}" in str(caught.value)


NETZSCHLEUDER = {
    "edges.csv": b"# source, target, weight, time\n0,1,1,70\n1,2,1,71\n2,0,1,72\n2,3,1,73\n",
    "nodes.csv": b"# index, name\n0,a\n1,b\n2,c\n3,d\n",
}


def test_addresses_are_tried_in_turn_until_the_counts_are_right(
    publish, cache, monkeypatch, capsys
):
    publish("toy.csv.zip", zipped(NETZSCHLEUDER))
    publish("short.txt", EDGES[:-4])
    site = DATASETS["toy"].url.rpartition("/")[0]
    mirrors = (
        Copy(f"{site}/short.txt", "short.txt", "short.txt"),
        Copy(f"{site}/toy.csv.zip", "edges.csv", "toy.csv"),
    )
    monkeypatch.setitem(DATASETS, "toy", replace(TOY, url=f"{site}/gone", mirrors=mirrors[:1]))
    with pytest.raises(Unavailable, match=r"404.*3 nodes.*out.toy from .*, or short.txt from"):
        load("toy")
    monkeypatch.setitem(DATASETS, "toy", replace(DATASETS["toy"], mirrors=mirrors))
    assert load("toy").labels.tolist() == load("toy").labels.tolist() == [0, 1, 2, 3]
    assert list(cache.iterdir()) == [cache / "toy.csv"]
    assert capsys.readouterr().err.count(f"came from {site}/toy.csv.zip") == 1


def test_no_test_can_reach_a_real_address():
    for copy in (copy for dataset in DATASETS.values() for copy in dataset.copies):
        url = copy.url.replace("doi:", "https://doi.org/")
        proxy = requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url))
        assert proxy.startswith("http://127.0.0.1:")


def test_the_users_folder_comes_first_and_is_verified(publish, cache, monkeypatch, tmp_path):
    publish("toy.txt", EDGES)
    monkeypatch.setenv("SPREADLAB_DATA", str(tmp_path))
    (tmp_path / "out.toy").write_text("5 6\n6 7\n7 8\n8 5\n")
    assert load("toy").labels.tolist() == [5, 6, 7, 8]
    assert not cache.exists()
    (tmp_path / "out.toy").write_text("5 6\n")
    with pytest.raises(InputError, match=r"out\.toy is not the network 'toy'"):
        load("toy")


MESSAGES = b"1 2 70\n2 1 71\n2 3 72\n3 2 73\n1 3 74\n3 1 75\n3 4 76\n4 3 77\n4 5 78\n1 2 79\n"


def test_osn_keeps_each_arc_once(publish):
    publish("messages.txt", MESSAGES, replace(DATASETS["osn"], n_nodes=5, n_edges=5))
    original = load("toy").original()
    assert original.number_of_edges() == 9
    assert original[1][2] == {}


def test_california_is_the_two_core_of_mutual_pairs(publish):
    publish("messages.txt", MESSAGES, replace(DATASETS["california"], n_nodes=3, n_edges=3))
    assert load("toy").labels.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("name", "largest_degree"),
    [
        ("facebook", 101),
        ("email", 71),
        ("california", 110),
        ("osn", 255),
        ("ego-facebook", 1045),
        ("email-eu", 623),
        ("slashdot", 2915),
    ],
)
def test_the_published_files_give_the_known_networks(real_networks, name, largest_degree):
    if not any((real_networks / file).is_file() for file in DATASETS[name].files):
        pytest.skip(f"SPREADLAB_DATA lacks {name}")
    assert load(name).degrees.max() == largest_degree
