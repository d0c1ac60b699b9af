"""A walk along an ONNX graph, which turns its operators into a chain of layers."""

from collections.abc import Callable, Iterator
from math import prod

import numpy as np
from onnx import NodeProto, TensorProto

from nnviz.data.features import MAX_DEGREE, check_degree, expand
from nnviz.document.imported.graph import (
    ARRANGING,
    MAX_NODES,
    PER_CONSTANT,
    Graph,
    attributes,
    blaming,
)
from nnviz.document.imported.skips import JOIN, Skip, unfit, without_skips
from nnviz.document.translations import TRANSLATIONS
from nnviz.document.translations.chain import Array, Chain, Fork
from nnviz.document.translations.node import Node, lacking
from nnviz.engine.activations import ACTIVATIONS, Expression
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.add import Shortcut
from nnviz.engine.layers.kind import Flat, Maps, Shape
from nnviz.errors import InputError, some


def _operators(expression: Expression) -> set[str]:
    if not isinstance(expression, tuple):
        return set()
    return {str(expression[0])}.union(*map(_operators, expression[1:]))


_ARITHMETIC = {"Add", "Sub", "Mul", "Div"}
_BENDING = {"Swish", "Clip", "Max"}.union(*(_operators(h.onnx) for h in ACTIVATIONS.values()))
_BENDING -= _ARITHMETIC | ARRANGING
_FOR_CONSTANTS = {"Constant", "Shape", "Gather", "Concat", "Slice", "Sqrt", "Reciprocal"}
_FOR_CONSTANTS |= {"ReduceProd", "CastLike", "ConstantOfShape"}
_FLOATS = TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.FLOAT16, TensorProto.BFLOAT16
_LOOK_AHEAD = 2 * MAX_DEGREE
_PROBE = np.r_[-1000, -30, -7.3, -1, -0.2, 0, 0.3, 1.1, 6.5, 30, 1000]


class Walk:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._readers: dict[str, Callable[[Node], Array]] = {"Pad": self._pad, "Scaler": _scaler}
        self._readers |= dict.fromkeys(("Softmax", "LogSoftmax", "Log"), self._softmax)
        for translation in TRANSLATIONS.values():
            self._readers |= translation.readers
        known = {*self._readers, *ARRANGING, *_ARITHMETIC, *_BENDING, *_FOR_CONSTANTS}
        if others := list(dict.fromkeys(n.op_type for n in graph.nodes if n.op_type not in known)):
            raise lacking(some(others, 8))
        batch = graph.shape[0] if len(graph.shape) > 1 else 1
        shape, layout = _input_layout(graph.shape[1:] or graph.shape)
        self.chain, self.is_logarithm = Chain(shape, batch), False
        self._layouts = {graph.input: np.broadcast_to(layout, graph.shape)}
        self._fresh = {graph.input}
        """The tensors that hold the chain's latest values. To read any other is to branch."""
        nodes = [node for node in graph.nodes if not self._fold(node)]
        self._nodes, self._skips = without_skips(nodes, graph.input, self._readers)
        self._sources = {skip.source for skip in self._skips.values()}
        self._forks: dict[str, Fork] = {}
        readers = enumerate(self._nodes, -len(self._nodes))
        self._last_read = {k: i for i, n in readers if n.op_type != "Shape" for k in n.input}
        """For each tensor, the place of the last node to read it, counted from the end."""
        while self._nodes:
            for name in self._fresh & self._sources - self._forks.keys():
                if self.chain.padding.any():
                    raise unfit("it starts from a padded picture")
                self._forks[name] = self.chain.fork(self._layouts[name])
            with blaming(node := self._nodes.pop(0)):
                self._read(node)
        if graph.output not in self._layouts:
            raise InputError("Its output doesn't depend on the values of its input.")
        self.order = self.chain.row(self._layouts[graph.output])

    def _fold(self, node: NodeProto) -> bool:
        """Work out a node that doesn't depend on the input's values."""
        constants = self._graph.constants
        known = self._layouts if node.op_type == "Shape" else constants
        if not all(name in known or name in constants for name in filter(None, node.input)):
            return False
        if node.op_type not in _FOR_CONSTANTS | ARRANGING | _ARITHMETIC | {"Neg"}:
            raise lacking(node.op_type, "on its weights")
        with blaming(node):
            constants[node.output[0]] = self._graph.run(node, self._layouts, PER_CONSTANT)
        return True

    def _read(self, node: NodeProto) -> None:
        if self._fold(node):
            return
        live = [name for name in node.input if name and name not in self._graph.constants]
        operator = "Add" if node.op_type == JOIN else node.op_type
        if len(live) != 1 or live[0] not in self._fresh:
            raise lacking(operator, "to join two branches" if live[1:] else "in a second branch")
        layout, kind = self._layouts[live[0]], node.op_type
        if kind in ARRANGING:
            self._layouts[node.output[0]] = self._arranged(node, layout)
            self._fresh.add(node.output[0])
            return
        self._graph.spend(2 * self.chain.size)
        if self.chain.softmax and kind != "Log":
            raise lacking(operator, "after softmax")
        if self.chain.padding.any() and kind != "Conv":
            raise lacking(operator, "after Pad")
        constants = [self._graph.constants.get(name) for name in node.input]
        settings, spend = attributes(node), self._graph.spend
        own = Node(kind, settings, constants, layout, self.chain, spend, node.output[0])
        if kind == JOIN:
            layout = self._join(self._skips[node.output[0]], layout)
        elif last := self._activation(node, live[0]):
            node = last
        elif last := self._features(node, live[0]):
            node, layout = last, self.chain.flat_layout((self.chain.batch,))
        elif kind in _ARITHMETIC:
            layout = _arithmetic(own)
        elif kind in self._readers and live[0] == node.input[0]:
            layout = self._readers[kind](own)
        else:
            numbers = [f"{k} = {v:g}" for k, v in settings.items() if isinstance(v, float)]
            raise lacking(node.op_type, f"with {some(numbers)}" if numbers else "in this place")
        self._layouts[node.output[0]], self._fresh = layout, {node.output[0]}

    def _join(self, skip: Skip, layout: Array) -> Array:
        chain, fork = self.chain, self._forks[skip.source]
        W, stride, skipped = self._shortcut(skip, fork)
        if skipped.shape != layout.shape:
            raise unfit("their shapes differ")
        own, wanted = chain.row(layout), chain.row(skipped)
        if (own != wanted).any() and not chain.reorder_neurons(own[np.argsort(wanted)]):
            raise unfit("their values are in different orders")
        if fork.layer == len(chain.links):
            raise unfit("it jumps over no layer")
        if any(s < fork.layer < b for s, b in chain.architecture.skips):
            raise unfit("it crosses another one, and skips can only lie inside each other")
        shortcut = Shortcut.between(fork.layer, fork.shape, chain.shape)
        if W.size and not shortcut.projects:
            raise unfit("its shortcut has weights, although the shape stays the same")
        reads_alike = stride == shortcut.stride or prod(chain.shape[:-1]) == 1
        if W.shape != shortcut.weight_shape or not reads_alike:
            raise unfit("its shortcut reads other pixels than its shapes imply")
        chain.join(fork, W)
        return skipped

    def _shortcut(self, skip: Skip, fork: Fork) -> tuple[Matrix, int, Array]:
        """Its W, its stride and the layout of what it gives, from a chain of its own."""
        chain, layout = Chain(fork.shape, self.chain.batch), fork.layout
        chain.fork(layout)
        for node in skip.nodes:
            constants = [self._graph.constants.get(name) for name in node.input]
            if node.op_type in ARRANGING:
                layout = self._arranged(node, layout)
                continue
            self._graph.spend(2 * chain.size)
            own = Node(node.op_type, attributes(node), constants, layout, chain, self._graph.spend)
            is_arithmetic = node.op_type in _ARITHMETIC
            if not is_arithmetic and constants[0] is not None:
                raise lacking(node.op_type, "in this place")
            if node.op_type == "Conv" and not (
                isinstance(chain.shape, Maps) and np.array_equal(layout[0], chain.maps_layout()[0])
            ):
                raise own.lacking("on values that were reshaped into maps")
            layout = _arithmetic(own) if is_arithmetic else self._readers[node.op_type](own)
        if not (projection := chain.projection()):
            raise unfit("its shortcut does more than one dense layer or 1 × 1 convolution can")
        return *projection, layout

    def _arranged(self, node: NodeProto, layout: Array) -> Array:
        if node.op_type == "Cast" and attributes(node)["to"] not in _FLOATS:
            raise lacking(node.op_type, "to round its values")
        is_same = node.op_type in ("Cast", "Identity")
        return layout if is_same else self._graph.run(node, {node.input[0]: layout})

    def _following(
        self, node: NodeProto, name: str, x: Array, kinds: set[str]
    ) -> Iterator[tuple[int, Array]]:
        """Run the node and those after it on x. Yield how many followed, and their result,
        wherever nothing else of them is read later."""
        values, nodes = {name: x}, [node, *self._nodes]
        for count, each in enumerate(nodes[: _LOOK_AHEAD + 1]):
            read = set(filter(None, each.input))
            constants = {k: self._graph.constants[k] for k in read if k in self._graph.constants}
            if each.op_type not in kinds or not read - constants.keys() <= values.keys():
                break
            if "Pad" not in kinds and any(array.size > 1 for array in constants.values()):
                break
            widened = {k: v.astype(float) for k, v in constants.items() if v.dtype.kind == "f"}
            result = self._graph.run(each, values | widened)
            if all(self._last_read.get(k, -MAX_NODES) < count - len(self._nodes) for k in values):
                yield count, result
            if each.output[0] in self._sources:
                break
            values[each.output[0]] = result

    def _skip(self, node: NodeProto, count: int) -> NodeProto:
        """Pass over the nodes that follow this one, and give the last."""
        last = [node, *self._nodes[:count]][-1]
        del self._nodes[:count]
        return last

    def _activation(self, node: NodeProto, z: str) -> NodeProto | None:
        """It is known by its values, since libraries spell it with different operators."""
        if _BENDING.isdisjoint(each.op_type for each in [node, *self._nodes[:_LOOK_AHEAD]]):
            return None
        for count, a in self._following(node, z, _PROBE, _BENDING | _ARITHMETIC):
            for name, h in ACTIVATIONS.items():
                if name != "identity" and np.allclose(a.ravel(), h(_PROBE), 1e-6, 1e-7):
                    self.chain.activate(name)
                    return self._skip(node, count)
        return None

    def _features(self, node: NodeProto, name: str) -> NodeProto | None:
        """Polynomial features, as nnviz exports them."""
        is_first = not (self.chain.links or self._forks)
        if node.op_type != "Pad" or isinstance(self.chain.shape, Maps) or not is_first:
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
                return self._skip(node, count)
        return None

    def _pad(self, node: Node) -> Array:
        pads = np.array(node.given(1, node.settings.get("pads")), int).reshape(2, -1)
        if not pads.any():
            return node.layout
        is_zero = node.settings.get("mode", b"constant") == b"constant"
        later = [each for each in self._nodes if each.op_type in ("Conv", "Transpose")]
        readers = [each.op_type for each in later if each.input[0] not in self._graph.constants]
        sides = pads[:, 1:3] if readers[:1] == ["Transpose"] else pads[:, 2:]
        is_around = sides.size == 4 and sides.sum() == np.abs(pads).sum()
        if not (is_zero and is_around) or node.given(2, 0):
            raise node.lacking("other than to put zeros around a picture")
        node.chain.padding = sides.ravel()
        return node.layout

    def _softmax(self, node: Node) -> Array:
        if node.operator == "Log":
            if not node.chain.softmax:
                raise node.lacking("other than after softmax")
        elif self._softmax_size(node) != node.chain.size:
            raise node.lacking("on a part of its values at a time")
        node.chain.softmax, self.is_logarithm = True, node.operator != "Softmax"
        return node.layout

    def _softmax_size(self, node: Node) -> int:
        """Before opset 13 it took all the axes from `axis` on as one."""
        if self._graph.opset < 13 and node.layout.ndim > 1:
            return prod(node.layout.shape[node.settings.get("axis", 1) :])
        return int(node.layout.shape[node.settings.get("axis", -1)])


def _arithmetic(node: Node) -> Array:
    is_first = node.constants[0] is not None
    c = node.spread(node.given(0 if is_first else 1))
    ones, zeros = np.ones_like(c), np.zeros_like(c)
    if node.operator == "Div" and is_first:
        raise node.lacking("to divide by its values")
    subtracted = (-ones, c) if is_first else (ones, -c)
    effects = {"Add": (ones, c), "Sub": subtracted, "Mul": (c, zeros), "Div": (1 / c, zeros)}
    node.chain.scale(*effects[node.operator])
    return node.layout


def _scaler(node: Node) -> Array:
    settings = {"offset": 0, "scale": 1} | node.settings
    offset, scale = (node.spread(settings[name]) for name in ("offset", "scale"))
    node.chain.scale(scale, -offset * scale)
    return node.layout


def _input_layout(sides: tuple[int, ...]) -> tuple[Shape, Array]:
    """A first guess at the picture, if it is one. A convolution knows better."""
    places = np.arange(prod(sides))
    if len(sides) == 3 and sides[0] in (1, 3) and sides[2] not in (1, 3):
        shape = Maps((*sides[1:], sides[0]))
        return shape, places.reshape(shape).transpose(2, 0, 1)
    is_picture = len(sides) in (2, 3) and min(sides[:2]) > 1 and (*sides, 1)[2] in (1, 3)
    if is_picture:
        return Maps((*sides, 1)[:3]), places.reshape(sides)
    is_digit = prod(sides) == max(sides) == 784
    return Maps((28, 28, 1)) if is_digit else Flat((prod(sides),)), places.reshape(sides)
