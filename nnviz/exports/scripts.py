"""A project as one Python file that stands alone: a NumPy script, or a PyTorch module."""

from collections.abc import Iterable

from nnviz.data.inputs import Text
from nnviz.document.decoding import code_layer
from nnviz.document.project import Project
from nnviz.exports import generators, text_scripts
from nnviz.exports.script_parts import indented, layer_code, stages, through_layers, whole_file

_NUMPY = """def {name}({x}):
    a = np.atleast_2d(np.asarray({x}, np.float64))
{forward}
    return {result}"""

_NUMPY_IN_PARTS = """def predict(x):
    x = np.atleast_2d(x)  # Many pictures at once would take much memory.
    return np.concatenate([forward(part) for part in np.array_split(x, 1 + len(x) // 100)])"""

_PYTORCH_DECODER = """

    def decode(self, code):
        a = code.to(next(self.parameters()).dtype)
{forward}
        return {result}"""

_PYTORCH_DECODE = """@torch.no_grad()
def decode(code):
    return Network().decode(torch.tensor(np.atleast_2d(code))).numpy()"""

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
    if isinstance(text := project.data.input, Text):
        return text_scripts.numpy_script(project, text)
    architecture, steps = project.architecture, []
    if project.preprocessing.scales:
        steps.append("a = (a - INPUT_MEAN) / INPUT_DEVIATION")
    if project.preprocessing.degree > 1:
        steps.append("a = np.insert(a, 0, 1, axis=1)[:, FACTORS].prod(axis=2)")
    if reads_picture := architecture.reads_pictures:
        steps.append(f"a = a.reshape(len(a), {_listed(architecture.output_shapes[0])})")
    sums, functions = layer_code(architecture, "numpy")
    activations = [h.numpy for h in architecture.activations]
    steps += through_layers(architecture, sums, activations, "a.reshape(len(a), {width})")
    if architecture.softmax:
        steps[-1] = "a = np.exp(z - z.max(axis=1, keepdims=True))"
        steps.append("a /= a.sum(axis=1, keepdims=True)")
    result = "a * TARGET_DEVIATION + TARGET_MEAN" if project.preprocessing.target_scaling else "a"
    name = "forward" if reads_picture else "predict"
    parts = [_NUMPY_IN_PARTS] if reads_picture else []
    parts.append(_NUMPY.format(name=name, x="x", forward=indented(steps, 1), result=result))
    if b := code_layer(project):
        decoder = indented(through_layers(architecture, sums, activations, after=b), 1)
        parts.append(_NUMPY.format(name="decode", x="code", forward=decoder, result=result))
    return _file(project, "Call predict(x).", "", parts, functions)


def pytorch_module(project: Project) -> str:
    if isinstance(text := project.data.input, Text):
        return text_scripts.pytorch_module(project, text)
    architecture, preprocessing = project.architecture, project.preprocessing
    steps = []
    if preprocessing.scales:
        steps.append("a = (a - self.input_mean) / self.input_deviation")
    if preprocessing.degree > 1:
        steps.append("a = nn.functional.pad(a, (1, 0), value=1)[..., self.factors].prod(dim=-1)")
    if architecture.reads_pictures:
        shape = _listed(architecture.output_shapes[0])
        steps.append(f"a = a.reshape(len(a), {shape}).permute(0, 3, 1, 2)  # Channels first.")
    modules, functions = layer_code(architecture, "torch")
    skipped = {b - 1: f", a{s}" for s, b in architecture.skips}
    sums = [f"self.layers[{i}](a{skipped.get(i, '')})" for i in range(architecture.depth)]
    activations = [h.torch for h in architecture.activations]
    steps += through_layers(architecture, sums, activations, "a.permute(0, 2, 3, 1).flatten(1)")
    setup = [
        f'self.register_buffer("{name.lower()}", torch.tensor({name}))'
        for name, _ in stages(project)
    ]
    use = (
        "Network() is a module with the trained weights. It computes in float64, to agree with "
        "nnviz; Network().float() is faster on a GPU."
    )
    listed = ", ".join(modules)
    if not architecture.is_dense:
        listed = "\n" + indented((f"{module}," for module in modules), 3) + "\n" + " " * 8
        setup.append("self.eval()")
        use += " It starts in eval mode, so call train() on it before training further."
    scaled = "(a * self.target_deviation + self.target_mean)"
    result = scaled if preprocessing.target_scaling else "a"
    code = _PYTORCH.format(
        modules=listed,
        buffers=f"\n{indented(setup, 2)}".rstrip(),
        forward=indented(steps[:-1], 2),
        output="z.softmax(dim=-1)" if architecture.softmax else activations[-1],
        result=result,
    )
    parts = [code, _PYTORCH_IN_PARTS]
    if b := code_layer(project):
        decoder = indented(through_layers(architecture, sums, activations, after=b), 2)
        parts[0] += _PYTORCH_DECODER.format(forward=decoder, result=result)
        parts.append(_PYTORCH_DECODE)
    return _file(project, use, "import torch\nfrom torch import nn\n", parts, functions)


def _file(project: Project, use: str, imports: str, parts: list[str], functions: list[str]) -> str:
    main = ""
    if generator := generators.generator(project):
        use, parts, main = f"{use} {generators.USE}", [*parts, generator], generators.MAIN
    return whole_file(project, use, imports, "\n\n\n".join(parts + functions), main)


def _listed(numbers: Iterable[int]) -> str:
    return ", ".join(map(str, numbers))
