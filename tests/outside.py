"""Data that is for measuring only, and so is not part of the project."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "shared/data/test-only"


def outside(name):
    if not (FOLDER / name).exists():
        pytest.skip(f"{name} is not part of the project, and there is no copy beside it")
    return FOLDER / name
