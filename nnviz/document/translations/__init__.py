"""Each kind of layer as other libraries spell it: what exports write, and what the import reads."""

from nnviz.document.translations.translation import Translation
from nnviz.engine.layers import counterparts
from nnviz.engine.layers.kind import Kind

TRANSLATIONS: dict[type[Kind], Translation] = counterparts(__name__)
