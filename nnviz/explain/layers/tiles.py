"""All that the palette can insert: each kind of layer, and the ready blocks."""

from nnviz.explain.layers import EXPLAINERS
from nnviz.explain.layers.explainer import Tile

_RESIDUAL = """<path d="M-22 5H-14M-7 5H-1M6 5H12M-19 5C-19-17 17-17 17 0M14.5 5H19.5M17 2.5V7.5"/>
<rect x="-14" y="-2" width="7" height="14" rx="2"/>
<rect x="-1" y="-2" width="7" height="14" rx="2"/>
<circle cx="17" cy="5" r="5"/>"""

_TRANSFORMER = """<rect x="-21" y="-11" width="42" height="22" rx="5"/>
<path d="M-15 6Q-8-13-1 6M-8 6Q-4.5-3-1 6M3 0H7"/>
<rect x="7" y="-6" width="8" height="12" rx="2"/>"""

TILES = {kind.name: explainer.tile for kind, explainer in EXPLAINERS.items()} | {
    "residual": Tile(
        "Residual", "Two layers with a skip over them, which learn what to add", "R", _RESIDUAL
    ),
    "transformer": Tile(
        "Transformer",
        "A block of seven layers: attention, then two dense layers, each part with a skip",
        "T",
        _TRANSFORMER,
    ),
}
"""By the name of the kind, or by that in `READY_BLOCKS`."""
