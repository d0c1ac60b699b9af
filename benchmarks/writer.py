"""Train the names-trained example, in about a minute: python -m benchmarks.writer

It is written to resources/examples/names.nnviz. No test name takes part.
"""

from pathlib import Path

import nnviz
from nnviz.document import edits

EPOCHS = 25

if __name__ == "__main__":
    start = nnviz.with_settings(nnviz.load("names"), schedule="cosine", schedule_epochs=EPOCHS)
    trained = edits.weights_only(nnviz.train(start, EPOCHS))
    # Whoever trains it on should get small steps, which don't undo what it has learned.
    shipped = nnviz.with_settings(trained, learning_rate=0.0003, **trained.defaults.schedule)
    nnviz.save(shipped, Path(__file__).parents[1] / "resources/examples/names.nnviz")
