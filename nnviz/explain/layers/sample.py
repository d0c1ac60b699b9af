"""The Sample layer as it is written: a code drawn from a cloud."""

from nnviz.engine.layers.sample import Sample
from nnviz.explain.layers import dense
from nnviz.explain.layers.explainer import Tile

_ART = '<ellipse rx="18" ry="10"/><circle cx="6" cy="-3" r="2"/>'


class Sampling(dense.Dense):
    kind = Sample
    tile = Tile("Sample", "Draws an autoencoder's code at random, to make new things", "V", _ART)
