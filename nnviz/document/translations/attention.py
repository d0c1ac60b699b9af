"""Attention in NumPy, PyTorch and ONNX."""

from math import inf, sqrt

from nnviz.document.translations.translation import Code, Translation, Writer
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.attention import Attention
from nnviz.engine.network import Network

_NUMPY = """def attention(a, W, heads):
    texts, length, width = a.shape
    *projections, output = np.split(W, 4, axis=1)
    q, k, v = (  # Each is texts x heads x length x (width / heads).
        (a @ P[1:] + P[0]).reshape(texts, length, heads, -1).swapaxes(1, 2) for P in projections
    )
    scores = q @ k.swapaxes(2, 3) / np.sqrt(width / heads)
    weights = softmax(np.where(np.tri(length), scores, -np.inf))  # No position sees a later one.
    mixed = (weights @ v).swapaxes(1, 2).reshape(texts, length, width)
    return mixed @ output[1:] + output[0]"""

_TORCH = '''class Attention(nn.Module):
    """Each position takes a weighted mean of the values at itself and at those before it."""

    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.output = nn.Linear(width, width)

    def by_head(self, a):
        # From texts x length x width to texts x heads x length x (width / heads).
        return a.unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def forward(self, a):
        q = self.by_head(self.query(a))
        k = self.by_head(self.key(a))
        v = self.by_head(self.value(a))
        scores = q @ k.transpose(2, 3) / q.shape[-1] ** 0.5  # texts x heads x length x length
        is_later = torch.ones_like(scores, dtype=torch.bool).triu(1)
        weights = scores.masked_fill(is_later, -torch.inf).softmax(dim=-1)
        mixed = (weights @ v).transpose(1, 2).flatten(2)  # The heads side by side again.
        return self.output(mixed)'''


def _torch(architecture: Architecture, b: int) -> Code:
    width, state = architecture.output_shapes[b][-1], dict[str, str]()
    for i, name in enumerate(("query", "key", "value", "output")):
        columns = f"{i * width}:{(i + 1) * width}"
        state |= {f"{name}.weight": f"W{b}[1:, {columns}].T", f"{name}.bias": f"W{b}[0, {columns}]"}
    return Code("Attention({channels}, heads={layer.heads})", (_TORCH,), state)


def _write(graph: Writer, network: Network, b: int, a: str) -> str:
    layer, W = network.architecture.layers[b - 1], network.weights[b - 1]
    assert isinstance(layer, Attention)
    width = len(W) - 1
    head_width = width // layer.heads
    weights, biases = graph.constant(f"weights_{b}", W[1:]), graph.constant(f"biases_{b}", W[0])

    def projected(values: str, part: int, name: str = "") -> str:
        P, bias = (graph.slice(k, -1, part * width, (part + 1) * width) for k in (weights, biases))
        return graph.apply("Add", graph.apply("MatMul", values, P), bias, name=name)

    by_head = graph.integers(0, 0, layer.heads, head_width)
    q, k, v = (
        graph.apply("Transpose", graph.apply("Reshape", projected(a, part), by_head), perm=order)
        for part, order in enumerate([[0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3]])
    )
    root = graph.constant(f"root_{b}", sqrt(head_width))
    scores = graph.apply("Div", graph.apply("MatMul", q, k), root)
    never = graph.constant(f"never_{b}", -inf)
    square = graph.apply("Expand", never, graph.apply("Shape", scores, start=2))
    later = graph.apply("Trilu", square, graph.constant(f"diagonal_{b}", 1))
    shares = graph.apply("Softmax", graph.apply("Add", scores, later), name=f"attention_{b}")
    mixed = graph.apply("Transpose", graph.apply("MatMul", shares, v), perm=[0, 2, 1, 3])
    return projected(graph.apply("Reshape", mixed, graph.integers(0, 0, width)), 3, f"z_{b}")


ATTENTION = Translation(
    Attention,
    numpy=Code("attention(a, W{b}, heads={layer.heads})", (_NUMPY,)),
    torch=_torch,
    write=_write,
)
