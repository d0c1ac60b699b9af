"""Points and answers, as these panels write and picture them."""

from PySide6.QtGui import QImage

from nnviz.data.dataset import Dataset
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.explain.analysis.columns import columns_of
from nnviz.explain.analysis.support import Support
from nnviz.explain.numbers import input_names, prediction_text, target_text, value_text
from nnviz.explain.probe import predict
from nnviz.gui.widgets import heat_maps

LONGEST_NAME = 18


def picture(data: Dataset, x: Matrix) -> QImage:
    return heat_maps.image(data.input.image(x))


def column_names(data: Dataset) -> list[str]:
    if data.input.encoding:
        return [column.name for column in columns_of(data)]
    return list(input_names(data))


def cells(data: Dataset, x: Matrix) -> list[str]:
    """One for each of the `column_names`."""
    found = data.input.cells(x.ravel())
    if data.input.encoding:
        owners = (cell for c, cell in zip(data.columns, found, strict=True) for _ in c.words or [c])
        found = [
            cell if column.is_categorical else x.ravel()[column.inputs].item()
            for column, cell in zip(columns_of(data), owners, strict=True)
        ]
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
