"""MNIST's default learning rates, beside a third of them and three times them.

The default network trains on 50,000 training digits, and the other 10,000 judge it.
"""

import sys
from dataclasses import replace
from statistics import mean

import nnviz

SEEDS, HELD_OUT, NOISE = range(3), 10_000, 0.002


def held_out_accuracy(data, optimizer, rate):
    settings = {"optimizer": optimizer, "learning_rate": rate}
    projects = (nnviz.Project.create(data, seed=seed, **settings) for seed in SEEDS)
    scores = [nnviz.evaluate(nnviz.train(project)).test.accuracy for project in projects]
    each = " ".join(f"{score:.2%}" for score in scores)
    print(f"{optimizer}, {rate:.2g}: mean {mean(scores):.2%} of {each}", flush=True)
    return mean(scores)


def is_near_the_best(data, optimizer):
    rate = nnviz.Project.create(data).defaults.learning_rates[optimizer]
    scores = [held_out_accuracy(data, optimizer, each) for each in (rate / 3, rate, 3 * rate)]
    return scores[1] >= max(scores) - NOISE


if __name__ == "__main__":
    mnist = nnviz.load_data("mnist")
    kept, held = (mnist.train.picked(rows) for rows in (slice(-HELD_OUT), slice(-HELD_OUT, None)))
    data = replace(mnist, train=kept, test=held)
    passed = [is_near_the_best(data, optimizer) for optimizer in ("adam", "momentum")]
    sys.exit(not all(passed))
