"""Made-up patients, of whom few are sick. A saved project holds them whole."""

import numpy as np

from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Numbers
from nnviz.data.split import Split
from nnviz.data.targets import Classes

SCREENING = "toy patients"
ONE_SICK_IN = 20
RISE = 0.7
"""How much higher each blood value is in the sick, in standard deviations."""


def screening() -> Dataset:
    """The sick have higher values, but hardly anywhere do they outnumber the healthy."""
    random = np.random.default_rng(0)

    def patients(count: int) -> Split:
        is_sick = np.arange(count) % ONE_SICK_IN == 0
        x = random.normal(size=(count, 2)) + RISE * is_sick[:, None]
        return Split(x, is_sick.astype(np.int64))

    classes = Classes(("healthy", "sick"))
    return Dataset(SCREENING, Numbers(2), classes, patients(10_000), patients(2000))
