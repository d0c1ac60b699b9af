import numpy as np
import pytest

from nnviz import Architecture, Layer, Network

ACTIVATIONS = ["identity", "sigmoid", "tanh", "relu", "leaky_relu", "silu", "sine", "elu"]
ENDINGS = [
    *((last, loss) for last in [*ACTIVATIONS, "softmax"] for loss in ["squared", "absolute"]),
    ("sigmoid", "cross_entropy"),
    ("softmax", "cross_entropy"),
]


@pytest.fixture(params=ENDINGS, ids="-".join)
def problems(request):
    """Seeded random (network, X, y, loss) with one ending, one for each hidden activation."""
    last, loss = request.param
    random = np.random.default_rng(ENDINGS.index(request.param))

    def problem(names):
        hidden = [Layer(random.integers(1, 5), name) for name in names]
        points = random.integers(1, 7)
        if last == "softmax":
            output = Layer(random.integers(2, 5), "identity")
            y = random.integers(output.width, size=points)
        elif loss == "cross_entropy":
            output, y = Layer(1, last), random.integers(2, size=(points, 1))
        else:
            output = Layer(random.integers(1, 4), last)
            y = random.normal(size=(points, output.width))
        architecture = Architecture(random.integers(1, 5), [*hidden, output], last == "softmax")
        weights = [random.normal(0, 0.8, shape) for shape in architecture.shapes]
        X = random.normal(size=(points, architecture.inputs))
        return Network(architecture, weights), X, y, loss

    stacks = [[name, *random.choice(ACTIVATIONS, random.integers(3))] for name in ACTIVATIONS]
    return [problem(map(str, names)) for names in [[], *stacks]]
