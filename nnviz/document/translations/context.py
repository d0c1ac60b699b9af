"""The context layer in NumPy, PyTorch and ONNX."""

from nnviz.document.translations.translation import Code, Translation, Writer
from nnviz.engine.layers.context import Context
from nnviz.engine.network import Network

_NUMPY = """def context(a, size):
    # Each position gets the last `size` vectors side by side, with zeros before the start.
    padded = np.pad(a, [(0, 0), (size - 1, 0), (0, 0)])
    return np.concatenate([padded[:, k : k + a.shape[1]] for k in range(size)], axis=-1)"""

_TORCH = '''class Context(nn.Module):
    """Gives each position the last `size` vectors side by side, with zeros before the start."""

    def __init__(self, size):
        super().__init__()
        self.size = size

    def forward(self, a):
        padded = nn.functional.pad(a, (0, 0, self.size - 1, 0))
        return torch.cat([padded[:, k : k + a.shape[1]] for k in range(self.size)], dim=-1)'''


def _write(graph: Writer, network: Network, b: int, a: str) -> str:
    widths = [shape[-1] for shape in network.architecture.output_shapes[b - 1 : b + 1]]
    delays = range(widths[1] // widths[0] - 1, 0, -1)
    padded = (graph.apply("Pad", a, graph.integers(0, k, 0, 0, 0, 0)) for k in delays)
    earlier = [graph.slice(each, 1, 0, -k) for each, k in zip(padded, delays, strict=True)]
    return graph.apply("Concat", *earlier, a, name=f"z_{b}", axis=2)


CONTEXT = Translation(
    Context,
    numpy=Code("context(a, size={layer.size})", (_NUMPY,)),
    torch=Code("Context({layer.size})", (_TORCH,)),
    write=_write,
)
