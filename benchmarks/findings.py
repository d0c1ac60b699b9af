"""Healthy runs get no findings. These are the default runs that take too long for a test."""

import sys

import nnviz
from tests.default_runs import LONG_DATA, LONG_EXAMPLES, SEEDS, findings_along


def runs():
    for name in LONG_EXAMPLES:
        yield f"the {name} example", nnviz.load(name)
    for name in LONG_DATA:
        for seed in SEEDS:
            yield f"{name}, seed {seed}", nnviz.Project.create(nnviz.load_data(name), seed=seed)


def is_quiet(what, project):
    found = findings_along(project)
    print(f"{what}: {found or 'no findings'}", flush=True)
    return not found


if __name__ == "__main__":
    passed = [is_quiet(what, project) for what, project in runs()]
    sys.exit(not all(passed))
