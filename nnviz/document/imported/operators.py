"""A walk along an ONNX graph, which turns its operators into a chain of layers.

In place of each tensor the walk carries a layout: an array of that shape, whose entries are the
places of its values in nnviz's flat row. Reshaping and transposing then act on the layout alone.
"""

from collections.abc import Callable, Iterator, Sequence
from math import ceil, prod
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto

from nnviz.data.features import MAX_DEGREE, check_degree, expand
from nnviz.document.imported.chain import Chain
from nnviz.document.imported.graph import (
    ARRANGING,
    MAX_NODES,
    PER_CONSTANT,
    Array,
    Graph,
    attributes,
)
from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.arrays import shape_text
from nnviz.engine.layers.convolution import MAX_PADDING
from nnviz.engine.layers.dropout import Dropout
from nnviz.engine.layers.kind import Shape
from nnviz.engine.layers.pooling import AvgPool, MaxPool
from nnviz.errors import InputError, some, whole_number

_ARITHMETIC = {"Add", "Sub", "Mul", "Div"}
_BENDING = {"Relu", "Sigmoid", "Tanh", "Sin", "LeakyRelu", "Swish", "Neg", "Exp", "Clip", "Max"}
_FOR_CONSTANTS = {"Constant", "Shape", "Gather", "Concat", "Slice", "Sqrt", "Reciprocal"}
_FOR_CONSTANTS |= {"ReduceProd", "CastLike", "ConstantOfShape"}
_FLOATS = TensorProto.FLOAT, TensorProto.DOUBLE
_LOOK_AHEAD = 2 * MAX_DEGREE
_NO_PADDING = np.zeros(4, int)
_PROBE = np.r_[-1000, -30, -7.3, -1, -0.2, 0, 0.3, 1.1, 6.5, 30, 1000]


def _lacking(node: NodeProto, how: str = "") -> InputError:
    return InputError(f"It uses {node.op_type}{how and ' '}{how}, which nnviz has no layer for.")


def _fitted(node: NodeProto, values: Any, shape: Shape, repeats: bool = True) -> Array:
    """A node's constant, in the shape that the node needs."""
    own = np.shape(values)
    fits = all(n in (1, wanted) for n, wanted in zip(own[::-1], shape[::-1], strict=False))
    if own != shape and not (repeats and fits and len(own) <= len(shape)):
        found, needed = shape_text(own), shape_text(shape)
        raise InputError(f"Its {node.op_type} has {found} weights, where {needed} would fit.")
    return np.broadcast_to(values, shape)


class Walk:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._padding = graph, _NO_PADDING
        known = {*_READERS, *ARRANGING, *_ARITHMETIC, *_BENDING, *_FOR_CONSTANTS}
        if others := list(dict.fromkeys(n.op_type for n in graph.nodes if n.op_type not in known)):
            raise InputError(f"It uses {some(others, 8)}, which nnviz has no layer for.")
        self._batch = graph.shape[0] if len(graph.shape) > 1 else 1
        shape, layout = _input_layout(graph.shape[1:] or graph.shape)
        self.chain, self.is_logarithm = Chain(shape), False
        self._layouts = {graph.input: np.broadcast_to(layout, graph.shape)}
        self._fresh = {graph.input}
        """The tensors that hold the chain's latest values. To read any other is to branch."""
        self._nodes = [node for node in graph.nodes if not self._fold(node)]
        readers = enumerate(self._nodes, -len(self._nodes))
        self._last_read = {k: i for i, n in readers if n.op_type != "Shape" for k in n.input}
        """For each tensor, the place of the last node to read it, counted from the end."""
        while self._nodes:
            self._read(self._nodes.pop(0))
        self.order = self._row(self._layouts[graph.output])

    def _fold(self, node: NodeProto) -> bool:
        """Work out a node that doesn't depend on the input's values."""
        constants = self._graph.constants
        known = self._layouts if node.op_type == "Shape" else constants
        if not all(name in known or name in constants for name in filter(None, node.input)):
            return False
        if node.op_type not in _FOR_CONSTANTS | ARRANGING | _ARITHMETIC | {"Neg"}:
            raise _lacking(node, "on its weights")
        constants[node.output[0]] = self._graph.run(node, self._layouts, PER_CONSTANT)
        return True

    def _read(self, node: NodeProto) -> None:
        if self._fold(node):
            return
        live = [name for name in node.input if name and name not in self._graph.constants]
        if len(live) != 1 or live[0] not in self._fresh:
            raise _lacking(node, "to join two branches")
        layout, kind = self._layouts[live[0]], node.op_type
        if kind == "Cast" and attributes(node)["to"] not in _FLOATS:
            raise _lacking(node, "to round its values")
        if kind in ARRANGING:
            is_same = kind in ("Cast", "Identity")
            layout = layout if is_same else self._graph.run(node, {live[0]: layout})
            self._layouts[node.output[0]] = layout
            self._fresh.add(node.output[0])
            return
        self._graph.spend(2 * self.chain.size)
        if self.chain.softmax and kind != "Log":
            raise _lacking(node, "after softmax")
        if self._padding.any() and kind != "Conv":
            raise _lacking(node, "after Pad")
        if last := self._activation(node, live[0]) or self._features(node, live[0]):
            node, layout = last[0], layout if last[1] is None else last[1]
        elif kind in _ARITHMETIC:
            self._arithmetic(node, layout)
        elif kind in _READERS and live[0] == node.input[0]:
            layout = _READERS[kind](self, node, layout)
        else:
            settings = [f"{k} = {v:g}" for k, v in attributes(node).items() if isinstance(v, float)]
            raise _lacking(node, f"with {some(settings)}" if settings else "in this place")
        self._layouts[node.output[0]], self._fresh = layout, {node.output[0]}

    def _following(
        self, node: NodeProto, name: str, x: Array, kinds: set[str]
    ) -> Iterator[tuple[int, Array]]:
        """Run the node and those after it on x. Yield how many followed, and their result,
        wherever nothing else of them is read later."""
        values, nodes = {name: x}, [node, *self._nodes]
        for count, each in enumerate(nodes[: _LOOK_AHEAD + 1]):
            given = set(filter(None, each.input)) - self._graph.constants.keys()
            if each.op_type not in kinds or not given <= values.keys():
                break
            constants = {
                k: self._graph.constants[k] for k in filter(None, each.input) if k not in given
            }
            if "Pad" not in kinds and any(array.size > 1 for array in constants.values()):
                break
            widened = {k: v.astype(float) for k, v in constants.items() if v.dtype.kind == "f"}
            result = self._graph.run(each, values | widened)
            if all(self._last_read.get(k, -MAX_NODES) < count - len(self._nodes) for k in values):
                yield count, result
            values[each.output[0]] = result

    def _skip(self, node: NodeProto, count: int) -> NodeProto:
        """Pass over the nodes that follow this one, and give the last."""
        last = [node, *self._nodes[:count]][-1]
        del self._nodes[:count]
        return last

    def _activation(self, node: NodeProto, z: str) -> tuple[NodeProto, None] | None:
        """It is known by its values, since libraries spell it with different operators."""
        if _BENDING.isdisjoint(each.op_type for each in [node, *self._nodes[:_LOOK_AHEAD]]):
            return None
        for count, a in self._following(node, z, _PROBE, _BENDING | _ARITHMETIC):
            for name, h in ACTIVATIONS.items():
                if name != "identity" and np.allclose(a.ravel(), h(_PROBE), 1e-6, 1e-7):
                    self.chain.activate(name)
                    return self._skip(node, count), None
        return None

    def _features(self, node: NodeProto, name: str) -> tuple[NodeProto, Array] | None:
        """Polynomial features, as nnviz exports them."""
        if node.op_type != "Pad" or len(self.chain.shape) > 1 or self.chain.links:
            return None
        inputs = self.chain.size
        if not (gathers := sum(each.op_type == "Gather" for each in self._nodes[:_LOOK_AHEAD])):
            return None
        degree = check_degree(inputs, gathers)
        x = np.linspace(0.7, 1.3, inputs)[None]
        wanted = expand(x, degree)
        for count, found in self._following(node, name, x, {"Pad", "Gather", "Mul"}):
            if found.shape == wanted.shape and np.allclose(found, wanted):
                self.chain.expand(degree, wanted.size)
                return self._skip(node, count), self._flat((self._batch,))
        return None

    def _row(self, layout: Array) -> Array:
        """The first point's part. The other points are views, and reshaping would copy them."""
        first = (
            layout[0]
            if layout.ndim and len(layout) == self._batch
            else layout.flat[: self.chain.size]
        )
        return np.asarray(first.reshape(self.chain.size))

    def _flat(self, leading: Shape) -> Array:
        return np.broadcast_to(np.arange(self.chain.size), (*leading, self.chain.size))

    def _maps(self) -> Array:
        maps = np.arange(self.chain.size).reshape(self.chain.shape).transpose(2, 0, 1)
        return np.broadcast_to(maps, (self._batch, *maps.shape))

    def _spread(self, node: NodeProto, values: Any, layout: Array) -> Array:
        """A constant's entry for each value of the flat row."""
        row = np.empty(self.chain.size)
        row[self._row(layout)] = self._row(_fitted(node, values, layout.shape))
        return row

    def _given(self, node: NodeProto, index: int, otherwise: Any = None) -> Any:
        name = node.input[index] if index < len(node.input) else ""
        return self._graph.constants[name].astype(float) if name else otherwise

    def _arithmetic(self, node: NodeProto, layout: Array) -> None:
        is_first = node.input[0] in self._graph.constants
        c = self._spread(node, self._given(node, 0 if is_first else 1), layout)
        ones, zeros = np.ones_like(c), np.zeros_like(c)
        if node.op_type == "Div" and is_first:
            raise _lacking(node, "to divide by its values")
        subtracted = (-ones, c) if is_first else (ones, -c)
        effects = {"Add": (ones, c), "Sub": subtracted, "Mul": (c, zeros), "Div": (1 / c, zeros)}
        self.chain.scale(*effects[node.op_type])

    def scaler(self, node: NodeProto, layout: Array) -> Array:
        settings = {"offset": 0, "scale": 1} | attributes(node)
        offset, scale = (self._spread(node, settings[name], layout) for name in ("offset", "scale"))
        self.chain.scale(scale, -offset * scale)
        return layout

    def dense(self, node: NodeProto, layout: Array) -> Array:
        settings, W = attributes(node), self._given(node, 1)
        W = settings.get("alpha", 1) * (W.T if settings.get("transB") else W)
        W = W[:, None] if W.ndim == 1 else W
        if settings.get("transA") or layout.shape[-1] != self.chain.size or W.ndim != 2:
            raise _lacking(node, "on a part of its values at a time")
        W = _fitted(node, W, (self.chain.size, W.shape[1]), repeats=False)
        bias = settings.get("beta", 1) * _fitted(node, self._given(node, 2, 0), (1, W.shape[1]))
        self.chain.dense(W[np.argsort(self._row(layout))], bias[0])
        return self._flat(layout.shape[:-1])

    def _check_maps(self, node: NodeProto, layout: Array) -> None:
        if layout.ndim != 4:
            raise _lacking(node, "in other than two dimensions")
        if self.chain.is_at_input:
            by_pixel = layout[0].transpose(1, 2, 0)
            self.chain.reorder_input(by_pixel.shape, by_pixel.ravel())
        elif len(self.chain.shape) != 3 or not np.array_equal(layout[0], self._maps()[0]):
            raise _lacking(node, "on values that were reshaped into maps")

    def _window(self, node: NodeProto, kernel: Sequence[int]) -> tuple[int, list[int]]:
        """The stride, and the padding at the top, left, bottom and right."""
        settings = attributes(node)
        down, across = settings.get("strides", (1, 1))
        if (
            down != across
            or max(settings.get("dilations", (1,))) > 1
            or settings.get("group", 1) > 1
        ):
            raise _lacking(node, "with groups, dilations or unequal strides")
        if not (rule := settings.get("auto_pad", b"")).startswith(b"SAME"):
            return down, list(settings.get("pads", [0] * 4))
        sides = zip(
            self._padding[:2] + self._padding[2:] + self.chain.shape[:2], kernel[:2], strict=True
        )
        totals = [max((ceil(side / down) - 1) * down + k - side, 0) for side, k in sides]
        first = [(total + (rule == b"SAME_LOWER")) // 2 for total in totals]
        return down, [*first, *np.subtract(totals, first).tolist()]

    def convolution(self, node: NodeProto, layout: Array) -> Array:
        """Padding on one side only is padding on both, with a row of zeros in the kernel."""
        self._check_maps(node, layout)
        W = self._given(node, 1)
        sides = attributes(node).get("kernel_shape", W.shape[2:])
        stride, pads = self._window(node, sides)
        W = _fitted(node, W, (len(W), self.chain.shape[2], *sides), repeats=False)
        kernels = W.transpose(2, 3, 1, 0)
        pads, self._padding = (self._padding + pads).tolist(), _NO_PADDING
        whole_number(max(map(abs, pads)), "The padding", 0, MAX_PADDING)
        top, left, bottom, right = max(pads) - np.array(pads)
        kernels = np.pad(kernels, [(top, bottom), (left, right), (0, 0), (0, 0)])
        if kernels.shape[0] != kernels.shape[1]:
            raise _lacking(node, "with a kernel that is not square")
        bias = _fitted(node, self._given(node, 2, np.zeros(len(W))), (len(W),), repeats=False)
        self.chain.convolution(kernels, bias, stride, max(pads))
        if top or left or bottom or right:
            said = f"Layer {len(self.chain.links)} padded unevenly, so its kernels gain zeros."
            self.chain.notes.append(said)
        return self._maps()

    def pad(self, node: NodeProto, layout: Array) -> Array:
        pads = np.array(self._given(node, 1, attributes(node).get("pads")), int).reshape(2, -1)
        if not pads.any():
            return layout
        is_zero = attributes(node).get("mode", b"constant") == b"constant"
        reader = next(
            (
                each
                for each in self._nodes
                if each.op_type in ("Conv", "Transpose")
                and each.input[0] not in self._graph.constants
            ),
            node,
        )
        sides = pads[:, 1:3] if reader.op_type == "Transpose" else pads[:, 2:]
        is_around = sides.size == 4 and sides.sum() == np.abs(pads).sum()
        if not (is_zero and is_around) or self._given(node, 2, 0):
            raise _lacking(node, "other than to put zeros around a picture")
        self._padding = sides.ravel()
        return layout

    def pooling(self, node: NodeProto, layout: Array) -> Array:
        self._check_maps(node, layout)
        settings = attributes(node)
        stride, pads = self._window(node, settings["kernel_shape"])
        has_rest = settings.get("ceil_mode") and any(n % stride for n in self.chain.shape[:2])
        if any(pads) or has_rest or set(settings["kernel_shape"]) != {stride}:
            raise _lacking(node, "with windows that overlap, are padded or are not square")
        self.chain.append((MaxPool if node.op_type == "MaxPool" else AvgPool)(stride))
        return self._maps()

    def whole_pooling(self, node: NodeProto, layout: Array) -> Array:
        settings, shape = attributes(node), self.chain.shape
        axes = tuple(map(int, self._given(node, 1, settings.get("axes", (2, 3)))))
        self._graph.spend(2 * layout.size)
        channels, keeps = layout % shape[-1], bool(settings.get("keepdims", 1))
        result: Array = channels.max(axes, keepdims=keeps)
        is_whole = result.size == self._batch * shape[-1] and not np.ptp(channels, axes).any()
        if len(shape) != 3 or shape[0] != shape[1] or not is_whole:
            raise _lacking(node, "other than over square maps")
        self.chain.append((MaxPool if "Max" in node.op_type else AvgPool)(shape[0]))
        return result

    def normalization(self, node: NodeProto, layout: Array) -> Array:
        along = (-1, *[1] * (layout.ndim - 2))
        given = (self._given(node, i).reshape(along) for i in range(1, 5))
        rows = [self._spread(node, each, layout) for each in given]
        self.chain.normalization(np.array(rows), attributes(node).get("epsilon", 1e-5))
        return layout

    def dropout(self, node: NodeProto, layout: Array) -> Array:
        if rate := float(f"{self._given(node, 1, attributes(node).get('ratio', 0.5)):.6g}"):
            self.chain.append(Dropout(rate))
        return layout

    def softmax(self, node: NodeProto, layout: Array) -> Array:
        if node.op_type == "Log" and not self.chain.softmax:
            raise _lacking(node, "other than after softmax")
        if (
            node.op_type != "Log"
            and layout.shape[attributes(node).get("axis", -1)] != self.chain.size
        ):
            raise _lacking(node, "on a part of its values at a time")
        self.chain.softmax, self.is_logarithm = True, node.op_type != "Softmax"
        return layout


_READERS: dict[str, Callable[[Walk, NodeProto, Array], Array]] = {
    **dict.fromkeys(("Gemm", "MatMul"), Walk.dense),
    **dict.fromkeys(("MaxPool", "AveragePool"), Walk.pooling),
    **dict.fromkeys(
        ("GlobalAveragePool", "GlobalMaxPool", "ReduceMean", "ReduceMax"), Walk.whole_pooling
    ),
    **dict.fromkeys(("Softmax", "LogSoftmax", "Log"), Walk.softmax),
    "Conv": Walk.convolution,
    "Pad": Walk.pad,
    "BatchNormalization": Walk.normalization,
    "Dropout": Walk.dropout,
    "Scaler": Walk.scaler,
}


def _input_layout(sides: Shape) -> tuple[Shape, Array]:
    """A first guess at the picture, if it is one. A convolution knows better."""
    places = np.arange(prod(sides))
    if len(sides) == 3 and sides[0] in (1, 3) and sides[2] not in (1, 3):
        shape: Shape = (*sides[1:], sides[0])
        return shape, places.reshape(shape).transpose(2, 0, 1)
    is_picture = len(sides) in (2, 3) and min(sides[:2]) > 1 and (*sides, 1)[2] in (1, 3)
    shape = (*sides, 1)[:3] if is_picture else (28, 28, 1) if sides == (784,) else (prod(sides),)
    return shape, places.reshape(sides)
