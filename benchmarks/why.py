"""The CPU time of each Why map on one thread, and how well integrated gradients add up."""

import sys
from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits

import nnviz
from nnviz.explain.analysis.attribution import methods_for

DIGITS, LONGEST, LARGEST_MISS = 50, 0.3, 0.01


def measure(name, project):
    digits, passed = project.data.test.rows(slice(DIGITS)), True
    for method in methods_for(project):
        times, sums = [], []
        for x in digits:
            start = process_time()
            sums.append(nnviz.why(project, x, method).sum())
            times.append(process_time() - start)
        print(f"{name:<12}{method:<11}median {np.median(times):.3f} s, most {max(times):.3f} s")
        passed &= name != "lenet" or max(times) < LONGEST
        if method == "integrated":
            p, black = project.predict(digits.astype(float)), project.predict(np.zeros(784))[0]
            miss = np.abs(sums / np.log(p.max(axis=1) / black[p.argmax(axis=1)]) - 1).max()
            print(f"{'':<23}the sum misses by at most {miss:.2%}")
            passed &= miss < LARGEST_MISS
    return passed


if __name__ == "__main__":
    with threadpool_limits(1, user_api="blas"):
        projects = {"lenet": nnviz.train(nnviz.load("lenet"), 1)}
        projects |= {name: nnviz.load(name) for name in ("digits", "digits-conv")}
        passed = [measure(name, project) for name, project in projects.items()]
    sys.exit(not all(passed))
