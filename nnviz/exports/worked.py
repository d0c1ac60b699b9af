"""One update as a worked solution, or as an exercise with blanks and its key."""

from collections.abc import Iterator
from dataclasses import dataclass

from nnviz.document.evaluation import check_has_data
from nnviz.document.project import Project
from nnviz.errors import InputError
from nnviz.explain.formulas import objective
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.layers import explainer_of
from nnviz.explain.parts import Part, Weight, focus_of
from nnviz.explain.patches import has_maps
from nnviz.explain.steps.rules import rules
from nnviz.explain.steps.stages import quantities_of, stage_lines
from nnviz.explain.steps.walkthrough import Stage, Walkthrough, needs_batch, next_batch, stages
from nnviz.explain.symbols.names import RISK
from nnviz.explain.symbols.quantities import Quantities, Quantity, written_out
from nnviz.explain.symbols.terms import Line, Table, Term, line, title
from nnviz.exports.latex import MOST_CELLS, sheet_of, typeset

_BLANK = Term(r"\boxed{\phantom{-0.000}}")


@dataclass(frozen=True)
class Working:
    """What Step through shows: its points, and the weight and the point that are worked out."""

    walk: Walkthrough
    focus: Weight
    row: int = 0
    selected: Part | None = None
    position: int | None = None

    @classmethod
    def of(cls, project: Project) -> "Working":
        check_has_data(project)
        rows, seen = next_batch(project)
        train = project.data.train
        points = (
            train.picked(rows)
            if needs_batch(project.architecture, project.settings.frozen)
            else train.first(1)
        )
        return cls(Walkthrough.of(project, points, seen), focus_of(None, project.architecture))

    def quantities(self, notation: Notation) -> Quantities:
        return quantities_of(
            self.walk, notation, self.focus, self.row, self.selected, self.position
        )


def solution(working: Working, notation: Notation) -> str:
    q = working.quantities(notation)
    body = typeset([*sheet_of(q.project, notation).givens(), *_steps(q)])
    return f"\\section*{{One update, worked out}}\n\n{body}"


def exercise(working: Working, notation: Notation) -> str:
    project, q = working.walk.project, working.quantities(notation)
    architecture = project.architecture
    sides = map(max, (*architecture.shapes, *architecture.output_shapes))
    if max(len(q.x), *sides, architecture.depth) > MOST_CELLS:
        raise InputError(
            "An exercise has to print every weight and point, and this one has too many. "
            "Make the network or the batch smaller, or export the worked solution."
        )
    first, *later = stages(project.architecture, project.settings.frozen)
    lines = [*sheet_of(project, notation).givens(), title("The points and the rules")]
    lines += [*stage_lines(first, q), *rules(q), title("Fill in the blanks")]
    for stage in later:
        if stage.kind == "z" and architecture.layers[stage.layer - 1].drops:
            lines += stage_lines(stage, q)  # Its mask can't be worked out.
        else:
            lines += _asked(stage, q)
    return (
        "\\newif\\ifkey\\keytrue % Write \\keyfalse for the students' copy.\n\n"
        f"\\section*{{One update, by hand}}\n\n{typeset(lines)}\n"
        f"\\ifkey\n\\newpage\n\\section*{{Key}}\n\n{typeset(_steps(q))}\\fi\n"
    )


def _steps(q: Quantities) -> Iterator[Line]:
    for stage in stages(q.architecture, q.project.settings.frozen):
        yield title(stage.title)
        yield from stage_lines(stage, q)


def _asked(stage: Stage, q: Quantities) -> Iterator[Line]:
    b = stage.layer
    if stage.kind == "z":
        yield from (each.stated for each in explainer_of(q.architecture, b).drawn(q))
    if stage.kind in ("z", "a", "delta"):
        if stage.kind == "a" and q.names.is_z(b):
            return
        channels = q.channels(b) if has_maps(q.architecture, b) else [None]
        yield from (_blanked(getattr(q, stage.kind)(b, channel)) for channel in channels)
    elif stage.kind == "softmax":
        yield _blanked(q.output())
    elif stage.kind == "loss":
        yield line(RISK, " = ", _BLANK)
    elif stage.kind == "gradient":
        yield from map(_blanked, q.gradient(b, objective.objective(q.project)))
    elif stage.kind != "update":
        yield from map(_blanked, explainer_of(q.architecture, b).inner_results(q, stage.kind))
    elif q.project.settings.optimizer == "sgd" or not q.project.checkpoint.updates:
        for b in (b for b in q.architecture.weighted if b > q.project.settings.frozen):
            yield tuple(map(_blank, written_out(q.names, q.W(b), q.weight(b), " ← ", MOST_CELLS)))


def _blanked(quantity: Quantity) -> Line:
    return line(quantity.name, " = ", _blank(quantity.numbers))


def _blank(item: Term | Table) -> Term | Table:
    if isinstance(item, Term):
        return item
    rows = (tuple(cell if cell.source in "⋯⋮⋱" else _BLANK for cell in row) for row in item.cells)
    return Table(tuple(rows))
