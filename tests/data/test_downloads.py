import gzip
import hashlib
import struct
import tarfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from threading import Event, Thread

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nnviz
from nnviz import InputError
from nnviz.data.builtin import downloads, fetching
from nnviz.data.builtin.downloads import DOWNLOADS, download

CIFAR = "cifar-10-binary.tar.gz"
CLOTHES = np.random.default_rng(0).integers(256, size=(30, 28, 28), dtype=np.uint8)
KINDS = np.arange(30, dtype=np.uint8) % 10


def cifar():
    """Red is the label, green the batch and blue the row. The last column of red is noise."""
    random, file = np.random.default_rng(0), BytesIO()
    members = {"batches.meta.txt": b"airplane\nautomobile\nbird\ncat\n"}
    for batch, name in enumerate(["test_batch", *(f"data_batch_{n}" for n in range(1, 6))]):
        records = b""
        for label in [*range(10)] * 2:
            planes = np.empty((3, 32, 32), np.uint8)
            planes[0], planes[1], planes[2] = label, batch, np.arange(32)[:, None]
            planes[0, :, -1] = random.integers(256, size=32)
            records += bytes([label]) + planes.tobytes()
        members[f"{name}.bin"] = records
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        for name, contents in members.items():
            member = tarfile.TarInfo(f"cifar-10-batches-bin/{name}")
            member.size = len(contents)
            archive.addfile(member, BytesIO(contents))
    return file.getvalue()


def idx(values):
    header = struct.pack(f">{1 + values.ndim}I", 0x800 + values.ndim, *values.shape)
    return gzip.compress(header + values.tobytes())


FILES = {
    CIFAR: cifar(),
    "train-images-idx3-ubyte.gz": idx(CLOTHES[:20]),
    "train-labels-idx1-ubyte.gz": idx(KINDS[:20]),
    "t10k-images-idx3-ubyte.gz": idx(CLOTHES[20:]),
    "t10k-labels-idx1-ubyte.gz": idx(KINDS[20:]),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name, fault = self.path.lstrip("/"), self.server.fault
        self.server.asked.append(name)
        if fault == "silent":
            self.server.ending.wait(10)
        elif fault == "missing":
            self.send_error(404)
        elif fault != "hung up":
            body = b"<p>Please log in</p>" if fault == "other file" else FILES[name]
            start = int(self.headers["Range"][6:-1]) * (fault != "no ranges")
            self.server.starts.append(start)
            self.send_response(416 if start >= len(body) else 206 if start else 200)
            body = body[start:]
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if fault == "cut off" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def server(cache, monkeypatch):
    """Every download is pointed here, so that no test reaches the internet."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.fault, server.ending = [], None, Event()
        server.starts = []
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(downloads, "CHUNK", 1024)
        monkeypatch.setattr(fetching, "CHUNK", 1024)
        for name, entry in DOWNLOADS.items():
            local = replace(
                entry,
                address=f"http://127.0.0.1:{server.server_port}/",
                files={file: hashlib.md5(FILES[file]).hexdigest() for file in entry.files},
                megabytes=sum(len(FILES[file]) for file in entry.files) / 1e6,
            )
            monkeypatch.setitem(DOWNLOADS, name, local)
        thread = Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.ending.set()
        server.shutdown()
        thread.join()


def kept(cache):
    return [path.name for path in cache.rglob("*") if path.is_file() and path.suffix != ".part"]


def test_cat_photos_are_every_cat_and_as_many_others():
    data = nnviz.load_data("cat-photos")
    assert (data.classes, data.input.image_shape) == (("no cat", "cat"), (32, 32, 3))
    for split, batches in ((data.train, [1, 2, 3, 4, 5]), (data.test, [0])):
        red, green, blue = np.moveaxis(split.stored.reshape(-1, 32, 32, 3), -1, 0)
        assert np.bincount(split.y).tolist() == [2 * len(batches)] * 2
        assert_array_equal(split.y, red[:, 0, 0] == 3)
        assert np.unique(green).tolist() == batches
        assert (blue == np.arange(32)[:, None]).all()


def test_fashion_mnist_keeps_its_pixels_labels_and_split():
    data = download("fashion-mnist")
    assert_array_equal(data.train.stored.reshape(-1, *data.input.image_shape), CLOTHES[:20])
    assert_array_equal(data.test.stored.reshape(-1, *data.input.image_shape), CLOTHES[20:])
    assert [*data.train.y, *data.test.y] == KINDS.tolist()
    assert (len(data.classes), data.classes[1], data.classes[9]) == (10, "trousers", "ankle boot")


@pytest.mark.parametrize("name", DOWNLOADS)
def test_progress_rises_in_steps_from_nothing_to_all(name):
    shares = []
    download(name, shares.append)
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
    assert np.diff(shares).max() < 0.25


@pytest.mark.parametrize("name", DOWNLOADS)
def test_the_second_time_needs_no_server(server, name):
    first = download(name)
    server.asked.clear()
    assert_array_equal(download(name).train.stored, first.train.stored)
    assert server.asked == []


def test_only_the_damaged_file_of_the_cache_is_fetched_again(server, cache):
    download("fashion-mnist")
    (cache / "fashion-mnist/t10k-labels-idx1-ubyte.gz").write_bytes(b"damaged")
    server.asked.clear()
    assert_array_equal(download("fashion-mnist").test.y, KINDS[20:])
    assert server.asked == ["t10k-labels-idx1-ubyte.gz"]


@pytest.mark.parametrize("error", [KeyboardInterrupt, InterruptedError, ValueError])
@pytest.mark.parametrize(("when", "left"), [(0.3, []), (0.95, [CIFAR])])
def test_cancelling_leaves_nothing_half_written(cache, error, when, left):
    def progress(share):
        if share > when:
            raise error("cancelled")

    with pytest.raises(error, match=r"^cancelled$"):
        download("cat-photos", progress)
    assert kept(cache) == left


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("other file", "file is damaged or has changed"),
        ("missing", "127.0.0.1 did not send the file"),
        ("hung up", "127.0.0.1 did not send the file"),
        ("cut off", "127.0.0.1 did not send the file"),
    ],
)
def test_a_failed_download_says_why_and_can_be_retried(server, cache, fault, message):
    server.fault = fault
    with pytest.raises(InputError, match=f"Cat photos could not be downloaded: .*{message}"):
        download("cat-photos")
    assert kept(cache) == []
    server.fault = None
    assert len(download("cat-photos").train) == 20


@pytest.mark.parametrize("fault", [None, "no ranges"])
def test_a_download_that_was_cut_off_goes_on_where_it_stopped(server, cache, fault):
    server.fault = "cut off"
    with pytest.raises(InputError):
        download("cat-photos")
    server.fault = fault
    download("cat-photos")
    assert (cache / "cat-photos" / CIFAR).read_bytes() == FILES[CIFAR]
    assert server.starts[1] == pytest.approx(0 if fault else len(FILES[CIFAR]) / 2, abs=1024)


def test_a_part_that_is_whole_only_needs_its_name(cache):
    (cache / "cat-photos").mkdir(parents=True)
    (cache / "cat-photos" / f"{CIFAR}.part").write_bytes(FILES[CIFAR])
    assert len(download("cat-photos").train) == 20


def test_cancelling_does_not_wait_for_a_silent_server(server):
    def cancel(share):
        if server.asked:
            raise InterruptedError

    server.fault = "silent"
    with pytest.raises(InterruptedError):
        download("cat-photos", cancel)


def test_a_silent_server_is_given_up_on(server, monkeypatch):
    server.fault = "silent"
    monkeypatch.setattr(fetching, "PATIENCE", 0.05)
    with pytest.raises(InputError, match="did not send the file"):
        download("cat-photos")


def test_a_cache_that_cannot_be_made_is_not_blamed_on_the_connection(cache):
    cache.write_text("a file in the folder's place")
    with pytest.raises(InputError, match="can't be saved in"):
        download("cat-photos")


def test_a_read_only_cache_is_not_blamed_on_the_connection(monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("pathlib.Path.touch", refuse)
    download_folder = downloads.cache_folder() / "cat-photos"
    download_folder.mkdir(parents=True)
    with pytest.raises(InputError, match=r"can't be saved in .*Permission denied"):
        download("cat-photos")


def test_an_unknown_name_lists_the_downloads():
    with pytest.raises(InputError, match="cat-photos or fashion-mnist"):
        download("dogs")
