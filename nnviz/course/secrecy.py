"""Whether the points that a mark is measured on can be kept from the students."""

import hashlib
from dataclasses import asdict

import numpy as np

from nnviz.course.records import Task
from nnviz.data.builtin import catalog, sketches
from nnviz.data.builtin.altered_digits import ALTERED
from nnviz.data.builtin.downloads import DOWNLOADS
from nnviz.data.builtin.letters import LETTERS
from nnviz.data.builtin.screening import SCREENING
from nnviz.data.dataset import Dataset, Provenance
from nnviz.data.sources import NAMES
from nnviz.data.split import Split
from nnviz.engine.network import Network

TWO_CLOUDS, CATS = "Two clouds", "cat-sketches"
FRESH_POINTS, FRESH_SKETCHES = 12_000, 1000
SKETCHES_SEED = 2**64
FEWEST_TO_DIVIDE = 5
HELD_OUT_SCORES = ("accuracy", "rmse", "loss")


def is_scored(task: Task) -> bool:
    """Whether its mark depends on points that the network hasn't trained on."""
    return bool(task.points and task.require.keys() & HELD_OUT_SCORES)


def named_set(task: Task) -> str | None:
    return task.data.lower() if task.data and task.data.lower() in NAMES else None


def is_generator(name: str) -> bool:
    entry = catalog.DATA_SETS.get(name)
    return name == CATS or bool(entry and entry.draw)


def is_built_in(data: Dataset) -> bool:
    """A teacher's file may have a built-in set's name, and a built-in set may be painted over."""
    entry = catalog.DATA_SETS.get(data.name)
    if entry is None:
        return data.name in (TWO_CLOUDS, SCREENING, LETTERS, *ALTERED, *DOWNLOADS)
    if data.input.shape != entry.input.shape or data.input.encoding:
        return False
    options = asdict(data.options)
    if any(
        (options[name] is None) != (usual is None) for name, usual in vars(entry.options).items()
    ):
        return False
    if entry.input.is_handwriting:  # No file has a size among its options, and loading is slow.
        return True
    made, has = catalog.load_data(data.name, **options).test.stored, data.test.stored
    return made is has or (made.shape == has.shape and np.allclose(made, has))


def is_generated(data: Dataset) -> bool:
    return (data.name == TWO_CLOUDS or is_generator(data.name)) and is_built_in(data)


def is_own(data: Dataset) -> bool:
    """Whether students can have it only from their teacher."""
    return data.provenance is Provenance.REAL and not is_built_in(data)


def can_be_hidden(data: Dataset) -> bool:
    """Whether a handout can do without its test points, and take others from its training set."""
    return is_own(data) and len(np.unique(data.train.units)) >= FEWEST_TO_DIVIDE


def fresh_points(data: Dataset, network: Network) -> Split:
    """More of a generated toy problem.

    The finished weights are the seed. So nobody can have the points while training, there is no
    secret to keep, and a hand-in gets the same mark on any day.
    """
    digest = hashlib.sha256(network.theta.tobytes()).digest()
    random = np.random.default_rng(int.from_bytes(digest))
    entry = catalog.DATA_SETS["blobs" if data.name == TWO_CLOUDS else data.name]
    assert entry.draw
    noise = entry.options.noise if data.options.noise is None else data.options.noise
    x, y = entry.draw(FRESH_POINTS, noise or 0, random)
    return Split(x[y < 2], y[y < 2]) if data.name == TWO_CLOUDS else Split(x, y)


def fresh_sketches() -> Split:
    """Drawing them is slow, so a whole class is marked on the same ones."""
    return Split(*sketches.drawn(FRESH_SKETCHES, np.random.default_rng(SKETCHES_SEED)))


def exposure(task: Task, data: Dataset | None) -> str:
    """What to tell the teacher if students can see the task's marking points; or nothing.

    `data` is that of the task's start.
    """
    name = named_set(task)
    if not is_scored(task) or (task.data and (name is None or is_generator(name))):
        return ""
    if name is None and (data is None or is_generated(data) or can_be_hidden(data)):
        return ""
    if name is None and data and data.is_typed:
        return "Typed points can't be hidden, so students can see the data that they are marked on."
    if name is None and data and is_own(data):
        return (
            f"{data.name} has too few points to hide any, so students can see the data that they "
            "are marked on."
        )
    return (
        f"The {name or (data and data.name)} data comes with nnviz, so students can see the test "
        "points that their mark is measured on. To prevent that, use generated data or your own."
    )
