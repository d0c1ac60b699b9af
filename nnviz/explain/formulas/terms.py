"""Another name for `symbols.terms`."""

from nnviz.explain.symbols.terms import *  # noqa: F403
