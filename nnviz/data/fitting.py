"""New data, brought into the form that a trained network takes."""

from dataclasses import replace

import numpy as np

from nnviz.data.dataset import Dataset, Progress, Split
from nnviz.data.inputs import Input, Pictures
from nnviz.errors import InputError


def fitted(data: Dataset, input: Input, progress: Progress) -> Dataset:
    if data.input == input:
        return data
    if isinstance(input, Pictures) and isinstance(data.input, Pictures):
        from nnviz.data.pictures.folders import _fitted

        def change(split: Split) -> Split:
            pictures = split.stored.reshape(len(split), *data.input.image_shape)
            return replace(
                split, stored=np.array([_fitted(p, input.image_shape) for p in pictures])
            )

        return data.with_each(change, input=input)
    raise InputError(f"The network takes {input}, and {data.name} has {data.input}.")
