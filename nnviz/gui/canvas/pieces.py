"""The pieces that a network is built from: what dropping one does, and taking one away."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from PySide6.QtCore import QMimeData

from nnviz.data.builtin.catalog import DATA_SETS, load_data
from nnviz.data.dataset import Dataset
from nnviz.data.denoising import can_be_denoised
from nnviz.document import edits, surgery
from nnviz.document.project import Project, for_denoising
from nnviz.document.surgery.new_layers import usual_position, with_new_layer
from nnviz.document.surgery.ready_blocks import READY_BLOCKS, block_position, with_new_block
from nnviz.document.surgery.settings import check_activation
from nnviz.document.surgery.widths import unit_of
from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import shape_text
from nnviz.engine.budget import is_large
from nnviz.engine.layers import KINDS
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.sample import Sample
from nnviz.errors import InputError
from nnviz.explain.diagram.geometry import Diagram
from nnviz.explain.parts import (
    Channel,
    InputStage,
    Neuron,
    Part,
    Softmax,
    Weight,
    WeightMatrix,
    WholeLayer,
)
from nnviz.gui.canvas.lock import freezing
from nnviz.gui.state.workspace import Workspace

MIME_TYPE = "application/x-nnviz-piece"


class Piece(NamedTuple):
    kind: Literal["neuron", "layer", "features", "activation", "softmax", "data"]
    name: str = ""
    """Of the activation, the data set, a ready block, or the kind of a layer that isn't dense."""

    @property
    def fills_gap(self) -> bool:
        """Whether it goes between two layers. Sample takes the place of one."""
        return self.kind == "layer" and self.name != Sample.name

    def suits(self, data: Dataset) -> bool:
        """Whether it is offered for this data. A network for text always has its embedding."""
        is_text = data.input.is_text
        match self.kind:
            case "features":
                return data.input.takes_preprocessing
            case "softmax":
                return data.outputs > 1 and not is_text
            case "layer" if self.name in READY_BLOCKS:
                return is_text == READY_BLOCKS[self.name].needs_sequence
            case "layer":
                kind = KINDS[self.name or Layer.name]
                if kind.samples:
                    return data.target.reconstructs
                if kind.slides or kind.embeds:
                    return kind.slides and bool(data.input.image_shape)
                return not (kind.needs_whole_batch if is_text else kind.needs_sequence)
        return True


NEEDS = {
    Piece("layer", "conv"): ("Conv looks for patterns in pictures", "pictures", "mnist"),
    Piece("layer", "attention"): ("Attention compares the characters of a text", "text", "names"),
}
"""These are offered on any data: what each does, what it needs, and a data set that has that."""


def layer_piece(name: str) -> Piece:
    return Piece("layer", "" if name == Layer.name else name)


class PieceData(QMimeData):
    def __init__(self, piece: Piece) -> None:
        super().__init__()
        self.piece = piece
        self.setData(MIME_TYPE, piece.kind.encode())


def place_at(piece: Piece, diagram: Diagram, x: float) -> int:
    """The layer that a piece lands on. For a layer, the number that it gets; 0 is outside."""
    if piece.fills_gap:
        return diagram.gap_at(x) or 0
    return 0 if piece.kind == "data" else diagram.nearest_column(x).layer


def selected_layer(workspace: Workspace) -> int | None:
    part = workspace.selected
    if isinstance(part, Neuron | Channel | WholeLayer | Weight | WeightMatrix):
        return part.layer
    return None


def usual_place(piece: Piece, workspace: Workspace) -> int:
    """Where a piece goes when it is clicked: to the selected layer, or else the last hidden one."""
    architecture, layer = workspace.project.architecture, selected_layer(workspace)
    if piece.kind == "layer":
        if layer and isinstance(workspace.selected, Weight | WeightMatrix):
            layer -= 1
        if piece.name in READY_BLOCKS:
            return block_position(architecture, layer)
        return usual_position(architecture, piece.name or Layer.name, layer)
    if layer is None:
        trait = "has_activation" if piece.kind == "activation" else "mixes"
        hidden = enumerate(architecture.layers[:-1], 1)
        layer = max((b for b, each in hidden if getattr(each, trait)), default=0)
    return {"data": 0, "features": 0, "softmax": architecture.depth}.get(piece.kind, layer)


def preview(piece: Piece, place: int, project: Project) -> str:
    """Say what the drop would do, or raise the `InputError` that it would meet."""
    label, edit, outcome = _plan(piece, place, project)
    if edit and not outcome and not is_large(project.architecture):
        edit(project)
    return label


def drop(piece: Piece, workspace: Workspace, place: int | None = None) -> None:
    place = usual_place(piece, workspace) if place is None else place
    try:
        label, edit, outcome = _plan(piece, place, workspace.project)
    except InputError as error:
        if piece in NEEDS and not piece.suits(workspace.project.data):
            data = Piece("data", NEEDS[piece][2])
            use = _plan(data, 0, workspace.project).label
            workspace.offer(str(error), {use: partial(drop, data, workspace)})
        else:
            workspace.refuse(str(error))
        return
    if not edit:
        what = f"Loading {DATA_SETS[piece.name].title}"
        workspace.load(
            what, lambda _: load_data(piece.name), partial(workspace.edit, label, _with_data)
        )
        return
    follows = outcome and piece.name and piece.fills_gap and selected_layer(workspace) is not None
    last = place + (outcome.depth - workspace.project.architecture.depth - 1 if outcome else 0)
    if workspace.edit(label, edit, outcome=outcome) and follows:
        workspace.select(WholeLayer(last))  # So that the next one comes behind this one.


def freeze(workspace: Workspace, count: int) -> None:
    workspace.edit(freezing(count), partial(edits.change_settings, frozen=count))


class _Plan(NamedTuple):
    label: str
    edit: Callable[[Project], Project] | None = None
    """A data set has none yet, because it must be loaded first."""
    outcome: Architecture | None = None
    """Where it is known without making the edit."""


def _plan(piece: Piece, place: int, project: Project) -> _Plan:
    if piece in NEEDS and not piece.suits(project.data):
        does, needs, _ = NEEDS[piece]
        raise InputError(f"{does}, and this data has no {needs}.")
    match piece.kind:
        case "neuron":
            b = project.architecture.origin(place)
            noun = unit_of(project.architecture, b)[0]
            return _Plan(f"Add a {noun} to layer {b}", lambda p: surgery.add_neuron(p, b))
        case "layer" if place == 0 and piece.fills_gap:
            raise InputError("Drop a layer in a gap between the input and the output.")
        case "layer" if piece.name in READY_BLOCKS:
            outcome = with_new_block(project, place, piece.name)
            last = place + outcome.depth - project.architecture.depth - 1
            label = f"Insert a {READY_BLOCKS[piece.name].label.lower()} as layers {place} to {last}"
            return _Plan(label, lambda p: surgery.insert_block(p, place, piece.name), outcome)
        case "layer":
            return _new_layer(piece.name or Layer.name, place, project)
        case "activation" if place == 0:
            raise InputError("The input has no activation. Put it on a layer further right.")
        case "activation":
            check_activation(project.architecture.layers[place - 1])
            label = f"Use {ACTIVATIONS[piece.name].label} in layer {place}"
            return _Plan(label, lambda p: surgery.set_activation(p, place, piece.name))
        case "softmax" if place != project.architecture.depth:
            raise InputError("Softmax comes after the last layer. Drop it on the output.")
        case "softmax":
            return _Plan("Apply softmax to the output", lambda p: surgery.set_softmax(p, True))
        case "features" if place != 0:
            raise InputError("Drop polynomial features on the input, which is the first column.")
        case "features":
            n = project.preprocessing.degree + 1
            return _Plan(f"Use features of degree {n}", lambda p: surgery.set_degree(p, n))
    return _Plan(f"Use the {DATA_SETS[piece.name].title} data")


def _new_layer(kind: str, b: int, project: Project) -> _Plan:
    outcome = with_new_layer(project, b, kind)
    layer = outcome.layers[b - 1]
    label = f"Insert {layer.label.lower()} as layer {b}"
    if kind == Layer.name:
        label = f"Insert a new layer {b}"
    elif layer.samples:
        label = f"Make layer {b} a Sample layer"
    elif layer.span:
        label = skip_label(outcome.shortcuts[b].source, b - 1)
    elif outcome.depth > project.architecture.depth + 1:
        label += ", with a skip connection over it"
    elif layer.slides:
        label += f", giving {shape_text(outcome.output_shapes[b])}"
    elif layer.normalizes and layer.activation != "identity":
        label += f", before the {ACTIVATIONS[layer.activation].label}"
    return _Plan(label, lambda p: surgery.insert_layer(p, b, kind), outcome)


def skip_label(source: int, target: int) -> str:
    return (
        f"Add a skip connection from {f'layer {source}' if source else 'the input'} to layer "
        f"{target}"
    )


def _with_data(project: Project, data: Dataset) -> Project:
    stays_diffusion = project.data.target.denoises and can_be_denoised(data)
    project = edits.set_data(project, for_denoising(data) if stays_diffusion else data)
    widths = [each.width for each in project.architecture.layers[:-1] if isinstance(each, Layer)]
    if data.classifies_digits and widths and min(widths) < len(data.classes):
        return project.noting(
            "These hidden layers are narrow for ten digits. Click a width at the top of the "
            "canvas and type a larger one, such as 100."
        )
    return project.noting(*data.notes)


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
            what = "the skip connection" if b in architecture.shortcuts else f"layer {b}"
            what = "the Sample layer" if b in architecture.sampling else what
            return f"Remove {what}", lambda p: surgery.remove_layer(p, b)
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
