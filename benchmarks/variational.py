"""The test bound of 784-400-(20)-400-784 on MNIST, after ten epochs with the defaults."""

import sys
import time

import nnviz
from nnviz.document.layer_text import read_layers

MOST_NATS = 108

if __name__ == "__main__":
    hidden = read_layers("400:relu,sample:20,400:relu")
    project = nnviz.Project.create(nnviz.load_data("mnist"), hidden, reconstruct=True)
    start = time.process_time()
    project = nnviz.train(project, 10)
    seconds, score = time.process_time() - start, nnviz.evaluate(project).test
    print(f"{score.bound:.1f} nats, {score.divergence:.1f} of them divergence, in {seconds:.0f} s")
    sys.exit(not score.bound <= MOST_NATS)
