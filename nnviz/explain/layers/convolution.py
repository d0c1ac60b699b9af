"""The convolutional layer as it is written: ∗ applies each filter to every patch."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnviz.engine.arrays import Matrix, shape_text
from nnviz.engine.layers.convolution import Conv
from nnviz.engine.network import Network
from nnviz.errors import counted
from nnviz.explain.layers.explainer import Explainer, Facts, MatrixLabels, Tile
from nnviz.explain.parts import Channel, Neuron, Weight, WholeLayer, channel_of
from nnviz.explain.patches import pixel_of, readers, reads
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.names import TRANSPOSED, Names, Words, derivative_by
from nnviz.explain.symbols.quantities import Piece, Quantities, Quantity, equation, most_shown
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    Term,
    around,
    called,
    cut_table,
    equal,
    factor,
    formula,
    full_sum,
    largest,
    line,
    number,
    others,
    product,
    prose,
    symbol,
    words,
)

MOST_PATCHES = 4
_EVERYWHERE = symbol(r"\Sigma_{r,c}", "The sum over all rows r and columns c of the map.")
_IN_THE_BATCH = symbol(r"\Sigma_{i,r,c}", "The sum over all points i, rows r and columns c.")
_SPREADS = (
    "Each δ is multiplied by the kernel and added to the patch that "
    "its pixel came from. The padding gets no δ."
)
_READERS = "The sum over all patches that contain this pixel: kernel weight times δ."
_COVERED = "A pixel lies in several patches. From each it gets a kernel weight times a δ."
_UNCOVERED = "No patch covers this pixel, so no δ comes back to it."

_ART = """<path d="M-12-12h24v24h-24zM-4-12v24M4-12v24M-12-4h24M-12 4h24" stroke-width="1.1"/>
<path d="M-12-12h16v16h-16z" fill="currentColor" opacity="0.7" stroke="none"/>"""
"""A kernel in the corner of its picture."""


class Convolution(Explainer):
    layer: Conv
    kind = Conv
    tile = Tile(
        "Conv", "Convolution: small filters look for patterns all over the picture", "C", _ART
    )
    operation = "convolution"
    wording = Words(
        "Column j is filter j: its bias, then its kernel by row, column and channel.",
        "Row j is the kernel of filter j, by row, column and channel.",
    )

    @property
    def facts(self) -> Facts:
        (k, s, p, _), filters = self.layer.window, counted(self.layer.filters, "filter")
        extras, depth = [f"stride {s}"] * (s > 1) + [f"padding {p}"] * (p > 0), self.before[2]
        return Facts(
            self._with_activation(f"conv {k}×{k}" + f"/{s}" * (s > 1)),
            ", ".join([f"{self.layer.label} with {filters} of {k} × {k} × {depth}", *extras]),
            r"\mathrm{conv}",
            [filters, f"kernel {k} × {k}", *extras],
            self._sizes(f"⌊(%d + 2·{p} − {k})/{s}⌋ + 1"),
            f"(1 + {k}·{k}·{depth})·{self.layer.filters}",
        )

    def matrix_labels(self, bias: str) -> MatrixLabels:
        def source(i: int) -> str:
            return f"({', '.join(map(str, self._place(i).values()))})" if i else bias

        key = f"A kernel's weights are labeled ({', '.join(self._place(1))})."
        return MatrixLabels(source, "filter {}".format, key)

    def entry_name(self, i: int, j: int) -> str:
        return f"filter {j}, {self._place_text(i)}" if i else f"bias of filter {j}"

    def role(self, i: int, j: int) -> str:
        return f"{self._place_text(i).capitalize()} in filter {j}" if i else super().role(i, j)

    def applied_to(self, names: Names, before: Formula) -> Formula:
        W, padded = names.matrix(self.b), self._padded(before)
        if names.separate:
            return formula(W, self._slides(), padded, " + ", names.bias(self.b))
        return formula(padded, self._slides(), W)

    def rules(self, names: Names) -> Iterator[Line]:
        b, layer, a = self.b, self.layer, names.vector(self.b - 1)
        z, delta = (Term(f"{letter}^{{({b})}}_{{r,c,j}}") for letter in ("z", r"\delta"))
        patch = called(self._patch("r,c"), self._padded((a,)))
        w, bias = self._filter(names, "j"), Term(f"b^{{({b})}}_j")
        yield equal(z, self._weighted(names, patch, w, bias))
        kernel = shape_text((layer.kernel, layer.kernel, self.before[2]))
        yield prose(
            f"The patch lists the {kernel} values under the kernel by row, column and channel. "
            f"It moves {counted(layer.stride, 'pixel')} for each row r and column c. "
            "All patches share filter j, so its gradient is a sum over the patches:"
        )
        led = patch if names.separate else formula("(1, ", patch, ")")
        yield line(derivative_by(w), " = ", _EVERYWHERE, " ", delta, "\u2009", led)
        if names.separate:
            yield line(derivative_by(bias), " = ", _EVERYWHERE, " ", delta)
        back = formula(names.delta(b), self._spreads(), names.matrix(b))
        yield line(words("The layer before gets "), back, words(f". {_SPREADS}"))

    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        b, pixel = self.b, Neuron(self.b, j)
        f, sources = channel_of(pixel, self.architecture), reads(self.architecture, pixel)
        w, bias = network.weights[b - 1][:, f - 1], Weight(b, 0, f)
        values = np.where(sources, reading.a[b - 1][sources - 1], 0)

        def term(i: int) -> Formula:
            source = Neuron(b - 1, int(sources[i])) if sources[i] else None
            return names.in_order(*product(values[i], source, w[i + 1], Weight(b, i + 1, f)))

        most = 4 if brief else most_shown(self.architecture, len(values))
        total = full_sum(values * w[1:], term, most)
        if names.separate:
            numbers = formula(total, " + ", factor(w[0], bias))
        else:
            numbers = formula(number(w[0], bias), " + ", total)
        patch = called(self._patch(self._spot(pixel)), self._padded((names.vector(b - 1),)))
        symbols = self._weighted(names, patch, self._filter(names, f), names.weight(bias))
        z = number(reading.z[b - 1][j - 1], pixel)
        return equal(names.z(b, j), () if brief else symbols, numbers, z)

    def forward(self, q: Quantities) -> Iterator[Line]:
        b, names, W = self.b, q.names, q.W(self.b)

        def one_map(f: int) -> Line:
            pieces: list[Piece] = []
            for c in (shown := sorted(q.channels(b - 1))):
                a = q.grid(q.activations(b - 1)[q.row], b - 1, c, q.neuron(b))
                picture = Quantity(self._padded(q.a(b - 1, c).name), a)
                factors: list[Piece] = [picture, self._slides(), self._kernel(W, f, c)]
                pieces += [*names.in_order(*factors), " + "]
            if len(shown) < self.before[2]:
                pieces += ["⋯", " + "]
            bias = Weight(b, 0, f)
            offset = Quantity((names.weight(bias),), factor(W[bias.cell], bias))
            return equation(q.z(b, f), *pieces, offset)

        yield from q.for_each_map(b, one_map, self.worked(q))
        each = " Each map of the layer before has a kernel of its own." * (self.before[2] > 1)
        note = "The kernel K, a part of W, slides over the picture. Each position gives one pixel."
        yield prose(f"{note}{each} A map has {self.facts.sizes}.")

    def backward(self, q: Quantities) -> Iterator[Line]:
        b, W, pixel = self.b, q.W(self.b), q.neuron(self.b - 1)

        def one_map(c: int) -> Line:
            pieces: list[Piece] = []
            for f in (shown := sorted(q.channels(b))):
                pieces += [" + ", q.delta(b, f), self._spreads(), self._kernel(W, f, c)]
            return q.back_to(b - 1, c, *pieces[1:], *[" + ⋯"] * (len(shown) < self.layer.filters))

        targets = [Neuron(b, int(j)) for j in readers(self.architecture, pixel)]
        rows, filters = self._entries_on(pixel, targets)
        w, deltas = W[rows, filters], q.deltas(b)[q.row, [t.index - 1 for t in targets]]

        def term(i: int) -> Formula:
            return product(w[i], Weight(b, rows[i], filters[i] + 1), deltas[i], targets[i])

        total = full_sum(w * deltas, term, most_shown(self.architecture, len(w))) or formula("0")
        letter = "w" if q.names.separate else "W"
        symbols = (symbol(rf"\Sigma\,{letter}\,\delta", _READERS),)
        yield from q.for_each_map(b - 1, one_map, q.worked_back_to(b - 1, symbols, total))
        yield prose(_COVERED if targets else _UNCOVERED)

    def gradient(self, q: Quantities) -> Iterator[Line]:
        b, names, weight, G = self.b, q.names, q.weight(self.b), q.trace.gradients[self.b - 1]
        f, k, (height, width, _) = weight.target, self.layer.kernel, self.shape
        i, j, c = map(int, np.unravel_index(max(weight.source, 1) - 1, (k, k, self.before[2])))
        windows = self._windows(q.activations(b - 1))[:, :, :, c]
        deltas = q.deltas(b)[:, f - 1 :: self.layer.filters].reshape(-1, height, width)
        values = deltas.ravel()

        def pixel(at: int) -> Neuron | None:
            point, place = divmod(at, height * width)
            return Neuron(b, place * self.layer.filters + f) if point == q.row else None

        def under(at: int, i: int, j: int) -> Neuron | None:
            sources = reads(self.architecture, reader) if (reader := pixel(at)) else None
            source = 0 if sources is None else int(sources[(i * k + j) * self.before[2] + c])
            return Neuron(b - 1, source) if source else None

        # After ReLU and max pooling most δ are 0, and their patches add nothing.
        shown = [at for at in largest(values, MOST_PATCHES if k <= 3 else 2) if values[at]] or [0]
        rest, sides, terms = G[1:, f - 1].reshape(k, k, -1)[..., c], around(k, range(k)), line()
        for at in shown:
            patch = windows[np.unravel_index(at, deltas.shape)]
            rest = rest - values[at] * patch
            cells = cut_table(patch, partial(under, at), sides, sides)
            terms += line(" + ", factor(values[at], pixel(at)), "·", cells)
        if more := int(np.count_nonzero(np.delete(values, shown))):
            terms += line(" + ", cut_table(rest, lambda i, j: None, sides, sides), others(more))
        delta = Term(rf"\delta^{{({b})}}_{{r,c{f',{f}' * (self.layer.filters > 1)}}}")
        patch_name = called(self._patch("r,c"), self._padded(q.a(b - 1, c + 1).name))
        sigma, kernel = _IN_THE_BATCH if q.batch else _EVERYWHERE, self._kernel(G, f, c + 1)
        start = equal(derivative_by(*kernel.name), formula(sigma, " ", delta, "\u2009", patch_name))
        yield line(start, " = ", terms[1:], " = ", kernel.numbers)
        met = windows[..., i, j].ravel()
        entry, bias = Weight(b, (i * k + j) * self.before[2] + c + 1, f), Weight(b, 0, f)

        def term(at: int) -> Formula:
            return product(values[at], pixel(at), met[at], under(at, i, j))

        by_entry = full_sum(values * met, term, MOST_PATCHES + 1)
        by_bias = full_sum(values, lambda at: factor(values[at], pixel(at)), MOST_PATCHES + 1)
        for each, total in ((entry, by_entry), (bias, by_bias)):
            yield equal(derivative_by(names.weight(each)), total, number(G[each.cell], each))
        where = "every patch of every point" if q.batch else "every patch"
        yield prose(f"The filter is used on {where}, so its gradient is a sum over them.")
        yield self.whole_gradient(q)

    def _place(self, i: int) -> dict[str, int]:
        """Where row i of W lies in a kernel, counted from 1. A single channel goes unsaid."""
        k, depth = self.layer.kernel, self.before[2]
        axes = ("row", "column", "channel")[: 2 + (depth > 1)]
        return dict(zip(axes, np.add(np.unravel_index(i - 1, (k, k, depth)), 1), strict=False))

    def _place_text(self, i: int) -> str:
        return ", ".join(f"{axis} {at}" for axis, at in self._place(i).items())

    def _windows(self, values: Matrix) -> Matrix:
        """By point, by the output's row and column, by channel, and by the kernel's."""
        k, s, p, _ = self.layer.window
        pictures = values.reshape(-1, *self.before)
        padded = np.pad(pictures, [(0, 0), (p, p), (p, p), (0, 0)]) if p else pictures
        return sliding_window_view(padded, (k, k), (1, 2))[:, ::s, ::s]

    def _entries_on(self, pixel: Neuron, targets: list[Neuron]) -> tuple[list[int], list[int]]:
        """The row and the column of W that lay on a pixel when each target was made."""
        (k, s, p, _), depth = self.layer.window, self.before[2]
        row, column, channel = pixel_of(self.architecture, pixel)
        indices = np.array([target.index - 1 for target in targets], int)
        down, across, filters = np.unravel_index(indices, self.shape)
        places = (row + p - s * down) * k + column + p - s * across
        return (1 + places * depth + channel).tolist(), filters.tolist()

    def _slides(self) -> Formula:
        stride = self.layer.stride
        about = (
            "Convolution: the kernel multiplies each patch entry by "
            "entry, and the products are summed. "
            f"It moves {counted(stride, 'pixel')} at a time."
        )
        name = r"\ast" + f"_{{{stride}}}" * (stride > 1)
        return formula("\u2009", symbol(name, about, WholeLayer(self.b)), "\u2009")

    def _spreads(self) -> Formula:
        about = f"The convolution run backward. {_SPREADS}"
        return formula("\u2009", symbol(r"\ast^{\top}", about, WholeLayer(self.b)), "\u2009")

    def _padded(self, picture: Formula) -> Formula:
        p = self.layer.padding
        about = f"The picture with {counted(p, 'ring')} of zeros around it."
        pad = symbol(rf"\mathrm{{pad}}_{{{p}}}", about, WholeLayer(self.b))
        return called(pad, picture) if p else picture

    def _patch(self, spot: str) -> Term:
        about = "The values under the kernel when it makes the pixel in this row and column."
        return symbol(rf"\mathrm{{patch}}_{{{spot}}}", about)

    def _filter(self, names: Names, f: int | str) -> Term:
        where = "its kernel: row" if names.separate else "its bias and its kernel: column"
        about = f"Filter {f} of layer {self.b}, {where} {f} of W."
        part = Channel(self.b, f) if isinstance(f, int) else None
        return symbol(rf"\mathbf{{w}}^{{({self.b})}}_{{{f}}}", about, part)

    def _weighted(self, names: Names, patch: Formula, w: Term, bias: Term) -> Formula:
        if names.separate:
            return formula(w, TRANSPOSED, patch, " + ", bias)
        return formula("(1, ", patch, ")", TRANSPOSED, w)

    def _kernel(self, W: Matrix, f: int, c: int) -> Quantity:
        """The entries of filter f that meet map c, from W or from its gradient."""
        b, k, depth = self.b, self.layer.kernel, self.before[2]
        of_map, index = (f" for map {c}", f"{f},{c}") if depth > 1 else ("", f"{f}")
        about = f"The kernel of filter {f}{of_map}: its weights, as a square."
        kernel, sides = W[c::depth, f - 1].reshape(k, k), around(k, range(k))
        grid = cut_table(kernel, lambda i, j: Weight(b, (i * k + j) * depth + c, f), sides, sides)
        return Quantity((symbol(f"K^{{({b})}}_{{{index}}}", about, Channel(b, f)),), grid)
