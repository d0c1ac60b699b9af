"""Where a new layer of each kind usually goes, and the network with it."""

from collections.abc import Iterable, Sequence

from nnviz.document.project import Project, input_shape
from nnviz.document.surgery.codes import code_position, with_drawn_code
from nnviz.document.surgery.learned import architecture_with
from nnviz.document.surgery.spans import inserted, is_source
from nnviz.document.surgery.text_layers import usual_text_position, with_text_layer
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers import KINDS, AnyLayer
from nnviz.engine.layers.add import Add
from nnviz.engine.layers.convolution import Conv
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.kind import Gap
from nnviz.errors import InputError, look_up


def usual_position(architecture: Architecture, kind: str, after: int | None = None) -> int:
    """The number that a new layer gets. It follows layer `after`, or comes as near as it can."""
    layers, depth = architecture.layers, architecture.depth
    if KINDS[kind].samples:
        return code_position(architecture)
    if architecture.reads_sequences:
        usual = usual_text_position(architecture, KINDS[kind])
        return usual if after is None else min(max(after + 1, 2), depth)
    maps_end = max((b for b, layer in enumerate(layers, 1) if layer.slides), default=0)
    maps_end += bool(maps_end) and layers[maps_end].normalizes
    position = depth if after is None else min(after + 1, depth)
    while maps_end and (layers[maps_end].span or architecture.is_skipped(maps_end)):
        maps_end += 1
    if KINDS[kind] is Layer:
        return max(position, maps_end + 1)
    if KINDS[kind].slides:
        return min(position, maps_end + 1)
    if after is not None or kind == Add.name:
        return position
    # The others go behind the last hidden layer that has none of them yet.
    for b in range(depth - 1, 0, -1):
        following = layers[b : architecture.reader(b) - 1]
        if architecture.is_skipped(b):
            break
        if layers[b - 1].mixes and not any(each.name == kind for each in following):
            return b + 1 + (len(following) if KINDS[kind].drops else 0)
    return position


def with_new_layer(project: Project, position: int, kind: str) -> Architecture:
    """It takes no time, and raises the reason if no layer of that kind can stand there.

    Where one skip ends and the next one starts, it stands between the two.
    """
    old, new = project.architecture, look_up(KINDS, kind, "kind of layer")
    if new.samples:
        return with_drawn_code(project, position)
    later = [b for b in range(position, old.depth) if old.layers[b - 1].slides]
    if new is Layer and later:
        raise InputError(
            f"A dense layer gives a plain list of numbers, and layer {later[-1]} needs a picture "
            "to slide over. Put it further right."
        )
    before = old.output_shapes[position - 1]
    if position == 1:
        before = input_shape(project.data, project.preprocessing.degree)
    following, errors = old.layers[old.reader(position - 1) - 1], []
    gap = Gap(before, position == 1, usual_activation(old.layers, position), following)
    if old.reads_sequences:
        return with_text_layer(project, position, new, gap)
    if new.needs_sequence or new.embeds:
        raise InputError(f"{new.label} is for text, such as the Names data.")
    for layer in _suited(new, gap, old, position):
        layers, takes_over = list(old.layers), takes_activation(old.layers, position, layer)
        if takes_over:
            layer = layer.changed(activation=layers[position - 2].activation)
            layers[position - 2] = layers[position - 2].changed(activation="identity")
        before_skips = takes_over or bool(layer.span) or position - 1 in old.shortcuts
        layers = inserted(layers, position, [layer], before_skips)
        try:
            return architecture_with(project, layers)
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _suited(kind: type[AnyLayer], gap: Gap, old: Architecture, b: int) -> Iterable[AnyLayer]:
    """Where its values go on through a skip, no later layer can make up for what it changes.

    So there it keeps their shape, and has an activation that leaves them as they are.
    """
    ahead = range(b, old.reader(b - 1))
    forks = any(i in old.shortcuts or is_source(old, i) for i in ahead)
    if not (kind.mixes and (forks or (b - 1 in old.shortcuts and is_source(old, b - 1)))):
        return kind.suited_to(gap)
    activations = (each.activation for each in reversed(old.layers[: b - 1]) if each.has_activation)
    h = "relu" if next(activations, "") == "relu" else "identity"
    if kind is Conv:
        return [Conv(gap.before[-1], 3, h, padding=1)]
    return kind.suited_to(gap._replace(activation=h))


def takes_activation(layers: Sequence[AnyLayer], position: int, new: AnyLayer) -> bool:
    """A normalization goes between the z of the layer before it and that layer's h."""
    has_z = position > 1 and layers[position - 2].mixes and not layers[position - 2].samples
    return new.normalizes and has_z and not layers[0].embeds


def usual_activation(layers: Sequence[AnyLayer], position: int) -> str:
    """That of the hidden layer before, or else of the first one."""
    passes_z = [layer.normalizes or layer.span for layer in layers]
    known = {
        b: layer.activation
        for b, layer in enumerate(layers[:-1], 1)
        if layer.has_activation
        and (layer.activation != "identity" or (layer.mixes and not passes_z[b]))
    }
    earlier = [name for b, name in known.items() if b < position]
    return earlier[-1] if earlier else next(iter(known.values()), "relu")
