"""Tables that follow the window. One that doesn't fit the project is empty."""

from functools import reduce

import numpy as np

from nnviz.course.situation import Finding, Situation
from nnviz.data.builtin.altered_digits import MISLABELED, is_mislabeled
from nnviz.data.dataset import NAMES
from nnviz.data.features import feature_count
from nnviz.document.linear_maps import chain
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.dense import Layer
from nnviz.explain.analysis.charts import gradient_sizes
from nnviz.explain.formulas.notation import Notation, SeparateNotation
from nnviz.explain.numbers import feature_names, number_text, percent_text, target_text
from nnviz.explain.probe import Reading

MOST_ROWS = 12


def _is_linear(project: Project, layers: slice = slice(None)) -> bool:
    architecture = project.architecture
    is_straight = all(layer.activation == "identity" for layer in architecture.layers[layers])
    is_small = architecture.outputs == 1 and architecture.widths[0] < MOST_ROWS
    return architecture.is_dense and is_straight and is_small


def _line(project: Project) -> tuple[Matrix, Matrix] | None:
    """The training inputs with a constant, and their least-squares weights."""
    if project.data.classes or project.preprocessing.degree > 1 or not _is_linear(project):
        return None
    x = np.insert(project.data.train.x, 0, 1, axis=1)
    return x, np.linalg.lstsq(x, project.data.train.y[:, 0])[0]


def least_squares(now: Situation) -> Finding:
    """In the data's own units: the answer for all zeros, and what one unit of each input adds."""
    if (line := _line(now.project)) is None:
        return Finding()
    data, best = now.project.data, line[1]
    bias, *others = now.project.predict(np.eye(len(best), len(best) - 1, -1))[:, 0]
    ours = np.array([bias, *(others - bias)])
    weights = zip(("bias", *feature_names(now.project)), ours, best, strict=True)
    rows = [(name, *(target_text(w, data) for w in both)) for name, *both in weights]
    with np.errstate(all="ignore"):
        gap = f"{np.abs(ours / best - 1).max():.2%}"
    return Finding(rows, {"gap": gap, "slope": rows[1][1]})


def least_error(now: Situation) -> Finding:
    """Least squares is the best on the training set only, so the held-out set is shown too."""
    if (line := _line(now.project)) is None:
        return Finding()
    data, (bias, *w) = now.project.data, line[1]
    rows = []
    for origin in ("train", now.held_out):
        x, y = data.splits[origin].x, data.splits[origin].y[:, 0]
        both = now.project.predict(x)[:, 0], bias + x @ np.array(w)
        errors = (float(np.sqrt(np.mean((f - y) ** 2))) for f in both)
        rows.append([NAMES[origin], *(target_text(error, data) for error in errors)])
    return Finding(rows, {"train_rmse": rows[0][1], "least_rmse": rows[0][2]})


def output(now: Situation) -> Finding:
    pairs = zip(now.reading.z[-1][:MOST_ROWS], now.reading.output, strict=False)
    return Finding([[number_text(z), number_text(f)] for z, f in pairs])


def point_loss(now: Situation) -> Finding:
    if now.probe.y is None or now.project.data.classes:
        return Finding()
    f, y = float(now.reading.output[0]), float(now.probe.y[0, 0])
    return Finding([[number_text(value) for value in (f, y, (f - y) * (f - y))]])


def feature_counts(now: Situation) -> Finding:
    sizes = 2, 3, 10, 100, 784
    return Finding([[f"{d:,}", *(f"{feature_count(d, p):,}" for p in (2, 3))] for d in sizes])


def feature_weights(now: Situation) -> Finding:
    if len(now.project.architecture.layers) > 1 or not _is_linear(now.project, slice(0)):
        return Finding()
    names, W = feature_names(now.project), now.project.network.weights[0][1:, 0]
    squares = np.sort(W**2)
    share = percent_text(float(squares[-2:].sum() / (squares.sum() or 1)))
    rows = [[name, number_text(w, 2)] for name, w in zip(names, W, strict=True)]
    return Finding(rows, {"top_two": share})


def first_layer(now: Situation) -> Finding:
    both = Reading.of(now.start, now.probe), now.reading
    values = {"z": [each.z[0] for each in both], "a": [each.a[1] for each in both]}
    return Finding(
        [
            [f"`{name}` of neuron {j}", number_text(before), number_text(after)]
            for name, (old, new) in values.items()
            for j, (before, after) in enumerate(zip(old[: MOST_ROWS // 2], new, strict=False), 1)
        ]
    )


def parameters(now: Situation) -> Finding:
    architecture = now.project.architecture
    shapes = enumerate(architecture.shapes, 1)
    rows = [[str(b), f"{m} × {n}", f"{m * n:,}"] for b, (m, n) in shapes if m * n]
    return Finding([*rows, ["total", "", f"{architecture.parameters:,}"]])


def shapes(now: Situation) -> Finding:
    architecture = now.project.architecture
    both = Notation(architecture), SeparateNotation(architecture)
    dense = [b for b, layer in enumerate(architecture.layers, 1) if isinstance(layer, Layer)]
    return Finding([[f"layer {b}", *(each.shape(b) for each in both)] for b in dense])


def collapsed(now: Situation) -> Finding:
    if not _is_linear(now.project, slice(-1)):
        return Finding()
    W = reduce(chain, now.project.network.weights)[:, 0]
    names = "bias", *feature_names(now.project)
    return Finding([[name, number_text(w)] for name, w in zip(names, W, strict=True)])


def gradients(now: Situation) -> Finding:
    sizes = gradient_sizes(now.project, Notation(now.project.architecture)).series[0].y
    ends = {"first": number_text(sizes[0], 2), "last": number_text(sizes[-1], 2)}
    return Finding(list(ends.items()), {f"{name}_gradient": size for name, size in ends.items()})


def softmax(now: Situation) -> Finding:
    z, f = now.reading.z[-1], now.reading.output
    if not now.project.architecture.softmax or len(f) > MOST_ROWS:
        return Finding()
    with np.errstate(over="ignore"):
        powers = np.exp(z)
    rows = zip(now.project.data.classes, z, powers, f, strict=False)
    total = ["sum", "", number_text(powers.sum()), number_text(f.sum())]
    return Finding([*([name, *map(number_text, values)] for name, *values in rows), total])


def output_changes(now: Situation) -> Finding:
    before, after = Reading.of(now.start, now.probe), now.reading
    names = now.project.data.classes[-len(after.output) :][:MOST_ROWS]
    changes = after.z[-1] - before.z[-1], after.output - before.output
    values = zip(names, *changes, after.output, strict=False)
    rows = [[name, *(number_text(each, 2) for each in row)] for name, *row in values]
    return Finding([*rows, ["sum", "", "", number_text(after.output.sum())]])


def accuracies(now: Situation) -> Finding:
    if not now.project.data.has_accuracy:
        return Finding()
    origins = {"training": now.score("train"), now.held_out: now.score(now.held_out)}
    return Finding([[name, f"{score.accuracy:.1%}"] for name, score in origins.items()])


def wrong_labels(now: Situation) -> Finding:
    if now.project.data.name != MISLABELED:
        return Finding()
    score = now.score("train")
    agrees = score.predicted == now.project.data.train.y[score.rows]
    wrong = is_mislabeled(score.rows)
    shares = {
        "training, correct": agrees[~wrong].mean(),
        "training, wrong": agrees[wrong].mean(),
        now.held_out: now.score(now.held_out).accuracy,
    }
    rows = [[name, f"{share:.1%}"] for name, share in shares.items()]
    return Finding(rows, {"memorized": rows[1][1]})


def thresholds(now: Situation) -> Finding:
    if len(now.project.data.classes) != 2:
        return Finding()
    rows = []
    for threshold in dict.fromkeys((0.5, now.threshold)):
        alarms, found = now.score(now.held_out).at_threshold(threshold).confusion[:, 1]
        rows.append([number_text(threshold, 2), f"{found:,}", f"{alarms:,}"])
    return Finding(rows, {"alarms": rows[-1][-1]})
