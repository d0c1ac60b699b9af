"""Takes the shortcuts out of a residual network's graph, so that a chain of operators is left."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from onnx import NodeProto, helper

from nnviz.errors import InputError

JOIN = "Skip"
"""The operator that takes the place of such an Add. Its one input is the end of the chain."""
_LINEAR = {"Conv", "Gemm", "MatMul", "BatchNormalization", "Add", "Sub", "Mul", "Div"}
_LINEAR |= {"Flatten", "Reshape", "Transpose", "Squeeze", "Unsqueeze", "Identity", "Cast"}


class Skip(NamedTuple):
    source: str
    nodes: Sequence[NodeProto]
    """Those that lead from the source to the sum."""


def unfit(reason: str) -> InputError:
    return InputError(f"It adds two branches, but not as a skip connection of nnviz: {reason}.")


def without_skips(
    nodes: Sequence[NodeProto], start: str, layers: Collection[str]
) -> tuple[list[NodeProto], dict[str, Skip]]:
    """Also gives each skip, by the name of its sum. A sum that jumps over none of the operators
    in `layers` stays, since an activation may be spelled so."""
    made_from = {start: 1}  # For each tensor, a bit for itself and for all that it depends on.
    makers, of_layers, skips = dict[str, NodeProto](), 0, dict[str, Skip]()

    def live(node: NodeProto) -> list[str]:
        return [] if node.op_type == "Shape" else [k for k in node.input if k in made_from]

    def shortcut(end: str, other: str) -> Skip | None:
        path: list[NodeProto] = []
        while made_from[end] & ~made_from[other]:
            node = makers[end]
            if node.op_type not in _LINEAR or len(live(node)) != 1:
                return None
            path, end = [node, *path], live(node)[0]
        return Skip(end, path) if made_from[other] & ~made_from[end] & of_layers else None

    chain = list(nodes)
    for i, node in enumerate(nodes):
        if not (inputs := live(node)):
            continue
        name, bit = node.output[0], 2 << i
        first, last = made_from[inputs[0]], made_from[inputs[-1]]
        made_from[name], makers[name] = first | last | bit, node
        of_layers |= bit if node.op_type in layers else 0
        if node.op_type != "Add" or len(inputs) != 2 or not (first ^ last) & of_layers:
            continue
        found = [(k, skip) for k, end in (inputs, inputs[::-1]) if (skip := shortcut(end, k))]
        if not found:
            raise unfit("one of them has to pass its values on, or project them linearly")
        main, skips[name] = min(found, key=lambda pair: len(pair[1].nodes))
        chain[i] = helper.make_node(JOIN, [main], [name])
    taken = {node.output[0] for skip in skips.values() for node in skip.nodes}
    return [node for node in chain if node.output[0] not in taken], skips
