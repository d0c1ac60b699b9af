"""The rules that an exercise states: the loss, the update, and what δ means."""

from collections.abc import Iterator

from nnviz.explain.formulas import equations, objective
from nnviz.explain.symbols.names import derivative_by
from nnviz.explain.symbols.quantities import Quantities
from nnviz.explain.symbols.terms import Line, Term, equal, given, line, words


def rules(q: Quantities) -> Iterator[Line]:
    project = q.project
    yield from equations.loss_definition(project, q.names)
    if project.settings.penalty:
        yield from objective.definition(project, None)
    yield from equations.update_rule(project, Term("W"))
    yield line(equations.rate_symbol(project), " = ", given(project.learning_rate))
    last = q.architecture.depth
    delta, z = q.names.delta(last, batch=q.batch), q.names.z(last, batch=q.batch)
    yield line(equal(delta, derivative_by(z)), words(", and so in every layer."))
