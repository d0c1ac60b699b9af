"""Points for a trainer, straight from two arrays."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Rows:
    x: np.ndarray
    y: np.ndarray
    is_sparse: bool = False

    def __len__(self):
        return len(self.x)

    def in_step(self, rows, *position):
        return self.take(rows)

    def in_epoch(self, epoch):
        return self

    def take(self, rows):
        return self.x[rows], self.y[rows]

    def targets(self, rows):
        return self.y[rows]
