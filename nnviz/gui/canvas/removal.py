"""What deleting a part of the network means."""

from collections.abc import Callable

from nnviz.document import edits, surgery
from nnviz.document.project import Project
from nnviz.document.surgery.widths import unit_of
from nnviz.errors import InputError
from nnviz.explain.parts import Channel, InputStage, Neuron, Part, Softmax, Weight, WholeLayer


def removal(part: Part | None, project: Project) -> tuple[str, Callable[[Project], Project]]:
    """The edit, and its name. Where nothing can be removed, the edit raises the reason."""
    architecture = project.architecture
    match part:
        case Neuron(b, index) | Channel(b, index) if index:
            # A pixel goes with its map, and a map with the filter that made it.
            source = architecture.origin(b)
            noun, count = unit_of(architecture, source)
            if count == 1 and 0 < b == source < architecture.depth:
                return removal(WholeLayer(b), project)
            unit, where = (index - 1) % count + 1, f" of layer {source}" * (source != b)
            return f"Remove {noun} {unit}{where}", lambda p: surgery.remove_neuron(p, source, unit)
        case WholeLayer(b):
            return f"Remove layer {b}", lambda p: surgery.remove_layer(p, b)
        case Weight(b):
            return "Set the weight to 0", lambda p: edits.set_weights(p, b, part.cell, 0)
        case Softmax():
            return "Remove softmax", lambda p: surgery.set_softmax(p, False)
        case InputStage() if project.preprocessing.degree > 1:
            return "Remove the polynomial features", lambda p: surgery.set_degree(p, 1)
        case InputStage():
            return "Switch scaling off", lambda p: edits.set_scaling(p, False)
    return "Remove", _refuse


def _refuse(project: Project) -> Project:
    raise InputError("Select a neuron, a layer or a weight first. The constant 1 always stays.")
