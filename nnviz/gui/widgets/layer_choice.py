"""A drop-down list for a panel that has no room for all of a deep network's layers."""

from collections.abc import Callable, Sequence

from nnviz.gui.widgets.card import KeptChoice

FEW = 8


class LayerChoice(KeptChoice):
    def __init__(self, changed: Callable[[], object]) -> None:
        super().__init__("Which layer is shown", 0, changed)

    def of(self, layers: Sequence[int]) -> list[int]:
        """Offer these, unless they are few, and return those that are chosen."""
        offered = layers if len(layers) > FEW else ()
        chosen = self.among({0: "Overview"} | {b: f"Layer {b}" for b in offered})
        self.setVisible(bool(offered))
        return [chosen] if chosen else list(layers)
