"""The recurrent layer as it is drawn and written."""

from collections.abc import Iterator

from nnviz.engine.layers.recurrent import Recurrent
from nnviz.engine.network import Network
from nnviz.explain.layers.explainer import Explainer, Facts, Tile
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.names import Names
from nnviz.explain.symbols.quantities import Quantities
from nnviz.explain.symbols.terms import Formula, Line


class RecurrentExplainer(Explainer):
    kind = Recurrent
    operation = "recurrent"
    tile = Tile("Recurrent", "A layer for text", "U", "")

    @property
    def facts(self) -> Facts:
        return Facts(self.layer.name, self.layer.label, r"\mathrm{recurrent}")

    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        return (self.name,)

    def forward(self, q: Quantities) -> Iterator[Line]:
        yield from ()

    def backward(self, q: Quantities) -> Iterator[Line]:
        yield from ()
