"""A kind of layer that the product doesn't have."""

from dataclasses import dataclass

import numpy as np

from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.layers.kind import Kind, Pass


@dataclass(frozen=True)
class Repeat(Kind):
    """Gives each value several times, and has no weights."""

    times: int
    activation = "identity"
    penalized = slice(0)

    def output_shape(self, before):
        return (self.times, *before)

    def weight_shape(self, before):
        return 0, 0

    def spread(self, before, is_last):
        return 0

    def cost(self, before):
        return 0

    def make_pass(self, before, inputs, sparse):
        return RepeatPass(inputs, self.times * before[0], ACTIVATIONS["identity"])


class RepeatPass(Pass):
    def forward(self, W):
        a = self.inputs[:, 1:]
        self.a[:] = self.z[:] = np.tile(a, self.z.shape[1] // a.shape[1])

    def differentiate(self, gradient):
        assert gradient.size == 0

    def backward(self, W, slope):
        slope[:] = self.delta.reshape(len(slope), -1, slope.shape[1]).sum(axis=1)
