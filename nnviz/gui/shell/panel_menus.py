"""The menu that every panel has: to enlarge it, or to save what it shows."""

from functools import partial

from PySide6.QtCore import QPoint, Qt

from nnviz.gui.files.exports import Exports
from nnviz.gui.files.recording import Recorder
from nnviz.gui.widgets.card import add_action, button, passing_menu
from nnviz.gui.widgets.magnification import fix_size
from nnviz.gui.widgets.panel import Panel


def add_menu(panel: Panel, exports: Exports, recorder: Recorder) -> None:
    outlook, show = panel.desk.outlook, partial(_show_menu, panel, exports, recorder)
    tip = "Enlarge this panel, or save what it shows"
    more = button("···", lambda: show(more.geometry().bottomLeft()), tip, "link")
    more.setObjectName("panel menu")
    more.setAccessibleName(f"Menu of {panel.name}")
    fix_size(more, 18)
    tip = "Shrink this panel again (Esc)"
    back = button("All panels", partial(outlook.enlarge, None), tip, "small")
    panel.header.add(back, more)
    back.setVisible(bool(outlook.enlarged))
    panel.desk.changed.connect(lambda: back.setVisible(bool(outlook.enlarged)))
    panel.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    panel.customContextMenuRequested.connect(show)
    panel.wants_saved.connect(lambda *file: exports.ask_file(*file))


def _show_menu(panel: Panel, exports: Exports, recorder: Recorder, at: QPoint) -> None:
    menu, outlook = passing_menu(panel), panel.desk.outlook
    if outlook.enlarged:
        add_action(menu, "&Back to all panels\tEsc", partial(outlook.enlarge, None))
    else:
        add_action(menu, "&Enlarge", partial(outlook.enlarge, panel.name))
    add_action(menu, "Save as a &picture…", partial(exports.ask_picture, panel))
    add_action(menu, "Record as a &GIF…", partial(recorder.ask_panel, panel))
    if panel.listing():
        add_action(menu, "Save as &CSV…", partial(exports.ask_numbers, panel))
    menu.popup(panel.mapToGlobal(at))
