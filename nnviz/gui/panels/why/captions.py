"""Points and answers, as these panels write and picture them."""

from PySide6.QtGui import QImage

from nnviz.data.dataset import Dataset
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.explain.analysis.support import Support
from nnviz.explain.numbers import input_names, prediction_text, target_text, value_text
from nnviz.explain.probe import predict
from nnviz.gui.widgets import heat_maps

LONGEST_NAME = 18


def picture(data: Dataset, x: Matrix) -> QImage:
    return heat_maps.image(data.input.image(x))


def column_names(data: Dataset) -> list[str]:
    return data.input.header if data.input.encoding else list(input_names(data))


def cells(data: Dataset, x: Matrix) -> list[str]:
    found = data.input.cells(x.ravel())
    return [each if isinstance(each, str) else value_text(each) for each in found]


def target_name(data: Dataset, target: int) -> str:
    """A class, or one of the numbers that the network gives."""
    if data.classes:
        return data.classes[target]
    if data.target.outputs == 1:
        return data.target.name
    return f"{'pixel' if data.target.image_shape else 'output'} {target + 1}"


def short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"


def own_target(project: Project, x: Matrix) -> int:
    """The answer. Of a picture that the network draws, that is the brightest pixel."""
    if project.data.target.image_shape:
        return int(predict(project, x).argmax())
    return Support.of(project, x, None).target if project.data.classes else 0


def answer_text(project: Project, x: Matrix, target: int) -> str:
    data, f = project.data, predict(project, x)
    if data.classes:
        return prediction_text(data.target.predictions(f)[0], project)
    value = target_text(float(f[0, target]), data)
    return value if data.target.outputs == 1 else f"{target_name(data, target)}: {value}"
