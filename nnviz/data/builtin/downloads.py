"""Picture sets that are too large to ship. They are fetched once, checked and kept."""

import tarfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
import platformdirs
from numpy.typing import NDArray

from nnviz.data.arrays.files import arrays_in, read_all
from nnviz.data.builtin.fetching import fetch
from nnviz.data.dataset import Dataset, Progress
from nnviz.data.handwriting.strokes import SIDE
from nnviz.data.inputs import Pictures
from nnviz.data.split import Split
from nnviz.data.targets import Classes
from nnviz.errors import InputError, look_up

CHUNK = 2**16
FETCHING = 0.9
"""The share of the progress that fetching takes. Unpacking takes the rest."""
CIFAR_SIDE = 32
CIFAR_CAT = 3


@dataclass(frozen=True, kw_only=True)
class Download:
    title: str
    megabytes: int
    address: str
    files: Mapping[str, str]
    """The MD5 sum of each file under the address."""
    read: Callable[[list[Path], Progress], tuple[Split, Split]]
    input: Pictures
    classes: tuple[str, ...]
    notes: tuple[str, ...]


def download(name: str, progress: Progress = lambda _: None) -> Dataset:
    """`progress` is told the share that is done, and may raise to cancel."""
    entry = look_up(DOWNLOADS, name, "download")
    progress(0)
    paths = _fetch(entry, cache_folder() / name, lambda share: progress(FETCHING * share))
    train, test = entry.read(paths, lambda share: progress(FETCHING + (1 - FETCHING) * share))
    progress(1)
    target = Classes(entry.classes, "class")
    return Dataset(name, entry.input, target, train, test, notes=entry.notes)


def cache_folder() -> Path:
    return platformdirs.user_cache_path("nnviz", appauthor=False)


def _fetch(entry: Download, folder: Path, progress: Progress) -> list[Path]:
    def tick(before: int, size: int) -> None:
        progress(min((before + size) / (entry.megabytes * 10**6), 1))

    paths: list[Path] = []
    try:
        for file, md5 in entry.files.items():
            before = sum(path.stat().st_size for path in paths)
            fetch(entry.address + file, md5, folder / file, partial(tick, before))
            paths.append(folder / file)
    except InputError as error:
        raise InputError(f"{entry.title} could not be downloaded: {error}.") from None
    return paths


def _unpacked(stream: IO[bytes], tick: Callable[[], None]) -> NDArray[np.uint8]:
    contents = bytearray()
    while chunk := stream.read(8 * CHUNK):
        contents += chunk
        tick()
    return np.frombuffer(contents, np.uint8)


def _cats(paths: list[Path], progress: Progress) -> tuple[Split, Split]:
    """A record of CIFAR-10 is a label, then a red, a green and a blue plane."""
    train: list[Split] = []
    test: list[Split] = []
    size, random = paths[0].stat().st_size, np.random.default_rng(0)
    with paths[0].open("rb") as file, tarfile.open(fileobj=file, mode="r:gz") as archive:
        for member in archive:
            if not member.name.endswith(".bin") or not (stream := archive.extractfile(member)):
                continue
            records = _unpacked(stream, lambda: progress(file.tell() / size))
            records = records.reshape(-1, 1 + 3 * CIFAR_SIDE**2)
            is_cat = records[:, 0] == CIFAR_CAT
            others = random.choice(np.flatnonzero(~is_cat), is_cat.sum(), replace=False)
            rows = random.permutation(np.concatenate([np.flatnonzero(is_cat), others]))
            pixels = records[rows, 1:].reshape(len(rows), 3, -1).transpose(0, 2, 1)
            batch = Split(pixels.reshape(len(rows), -1), is_cat[rows].astype(np.int64))
            (test if member.name.endswith("test_batch.bin") else train).append(batch)
    return Split.joined(*train), Split.joined(*test)


def _fashion(paths: list[Path], progress: Progress) -> tuple[Split, Split]:
    arrays = read_all([each for path in paths for each in arrays_in(path)], progress)
    train, test = (
        Split(x.reshape(len(x), -1), y.astype(np.int64)) for x, y in (arrays[:2], arrays[2:])
    )
    return train, test


DOWNLOADS = {
    "cat-photos": Download(
        title="Cat photos",
        megabytes=170,
        address="https://www.cs.toronto.edu/~kriz/",
        files={"cifar-10-binary.tar.gz": "c32a1d4ab5d03f1284b67883e8d87530"},
        read=_cats,
        classes=("no cat", "cat"),
        input=Pictures(CIFAR_SIDE, CIFAR_SIDE, 3),
        notes=("The cats of CIFAR-10, by Alex Krizhevsky, and as many of its other photos.",),
    ),
    "fashion-mnist": Download(
        title="Fashion-MNIST",
        megabytes=31,
        address="http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/",
        files={
            "train-images-idx3-ubyte.gz": "8d4fb7e6c68d591d4c3dfef9ec88bf0d",
            "train-labels-idx1-ubyte.gz": "25c81989df183df01b3e8a0aad5dffbe",
            "t10k-images-idx3-ubyte.gz": "bef4ecab320f06d8554ea6380940ec79",
            "t10k-labels-idx1-ubyte.gz": "bb300cfdad3c16e7a12a480ee83cd310",
        },
        read=_fashion,
        classes=(
            *("T-shirt", "trousers", "pullover", "dress", "coat"),
            *("sandal", "shirt", "sneaker", "bag", "ankle boot"),
        ),
        input=Pictures(SIDE, SIDE),
        notes=(
            "Fashion-MNIST is by Han Xiao, Kashif Rasul and Roland Vollgraf of Zalando Research.",
        ),
    ),
}
