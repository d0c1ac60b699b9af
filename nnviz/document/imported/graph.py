"""An ONNX file's nodes and constants, cut down to what leads to the network's answer."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, external_data_helper, helper, inliner, numpy_helper
from onnx.checker import ValidationError
from onnx.defs import SchemaError
from onnx.reference import ReferenceEvaluator
from onnx.shape_inference import infer_node_outputs

from nnviz.data.text_files import read_bytes
from nnviz.document.imported.answer import answer
from nnviz.document.imported.linear import spell_out
from nnviz.document.translations.chain import Array
from nnviz.document.translations.node import lacking
from nnviz.engine.architecture import MAX_PARAMETERS
from nnviz.errors import InputError

MAX_BYTES, MAX_NODES = 256 * 2**20, 2000
MAX_PICTURE, MAX_NUMBERS = 1_000_000, 200_000
ALLOWANCE, PER_RUN, PER_CONSTANT = 2**25, 2**14, 8
"""In values gone through: the work that any file may ask for, what running a node counts for, and
what each value of a computed constant counts for, since that is kept and copied."""
ARRANGING = {"Flatten", "Reshape", "Transpose", "Squeeze", "Unsqueeze", "Identity", "Cast"}
FAILURES: tuple[type[Exception], ...] = (
    *(ValidationError, SchemaError, LookupError, RuntimeError, TypeError, ValueError),
    *(AttributeError, ZeroDivisionError),
)
"""What NumPy and the onnx library raise at values that they don't expect."""


@contextmanager
def blaming(node: NodeProto) -> Iterator[None]:
    """A node that can't be followed may well be sound, so the file is not called damaged."""
    try:
        yield
    except InputError:
        raise
    except FAILURES as error:
        raise InputError(f"It uses {node.op_type} in a way that nnviz can't read.") from error


def attributes(node: NodeProto) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def read_model(path: Path) -> onnx.ModelProto:
    model = onnx.load_model_from_string(read_bytes(path, MAX_BYTES))
    if _stored(model) > 2 * MAX_PARAMETERS:
        raise InputError(f"It is past the limit of {MAX_PARAMETERS:,} parameters.")
    return model


def _stored(model: onnx.ModelProto) -> int:
    return sum(abs(prod(each.dims)) for each in model.graph.initializer)


class Graph:
    def __init__(self, model: onnx.ModelProto, path: Path) -> None:
        self._allowance = ALLOWANCE + PER_CONSTANT * max(path.stat().st_size, 4 * _stored(model))
        graph = self._inlined(model).graph
        self._opsets = {each.domain: each.version for each in model.opset_import}
        self.opset = self._opsets.setdefault("", self._opsets.get("ai.onnx", 1))
        self.is_own = model.producer_name == "nnviz"
        if graph.sparse_initializer:
            raise InputError("Its weights are sparse tensors. Export it with dense ones.")
        self.properties = {each.key: each.value for each in model.metadata_props}
        self.constants = {each.name: values_of(each, path.parent) for each in graph.initializer}
        spell_out(graph, self.constants)
        takes = [each.name for each in graph.input if each.name not in self.constants]
        for node in graph.node:
            if node.op_type == "Dropout":  # Its rate and its switch may be further inputs.
                node.input[1:] = ["" if name in takes else name for name in node.input[1:]]
        gives = [each.name for each in graph.output]
        if max(len(takes), len(gives)) > MAX_NODES:
            raise InputError(f"It is past the limit of {MAX_NODES:,} inputs or outputs.")
        self.output, self.labels = answer(graph.node, takes, gives), self._labels(graph)
        self.notes = list[str]()
        if not self.labels and len(takes) + len(gives) > 2:
            self.notes.append("The model's extra inputs or outputs are left out.")
        needed, self.nodes = {self.output}, list[NodeProto]()
        for node in reversed(graph.node):
            if needed.intersection(node.output):
                needed.update(node.input)
                self.nodes.insert(0, node)
        if not self.nodes:
            raise InputError("It has no layers.")
        inputs = [each for each in graph.input if each.name in needed - self.constants.keys()]
        if len(inputs) != 1:
            raise InputError(f"It takes {len(inputs)} tensors, and a chain of layers takes one.")
        self.input, tensor = inputs[0].name, inputs[0].type.tensor_type
        self.takes_bytes = tensor.elem_type == TensorProto.UINT8
        self.dtype = np.float64 if tensor.elem_type == TensorProto.DOUBLE else np.float32
        sides = [each.dim_value for each in tensor.shape.dim]
        if not sides or min(sides[1:] or sides) < 1:
            raise InputError("Its input has no fixed size. Export it with a fixed size.")
        self.shape = (max(sides[0], 1), *sides[1:])
        most = MAX_PICTURE if len(sides) > 2 else MAX_NUMBERS
        if prod(sides[1:] or sides) > most:
            raise InputError(f"Its input is past the limit of {most:,} values.")

    def spend(self, values: int) -> None:
        """A few bytes can ask for any amount of work, so all of it is counted before it is done."""
        self._allowance -= values
        if self._allowance < 0:
            raise InputError("Its operators make far more values than a network of its size needs.")

    def run(self, node: NodeProto, given: Mapping[str, Array], per_value: int = 1) -> Array:
        """The node's first output, from the constants and from what is `given`."""
        inputs = {k: given[k] if k in given else self.constants[k] for k in node.input if k}
        self.spend(PER_RUN + per_value * self._result_size(node, inputs))
        takes, gives = (
            [helper.make_empty_tensor_value_info(name) for name in names]
            for names in (inputs, node.output[:1])
        )
        alone = helper.make_graph([node], "node", takes, gives)
        results: Any = ReferenceEvaluator(alone, opsets=self._opsets).run(None, inputs)
        return np.asarray(results[0])

    def _result_size(self, node: NodeProto, inputs: Mapping[str, Array]) -> int:
        if node.op_type in ARRANGING:
            return inputs[node.input[0]].size
        types = {
            name: helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(a.dtype), a.shape)
            for name, a in inputs.items()
        }
        small = {name: numpy_helper.from_array(a) for name, a in inputs.items() if a.size <= 64}
        schema = onnx.defs.get_schema(node.op_type, self.opset)
        result = infer_node_outputs(schema, node, types, small)[node.output[0]].tensor_type
        sides = result.shape.dim
        if not (result.HasField("shape") and all(n.HasField("dim_value") for n in sides)):
            raise InputError(f"The output of its {node.op_type} has no fixed size.")
        return abs(prod(int(n.dim_value) for n in sides))

    def _inlined(self, model: onnx.ModelProto) -> onnx.ModelProto:
        """Functions that call each other multiply, so they are counted before they are expanded."""
        functions = {(each.domain, each.name, each.overload): each for each in model.functions}
        nodes = [(node, 0) for node in model.graph.node[: MAX_NODES + 1]]
        for node, passed in nodes:
            if len(nodes) > MAX_NODES:
                raise InputError(f"It is past the limit of {MAX_NODES:,} operators.")
            if functions and any(each.HasField("g") or each.graphs for each in node.attribute):
                raise lacking(node.op_type)
            if function := functions.get((node.domain, node.op_type, node.overload)):
                arguments = *node.attribute, *function.attribute_proto
                size = passed + sum(each.ByteSize() for each in arguments)
                self.spend(PER_CONSTANT * (function.ByteSize() + size * len(function.node)))
                nodes += [(inner, size) for inner in function.node]
        return inliner.inline_local_functions(model) if functions else model

    def _labels(self, graph: onnx.GraphProto) -> tuple[str, ...]:
        """scikit-learn's classifiers go on to pick one of these."""
        lists = [node.input[0] for node in graph.node if node.op_type == "ArrayFeatureExtractor"]
        known = [self.constants[name] for name in lists if name in self.constants]
        return tuple(map(str, known[-1].tolist())) if known else ()


def values_of(tensor: TensorProto, folder: Path) -> Array:
    if external_data_helper.uses_external_data(tensor):
        location = external_data_helper.ExternalDataInfo(tensor).location
        file = (folder / location).resolve()
        if not file.is_relative_to(folder.resolve()):
            raise InputError(f"Its weights lie outside its folder, in {location!r}.")
        if not file.is_file():
            raise InputError(f"Its weights are in {location!r}, which is not in the same folder.")
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"{location!r} is past the limit of {MAX_BYTES >> 20} MiB.")
        return numpy_helper.to_array(tensor, str(folder.resolve()))
    return numpy_helper.to_array(tensor)
