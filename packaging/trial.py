"""What trying either package takes: a desktop, and someone who trains in the window."""

import runpy
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, ImageGrab
from tools import ROOT, call, need, say

import nnviz
from nnviz.gui.state.workspace import Mode

Environment = dict[str, str]
SEARCH = "xdotool", "search", "--onlyvisible", "--name"
TITLE = " nnviz$"
FIRST_VALUES = 117, 199
"""Where in the window the Experiments tab has the values of its first setting."""


def check(claim: str, holds: object) -> None:
    if not holds:
        sys.exit(f"package: FAILED: {claim}")
    say(f"ok: {claim}")


def wait_until(claim: str, holds: Callable[[], object], seconds: float = 300) -> None:
    deadline = time.monotonic() + seconds
    while not (has_held := holds()) and time.monotonic() < deadline:
        time.sleep(0.5)
    check(claim, has_held)


@contextmanager
def desktop() -> Iterator[Environment]:
    need({"Xvfb": "xvfb", "xdotool": "xdotool", "openbox": "openbox", "xclip": "xclip"})
    virtual_screen = runpy.run_path(str(ROOT / "tests/virtual_screen.py"))["virtual_screen"]
    with virtual_screen(1366, 768) as environment:
        del environment["QT_QPA_PLATFORM"]
        with subprocess.Popen(["openbox"], env=environment, stderr=subprocess.DEVNULL) as manager:
            try:
                yield environment
            finally:
                manager.terminate()


def has_window(environment: Environment, title: str = TITLE) -> bool:
    return subprocess.run([*SEARCH, title], env=environment, capture_output=True).returncode == 0


def press(environment: Environment, keys: str, then_wait: float = 1) -> None:
    call("xdotool", "key", keys, "sleep", then_wait, env=environment)


def keys_of_tab(name: str) -> str:
    return f"ctrl+{list(Mode).index(Mode(name)) + 1}"


def click(environment: Environment, x: int, y: int, title: str = TITLE) -> None:
    call(*SEARCH, title, "mousemove", "--window", "%1", x, y, "click", 1, env=environment)


def copy_all(environment: Environment) -> str:
    """The text of whatever has the keys."""
    press(environment, "ctrl+a")
    press(environment, "ctrl+c", 2)
    paste = "xclip", "-out", "-selection", "clipboard"
    return subprocess.run(paste, env=environment, capture_output=True).stdout.decode()


def screen(environment: Environment, picture: str = "") -> Image.Image:
    """With a name, the picture is left in build/, to be looked at."""
    image = ImageGrab.grab(xdisplay=environment["DISPLAY"])
    if picture:
        (ROOT / "build").mkdir(exist_ok=True)
        image.save(ROOT / "build" / picture)
    return image


def await_window(environment: Environment) -> None:
    wait_until("the window opens", lambda: has_window(environment))
    wait_until("it is painted", lambda: not screen(environment).getcolors(2000))
    time.sleep(5)


def close_window(environment: Environment, picture: str) -> None:
    screen(environment, picture)
    press(environment, "ctrl+q")
    wait_until("the window closes", lambda: not has_window(environment))


def train_in_the_window(environment: Environment, project: Path, picture: str) -> None:
    """The window is opening on an untrained circle, in this file."""
    await_window(environment)
    for keys, seconds in (("space", 10), ("space", 1), ("ctrl+s", 2)):
        press(environment, keys, seconds)
    close_window(environment, picture)
    accuracy = nnviz.evaluate(nnviz.load(project)).test.accuracy
    check(f"the window trained and saved it, to {accuracy:.1%}", accuracy > 0.9)


def experiment_in_the_window(environment: Environment, project: Path, picture: str) -> None:
    """The window is opening on this file. Other processes train the runs that the tab proposes."""

    def saved_runs() -> list[str]:
        press(environment, "ctrl+s", 3)
        return [run.status for each in nnviz.load(project).experiments for run in each.runs]

    await_window(environment)
    press(environment, keys_of_tab("Experiments"), 3)
    click(environment, *FIRST_VALUES)
    press(environment, "Return")
    wait_until("an experiment runs to its end", lambda: saved_runs() == ["finished"] * 27, 600)
    close_window(environment, picture)
