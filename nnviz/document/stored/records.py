"""The description in a project file.

These records are kept apart from the classes that the program works with, so that those can change
while old files still open.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0, le=2**62)]
Sides = Annotated[tuple[Annotated[int, Meta(ge=1)], ...], Meta(min_length=2, max_length=3)]
LayerRecord = dict[str, int | float | str | None]
"""A layer's settings, and its `kind` unless it is dense. The layer itself checks them."""


class SettingsRecord(Struct):
    loss: str
    optimizer: str
    learning_rate: float
    batch_size: int | None
    seed: int
    initialization: str
    schedule: str
    schedule_epochs: int
    l1: float
    l2: float
    augment: bool | Literal["photos"]
    stop_epoch: int | None
    stop_loss: float | None
    patience: int | None
    hide_test: bool = False
    balance: bool = False
    frozen: int = 0


class OptionsRecord(Struct):
    size: Count | None
    noise: float | None
    test_fraction: float | None
    seed: Annotated[int, Meta(ge=0)] | None
    context: Count | None = None


class ColumnRecord(Struct):
    name: str
    categories: tuple[str, ...]
    fill: float
    stand_in: float | None = None
    in_percent: bool = False
    words: tuple[str, ...] = ()


class TextRecord(Struct):
    alphabet: Annotated[str, Meta(min_length=2, max_length=2**15 - 1)]
    length: Annotated[int, Meta(ge=1, le=1024)]
    is_lines: bool
    has_answers: bool


class NoiseRecord(Struct):
    center: tuple[float, float]
    spread: tuple[Annotated[float, Meta(gt=0)], Annotated[float, Meta(gt=0)]]


class DataRecord(Struct):
    name: str
    points: Literal["embedded", "built-in", "typed", "few"]
    input_names: tuple[str, ...]
    classes: tuple[str, ...]
    target_name: str
    currency: str
    picture: Sides | None
    encoding: list[ColumnRecord]
    notes: tuple[str, ...]
    options: OptionsRecord
    digits: bool = False
    reconstruct: bool = False
    stand_in: bool = False
    group: str = ""
    crop: Annotated[float, Meta(ge=0, le=1)] = 0.0
    from_pen: bool = False
    text: TextRecord | None = None
    denoise: NoiseRecord | None = None


class DrawingsRecord(Struct):
    labels: tuple[Annotated[str, Meta(min_length=1)], ...]
    are_classes: bool
    is_pending: bool


class StateRecord(Struct, kw_only=True):
    """A project apart from its data."""

    inputs: int | tuple[int, ...]
    layers: list[LayerRecord]
    softmax: bool
    degree: int
    settings: SettingsRecord
    step: Count
    seen: Count
    updates: Count
    marks: list[tuple[float, str]]
    best: tuple[float, float] | None
    pixels: tuple[str, Annotated[int, Meta(ge=0, le=2)]] | None = None
    given_to: str = ""
    borrowed: Count = 0


class RunRecord(Struct):
    fold: Count
    epochs: Count
    figures: dict[str, float]
    """Empty if it diverged."""
    data: Count
    state: StateRecord


class GroupRecord(Struct):
    settings: dict[str, str]
    runs: Annotated[list[RunRecord], Meta(min_length=1)]


class Description(StateRecord):
    version: Annotated[int, Meta(ge=1)]
    data: DataRecord
    experiments: list[Annotated[list[GroupRecord], Meta(min_length=1)]] = []
    run_data: list[DataRecord] = []
    drawings: DrawingsRecord | None = None
    same: dict[str, str] = {}
    """For an array that is stored only under another name, that name."""
