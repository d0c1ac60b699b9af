"""An autoencoder's second half: from any code to a row, and so from drawn codes to new rows."""

import numpy as np

from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.engine.network import Network


def code_layer(project: Project) -> int:
    """b of the Sample layer whose code alone decides an autoencoder's output, or else 0."""
    architecture = project.architecture
    b = max(architecture.sampling, default=0)
    return b if project.data.target.reconstructs and not architecture.is_skipped(b) else 0


def drawn_codes(project: Project, count: int, seed: int) -> Matrix:
    """From N(0, I). Asking for more leaves the first ones as they were."""
    width = project.architecture.widths[code_layer(project)]
    return np.random.default_rng(seed).standard_normal((count, width))


@np.errstate(all="ignore")
def decode(project: Project, b: int, codes: Matrix) -> Matrix:
    """The rows that the later layers make, in the data's units, with each code as a⁽ᵇ⁾."""
    network = project.network
    rest = Network(network.architecture.after(b), network.weights[b:], network.statistics[b:])
    return project.preprocessing.outputs(rest(codes.astype(network.theta.dtype)))
