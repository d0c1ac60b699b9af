"""The test accuracy that the default settings reach on a folder of pictures, seed by seed."""

import argparse
from statistics import mean
from time import perf_counter

import nnviz

SEEDS = range(5)


def accuracy(data, seed):
    return nnviz.evaluate(nnviz.train(nnviz.Project.create(data, seed=seed))).test.accuracy


def measure(source):
    start = perf_counter()
    data = nnviz.load_data(source)
    print(f"{data!r} read in {perf_counter() - start:.1f} s")
    accuracies = []
    for seed in SEEDS:
        start = perf_counter()
        accuracies.append(accuracy(data, seed))
        print(f"seed {seed}: {accuracies[-1]:.1%} in {perf_counter() - start:.1f} s")
    print(f"mean {mean(accuracies):.1%}, worst {min(accuracies):.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="a folder of pictures, or the name of a picture set")
    try:
        measure(parser.parse_args().folder)
    except nnviz.InputError as error:
        parser.error(str(error))
