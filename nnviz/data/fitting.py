"""New data, brought into the form that a trained network takes."""

import re
from dataclasses import replace

import numpy as np

from nnviz.data.dataset import Dataset, Progress
from nnviz.data.inputs import Input, Numbers, Pictures
from nnviz.data.split import Split
from nnviz.errors import InputError, listing, some

MOST_BYTES = 2**31
_READ_AS = r",? read as \d+ × \d+ pixels in \w+|^They are read as .*"


def fitted(data: Dataset, input: Input, progress: Progress) -> Dataset:
    """Raises an `InputError` that says why, if the data can't take that form."""
    if isinstance(input, Pictures) and isinstance(data.input, Pictures):
        return _pictures(data, data.input, input, progress)
    if isinstance(input, Numbers) and isinstance(data.input, Numbers):
        if input.given_names and data.input.given_names:
            return _columns(data, data.input, input)
        if input.size == data.inputs:
            return data
    raise InputError(f"The network takes {input}, and {data.name} has {data.input}.")


def _columns(data: Dataset, own: Numbers, input: Numbers) -> Dataset:
    """Columns go by their names. A category that the network has never seen is all zeros."""
    has = {name.casefold() for name in own.header}
    places = {name.casefold(): j for j, name in enumerate(own.names)}
    categorical = {each.name.casefold() for each in own.encoding if each.categories}
    needs = {each.name: bool(each.categories) for each in input.encoding}
    needs = needs or {name: False for name in input.names if name.casefold() not in places}
    if missing := [name for name in needs if name.casefold() not in has]:
        raise InputError(f"The network needs {some(missing, 8)}, which {data.name} doesn't have.")
    if unlike := [name for name, hot in needs.items() if hot != (name.casefold() in categorical)]:
        raise InputError(
            f"The network and {data.name} differ on whether {listing(unlike[:8], 'and')} holds "
            "numbers or categories."
        )
    order = np.array([places.get(name.casefold(), -1) for name in input.names])
    fills = [each.fill for each in input.encoding for _ in each.input_names]

    def change(split: Split) -> Split:
        x = np.where(order < 0, 0, split.stored[:, order])
        gaps = None if split.gaps is None else split.gaps[:, order] & (order >= 0)
        x = np.where(gaps, fills, x) if fills and gaps is not None else x
        return replace(split, stored=x, gaps=gaps)

    unused = [name for j, name in enumerate(own.names) if j not in order]
    said = [f"Left out columns that the network doesn't use: {some(unused, 8)}."] if unused else []
    return data.with_each(change, input=input, notes=(*said, *data.notes))


def _has_drawings_on_paper(data: Dataset) -> bool:
    """Or on any plain ground, unless they are small, light on black and so like MNIST's."""
    is_like_mnist = data.input.image_shape == (28, 28) and (data.background or 0) < 0.1
    return data.background is not None and not is_like_mnist


def _pictures(data: Dataset, own: Pictures, input: Pictures, progress: Progress) -> Dataset:
    from nnviz.data.refitting import refitted  # Its libraries would slow every start.

    if input.is_handwriting and not own.is_handwriting and not _has_drawings_on_paper(data):
        input = Pictures(*input.shape)
    is_ready = own.is_handwriting or (own.crop, input.is_handwriting) == (input.crop, False)
    if own.shape == input.shape and is_ready:
        return data
    count = sum(map(len, data.splits.values()))
    if count * input.size > MOST_BYTES:
        raise InputError(
            f"The network takes {input}, and at most {MOST_BYTES // input.size:,} of those fit "
            f"into memory. {data.name} has {count:,}."
        )
    splits, are_copies = refitted(data, input, progress)
    said = f"The pictures are converted to what the network takes: {input}."
    if are_copies and input.rows > own.rows:
        said = f"The pictures are enlarged from {own.rows} × {own.columns} pixels for the network."
    notes = filter(None, (re.sub(_READ_AS, "", note) for note in data.notes))
    return data.with_each(splits.__getitem__, input=input, notes=(*notes, said), generated=0)
