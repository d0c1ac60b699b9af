"""Diffusion with the defaults: can a nearest neighbor tell made points from real ones?

Each seed also generates its own points. No default was chosen with these seeds or points.
"""

import sys
from time import process_time

import numpy as np

import nnviz
from nnviz.data.denoising import denoising

COUNT, SEEDS = 2000, (7000, 7001, 7002)
MOST_TOLD, MOST_SECONDS, LEAST_DISTANCE = 0.56, 30, 0.8


def distances(points, others):
    return np.abs((points @ [1, 1j])[:, None] - others @ [1, 1j])


def told_apart(made, real):
    """The share of all the points whose nearest neighbor is of their own kind."""
    both = np.vstack([made, real])
    apart, is_made = distances(both, both), np.arange(len(both)) < len(made)
    np.fill_diagonal(apart, np.inf)
    return np.mean(is_made[apart.argmin(axis=1)] == is_made)


def measured(data, seed):
    start = process_time()
    project = nnviz.train(nnviz.Project.create(data, seed=seed))
    made = nnviz.generate(project, COUNT, seed=seed)
    seconds, known = process_time() - start, project.data.train.clean
    real = nnviz.load_data(data.name, size=2 * COUNT, seed=1000 + seed).test.x
    own, fair = (np.median(distances(each, known).min(axis=1)) for each in (made, real))
    told = told_apart(made, real)
    print(
        f"{data.name}, {len(known):,} points, seed {seed}: told apart {told:.1%},",
        f"{own / fair:.2f} times as far from the training points as real ones, {seconds:.1f} s",
    )
    return told <= MOST_TOLD and seconds < MOST_SECONDS and own / fair >= LEAST_DISTANCE


def main():
    met = []
    for name in "spiral", "circle":
        for seed in SEEDS:
            data = nnviz.load_data(name, seed=seed)
            met.append(measured(nnviz.Project.create(data, denoise=True).data, seed))
        measured(denoising(data), seed)  # So few points have no target.
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
