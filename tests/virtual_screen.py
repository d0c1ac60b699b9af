"""An X server without a monitor, for the tests and benchmarks that need the real window."""

import os
import subprocess
from contextlib import contextmanager


@contextmanager
def virtual_screen(width=1440, height=900, folder=None):
    """Yield the environment in which a program opens its window on a new Xvfb screen.

    The screen's pixels are kept in a file in `folder`, if one is given.
    """
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", f"{width}x{height}x24"]
    command += ["-fbdir", folder] if folder else []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            display = f":{int(server.stdout.readline())}"
            yield os.environ | {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}
        finally:
            server.terminate()
