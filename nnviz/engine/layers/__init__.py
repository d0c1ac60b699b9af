"""The kinds of layer, one to a module."""

from nnviz.engine.layers.dense import Layer

AnyLayer = Layer
"""The union of the kinds, so that mypy finds whoever asks more of a layer than a `Kind` has."""
