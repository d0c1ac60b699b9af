"""The processes that train an experiment's runs."""

import io
import multiprocessing
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from threading import Thread
from time import sleep
from typing import Any


@contextmanager
def workers(jobs: int, is_background: bool, **options: Any) -> Iterator[Any]:
    """A `joblib.Parallel` whose processes need no console, and don't outlive this one."""
    from joblib import Parallel  # It would slow every start.

    with ExitStack() as stack:
        for stream, redirect in (sys.stdout, redirect_stdout), (sys.stderr, redirect_stderr):
            if stream is None:  # joblib flushes both before it starts a process.
                stack.enter_context(redirect(io.StringIO()))
        parallel = Parallel(jobs, initializer=_set_up, initargs=(is_background,), **options)
        yield stack.enter_context(parallel)


def _set_up(is_background: bool) -> None:
    if sys.stderr is None:  # As under pythonw.exe. joblib has crashes reported to it.
        sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115
    if is_background and hasattr(os, "nice"):
        os.nice(5)
    if parent := multiprocessing.parent_process():
        Thread(target=_end_with, args=[parent], daemon=True).start()


def _end_with(parent: multiprocessing.process.BaseProcess) -> None:
    """A parent that is killed can't stop its workers, so each watches for that itself."""
    if parent.sentinel is not None:
        parent.join()
    else:  # Outside Windows, joblib gives nothing to wait on. But an orphan gets another parent.
        while os.getppid() == parent.pid:
            sleep(0.2)
    os._exit(1)
