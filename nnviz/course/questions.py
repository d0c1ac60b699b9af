"""A task's questions: what the right answer is, and whether a given one is right."""

from msgspec.structs import replace

from nnviz.course.conditions import Verdict
from nnviz.course.places import Mistake
from nnviz.course.records import Quantity, Question
from nnviz.data.dataset import Split
from nnviz.data.numerals import read_number
from nnviz.document.project import Project
from nnviz.errors import InputError, brief, counted, listing
from nnviz.explain.numbers import number_text
from nnviz.explain.steps.walkthrough import Walkthrough

SHARE = 0.01
"""Of the right number: the tolerance, where a question sets none."""


def checked(question: Question) -> Question:
    """With its answer as one of its choices, or as a number."""
    answer, choices = question.answer, question.choices
    if question.written and (choices or answer is not None or question.tolerance is not None):
        raise Mistake("A written question has no answer, choices or tolerance.", "written")
    if len(choices) == 1 or len(set(choices)) < len(choices):
        raise Mistake("A question needs two or more choices that differ.", "choices")
    if answer is None or (isinstance(answer, Quantity) and not choices):
        return question
    text = f"{answer:g}" if isinstance(answer, float) else str(answer)
    if not choices:
        return replace(question, answer=read_number(str(answer), "An answer without choices"))
    for choice in sorted(choices, key=lambda choice: choice != text):
        if choice.strip().casefold() == text.strip().casefold():
            return replace(question, answer=choice)
    raise Mistake(f"The answer must be {listing([f'“{c}”' for c in choices])}.", "answer")


def value_of(quantity: Quantity, project: Project) -> float:
    """As Step through works it out."""
    layers, train = project.architecture.layers, project.data.train
    if quantity.of == "parameters":
        return project.architecture.parameters
    if not project.architecture.is_dense:
        raise InputError(f"“{quantity.of}” needs a network of dense layers.")
    b = len(layers) if quantity.of == "output" else quantity.layer
    _check(b, len(layers), "The network", "layer")
    sources, neurons = project.architecture.shapes[b - 1]
    _check(quantity.neuron, neurons, f"Layer {b}", "neuron")
    _check(quantity.source, sources - 1, f"Layer {b}", "input")
    _check(quantity.point, len(train), "The data", "training point")
    row = slice(quantity.point - 1, quantity.point)
    walk = Walkthrough.of(project, Split(train.rows(row), train.y[row]), 0)
    trace, j = walk.trace, quantity.neuron - 1
    if quantity.of == "gradient":
        return float(walk.gradients[b - 1][quantity.source, j])
    if quantity.of in ("weight", "updated_weight"):
        if (owner := project if quantity.of == "weight" else walk.updated) is None:
            raise InputError("The update overflows.")
        return float(owner.network.weights[b - 1][quantity.source, j])
    if quantity.of == "loss":
        return float(trace.loss)
    rows = trace.output if quantity.of == "output" else getattr(trace, quantity.of)[b - 1]
    return float(rows[0, j])


def _check(wanted: int, count: int, owner: str, noun: str) -> None:
    if wanted > count:
        raise InputError(f"{owner} has {counted(count, noun)}, so there is no {noun} {wanted}.")


def right_answer(question: Question, start: Project | None) -> str | float | None:
    if not isinstance(question.answer, Quantity):
        return question.answer
    assert start
    return value_of(question.answer, start)


def judge(question: Question, right: str | float, given: str) -> Verdict:
    if isinstance(right, str):
        is_right, text = given == right, f"“{right}”"
    else:
        is_count = isinstance(right, int) or (right % 1 == 0 and abs(right) > 1)
        usual = 0 if is_count else SHARE * abs(right)
        tolerance = usual if question.tolerance is None else question.tolerance
        text = f"{right:,.0f}" if is_count else number_text(right, 4)
        try:
            is_right = abs(read_number(given, "An answer") - right) <= tolerance + 1e-12
        except InputError:
            is_right = False
    given = brief(given, 200)
    if is_right:
        return Verdict(True, f"“{given}” is right")
    return Verdict(False, f"{f'you said “{given}”' if given else 'no answer'}; it is {text}")
