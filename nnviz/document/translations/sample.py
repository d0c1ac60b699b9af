"""The Sample layer in NumPy, PyTorch and ONNX. Outside training it gives μ."""

from nnviz.document.translations import dense
from nnviz.document.translations.chain import Array
from nnviz.document.translations.node import Node
from nnviz.document.translations.translation import Code, Translation, Writer
from nnviz.engine.layers.sample import Sample
from nnviz.engine.network import Network

_MEAN = "code_mean_"
"""Its name tells this Slice from any other that takes half of a layer."""

_NUMPY = """def code_mean(a, W):
    # Training draws the code around its mean. A prediction takes the mean itself.
    mean, log_variance = np.hsplit(a @ W[1:] + W[0], 2)
    return mean"""

_MODULE = """class Sample(nn.Module):
    def __init__(self, W):
        super().__init__()
        self.linear = linear(W)

    def forward(self, a):
        mean, log_variance = self.linear(a).chunk(2, dim=-1)
        # One number for each row. To train further, add it to that row's loss.
        self.divergence = (mean**2 + log_variance.exp() - 1 - log_variance).sum(dim=-1) / 2
        if not self.training:
            return mean
        return mean + (log_variance / 2).exp() * torch.randn_like(mean)"""


def _write(graph: Writer, network: Network, b: int, a: str) -> str:
    both = dense.DENSE.write(graph, network, b, a)
    start, stop, axis = map(graph.integers, (0, network.architecture.widths[b], 1))
    return graph.apply("Slice", both, start, stop, axis, name=f"{_MEAN}{b}")


def _read(node: Node) -> Array:
    chain, width = node.chain, node.chain.size // 2
    cut = [each.tolist() for each in node.constants if each is not None]
    is_first_half = cut == [[0], [chain.size / 2], [1]] and node.layout.ndim == 2
    is_own = node.name.startswith(_MEAN) and is_first_half
    if not (is_own and chain.recast_dense(node.layout, Sample(width))):
        raise node.lacking("in this place")
    return chain.flat_layout(node.layout.shape[:-1])


SAMPLE = Translation(
    Sample,
    numpy=Code("code_mean(a, W{b})", (_NUMPY,)),
    torch=Code("Sample(W{b})", (_MODULE, dense.LINEAR)),
    write=_write,
    readers={"Slice": _read},
)
