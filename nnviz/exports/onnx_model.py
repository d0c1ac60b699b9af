"""A project as an ONNX model.

It takes and gives float32, and computes in float64 as `Project.predict` does. In float32, scaling
an input such as the year 2013.25 would already lose the fourth digit. Pictures need no scaling, and
runtimes convolve in float32 only, so a network that reads a picture stays in float32. So does one
that reads text, which takes int64 tokens.
"""

import json

import numpy as np
from onnx import GraphProto, TensorProto, helper

from nnviz.document.layer_text import layers_text
from nnviz.document.project import Project
from nnviz.document.translations.onnx_writer import LAYERS, OnnxWriter, text_graph
from nnviz.exports import signature

OPSET, IR_VERSION = 17, 8
"""Old enough for every runtime that is still in use."""


def onnx_model(project: Project) -> bytes:
    architecture = project.architecture
    names = signature.names(project)
    if project.data.input.is_text:
        graph, names = (
            text_graph(project.network),
            names | {LAYERS: layers_text(architecture.layers)},
        )
    else:
        graph = _graph(project)
    model = helper.make_model(
        graph,
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="nnviz",
        doc_string="\n".join([signature.title(project), *signature.explanation(project)]),
    )
    helper.set_model_props(model, {k: json.dumps(v) for k, v in names.items()})
    return bytes(model.SerializeToString())


def _graph(project: Project) -> GraphProto:
    architecture = project.architecture
    graph = OnnxWriter(is_double=not architecture.reads_pictures)
    a = graph.through(project.network, _inputs(graph, project))
    if scaling := project.preprocessing.target_scaling:
        a = graph.apply("Mul", a, graph.constant("target_deviation", scaling.deviation))
        a = graph.apply("Add", a, graph.constant("target_mean", scaling.mean))
    if graph.is_double:
        graph.apply("Cast", a, to=TensorProto.FLOAT)
    return graph.finished(TensorProto.FLOAT, [project.data.inputs], [architecture.outputs])


def _inputs(graph: OnnxWriter, project: Project) -> str:
    x = graph.widened("input")
    if scaling := project.preprocessing.input_scaling:
        x = graph.apply("Sub", x, graph.constant("input_mean", scaling.mean))
        x = graph.apply("Div", x, graph.constant("input_deviation", scaling.deviation))
    if project.architecture.reads_pictures:
        shape = np.array([-1, *project.architecture.output_shapes[0]], np.int64)
        x = graph.apply("Reshape", x, graph.constant("picture_shape", shape))
        return graph.apply("Transpose", x, perm=[0, 3, 1, 2])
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
