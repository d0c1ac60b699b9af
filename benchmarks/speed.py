"""Training speed beside PyTorch and scikit-learn, in alternating rounds and in float32."""

import sys
from dataclasses import replace
from math import ceil
from statistics import median
from time import perf_counter
from typing import NamedTuple

import numpy as np
import torch
from threadpoolctl import threadpool_limits

import nnviz
from benchmarks.peers import PyTorch, ScikitLearn
from nnviz.data.dataset import Dataset
from nnviz.data.preprocessing import PreparedPoints, Preprocessing
from nnviz.data.targets import Classes
from nnviz.engine.settings import Settings
from nnviz.engine.trainer import Checkpoint, Trainer

ROUNDS = 7


def epoch_seconds(runners, epochs=1):
    seconds = [[] for _ in runners]
    for _ in range(ROUNDS):
        for runner, times in zip(runners, seconds, strict=True):
            start = perf_counter()
            for _ in range(epochs):
                runner.finish_epoch()
            times.append((perf_counter() - start) / epochs)
    return [median(times) for times in seconds]


class OneHot(Classes):
    """Here even two classes have an output each, as the peers' networks do."""

    softmax = True


class Case(NamedTuple):
    network: nnviz.Network
    settings: Settings
    data: Dataset


class Ours:
    name = "nnviz"

    def __init__(self, case):
        self.points = PreparedPoints(case.data, case.data.train, Preprocessing(), np.float32)
        self.trainer = Trainer(Checkpoint(case.network), case.settings, self.points)

    def finish_epoch(self):
        goal = self.trainer.seen + len(self.points)
        while self.trainer.seen < goal:
            self.trainer.step()

    def accuracy(self, split):
        return np.mean(self.trainer.checkpoint().network(split.x).argmax(axis=1) == split.y)


def case_of(data, widths, optimizer, batch_size):
    """ReLU layers and softmax, with the learning rate that nnviz proposes."""
    hidden = [nnviz.Layer(width, "relu") for width in widths]
    settings = nnviz.Project.create(
        data, hidden, optimizer=optimizer, batch_size=batch_size
    ).settings
    layers = [*hidden, nnviz.Layer(len(data.classes), "identity")]
    network = nnviz.Network.initialize(nnviz.Architecture(data.inputs, layers, softmax=True))
    one_hot = replace(data, target=OneHot(name=data.target.name, classes=data.classes))
    return Case(network.astype(np.float32), settings, one_hot)


def compare(case, peers, epochs, least):
    runners = [kind(case) for kind in (Ours, *peers)]
    seconds = epoch_seconds(runners, epochs)
    accuracies = [runner.accuracy(case.data.test) for runner in runners]
    steps = ceil(len(case.data.train) / case.settings.batch_size)
    ratio = min(seconds[1:]) / seconds[0]
    print(f"{case.network.architecture.outline}, {case.settings.optimizer}: {ratio:.2f}×")
    for runner, time, accuracy in zip(runners, seconds, accuracies, strict=True):
        print(f"  {runner.name:<14}{1e6 * time / steps:8.1f} µs a step, accuracy {accuracy:.1%}")
    return ratio >= least and max(accuracies) - min(accuracies) < 0.005


def growth(mnist):
    """What ten times the rows, and ten times the parameters, do to the time of an epoch."""
    tenth = replace(mnist, train=mnist.train.first(len(mnist.train) // 10))
    cases = (tenth, 200), (mnist, 200), (tenth, 2000)
    base, rows, parameters = epoch_seconds([Ours(case_of(d, [w], "adam", 128)) for d, w in cases])
    print(f"Ten times the rows: {rows / base:.1f}×; the parameters: {parameters / base:.1f}×")
    return max(rows, parameters) < 13 * base


if __name__ == "__main__":
    mnist, circle, passed = nnviz.load_data("mnist"), nnviz.load_data("circle"), []
    for threads in (1, 2):
        print(f"Threads: {threads}")
        torch.set_num_threads(threads)
        with threadpool_limits(threads, user_api="blas"):
            for optimizer in ("sgd", "adam"):
                case = case_of(mnist, [200], optimizer, 128)
                passed.append(compare(case, [PyTorch, ScikitLearn], 1, 1.5 if threads == 1 else 0))
            if threads == 1:
                for optimizer in ("sgd", "adam"):
                    passed.append(
                        compare(case_of(circle, [8, 8], optimizer, 32), [PyTorch], 100, 6)
                    )
                passed.append(growth(mnist))
    sys.exit(not all(passed))
