"""What two convolutions reach on MNIST and Fashion-MNIST. Each takes minutes."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import nnviz
from nnviz.data.builtin.downloads import DOWNLOADS
from nnviz.document.layer_text import read_layers

EPOCHS = 15
FOR_DIGITS = "conv:32:3:relu,maxpool:2,conv:64:3:relu,maxpool:2,dropout:0.5"
FOR_CLOTHES = (
    "conv:32:3:relu:padding=1,maxpool:2,conv:64:3:relu:padding=1,maxpool:2,"
    "dropout:0.25,128:relu,dropout:0.3"
)


def reaches(least, data, hidden, **settings):
    project = nnviz.train(nnviz.Project.create(data, read_layers(hidden), **settings), EPOCHS)
    accuracy, parameters = nnviz.evaluate(project).test.accuracy, project.architecture.parameters
    print(f"{data.name}, {parameters:,} parameters: {accuracy:.2%}", flush=True)
    return accuracy >= least


def fashion(folder):
    entry = DOWNLOADS["fashion-mnist"]
    train, test = entry.read([folder / name for name in entry.files], lambda _: None)
    mnist = nnviz.load_data("mnist")
    return replace(mnist, name="fashion-mnist", train=train, test=test, input=entry.input)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with Fashion-MNIST's four files")
    clothes = fashion(parser.parse_args().folder)
    cosine = {"learning_rate": 0.002, "schedule": "cosine", "schedule_epochs": EPOCHS}
    passed = [
        reaches(0.99, nnviz.load_data("mnist"), FOR_DIGITS),
        reaches(0.91, clothes, FOR_CLOTHES, **cosine),
    ]
    sys.exit(not all(passed))
