"""Default runs get no findings, and end well. The tests make only a few of these runs."""

import sys
from itertools import product

import nnviz
from tests.default_runs import (
    LEARNED,
    LONG_DATA,
    LONG_EXAMPLES,
    QUICK_DATA,
    ends_well,
    findings_along,
)

SEEDS = range(3)


def runs():
    for name in LONG_EXAMPLES:
        yield f"the {name} example", nnviz.load(name), None
    yield "the names example, for an epoch", nnviz.load("names"), (0, 1)
    digits = nnviz.load("digits")
    yield "the trained digits example", digits, (int(digits.epoch),)
    for name in (*QUICK_DATA, *LONG_DATA):
        for seed in SEEDS:
            project = nnviz.Project.create(nnviz.load_data(name), seed=seed)
            yield f"{name}, seed {seed}", project, None


def is_quiet(what, project, epochs=None):
    found = findings_along(project, epochs)
    print(f"{what}: {found or 'no findings'}", flush=True)
    return not found


if __name__ == "__main__":
    passed = [is_quiet(*run) for run in runs()]
    for name, optimizer in product(LEARNED, ("sgd", "momentum", "adam")):
        passed.append(ends_well(name, optimizer))
        print(f"{name}, {optimizer}: ends {'well' if passed[-1] else 'badly'}", flush=True)
    sys.exit(not all(passed))
