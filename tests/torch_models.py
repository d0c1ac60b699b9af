"""PyTorch networks for the tests to import.

PyTorch's newer exporter takes seconds for each, so what it wrote is kept in the folder `exported`.
`benchmarks.exporter` checks what it writes now.
"""

from pathlib import Path

import numpy as np

EXPORTED = Path(__file__).parent / "exported"


def assembled(torch, shape, forward, modules):
    """A network whose normalizations all change their values, and a batch for it."""

    class Net(torch.nn.ModuleList):
        def forward(self, x):
            return forward(x, *self)

    net, random = Net(modules), np.random.default_rng(0)
    for each in net.modules():
        if isinstance(each, torch.nn.BatchNorm1d | torch.nn.BatchNorm2d):
            for values in (each.weight, each.bias, each.running_mean, each.running_var):
                positive = 0.5 + np.abs(random.normal(0, 0.4, each.num_features))
                values.data = torch.tensor(positive).float()
    return net.eval(), (torch.rand(4, *shape),)


def chain(torch):
    nn = torch.nn

    def forward(x, first, rest):
        maps = first((x - 0.5) / 0.25)
        return rest(maps.view(maps.size(0), -1)).log_softmax(1)

    first = nn.Sequential(
        *(nn.Conv2d(3, 4, 3, padding=1), nn.BatchNorm2d(4), nn.SiLU(), nn.AvgPool2d(2)),
        *(nn.Conv2d(4, 5, 2), nn.MaxPool2d(2), nn.ReLU()),
    )
    rest = nn.Sequential(nn.Linear(30, 6), nn.Tanh(), nn.BatchNorm1d(6), nn.Linear(6, 3))
    return assembled(torch, (3, 10, 14), forward, [first, rest])


def resnet(torch):
    nn = torch.nn

    def conv(old, new, size=3, stride=1):
        layer = nn.Conv2d(old, new, size, stride, size // 2, bias=False)
        return nn.Sequential(layer, nn.BatchNorm2d(new))

    def forward(x, stem, pool, first, second, third, fourth, shortcut, mean, last):
        x = pool(stem((x - 0.4) / 0.2).relu())
        x = (second(first(x).relu()) + x).relu()
        x = (shortcut(x) + fourth(third(x).relu())).relu()
        return last(mean(x).flatten(1))

    modules = [conv(3, 4, 7, 2), nn.MaxPool2d(3, 2, 1), conv(4, 4), conv(4, 4), conv(4, 6, 3, 2)]
    modules += [conv(6, 6), conv(4, 6, 1, 2), nn.AdaptiveAvgPool2d(1), nn.Linear(6, 3)]
    return assembled(torch, (3, 28, 28), forward, modules)
