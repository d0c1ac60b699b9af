"""A project as one Python file that stands alone: a NumPy script, or a PyTorch module."""

import base64
import textwrap
from collections.abc import Iterable, Iterator
from pprint import pformat
from typing import Any, NamedTuple

from numpy.typing import NDArray

from nnviz.document.project import Project
from nnviz.engine.layers.dense import Layer
from nnviz.export import signature

MOST_SPELLED = 1000
"""A larger array is packed, since Python takes long to read a million numbers."""
WIDTH = 100

_UNPACK = """def unpack(dtype, shape, text):
    return np.frombuffer(base64.b64decode(text), dtype).reshape(shape).copy()"""

_NUMPY = """def predict(x):
    a = np.atleast_2d(np.asarray(x, np.float64))
{forward}
    return {result}"""

_PYTORCH = """class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList([{modules}]){buffers}

    def logits(self, x):
        # The last layer's z, before its activation or softmax. Cross-entropy takes this.
        a = x.to(next(self.parameters()).dtype)
{forward}
        return z

    def forward(self, x):
        z = self.logits(x)
        a = {output}
        return {result}.to(x.dtype if x.is_floating_point() else a.dtype)


def predict(x):
    with torch.no_grad():
        return Network()(torch.tensor(np.atleast_2d(x), dtype=torch.float64)).numpy()"""


_LINEAR = """def linear(W):
    layer = nn.Linear(len(W) - 1, W.shape[1], dtype=torch.float64)
    layer.load_state_dict({"weight": torch.tensor(W[1:].T), "bias": torch.tensor(W[0])})
    return layer"""


class _Code(NamedTuple):
    """For a kind of layer. Its `b` and the `layer` itself are filled in."""

    z: str
    module: str
    maker: str
    """What `module` calls."""


_LAYERS = {Layer: _Code("a @ W{b}[1:] + W{b}[0]", "linear(W{b})", _LINEAR)}


def numpy_script(project: Project) -> str:
    steps = []
    if project.preprocessing.scales:
        steps.append("a = (a - INPUT_MEAN) / INPUT_DEVIATION")
    if project.preprocessing.degree > 1:
        steps.append("a = np.insert(a, 0, 1, axis=1)[:, FACTORS].prod(axis=2)")
    for b, layer in enumerate(project.architecture.layers, 1):
        z = _LAYERS[type(layer)].z.format(b=b, layer=layer)
        steps += [f"z = {z}", f"a = {project.architecture.activations[b - 1].numpy}"]
    if project.architecture.softmax:
        steps[-1] = "a = np.exp(z - z.max(axis=1, keepdims=True))"
        steps.append("a /= a.sum(axis=1, keepdims=True)")
    result = "a * TARGET_DEVIATION + TARGET_MEAN" if project.preprocessing.target_scaling else "a"
    code = _NUMPY.format(forward=_indented(steps, 1), result=result)
    return _file(project, "Call predict(x).", "", code)


def pytorch_module(project: Project) -> str:
    architecture, preprocessing = project.architecture, project.preprocessing
    steps = []
    if preprocessing.scales:
        steps.append("a = (a - self.input_mean) / self.input_deviation")
    if preprocessing.degree > 1:
        steps.append("a = nn.functional.pad(a, (1, 0), value=1)[..., self.factors].prod(dim=-1)")
    modules = []
    for i, layer in enumerate(architecture.layers):
        modules.append(_LAYERS[type(layer)].module.format(b=i + 1, layer=layer))
        steps += [f"z = self.layers[{i}](a)", f"a = {architecture.activations[i].torch}"]
    makers = sorted({_LAYERS[type(layer)].maker for layer in architecture.layers})
    buffers = (
        f'self.register_buffer("{name.lower()}", torch.tensor({name}))'
        for name, _ in _stages(project)
    )
    scaled = "(a * self.target_deviation + self.target_mean)"
    code = _PYTORCH.format(
        modules=", ".join(modules),
        buffers=f"\n{_indented(buffers, 2)}".rstrip(),
        forward=_indented(steps[:-1], 2),
        output="z.softmax(dim=-1)" if architecture.softmax else architecture.activations[-1].torch,
        result=scaled if preprocessing.target_scaling else "a",
    )
    use = (
        "Network() is a module with the trained weights. It computes in float64, to agree with "
        "nnviz; Network().float() is faster on a GPU."
    )
    imports = "import torch\nfrom torch import nn\n"
    return _file(project, use, imports, "\n\n\n".join([code, *makers]))


def _file(project: Project, use: str, imports: str, code: str) -> str:
    """The code comes first and the numbers last, so that the file reads from the top."""
    weights = [(f"W{b}", W) for b, W in enumerate(project.network.weights, 1)]
    arrays = [*_stages(project), *weights]
    packs = any(array.size > MOST_SPELLED for _, array in arrays)
    about = [signature.title(project), "", use, *signature.explanation(project)]
    names = [
        f"{name} = " + pformat(value, width=WIDTH - 20, compact=True, sort_dicts=False)
        for name, value in signature.names(project).items()
    ]
    head = [
        '"""{}\n"""'.format("\n".join(textwrap.fill(line, WIDTH - 4) for line in about)),
        "import base64\n\n" * packs + f"import numpy as np\n{imports}".rstrip(),
        "\n".join(names),
    ]
    numbers = "# In each W, row 0 holds the biases and column j feeds neuron j.\n" + "\n".join(
        f"{name} = {_spelled(array)}" for name, array in arrays
    )
    return "\n\n\n".join(["\n\n".join(head), code, *[_UNPACK] * packs, numbers]) + "\n"


def _stages(project: Project) -> Iterator[tuple[str, NDArray[Any]]]:
    preprocessing = project.preprocessing
    scalings = {"INPUT": preprocessing.input_scaling, "TARGET": preprocessing.target_scaling}
    for name, scaling in scalings.items():
        if scaling:
            yield f"{name}_MEAN", scaling.mean
            yield f"{name}_DEVIATION", scaling.deviation
    if preprocessing.degree > 1:
        yield "FACTORS", signature.feature_factors(project)


def _spelled(array: NDArray[Any]) -> str:
    if array.size > MOST_SPELLED:
        text = base64.b64encode(array.tobytes()).decode()
        return f'unpack("{array.dtype.str}", {array.shape}, "{text}")'
    if array.ndim == 1:
        return f"np.array([{', '.join(map(str, array))}], np.{array.dtype})"
    rows = "".join(f"    [{', '.join(map(str, row))}],\n" for row in array)
    return f"np.array([\n{rows}], np.{array.dtype})"


def _indented(lines: Iterable[str], depth: int) -> str:
    return textwrap.indent("\n".join(lines), "    " * depth)
