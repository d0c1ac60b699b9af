"""How many of twenty seeds learn each toy set with the default settings, and how soon.

Each seed also generates its own points. No default was chosen with these seeds or points.
"""

import sys
from math import inf
from statistics import median

import nnviz
from nnviz import Layer

GOAL, SEEDS, LEAST = 0.95, range(7000, 7020), 19
TASKS = {
    "circle": ([Layer(4, "tanh"), Layer(2, "tanh")], 100),
    "xor": ([Layer(8, "tanh")], 100),
    "spiral": ([Layer(8, "relu")] * 3, 300),
}


def accuracies(data, seed):
    """The test accuracy after each epoch."""
    hidden, epochs = TASKS[data.name]
    curve = []
    nnviz.train(
        nnviz.Project.create(data, hidden, seed=seed),
        epochs,
        on_epoch=lambda project, _: curve.append(nnviz.evaluate(project).test.accuracy),
    )
    return curve


def summary(curves):
    """How many end at the goal, and the median of the epochs at which they first reach it."""
    firsts = [next((i for i, each in enumerate(curve, 1) if each >= GOAL), inf) for curve in curves]
    return sum(curve[-1] >= GOAL for curve in curves), median(firsts)


def measure(name):
    curves = [accuracies(nnviz.load_data(name, seed=seed), seed) for seed in SEEDS]
    reached, epochs = summary(curves)
    print(
        f"{name:<7}{reached} of {len(SEEDS)} seeds end at {GOAL:.0%} or better, the worst at "
        f"{min(curve[-1] for curve in curves):.1%}; median epochs to {GOAL:.0%}: {epochs:g}"
    )
    return reached >= LEAST


if __name__ == "__main__":
    passed = [measure(name) for name in TASKS]
    sys.exit(not all(passed))
