"""Tables about the mark in the corner of the fours and nines."""

import numpy as np

from nnviz.course.situation import Finding, Situation
from nnviz.data.builtin.altered_digits import MARKED, UNMARKED, has_mark, with_mark, without_marks
from nnviz.document import edits
from nnviz.document.project import Project
from nnviz.explain.numbers import percent_text
from nnviz.explain.probe import predict


def mark_effect(now: Situation) -> Finding:
    data = now.project.data
    if data.name not in (MARKED, UNMARKED):
        return Finding()
    both = with_mark(now.probe.x.repeat(2, axis=0), np.array([1, 0]))
    answers = data.target.predictions(predict(now.project, both))
    texts = (f"{each['label']}, {percent_text(max(each['probabilities']))}" for each in answers)
    return Finding(list(zip(("with mark", "without"), texts, strict=True)))


def mark_counts(now: Situation) -> Finding:
    data = now.project.data
    if data.name not in (MARKED, UNMARKED):
        return Finding()
    marks = {name: has_mark(data.train)[data.train.y == i] for i, name in enumerate(data.classes)}
    return Finding([[f"{name}s", f"{of.sum()} of {len(of)}"] for name, of in marks.items()])


def erase_marks(project: Project) -> Project:
    if project.data.name != MARKED:
        return project
    return edits.resample(project, without_marks(project.data))
