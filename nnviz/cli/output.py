"""Results, messages and progress. A stream that can't be written never stops the work."""

import errno
import io
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from functools import cache
from typing import Any, TextIO

from nnviz.errors import InputError


@contextmanager
def printing_last() -> Iterator[None]:
    """Hold the results back until the block ends, however it does, and its file is written."""
    printed, failure = io.StringIO(), ""
    try:
        with redirect_stdout(printed):
            yield
    except InputError as error:
        failure = f"{error} "
        raise
    finally:
        try:
            _write(printed.getvalue().removesuffix("\n"), sys.stdout)
        except OSError as error:
            # Writing to a pipe that nobody reads is an invalid argument on Windows.
            if error.errno not in (errno.EPIPE, errno.EINVAL):
                message = f"{failure}The results can't be printed: {error.strerror}."
                raise InputError(message) from error
            if not failure:
                raise BrokenPipeError from error


def tell(*messages: object) -> None:
    with suppress(OSError):
        _write("\n".join(f"nnviz: {message}" for message in messages), sys.stderr)


def _write(text: str, stream: TextIO | None) -> None:
    if stream is None or not text:  # pythonw.exe has no streams.
        return
    if isinstance(stream, io.TextIOWrapper):  # Not every terminal has σ and −.
        encoding = stream.encoding if stream.isatty() else "utf-8"
        stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        print(text, file=stream, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # For the flush at exit.
        raise


def print_json(report: object) -> None:
    """JSON has no word for a figure that isn't finite, so that becomes null."""
    text = json.dumps(report)
    if "NaN" in text or "Infinity" in text:
        text = json.dumps(json.loads(text, parse_constant=lambda _: None))
    print(text)


@contextmanager
def progress_bar() -> Iterator[Callable[..., None]]:
    """Takes the share that is done, and a remark. It shows on a terminal, after a second."""
    form, is_hidden = "{l_bar}{bar}| {remaining}{postfix}", not (sys.stderr and sys.stderr.isatty())
    with ExitStack() as stack:

        @cache
        def bar() -> Any:
            from tqdm import tqdm  # It would slow every start.

            new = tqdm(total=1, bar_format=form, delay=1, leave=False, disable=is_hidden)
            return stack.enter_context(new)

        def show(share: float, remark: str = "") -> None:
            bar().set_postfix_str(remark, refresh=False)
            bar().update(share - bar().n)

        yield show
