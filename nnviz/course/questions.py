"""A task's questions: what the right answer is, and whether a given one is right."""

from math import ceil, floor, log10

import numpy as np
from msgspec.structs import replace

from nnviz.course.conditions import Verdict
from nnviz.course.hand_in import VERSION
from nnviz.course.places import Mistake
from nnviz.course.records import Quantity, Question
from nnviz.data.numerals import read_number
from nnviz.data.split import Split
from nnviz.document.project import Project
from nnviz.errors import InputError, brief, counted, listing
from nnviz.explain.numbers import number_text
from nnviz.explain.steps.walkthrough import Walkthrough, needs_batch

SHARE = 0.01
"""Of the right number: the tolerance, where a question sets none."""
SHARE_OF_UPDATE = 0.1
"""Of a weight's change: the most that the tolerance is for its updated value."""
DIGITS = 3
MOST_WRITTEN = 2000
"""The characters of a written answer."""


def checked(question: Question) -> Question:
    """With its answer as one of its choices, or as a number."""
    answer, choices = question.answer, question.choices
    if question.written and (choices or answer is not None or question.tolerance is not None):
        raise Mistake("A written question has no answer, choices or tolerance.", "written")
    if question.digits and (question.written or choices or question.tolerance is not None):
        raise Mistake("Only a number without a tolerance can have digits.", "digits")
    if question.point > 1 and isinstance(answer, Quantity):
        raise Mistake("The point belongs inside the answer's braces.", "point")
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
    b = len(layers) if quantity.of == "output" else quantity.layer
    _check(b, len(layers), "The network", "layer")
    inputs, neurons = places_in(project, quantity.of, b)
    if not neurons:
        raise InputError(f"Layer {b} has no weights.")
    _check(quantity.neuron, neurons, f"Layer {b}", "neuron")
    _check(quantity.source, inputs, f"Layer {b}", "input")
    if quantity.of == "weight":
        return float(project.network.weights[b - 1][quantity.source, quantity.neuron - 1])
    if needs_batch(project.architecture, project.settings.frozen):
        raise InputError(
            f"With this batch normalization, “{quantity.of}” depends on the whole batch, not on "
            "one point. Ask for a weight, or type the number."
        )
    _check(quantity.point, len(train), "The data", "training point")
    row = slice(quantity.point - 1, quantity.point)
    walk = Walkthrough.of(project, Split(train.rows(row), train.y[row]), 0)
    trace, j = walk.trace, quantity.neuron - 1
    if quantity.of == "gradient":
        return float(walk.gradients[b - 1][quantity.source, j])
    if quantity.of == "updated_weight":
        if (owner := walk.updated) is None:
            raise InputError("The update overflows.")
        return float(owner.network.weights[b - 1][quantity.source, j])
    if quantity.of == "loss":
        return float(trace.loss)
    rows = trace.output if quantity.of == "output" else getattr(trace, quantity.of)[b - 1]
    return float(rows[0, j])


def places_in(project: Project, of: str, b: int) -> tuple[int, int]:
    """The last `source` and `neuron` of layer b. A weight's neuron is its filter or channel."""
    rows, columns = project.architecture.shapes[b - 1]
    is_weight = of in ("weight", "gradient", "updated_weight")
    return max(rows - 1, 0), columns if is_weight else project.architecture.widths[b]


def _check(wanted: int, count: int, owner: str, noun: str) -> None:
    if wanted > count:
        raise InputError(f"{owner} has {counted(count, noun)}, so there is no {noun} {wanted}.")


def right_answer(question: Question, start: Project | None) -> str | float | None:
    if not isinstance(question.answer, Quantity):
        return question.answer
    assert start
    return value_of(question.answer, start)


def for_students(question: Question) -> Question:
    """Without its answer, but with what it takes to tell the digits.

    Those of an updated weight depend on the student's own start, so it stays said which weight.
    """
    question = replace(question, why="")
    if _is_update(question) and question.tolerance is None:
        return question
    return replace(question, answer=None, digits=_least_digits(question), point=point_of(question))


def point_of(question: Question) -> int:
    return question.answer.point if isinstance(question.answer, Quantity) else question.point


def precision_text(question: Question, start: Project | None) -> str:
    """How exact a number has to be. Empty for a count, and for what isn't a number."""
    if tolerance := question.tolerance:
        places = ceil(-log10(2 * tolerance) - 1e-9)
        return f"Give at least {counted(places, 'decimal place')}." if places > 0 else ""
    digits = _digits(question, start)
    return f"Give at least {counted(digits, 'significant digit')}." if digits else ""


def judge(question: Question, start: Project | None, given: str, version: int = VERSION) -> Verdict:
    """`version` is that of the student's answers."""
    right = right_answer(question, start)
    assert right is not None
    if isinstance(right, str):
        is_right, text = given == right, f"“{right}”"
    else:
        digits = _digits(question, start)
        is_count = _is_count(right) and not digits
        text = f"{right:,.0f}" if is_count else number_text(right, max(digits or 0, 4))
        try:
            is_right = _is_near(read_number(given, "An answer"), right, question, start, version)
        except InputError:
            is_right = False
    given = brief(given, 200)
    if is_right:
        return Verdict(True, f"“{given}” is right")
    return Verdict(
        False,
        f"{f'the answer given is “{given}”' if given else 'no answer'}; the right answer is {text}",
    )


def _is_near(
    number: float, right: float, question: Question, start: Project | None, version: int
) -> bool:
    error, digits = abs(number - right) - 1e-12, _digits(question, start)
    if question.tolerance is not None:
        return error <= question.tolerance
    if not digits:
        return error <= (0 if _is_count(right) else SHARE * abs(right))
    # Release 0.2 didn't ask for digits, so its students can't be held to more than the usual.
    if error <= _last_place(right, digits if version > 1 else min(digits, DIGITS)) / 2:
        return True
    if error > SHARE * abs(right):
        return False
    if not (change := _change(question, start)):
        return True
    if version > 1:
        return error <= SHARE_OF_UPDATE * abs(change)
    return abs(number - (right - change)) > SHARE_OF_UPDATE * abs(change)


def _is_count(right: float) -> bool:
    return isinstance(right, int) or (right % 1 == 0 and abs(right) > 1)


def _is_update(question: Question) -> bool:
    return isinstance(question.answer, Quantity) and question.answer.of == "updated_weight"


def _change(question: Question, start: Project | None) -> float:
    """By how much the update moves the weight that is asked for. 0 for other questions."""
    if not _is_update(question):
        return 0
    assert start
    assert isinstance(question.answer, Quantity)
    before = replace(question.answer, of="weight")
    return value_of(question.answer, start) - value_of(before, start)


def _least_digits(question: Question) -> int | None:
    answer = question.answer
    is_rounded = isinstance(answer, Quantity) and answer.of != "parameters"
    return question.digits or (DIGITS if is_rounded and question.tolerance is None else None)


def _digits(question: Question, start: Project | None) -> int | None:
    """For an updated weight, enough to show its change, as far as the network holds that many."""
    digits = _least_digits(question)
    if digits and (change := _change(question, start)):
        assert start
        assert isinstance(question.answer, Quantity)
        right, most = (
            value_of(question.answer, start),
            np.finfo(start.network.theta.dtype).precision,
        )
        while digits < most and _last_place(right, digits) > SHARE_OF_UPDATE * abs(change):
            digits += 1
    return digits


def _last_place(number: float, digits: int) -> float:
    """What 1 in the last of these significant digits is worth."""
    return 10.0 ** (floor(log10(abs(number))) + 1 - digits) if 0 < abs(number) < np.inf else 0
