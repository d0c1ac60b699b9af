"""Healthy runs get no findings. These are the default runs that take too long for a test."""

import sys

import nnviz
from tests.default_runs import LONG_DATA, LONG_EXAMPLES, SEEDS, findings_along


def runs():
    for name in LONG_EXAMPLES:
        yield f"the {name} example", nnviz.load(name), None
    yield "the names example, for an epoch", nnviz.load("names"), (0, 1)
    for name in LONG_DATA:
        for seed in SEEDS:
            project = nnviz.Project.create(nnviz.load_data(name), seed=seed)
            yield f"{name}, seed {seed}", project, None


def is_quiet(what, project, epochs=None):
    found = findings_along(project, epochs)
    print(f"{what}: {found or 'no findings'}", flush=True)
    return not found


if __name__ == "__main__":
    passed = [is_quiet(*run) for run in runs()]
    sys.exit(not all(passed))
