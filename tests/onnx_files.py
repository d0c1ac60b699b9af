"""ONNX models for the tests to import."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


def saved_chain(folder, shape, *steps, opset=17, **options):
    """Each step is an operator, its constants and perhaps its attributes."""
    nodes, constants, name = [], [], "x"
    for i, (operator, *rest) in enumerate(steps):
        settings = rest.pop() if rest and isinstance(rest[-1], dict) else {}
        names = [each if isinstance(each, str) else f"c{i}.{j}" for j, each in enumerate(rest)]
        constants += [
            numpy_helper.from_array(np.asarray(each), own)
            for each, own in zip(rest, names, strict=True)
            if not isinstance(each, str)
        ]
        nodes.append(helper.make_node(operator, [name, *names], [name := f"t{i}"], **settings))
    takes = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["n", *shape])
    gives = helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "g", [takes], [gives], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8)
    onnx.save(model, folder / "model.onnx", **options)
    return folder / "model.onnx"
