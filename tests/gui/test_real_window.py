import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.virtual_screen import virtual_screen

needs_x = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)


class Desktop:
    def __init__(self, environment, report):
        self.environment, self.report = environment, report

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


@needs_x
def test_a_newcomer_drags_a_network_together_trains_it_and_draws_a_digit(tmp_path):
    report, script = tmp_path / "report.json", Path(__file__).with_name("reporting_window.py")
    command = [sys.executable, script, report, "--example", "houses"]
    with (
        virtual_screen() as environment,
        subprocess.Popen(command, env=environment, cwd=tmp_path, stderr=subprocess.PIPE) as app,
    ):
        try:
            desktop = Desktop(environment, report)
            state = desktop.see(lambda state: state["active"])
            desktop.drag("MNIST", state["columns"][0], "Use the MNIST data")
            (left, y), (right, _) = desktop.see(lambda s: s["widths"] == [784, 10])["columns"]
            desktop.drag("Layer", ((left + right) // 2, y), "Insert a new layer 1")
            state = desktop.see(lambda state: state["widths"] == [784, 64, 10])
            desktop.do(
                "mousemove", *state["heads"][1], "click", 1, "sleep", 0.2, "key", "9", "9", "Return"
            )
            desktop.see(lambda state: state["widths"] == [784, 99, 10])
            desktop.drag("Neuron", state["columns"][1], "Add a neuron to layer 1")
            desktop.drag("Leaky", state["columns"][1], "Use Leaky in layer 1")
            desktop.see(lambda state: state["widths"] == [784, 100, 10])

            desktop.do("key", "bracketright", "bracketright", "space")
            x, y = desktop.see(lambda state: (state["accuracy"] or 0) > 0.95)["pad"]
            four = (x - 30, y - 100), (x - 70, y + 10), (x + 70, y + 10)
            for stroke in (four, ((x + 40, y - 100), (x + 30, y + 110))):
                desktop.trace(*stroke)
                desktop.do("mouseup", 1)
            desktop.see(lambda state: state["answer"] == "4")

            desktop.do("key", "ctrl+q")
            desktop.see(lambda state: state["asking"])
            desktop.do("key", "alt+d")
            assert app.communicate(timeout=30) == (None, b"")
            assert app.returncode == 0
        finally:
            app.kill()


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
