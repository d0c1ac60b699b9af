"""The files of a model on the Hugging Face Hub. They are downloaded once, checked and kept."""

import hashlib
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from io import StringIO
from pathlib import Path
from threading import Event, Thread
from typing import Any

from nnviz.data.builtin import downloads
from nnviz.data.dataset import Progress
from nnviz.errors import InputError, listing

GLANCE = 0.05
"""How many seconds pass between two chances to cancel."""


@dataclass(frozen=True, kw_only=True)
class HubModel:
    title: str
    repository: str
    revision: str
    megabytes: int
    files: Mapping[str, str]
    """The SHA-256 sum of each."""

    @property
    def folder(self) -> Path:
        """Where the user can put the files by hand."""
        return downloads.cache_folder() / self.repository.partition("/")[2]

    @property
    def advice(self) -> str:
        page = f"https://huggingface.co/{self.repository}/tree/{self.revision}"
        files = listing(self.files, "and")
        return f"Or get {files} from {page} on another computer, and put them into {self.folder}"


def model_files(model: HubModel, progress: Progress) -> dict[str, Path]:
    """`progress` is told the share that is there, also while nothing arrives."""

    def tick(size: float) -> None:
        progress(min(size / (model.megabytes * 10**6), 1))

    return {name: _file(model, name, tick) for name in model.files}


def _file(model: HubModel, name: str, tick: Callable[[float], None]) -> Path:
    from huggingface_hub import try_to_load_from_cache  # It would slow every start.

    tick(0)
    own = model.folder / name
    cached = try_to_load_from_cache(model.repository, name, revision=model.revision)
    kept = [Path(each) for each in (own, cached) if isinstance(each, Path | str)]
    if sound := next((path for path in kept if _sha256(path) == model.files[name]), None):
        return sound
    try:
        path = _download(model, name, isinstance(cached, str), tick)
        if _sha256(path) == model.files[name]:
            return path
        cause = "the downloaded file is damaged or has changed. Try again later"
    except _UndeliveredError as error:
        cause = str(error)
    with suppress(OSError):
        model.folder.mkdir(parents=True, exist_ok=True)  # The user will look for it.
    damage = f"{own} is damaged, or it is another file. " if own.exists() else ""
    raise InputError(f"{damage}{model.title} could not be downloaded: {cause}. {model.advice}")


def _sha256(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


class _UndeliveredError(Exception):
    pass


def _download(model: HubModel, name: str, anew: bool, tick: Callable[[float], None]) -> Path:
    """A thread of its own waits for the server, so that a silent one can't delay Cancel."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from tqdm import tqdm

    outcome, unwanted, sizes = Future[Any](), Event(), [0.0]

    class Counter(tqdm):  # type: ignore[type-arg]
        monitor_interval = 0

        def __init__(self, initial: float = 0, **others: Any) -> None:
            super().__init__(initial=initial, file=StringIO())

        def update(self, n: float | None = 1) -> None:
            if unwanted.is_set():
                raise _UndeliveredError
            self.n += n or 0
            sizes[0] = max(sizes[0], self.n)

    # Windows lets few users make links. The download works without, but would advise at length.
    warnings.filterwarnings("ignore", "`huggingface_hub` cache-system uses symlinks")
    get = partial(hf_hub_download, revision=model.revision, force_download=anew, token=False)

    def receive() -> None:
        try:
            # Without a connection this fails at once, where the download would retry for long.
            address = hf_hub_url(model.repository, name, revision=model.revision)
            get_hf_file_metadata(address, token=False)
            outcome.set_result(get(model.repository, name, tqdm_class=Counter))
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=receive, name="nnviz download", daemon=True).start()
    try:
        while wait([outcome], GLANCE).not_done:
            tick(sizes[0])
    finally:
        unwanted.set()
    tick(sizes[0])
    if (error := outcome.exception()) is None:
        return Path(outcome.result())
    if isinstance(error, OSError) and error.strerror:
        raise _UndeliveredError(f"it can't be saved ({error.strerror})") from error
    raise _UndeliveredError("check the internet connection and try again") from error
