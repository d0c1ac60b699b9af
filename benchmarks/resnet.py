"""ResNet-18's layers with random weights beside PyTorch, on one thread and in float32."""

import resource
import sys
import time
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from nnviz import Add, Architecture, AvgPool, BatchNorm, Conv, Layer, MaxPool, Network
from nnviz.engine.propagation import Propagation

ROUNDS, PICTURES = 21, 200
MOST_RATIO, MOST_SECONDS, MOST_MB = 1.3, 60, 1000
BLOCKS = (64, 1), (64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2), (512, 1)


def in_nnviz():
    layers = [Conv(64, 7, "identity", 2, 3), BatchNorm("relu"), MaxPool(3, 2, 1)]
    for filters, stride in BLOCKS:
        layers += [Conv(filters, 3, "identity", stride, 1), BatchNorm("relu")]
        layers += [Conv(filters, 3, "identity", 1, 1), BatchNorm(), Add(4, "relu")]
    layers += [AvgPool(7), Layer(1000, "identity")]
    return Network.initialize(Architecture((224, 224, 3), layers, softmax=True)).astype(np.float32)


def in_pytorch(torch):
    nn = torch.nn

    def normalized(inputs, filters, size, stride):
        conv = nn.Conv2d(inputs, filters, size, stride, size // 2, bias=False)
        return [conv, nn.BatchNorm2d(filters)]

    class Block(nn.Module):
        def __init__(self, filters, stride):
            super().__init__()
            inputs = filters // stride
            first, second = (
                normalized(inputs, filters, 3, stride),
                normalized(filters, filters, 3, 1),
            )
            self.branch = nn.Sequential(*first, nn.ReLU(True), *second)
            self.skip = nn.Sequential(*normalized(inputs, filters, 1, 2) if stride > 1 else [])

        def forward(self, x):
            return self.branch(x).add_(self.skip(x)).relu_()

    stem = *normalized(3, 64, 7, 2), nn.ReLU(True), nn.MaxPool2d(3, 2, 1)
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000), nn.Softmax(1)
    return nn.Sequential(*stem, *(Block(*each) for each in BLOCKS), *head).eval()


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def medians(*works):
    rounds = [[seconds(work) for work in works] for _ in range(ROUNDS)]
    return [1000 * median(each) for each in zip(*rounds, strict=True)]


def to_input(network, x):
    run = Propagation(network.architecture, 1, x.dtype)
    f = run.forward(network.weights, network.statistics, x)
    run.backward(network.weights, f - np.eye(1, 1000), 1, (), np.empty_like(x))


def main():
    network = in_nnviz()
    x = np.random.default_rng(0).random((PICTURES, 224 * 224 * 3), np.float32)
    took = seconds(lambda: network(x))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{PICTURES} pictures: {took:.1f} s, and {megabytes:.0f} MB for the whole process")

    import torch  # Only now, so that its memory isn't counted.

    torch.set_num_threads(1)
    usual, last = (in_pytorch(torch).requires_grad_(False) for _ in range(2))
    last.to(memory_format=torch.channels_last)
    channels_last = torch.tensor(x[:1]).reshape(1, 224, 224, 3).permute(0, 3, 1, 2)
    picture = channels_last.contiguous()
    with torch.inference_mode():
        times = medians(lambda: network(x[:1]), lambda: usual(picture), lambda: last(channels_last))
    print("Forward: nnviz {:.1f} ms, PyTorch {:.1f}, with channels last {:.1f}".format(*times))
    print(f"That is {times[0] / times[1]:.2f} times PyTorch's time; the target is {MOST_RATIO}.")
    picture.requires_grad_()
    both = medians(lambda: to_input(network, x[:1]), lambda: usual(picture)[0, 0].log().backward())
    print("Forward and back to the input: nnviz {:.1f} ms, PyTorch {:.1f}".format(*both))
    return times[0] <= MOST_RATIO * times[1] and took < MOST_SECONDS and megabytes < MOST_MB


if __name__ == "__main__":
    with threadpool_limits(1, user_api="blas"):
        sys.exit(not main())
