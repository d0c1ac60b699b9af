"""A data set in a project file."""

from dataclasses import asdict, replace
from math import prod
from typing import Any, Literal

import numpy as np
from msgspec import convert, structs
from numpy.typing import NDArray

from nnviz.data.builtin.catalog import load_data, with_generated
from nnviz.data.dataset import DataOptions, Dataset, Provenance
from nnviz.data.denoising import denoising
from nnviz.data.inputs import Digits, Input, InputColumn, Numbers, Pictures, Text
from nnviz.data.split import Split
from nnviz.data.splitting import set_aside
from nnviz.data.targets import Classes, Noise, Values
from nnviz.document.stored.arrays import Arrays, checked, damaged
from nnviz.document.stored.records import (
    ColumnRecord,
    DataRecord,
    NoiseRecord,
    OptionsRecord,
    TextRecord,
)
from nnviz.document.stored.text import pack_text, unpack_text

_WITHOUT_TEST: dict[Provenance, Literal["typed", "few"]] = {
    Provenance.TYPED: "typed",
    Provenance.FEW: "few",
}


def pack_data(data: Dataset) -> tuple[DataRecord, Arrays]:
    noise, data = data.target, data.without_noise
    input, target = data.input, data.target.own
    is_built_in, arrays = bool(input.is_handwriting and data.options.size), Arrays()
    for name, split in () if is_built_in else (("train", data.pool), ("test", data.test)):
        if isinstance(input, Text):
            arrays |= pack_text(name, split, input)
        else:
            arrays |= {f"{name}.x": split.stored, f"{name}.y": split.labels}
        if split.gaps is not None:
            arrays[f"{name}.gaps"] = split.gaps
        if split.groups is not None:
            arrays[f"{name}.groups"] = split.groups.astype(np.int64)
        if split.ids is not None:
            arrays[f"{name}.ids"] = split.ids.astype(np.int64)
        if (names := split.names) is not None:
            is_text = names.dtype.kind == "S"
            arrays[f"{name}.files" if is_text else f"{name}.lines"] = (
                names[:, None].copy().view(np.uint8) if is_text else names.astype(np.int64)
            )
    if data.generated and is_built_in:
        arrays["generated.x"] = data.train.stored[-data.generated :]
        arrays["generated.y"] = data.train.labels[-data.generated :]
    if data.held is not None:
        arrays["validation.rows"] = data.held.astype(np.int64)
    record = DataRecord(
        name=data.name,
        points="built-in" if is_built_in else _WITHOUT_TEST.get(data.provenance, "embedded"),
        input_names=input.names,
        classes=target.classes,
        target_name=target.name,
        currency=target.currency,
        picture=input.image_shape or None,
        encoding=convert(input.encoding, list[ColumnRecord], from_attributes=True),
        notes=data.notes,
        options=OptionsRecord(**asdict(data.options)),
        digits=input.is_handwriting,
        reconstruct=data.target.reconstructs,
        stand_in=data.is_stand_in,
        group=data.group,
        from_pen=data.from_pen,
        crop=input.crop,
        text=TextRecord(**asdict(input)) if isinstance(input, Text) else None,
        denoise=convert(noise, NoiseRecord, from_attributes=True) if noise.denoises else None,
    )
    return record, arrays


def unpack_data(record: DataRecord, arrays: Arrays) -> Dataset:
    if record.text:
        data = unpack_text(record, record.text, arrays)
    else:
        data = (_built_in if record.points == "built-in" else _embedded)(record, arrays)
    if "validation.rows" in arrays:
        rows, count = checked(arrays, "validation.rows", None, kind="i"), len(data.train)
        if not 0 < len(rows) < count or (np.diff(np.r_[-1, rows, count]) <= 0).any():
            raise damaged("validation.rows")
        data = set_aside(data, rows)
    if record.denoise:
        return denoising(data, like=Noise(labels=Values(), **structs.asdict(record.denoise)))
    return data.reconstructing(record.reconstruct)


def _built_in(record: DataRecord, arrays: Arrays) -> Dataset:
    data = load_data(record.name, size=record.options.size)
    if "generated.x" not in arrays and "generated.y" not in arrays:
        return data
    x = checked(arrays, "generated.x", None, data.inputs, kind="u")
    y = checked(arrays, "generated.y", len(x), kind="i")
    if x.dtype != np.uint8 or not np.isin(y, range(len(data.classes))).all():
        raise damaged("generated.y")
    return with_generated(data, Split(x, y))


def _embedded(record: DataRecord, arrays: Arrays) -> Dataset:
    kind = "u" if record.picture else "f"
    encoded = sum(len(column.words or column.categories) or 1 for column in record.encoding)
    width = prod(record.picture) if record.picture else encoded or len(record.input_names) or None
    train_x = checked(arrays, "train.x", None, width, kind=kind)
    test_x = checked(arrays, "test.x", None, train_x.shape[1], kind=kind)
    splits = []
    for name, x in {"train": train_x, "test": test_x}.items():
        shape = () if record.classes else (arrays["train.y"].shape[-1:] or (1,))
        y = checked(arrays, f"{name}.y", len(x), *shape, kind="i" if record.classes else "f")
        if not len(y) or (record.classes and not 0 <= y.min() <= y.max() < len(record.classes)):
            raise damaged(f"{name}.y")
        has_gaps = f"{name}.gaps" in arrays
        gaps = checked(arrays, f"{name}.gaps", *x.shape, kind="b") if has_gaps else None
        groups, ids = (
            checked(arrays, key, len(x), kind="i") if key in arrays else None
            for key in (f"{name}.groups", f"{name}.ids")
        )
        splits.append(Split(x, y, gaps, groups=groups, ids=ids, names=_names(arrays, name, len(x))))
    train, test = splits
    provenance = Provenance.STAND_IN if record.stand_in else Provenance.REAL
    for each, word in _WITHOUT_TEST.items():
        if record.points == word:
            provenance, test = each, train
    values = Values(train.y.shape[-1], record.target_name, record.currency)
    target = Classes(record.classes, record.target_name) if record.classes else values
    data = Dataset(record.name, _input(record, train_x.shape[1]), target, train, test)
    data = replace(data, from_pen=record.from_pen and data.input.is_handwriting)
    options = DataOptions(**structs.asdict(record.options))
    return replace(
        data, provenance=provenance, notes=record.notes, options=options, group=record.group
    )


def _names(arrays: Arrays, split: str, count: int) -> NDArray[Any] | None:
    if (key := f"{split}.files") in arrays:
        letters = checked(arrays, key, count, None, kind="u")
        if letters.dtype != np.uint8 or not letters.size:
            raise damaged(key)
        return letters.view(f"S{letters.shape[1]}")[:, 0]
    return checked(arrays, key, count, kind="i") if (key := f"{split}.lines") in arrays else None


def _input(record: DataRecord, size: int) -> Input:
    if record.picture:
        is_digits = record.digits and record.picture == Digits().image_shape
        return Digits() if is_digits else replace(Pictures(*record.picture), crop=record.crop)
    encoding = tuple(InputColumn(**structs.asdict(column)) for column in record.encoding)
    return Numbers(size, record.input_names, encoding)
