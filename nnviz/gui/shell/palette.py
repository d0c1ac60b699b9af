"""The tiles at the left, from which a network is dragged together."""

from math import inf

from PySide6.QtCore import QEvent, QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QCursor, QDrag, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QHBoxLayout, QMenu, QSizePolicy

from nnviz.data.builtin.catalog import DATA_SETS
from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.layers import KINDS
from nnviz.engine.layers.add import Add
from nnviz.explain.layers.tiles import TILES
from nnviz.gui.canvas import pieces
from nnviz.gui.canvas.pieces import Piece, PieceData
from nnviz.gui.shell.tile_art import draw_piece
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets import theme, typeset
from nnviz.gui.widgets.card import Card, button, label
from nnviz.gui.widgets.layouts import Box, row
from nnviz.gui.widgets.magnification import fix_size, magnification

CAPTION, TALLEST = 17, 60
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
        return QSize(width, 48 if self.piece.kind == "data" else 35)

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
            size = next((n for n in (11, 10) if typeset.line_width(self.text(), n) < width), 9)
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


def _building_tiles() -> list[list[Tile]]:
    """By rows. With pictures, those that slide over one show in place of Poly."""
    neuron = "A weighted sum, then an activation.\nDrag onto a hidden layer."
    poly = "Products and powers of the inputs, a degree higher.\nDrag onto the input."
    rows: list[list[Tile]] = [[Tile(Piece("neuron"), "Neuron", neuron)], [], [], []]
    for name, tile in TILES.items():
        piece, kind = pieces.layer_piece(name), KINDS.get(name, Add)  # Blocks stand by the skip.
        others = 1 if kind.needs_sequence else 2 if kind.slides or kind is Add else 3
        line = rows[0 if kind.mixes and piece.fills_gap else others]
        where = "into a gap" if piece.fills_gap else "onto the code, the narrowest layer"
        line.append(Tile(piece, tile.caption, f"{tile.about}.\nDrag {where}."))
    rows[0].append(Tile(POLY, "Poly", poly))
    return rows


class Palette(Card):
    rest = inf

    def __init__(self, desk: Desk, own_data: QMenu) -> None:
        super().__init__(desk, "Build")
        fix_size(self, 170)
        self.tiles: dict[Piece, Tile] = {}
        self.body.setSpacing(4)
        self.body.addWidget(label("Drag onto the canvas", "remark"))
        self._rows = [self._add_row(line) for line in _building_tiles()]
        self._behind: set[Piece] = set()
        self._shared: list[tuple[Piece, Piece, QAbstractButton]] = []
        for name, tile in TILES.items():
            if tile.behind:
                self._share_place(Piece("layer", tile.behind), Piece("layer", name))
        self.body.addSpacing(4)
        self._activation_title = label("Activation h", "remark")
        self.body.addWidget(self._activation_title)
        activations = [
            Tile(Piece("activation", name), each.label, f"{each.about}.\nDrag onto a layer.")
            for name, each in ACTIVATIONS.items()
        ]
        tip = "Turns outputs into probabilities that sum to 1.\nDrag onto the output."
        self._add_rows([*activations, Tile(Piece("softmax"), "Softmax", tip)])
        self.body.addSpacing(6)
        self.body.addWidget(label("Data", "title"))
        data_sets = [
            Tile(Piece("data", name), each.title, f"{each.about}.\nDrag onto the canvas.")
            for name, each in DATA_SETS.items()
        ]
        for line in data_sets[:4], data_sets[4:7], data_sets[7:]:
            self._add_row(line)
        self.body.addStretch()
        self.lessons = button("Lessons", desk.tutor.show_list, "Short lessons, hands on (F1)")
        tip = "Or drop a table, a text or a folder of pictures on the window"
        own = button("Open your data…", lambda: own_data.popup(QCursor.pos()), tip)
        self.body.add(self.lessons, own)

    def refresh(self) -> None:
        self._activation_title.setText(f"Activation {self.workspace.notation.activation_letter}")
        data = self.workspace.project.data
        if self.shown.differs("tiles", data.input, data.outputs > 1, data.target.reconstructs):
            self._show_tiles()
        if self.shown.differs("data", data.name):
            for piece, tile in self.tiles.items():
                tile.in_use = piece == Piece("data", data.name)
                tile.update()

    def _show_tiles(self) -> None:
        data = self.workspace.project.data
        hidden = {piece for piece in self.tiles if not piece.suits(data)}
        for own, other, switch in self._shared:
            switch.setVisible(other.suits(data))
            if own in self._behind and other.suits(data):
                hidden.add(own)
        for piece, tile in self.tiles.items():
            tile.setVisible(piece not in hidden)
        for line in self._rows:
            self.body.setStretchFactor(line, 0 if line.isEmpty() else TALLEST)

    def _share_place(self, front: Piece, back: Piece) -> None:
        """A button in the corner of each tile brings out the other."""
        self._behind.add(back)

        def swap() -> None:
            self._behind ^= {front, back}
            self._show_tiles()

        for own, other in (front, back), (back, front):
            switch = button("›", swap, f"Show {self.tiles[other].text()} here", "corner")
            self._shared.append((own, other, switch))
            corner = QHBoxLayout(self.tiles[own])
            corner.setContentsMargins(2, 2, 2, 2)
            corner.addWidget(switch, 0, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight)

    def _add_row(self, tiles: list[Tile]) -> Box:
        line = row(*tiles, spacing=1)
        for tile in tiles:
            self.tiles[tile.piece] = tile
            tile.clicked.connect(lambda _=False, own=tile.piece: pieces.drop(own, self.workspace))
        self.body.addLayout(line, tiles[0].maximumHeight())
        return line

    def _add_rows(self, tiles: list[Tile]) -> None:
        for start in range(0, len(tiles), 3):
            self._add_row(tiles[start : start + 3])
