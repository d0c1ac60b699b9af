"""Lessons 1 to 3: linear and logistic regression, and two ways beyond the straight line."""

import numpy as np

from nnviz.course.step import Rows, Situation, Step, has_learned, has_trained, on
from nnviz.data.builtin.catalog import load_data
from nnviz.data.dataset import Dataset, Split
from nnviz.data.features import feature_count
from nnviz.document import surgery
from nnviz.document.project import Project
from nnviz.engine.arrays import Vector
from nnviz.engine.layers.dense import Layer
from nnviz.explain.numbers import feature_names, number_text, percent_text, target_text
from nnviz.explain.parts import Neuron


def _least_squares(data: Dataset) -> Vector:
    x = np.insert(data.train.x, 0, 1, axis=1)
    return np.asarray(np.linalg.lstsq(x, data.train.y[:, 0])[0])


def _in_dollars(project: Project) -> Vector:
    """The price of a home with nothing, and what one unit of each input adds."""
    base, *others = project.predict(np.eye(4, 3, -1))[:, 0]
    return np.array([base, *(others - base)])


def _has_arrived(now: Situation) -> bool:
    return np.allclose(_in_dollars(now.project), _least_squares(now.project.data), rtol=1e-3)


def _weights_beside(now: Situation) -> Rows:
    data = now.project.data
    columns = ("base", *data.input_names), _in_dollars(now.project), _least_squares(data)
    return [
        (name, target_text(ours, data), target_text(best, data))
        for name, ours, best in zip(*columns, strict=True)
    ]


def _errors(now: Situation) -> tuple[float, float]:
    train = now.project.data.train
    best = np.insert(train.x, 0, 1, axis=1) @ _least_squares(now.project.data)
    ours, least = (
        float(np.sqrt(np.mean((f - train.y[:, 0]) ** 2)))
        for f in (now.project.predict(train.x)[:, 0], best)
    )
    return ours, least


LINEAR = (
    Step(lambda now: now.selected == Neuron(1, 1), on("houses", optimizer="sgd", stop_epoch=400)),
    Step(_has_arrived, table=_weights_beside),
    Step(
        lambda now: (
            now.project.network is not now.start.network
            and _errors(now)[0] > 1.01 * _errors(now)[1]
        ),
        table=lambda now: [["RMSE", *(target_text(e, now.project.data) for e in _errors(now))]],
    ),
)


def _two_clouds() -> Project:
    blobs = load_data("blobs")
    train, test = (Split(s.x[s.y < 2], s.y[s.y < 2]) for s in (blobs.train, blobs.test))
    data = Dataset(name="Two clouds", train=train, test=test, classes=blobs.classes[:2])
    return Project.create(data, [], stop_epoch=100)


def _bare_line() -> Project:
    return surgery.set_activation(_two_clouds(), 1, "identity")


def _line_and_output(now: Situation) -> Rows:
    return [[number_text(now.reading.z[0][0]), number_text(now.reading.output[0])]]


LOGISTIC = (
    Step(
        lambda now: now.activations == ["sigmoid"],
        _bare_line,
        suits=lambda now: now.widths == (2, 1),
        table=_line_and_output,
    ),
    Step(lambda now: has_trained(now) and has_learned(now), _two_clouds, table=_line_and_output),
    Step(has_trained, on("xor", stop_epoch=100)),
    Step(has_learned, on("xor", Layer(4, "tanh"), stop_epoch=200)),
)


def _feature_counts(now: Situation) -> Rows:
    return [
        [f"{d:,}", *(f"{feature_count(d, p) + 1:,}" for p in (2, 3))] for d in (2, 3, 10, 100, 784)
    ]


def _feature_weights(now: Situation) -> Rows:
    names, W = feature_names(now.project), now.project.network.weights[0][1:, 0]
    return [[name, number_text(w, 2)] for name, w in zip(names, W, strict=True)]


def _squares_share(now: Situation) -> dict[str, str]:
    squares = now.project.network.weights[0][1:, 0] ** 2
    return {"share": percent_text(float(squares[[2, 4]].sum() / squares.sum()))}


def _has_no_hidden_layer(now: Situation) -> bool:
    return now.project.architecture.depth == 1


FEATURES = (
    Step(
        lambda now: now.project.preprocessing.degree == 2,
        on("houses"),
        suits=_has_no_hidden_layer,
        table=_feature_counts,
    ),
    Step(
        lambda now: has_trained(now) and has_learned(now),
        on("circle", degree=2, stop_epoch=100),
        table=_feature_weights,
        facts=_squares_share,
    ),
    Step(lambda now: now.project.preprocessing.degree >= 5, suits=_has_no_hidden_layer),
    Step(has_learned, on("circle", Layer(3, "tanh"), stop_epoch=150)),
)
