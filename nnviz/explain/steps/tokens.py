"""The stages at both ends of a network for text: its tokens, and the loss over those scored."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from nnviz.data.inputs import Text
from nnviz.errors import counted
from nnviz.explain.formulas import equations, objective
from nnviz.explain.positions import neuron_of
from nnviz.explain.steps.walkthrough import most_points
from nnviz.explain.symbols.names import ENTRYWISE, RISK, derivative_by
from nnviz.explain.symbols.quantities import Quantities, equation
from nnviz.explain.symbols.terms import (
    Line,
    Term,
    equal,
    excerpt,
    formula,
    full_sum,
    line,
    number,
    prose,
    symbol,
    words,
)
from nnviz.explain.symbols.writing import most_entries

MOST_LISTED = 12


def inputs(q: Quantities, b: int) -> Iterator[Line]:
    text, x, y = cast(Text, q.project.data.input), q.x[q.row, : q.length], q.y[q.row, : q.length]
    about = "The token that follows each position, or −1 where the loss doesn't score it."
    target = q.by_position(symbol(r"\mathbf{y}", about), y[:, None])
    yield q.for_one_point(line(q.a(0).T.stated, "      ", target.T.stated))
    used = sorted({int(token) for token in (*x, *y) if token >= 0})
    key = ", ".join(
        "…" if i is None else f"{text.symbols[used[i]]}\u00a0is\u00a0{used[i]}"
        for i in excerpt(len(used), most=MOST_LISTED)
    )
    read = "".join(text.symbols[int(token)] for token in x)
    yield prose(f"The network reads “{read}”. A token is a character's number: {key}.")
    notes = [
        (text.is_lines, f"{text.symbols[0]} starts and ends a line."),
        (True, "From here on, each matrix has one row for each position."),
        (
            q.length < text.length,
            "Positions after the end don't count in the loss, and are left out.",
        ),
        (len(q.x) > 1, f"The batch has {counted(len(q.x), text.noun)}, and one is shown."),
        (
            len(q.x) == most_points(q.architecture),
            "A larger batch is cut to this size to save memory.",
        ),
    ]
    yield prose(" ".join(note for applies, note in notes if applies))


def loss(q: Quantities, b: int) -> Iterator[Line]:
    points, positions = np.nonzero(q.y >= 0)
    z = q.trace.z[-1].reshape(*q.y.shape, -1)[points, positions]
    right = q.y[points, positions].astype(int)
    losses = np.logaddexp.reduce(z, axis=1) - z[np.arange(len(z)), right]
    yield from equations.loss_definition(q.project, q.names)
    own = np.flatnonzero(points == q.row)
    for place in excerpt(len(own), int(np.abs(positions[own] - q.position).argmin())):
        if place is not None:
            t, token = int(positions[own[place]]), int(right[own[place]])
            neuron = neuron_of(q.architecture, b, t, token)
            p = number(q.trace.output[q.row, neuron.index - 1], neuron)
            name = Term(rf"\ell_{{{t + 1}}}")
            sides = formula("−ln ", q.names.output(neuron.index)), formula("−ln ", p)
            character = cast(Text, q.project.data.input).symbols[token]
            said = words(f"   for “{character}”")
            yield line(equal(name, *sides, number(losses[own[place]])), said)
    total = full_sum(losses, lambda i: number(losses[i]), most_entries())
    mean = words(f", the mean over {counted(len(losses), 'scored token')}, in nats.")
    yield line(RISK, " = (", total, f") / {len(losses):,} = ", number(q.trace.loss), mean)
    if q.project.settings.penalty:
        yield from objective.definition(q.project, q.trace.loss)


def last_delta(q: Quantities, b: int) -> Iterator[Line]:
    y, delta, count = q.y[q.row], q.delta(b), int((q.y >= 0).sum())
    hot = (y[:, None] == np.arange(q.architecture.output_shapes[b][-1])).astype(float)
    about = "The targets: each row has a 1 in the column of the token that follows."
    target = q.by_position(symbol("Y", about), hot, column=q.channel(b))
    error = "(", q.output(), " − ", target, f") / {count:,}"
    yield line(delta.name, " = ", derivative_by(q.names.z(b)))
    if (y[: q.length] >= 0).all():
        yield equation(delta, *error)
    else:
        about = "1 for a position that is scored, and 0 for any other."
        scored = q.by_position(symbol(r"\mathbf{m}", about), (y[:, None] >= 0).astype(float))
        yield equation(delta, scored, ENTRYWISE, *error)
    yield prose(
        "With cross-entropy, the derivative simplifies to output minus target. "
        f"The loss is a mean over {counted(count, 'scored token')}."
    )
