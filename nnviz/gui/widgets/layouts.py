"""Putting widgets side by side, or one above the other."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QLayout, QScrollArea, QSizePolicy, QWidget

Member = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A number beside it is its share of the spare room. None stands for space that stretches."""
Margins = tuple[int, int, int, int]


class Box(QBoxLayout):
    def __init__(
        self, way: QBoxLayout.Direction, members: Iterable[Member], gap: int, rim: Margins | None
    ) -> None:
        super().__init__(way)
        self.setSpacing(gap)
        if rim:
            self.setContentsMargins(*rim)
        self.add(*members)

    def add(self, *members: Member) -> None:
        for each in members:
            member, stretch = each if isinstance(each, tuple) else (each, 0)
            if member is None:
                self.addStretch(1)
            elif isinstance(member, QWidget):
                self.addWidget(member, stretch)
            else:
                self.addLayout(member, stretch)


def row(*members: Member, spacing: int = 8, margins: Margins | None = None) -> Box:
    return Box(Box.Direction.LeftToRight, members, spacing, margins)


def column(*members: Member, spacing: int = -1, margins: Margins | None = None) -> Box:
    """Unless they are given, the spacing and the margins are the style's."""
    return Box(Box.Direction.TopToBottom, members, spacing, margins)


def holder(layout: QLayout, margins: Margins = (0, 0, 0, 0)) -> QWidget:
    """A widget that is no more than this layout, to be hidden or sized as one."""
    widget = QWidget()
    layout.setContentsMargins(*margins)
    widget.setLayout(layout)
    return widget


def scrolling(view: QWidget, name: str) -> QScrollArea:
    area = QScrollArea()
    area.setAccessibleName(name)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    area.setWidget(view)
    area.viewport().setAutoFillBackground(False)
    view.setAutoFillBackground(False)
    return area
