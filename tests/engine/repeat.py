"""A kind of layer that the product doesn't have."""

from dataclasses import dataclass

import numpy as np

from nnviz.engine.layers.kind import Kind, Pass, Shape


@dataclass(frozen=True)
class Repeat(Kind):
    """Gives each value several times, and has no weights."""

    times: int
    activation = "identity"

    def output_shape(self, before):
        return Shape((self.times, *before))

    def cost(self, before):
        return 0

    def make_pass(self, before, inputs, sparse):
        return RepeatPass(self, before, inputs)


class RepeatPass(Pass):
    def forward(self, W):
        a = self.inputs[:, 1:]
        self.a[:] = self.z[:] = np.tile(a, self.z.shape[1] // a.shape[1])

    def backward(self, W, slope, gradient):
        if slope is not None:
            slope[:] = self.delta.reshape(len(slope), -1, slope.shape[1]).sum(axis=1)
