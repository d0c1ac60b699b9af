"""A project as an ONNX model.

It takes and gives float32, and computes in float64 as `Project.predict` does. In float32, scaling
an input such as the year 2013.25 would already lose the fourth digit.
"""

import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, helper, numpy_helper

from nnviz.document.project import Project
from nnviz.engine.layers.dense import Layer
from nnviz.export import signature

OPSET, IR_VERSION = 17, 8
"""Old enough for every runtime that is still in use."""


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def apply(self, operator: str, *inputs: str, name: str = "", **attributes: Any) -> str:
        name = name or f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def constant(self, name: str, values: ArrayLike) -> str:
        array = np.asarray(values)
        self.constants.append(numpy_helper.from_array(array, name))
        is_single = array.dtype == np.float32
        return self.apply("Cast", name, to=TensorProto.DOUBLE) if is_single else name


def _dense(graph: _Graph, project: Project, b: int, a: str) -> str:
    W = project.network.weights[b - 1]
    product = graph.apply("MatMul", a, graph.constant(f"weights_{b}", W[1:]))
    return graph.apply("Add", product, graph.constant(f"biases_{b}", W[0]), name=f"z_{b}")


_LAYERS = {Layer: _dense}
"""For each kind of layer, what adds the nodes from a⁽ᵇ⁻¹⁾ to z⁽ᵇ⁾."""


def onnx_model(project: Project) -> bytes:
    graph, architecture = _Graph(), project.architecture
    a = _inputs(graph, project)
    for b, h in enumerate(architecture.activations, 1):
        z = _LAYERS[type(architecture.layers[b - 1])](graph, project, b, a)
        a = graph.apply(h.onnx[0], z)
        for operator in h.onnx[1:]:
            a = graph.apply(operator, z, a)
    if architecture.softmax:
        a = graph.apply("Softmax", a, axis=1)
    if scaling := project.preprocessing.target_scaling:
        a = graph.apply("Mul", a, graph.constant("target_deviation", scaling.deviation))
        a = graph.apply("Add", a, graph.constant("target_mean", scaling.mean))
    graph.apply("Cast", a, name="output", to=TensorProto.FLOAT)
    takes, gives = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["rows", width])]
        for name, width in (("input", project.data.inputs), ("output", architecture.outputs))
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "network", takes, gives, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="nnviz",
        doc_string="\n".join([signature.title(project), *signature.explanation(project)]),
    )
    helper.set_model_props(model, {k: json.dumps(v) for k, v in signature.names(project).items()})
    return bytes(model.SerializeToString())


def _inputs(graph: _Graph, project: Project) -> str:
    x = graph.apply("Cast", "input", to=TensorProto.DOUBLE)
    if scaling := project.preprocessing.input_scaling:
        x = graph.apply("Sub", x, graph.constant("input_mean", scaling.mean))
        x = graph.apply("Div", x, graph.constant("input_deviation", scaling.deviation))
    if project.preprocessing.degree == 1:
        return x
    one_on_the_left = graph.constant("padding", np.array([0, 1, 0, 0], np.int64))
    x = graph.apply("Pad", x, one_on_the_left, graph.constant("one", 1.0))
    features, *others = (
        graph.apply("Gather", x, graph.constant(f"factors_{k}", columns), axis=1)
        for k, columns in enumerate(signature.feature_factors(project).T, 1)
    )
    for factor in others:
        features = graph.apply("Mul", features, factor)
    return features
