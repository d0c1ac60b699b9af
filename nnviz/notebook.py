"""How an architecture, a network and a project show themselves in Jupyter."""

from base64 import b64encode
from html import escape

import numpy as np

from nnviz.data.dataset import Dataset, Provenance
from nnviz.data.inputs import Numbers, Pictures
from nnviz.data.preprocessing import Preprocessing
from nnviz.data.split import Split
from nnviz.data.targets import Values
from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.kind import Maps
from nnviz.engine.network import Network
from nnviz.engine.settings import Settings
from nnviz.engine.trainer import Checkpoint
from nnviz.explain.formulas.notation import Notation
from nnviz.exports.figure import figure_of
from nnviz.exports.loss_curves import loss_curves
from nnviz.exports.svg import formula_svg, svg


def html_of(thing: Architecture | Network | Project) -> str:
    """Pictures throughout, so that no viewer has to typeset anything."""
    network = Network.initialize(thing) if isinstance(thing, Architecture) else thing
    project = network if isinstance(network, Project) else _around(network)
    architecture = network.architecture
    notation = Notation(architecture, project.preprocessing.degree if project else 1)
    pictures = {}
    if project:
        is_weighted = not isinstance(thing, Architecture)
        figure = figure_of(project, notation, is_weighted, labels=True)
        pictures["The diagram"] = svg(figure)
    pictures["The formula"] = formula_svg(notation.one_liners()[0])
    if project and (curves := loss_curves(project)):
        pictures["The loss curves"] = svg(curves)
    title = repr(thing).strip("<>") if isinstance(thing, Project) else architecture.outline
    images = (
        f'<div><img alt="{name}" style="max-width: 100%; padding: 8px; background: white" '
        f'src="data:image/svg+xml;base64,{b64encode(picture).decode()}"></div>'
        for name, picture in pictures.items()
    )
    return f"<p><b>{escape(title)}</b>, {architecture.parameters:,} parameters</p>{''.join(images)}"


def _around(network: Network) -> Project | None:
    """A diagram is of a project, which has data and ends in a dense layer."""
    architecture = network.architecture
    shape = architecture.output_shapes[0]
    if not isinstance(architecture.layers[-1], Layer) or shape[2:] not in ((), (1,), (3,)):
        return None
    input = Pictures(*shape) if isinstance(shape, Maps) else Numbers(shape[0])
    points = Split(input.stored(np.zeros((2, input.size))), np.zeros((2, architecture.outputs)))
    target = Values(architecture.outputs)
    data = Dataset("", input, target, points, points, provenance=Provenance.STAND_IN)
    settings = Settings(loss="squared", optimizer="sgd", learning_rate=1, batch_size=2, seed=0)
    return Project(data, Preprocessing(), settings, Checkpoint(network))
