"""Fetching one file: it goes on where an earlier try ended, and can be cancelled at any moment."""

import hashlib
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from urllib.parse import urlsplit

from nnviz.errors import InputError

CHUNK = 2**14
PATIENCE = 30
"""How many seconds a server may stay silent."""
_GLANCE = 0.05
_PARTIAL, _NOTHING_LEFT = 206, 416

Piece = tuple[int, bytes]
"""Some bytes, after their place in the file."""


def fetch(address: str, md5: str, path: Path, tick: Callable[[int], None]) -> None:
    """`tick` is told how many bytes are there, also while none arrive, and may raise to cancel."""
    if path.is_file() and _md5(path) == md5:
        return
    part = path.with_name(f"{path.name}.part")
    with _saving(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        part.touch()
    size = part.stat().st_size
    with closing(_pieces(address, size)) as pieces:
        for piece in pieces:
            if piece:
                place, contents = piece
                with _saving(path), part.open("r+b") as file:
                    file.seek(place)
                    file.write(contents)
                    size = file.truncate()
            tick(size)
    if _md5(part) != md5:
        part.unlink()
        raise InputError("the downloaded file is damaged or has changed. Try again later")
    with _saving(path):
        part.replace(path)


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


@contextmanager
def _saving(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"it can't be saved in {path.parent} ({error.strerror})") from None


def _pieces(address: str, start: int) -> Generator[Piece | None, None, None]:
    """None stands for a moment of silence. A thread of its own waits for the server."""
    import requests  # It would slow every start.

    arrived, unwanted = SimpleQueue[Piece | Exception | None](), Event()

    def receive() -> None:
        headers = {"Range": f"bytes={start}-", "Accept-Encoding": "identity"}
        try:
            with requests.get(address, headers=headers, stream=True, timeout=PATIENCE) as reply:
                if reply.status_code != _NOTHING_LEFT:
                    reply.raise_for_status()
                    place = start if reply.status_code == _PARTIAL else 0
                    for chunk in reply.iter_content(CHUNK):
                        if unwanted.is_set():
                            break
                        arrived.put((place, chunk))
                        place += len(chunk)
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    Thread(target=receive, name="nnviz download", daemon=True).start()
    try:
        while True:
            try:
                news = arrived.get(timeout=_GLANCE)
            except Empty:
                yield None
                continue
            if news is None:
                return
            if isinstance(news, Exception):
                raise InputError(
                    f"{urlsplit(address).hostname} did not send the file. Check your internet "
                    "connection and try again: the download will continue where it stopped"
                ) from news
            yield news
    finally:
        unwanted.set()
