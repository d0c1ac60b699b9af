"""A disk that a test can make slow or full."""

import errno
import os
import threading
import time


class Disk:
    def __init__(self, monkeypatch):
        self.is_full, self.is_waited_for = False, False
        self._ready, self._sync = threading.Event(), os.fsync
        self._ready.set()
        self._chance = None
        monkeypatch.setattr(os, "fsync", self._slow_sync)

    def stall(self):
        """Writes now stop just before they replace their file."""
        self.is_waited_for = False
        self._ready.clear()

    def misbehave(self, chance):
        """From now on, some writes are slow and some find it full."""
        self._chance = chance

    def go_on(self):
        self._ready.set()

    def _slow_sync(self, descriptor):
        self.is_waited_for = True
        self._ready.wait(60)
        if self._chance:
            time.sleep(self._chance.choice([0, 0.02, 0.1, 0.5]))
        if self.is_full or (self._chance and self._chance.random() < 0.1):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        self._sync(descriptor)
