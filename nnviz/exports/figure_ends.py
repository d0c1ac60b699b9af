"""What a figure says of its inputs and outputs, in the data's own terms."""

from collections.abc import Sequence

from nnviz.document.project import Project
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.formulas.scaling import scaled, target_name, unscaled
from nnviz.explain.layers.marks import Box, Column
from nnviz.explain.numbers import feature_names, input_names
from nnviz.explain.symbols.names import SOFTMAX
from nnviz.explain.symbols.terms import Term, formula, words
from nnviz.exports.shapes import Edge, Figure, Label, room_for

MOST_NOTES = 10
LONGEST_NAME, TITLE = 200, 19


def add_ends(
    figure: Figure, project: Project, notation: Notation, columns: Sequence[Column], labels: bool
) -> tuple[float, float]:
    """Add softmax, and the names of inputs and outputs. Returns how far left and right they go."""
    first, last = columns[0], columns[-1]
    left, right = first.x - first.size / 2 - 10, last.x + last.size / 2
    if project.architecture.softmax:
        top = last.ys[last.shown[0]] - last.size / 2
        figure.frames.append(box := Box(right + 24, top, 76, last.bottom - top))
        figure.edges += [Edge(right, y, box.left, y, arrow=True) for y in last.ys.values()]
        figure.labels.append(Label((SOFTMAX,), box.left + 38, top + box.height / 2 + 4))
        right += 100
    if not labels:
        return left - 8, right + 10
    inputs = _input_names(project)
    names = {first.ys[i]: inputs[i - 1] for i in first.shown if inputs}
    figure.labels += [Label((words(name),), left, y + 4, 13, 1) for y, name in names.items()]
    reach = 56.0
    for j, y in last.ys.items():
        f = notation.output(j if last.width > 1 else None)
        figure.edges.append(Edge(right, y, right + 20, y, arrow=True))
        figure.labels.append(Label((f,), right + 24, y + 4.5, anchor=0))
        reach = max(reach, _explain_output(figure, project, f, j, right + 24, y))
    return left - max(map(room_for, names.values()), default=20) - 8, right + 32 + reach


def _explain_output(figure: Figure, project: Project, f: Term, j: int, x: float, y: float) -> float:
    """What it stands for, in the data's own terms. Returns the room that this takes."""
    data, scaling = project.data, project.preprocessing.target_scaling
    if scaling:
        name = _shortened(target_name(project, j - 1))
        rule = formula("= ", unscaled(scaling, j - 1, f))
        figure.labels += [
            Label((words(name),), x, y + 24, 13, 0),
            Label(rule, x, y + 41, 13, anchor=0),
        ]
        return max(room_for(name), 7 * sum(len(t.source) for t in rule if t is not f) + 36)
    if data.target.denoises:
        name = _shortened(f"noise in {input_names(data)[j - 1]}")
    elif data.classes:
        name = _shortened(data.classes[j - (data.outputs > 1)])
    elif data.outputs > 1 or data.target.name == "y":
        return 0
    else:
        name = _shortened(data.target.name)
    figure.labels.append(Label((words(name),), x + 50, y + 4, 13, 0))
    return 50 + room_for(name)


def _input_names(project: Project) -> list[str]:
    if project.preprocessing.degree == 1 and project.preprocessing.scales:
        return _scaled_names(project)
    data = project.data
    is_named = data.input_names or data.target.denoises or project.preprocessing.degree > 1
    return list(map(_shortened, feature_names(project))) if is_named else []


def _scaled_names(project: Project) -> list[str]:
    scaling, names = project.preprocessing.input_scaling, input_names(project.data)
    formulas = (scaled(scaling, i, _shortened(n)) for i, n in enumerate(names) if scaling)
    return ["".join(term.source for term in each) for each in formulas]


def notes(project: Project) -> list[str]:
    """A feature is a product, and has no room for the scaling of each factor."""
    if project.preprocessing.degree == 1:
        return []
    pairs = zip(input_names(project.data)[:MOST_NOTES], _scaled_names(project), strict=False)
    return [f"{_shortened(name)} stands for {rule}" for name, rule in pairs]


def add_title(figure: Figure, title: str) -> None:
    if title := _shortened(title):
        left, top, width, height = figure.bounds
        middle, width = left + width / 2, max(width, room_for(title, TITLE) + 16)
        figure.labels.append(Label((words(title),), middle, top - 8, TITLE))
        figure.bounds = Box(middle - width / 2, top - 2 * TITLE, width, height + 2 * TITLE)


def _shortened(name: str) -> str:
    name = " ".join("".join(c if c.isprintable() else " " for c in name).split())
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
