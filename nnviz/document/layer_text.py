"""Layers as one line of text, such as conv:8:5:relu,maxpool:2,64:relu."""

from collections.abc import Iterable
from dataclasses import MISSING, Field, fields
from typing import Any

from nnviz.data.numerals import read_number, read_whole_number
from nnviz.engine.layers import KINDS, AnyLayer
from nnviz.engine.layers.dense import Layer
from nnviz.errors import InputError, listing, plain_name, whole_number

FORMS = [example for kind in KINDS.values() for example in kind.examples]


def read_layers(text: str) -> list[AnyLayer]:
    whole_number(text.count(",") + 1, "The number of layers in a list", 1, 1000)
    return [] if plain_name(text) == "none" else [_read_layer(item) for item in text.split(",")]


def layers_text(layers: Iterable[AnyLayer]) -> str:
    return ",".join(map(layer_text, layers)) or "none"


def layer_text(layer: AnyLayer) -> str:
    words = [] if isinstance(layer, Layer) else [layer.name]
    for field in fields(layer):
        if (value := getattr(layer, field.name)) != field.default:
            words.append(f"{field.name}={value}" if _goes_by_name(field) else str(value))
    return ":".join(words)


def _read_layer(item: str) -> AnyLayer:
    words = item.split(":")
    name = plain_name(words[0]).replace("_", "")
    kind, words = (KINDS[name], words[1:]) if name in KINDS else (Layer, words)
    known = {field.name: field for field in fields(kind)}
    in_order = [word for word in words if "=" not in word]
    by_name = [word.split("=", 1) for word in words if "=" in word]
    places = [name for name, field in known.items() if not _goes_by_name(field)]
    given = dict(zip(places, in_order, strict=False))
    given |= {plain_name(name): value for name, value in by_name}
    needed = {name for name, field in known.items() if field.default is MISSING}
    is_unknown = name[:1].isalpha() and name not in KINDS
    if is_unknown or len(given) != len(words) or not needed <= given.keys() <= known.keys():
        raise InputError(
            f"{item.strip()!r} is not a layer. Give a positive width and an activation, or another "
            f"kind with its settings, as in {listing(FORMS)}. Commas separate layers, so a rate "
            "takes a decimal point. For no hidden layer, write none."
        )
    return kind(**{name: _read_value(known[name], text) for name, text in given.items()})


def _goes_by_name(field: Field[Any]) -> bool:
    """A number that may be left out has no place of its own in the text."""
    return field.default is not MISSING and field.type is not str


def _read_value(field: Field[Any], text: str) -> Any:
    if field.type is str:
        return plain_name(text)
    read = read_number if field.type is float else read_whole_number
    return read(text, f"A layer's {field.name}")
