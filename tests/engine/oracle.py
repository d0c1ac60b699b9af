"""Random networks of every kind of layer, and the same networks in PyTorch."""

from contextlib import suppress

import numpy as np

from nnviz import (
    Add,
    Architecture,
    AvgPool,
    BatchNorm,
    Conv,
    Dropout,
    InputError,
    Layer,
    LayerNorm,
    MaxPool,
    Network,
)
from nnviz.engine.activations import ACTIVATIONS


def random_network(seed):
    random = np.random.default_rng(seed)

    def number(least, most):
        return int(random.integers(least, most + 1))

    def h():
        return str(random.choice(list(ACTIVATIONS)))

    def conv():
        return Conv(number(1, 4), number(1, 4), h(), number(1, 2), number(0, 2))

    kinds = (
        lambda: [conv()],
        lambda: [conv(), MaxPool(number(1, 3))],
        lambda: [MaxPool(number(2, 3))],
        lambda: [AvgPool(number(1, 3))],
        lambda: [Dropout(float(random.choice([0, 0.2, 0.5])))],
        lambda: [BatchNorm(h())],
        lambda: [conv(), LayerNorm(h())],
        lambda: [Layer(number(2, 5), h()), LayerNorm(h())],
        lambda: [Layer(number(2, 5), h())],
    )
    while True:
        layers = [layer for _ in range(number(1, 4)) for layer in random.choice(kinds)()]
        shape = number(5, 12), number(5, 12), int(random.choice([1, 3]))
        with suppress(InputError):
            return with_random_weights(shape, layers, random)


def random_network_with_skips(seed):
    random = np.random.default_rng(seed)

    def pick(*options):
        return options[random.integers(len(options))]

    def plain(is_flat):
        h, size, stride = pick(*ACTIVATIONS), pick(2, 3, 3, 5), pick(1, 1, 2)
        conv, pool = Conv(pick(2, 3), 3, h, stride, 1), pick(MaxPool, AvgPool)
        of_maps = [conv], [conv, MaxPool(2)], [pool(size, stride, pick(1, size // 2))]
        folding = [conv.changed(activation="identity"), BatchNorm(h)]
        dense = [Layer(pick(3, 4), h)]
        return pick(dense, dense, [*dense, Dropout(0.2)]) if is_flat else pick(*of_maps, folding)

    def block(is_flat, depth):
        inner = []
        for _ in range(pick(1, 2)):
            inner += block(is_flat, depth - 1) if depth and pick(0, 1) else plain(is_flat)
        return [*inner, Add(len(inner), pick("identity", "relu", "tanh"))]

    while True:
        parts = pick([False], [True], [False, True], [False, False])
        layers = [each for flat in parts for each in [*plain(flat) * pick(0, 1), *block(flat, 2)]]
        with suppress(InputError):
            return with_random_weights((pick(7, 8), pick(8, 11), pick(1, 3)), layers, random)


def with_random_weights(shape, hidden, random):
    architecture = Architecture(shape, [*hidden, Layer(3, "identity")], softmax=True)
    weights = [random.normal(0, 0.5, shape) for shape in architecture.shapes]
    statistics = [random.uniform(0.5, 2, s.shape) for s in architecture.starting_statistics]
    return Network(architecture, weights, statistics)


class InTorch:
    """Keeps pictures as PyTorch does, channels first. `forward` returns the last layer's z."""

    def __init__(self, torch, network):
        self.torch, self.architecture = torch, network.architecture
        self.weights = [torch.tensor(W, requires_grad=True) for W in network.weights]
        self.statistics = [torch.tensor(each) for each in network.statistics]

    def forward(self, x, training=False, kept=()):
        torch, F = self.torch, self.torch.nn.functional
        self.x = torch.tensor(x, requires_grad=True)
        a, self.a, earlier = self.shaped(self.x, 0), [], []
        for i, (layer, W) in enumerate(zip(self.architecture.layers, self.weights, strict=True)):
            earlier.append(a)
            match layer:
                case Layer():
                    z = F.linear(flat(a), W[1:].T, W[0])
                case Conv(filters, k, _, stride, padding):
                    kernels = W[1:].reshape(k, k, -1, filters).permute(3, 2, 0, 1)
                    z = F.conv2d(a, kernels.contiguous(), W[0], stride, padding)
                case MaxPool(size, stride, padding):
                    z = F.max_pool2d(a, size, stride, padding)
                case AvgPool(size, stride, padding):
                    z = F.avg_pool2d(a, size, stride, padding)
                case Add(span):
                    z = a + brought_to(F, a, earlier[i - span], W)
                case Dropout(rate):
                    z = a * self.shaped(kept[i], i) / (1 - rate) if training else a
                case BatchNorm():
                    z = F.batch_norm(a, *self.statistics[i], W[1], W[0], training)
                case LayerNorm():
                    z = F.layer_norm(a.movedim(1, -1), W.shape[1:], W[1], W[0]).movedim(-1, 1)
            a = eval(ACTIVATIONS[layer.activation].torch, {"torch": torch, "nn": torch.nn, "z": z})
            self.a.append(flat(a).detach().numpy())
        return z

    def shaped(self, rows, b):
        values = self.torch.as_tensor(rows).reshape(-1, *self.architecture.output_shapes[b])
        return values.permute(0, 3, 1, 2).contiguous() if values.ndim == 4 else values


def brought_to(F, a, skipped, W):
    if a.ndim == 2:
        return F.linear(flat(skipped), W[1:].T, W[0]) if W.numel() else flat(skipped)
    if a.shape == skipped.shape:
        return skipped
    tries = (F.conv2d(skipped, W[1:].T[:, :, None, None], W[0], stride) for stride in range(1, 20))
    return next(each for each in tries if each.shape == a.shape)


def flat(a):
    return a.permute(0, 2, 3, 1).flatten(1) if a.ndim == 4 else a
