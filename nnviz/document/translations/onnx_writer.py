"""A network's layers as ONNX nodes. It imports onnx, so only the export and the import load it."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper

from nnviz.document.translations import TRANSLATIONS
from nnviz.document.translations.translation import shows_activation
from nnviz.engine.activations import Activation, Expression
from nnviz.engine.network import Network

Axes = Sequence[int | str]
LAYERS = "LAYERS"
"""In a text model's metadata: its layers, as `--hidden` spells them, and then its last."""


def text_graph(network: Network) -> GraphProto:
    graph, tokens = OnnxWriter(), network.architecture.output_shapes[-1][-1]
    graph.through(network, "input")
    return graph.finished(TensorProto.INT64, ["positions"], ["positions", tokens])


class OnnxWriter:
    def __init__(self, is_double: bool = False) -> None:
        self.is_double = is_double
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.values: list[str] = []
        self._numbers = count()

    def through(self, network: Network, a: str) -> str:
        """Add the nodes from a⁽⁰⁾ to f(x)."""
        architecture = network.architecture
        for b, h in enumerate(architecture.activations, 1):
            self.values.append(a)
            a = TRANSLATIONS[type(architecture.layers[b - 1])].write(self, network, b, a)
            if shows_activation(architecture, b):
                a = self.activated(h, a)
        return self.apply("Softmax", a, axis=-1) if architecture.softmax else a

    def finished(self, input_type: int, takes: Axes, gives: Axes) -> GraphProto:
        """The last node gives the output. The axes are those of one row."""
        self.nodes[-1].output[0] = "output"
        inputs = [helper.make_tensor_value_info("input", input_type, ["rows", *takes])]
        outputs = [helper.make_tensor_value_info("output", TensorProto.FLOAT, ["rows", *gives])]
        return helper.make_graph(self.nodes, "network", inputs, outputs, self.constants)

    def apply(self, operator: str, *inputs: str, name: str = "", **attributes: Any) -> str:
        name = name or self._new_name(operator.lower())
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def constant(self, name: str, values: ArrayLike) -> str:
        array = np.asarray(values)
        if array.dtype == np.float64 and not self.is_double:
            array = array.astype(np.float32)
        self.constants.append(numpy_helper.from_array(array, name))
        return self.widened(name) if array.dtype == np.float32 else name

    def integers(self, *values: int) -> str:
        return self.constant(self._new_name("integers"), np.array(values, np.int64))

    def slice(self, values: str, axis: int, start: int, stop: int) -> str:
        return self.apply("Slice", values, *map(self.integers, (start, stop, axis)))

    def widened(self, single: str) -> str:
        return self.apply("Cast", single, to=TensorProto.DOUBLE) if self.is_double else single

    def activated(self, h: Activation, z: str) -> str:
        if h.has_onnx_doubles or not self.is_double:
            return self._spelled(h.onnx, z)
        return self.widened(self._spelled(h.onnx, self.apply("Cast", z, to=TensorProto.FLOAT)))

    def scan(
        self, step: Callable[[str, str], tuple[str, str]], state: str, sequence: str, name: str
    ) -> str:
        first, inputs = len(self.nodes), (self._new_name("state"), self._new_name("vector"))
        takes, gives = (
            [helper.make_tensor_value_info(each, TensorProto.FLOAT, None) for each in names]
            for names in (inputs, step(*inputs))
        )
        body = helper.make_graph(self.nodes[first:], f"step_of_{name}", takes, gives)
        axes: dict[str, Any] = {"scan_input_axes": [1], "scan_output_axes": [1]}
        both = [self._new_name("last_state"), name]
        self.nodes[first:] = [
            helper.make_node("Scan", [state, sequence], both, body=body, num_scan_inputs=1, **axes)
        ]
        return name

    def _spelled(self, expression: Expression, z: str) -> str:
        if isinstance(expression, tuple):
            operator, *inputs = expression
            return self.apply(str(operator), *(self._spelled(each, z) for each in inputs))
        return z if expression == "z" else self.constant(self._new_name("number"), expression)

    def _new_name(self, word: str) -> str:
        """Two underscores keep it apart from the names that hold a layer's number."""
        return f"{word}__{next(self._numbers)}"
