"""The built-in data sets, by name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from string import ascii_lowercase
from typing import Any

import numpy as np

from nnviz.data.builtin import generated as toys
from nnviz.data.builtin import shipped, sketches, texts
from nnviz.data.builtin.generated import Sample
from nnviz.data.dataset import DataOptions, Dataset
from nnviz.data.handwriting.strokes import SIDE
from nnviz.data.handwriting.styles import generated_digits
from nnviz.data.inputs import Digits, Input, Numbers, Pictures, Text
from nnviz.data.numerals import number_within
from nnviz.data.split import Split
from nnviz.data.splitting import first_of_each, hold_out
from nnviz.data.targets import Classes, Target, Values
from nnviz.data.text_data import CONTEXT, LONGEST, TEST_FRACTION, Parts, dataset_of, target_of
from nnviz.engine.settings import MAX_SEED
from nnviz.errors import InputError, look_up, whole_number

SIZES = (10, 20_000)
NOISES = (0.0, 2.0)
MNIST_SIZE, MOST_GENERATED = 60_000, 200_000
TEST_FRACTIONS = (0.05, 0.95)


@dataclass(frozen=True)
class BuiltIn:
    title: str
    about: str
    input: Input
    target: Target
    make: Callable[..., tuple[Split, Split] | Parts]
    """Takes the options that are not None, by name. A text's input follows from them."""
    options: DataOptions
    """The defaults."""
    sizes: tuple[int, int] = SIZES
    notes: tuple[str, ...] = ()
    draw: Callable[[int, float, np.random.Generator], Sample] | None = None
    """For a toy problem: so many points, with so much noise."""


def _toy(
    title: str,
    about: str,
    draw: Callable[[int, float, np.random.Generator], Sample],
    noise: float,
    *classes: str,
) -> BuiltIn:
    """Classes in the plane, or else a curve over a line."""

    def make(size: int, noise: float, test_fraction: float, seed: int) -> tuple[Split, Split]:
        random = np.random.default_rng(seed)
        return hold_out(*draw(size, noise, random), test_fraction, random)

    options = DataOptions(size=500, noise=noise, test_fraction=0.5, seed=0)
    input, target = (Numbers(2), Classes(classes)) if classes else (Numbers(1), Values())
    return BuiltIn(title, about, input, target, make, options, draw=draw)


def _table(
    title: str, about: str, names: tuple[str, ...], target: Target, read: Callable[[], Sample]
) -> BuiltIn:
    def make(test_fraction: float, seed: int) -> tuple[Split, Split]:
        return hold_out(*read(), test_fraction, np.random.default_rng(seed))

    options = DataOptions(test_fraction=0.2, seed=0)
    return BuiltIn(title, about, Numbers(len(names), names), target, make, options)


def _text(
    title: str, about: str, input: Text, make: Callable[..., Parts], **options: int
) -> BuiltIn:
    defaults = DataOptions(test_fraction=TEST_FRACTION, **options)
    return BuiltIn(title, about, input, target_of(input), make, defaults)


def _mnist(size: int) -> tuple[Split, Split]:
    """The size counts training digits. The test digits are always the official ones."""
    train, test = shipped.mnist()
    return first_of_each(train, size) if size < len(train) else train, test


_TWO = ("orange", "blue")

DATA_SETS = {
    "spiral": _toy("Spiral", "Two spiral arms, one for each class", toys.spiral, 0.03, *_TWO),
    "circle": _toy("Circle", "A disk inside a ring", toys.circle, 0.05, *_TWO),
    "xor": _toy("XOR", "Four quadrants that no straight line can separate", toys.xor, 0.03, *_TWO),
    "blobs": _toy("Blobs", "Three clusters, one for each class", toys.blobs, 0.2, *_TWO, "green"),
    "wave": _toy("Wave", "A noisy sine curve to fit", toys.wave, 0.1),
    "houses": _table(
        "Houses",
        "Prices of 932 Sacramento homes, from their size and rooms",
        shipped.HOUSE_COLUMNS,
        Values(1, "price", "$"),
        shipped.houses,
    ),
    "penguins": _table(
        "Penguins",
        "The species of 342 penguins, from four measurements",
        ("bill length", "bill depth", "flipper", "mass"),
        Classes(shipped.SPECIES, "species"),
        shipped.penguins,
    ),
    "mnist": BuiltIn(
        "MNIST",
        "70,000 handwritten digits of 28 × 28 pixels",
        Digits(),
        Classes(tuple("0123456789"), "digit"),
        _mnist,
        DataOptions(size=MNIST_SIZE),
        (10, MNIST_SIZE),
    ),
    "cat-sketches": BuiltIn(
        "Cats",
        "Generated sketches: cat or no cat",
        Pictures(SIDE, SIDE),
        Classes(("no cat", "cat"), "class"),
        sketches.cat_sketches,
        DataOptions(),
        notes=(sketches.NOTE,),
    ),
    "names": _text(
        "Names",
        "29,910 first names, to learn letter by letter",
        Text("\n" + ascii_lowercase, 16),
        texts.names,
        seed=0,
    ),
    "austen": _text(
        "Austen",
        "The novel Pride and Prejudice, to learn letter by letter",
        Text(texts.AUSTEN_ALPHABET, CONTEXT, is_lines=False),
        texts.austen,
        context=CONTEXT,
    ),
    "sort": _text(
        "Sort",
        "Six digits to put in order, like 503918=013589",
        Text("\n0123456789=", 14, has_answers=True),
        texts.sort,
        size=10_000,
        seed=0,
    ),
}


def load_data(name: str, *, generated: int = 0, **chosen: Any) -> Dataset:
    """Make a built-in data set. `chosen` takes the fields of `DataOptions`."""
    name = name.strip().lower()
    entry = look_up(DATA_SETS, name, "data set")
    given = _given(DataOptions(**chosen))
    for option in given:
        if getattr(entry.options, option) is None:
            raise InputError(f"The {option.replace('_', ' ')} of the {name} data can't be set.")
    options = checked(replace(entry.options, **given), entry.sizes)
    made = entry.make(**_given(options))
    if len(made) == 2:
        data = Dataset(name, entry.input, entry.target, *made, notes=entry.notes, options=options)
    else:
        data = replace(dataset_of(name, made), options=options)
    if not whole_number(generated, "The number of generated digits", 0, MOST_GENERATED):
        return data
    if name != "mnist":
        raise InputError(f"Generated digits can be added to mnist, but not to {name}.")
    return with_generated(data, generated_digits(generated))


def with_generated(data: Dataset, digits: Split) -> Dataset:
    return replace(data, train=Split.joined(data.train, digits), generated=len(digits))


def _given(options: DataOptions) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if value is not None}


def checked(options: DataOptions, sizes: tuple[int, int] = SIZES) -> DataOptions:
    checks: dict[str, Callable[[Any], Any]] = {
        "size": lambda size: whole_number(size, "The number of points", *sizes),
        "noise": lambda noise: number_within(noise, "The noise", *NOISES),
        "test_fraction": lambda share: number_within(share, "The test fraction", *TEST_FRACTIONS),
        "seed": lambda seed: whole_number(seed, "The data's seed", 0, MAX_SEED),
        "context": lambda context: whole_number(context, "The context", 1, LONGEST),
    }
    return DataOptions(**{name: checks[name](value) for name, value in _given(options).items()})
