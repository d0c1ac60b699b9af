"""Every neuron's activation for the input that is being followed."""

from collections.abc import Sequence
from math import ceil, prod, sqrt
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsRectItem

from nnviz.engine.arrays import Vector
from nnviz.explain.analysis import listings
from nnviz.explain.analysis.charts import activation_histograms, changing_layers
from nnviz.explain.formulas.captions import neuron_value
from nnviz.explain.numbers import number_text, round_up
from nnviz.explain.parts import Channel, Neuron, Part
from nnviz.explain.patches import has_maps
from nnviz.explain.symbols.terms import words
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import heat_maps, theme
from nnviz.gui.widgets.chart_plot import ChartPlot
from nnviz.gui.widgets.grids import cell_box
from nnviz.gui.widgets.layer_choice import LayerChoice
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.panel import Panel, Place, Side
from nnviz.gui.widgets.plot_items import Caption, Picture
from nnviz.gui.widgets.plots import Surface, tiled
from nnviz.gui.widgets.scale import Scale
from nnviz.gui.widgets.tiles import Tiles

LABELS, MOST_BARS, WIDEST_BAR = 24, 16, 22
SECOND_LINE, SMALLEST_MAP, NARROWEST = 15, 15, 28


class Bars(QGraphicsRectItem):
    """A narrow layer: a bar up or down for each neuron."""

    def __init__(self, surface: Surface, area: QRectF, neurons: int) -> None:
        super().__init__(area)
        surface.place(self)
        self.area, self._pitch = area, area.width() / neurons
        self.bars: list[QRectF] = []

    def draw(self, values: Vector) -> None:
        left, zero, pitch = self.area.left(), self.area.center().y(), self._pitch
        heights = (values * -self.area.height() / 2).tolist()
        self.bars = [
            QRectF(left + (i + 0.12) * pitch, zero, 0.76 * pitch, h) for i, h in enumerate(heights)
        ]
        self.update()

    def paint(self, painter: QPainter, *args: Any) -> None:
        colors, area = theme.colors, self.area
        up, down = theme.solid(colors.excited), theme.solid(colors.inhibited)
        axis = QRectF(area.left(), area.center().y(), area.width(), 0.7)
        painter.fillRect(axis, theme.solid(colors.muted))
        for bar in self.bars:
            painter.fillRect(bar.normalized(), up if bar.height() < 0 else down)

    def index_at(self, point: QPointF) -> int:
        return int((point.x() - self.area.left()) // self._pitch)

    def area_of(self, index: int) -> QRectF:
        return cell_box(self.area, (1, len(self.bars)), 0, index)


class Grid:
    """A wide layer: a cell for each neuron, row by row."""

    def __init__(self, surface: Surface, area: QRectF, neurons: int, columns: int = 0) -> None:
        self._columns = columns or min(ceil(sqrt(neurons * area.width() / area.height())), neurons)
        rows = ceil(neurons / self._columns)
        self._cell = min(area.width() / self._columns, area.height() / rows)
        self.area = QRectF(0, 0, self._columns * self._cell, rows * self._cell)
        self.area.moveCenter(area.center())
        self.picture = surface.place(Picture(self.area))

    def draw(self, values: Vector) -> None:
        cells = heat_maps.signed_colors(values[:, None, None], 1, theme.colors.values)
        self.picture.show_pixels(tiled(cells, self._columns, 0))

    def index_at(self, point: QPointF) -> int:
        inside = point - self.area.topLeft()
        return int(inside.y() // self._cell) * self._columns + int(inside.x() // self._cell)

    def area_of(self, index: int) -> QRectF:
        row, column = divmod(index, self._columns)
        cell = QRectF(column * self._cell, row * self._cell, self._cell, self._cell)
        return cell.translated(self.area.topLeft())


class Maps:
    """A layer of feature maps: as many of them as can be made out."""

    def __init__(self, surface: Surface, area: QRectF, shape: tuple[int, ...]) -> None:
        self._shape, least = shape, min(max(2 * shape[0], 6), SMALLEST_MAP)
        self.tiles = Tiles.filling(surface, area, shape, shape[2], least, SECOND_LINE)
        if self.tiles.count < shape[2]:
            more = Caption(
                area.center().x(), self.tiles.area.bottom() + 12, color=theme.colors.muted
            )
            surface.place(more.saying((words(f"+{shape[2] - self.tiles.count}"),)))
        self.area = self.tiles.area

    def draw(self, values: Vector, reach: float) -> None:
        maps = np.moveaxis(values.reshape(self._shape), 2, 0)[: self.tiles.count]
        colors = heat_maps.signed_colors(maps, reach, theme.colors.values)
        self.tiles.show(colors, theme.colors.faint)

    def index_at(self, point: QPointF) -> int:
        found = self.tiles.locate(point)
        return int(np.ravel_multi_index((*found[1:], found[0]), self._shape)) if found else -1

    def area_of(self, index: int) -> QRectF | None:
        row, column, channel = map(int, np.unravel_index(index, self._shape))
        return self.tiles.area_of(channel, (row, column))


class ActivationsPanel(Panel):
    name = "Activations"
    places = (Place(Mode.TRAIN, Side.BELOW, 5, presented=False),)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        workspace = desk.workspace
        self.surface = Surface()
        self.surface.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.surface.setToolTip("A layer is drawn from −1 to 1, or over the range below it")
        self.chart = ChartPlot()
        self._plot = self.chart_when_ready(self.chart)
        self.which = LayerChoice(self.refresh)
        self.body.addWidget(self.which, alignment=Qt.AlignmentFlag.AlignLeft)
        self.choice = self.add_choice("Whose activations are shown", False)
        self.scale = Scale("The colors of the values, over each layer's range")
        self.body.addLayout(row(self.surface, self.scale, self.chart, spacing=0), 1)
        self._names: list[Caption] = []
        self._ranges: list[Caption] = []
        self._numbers: list[int] = []
        """The b of each of `layers`."""
        self._position = 0
        self.layers: list[Bars | Grid | Maps] = []
        self.marker = self.surface.marker(1.5)
        self.surface.resized.connect(self.refresh_if_visible)
        self.surface.pointed.connect(lambda at: workspace.hover(at and self._neuron_at(at)))
        self.surface.pressed.connect(lambda at: workspace.select(self._neuron_at(at)))

    def refresh(self) -> None:
        workspace = self.workspace
        project, reading, lit = workspace.project, workspace.reading, workspace.lit
        followed = workspace.probe.title(project.data) if workspace.probe else "No input"
        self._position = 0
        if workspace.probe and project.data.input.is_text:
            passage = workspace.probe.passage(project.data)
            self._position = passage.chosen
            followed = f"At position {passage.chosen + 1}: {passage.characters[passage.chosen]}"
        histograms = self.choice.value
        if self.shown.differs("kind", followed, histograms):
            self.choice.among({False: followed, True: "Histograms"})
            self.surface.setVisible(not histograms)
            self.scale.setVisible(not histograms)
            self.scale.show_ramp(theme.colors.values, "−", "0", "+")
            self.chart.setVisible(histograms)
        chosen = self.which.of(() if histograms else changing_layers(project.architecture))
        if histograms:
            self.readout.say(())
            self._plot(activation_histograms)
            return
        if self.shown.differs("layout", workspace.notation, self.surface.size(), chosen):
            self._lay_out(chosen)
        if self.shown.differs("values", reading, self._position, *self.layers):
            self._draw(reading.a if reading else [np.zeros(d) for d in project.architecture.widths])
        area = self._area_of(lit)
        self.marker.setVisible(area is not None)
        if area is not None:
            self.marker.setRect(area)
        if isinstance(lit, Neuron) and lit.layer and lit.index:
            self.readout.say(neuron_value(lit, workspace.notation, reading))
        else:
            self.readout.say(())

    def listing(self) -> listings.Listing | None:
        if self.choice.value:
            return listings.of_chart(self.chart.chart)
        architecture, reading = self.workspace.project.architecture, self.workspace.reading
        return listings.of_activations(architecture, reading) if reading else None

    def _area_of(self, part: Part | None) -> QRectF | None:
        if not (isinstance(part, Neuron | Channel) and part.layer in self._numbers and part.index):
            return None
        layer = self.layers[self._numbers.index(part.layer)]
        if isinstance(part, Channel) and isinstance(layer, Maps):
            return layer.tiles.area_of(part.index - 1)
        cells = self._cells(part.layer)
        return layer.area_of(part.index - 1 - cells.start) if part.index - 1 in cells else None

    def _cells(self, b: int) -> range:
        """The values of a⁽ᵇ⁾ that are shown: all, or those at the chosen position of a text."""
        count = prod(self.workspace.project.architecture.output_shapes[b].row)
        return range(self._position * count, (self._position + 1) * count)

    def _draw(self, activations: Sequence[Vector]) -> None:
        notation = self.workspace.notation
        for i, (b, layer) in enumerate(zip(self._numbers, self.layers, strict=True)):
            values = activations[b][self._cells(b).start : self._cells(b).stop]
            reach = round_up(max(float(np.abs(values).max()), 1))
            if isinstance(layer, Maps):  # It scales only the few that it shows.
                layer.draw(values, reach)
            else:
                layer.draw(np.fmax(np.fmin(values / np.float64(reach), 1), -1))
            if self._ranges:
                self._ranges[i].saying((words(f"±{number_text(reach)}"),))
            elif self._names:
                span = [words(f" ±{number_text(reach)}")] * (reach != 1)
                self._names[i].saying((notation.vector(b), *span))
        if not self._ranges:
            self._part_names()

    def _part_names(self) -> None:
        right = float(self.surface.width())
        for name, layer in reversed(list(zip(self._names, self.layers, strict=False))):
            half = name.rect().width() / 2
            name.setX(min(layer.area.center().x(), right - half))
            name.setVisible(name.x() >= half - 2)  # A part of a number would be another number.
            right = name.x() - half

    def _lay_out(self, chosen: list[int]) -> None:
        surface, notation = self.surface, self.workspace.notation
        surface.clear()
        architecture, data = notation.architecture, self.workspace.project.data
        self._numbers, stacked = chosen, has_maps(architecture, 0)
        narrowest = NARROWEST * (2 if len(chosen) > MOST_BARS else 1)
        is_crowded = stacked or len(chosen) > 2 * MOST_BARS
        if is_crowded and len(chosen) > (most := max(surface.width() // narrowest, 2)):
            spaced = np.linspace(0, len(self._numbers) - 1, most).round().astype(int)
            self._numbers = [self._numbers[i] for i in spaced]
        shapes = [architecture.output_shapes[b].row for b in self._numbers]
        shares = [d if not more and d <= MOST_BARS else 2 * MOST_BARS for d, *more in shapes]
        if stacked:  # Each layer needs room for its name.
            shares = [2 * MOST_BARS] * len(shapes)
        if stacked and len(shapes) == 1:  # Its maps may fill the whole panel.
            shares = [surface.width()]
        gap = 3 if stacked else 1.2
        unit = min((surface.width() - 10) / (sum(shares) + gap * (len(shares) - 1)), WIDEST_BAR)
        left = (surface.width() - unit * (sum(shares) + gap * (len(shares) - 1))) / 2
        self.layers, self._names, self._ranges = [], [], []
        for b, shape, share in zip(self._numbers, shapes, shares, strict=True):
            area = QRectF(left, 1, unit * share, surface.height() - LABELS - SECOND_LINE * stacked)
            image = data.target.image_shape if b == architecture.depth else ()
            if not architecture.origin(b):  # No layer has mixed the pixels yet.
                image = data.input.image_shape
            if has_maps(architecture, b):
                self.layers.append(Maps(surface, area, shape))
            elif len(image) == 2:
                self.layers.append(Grid(surface, area, shape[0], image[1]))
            else:
                kind = Bars if shape[0] <= MOST_BARS else Grid
                self.layers.append(kind(surface, area, shape[0]))
            x, y = area.center().x(), area.bottom() + 18
            if stacked:
                name = Caption(x, y, theme.FORMULA_TYPE if unit * share > 29 else 13).saying(
                    (notation.vector(b),)
                )
                self._names.append(surface.place(name))
                self._ranges.append(surface.place(Caption(x, y + 15, color=theme.colors.muted)))
            elif len(shapes) <= 8:
                self._names.append(surface.place(Caption(x, y)))
            left += unit * (share + gap)

    def _neuron_at(self, point: QPointF) -> Neuron | None:
        for b, layer in zip(self._numbers, self.layers, strict=True):
            if layer.area.contains(point) and 0 <= layer.index_at(point) < len(self._cells(b)):
                return Neuron(b, self._cells(b)[layer.index_at(point)] + 1)
        return None
