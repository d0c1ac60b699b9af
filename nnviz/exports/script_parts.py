"""What all exported Python files share: the layers' code, and the file around it."""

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


def code_of(architecture: Architecture, b: int, library: str) -> Code:
    """Layer b in "numpy" or "torch", with all blanks filled in."""
    layer, before = architecture.layers[b - 1], architecture.output_shapes[b - 1]
    own = TRANSLATIONS[type(layer)]
    spelling = own.torch if library == "torch" else own.numpy
    code = spelling if isinstance(spelling, Code) else spelling(architecture, b)
    expression = code.expression.format(b=b, layer=layer, channels=before[-1])
    return Code(expression, code.functions, {k: v.format(b=b) for k, v in code.state.items()})


def layer_code(architecture: Architecture, library: str) -> tuple[list[str], list[str]]:
    """Each layer's expression, and the functions that these call."""
    codes = [code_of(architecture, b, library) for b in range(1, architecture.depth + 1)]
    return [code.expression for code in codes], sorted({f for c in codes for f in c.functions})


def through_layers(
    architecture: Architecture,
    sums: list[str],
    activations: list[str],
    flattened: str = "",
    after: int = 0,
) -> Iterator[str]:
    """From the a of layer `after`. The last line takes the last layer's z to its a."""
    sources = {s for s, _ in architecture.skips}
    for b, (z, h) in enumerate(zip(sums[after:], activations[after:], strict=True), after + 1):
        if b - 1 in sources:
            yield f"a{b - 1} = a  # A skip connection adds it below."
        if has_maps(architecture, b - 1) and not has_maps(architecture, b):
            yield f"a = {flattened.format(width=architecture.widths[b - 1])}"
        if b < architecture.depth and not shows_activation(architecture, b):
            yield f"a = {z}"
        else:
            yield from (f"z = {z}", f"a = {h}")


def whole_file(project: Project, use: str, imports: str, code: str, main: str = "") -> str:
    """The code comes first and the numbers last, so that the file reads from the top."""
    arrays, network = list(stages(project)), project.network
    for name, matrices in (("W", network.weights), ("STATISTICS", network.statistics)):
        arrays += [(f"{name}{b}", each) for b, each in enumerate(matrices, 1) if each.size]
    packs = any(array.size > MOST_SPELLED for _, array in arrays)
    about = [signature.title(project), "", use, *signature.explanation(project)]
    names = [
        f"{name} = " + pformat(value, width=WIDTH - 20, compact=True, sort_dicts=False)
        for name, value in signature.names(project).items()
    ]
    standard = ("import base64\n" if packs else "") + ("import sys\n" if main else "")
    head = [
        '"""{}\n"""'.format("\n".join(textwrap.fill(line, WIDTH - 4) for line in about)),
        f"{standard}\nimport numpy as np\n{imports}".strip(),
        "\n".join(names),
    ]
    fed = "neuron" if project.architecture.is_dense else "neuron or channel"
    rows = f"# In each W, row 0 holds the biases and column j feeds {fed} j."
    if project.data.input.is_text:
        rows = "# Wb is the matrix of layer b. If the layer has biases, they are in row 0."
    numbers = "\n".join([rows, *(f"{name} = {_spelled(array)}" for name, array in arrays)])
    parts = ["\n\n".join(head), code, _UNPACK if packs else "", numbers, main]
    return "\n\n\n".join(filter(None, parts)) + "\n"


def stages(project: Project) -> Iterator[tuple[str, NDArray[Any]]]:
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


def indented(lines: Iterable[str], depth: int) -> str:
    return textwrap.indent("\n".join(lines), "    " * depth)
