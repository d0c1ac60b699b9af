"""How well language models learn: python -m benchmarks.text [SHAKESPEARE.txt]

The file is "tiny Shakespeare", the text of nanoGPT's small setting.
"""

import sys
from time import process_time

import numpy as np

import nnviz
from nnviz.document.diagnostics import diagnose
from nnviz.document.layer_text import read_layers


def transformer(width, blocks):
    return read_layers(f"embed:{width},position,{'transformer:4,' * blocks}layernorm")


def scored(what, project, epochs=None):
    start = process_time()
    project = nnviz.train(project, epochs)
    seconds, scores = process_time() - start, nnviz.evaluate(project)
    print(
        f"{what}: test loss {scores.test.loss:.3f}, accuracy {scores.test.accuracy:.1%} after "
        f"{project.epoch:g} epochs, {seconds:.0f} s",
        *(finding.message for finding in diagnose(project, scores)),
        flush=True,
    )
    return scores.test


def counted_pairs(data):
    """The test loss of the shares in which each character follows another, with 1 added to each."""
    counts = np.ones((data.outputs, data.outputs))
    known, asked = ((s.stored[s.y >= 0], s.y[s.y >= 0]) for s in (data.train, data.test))
    np.add.at(counts, known, 1)
    return -np.log(counts / counts.sum(axis=1, keepdims=True))[asked].mean()


def on_names():
    data = nnviz.load_data("names")
    counted, create = counted_pairs(data), nnviz.Project.create
    print(f"counted pairs: test loss {counted:.3f}")
    yield abs(scored("embed:27", create(data, read_layers("embed:27"))).loss - counted) <= 0.02
    for hidden in "embed:10,context:3,200:tanh", "embed:16,rnn:64":
        scored(hidden, create(data, read_layers(hidden)))
    yield scored("the names example", nnviz.load("names"), 5).loss <= 2.10
    scored("the names-trained example", nnviz.load("names-trained"), 0)
    large = create(data, transformer(64, 4), schedule="cosine", schedule_epochs=10)
    yield scored("width 64, four blocks", large, 10).loss <= 2.02


def on_shakespeare(path):
    """Its 2,000 steps of 12 windows are 1.53 epochs. It is tested on the text's last tenth."""
    data = nnviz.load_data(path, context=64, test_fraction=0.1)
    settings = {"batch_size": 12, "schedule": "cosine", "schedule_epochs": 2}
    project = nnviz.Project.create(data, transformer(128, 4), learning_rate=0.001, **settings)
    return scored("Shakespeare", project, 2).loss <= 1.88


if __name__ == "__main__":
    passed = [*on_names(), scored("sort", nnviz.load("sort")).accuracy >= 0.99]
    passed += map(on_shakespeare, sys.argv[1:])
    sys.exit(not all(passed))
