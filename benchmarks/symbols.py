"""Lay out the symbols on the examples' tabs ahead of time: python -m benchmarks.symbols

They are written to resources/fonts/symbols.json, so that no tab waits for the typesetter.
"""

import json
from pathlib import Path

import nnviz
from benchmarks.screen import screen, seconds_to_paint, wait, window_on
from nnviz.document.examples import EXAMPLES
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import typeset

FILE = Path(__file__).parents[1] / "resources/fonts/symbols.json"


class Symbols(dict):
    def get(self, latex):
        self[latex] = typeset.laid_out(latex)
        return self[latex]


if __name__ == "__main__":
    symbols = Symbols()
    typeset._ready_made = lambda: symbols
    with screen(), window_on(nnviz.load("spiral")) as window:
        for name in EXAMPLES:
            window.workspace.open("Open", nnviz.load(name))
            for mode in (Mode.TRAIN, Mode.FORMULAS, Mode.STEPS):
                seconds_to_paint(lambda mode=mode: window.workspace.set_mode(mode))
                wait(0.3)
    FILE.write_text(json.dumps(symbols, indent=0, ensure_ascii=False) + "\n", encoding="utf-8")
