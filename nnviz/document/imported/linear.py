"""scikit-learn's linear models, spelled with the operators of its networks."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from onnx import GraphProto, NodeProto, helper

from nnviz.document.translations.chain import Array


def spell_out(graph: GraphProto, constants: dict[str, Array]) -> None:
    """A classifier that gives no probabilities stays as it is, and is refused by its name."""
    nodes, probabilities = list[NodeProto](), set[str]()
    for node in graph.node:
        if node.op_type in ("LinearRegressor", "LinearClassifier"):
            spelled = list(_as_layer(node, constants))
            probabilities |= {each.output[0] for each in spelled if each.op_type == "Softmax"}
            nodes += spelled
        elif node.op_type == "Normalizer" and node.input[0] in probabilities and _is_l1(node):
            nodes.append(helper.make_node("Identity", node.input, node.output))
        else:
            nodes.append(node)
    if any(node.op_type.startswith("Linear") for node in graph.node):
        del graph.node[:]
        graph.node.extend(nodes)


def _is_l1(node: NodeProto) -> bool:
    return any(each.name == "norm" and each.s == b"L1" for each in node.attribute)


def _as_layer(node: NodeProto, constants: dict[str, Array]) -> Iterator[NodeProto]:
    given: dict[str, Any] = {a.name: helper.get_attribute_value(a) for a in node.attribute}
    labels = [each.decode(errors="replace") for each in given.get("classlabels_strings", ())]
    labels = labels or given.get("classlabels_ints", [])
    count, transform = len(labels) or given.get("targets", 1), given.get("post_transform", b"NONE")
    W = np.array(given["coefficients"], np.float32).reshape(count, -1)
    bias = np.array(given.get("intercepts", [0] * count), np.float32)
    answer = node.output[-1]
    weights, biases, z, names, place = (f"{answer}/{k}" for k in ("W", "b", "z", "names", "place"))
    if not labels and transform == b"NONE":
        activation = "Identity"
    elif count == 2 and transform == b"LOGISTIC" and not (W.sum(axis=0).any() or bias.sum()):
        activation, W, bias = "Sigmoid", W[1:], bias[1:]
    elif count == 2 and transform == b"SOFTMAX":
        activation, W, bias = "Sigmoid", np.diff(W, axis=0), np.diff(bias)
    elif labels and transform == b"SOFTMAX":
        activation = "Softmax"
    else:
        yield node
        return
    constants |= {weights: W.T, biases: bias, names: np.array(labels)}
    yield helper.make_node("Gemm", [node.input[0], weights, biases], [z])
    yield helper.make_node(activation, [z], [answer])
    if labels:
        yield helper.make_node("ArgMax", [answer], [place])
        yield helper.make_node("ArrayFeatureExtractor", [names, place], node.output[:1])
