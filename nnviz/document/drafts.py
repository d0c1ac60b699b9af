"""The file that a save writes beside its target, and clearing those that a crash has left."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import time
from typing import BinaryIO
from uuid import uuid4

if sys.platform != "win32":
    import fcntl

_DAY = 24 * 3600


@contextmanager
def replacing(target: Path, last_chance: Callable[[], object]) -> Iterator[BinaryIO]:
    """Write a file. An earlier one stays whole unless the new one is complete."""
    folder = target.parent
    with suppress(OSError):
        for path in folder.glob(f".nnviz-{'[0-9a-f]' * 32}.tmp"):
            with suppress(OSError):
                if _is_abandoned(path):
                    path.unlink()
    draft = _new_in(folder)
    try:
        with draft.open("xb") as file:
            locked = _lock(file.fileno())
            yield file
            file.flush()
            os.fsync(file.fileno())
            last_chance()
            if not locked:
                file.close()  # Windows can't rename an open file.
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def try_out(folder: Path) -> None:
    """Only making a file shows that one can be made: Windows calls every folder writable."""
    (draft := _new_in(folder)).touch()
    draft.unlink()


def _new_in(folder: Path) -> Path:
    return folder / f".nnviz-{uuid4().hex}.tmp"


def _is_abandoned(draft: Path) -> bool:
    """A writer locks its draft before it writes. Where no lock can tell, only age does."""
    if draft.is_symlink() or not draft.is_file():
        return False
    with draft.open("r+b") as file:
        status = os.fstat(file.fileno())
        is_old = time() - status.st_mtime > _DAY
        if not (is_old or status.st_size):
            return False
        locked = _lock(file.fileno())
        return is_old if locked is None else locked


def _lock(descriptor: int) -> bool | None:
    """False if another has the lock, and None where there are no locks."""
    if sys.platform != "win32":
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        except BlockingIOError:
            return False
        except OSError:
            pass
    return None
