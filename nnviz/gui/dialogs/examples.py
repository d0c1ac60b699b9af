"""The points behind one cell of the confusion matrix."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QFrame, QListView, QListWidget, QListWidgetItem, QWidget

from nnviz.engine.arrays import Indices
from nnviz.explain.numbers import input_names, value_text
from nnviz.explain.probe import Probe
from nnviz.gui.dialogs.frames import make_popup
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets import heat_maps
from nnviz.gui.widgets.card import label, named
from nnviz.gui.widgets.layouts import column

MOST_LISTED, THUMBNAIL = 120, 42


class ExampleList(QFrame):
    """Moving through the list follows each point through the network."""

    def __init__(self, workspace: Workspace, parent: QWidget, title: str, rows: Indices) -> None:
        super().__init__()
        make_popup(self, parent)
        data, shown = workspace.project.data, rows[:MOST_LISTED].tolist()
        origin = workspace.project.judged_on
        self.list = named(QListWidget(), title)
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setWordWrap(True)
        if data.input.image_shape:
            self.list.setViewMode(QListView.ViewMode.IconMode)
            self.list.setMovement(QListView.Movement.Static)
            self.list.setIconSize(QSize(THUMBNAIL, THUMBNAIL))
            self.list.setGridSize(QSize(THUMBNAIL + 8, THUMBNAIL + 8))
        for row in shown:
            x, item = data.splits[origin].rows(slice(row, row + 1))[0], QListWidgetItem(self.list)
            if data.input.image_shape:
                image = heat_maps.image(data.input.image(x)).scaled(THUMBNAIL, THUMBNAIL)
                item.setIcon(QIcon(QPixmap.fromImage(image)))
            else:
                values = zip(input_names(data), x, strict=True)
                item.setText(", ".join(f"{name} {value_text(value)}" for name, value in values))
        self.list.currentRowChanged.connect(
            lambda at: workspace.follow(Probe.of(data, origin, shown[at]))
        )
        title += f" (the first {MOST_LISTED})" * (len(rows) > MOST_LISTED)
        self.setLayout(column(label(title, "title"), self.list))
        self.resize(max(parent.width(), 345), 230)
        self.move(parent.mapToGlobal(parent.rect().bottomRight()) - self.rect().topRight())
        self.show()
        self.list.setCurrentRow(0)
        self.list.setFocus()
