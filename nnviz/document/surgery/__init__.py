"""Edits to the architecture that keep what the network has learned, where that has a meaning.

A network that still has its seed's starting weights gets those of the new architecture instead.
Each is a pure function from project to project, whose `note` names any layers that start afresh.
Layers count from 1, and so do their neurons and filters.
"""

from nnviz.document.surgery.insertion import insert_layer
from nnviz.document.surgery.ready_blocks import insert_block
from nnviz.document.surgery.rearranging import move_layer, remove_layer, remove_layers
from nnviz.document.surgery.settings import set_activation, set_layer, set_softmax
from nnviz.document.surgery.skips import add_skip
from nnviz.document.surgery.widths import (
    add_neuron,
    is_resizable,
    remove_neuron,
    set_degree,
    set_width,
)

__all__ = [
    "add_neuron",
    "add_skip",
    "insert_block",
    "insert_layer",
    "is_resizable",
    "move_layer",
    "remove_layer",
    "remove_layers",
    "remove_neuron",
    "set_activation",
    "set_degree",
    "set_layer",
    "set_softmax",
    "set_width",
]
