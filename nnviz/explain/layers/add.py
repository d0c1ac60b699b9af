"""A skip connection as it is written."""

from collections.abc import Iterator

from nnviz.engine.layers.add import Add
from nnviz.engine.network import Network
from nnviz.explain.layers.explainer import Explainer, Facts, Tile
from nnviz.explain.parts import Neuron
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.names import Names
from nnviz.explain.symbols.quantities import Quantities
from nnviz.explain.symbols.terms import Formula, Line, formula, number, prose

_ART = '<path d="M-24 6H12M-18 6C-18-16 18-16 18 0M15 6H21M18 3V9"/><circle cx="18" cy="6" r="6"/>'


class Adding(Explainer):
    layer: Add
    kind = Add
    tile = Tile("Skip", "Adds the values of an earlier layer", "K", _ART)
    operation = "sum"

    @property
    def facts(self) -> Facts:
        source = self.architecture.shortcuts[self.b].source
        summary = self._with_activation(f"{self.layer.label} from layer {source}")
        return Facts("add", summary, r"\mathrm{add}")

    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        return formula(number(reading.z[self.b][j - 1], Neuron(self.b, j)))

    def forward(self, q: Quantities) -> Iterator[Line]:
        yield prose(f"{self.facts.summary}.")

    def backward(self, q: Quantities) -> Iterator[Line]:
        yield prose("δ goes back both ways: to the layer before, and along the skip.")
