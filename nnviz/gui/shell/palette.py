"""The tiles at the left, from which a network is dragged together."""

from collections.abc import Callable
from math import inf

from PySide6.QtCore import QEvent, QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QCursor, QDrag, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QMenu,
    QSizePolicy,
    QSpacerItem,
    QWidget,
)

from nnviz.data.builtin.catalog import DATA_SETS
from nnviz.engine.activations import ACTIVATIONS
from nnviz.explain.layers.tiles import TILES
from nnviz.gui.canvas import pieces
from nnviz.gui.canvas.pieces import Piece, PieceData
from nnviz.gui.shell.tile_art import draw_piece
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets import theme, typeset
from nnviz.gui.widgets.card import Card, button, label
from nnviz.gui.widgets.layouts import column, row
from nnviz.gui.widgets.magnification import fix_size, magnification

CAPTION, TALLEST = 17, 60
WIDTH, ROOM = 170, 138
BETWEEN_GROUPS = 12
MAIN = {
    *("conv", "maxpool", "sample", "position", "context", "rnn", "attention", "transformer"),
    *("relu", "sigmoid", "tanh"),
    *("spiral", "circle", "wave", "houses", "mnist", "names"),
}
"""The layers, activations and data sets that show without More, if they suit the data."""
POLY = Piece("features")


class Tile(QAbstractButton):
    def __init__(self, piece: Piece, text: str, tip: str) -> None:
        super().__init__()
        self.piece = piece
        self.in_use = False
        self._pressed_at, self._tallest = QPoint(), TALLEST + 10 * (piece.kind == "data")
        self.setText(text)
        self.setToolTip(tip)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMaximumHeight(self._tallest)

    def minimumSizeHint(self) -> QSize:
        width = max(32, round(typeset.line_width(self.text(), 9)) + 6)
        return QSize(width, 44 if self.piece.kind == "data" else 35)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self.setMaximumHeight(round(self._tallest * magnification(self)))

    def paintEvent(self, event: QPaintEvent) -> None:
        factor = magnification(self)
        width = self.width() / factor
        whole = QRectF(1, 1, width - 2, self.height() / factor - 2)
        art = whole.adjusted(0, 0, 0, -CAPTION)
        is_data = self.piece.kind == "data"
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(factor, factor)
            colors, is_pointed = theme.colors, self.underMouse() or self.hasFocus()
            rim = theme.pen(colors.positive if is_pointed else colors.line, 1.2)
            rim = theme.pen(colors.ink, 1.6) if self.in_use else rim
            theme.draw_box(painter, art if is_data else whole, 8, colors.card, rim)
            inside = art.adjusted(4, 4, -4, -4) if is_data else art.adjusted(6, 5, -6, -2)
            draw_piece(painter, self.piece, inside)
            caption = QRectF(-4, art.bottom() + (2 if is_data else -2), width + 8, CAPTION)
            sizes = range(theme.TYPE, 9, -1)
            size = next((n for n in sizes if typeset.line_width(self.text(), n) < width), 9)
            typeset.write(painter, self.text(), caption, size)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved = (event.position().toPoint() - self._pressed_at).manhattanLength()
        if self.isDown() and moved >= QApplication.startDragDistance():
            self.setDown(False)
            drag = QDrag(self)
            drag.setMimeData(PieceData(self.piece))
            drag.setPixmap(self.grab())
            drag.setHotSpot(QPoint(-8, -8))  # Beside the pointer, it hides nothing of the preview.
            drag.exec(Qt.DropAction.CopyAction)


def _building_tiles() -> list[Tile]:
    neuron = "A weighted sum, then an activation.\nDrag onto a hidden layer."
    poly = "Polynomial features: products and powers of the inputs.\nDrag onto the input."
    layers = []
    for name, tile in TILES.items():
        piece = pieces.layer_piece(name)
        where = "between two layers" if piece.fills_gap else "onto the code, the narrowest layer"
        layers.append(Tile(piece, tile.caption, f"{tile.about}.\nDrag {where}."))
    first, *others = sorted(layers, key=lambda tile: (bool(tile.piece.name), not _is_main(tile)))
    return [Tile(Piece("neuron"), "Neuron", neuron), first, Tile(POLY, "Poly", poly), *others]


def _activation_tiles() -> list[Tile]:
    tiles = [
        Tile(Piece("activation", name), each.label, f"{each.about}.\nDrag onto a layer.")
        for name, each in ACTIVATIONS.items()
    ]
    tip = "Turns outputs into probabilities that sum to 1.\nDrag onto the output."
    return [*tiles, Tile(Piece("softmax"), "Softmax", tip)]


def _data_tiles() -> list[Tile]:
    return [
        Tile(Piece("data", name), each.title, f"{each.about}.\nDrag onto the canvas.")
        for name, each in DATA_SETS.items()
    ]


def _is_main(tile: Tile) -> bool:
    return not tile.piece.name or tile.piece.name in MAIN


def _widths(line: list[Tile]) -> list[int]:
    """Equal, but for a tile whose caption needs more. Data sets keep their grid."""
    needs = [round(typeset.line_width(tile.text(), theme.TYPE)) + 8 for tile in line]
    wide = [need for need in needs if need > ROOM / len(line)]
    if len(wide) == len(line) or line[0].piece.kind == "data":
        return [1] * len(line)
    rest = (ROOM - sum(wide)) // (len(line) - len(wide))
    return [max(need, rest) for need in needs]


class Group:
    """Tiles below a heading, whose More button brings out the less usual ones."""

    def __init__(
        self, parent: QWidget, what: str, tiles: list[Tile], switch: Callable[["Group"], object]
    ) -> None:
        self.tiles, self.rows = tiles, column(spacing=4)
        self.more = button("More", lambda: switch(self), f"Show or hide the other {what}", "link")
        self.more.setAccessibleName(f"More {what}")
        fix_size(self.more, height=22)
        for tile in tiles:
            tile.setParent(parent)

    def show(self, tiles: list[Tile], is_open: bool) -> int:
        """Gives the number of rows. They hold two tiles each, or three where there are many."""
        self.more.setText("Less" if is_open else "More")
        while old := self.rows.takeAt(0):
            old.layout().deleteLater()  # type: ignore[union-attr]
        lines: list[list[Tile]] = [[]]
        for tile in tiles:
            most = 3 if is_open or (len(lines) == 1 and len(tiles) % 2) else 2
            width = sum(each.minimumSizeHint().width() for each in (*lines[-1], tile))
            if len(lines[-1]) == most or width > ROOM:
                lines.append([])
            lines[-1].append(tile)
        for line in lines:
            self.rows.add((row(*zip(line, _widths(line), strict=True), spacing=2), 1))
        for tile in self.tiles:
            tile.setVisible(tile in tiles)
        return len(lines)


class Palette(Card):
    """One group is open at a time, so that all fit a small window."""

    rest = inf

    def __init__(self, desk: Desk, own_data: QMenu) -> None:
        super().__init__(desk, "Build")
        fix_size(self, WIDTH)
        self._open: Group | None = None
        self.groups = layers, activations, data = (
            Group(self, "layers", _building_tiles(), self._switch),
            Group(self, "activations", _activation_tiles(), self._switch),
            Group(self, "data sets", _data_tiles(), self._switch),
        )
        self.tiles = {tile.piece: tile for group in self.groups for tile in group.tiles}
        for piece, tile in self.tiles.items():
            tile.clicked.connect(lambda _=False, own=piece: pieces.drop(own, self.workspace))
        self._activation_title = label("Activation h", "remark")
        self.lessons = button("Lessons", desk.tutor.show_list, "Short lessons, hands on (F1)")
        tip = "Or drop a table, a text or a folder of pictures on the window"
        own = button("Open your data…", lambda: own_data.popup(QCursor.pos()), tip)
        self.header.add(layers.more)
        self.body.setSpacing(4)
        self.body.add(label("Drag onto the canvas", "remark"), layers.rows)
        for title, group in (self._activation_title, activations), (label("Data", "title"), data):
            gap = QSpacerItem(0, BETWEEN_GROUPS, vData=QSizePolicy.Policy.Maximum)
            self.body.addSpacerItem(gap)  # It gives way where the tiles need the room.
            self.body.add(row(title, None, group.more), group.rows)
        self.body.add(None, self.lessons, own)

    def refresh(self) -> None:
        self._activation_title.setText(f"Activation {self.workspace.notation.activation_letter}")
        data, attempt = self.workspace.project.data, self.desk.tutor.attempt
        kind = data.input, data.outputs > 1, data.target.reconstructs
        if self.shown.differs("tiles", *kind, attempt, self._open):
            for group in self.groups:
                is_open = group is self._open
                rows = group.show([t for t in group.tiles if self._offers(t, is_open)], is_open)
                self.body.setStretchFactor(group.rows, rows * group.tiles[0].maximumHeight())
        if self.shown.differs("data", data.name):
            for piece, tile in self.tiles.items():
                tile.in_use = piece == Piece("data", data.name)
                tile.update()

    def _offers(self, tile: Tile, is_open: bool) -> bool:
        """A tile that a lesson's step names is never behind More."""
        attempt, piece = self.desk.tutor.attempt, tile.piece
        is_named = bool(attempt and attempt.names(tile.text()))
        suits = piece.suits(self.workspace.project.data) or piece in pieces.NEEDS
        return suits and (is_open or is_named or _is_main(tile))

    def _switch(self, group: Group) -> None:
        self._open = None if group is self._open else group
        self.refresh()
