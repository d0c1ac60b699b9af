"""Where the files that ship with nnviz are."""

from functools import cache
from importlib.resources import files
from pathlib import Path


@cache
def asset(name: str) -> Path:
    return Path(str(files("nnviz.resources"))) / name


def manual_page(name: str) -> Path:
    """docs/ lies beside resources/, in a wheel as in the checkout."""
    return asset(".").parent / "docs" / f"{name}.md"


def version() -> str:
    from importlib import metadata  # It would slow every start.

    return metadata.version("nnviz-desktop")
