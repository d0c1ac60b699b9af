"""How strongly a network supports one answer, and how that changes with the input."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix, Vector, as_rows
from nnviz.engine.losses import gives_probabilities
from nnviz.engine.propagation import Propagation, Propagations
from nnviz.errors import InputError, whole_number


def one_row(project: Project, x: ArrayLike) -> Matrix:
    rows = as_rows(x, project.data.inputs, "x")
    if len(rows) != 1:
        raise InputError(f"x must be one data point, but it has {len(rows):,} rows.")
    return rows


def precision(project: Project) -> np.dtype[np.floating[Any]]:
    """Pictures take the network's own, which is quicker."""
    is_table = project.data.input.takes_preprocessing
    return np.dtype(np.float64) if is_table else project.network.theta.dtype


def finite(values: Matrix) -> Matrix:
    if not np.isfinite(values).all():
        raise InputError("The network's output overflows: its weights or this input are too large.")
    return values


@dataclass(frozen=True, eq=False)
class Support:
    """The log odds of a class, log p − log (1 − p), or else an output in the user's units.

    Unlike p, the log odds still move when p rounds to 0 or 1. Rows are in the user's units.
    """

    project: Project
    target: int

    @classmethod
    def of(cls, project: Project, x: Matrix, target: int | None) -> Self:
        """By default for the class that x is given, or for the first output."""
        has_classes = bool(project.data.classes) or _has_odds(project)
        count = max(project.architecture.outputs, 2 if has_classes else 1)
        if target is not None:
            what = "a class's index" if has_classes else "an output's index"
            return cls(project, whole_number(target, f"The target, {what},", 0, count - 1))
        f = project.predict(x)[0] if has_classes else np.zeros(1)
        return cls(project, int(f.argmax() if len(f) > 1 else f[0] > 0.5))

    @cached_property
    def _passes(self) -> Propagations:
        return Propagations(self.project.architecture, precision(self.project))

    @np.errstate(all="ignore")
    def at(self, rows: Matrix) -> Vector:
        return self._forward(self._passes[len(rows)], rows)[0]

    @np.errstate(all="ignore")
    def traced(self, rows: Matrix) -> tuple[Vector, Matrix, Propagation]:
        """The support, its gradient for each row, and the pass that holds every a and δ."""
        project = self.project
        run = Propagation(project.architecture, len(rows), precision(project))
        values, slope = self._forward(run, rows)
        return values, input_slopes(project, run, rows, slope), run

    def output(self, rows: Matrix) -> tuple[Vector, Matrix]:
        """log p, or else the output, and its gradient for each row."""
        values, slopes, _ = self.traced(rows)
        if not _has_odds(self.project):
            return values, slopes
        # ∂ log p = (1 − p) ∂ log odds, and 1 − p is found without subtracting.
        return -np.logaddexp(0, -values), np.exp(-np.logaddexp(0, values))[:, None] * slopes

    def _forward(self, run: Propagation, rows: Matrix) -> tuple[Vector, Matrix]:
        """The support, and its slope by z⁽ᴮ⁾."""
        project, network, preprocessing = (
            self.project,
            self.project.network,
            self.project.preprocessing,
        )
        run.forward(network.weights, network.statistics, preprocessing.inputs(rows))
        z, a = (finite(each[-1].astype(np.float64)) for each in (run.z, run.a))
        own = np.arange(z.shape[1]) == self.target
        if project.architecture.softmax:
            others = np.where(own, -np.inf, z)
            rest = np.logaddexp.reduce(others, axis=1, keepdims=True)
            return (z - rest)[:, self.target], own - np.exp(others - rest)
        has_odds = _has_odds(project)
        one_for_two = z.shape[1] == 1 and (has_odds or bool(project.data.classes))
        mix = np.array([2.0 * self.target - 1]) if one_for_two else own.astype(np.float64)
        if has_odds:
            return z @ mix, np.broadcast_to(mix, z.shape)
        unit = preprocessing.target_scaling.deviation if preprocessing.target_scaling else 1
        slope = mix * unit * project.architecture.activations[-1].derivative(z, a)
        return finite(preprocessing.outputs(a)) @ mix, slope


def input_slopes(project: Project, run: Propagation, rows: Matrix, slope: Matrix) -> Matrix:
    """Carry a slope by the last z of a forward pass back to its rows, in the user's units."""
    by_input = np.empty((len(rows), project.architecture.widths[0]), run.z[-1].dtype, order="F")
    run.backward(project.network.weights, slope, 1, (), by_input)
    return finite(project.preprocessing.slopes(rows, by_input))


def _has_odds(project: Project) -> bool:
    return gives_probabilities(project.architecture) and not project.preprocessing.target_scaling
