"""Runs `nnviz`, and keeps a JSON file up to date with what the window shows and where.

The test that drives it uses only the real mouse and keyboard; this file is its eyes.
"""

import json
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from nnviz.cli import main
from nnviz.gui.main_window import MainWindow

REPORT = Path(sys.argv[1])


def report(window):
    def on_screen(widget, point=None):
        return widget.mapToGlobal(point or widget.rect().center()).toTuple()

    canvas, workspace = window.canvas, window.workspace
    columns = canvas.diagram.columns
    state = {
        "active": window.isActiveWindow(),
        "asking": isinstance(QApplication.activeWindow(), QMessageBox),
        "tiles": {tile.text(): on_screen(tile) for tile in window.pieces.tiles.values()},
        "columns": [on_screen(canvas, canvas.to_widget(c.x, 250).toPoint()) for c in columns],
        "heads": [on_screen(canvas, canvas.to_widget(c.x, 26).toPoint()) for c in columns],
        "pad": on_screen(window.panels["Draw a digit"].pad),
        "landing": canvas.landing and canvas.landing.text,
        "widths": workspace.project.architecture.widths,
        "accuracy": workspace.player.scores and workspace.player.scores.test.accuracy,
        "frame": window.frameGeometry().getRect(),
        "strokes": window.panels["Draw a digit"].pad.strokes,
        "pad_height": window.panels["Draw a digit"].pad.height(),
        "height": window.height(),
        "step": workspace.project.checkpoint.step,
        "answer": window.panels["Draw a digit"].answer.text(),
    }
    draft = REPORT.with_suffix(".draft")
    draft.write_text(json.dumps(state))
    draft.replace(REPORT)


def start_reporting(window, event):
    timer = QTimer(window, interval=30)
    timer.timeout.connect(lambda: report(window))
    timer.start()


MainWindow.showEvent = start_reporting
sys.exit(main(sys.argv[2:]))
