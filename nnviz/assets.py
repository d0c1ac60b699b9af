"""Where the files that ship with nnviz are."""

from functools import cache
from importlib.resources import files
from pathlib import Path


@cache
def asset(name: str) -> Path:
    return Path(str(files("nnviz.resources"))) / name


def version() -> str:
    from importlib import metadata  # It would slow every start.

    return metadata.version("nnviz-desktop")
