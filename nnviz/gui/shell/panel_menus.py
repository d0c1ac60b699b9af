"""The menu that every panel has: to enlarge it, or to save what it shows."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from nnviz.gui.files.exports import Exports
from nnviz.gui.panels.network import NetworkCard
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.card import Card, View, add_action, button
from nnviz.gui.widgets.magnification import fix_size


def add_panel_menus(panels: Mapping[str, View], workspace: Workspace, exports: Exports) -> None:
    for name, panel in panels.items():
        assert isinstance(panel, Card | NetworkCard)
        more = button("⋯", lambda: None, "Enlarge this panel, or save what it shows", "link")
        more.setObjectName("panel menu")
        more.setAccessibleName(f"Menu of {panel.accessibleName()}")
        fix_size(more, 18)
        back = button(
            "All panels", partial(workspace.enlarge, None), "Shrink this panel again (Esc)", "small"
        )
        for each in (back, more):
            (panel.header if isinstance(panel, Card) else panel.footer).addWidget(each)
        workspace.changed.connect(lambda back=back: back.setVisible(bool(workspace.enlarged)))
        show = partial(_show_menu, name, panel, workspace, exports)
        more.clicked.connect(lambda _=False, s=show, at=more: s(at.geometry().bottomLeft()))
        panel.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        panel.customContextMenuRequested.connect(show)


def _show_menu(name: str, panel: View, workspace: Workspace, exports: Exports, at: QPoint) -> None:
    menu = QMenu(panel)
    if workspace.enlarged:
        add_action(menu, "&Back to all panels\tEsc", partial(workspace.enlarge, None))
    else:
        add_action(menu, "&Enlarge", partial(workspace.enlarge, name))
    add_action(menu, "Save as a &picture…", partial(exports.ask_picture, panel))
    if isinstance(panel, Card) and panel.listing():
        add_action(menu, "Save as &CSV…", partial(exports.ask_numbers, panel))
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.popup(panel.mapToGlobal(at))
