"""A task that is worked on paper: what it prints, and which tasks can be of that kind."""

import numpy as np

from nnviz.course.hand_in import Answers
from nnviz.course.places import Mistake
from nnviz.course.questions import point_of
from nnviz.course.records import Task
from nnviz.document.project import Project
from nnviz.explain.formulas.notation import NOTATIONS
from nnviz.explain.formulas.sheet import Sheet
from nnviz.explain.parts import focus_of
from nnviz.explain.steps.rules import rules
from nnviz.explain.steps.stages import quantities_of, stage_lines
from nnviz.explain.steps.walkthrough import Walkthrough, stages
from nnviz.explain.symbols.names import RISK
from nnviz.explain.symbols.terms import Line, Table, line, prose, title, words
from nnviz.explain.symbols.writing import written

MOST = 12
"""The layers, the rows and columns of a matrix, and the points that are printed."""
DECIMALS = 7


def is_on_paper(task: Task, answers: Answers) -> bool:
    return bool(task.by_hand) and not answers.is_revealed


def check(task: Task, start: Project | None) -> None:
    """Refuse a task that can't be worked from what is printed."""
    if not (task.by_hand and start):
        return
    architecture = start.architecture
    if not architecture.is_dense or max(architecture.depth, *map(max, architecture.shapes)) > MOST:
        raise Mistake(
            f"A by-hand task prints every weight, so it can have at most {MOST} layers, all "
            f"dense, with {MOST - 1} neurons or inputs each.",
            "by_hand",
        )
    if (point := _printed(task, start)[-1]) > len(start.data.train):
        raise Mistake(f"There is no training point {point}.", "question")


def worksheet(task: Task, start: Project) -> tuple[list[Line], list[Line]]:
    """The network's formulas, and the numbers that are given. Nothing is worked out from those."""
    notation = NOTATIONS[task.notation](start.architecture, start.preprocessing.degree)
    focus = focus_of(None, start.architecture)
    sheet, numbers = Sheet(start, notation, focus, MOST), list[Line]()
    with written(DECIMALS, MOST):
        for point in _printed(task, start):
            walk = Walkthrough.of(start, start.data.train.picked(np.array([point - 1])), 0)
            q = quantities_of(walk, notation, focus, 0, None)
            numbers.append(title(f"Point {point}" if len(start.data.train) > 1 else "The point"))
            lines = stage_lines(stages(start.architecture)[0], q)
            numbers += (each for each in lines if any(isinstance(item, Table) for item in each))
        if not start.data.is_typed:
            numbers.append(prose("The inputs are already scaled, if the network needs that."))
        layout = (
            notation.wording(1).separate_layout if notation.separate else notation.wording(1).layout
        )
        heading, *matrices = sheet.matrices()
        numbers += [heading, prose(layout), *matrices, title("The rules"), *rules(q)]
    return sheet.structure(), [*numbers, line(RISK, words(" is the loss of one point alone."))]


def _printed(task: Task, start: Project) -> list[int]:
    """All of a few points, and of many those that are asked about."""
    count = len(start.data.train)
    every = range(1, count + 1) if count <= MOST else ()
    return sorted({*every, *map(point_of, task.question)})
