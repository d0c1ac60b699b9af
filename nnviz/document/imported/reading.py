"""A project from an ONNX file. It has points that stand in for data, until it is given some."""

from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from google.protobuf.message import DecodeError
from onnx.shape_inference import InferenceError

from nnviz.data.builtin import catalog
from nnviz.data.dataset import Dataset, Provenance
from nnviz.data.denoising import denoising
from nnviz.data.inputs import Digits, Input, InputColumn, Numbers, Pictures
from nnviz.data.preprocessing import Pixels, Preprocessing
from nnviz.data.split import Split, as_values
from nnviz.data.targets import Classes, Noise, Reconstruction, Values
from nnviz.document.imported import language_models, pixels
from nnviz.document.imported.graph import FAILURES, Graph, read_model
from nnviz.document.imported.operators import Walk
from nnviz.document.project import Project, fitting_batch_size, loss_for_imported
from nnviz.document.translations.chain import Chain
from nnviz.engine.layers.kind import Maps, Shape
from nnviz.engine.losses import gives_probabilities
from nnviz.engine.network import Network
from nnviz.engine.settings import Settings
from nnviz.engine.trainer import Checkpoint
from nnviz.errors import InputError

POINTS = 10
Pair = tuple[float, float]
MADE_UP = "Imported without data: the points are only examples. Drop your data here to train."


def read_onnx(path: Path, pixel_range: str | None = None) -> Project:
    chosen = None if pixel_range is None else pixels.range_name(pixel_range)
    try:
        with np.errstate(all="ignore"):
            return _project(path, chosen)
    except InputError as error:
        reason = str(error).removeprefix(f"{path} can't be read: ")
    except InferenceError:
        reason = "The shapes of its tensors don't fit each other."
    except (DecodeError, *FAILURES):
        reason = "It is damaged, or it is not an ONNX model."
    raise InputError(f"{path} can't be opened. {reason}")


def _project(path: Path, chosen: str | None) -> Project:
    model = read_model(path)
    if language_models.is_own(model):
        if chosen:
            raise InputError("It takes text, not pictures, so you can't choose a pixel range.")
        network, data = language_models.read(model, path.parent)
        return _imported(network, replace(data, name=path.stem, notes=(MADE_UP,)), Preprocessing())
    language_models.refuse_others(model)
    graph = Graph(model, path)
    walk = Walk(graph)
    chain = walk.chain
    network = chain.network(walk.order, graph.dtype)
    notes = [MADE_UP]
    if walk.is_logarithm:
        notes.append("The model's outputs were log probabilities. nnviz shows the probabilities.")
    notes += [*graph.notes, *chain.notes]
    shape, pictures = chain.inputs, None
    if isinstance(shape, Maps):
        pictures, told = _pixels(graph, chain, network, chosen)
        network, notes = pixels.taking(network, shape, pictures), notes + told
        if network.architecture.depth > len(chain.links):
            notes.insert(1, "Layer 1 was added, to prepare the picture.")
        shape = Digits().shape if pictures.border else shape
    elif chosen:
        raise InputError("It takes numbers, not pictures, so you can't choose a pixel range.")
    preprocessing = Preprocessing(chain.input_scaling, chain.target_scaling, chain.degree, pictures)
    if _listed(graph, "SPREAD", Pair, None):
        data = _noisy_stand_in(graph, prod(shape), network)
    else:
        data = _stand_in(graph, shape, network, preprocessing)
    return _imported(network, replace(data, name=path.stem, notes=tuple(notes)), preprocessing)


def _imported(network: Network, data: Dataset, preprocessing: Preprocessing) -> Project:
    loss = loss_for_imported(network.architecture, data)
    settings = Settings(loss=loss, optimizer="adam", learning_rate=0.001, batch_size=32, seed=0)
    settings = fitting_batch_size(network.architecture, settings, POINTS)
    return Project(data, preprocessing, settings, Checkpoint(network))


def _pixels(
    graph: Graph, chain: Chain, network: Network, chosen: str | None
) -> tuple[Pixels, list[str]]:
    """The pictures that the network expects, and notes that say how that is known."""
    if graph.is_own:
        return Pixels(chosen or "0..1"), [pixels.pixels_note(chosen or "0..1")]
    found = pixels.trials(network, chain.inputs)
    border = pixels.BORDERS[chain.inputs] if found and pixels.can_lose_border(network) else 0
    if chosen:
        name, reason = chosen, ""
    elif graph.takes_bytes or chain.takes_bytes:
        name, reason = "0..255", ", because it scales them itself"
    elif found:
        name = pixels.best_range(found)
        reason = f", which worked best on sample digits ({found[name].accuracy:.0%} right)"
    else:
        name, reason = "0..1", ". If it was trained on another range, choose that one"
    notes = ["Digits are padded to 32 × 32."] if border else []
    return Pixels(name, border), [*notes, pixels.pixels_note(name, reason)]


def _listed(graph: Graph, key: str, kind: Any, otherwise: Any) -> Any:
    """One of the lists that nnviz's own export carries."""
    text = graph.properties.get(key)
    return otherwise if text is None else msgspec.json.decode(text, type=kind)


def _stand_in(graph: Graph, shape: Shape, network: Network, stage: Preprocessing) -> Dataset:
    """Digits keep their labels. Any other point's target is the network's own answer."""
    input, random = _input(graph, shape), np.random.default_rng(0)
    if isinstance(input, Digits):
        digits = catalog.load_data("mnist", size=POINTS).train
        x = digits.stored
    elif isinstance(input, Pictures):
        x = random.integers(0, 256, (POINTS, input.size), np.uint8)
    else:
        x = random.normal(size=(POINTS, input.size)).round(1)
        x = stage.input_scaling.undo(x) if stage.input_scaling else x
    outputs = network.architecture.outputs
    count = 0 if outputs == 2 else max(outputs, 2)  # Two classes have one output in nnviz.
    is_scored = isinstance(input, Pictures) and 2 < outputs < input.size
    classes = _listed(graph, "CLASSES", tuple[str, ...], graph.labels)
    if len(classes) != count:
        is_classifier = is_scored or gives_probabilities(network.architecture)
        has_classes = is_classifier and not stage.target_scaling
        classes = tuple(map(str, range(count))) if has_classes else ()
    name = _listed(graph, "TARGET", str, "y")
    target = Classes(classes, name) if classes else Values(outputs, name)
    f = stage.outputs(network(stage.inputs(as_values(x)))).astype(float)
    points = Split(x, digits.labels if pixels.reads_digits(input, classes) else target.answered(f))
    data = Dataset("", input, target, points, points, provenance=Provenance.STAND_IN)
    is_autoencoder = network.architecture.sampling and name == Reconstruction.name
    return data.reconstructing() if is_autoencoder and outputs == input.size else data


def _noisy_stand_in(graph: Graph, inputs: int, network: Network) -> Dataset:
    """For a network that nnviz trained by diffusion. Its last input is the time."""
    center, spread = (_listed(graph, key, Pair, (0, 0)) for key in ("CENTER", "SPREAD"))
    fits = (inputs, network.architecture.outputs) == (3, 2)
    if not (fits and min(spread) > 0):
        raise InputError("Its metadata are those of a diffusion model, but don't fit it.")
    noise = Noise(labels=Values(), center=center, spread=spread)
    # New points are kept near the box around the data, so the made-up ones span the same box.
    low, high = _listed(graph, "CORNERS", tuple[Pair, Pair], (center, center))
    x = np.linspace(low, high, POINTS)
    points, input = Split(x, np.zeros((POINTS, 1))), Numbers.of_table(_columns(graph, inputs)[:2])
    data = Dataset("", input, noise.labels, points, points, provenance=Provenance.STAND_IN)
    return denoising(data, like=noise)


def _input(graph: Graph, shape: tuple[int, ...]) -> Input:
    if not isinstance(shape, Maps):
        return Numbers.of_table(_columns(graph, prod(shape)))
    if shape[2] not in (1, 3):
        raise InputError(f"Its pictures have {shape[2]} channels, and nnviz's are gray or color.")
    return Digits() if shape == Digits().shape else Pictures(*shape)


def _columns(graph: Graph, inputs: int) -> tuple[InputColumn, ...]:
    names = _listed(graph, "INPUTS", list[str], [f"input {i + 1}" for i in range(inputs)])
    fills = _listed(graph, "FILLS", dict[str, float], {})
    categories = _listed(graph, "CATEGORIES", dict[str, tuple[str, ...]], {})
    one_hot = map(InputColumn, categories, categories.values())
    owners = {name: column for column in one_hot for name in column.input_names}
    columns = (owners.get(name) or InputColumn(name, fill=fills.get(name, 0)) for name in names)
    return tuple(dict.fromkeys(columns))
