"""A project as one Python file that stands alone: a NumPy script, or a PyTorch module."""

import base64
import textwrap
from collections.abc import Iterable, Iterator
from pprint import pformat
from typing import Any

from numpy.typing import NDArray

from nnviz.document.project import Project
from nnviz.document.translations import TRANSLATIONS
from nnviz.document.translations.translation import Code, shows_activation
from nnviz.engine.architecture import Architecture
from nnviz.explain.patches import has_maps
from nnviz.exports import signature

MOST_SPELLED = 1000
"""A larger array is packed, since Python takes long to read a million numbers."""
WIDTH = 100

_UNPACK = """def unpack(dtype, shape, text):
    return np.frombuffer(base64.b64decode(text), dtype).reshape(shape).copy()"""

_NUMPY = """def {name}(x):
    a = np.atleast_2d(np.asarray(x, np.float64))
{forward}
    return {result}"""

_NUMPY_IN_PARTS = """def predict(x):
    x = np.atleast_2d(x)  # Many pictures at once would take much memory.
    return np.concatenate([forward(part) for part in np.array_split(x, 1 + len(x) // 100)])"""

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
        return {result}.to(x.dtype if x.is_floating_point() else a.dtype)"""

_PYTORCH_IN_PARTS = """def predict(x):
    network, x = Network().eval(), torch.tensor(np.atleast_2d(x), dtype=torch.float64)
    with torch.no_grad():  # Many rows at once would take much memory.
        return torch.cat([network(part) for part in x.split(100)]).numpy()"""


def numpy_script(project: Project) -> str:
    architecture, steps = project.architecture, []
    if project.preprocessing.scales:
        steps.append("a = (a - INPUT_MEAN) / INPUT_DEVIATION")
    if project.preprocessing.degree > 1:
        steps.append("a = np.insert(a, 0, 1, axis=1)[:, FACTORS].prod(axis=2)")
    if reads_picture := architecture.reads_pictures:
        steps.append(f"a = a.reshape(len(a), {_listed(architecture.output_shapes[0])})")
    sums, functions = _layer_code(architecture, "numpy")
    activations = [h.numpy for h in architecture.activations]
    steps += _through_layers(architecture, sums, activations, "a.reshape(len(a), {width})")
    if architecture.softmax:
        steps[-1] = "a = np.exp(z - z.max(axis=1, keepdims=True))"
        steps.append("a /= a.sum(axis=1, keepdims=True)")
    scaled = "a * TARGET_DEVIATION + TARGET_MEAN"
    code = _NUMPY.format(
        name="forward" if reads_picture else "predict",
        forward=_indented(steps, 1),
        result=scaled if project.preprocessing.target_scaling else "a",
    )
    parts = [*[_NUMPY_IN_PARTS] * reads_picture, code, *functions]
    return _file(project, "Call predict(x).", "", "\n\n\n".join(parts))


def pytorch_module(project: Project) -> str:
    architecture, preprocessing = project.architecture, project.preprocessing
    steps = []
    if preprocessing.scales:
        steps.append("a = (a - self.input_mean) / self.input_deviation")
    if preprocessing.degree > 1:
        steps.append("a = nn.functional.pad(a, (1, 0), value=1)[..., self.factors].prod(dim=-1)")
    if architecture.reads_pictures:
        shape = _listed(architecture.output_shapes[0])
        steps.append(f"a = a.reshape(len(a), {shape}).permute(0, 3, 1, 2)  # Channels first.")
    modules, functions = _layer_code(architecture, "torch")
    skipped = {b - 1: f", a{s}" for s, b in architecture.skips}
    sums = [f"self.layers[{i}](a{skipped.get(i, '')})" for i in range(architecture.depth)]
    activations = [h.torch for h in architecture.activations]
    steps += _through_layers(architecture, sums, activations, "a.permute(0, 2, 3, 1).flatten(1)")
    setup = [
        f'self.register_buffer("{name.lower()}", torch.tensor({name}))'
        for name, _ in _stages(project)
    ]
    use = (
        "Network() is a module with the trained weights. It computes in float64, to agree with "
        "nnviz; Network().float() is faster on a GPU."
    )
    listed = ", ".join(modules)
    if not architecture.is_dense:
        listed = "\n" + _indented((f"{module}," for module in modules), 3) + "\n" + " " * 8
        setup.append("self.eval()")
        use += " It starts in eval mode, so call train() on it before training further."
    scaled = "(a * self.target_deviation + self.target_mean)"
    code = _PYTORCH.format(
        modules=listed,
        buffers=f"\n{_indented(setup, 2)}".rstrip(),
        forward=_indented(steps[:-1], 2),
        output="z.softmax(dim=-1)" if architecture.softmax else activations[-1],
        result=scaled if preprocessing.target_scaling else "a",
    )
    imports = "import torch\nfrom torch import nn\n"
    return _file(project, use, imports, "\n\n\n".join([code, _PYTORCH_IN_PARTS, *functions]))


def _layer_code(architecture: Architecture, library: str) -> tuple[list[str], list[str]]:
    """Each layer's expression in "numpy" or "torch", and the functions that these call."""
    expressions, functions = [], set[str]()
    for b, (layer, before) in enumerate(architecture.placed, 1):
        own = TRANSLATIONS[type(layer)]
        spelling = own.torch if library == "torch" else own.numpy
        code = spelling if isinstance(spelling, Code) else spelling(architecture, b)
        expressions.append(code.expression.format(b=b, layer=layer, channels=before[-1]))
        functions.update(code.functions)
    return expressions, sorted(functions)


def _through_layers(
    architecture: Architecture, sums: list[str], activations: list[str], flattened: str
) -> Iterator[str]:
    """The last line takes the last layer's z to its a."""
    sources = {s for s, _ in architecture.skips}
    for b, (z, h) in enumerate(zip(sums, activations, strict=True), 1):
        if b - 1 in sources:
            yield f"a{b - 1} = a  # A skip connection adds it below."
        if has_maps(architecture, b - 1) and not has_maps(architecture, b):
            yield f"a = {flattened.format(width=architecture.widths[b - 1])}"
        if b < architecture.depth and not shows_activation(architecture, b):
            yield f"a = {z}"
        else:
            yield from (f"z = {z}", f"a = {h}")


def _file(project: Project, use: str, imports: str, code: str) -> str:
    """The code comes first and the numbers last, so that the file reads from the top."""
    arrays, network = list(_stages(project)), project.network
    for name, matrices in (("W", network.weights), ("STATISTICS", network.statistics)):
        arrays += [(f"{name}{b}", each) for b, each in enumerate(matrices, 1) if each.size]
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
    fed = "neuron" if project.architecture.is_dense else "neuron or channel"
    numbers = f"# In each W, row 0 holds the biases and column j feeds {fed} j.\n" + "\n".join(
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


def _listed(numbers: Iterable[int]) -> str:
    return ", ".join(map(str, numbers))


def _indented(lines: Iterable[str], depth: int) -> str:
    return textwrap.indent("\n".join(lines), "    " * depth)
