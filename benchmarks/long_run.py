"""Memory and frame time over 30 minutes of training flat out. Its argument is the example."""

import sys
from time import thread_time

import nnviz
from benchmarks.screen import FrameLog, megabytes, screen, wait, window_on
from nnviz.runtime.run import FULL

MINUTES, STRETCHES = 30, 6
MOST_GROWTH = 1.15
"""From the second stretch to the last. The history fills its budget during the first."""

if __name__ == "__main__":
    rows = []
    with screen(), window_on(nnviz.load(sys.argv[1] if sys.argv[1:] else "mnist")) as window:
        log, seconds = FrameLog(window), 60 * MINUTES / STRETCHES
        window.workspace.player.set_speed(FULL)
        window.workspace.player.play()
        for stretch in range(1, STRETCHES + 1):
            log.times.clear()
            start = thread_time()
            wait(seconds)
            assert window.workspace.player.is_running
            rows.append((megabytes(), 1000 * (thread_time() - start) / len(log.times)))
            print(
                f"minute {stretch * seconds / 60:.0f}: {rows[-1][0]:.0f} MB, {rows[-1][1]:.1f} ms "
                f"of the window's thread a frame, {len(log.times) / seconds:.1f} frames/s"
            )
    sys.exit(any(last > MOST_GROWTH * early for early, last in zip(rows[1], rows[-1], strict=True)))
