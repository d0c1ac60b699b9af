"""The recurrent layer in NumPy, PyTorch and ONNX. Each gives z, like any other layer."""

from nnviz.document.translations.translation import Code, Translation, Writer
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.recurrent import Recurrent
from nnviz.engine.network import Network

_NUMPY = """def recurrent(a, W, h):
    # Each position reads its own vector and the state, which is h(z) of the position before.
    state, sums = np.zeros((len(a), W.shape[1])), []
    for t in range(a.shape[1]):
        sums.append(np.hstack([a[:, t], state]) @ W[1:] + W[0])
        state = h(sums[-1])
    return np.stack(sums, axis=1)"""

_TORCH = '''class Recurrent(nn.Module):
    """Each position reads its own vector and the state, which is h(z) of the position before."""

    def __init__(self, inputs, width, h):
        super().__init__()
        self.cell = nn.Linear(inputs + width, width)
        self.h = h

    def forward(self, a):
        state, sums = a.new_zeros(len(a), self.cell.out_features), []
        for vector in a.unbind(dim=1):
            sums.append(self.cell(torch.cat([vector, state], dim=-1)))
            state = self.h(sums[-1])
        return torch.stack(sums, dim=1)'''


def _numpy(architecture: Architecture, b: int) -> Code:
    h = architecture.activations[b - 1]
    return Code(f"recurrent(a, W{b}, h=lambda z: {h.numpy})", (_NUMPY,))


def _torch(architecture: Architecture, b: int) -> Code:
    h = architecture.activations[b - 1]
    state = {"cell.weight": "W{b}[1:].T", "cell.bias": "W{b}[0]"}
    return Code(
        f"Recurrent({{channels}}, {{layer.width}}, h=lambda z: {h.torch})", (_TORCH,), state
    )


def _write(graph: Writer, network: Network, b: int, a: str) -> str:
    """A Scan, since ONNX's RNN lacks some of the activations."""
    W, h = network.weights[b - 1], network.architecture.activations[b - 1]
    weights, biases = graph.constant(f"weights_{b}", W[1:]), graph.constant(f"biases_{b}", W[0])

    def step(state: str, vector: str) -> tuple[str, str]:
        both = graph.apply("Concat", vector, state, axis=1)
        z = graph.apply("Add", graph.apply("MatMul", both, weights), biases)
        return graph.activated(h, z), graph.apply("Identity", z)

    shape = graph.apply("Concat", graph.apply("Shape", a, end=1), graph.integers(len(W.T)), axis=0)
    return graph.scan(step, graph.apply("ConstantOfShape", shape), a, name=f"z_{b}")


RECURRENT = Translation(Recurrent, numpy=_numpy, torch=_torch, write=_write)
