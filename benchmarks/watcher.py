"""Watches rectangles of a virtual screen from outside the window, and prints when each changed.

It looks at every second row, to leave the window its cores.
"""

import json
import sys
from copy import deepcopy
from time import perf_counter, sleep

import numpy as np

LOOK_SECONDS = 0.004
SAME_FRAME_SECONDS = 0.008
"""A frame that is caught half drawn must not count twice."""


def pixels_of(path):
    """The file is an XWD picture: a header, a table of colors, and four bytes for each pixel."""
    header = np.fromfile(path, ">u4", 25).tolist()
    offset, shape = header[0] + 12 * header[19], (header[5], header[12] // 4)
    return np.asarray(np.memmap(path, np.uint32, "r", offset, shape))


def watch(path, boxes, seconds):
    screen = pixels_of(path)
    views = {
        name: [screen[y : y + h : 2, x : x + w] for x, y, w, h in each]
        for name, each in boxes.items()
    }
    last = deepcopy(views)
    print(flush=True)
    start = perf_counter()
    times = {name: [start] for name in views}
    while (now := perf_counter()) < start + seconds:
        for name, parts in views.items():
            is_due = now - times[name][-1] > SAME_FRAME_SECONDS
            if is_due and not all(map(np.array_equal, parts, last[name])):
                for part, copy in zip(parts, last[name], strict=True):
                    copy[:] = part
                times[name].append(now)
        sleep(max(now + LOOK_SECONDS - perf_counter(), 0))
    return {name: [*each, now] for name, each in times.items()}


if __name__ == "__main__":
    print(json.dumps(watch(sys.argv[1], json.loads(sys.argv[2]), float(sys.argv[3]))))
