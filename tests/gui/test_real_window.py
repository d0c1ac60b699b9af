import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest

from tests.virtual_screen import virtual_screen

pytestmark = pytest.mark.long
needs_x = pytest.mark.skipif(
    not all(map(shutil.which, ("Xvfb", "xdotool", "openbox"))),
    reason="needs Xvfb, xdotool and openbox",
)
DIGITS = {
    "2": [(-60, -60), (0, -100), (60, -60), (-70, 100), (80, 100)],
    "3": [(-60, -100), (60, -80), (-10, -5), (70, 50), (20, 100), (-70, 95)],
    "4": [(40, 110), (40, -110), (-80, 30), (90, 30)],
    "5": [(70, -100), (-50, -100), (-60, -10), (50, 0), (60, 70), (-60, 100)],
    "6": [(40, -110), (-50, 0), (-40, 95), (50, 90), (55, 20), (-45, 25)],
    "7": [(-70, -100), (70, -100), (-20, 110)],
}
"""Their corners, in pixels from the middle of the pad."""


class Desktop:
    def __init__(self, environment, report, app):
        self.environment, self.report, self.app = environment, report, app

    def do(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)

    def see(self, condition=bool):
        deadline, state = time.monotonic() + 45, None
        while time.monotonic() < deadline:
            if self.report.exists() and condition(state := json.loads(self.report.read_text())):
                return state
            time.sleep(0.03)
        pytest.fail(f"The window never got there. It shows {state}")

    def trace(self, *points):
        self.do("mousemove", *points[0], "mousedown", 1)
        for point in points[1:]:
            self.do("sleep", 0.05, "mousemove", *point)

    def drag(self, tile, target, preview):
        x, y = self.see()["tiles"][tile]
        self.trace((x, y), (x + 20, y), (target[0] - 5, target[1]), target)
        self.see(lambda state: state["landing"] == preview)
        self.do("mouseup", 1)
        self.see(lambda state: state["landing"] is None)


@contextmanager
def nnviz_on_a_desktop(folder, example, size=(1440, 900), window_manager=None):
    report, script = folder / "report.json", Path(__file__).with_name("reporting_window.py")
    with ExitStack() as stack:
        # The next window would offer to recover what a killed one has left.
        own = {f"XDG_{kind}_HOME": str(folder) for kind in ("CONFIG", "STATE")}
        environment = stack.enter_context(virtual_screen(*size)) | own

        def start(*command):
            options = {"env": environment, "cwd": folder, "stderr": subprocess.PIPE}
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.kill)
            return process

        if window_manager:
            start(window_manager)
        app = start(sys.executable, script, report, "--example", example)
        desktop = Desktop(environment, report, app)
        desktop.see(lambda state: state["active"])
        yield desktop


@needs_x
def test_a_newcomer_drags_a_network_together_trains_it_and_draws_a_digit(tmp_path):
    with nnviz_on_a_desktop(tmp_path, "houses") as desktop:
        state = desktop.see()
        desktop.drag("MNIST", state["columns"][0], "Use the MNIST data")
        (left, y), (right, _) = desktop.see(lambda s: s["widths"] == [784, 10])["columns"]
        desktop.drag("Layer", ((left + right) // 2, y), "Insert a new layer 1")
        state = desktop.see(lambda state: state["widths"] == [784, 64, 10])
        desktop.do(
            "mousemove", *state["heads"][1], "click", 1, "sleep", 0.2, "key", "9", "9", "Return"
        )
        desktop.see(lambda state: state["widths"] == [784, 99, 10])
        desktop.drag("Neuron", state["columns"][1], "Add a neuron to layer 1")
        desktop.drag("Tanh", state["columns"][1], "Use Tanh in layer 1")
        desktop.see(lambda state: state["widths"] == [784, 100, 10])

        desktop.do("key", "bracketright", "bracketright", "space")
        x, y = desktop.see(lambda state: (state["accuracy"] or 0) > 0.95)["pad"]
        desktop.do("key", "space")
        four = (x - 30, y - 100), (x - 70, y + 10), (x + 70, y + 10)
        for stroke in (four, ((x + 40, y - 100), (x + 30, y + 110))):
            desktop.trace(*stroke)
            desktop.do("mouseup", 1)
        desktop.see(lambda state: state["answer"] == "4")

        desktop.do("key", "ctrl+q")
        desktop.see(lambda state: state["asking"])
        desktop.do("key", "alt+d")
        assert desktop.app.communicate(timeout=30) == (None, b"")
        assert desktop.app.returncode == 0


@needs_x
def test_the_pad_gets_every_corner_of_a_fast_stroke_also_while_training(tmp_path):
    def draw(digit, stalled=False):
        (x, y), size = desktop.see()["pad"], desktop.see()["pad_height"]
        corners = [(x + across, y + down) for across, down in DIGITS[digit]]
        moves = [word for corner in corners[1:] for word in ("sleep", 0.03, "mousemove", *corner)]
        if stalled:  # As on a slow machine, the whole stroke arrives while the window is busy.
            desktop.app.send_signal(signal.SIGSTOP)
        desktop.do("mousemove", *corners[0], "mousedown", 1, *moves, "mouseup", 1)
        desktop.app.send_signal(signal.SIGCONT)

        def has_every_corner(state):
            points = (np.array(state["strokes"][0]) - (0, 0.5)) * size if state["strokes"] else 0
            return all(
                np.abs(points - np.array([at])).sum(axis=1).min() < 3 for at in DIGITS[digit]
            )

        desktop.see(lambda state: has_every_corner(state) and state["answer"] == digit)
        desktop.do("key", "Delete")
        desktop.see(lambda state: not state["strokes"])

    with nnviz_on_a_desktop(tmp_path, "digits") as desktop:
        for digit in "237":
            draw(digit, stalled=digit == "3")
        desktop.do("key", "bracketright", "bracketright", "space")
        desktop.see(lambda state: state["step"] > 0)
        for digit in "456":
            draw(digit, stalled=digit == "5")


@needs_x
def test_the_window_with_its_frame_fits_a_small_laptop(tmp_path):
    with nnviz_on_a_desktop(tmp_path, "xor", (1366, 768), "openbox") as desktop:

        def fits(state):
            x, y, width, height = state["frame"]
            return min(x, y) >= 0 and x + width <= 1366 and 700 < y + height <= 768

        assert desktop.see(lambda state: fits(state) and state["frame"][3] > state["height"])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("setting", [{}, {"DISPLAY": "not a display"}, {"QT_QPA_PLATFORM": "xcb"}])
def test_without_a_display_nnviz_points_to_the_command_line(setting):
    unset = {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}
    environment = {name: value for name, value in os.environ.items() if name not in unset} | setting
    result = subprocess.run(
        [sys.executable, "-m", "nnviz"], env=environment, capture_output=True, text=True, timeout=60
    )
    assert result.returncode == 2
    (message,) = result.stderr.splitlines()
    assert "display" in message
    assert "nnviz train" in message
