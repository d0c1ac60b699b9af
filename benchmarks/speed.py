"""Training speed beside PyTorch, on one thread, from the same weights and on the same batches.

PyTorch is at its best: tensors in memory, no DataLoader, and fused optimizers.
"""

import sys
from statistics import median
from time import perf_counter

import numpy as np
import torch

import nnviz
from nnviz.document.training import Training, one_blas_thread
from nnviz.engine.trainer import BatchOrder

ROUNDS = 7
CASES = (  # The data, the hidden layers, the optimizer, and the epochs in a round.
    ("mnist", [nnviz.Layer(200, "relu")], "sgd", 1),
    ("mnist", [nnviz.Layer(200, "relu")], "adam", 1),
    ("spiral", [nnviz.Layer(8, "relu")] * 2, "adam", 100),
)


class Peer:
    """The project's network and training, in PyTorch."""

    def __init__(self, project):
        layers = []
        for W in project.network.weights:
            linear = torch.nn.Linear(len(W) - 1, W.shape[1])
            linear.load_state_dict({"weight": torch.tensor(W[1:].T), "bias": torch.tensor(W[0])})
            layers += [linear, torch.nn.ReLU(inplace=True)]
        self.model = torch.nn.Sequential(*layers[:-1])
        settings, data = project.settings, project.data
        kind = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam}[settings.optimizer]
        self.optimizer = kind(self.model.parameters(), lr=settings.learning_rate, fused=True)
        self.x, self.y = torch.tensor(data.train.x, dtype=torch.float32), torch.tensor(data.train.y)
        self.loss = torch.nn.functional.cross_entropy
        if data.outputs == 1:
            self.y = self.y.float()[:, None]
            self.loss = torch.nn.functional.binary_cross_entropy_with_logits
        self.order, self.seen = BatchOrder(len(self.y), settings), 0

    def finish_epoch(self):
        goal = self.seen + len(self.y)
        while self.seen < goal:
            rows, self.seen = self.order.batch(self.seen)
            rows = torch.from_numpy(rows)
            self.optimizer.zero_grad()
            self.loss(self.model(self.x.index_select(0, rows)), self.y[rows]).backward()
            self.optimizer.step()

    def accuracy(self, split):
        z = self.model(torch.tensor(split.x, dtype=torch.float32)).detach().numpy()
        return np.mean((z[:, 0] > 0 if z.shape[1] == 1 else z.argmax(axis=1)) == split.y)


def compare(name, hidden, optimizer, epochs):
    project = nnviz.Project.create(nnviz.load_data(name), hidden, optimizer=optimizer)
    ours, peer = Training(project), Peer(project)
    seconds = {ours: [], peer: []}
    for _ in range(ROUNDS):
        for runner, times in seconds.items():
            start = perf_counter()
            for _ in range(epochs):
                runner.finish_epoch()
            times.append((perf_counter() - start) / epochs)
    trained, (our_time, peer_time) = ours.snapshot(), map(median, seconds.values())
    print(
        f"{'-'.join(map(str, project.architecture.widths)):<11}{optimizer:<5}"
        f"an epoch: nnviz {1000 * our_time:.3g} ms, PyTorch {1000 * peer_time:.3g} ms, "
        f"{peer_time / our_time:.2f}×; test accuracy {nnviz.evaluate(trained).test.accuracy:.1%} "
        f"and {peer.accuracy(project.data.test):.1%}"
    )
    return our_time <= peer_time


if __name__ == "__main__":
    torch.set_num_threads(1)
    with one_blas_thread():
        passed = [compare(*case) for case in CASES]
    sys.exit(not all(passed))
