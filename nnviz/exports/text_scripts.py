"""A network on text as one Python file that can write: in NumPy, or as a small GPT in PyTorch."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from nnviz.data.inputs import RARE, Text
from nnviz.document.layer_text import transformer_block
from nnviz.document.project import Project
from nnviz.document.translations.translation import Code
from nnviz.engine.architecture import Architecture
from nnviz.explain.blocks import all_blocks
from nnviz.exports.script_parts import code_of, indented, layer_code, through_layers, whole_file

_ENCODE = """def encode(text):
    if unknown := set(text) - set(ALPHABET):
        raise ValueError(f"The network doesn't know the character {min(unknown)!r}.")
    return [ALPHABET.index(character) for character in text]"""

_ENCODE_RARE = """def encode(text):
    return [ALPHABET.index(character) if character in ALPHABET else %d for character in text]"""

_LINE = '''def generate({self}prompt="", temperature=1.0):
    """One line that begins with the prompt. Temperature 0 always takes the likeliest token."""
{asking}    tokens = [0, *encode(prompt)]
    for _ in range(LENGTH - 1):
        tokens.append({next_token}(tokens[-LENGTH:], temperature))
        if tokens[-1] == 0:
            break
        prompt += ALPHABET[tokens[-1]]
    return prompt'''

_ASKING = """    if ANSWER_AFTER not in prompt:
        prompt += ANSWER_AFTER
"""

_PROSE = '''def generate({self}prompt="", temperature=1.0, count=300):
    """The prompt and `count` more characters. Temperature 0 always takes the likeliest."""
    tokens = encode(prompt) or [0]
    for _ in range(count):
        tokens.append({next_token}(tokens[-LENGTH:], temperature))
        prompt += ALPHABET[tokens[-1]]
    return prompt'''

_MAIN = """if __name__ == "__main__":
    {call}"""

_NUMPY = """RANDOM = np.random.default_rng()  # Give it a seed to get the same text each time.


def logits(tokens):
    a = np.atleast_2d(np.asarray(tokens, int))
{forward}
    return z


def predict(tokens):
    return softmax(logits(tokens))


def next_token(tokens, temperature):
    z = logits(tokens)[0, -1]
    if temperature == 0:
        return z.argmax()
    return RANDOM.choice(len(z), p=softmax(z / temperature))"""

_SOFTMAX = """def softmax(z):
    powers = np.exp(z - z.max(axis=-1, keepdims=True), dtype=np.float64)
    return powers / powers.sum(axis=-1, keepdims=True)"""

_BLOCK = '''class Block(nn.Module):
    """A transformer block. First the positions read each other, then each works on its own."""

    def __init__(self, width, heads):
        super().__init__()
        self.norm1 = nn.LayerNorm(width)
        self.attention = Attention(width, heads)
        self.norm2 = nn.LayerNorm(width)
        self.widen = nn.Linear(width, 4 * width)
        self.narrow = nn.Linear(4 * width, width)

    def forward(self, a):
        a = a + self.attention(self.norm1(a))
        return a + self.narrow(torch.relu(self.widen(self.norm2(a))))'''
_IN_BLOCK = "norm1", "attention", "", "norm2", "widen", "narrow", ""
_NAMES = {"embed": "embedding", "layernorm": "norm"}

_NETWORK = '''class Network(nn.Module):
    def __init__(self):
        super().__init__()
{modules}
        self.load_state_dict(trained_weights())  # Leave this out to start from random weights.
        self.eval()

    def logits(self, tokens):
        """From texts x length to texts x length x len(ALPHABET). Cross-entropy takes this."""
{forward}
        return {result}

    def forward(self, tokens):
        return self.logits(tokens).softmax(dim=-1)

    @torch.no_grad()
    def next_token(self, tokens, temperature):
        z = self.logits(torch.tensor([tokens], device=self.output.weight.device))[0, -1]
        if temperature == 0:
            return z.argmax().item()
        return torch.multinomial((z / temperature).softmax(dim=-1), 1).item()

{generate}


def predict(tokens):
    with torch.no_grad():
        return Network()(torch.tensor(np.atleast_2d(tokens)).long()).numpy()'''

_WEIGHTS = """def trained_weights():
    parts = {{
{parts}
    }}
    return {{name: torch.tensor(part) for name, part in parts.items()}}"""


class _Module(NamedTuple):
    """A layer, or a whole transformer block."""

    name: str
    first: int
    last: int
    code: Code


def numpy_script(project: Project, text: Text) -> str:
    architecture = project.architecture
    sums, functions = layer_code(architecture, "numpy")
    *steps, _ = through_layers(architecture, sums, [h.numpy for h in architecture.activations])
    network = _NUMPY.format(forward=indented(steps, 1))
    parts = [network, _generate(text, ""), _encode(text), *functions, _SOFTMAX]
    use = "Run this file to see it write, or call generate(prompt) or predict(tokens)."
    return whole_file(project, use, "", "\n\n\n".join(parts), _main(text, "generate"))


def pytorch_module(project: Project, text: Text) -> str:
    architecture = project.architecture
    modules, steps = _numbered(list(_modules(architecture))), list[str]()
    skips = {b: s for s, b in architecture.skips if any(m.first == b for m in modules)}
    for name, first, last, _ in modules:
        if first - 1 in skips.values():
            steps.append(f"a{first - 1} = a  # A skip connection adds it below.")
        reads = "tokens" if first == 1 else f"a, a{skips[first]}" if first in skips else "a"
        if architecture.layers[last - 1].activation == "identity":
            steps.append(f"a = self.{name}({reads})")
        else:
            steps += [
                f"z = self.{name}({reads})",
                f"a = {architecture.activations[last - 1].torch}",
            ]
    network = _NETWORK.format(
        modules=indented((f"self.{m.name} = {m.code.expression}" for m in modules), 2),
        forward=indented(steps[:-1], 2),
        result=steps[-1].removeprefix("a = "),
        generate=indented([_generate(text, "self")], 1),
    )
    state = (f'"{m.name}.{k}": {part},' for m in modules for k, part in m.code.state.items())
    classes = dict.fromkeys(function for m in modules for function in m.code.functions)
    parts = [*classes, network, _encode(text), _WEIGHTS.format(parts=indented(state, 2))]
    use = (
        "Run this file to see it write. Network() is a module with the trained weights. It starts "
        "in eval mode, so call train() on it before training further."
    )
    imports, main = "import torch\nfrom torch import nn\n", _main(text, "Network().generate")
    return whole_file(project, use, imports, "\n\n\n".join(parts), main)


def _modules(architecture: Architecture) -> Iterator[_Module]:
    """A block that differs from the usual one, or that a skip starts in, is spelled out."""
    starts = {block.first for block in all_blocks(architecture) if block.is_transformer}
    b = 1
    while b <= architecture.depth:
        layer, width = architecture.layers[b - 1], architecture.output_shapes[b - 1][-1]
        run = list(architecture.layers[b - 1 : b - 1 + len(_IN_BLOCK)])
        heads, last = getattr(run[:2][-1], "heads", 0), b + len(run) - 1
        is_closed = not any(b <= s < last < end for s, end in architecture.skips)
        if b in starts and heads and is_closed and run == transformer_block(width, heads):
            codes = [code_of(architecture, b + i, "torch") for i in range(len(run))]
            named = zip(_IN_BLOCK, codes, strict=True)
            state = {f"{name}.{k}": v for name, code in named for k, v in code.state.items()}
            code = Code(f"Block({width}, heads={heads})", (*codes[1].functions, _BLOCK), state)
            yield _Module("block", b, last, code)
            b = last + 1
        else:
            name = "output" if b == architecture.depth else _NAMES.get(layer.name, layer.name)
            yield _Module(name, b, b, code_of(architecture, b, "torch"))
            b += 1


def _numbered(modules: list[_Module]) -> list[_Module]:
    """Those that share a name get a number."""
    counts, seen = Counter(module.name for module in modules), Counter[str]()
    for i, module in enumerate(modules):
        seen[name := module.name] += 1
        modules[i] = module._replace(name=f"{name}{seen[name]}" if counts[name] > 1 else name)
    return modules


def _encode(text: Text) -> str:
    return _ENCODE_RARE % text.alphabet.index(RARE) if RARE in text.alphabet else _ENCODE


def _generate(text: Text, owner: str) -> str:
    return (_LINE if text.is_lines else _PROSE).format(
        self=owner and f"{owner}, ",
        next_token=f"{owner}.next_token".lstrip("."),
        asking=_ASKING if text.has_answers else "",
    )


def _main(text: Text, generate: str) -> str:
    """The words on the command line are the prompt."""
    prompt = '" ".join(sys.argv[1:])'
    if text.has_answers:
        return _MAIN.format(call=f"print({generate}({prompt}, temperature=0))")
    call = f"print({generate}({prompt}))"
    return _MAIN.format(call=f"for _ in range(10):\n        {call}" if text.is_lines else call)
