"""An autoencoder's code: where a picture lies in it, and what any place in it decodes to."""

import numpy as np
from numpy.typing import NDArray

from nnviz.document.decoding import code_layer, decode, drawn_codes
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.engine.network import Network

Pixels = NDArray[np.uint8]


def sampled_layer(project: Project) -> int:
    """b of the layer that draws the code, or 0 if there is none."""
    return max(project.architecture.sampling, default=0)


def can_decode(project: Project, b: int) -> bool:
    """Whether a⁽ᵇ⁾ alone decides on a picture."""
    return bool(b and project.data.target.image_shape and not project.architecture.is_skipped(b))


def makes_pictures(project: Project) -> bool:
    return can_decode(project, code_layer(project))


def values_in(network: Network, b: int, a0: Matrix) -> Matrix:
    """a⁽ᵇ⁾."""
    if not b:
        return a0
    return Network(network.architecture.up_to(b), network.weights[:b], network.statistics[:b])(a0)


def mu_and_sigma(network: Network, b: int, before: Matrix) -> tuple[Matrix, Matrix]:
    """Of the Sample layer b, given a⁽ᵇ⁻¹⁾."""
    W = network.weights[b - 1]
    with np.errstate(all="ignore"):
        mu, log_variance = np.split(np.nan_to_num(before @ W[1:] + W[0]), 2, axis=1)
    return mu, np.exp(log_variance.clip(max=20) / 2)


def decoded(project: Project, b: int, codes: Matrix) -> list[Pixels]:
    """The pictures that the later layers make, with each row of `codes` as a⁽ᵇ⁾."""
    made = np.nan_to_num(decode(project, b, codes)).clip(0, 1)
    return [project.data.input.image(row) for row in made]


def new_pictures(project: Project, count: int, seed: int) -> list[Pixels]:
    """The same seed gives the same codes, whatever the weights."""
    return decoded(project, code_layer(project), drawn_codes(project, count, seed))


def blended(project: Project, ends: Matrix, count: int) -> list[Pixels]:
    """Along the straight line from the μ of one picture to that of another."""
    b, a0 = code_layer(project), project.preprocessing.inputs(ends)
    first, last = np.nan_to_num(values_in(project.network, b, a0))
    with np.errstate(all="ignore"):
        return decoded(project, b, np.linspace(first, last, count))
