"""A training step of transformers beside PyTorch, on one thread and in float32.

Every position is scored, so no batch is cut short.
"""

import sys
from statistics import median
from time import process_time

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import nn

from nnviz import Architecture, Layer, Network, Tokens
from nnviz.document.layer_text import read_layers
from nnviz.engine.settings import Settings
from nnviz.engine.trainer import BatchOrder, Checkpoint, Trainer

HEADS, ROUNDS = 4, 15
CASES = [
    # Tokens, width, blocks, context, batch, steps in a round, and the least ratio.
    (27, 32, 2, 16, 32, 30, 1.3),
    (27, 64, 4, 16, 32, 10, 1.3),
    (65, 128, 4, 64, 12, 3, 0.9),
]


def holding(module, **values):
    module.load_state_dict({name: torch.tensor(each) for name, each in values.items()})
    return module


def linear(W):
    return holding(nn.Linear(len(W) - 1, W.shape[1]), weight=W[1:].T, bias=W[0])


def norm(W):
    return holding(nn.LayerNorm(W.shape[1]), weight=W[1], bias=W[0])


class Block(nn.Module):
    def __init__(self, first, attention, _, second, up, down, __):
        super().__init__()
        qkv, out = np.hsplit(attention, [3 * first.shape[1]])
        self.qkv, self.out = nn.Sequential(norm(first), linear(qkv)), linear(out)
        self.mlp = nn.Sequential(norm(second), linear(up), nn.ReLU(), linear(down))

    def forward(self, a):
        q, k, v = (
            part.unflatten(2, (HEADS, -1)).transpose(1, 2) for part in self.qkv(a).chunk(3, 2)
        )
        means = nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        a = a + self.out(means.transpose(1, 2).flatten(2))
        return a + self.mlp(a)


class PyTorch:
    """At its best: fused attention and a fused optimizer, from the same weights."""

    def __init__(self, network, settings, points):
        tokens, positions, *inner, last, output = network.weights
        self.tokens, self.positions = (nn.Parameter(torch.tensor(W)) for W in (tokens, positions))
        blocks = [Block(*inner[i : i + 7]) for i in range(0, len(inner), 7)]
        self.model = nn.Sequential(*blocks, norm(last), linear(output))
        parameters = [self.tokens, self.positions, *self.model.parameters()]
        self.optimizer = torch.optim.Adam(parameters, settings.learning_rate, fused=True)
        self.points, self.seen = points, 0
        self.order = BatchOrder(len(points), settings, network.architecture)

    def step(self, with_loss=False):
        rows, self.seen = self.order.batch(self.seen)
        x, y = map(torch.from_numpy, self.points.take(rows))
        self.optimizer.zero_grad()
        z = self.model(nn.functional.embedding(x, self.tokens) + self.positions)
        loss = nn.functional.cross_entropy(z.flatten(0, 1), y.flatten())
        loss.backward()
        self.optimizer.step()
        return loss.item() if with_loss else 0


class Windows:
    """Of a random walk through the tokens, so that there is something to learn."""

    is_sparse = False

    def __init__(self, count, context, points):
        self.rows = (
            np.random.default_rng(0).integers(4, size=(points, context + 1)).cumsum(1) % count
        )

    def __len__(self):
        return len(self.rows)

    def in_step(self, rows, *position):
        return self.take(rows)

    def in_epoch(self, epoch):
        return self

    def take(self, rows):
        return self.rows[rows, :-1], self.targets(rows)

    def targets(self, rows):
        return self.rows[rows, 1:]


def trainers(count, width, blocks, context, batch):
    hidden = read_layers(f"embed:{width},position,{f'transformer:{HEADS},' * blocks}layernorm")
    architecture = Architecture(Tokens(count, context), [*hidden, Layer(count, "identity")], True)
    network, points = (
        Network.initialize(architecture).astype("f"),
        Windows(count, context, 99 * batch),
    )
    settings = Settings(
        loss="cross_entropy", optimizer="adam", learning_rate=0.001, batch_size=batch, seed=0
    )
    return Trainer(Checkpoint(network), settings, points), PyTorch(network, settings, points)


def milliseconds(trainer, steps):
    start = process_time()
    for _ in range(steps):
        trainer.step()
    return 1000 * (process_time() - start) / steps


if __name__ == "__main__":
    torch.set_num_threads(1)
    passed = []
    with threadpool_limits(1, user_api="blas"):
        for *case, steps, least in CASES:
            both = trainers(*case)
            rounds = [[milliseconds(each, steps) for each in both] for _ in range(ROUNDS)]
            own, theirs = map(median, zip(*rounds, strict=True))
            own_loss, their_loss = (each.step(with_loss=True) for each in both)
            print(
                "Width {1}, {2} blocks, context {3}, batch {4}:".format(*case),
                f"{own:.2f} ms, PyTorch {theirs:.2f} ms, ratio {theirs / own:.2f} (least {least});",
                f"losses {own_loss:.3f} and {their_loss:.3f}",
            )
            passed.append(theirs / own >= least and abs(own_loss - their_loss) < 0.01)
    sys.exit(not all(passed))
