"""Which tensor is a network's answer, where its file also gives features, labels or a score."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from onnx import NodeProto

_WEIGHING = {"Gemm", "MatMul", "Conv"}
_SOFTMAX = {"Softmax", "LogSoftmax"}
_JUDGING = {"ArgMax", "TopK", "SoftmaxCrossEntropyLoss", "NegativeLogLikelihoodLoss"}
"""Their first input is the class scores."""


def answer(nodes: Sequence[NodeProto], inputs: Sequence[str], outputs: Sequence[str]) -> str:
    """The class scores if there are any, or else the first output that no other is made from."""
    # For each tensor, a bit for every node and every input that it is made from.
    sources = {name: 1 << i for i, name in enumerate(inputs, len(nodes))}
    makers: dict[str, NodeProto] = {}
    for i, node in enumerate(nodes):
        made_from = reduce(or_, (sources.get(name, 0) for name in node.input if name), 1 << i)
        sources |= dict.fromkeys(node.output, made_from)
        makers |= dict.fromkeys(node.output, node)
    weighing = sum(1 << i for i, node in enumerate(nodes) if node.op_type in _WEIGHING)
    weighed = reduce(
        or_, (sources[k] for n in nodes if n.op_type in _WEIGHING for k in n.output), 0
    )

    def plain(name: str) -> str:
        for _ in nodes:
            if name not in makers or makers[name].op_type != "Identity":
                break
            name = makers[name].input[0]
        return name

    def are_chains(names: Sequence[str]) -> list[str]:
        found = [k for k in names if (sources.get(k, 0) >> len(nodes)).bit_count() == 1]
        return [plain(k) for k in found if sources[k] & weighing or not weighing]

    last = [node for i, node in enumerate(nodes) if not weighed >> i & 1]
    scores = are_chains([node.input[0] for node in last if node.op_type in _JUDGING])
    probabilities = are_chains([node.output[0] for node in last if node.op_type in _SOFTMAX])
    given = are_chains(outputs)
    named = [name for name in probabilities if name in given]
    choices = named or scores or given or probabilities or [plain(outputs[0])]
    bits = {sources.get(name, 0) for name in choices}
    ends = {own for own in bits if not any(own != other == own | other for other in bits)}
    name = next(name for name in choices if sources.get(name, 0) in ends)
    if (both := makers.get(name)) and both.op_type == "Concat" and len(both.input) == 2:
        rest = makers.get(both.input[0])  # Both sides of one probability: 1 − p and p.
        if rest and rest.op_type == "Sub" and rest.input[1] == both.input[1]:
            return str(both.input[1])
    return name
